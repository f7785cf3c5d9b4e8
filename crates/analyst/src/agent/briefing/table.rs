//! One table in words: its columns with their roles, meanings and masked values, and its joins.

use itertools::Itertools;
use vouch_query::plan::{quote_name, quote_value};
use vouch_query::{Catalog, Column, Dialect, Join, Mask, Role, Stats, Table, Totals, Unit, Value, names};

use super::Topic;
use crate::agent::preview::{self, within};
use crate::agent::wording::shortened;

/// Up to this many values are all listed, so that a filter needs no look-up.
const FEW_VALUES: usize = 12;
/// In characters.
const LONGEST_VALUE: usize = 80;
/// Text that is longer than this on average is prose, which nobody filters by whole.
const LONGEST_NAME: f64 = 50.0;
const LONGEST_MEANING: usize = 240;
/// A table that much of a schema points at would otherwise bury its own columns.
const MOST_JOINS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Names and types.
    Names,
    /// A few values of each column.
    Brief,
    Full,
}

/// `room`, in bytes, cuts a list of names short. The columns that the topic speaks of then come first.
pub fn describe(catalog: &Catalog, table: &Table, topic: &Topic, detail: Detail, room: usize) -> String {
    let name = |name: &str| sql_name(name, catalog.dialect);
    let path = |table: &Table| table.sql_path().iter().map(|part| name(part)).join(".");
    let mut facts = Vec::from_iter(table.row_count.map(|rows| format!("{rows} rows")));
    facts.extend(key(catalog, table).map(|key| format!("key {}", key.iter().map(|part| name(part)).join(" + "))));
    facts.extend(meaning(&table.meaning, &table.synonyms));
    let mut lines = vec![format!("Table {}: {}", path(table), facts.join("; "))];

    let declared = |column: &Column| format!("{} {}", name(&column.name), format!("{:?}", column.ty).to_lowercase());
    if detail == Detail::Names {
        let ordered = table.columns.iter().sorted_by_cached_key(|column| !topic.speaks_of(column));
        let shown = within(ordered.map(declared), room);
        let more = table.columns.len() - shown.len();
        lines.push(format!(
            "  {}{}",
            shown.join(", "),
            if more > 0 { format!(" and {more} more") } else { String::new() }
        ));
    } else {
        let line = |column| format!("  {}: {}", declared(column), column_facts(column, detail).join("; "));
        lines.extend(table.columns.iter().map(|column| line(column).trim_end_matches([':', ' ']).to_owned()));
    }
    let join = |join: &Join| {
        let parent = path(catalog.table(&join.parent)?);
        Some(join.on.iter().map(|(own, other)| format!("{} = {parent}.{}", name(own), name(other))).join(" AND "))
    };
    let joins =
        catalog.joins.iter().filter(|join| join.child == table.name).filter_map(join).take(MOST_JOINS).join("; ");
    lines.extend((!joins.is_empty()).then(|| format!("  Joins, each to one row: {joins}")));
    lines.join("\n")
}

/// In a small table any column may happen to be unique, so only one that joins point to, or an id, is called the key.
fn key<'a>(catalog: &Catalog, table: &'a Table) -> Option<&'a Vec<String>> {
    let joins = || catalog.joins.iter().filter(|join| join.parent == table.name);
    let is_joined = |key: &&Vec<String>| joins().any(|join| join.on.iter().map(|(_, own)| own).eq(key.iter()));
    let is_id = |key: &&Vec<String>| key.iter().all(|name| names::words(name).last().is_some_and(|word| word == "id"));
    table.keys.iter().find(is_joined).or_else(|| table.keys.iter().find(is_id))
}

/// The known values of the table that the topic quotes, as conditions. They spare the model a look-up.
pub fn quoted_values(table: &Table, topic: &Topic) -> Vec<String> {
    let known = table.columns.iter().filter_map(|column| Some((column, column.stats.as_ref()?)));
    let values = known.flat_map(|(column, stats)| stats.common.iter().map(move |(value, _)| (column, value)));
    let quoted = values.filter(|(_, value)| value.as_str().is_some_and(|text| topic.quotes(text)));
    quoted.map(|(column, value)| format!("{}.{} = {}", table.name, column.name, quote_value(value))).collect()
}

/// DuckDB ignores case, so quotes for that alone would only teach the model to write more of them.
fn sql_name(name: &str, dialect: Dialect) -> String {
    let needless = dialect == Dialect::DuckDb && !quote_name(&name.to_ascii_lowercase()).starts_with('"');
    if needless { name.to_owned() } else { quote_name(name) }
}

fn meaning(meaning: &Option<String>, synonyms: &[String]) -> impl Iterator<Item = String> {
    let called = (!synonyms.is_empty()).then(|| format!("also called {}", synonyms.join(", ")));
    meaning.clone().into_iter().chain(called).map(|text| shortened(&text.split_whitespace().join(" "), LONGEST_MEANING))
}

fn column_facts(column: &Column, detail: Detail) -> Vec<String> {
    let mut facts = meaning(&column.meaning, &column.synonyms).collect_vec();
    facts.extend(column.totals.as_ref().map(summing_rows));
    facts.extend(column.code.map(|code| format!("{code} probably stands for unknown")));
    facts.extend(column.unit_from.as_ref().map(|unit| format!("in each row's own {unit}, so never add across those")));
    facts.extend(column.is_running_total.then(|| "a running total, so take its last value and never its sum".into()));
    facts.extend(
        (!column.spellings.is_empty()).then(|| "spelt in several cases, so group and compare by lower()".into()),
    );
    if !column.open.is_empty() {
        facts.push(format!("still undecided at {}", column.open.iter().join(", ")));
    }
    let role = match column.role {
        Role::Outcome => Some("an outcome"),
        Role::Weight => Some("how many cases the row stands for"),
        _ => None,
    };
    facts.extend(role.map(str::to_owned));
    match &column.unit {
        Unit::Currency(unit) | Unit::Named(unit) => facts.push(format!("in {unit}")),
        Unit::Percent => facts.push("in percent".into()),
        _ => {}
    }
    let hidden = column.mask.is_some_and(|mask| mask != Mask::FreeText);
    facts.extend(column.mask.map(|_| if hidden { "masked" } else { "partly masked" }.to_owned()));
    if let Some(stats) = &column.stats {
        facts.extend((!hidden && stats.missing < stats.rows).then(|| values(column, stats, detail)));
        facts.extend(
            (stats.missing > 0).then(|| format!("{}% NULL", (100 * stats.missing).div_ceil(stats.rows.max(1)))),
        );
    }
    facts
}

fn summing_rows(totals: &Totals) -> String {
    let values = totals.values();
    let more = match values.len().saturating_sub(FEW_VALUES) {
        0 => String::new(),
        more => format!(" and {more} more such groups"),
    };
    let shown = values.iter().take(FEW_VALUES).map(literal).join(", ");
    format!("rows of {shown}{more} sum up others, so never add them to those")
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => quote_value(&shortened(&text.replace(char::is_control, " "), LONGEST_VALUE).into()),
        Value::Timestamp(moment) => moment.format("%F %T").to_string(),
        other => preview::cell(other),
    }
}

fn values(column: &Column, stats: &Stats, detail: Detail) -> String {
    let is_ranged = column.ty.is_moment() || (column.ty.is_number() && stats.distinct > 2);
    if is_ranged || stats.common.is_empty() && !stats.min.is_null() {
        return format!("{} to {}", literal(&stats.min), literal(&stats.max));
    }
    let most = match detail {
        _ if stats.mean_length.is_some_and(|length| length > LONGEST_NAME) => 1,
        Detail::Full if stats.distinct <= FEW_VALUES as u64 => FEW_VALUES,
        Detail::Full if !matches!(column.role, Role::Identifier | Role::Entity) => 5,
        _ => 2,
    };
    let shown = stats.common.iter().take(most).map(|(value, _)| literal(value)).collect_vec();
    let is_all = shown.len() as u64 >= stats.distinct && !stats.sampled;
    if is_all { shown.join(", ") } else { format!("{} values like {}", stats.distinct, shown.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subtotals_are_few_short_and_on_one_line() {
        let subtotals = (0..40).map(|at| format!("Asia {at}\n{}", "x".repeat(500)).into()).collect();
        let totals = Totals { whole: "World".into(), subtotals, add_up: true, twins: Vec::new(), given_by: Vec::new() };
        let told = summing_rows(&totals);
        assert!(told.starts_with("rows of 'World', 'Asia 0 x") && told.contains(" and 29 more such groups "), "{told}");
        assert!(!told.contains('\n') && !told.contains(&"x".repeat(LONGEST_VALUE)), "{told}");
    }
}
