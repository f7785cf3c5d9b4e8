//! One table, with the parents that its rows reach, as the fields that a question can speak of.

mod senses;
mod time;

use std::collections::BTreeMap;
use std::rc::Rc;

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_query::calendar::Period;
use vouch_query::names::Event;
use vouch_query::plan::{Grain, Part};
use vouch_query::{Catalog, Column, ColumnRef, Expr, Role, Stats, Table, Type, Unit, Value, names, roles};

use crate::lexicon;
use crate::lexicon::thesaurus::{HEAD_COUNTS, PLACES, SALES, is_person};
use crate::question::{Cases, Clock, Facts, Field, Kind, Quantity, Test};
pub use senses::{Name, Sense};

pub struct Scope<'a> {
    pub catalog: &'a Catalog,
    pub table: &'a Table,
    pub today: NaiveDate,
    /// The time that people mean when they name none.
    pub clock: Option<Clock>,
    /// How many joins away each table is.
    distances: BTreeMap<&'a str, u32>,
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a Catalog, table: &'a Table, today: NaiveDate) -> Self {
        // With two keys to one parent, as from a flight to its airports, a name would not say which is meant.
        let has_twin = |join: &&vouch_query::Join| {
            catalog.joins.iter().filter(|other| other.child == join.child && other.parent == join.parent).count() > 1
        };
        let parents = catalog.parents(&table.name, &[]).into_iter().filter(|(_, chain)| !chain.iter().any(has_twin));
        let distances =
            parents.map(|(parent, chain)| (parent, chain.len() as u32)).chain([(&*table.name, 0)]).collect();
        let mut scope = Self { catalog, table, today, clock: None, distances };
        scope.clock = scope.main_clock();
        scope
    }

    pub fn reaches(&self, table: &str) -> bool {
        self.distances.contains_key(table)
    }

    /// Is this word a part of the table's name?
    pub fn is_named_after(&self, word: &str) -> bool {
        word.len() > 3 && !crate::vocabulary::is_keyword(word) && self.table.name.to_lowercase().contains(word)
    }

    /// Is this a table of goods or people, while another says what was sold?
    pub fn has_sales_elsewhere(&self) -> bool {
        !self.distances.keys().any(|table| is_of_sales(table))
            && self.catalog.tables.iter().any(|table| is_of_sales(&table.name))
    }

    /// Does any name say that the rows are sales, and not just things with a price?
    pub fn tells_of_sales(&self) -> bool {
        let names = self.catalog.tables.iter().map(|table| &table.name);
        let mut terms = names.chain(self.table.columns.iter().map(|it| &it.name)).flat_map(|name| names::terms(name));
        terms.any(|term| SALES.has(&names::singular(&term)) || ["sold", "quantity", "revenue"].contains(&&*term))
    }

    /// Does this say how things stood at a moment, so that its total over time means nothing?
    pub fn is_stock(&self, field: &Field) -> bool {
        let words = names::words(&field.name);
        let is_periodic = self.is_series() || self.clock.as_ref().is_some_and(|clock| clock.finest > Grain::Day);
        let is_named = roles::hints::STOCKS.has_any(&words) || (is_periodic && roles::hints::STANDINGS.has_any(&words));
        let is_running =
            field.column.as_ref().and_then(|at| self.catalog.column(at)).is_some_and(|it| it.is_running_total);
        is_running || (is_named && !roles::hints::MOVEMENTS.has_any(&words))
    }

    pub fn cases(&self) -> Cases {
        Cases {
            noun: self.row_noun(),
            weight: self.table.with_role(Role::Weight).next().map(|column| self.at(column).expr()),
        }
    }

    /// What the profile takes a row for, unless a column says better.
    fn row_noun(&self) -> String {
        let own = &self.table.row_noun;
        if !own.is_empty() && own != "row" {
            return own.clone();
        }
        let is_noun = |column: &&Column| self.names_rows(column) && column.ty == Type::Text && column.mask.is_none();
        let mut nouns = self.table.columns.iter().filter(is_noun).map(|column| names::spoken(&column.name));
        nouns.find(|noun| PLACES.has(noun) || roles::hints::GROUPING.has(noun)).unwrap_or_else(|| "row".into())
    }

    /// Is it each row's own name? Counties in different states may share one.
    fn names_rows(&self, column: &Column) -> bool {
        let words = names::words(&column.name);
        let is_place = || {
            matches!(&words[..], [only] if PLACES.has(only))
                && self.clock.is_none()
                && column.stats.as_ref().is_some_and(|stats| 2 * stats.distinct > stats.rows)
        };
        (column.role == Role::Identifier && !roles::hints::ID.has_any(&words))
            || (column.role == Role::Entity && is_place())
    }

    /// Is it a list of named things with no dates, such as a menu?
    pub fn is_catalogue(&self) -> bool {
        self.clock.is_none() && self.table.columns.iter().any(|column| self.names_rows(column))
    }

    /// Does the table show that a row is not one person?
    pub fn rows_are_not_people(&self) -> bool {
        let counts_people = |field: &Field| {
            (field.is_measure() && HEAD_COUNTS.has_any(&names::words(&field.name)))
                || (field.name == "size" && self.measuring("tip").is_some())
        };
        let noun = self.row_noun();
        !is_person(&names::words(&noun))
            && self.fields().iter().any(|field| counts_people(field) || field.name == noun && field.names_rows)
    }

    fn at(&self, column: &Column) -> ColumnRef {
        ColumnRef::new(&self.table.name, &column.name)
    }

    /// The table's own columns.
    pub fn fields(&self) -> Vec<Field> {
        self.table.columns.iter().filter_map(|column| self.field(&self.at(column))).collect()
    }

    /// The one column of the table that measures what the first fitting word says.
    pub fn measuring(&self, words: &str) -> Option<Field> {
        self.field(&lexicon::columns_measuring(self.table, words).into_iter().exactly_one().ok()?)
    }

    /// What the table's name calls one row.
    pub fn noun(&self) -> String {
        self.catalog.noun(&self.table.name)
    }

    pub fn counts_children(&self, field: &Field) -> bool {
        field.column.as_ref().and_then(|at| self.catalog.children_at(at)).is_some()
    }

    pub fn stats(&self, field: &Field) -> Option<&'a Stats> {
        self.catalog.column(field.column.as_ref()?)?.stats.as_ref()
    }

    /// Is it zero in a tenth of the rows or more?
    pub fn is_often_zero(&self, field: &Field) -> bool {
        let is_it =
            |stats: &Stats| stats.common.iter().any(|(it, rows)| it.as_f64() == Some(0.0) && 10 * rows >= stats.rows);
        self.stats(field).is_some_and(is_it)
    }

    /// The date on which an event happened, where the table has one: `cancelled on`.
    pub fn event_clock(&self, event: &Test) -> Option<Clock> {
        let Test::Is(field, values) = event else { return None };
        let own = Event::of(&field.column.as_ref()?.column, values.first()?)?;
        let is_its =
            |date: &Field| date.has_gaps && Event::named(&date.name).is_some_and(|(_, it)| it.noun == own.noun);
        let clock = self.fields().into_iter().filter(is_its).find_map(|date| date.clock.clone())?;
        // It could have happened since the first row began.
        let first = self.clock.as_ref().and_then(|it| it.covered);
        let covered =
            clock.covered.map(|own| Period { start: first.map_or(own.start, |it| it.start.min(own.start)), ..own });
        Some(Clock { covered, ..clock })
    }

    /// What makes a row large.
    pub fn size(&self) -> Option<Field> {
        self.measuring("size amount total area sqft")
    }

    /// The one column that says how long a row took.
    pub fn time_taken(&self) -> Option<Field> {
        let is_it = |field: &Field| {
            let terms = field.column.iter().flat_map(|at| names::terms(&at.column)).collect_vec();
            field.is_measure() && names::WordList("time duration days hours minutes seconds").has_any(&terms)
        };
        self.fields().into_iter().filter(is_it).exactly_one().ok()
    }

    /// What "top" ranks by when it does not say.
    pub fn earnings(&self) -> Option<Quantity> {
        let own = self.measuring("revenue").filter(|field| field.kind == Kind::Amount);
        own.or_else(|| self.line_revenue()).map(|field| Quantity::usual(&field))
    }

    /// Price times quantity, for lines of a sale that hold no total of their own, and no discount to take off it.
    fn line_revenue(&self) -> Option<Field> {
        let quantity = self.measuring("quantity").filter(|field| field.name.starts_with("quantity"))?;
        if !lexicon::columns_measuring(self.table, "revenue discount").is_empty() {
            return None;
        }
        let is_price = |column: &&Column| {
            column.ty.is_number() && ["price", "unit price"].contains(&names::spoken(&column.name).as_str())
        };
        let price = self.field(&self.at(self.table.columns.iter().filter(is_price).exactly_one().ok()?))?;

        let facts = Facts::derived("revenue", Kind::Amount, price.expr.clone() * quantity.expr.clone(), Type::Decimal);
        self.distances
            .keys()
            .any(|table| is_of_sales(table))
            .then(|| Rc::new(Facts { unit: price.unit.clone(), ..facts }))
    }

    /// What grows or falls when a question does not say.
    pub fn main_quantity(&self) -> Quantity {
        let main = || Some(Quantity::usual(&self.field(&self.at(roles::main_measure(self.table)?))?));
        self.earnings().or_else(main).unwrap_or(Quantity::Count)
    }

    /// The main quantity, where no other has as good a claim.
    pub fn sure_quantity(&self) -> Option<Quantity> {
        let measures = self.fields().into_iter().filter(|field| field.is_measure()).count();
        self.earnings().or_else(|| (measures <= 1).then(|| self.main_quantity()))
    }

    pub fn field(&self, at: &ColumnRef) -> Option<Field> {
        Some(Rc::new(self.facts(at)?))
    }

    fn facts(&self, at: &ColumnRef) -> Option<Facts> {
        let column = self.catalog.column(at)?;
        let stats = column.stats.as_ref()?;
        let is_inherited = at.table != self.table.name;
        let values = || stats.common.iter().map(|(value, _)| value);
        let absence = match &column.event {
            Some(event) if stats.distinct == 2 => {
                values().chain([&stats.min, &stats.max]).find(|value| *value != event)
            }
            _ => {
                values().take(FEW_LABELS).filter(|value| says_none(column, value)).min_by_key(|it| it.to_string().len())
            }
        };
        let mut facts = Facts {
            shown: vec![(column.name.clone(), column.spelt_alike(at))],
            column: Some(at.clone()),
            unit: column.unit.clone(),
            unit_from: column.unit_from.as_ref().map(|units| ColumnRef::new(&at.table, units)),
            distinct: stats.distinct,
            range: stats.min.as_f64().zip(stats.max.as_f64()),
            has_gaps: stats.missing > 0 || stats.sampled,
            code: column.code,
            is_unique: !is_inherited && is_key(self.table, column),
            is_inherited,
            names_rows: !is_inherited && self.names_rows(column),
            event: column.event.clone(),
            absence: absence.cloned(),
            affirmation: values()
                .take(FEW_LABELS)
                .filter(|value| value.as_str().is_some_and(|text| text.contains(char::is_alphabetic)))
                .find(|value| absence.is_some() && names::is_yes(value))
                .cloned(),
            ..Facts::derived(self.spoken(at), kind_of(column), column.spelt_alike(at), column.ty)
        };
        if facts.is_measure() && facts.unit == Unit::Label {
            facts.unit = Unit::Plain;
        }
        if column.ty == Type::Text && stats.distinct <= FEW_LABELS as u64 {
            order_labels(&mut facts, column);
        } else if column.role == Role::OrderedCategory || (column.ty.is_number() && facts.kind != Kind::Thing) {
            facts.order = Some(at.expr());
        }
        self.tell_time(&mut facts, column);
        Some(facts)
    }

    /// A parent's `name` or `title` is said with its table: `artist name`.
    fn spoken(&self, at: &ColumnRef) -> String {
        let parent = self.catalog.table(&at.table);
        let name =
            names::spoken(&lexicon::without_prefix(&at.column, &parent.map(lexicon::shared_words).unwrap_or_default()));
        match parent.filter(|_| at.table != self.table.name && (name == "name" || name == "title")) {
            Some(parent) => self.catalog.noun(&parent.name),
            None => name,
        }
    }

    /// The rows of a parent table, shown by their names.
    fn parent(&self, table: &str) -> Option<Field> {
        let join = self.catalog.parents(&self.table.name, &[]).get(table)?.last().copied()?;
        let ([(_, key)], parent) = (&join.on[..], self.catalog.table(table)?) else { return None };
        let labels = label_columns(parent, &names::words(&self.catalog.noun(&parent.name)));
        self.thing(self.catalog.noun(&parent.name), &ColumnRef::new(table, key), &labels)
    }

    fn thing(&self, name: String, id: &ColumnRef, labels: &[&Column]) -> Option<Field> {
        let facts = self.facts(id)?;
        let is_told_apart =
            |label: &&Column| label.stats.as_ref().is_some_and(|it| it.distinct == facts.distinct && !it.sampled);
        let header = |label: &Column| match names::words(&label.name).len() {
            1 if id.table != self.table.name => crate::question::header(&name),
            _ => label.name.clone(),
        };
        let mut shown: Vec<_> =
            labels.iter().map(|label| (header(label), Expr::column(&id.table, &label.name))).collect();
        if !labels.iter().any(is_told_apart) {
            shown.extend(facts.shown.clone());
        }
        Some(Rc::new(Facts { name, kind: Kind::Thing, shown, named_by: labels.len().max(1), order: None, ..facts }))
    }

    /// Whom "who" asks for: the one sort of person that rows belong to.
    pub fn person(&self) -> Option<Field> {
        self.entity(is_person)
    }

    /// The customers that a flag such as `new_customer` speaks of.
    pub fn flagged(&self, flag: &Field) -> Option<Field> {
        let noun = flag.name.rsplit(' ').next().filter(|_| flag.is_flag())?;
        self.entity(|words| words.iter().any(|word| word == noun))
    }

    fn entity(&self, is_named: impl Fn(&[String]) -> bool) -> Option<Field> {
        let named = self.table.with_role(Role::Entity).filter(|column| is_named(&names::words(&column.name)));
        let things = named.filter_map(|column| match self.column_sense(&self.at(column), "")? {
            Sense::Field(field) => Some(field),
            _ => None,
        });
        things.dedup().exactly_one().ok()
    }

    /// The columns that say which row is which, where there are any.
    pub fn row_labels(&self) -> Vec<Field> {
        let mut labels = label_columns(self.table, &names::words(&self.table.row_noun));
        if labels.is_empty() {
            let is_name = |column: &&Column| column.ty == Type::Text && column.mask.is_none();
            let names_a_row = |column: &&Column| column.role == Role::Identifier || self.names_rows(column);
            labels.extend(self.table.columns.iter().filter(names_a_row).find(is_name));
        }
        labels.into_iter().filter_map(|column| self.field(&self.at(column))).collect()
    }
}

/// Only so many labels are put in an order of their own.
const FEW_LABELS: usize = 40;

fn is_of_sales(table: &str) -> bool {
    names::terms(table).iter().any(|term| SALES.has(&names::singular(term)))
}

/// `No`, `None`, or `No garage` in a column of garages.
fn says_none(column: &Column, value: &Value) -> bool {
    let words = names::words(&value.to_string());
    let is_lack = matches!(&words[..], [no, thing, ..] if no == "no" && names::terms(&column.name).contains(thing));
    column.ty == Type::Text && ((names::is_no(value) && value.to_string().len() > 1) || is_lack)
}

fn kind_of(column: &Column) -> Kind {
    match column.role {
        _ if column.ty.is_moment() => Kind::Moment,
        Role::Identifier | Role::Entity => Kind::Thing,
        Role::Amount | Role::Weight if column.ty.is_number() => Kind::Amount,
        Role::Constant if column.ty.is_number() && names::terms(&column.name) == ["quantity"] => Kind::Amount,
        Role::Level if column.ty.is_number() => Kind::Level,
        _ => Kind::Category,
    }
}

fn is_key(table: &Table, column: &Column) -> bool {
    let is_declared = table.keys.iter().any(|key| key.len() == 1 && key[0] == column.name);
    is_declared || column.stats.as_ref().is_some_and(|stats| stats.distinct == stats.rows && !stats.sampled)
}

/// The column that names each `noun`, or the first and last name.
fn label_columns<'t>(table: &'t Table, noun: &[String]) -> Vec<&'t Column> {
    let prefix = lexicon::shared_words(table);
    let named = |endings: &[&str]| {
        table.columns.iter().filter(|column| column.ty == Type::Text).find(|column| {
            let words = names::words(&lexicon::without_prefix(&column.name, &prefix));
            let own = words.strip_prefix(noun).unwrap_or(&words).concat();
            endings.contains(&own.as_str())
        })
    };
    match (named(&["name", "fullname"]), named(&["firstname"]).zip(named(&["lastname", "surname"]))) {
        (Some(name), _) => vec![name],
        (None, Some((first, last))) => vec![first, last],
        (None, None) => named(&["title", "label", "symbol"]).into_iter().collect(),
    }
}

/// Gives months, weekdays and labels such as `low` and `high` their order.
fn order_labels(facts: &mut Facts, column: &Column) {
    let values = column.stats.iter().flat_map(|stats| &stats.common).map(|(value, _)| value);
    let labels: Vec<String> = values.map(Value::to_string).collect();
    let places = match roles::calendar_names(&labels) {
        Some((part, places)) => {
            let value = |place| places.iter().position(|other| *other == place).map(|at| Value::from(&*labels[at]));
            let length = if part == Part::Month { 12 } else { 7 };
            (facts.kind, facts.calendar) =
                (Kind::Part(part), (0..length).map(|place| value(place).unwrap_or_default()).collect());
            Some(places.into_iter().map(|place| place as f64).collect())
        }
        None => roles::natural_order(&column.name, &labels),
    };
    facts.order = places.map(|places: Vec<f64>| {
        let in_order = labels.iter().zip(places).sorted_by(|a, b| a.1.total_cmp(&b.1)).zip(1..);
        let branches =
            in_order.map(|((label, _), place)| (facts.expr.clone().equals(label.as_str()), Expr::from(place)));
        Expr::Case(branches.collect(), None)
    });
}
