//! Which tables of a database to study, and which columns of their parents to bring in.

use itertools::Itertools;
use vouch_query::{Catalog, Column, ColumnRef, Role, Table, names, roles};

/// More than this, and the findings of one run are about too many things.
const MOST_TABLES: usize = 6;
const MOST_FROM_PARENTS: usize = 24;
const MOST_JOINS_AWAY: usize = 3;
/// No test can pass on fewer rows.
pub const LEAST_ROWS: usize = 8;

/// The profiled tables that record events or amounts, the main one first.
pub fn fact_tables<'a>(catalog: &'a Catalog, among: &[String]) -> Vec<&'a Table> {
    // A table with a column for each year is also there with a row for each, which is the one that can be searched.
    let is_wide = |table: &Table| among.contains(&names::by_year(&table.name));
    let is_usable = |table: &&Table| {
        among.contains(&table.name)
            && !is_wide(table)
            && (table.row_count.is_none_or(|rows| rows >= LEAST_ROWS as u64)
                || table.with_role(Role::Weight).next().is_some())
    };
    let worths = catalog.tables.iter().filter(is_usable).map(|table| (table, worth(catalog, table)));
    let best = worths.sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.name.cmp(&b.0.name)));
    let mut facts: Vec<&Table> = Vec::new();
    for (table, _) in best {
        // A parent with no dates or events of its own only describes its children, and is studied through them.
        let is_parent = facts.iter().any(|fact| catalog.parents(&fact.name, &[]).contains_key(table.name.as_str()));
        // A table that only links two others has nothing of its own to tell.
        let is_link = table.columns.iter().all(|column| {
            catalog.joins.iter().any(|join| join.child == table.name && join.on.iter().any(|on| on.0 == column.name))
        });
        let has_events = |it: &Column| it.role == Role::Time || it.children.as_ref().is_some_and(|it| it.are_events);
        if facts.len() < MOST_TABLES
            && (facts.is_empty() || !(is_link || table.is_a_log()))
            && (!is_parent || table.columns.iter().any(has_events))
        {
            facts.push(table);
        }
    }
    facts
}

/// A fact table has something to measure, a time, many rows and parents that describe them.
fn worth(catalog: &Catalog, table: &Table) -> f64 {
    // A table that only links two others still counts something.
    let measured = table.columns.iter().map(|column| roles::prominence(table, column)).fold(0.3, f64::max);
    let has_time = !vouch_query::Timeline::all(catalog, &table.name).is_empty();
    let parents = catalog.joins.iter().filter(|join| join.child == table.name).count().min(3);
    let rows = (table.row_count.unwrap_or(100) as f64).ln().min(8.0);
    let is_described = catalog.joins.iter().any(|join| join.parent == table.name) && !has_time;
    measured
        * if table.is_a_log() { 0.3 } else { 1.0 }
        * if is_described { 0.6 } else { 1.0 }
        * rows
        * (1.0 + 0.25 * parents as f64)
        * if has_time { 1.3 } else { 1.0 }
}

/// Is it the name of each row, which some rows share? To group by it would merge them.
fn has_namesakes(table: &Table, column: &Column) -> bool {
    let is_own = match &names::words(&column.name)[..] {
        [only] => only == "name",
        [whose, _] => {
            whose == "full" || names::words(&table.name).last().is_some_and(|it| names::singular(it) == *whose)
        }
        _ => false,
    };
    is_own && column.stats.as_ref().is_some_and(|stats| stats.distinct + stats.missing < stats.rows)
}

/// The counts of a table's children, and the attributes of its parents.
pub fn joined_columns(catalog: &Catalog, table: &str) -> Vec<ColumnRef> {
    let counts = catalog.table(table).into_iter().flat_map(|it| &it.columns).filter(|it| it.children.is_some());
    counts.map(|column| ColumnRef::new(table, &column.name)).chain(parent_columns(catalog, table)).collect()
}

/// The nearest first. Each row has one of each, so no total is multiplied.
fn parent_columns(catalog: &Catalog, table: &str) -> Vec<ColumnRef> {
    let is_key = |at: &ColumnRef| {
        let holds = |name: &String, column: &String| *name == at.table && *column == at.column;
        catalog
            .joins
            .iter()
            .any(|join| join.on.iter().any(|(child, parent)| holds(&join.child, child) || holds(&join.parent, parent)))
    };
    let chains = catalog
        .parents(table, &[])
        .into_iter()
        .filter(|(name, chain)| chain.len() <= MOST_JOINS_AWAY && names::by_year(name) != table);
    let parents = chains.filter_map(|(name, chain)| Some((catalog.table(name)?, chain.len())));
    let columns = parents.flat_map(|(parent, joins)| {
        parent.columns.iter().filter(|column| column.mask.is_none() && column.children.is_none()).filter_map(
            move |column| {
                let is_name = ["name", "title"].contains(&vouch_query::names::words(&column.name).last()?.as_str());
                let is_persons = ["first", "last", "given", "family", "middle"]
                    .contains(&vouch_query::names::words(&column.name)[0].as_str());
                let priority = match column.role {
                    _ if is_name && (is_persons || has_namesakes(parent, column)) => return None,
                    Role::Category | Role::OrderedCategory | Role::Outcome | Role::Time => 0,
                    Role::Identifier | Role::Entity if is_name => 0,
                    Role::Level | Role::Amount | Role::TimePart => 2,
                    _ => return None,
                };
                Some((priority + joins, ColumnRef::new(&parent.name, &column.name)))
            },
        )
    });
    columns.filter(|(_, at)| !is_key(at)).sorted().map(|(_, at)| at).take(MOST_FROM_PARENTS).collect()
}
