//! Infers the keys between tables that declare none. Names or shared values propose one, and the rows must bear it out.
//!
//! Proposals come from indexes of all tables, never from pairs of them, so the cost grows as the tables do.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use vouch_query::plan::quote_name;
use vouch_query::{Cardinality, Catalog, Cells, Column, Frame, Join, JoinOrigin, Table, Type, Value, names};

use super::Profiler;
use super::keys::can_be_key;
use crate::Result;

/// The share of a child's rows that must have a parent. Real exports have some orphans.
const CONTAINED: f64 = 0.8;
/// The share is taken over this many rows.
const ROWS_CHECKED: usize = 100_000;
/// A name or a value that more parents than this answer to says nothing.
const MOST_RIVALS: usize = 3;
/// With no help from names, a column must share at least this many values with a key.
const FEWEST_SHARED_VALUES: usize = 3;
const ID_WORDS: [&str; 8] = ["id", "key", "code", "no", "number", "num", "pk", "uuid"];
/// Tables share columns with these names without being related by them.
const COMMON_WORDS: [&str; 14] =
    ["row", "index", "column", "1", "unnamed", "0", "name", "type", "date", "day", "month", "year", "value", "x"];

/// A table and one of its columns, by their places.
type Place = (usize, usize);

impl Profiler<'_> {
    /// Adds the joins of which `children` are the child, and the keys that they lead to.
    pub fn infer_joins(
        &mut self,
        catalog: &mut Catalog,
        children: &[String],
        frames: &HashMap<String, Arc<Frame>>,
    ) -> Result<()> {
        settle_cardinalities(catalog);
        if !super::is_local(catalog) || catalog.tables.len() < 2 {
            return Ok(());
        }
        let children: HashSet<&String> = children.iter().collect();
        let mut joined: HashSet<(String, String)> = catalog
            .joins
            .iter()
            .flat_map(|join| join.on.iter().map(|(column, _)| (join.child.clone(), column.clone())))
            .collect();
        let parents = Parents::index(catalog, frames);
        let proposals = (catalog.tables.iter().enumerate().filter(|(_, table)| children.contains(&table.name)))
            .flat_map(|(at, table)| (0..table.columns.len()).map(move |column| (at, column)))
            .flat_map(|child| parents.proposals(child).into_iter().map(move |parent| (child, parent)))
            .collect_vec();
        for ((child_at, column), (parent_at, key)) in proposals {
            let (child, parent) = (&catalog.tables[child_at], &catalog.tables[parent_at]);
            let (column, key) = ([child.columns[column].name.clone()], [parent.columns[key].name.clone()]);
            let is_known_key = parent.keys.iter().any(|known| *known == key);
            // Where each of two tables has all of the other's keys, the join is listed one way round.
            let is_settled = joined.contains(&(child.name.clone(), column[0].clone()))
                || (joined.contains(&(parent.name.clone(), key[0].clone()))
                    && child.keys.iter().any(|known| *known == column));
            if is_settled
                || !(is_known_key || self.is_unique(&parent.name, &key)?)
                || !self.contains((parent, &key[0]), (child, &column[0]))?
            {
                continue;
            }
            joined.insert((child.name.clone(), column[0].clone()));
            catalog.joins.push(Join {
                child: child.name.clone(),
                parent: parent.name.clone(),
                cardinality: Cardinality::ManyToOne,
                on: column.into_iter().zip(key.clone()).collect(),
                origin: JoinOrigin::Inferred,
            });
            catalog.tables[parent_at].keys.extend((!is_known_key).then(|| key.into()));
        }
        settle_cardinalities(catalog);
        Ok(())
    }

    fn contains(&mut self, (parent, key): (&Table, &str), (child, column): (&Table, &str)) -> Result<bool> {
        let [parent, key, child, column] = [&parent.name, key, &child.name, column].map(quote_name);
        let row = self.one_row(&format!(
            "SELECT avg(coalesce(child.value IN (SELECT {key} FROM {parent}), false)::INTEGER) \
             FROM (SELECT {column} AS value FROM {child} WHERE {column} IS NOT NULL LIMIT {ROWS_CHECKED}) AS child"
        ))?;
        Ok(row.first().and_then(Value::as_f64).is_some_and(|share| share >= CONTAINED))
    }
}

/// A join is one to one where the child's side of it is a key as well.
fn settle_cardinalities(catalog: &mut Catalog) {
    let keys: HashMap<&String, _> = catalog.tables.iter().map(|table| (&table.name, &table.keys)).collect();
    for join in &mut catalog.joins {
        let is_joined_on = |part: &String| join.on.iter().any(|(column, _)| column == part);
        if keys.get(&join.child).is_some_and(|keys| keys.iter().any(|key| key.iter().all(is_joined_on))) {
            join.cardinality = Cardinality::OneToOne;
        }
    }
}

/// The columns that could be a parent's key, by what a child might know them by.
struct Parents<'a> {
    catalog: &'a Catalog,
    frames: &'a HashMap<String, Arc<Frame>>,
    /// By a name that says which table is meant: `customer_id` for `customers.id` or `customers.customer_id`.
    by_own_name: HashMap<String, Vec<Place>>,
    /// By the name of a first column that does not: `sku` for `products.sku`.
    by_other_name: HashMap<String, Vec<Place>>,
    by_value: HashMap<&'a str, Vec<Place>>,
}

impl<'a> Parents<'a> {
    fn index(catalog: &'a Catalog, frames: &'a HashMap<String, Arc<Frame>>) -> Self {
        let mut parents = Self {
            catalog,
            frames,
            by_own_name: HashMap::default(),
            by_other_name: HashMap::default(),
            by_value: HashMap::default(),
        };
        for (at, table) in catalog.tables.iter().enumerate() {
            let nouns = nouns(&table.name);
            for (column_at, column) in table.columns.iter().enumerate().filter(|(_, column)| can_be_key(column.ty)) {
                let (place, words) = ((at, column_at), names::words(&column.name));
                let is_key = is_key(table, column);
                let is_first = column_at == 0 || (column_at == 1 && subject(&table.columns[0]).is_empty() && is_key);
                let own_names = match &words[..] {
                    [word] if ID_WORDS.contains(&word.as_str()) || word == "name" => {
                        let tails = [nouns.concat(), nouns.last().cloned().unwrap_or_default()].into_iter().unique();
                        tails.flat_map(|noun| [format!("{noun}{word}"), noun]).collect()
                    }
                    _ if is_named_after(column, &nouns) => {
                        vec![words.concat(), subject(column).concat(), format!("{}id", nouns.concat())]
                    }
                    _ => Vec::new(),
                };
                if own_names.is_empty() && is_first && !subject(column).is_empty() {
                    parents.by_other_name.entry(words.concat()).or_default().push(place);
                }
                own_names
                    .into_iter()
                    .unique()
                    .for_each(|name| parents.by_own_name.entry(name).or_default().push(place));
                if is_key && is_first {
                    parents.labels(place).for_each(|label| parents.by_value.entry(label).or_default().push(place));
                }
            }
        }
        parents
    }

    /// The likeliest first.
    fn proposals(&self, child: Place) -> Vec<Place> {
        let (table, column) = self.at(child);
        let nouns_of_child = nouns(&table.name);
        let is_own_key = is_key(table, column)
            && (subject(column).is_empty()
                || (subject(column).len() == nouns_of_child.len() && is_named_after(column, &nouns_of_child)));
        if !can_be_key(column.ty) || is_own_key {
            return Vec::new();
        }
        let words = names::words(&column.name);
        let few = |places: Option<&'_ Vec<Place>>| {
            places.filter(|places| places.len() <= MOST_RIVALS).cloned().unwrap_or_default()
        };
        // `billing_customer_id` is a `customer_id`, but the number `new_customer` is no customer.
        let is_id = words.last().is_some_and(|last| ID_WORDS.contains(&last.as_str())) || column.ty == Type::Text;
        let tails = (0..words.len()).take(if is_id { usize::MAX } else { 1 }).map(|skipped| words[skipped..].concat());
        let by_own_name = tails.flat_map(|tail| {
            let fewest_words_first = |place: &Place| nouns(&self.at(*place).0.name).len();
            few(self.by_own_name.get(&tail)).into_iter().sorted_by_key(fewest_words_first)
        });
        let by_other_name = few(self.by_other_name.get(&words.concat()));
        let votes = self.labels(child).flat_map(|label| few(self.by_value.get(label))).counts();
        let needed = FEWEST_SHARED_VALUES.max(self.labels(child).count() / 2);
        let by_value = votes.into_iter().filter(|(_, shared)| *shared >= needed).map(|(place, _)| place).sorted();
        let is_sound = |parent: &Place| {
            let (other, key) = self.at(*parent);
            parent.0 != child.0 && key.ty == column.ty && !are_alike(table, other)
        };
        by_own_name.chain(by_other_name).chain(by_value).unique().filter(is_sound).collect()
    }

    fn at(&self, (table, column): Place) -> (&'a Table, &'a Column) {
        let table = &self.catalog.tables[table];
        (table, &table.columns[column])
    }

    /// The distinct texts of a column, if its table has been profiled.
    fn labels(&self, place: Place) -> impl Iterator<Item = &'a str> + use<'a> {
        let labels = match self.frames.get(&self.at(place).0.name).map(|frame| &frame.columns[place.1].cells) {
            Some(Cells::Labels { labels, .. }) => &labels[..],
            _ => &[],
        };
        labels.iter().filter_map(Value::as_str)
    }
}

fn nouns(table: &str) -> Vec<String> {
    const WRAPPERS: [&str; 6] = ["dim", "tbl", "table", "data", "dataset", "list"];
    names::words(table)
        .iter()
        .filter(|word| !WRAPPERS.contains(&word.as_str()))
        .map(|word| names::singular(word))
        .collect()
}

/// The words of a column's name that say what it identifies.
fn subject(column: &Column) -> Vec<String> {
    let words = names::words(&column.name).into_iter();
    words
        .filter(|word| !ID_WORDS.contains(&word.as_str()) && !COMMON_WORDS.contains(&word.as_str()))
        .map(|word| names::singular(&word))
        .collect()
}

/// `customer_id`, `cust_no`, `customerid` and `cid` are named after `customers`, but not after `customer_orders`.
fn is_named_after(column: &Column, nouns: &[String]) -> bool {
    let subject = subject(column);
    let abbreviates =
        |(word, noun): (&String, &String)| word == noun || (word.len() >= 3 && noun.starts_with(word.as_str()));
    let (whole, table) = (subject.concat(), nouns.concat());
    let is_glued = whole
        .strip_suffix("id")
        .is_some_and(|stem| stem == table || (stem.len() == 1 && nouns.len() == 1 && table.starts_with(stem)));
    let ends_alike = subject.len() <= nouns.len() && subject.iter().rev().zip(nouns.iter().rev()).all(abbreviates);
    !subject.is_empty() && (whole == table || is_glued || ends_alike)
}

fn is_key(table: &Table, column: &Column) -> bool {
    table.keys.iter().any(|key| matches!(&key[..], [only] if *only == column.name))
}

/// Two months of one export share their ids without either being the other's parent.
fn are_alike(a: &Table, b: &Table) -> bool {
    let names: HashSet<&String> = a.columns.iter().map(|column| &column.name).collect();
    let shared = b.columns.iter().filter(|column| names.contains(&column.name)).count();
    shared * 4 > a.columns.len().max(b.columns.len()) * 3
}
