//! Small queries that settle what the gate cannot know from the catalog. They are part of profiling: their rows go no
//! further than here, and they are not logged.

use std::time::Duration;

use itertools::Itertools;
use vouch_query::gate::{self, Key, Lookup, Match};
use vouch_query::names::nearest;
use vouch_query::plan::{quote_name, quote_value};
use vouch_query::{Catalog, ColumnRef, Mask, Type, Value};

use super::lookups::has_pseudonym;
use super::sinks::{EachRow, Kept};
use super::{Admitted, Connection};
use crate::masks::{Cover, pseudonyms_in};
use crate::{Error, Flow, Limits, Result, RowSink};

/// A warning is not worth a long wait. A probe that runs out of time settles nothing.
const PROBE_TIME: Duration = Duration::from_secs(2);
/// Probes of one kind for one query.
const MOST_PROBES: usize = 10;
/// Each key that holds may bring the next table of a chain of joins into doubt.
const KEY_ROUNDS: usize = 4;
/// The most common values among which the nearest are sought.
const VALUES_COMPARED: usize = 5_000;
/// A column with no more values than this has them all listed.
const VALUES_LISTED: usize = 8;
/// Longer values are prose, which nobody filters on by equality.
const LONGEST_LISTED: usize = 100;

fn table_sql(catalog: &Catalog, table: &str) -> String {
    catalog.table(table).iter().flat_map(|table| table.sql_path()).map(|part| quote_name(part)).join(".")
}

/// `write` is given the column's and the table's names, as SQL.
fn select(catalog: &Catalog, at: &ColumnRef, write: impl FnOnce(&str, &str) -> String) -> String {
    write(&quote_name(&at.column), &table_sql(catalog, &at.table))
}

pub(super) fn distinct_values(catalog: &Catalog, at: &ColumnRef) -> String {
    select(catalog, at, |name, table| format!("SELECT DISTINCT {name} FROM {table}"))
}

impl Connection<'_> {
    /// None if the engine cannot say in time.
    fn probe(&mut self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<Option<u64>> {
        match self.link.rows(sql, &Limits { time: limits.time.min(PROBE_TIME), ..limits.clone() }, sink) {
            Err(Error::Query(_) | Error::TimedOut(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    fn has_row(&mut self, sql: String, limits: &Limits) -> Result<Option<bool>> {
        if let Some(found) = self.probed.get(&sql) {
            return Ok(*found);
        }
        let rows = self.probe(&format!("{sql} LIMIT 1"), limits, &mut EachRow(|_| Ok(Flow::CountOnly)))?;
        Ok(*self.probed.entry(sql).or_insert(rows.map(|rows| rows > 0)))
    }

    /// Before a sum is called inflated, asks the data whether the joined columns are unique after all.
    pub(super) fn settle_keys(&mut self, sql: &str, query: &mut Admitted, limits: &Limits) -> Result<()> {
        for _ in 0..KEY_ROUNDS {
            let known = self.keys.len();
            for key in query.checked.keys_in_doubt().iter().take(MOST_PROBES) {
                if !self.keys.contains(key) && self.has_row(repeats(&query.catalog, key), limits)? == Some(false) {
                    self.keys.push(key.clone());
                }
            }
            if self.keys.len() == known {
                break;
            }
            query.checked = gate::check_with_keys(sql, &query.catalog, &self.keys)?;
        }
        Ok(())
    }

    pub(super) fn warnings(&mut self, query: &Admitted, limits: &Limits) -> Result<Vec<String>> {
        let (catalog, mut warnings) = (&*query.catalog, Vec::new());
        let in_doubt = query.checked.lookups().iter().filter(|lookup| may_be_absent(lookup, catalog));
        for lookup in in_doubt.unique_by(|lookup| (&lookup.columns, lookup.value.as_str())).take(MOST_PROBES) {
            let (at, value) = (&lookup.columns[0], quote_value(&lookup.value));
            if self.has_value(catalog, at, &lookup.value, limits)? == Some(false) {
                let advice = self.nearest_values(catalog, at, &lookup.value.to_string(), limits)?;
                warnings.push(self.mask_text(&format!("No row of {} has {} = {value}.{advice}", at.table, at.column)));
            }
        }
        for lookup in query.checked.lookups().iter().filter(|lookup| lookup.mask.is_some()).take(MOST_PROBES) {
            warnings.extend(self.other_spelling(lookup, catalog, limits)?);
        }
        for at in query.checked.excluded_columns().iter().take(MOST_PROBES) {
            let sql = select(catalog, at, |name, table| format!("SELECT 1 FROM {table} WHERE {name} IS NULL"));
            if self.has_row(sql, limits)? == Some(true) {
                let ColumnRef { table, column } = at;
                warnings.push(format!(
                    "{table}.{column} has nulls, and NOT IN keeps no rows if it meets one. Use NOT EXISTS."
                ));
            }
        }
        Ok(warnings)
    }

    /// Nobody can see how a masked column writes its values, so a phone number may well be typed in another way.
    fn other_spelling(&mut self, lookup: &Lookup, catalog: &Catalog, limits: &Limits) -> Result<Option<String>> {
        let masks = self.database.masks();
        let (Match::Exact, [at], Some(mask), Some(text)) =
            (lookup.how, &lookup.columns[..], lookup.mask, lookup.value.as_str())
        else {
            return Ok(None);
        };
        let value = if has_pseudonym(lookup) {
            pseudonyms_in(text).next().and_then(|it| masks.recall(it))
        } else {
            Some(text.into())
        };
        let Some(value) = value.filter(|value| !value.is_empty() && !matches!(mask, Mask::Secret | Mask::FreeText))
        else {
            return Ok(None);
        };
        if self.has_value(catalog, at, &value.as_str().into(), limits)? != Some(false) {
            return Ok(None);
        }
        let mut advice = String::new();
        let mut search = EachRow(|row: Vec<Value>| {
            let stored = row[0].to_string();
            if !is_same_but_for_spelling(&value, &stored, mask) {
                return Ok(Flow::More);
            }
            advice = format!(" Written another way, it is there as '{}'.", masks.pseudonym(&stored, mask, true)?);
            Ok(Flow::CountOnly)
        });
        self.probe(&distinct_values(catalog, at), limits, &mut search)?;
        let shown = masks.pseudonym(&value, mask, true)?;
        Ok(Some(format!("No row of {} has {} = '{shown}'.{advice}", at.table, at.column)))
    }

    fn has_value(&mut self, catalog: &Catalog, at: &ColumnRef, value: &Value, limits: &Limits) -> Result<Option<bool>> {
        let value = quote_value(value);
        self.has_row(select(catalog, at, |name, table| format!("SELECT 1 FROM {table} WHERE {name} = {value}")), limits)
    }

    fn nearest_values(&mut self, catalog: &Catalog, at: &ColumnRef, sought: &str, limits: &Limits) -> Result<String> {
        let sql = select(catalog, at, |name, table| {
            format!("SELECT {name} FROM {table} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {VALUES_COMPARED}")
        });
        let mut kept = Kept::default();
        self.probe(&sql, limits, &mut kept)?;
        let cover = Cover::new(None, [at.column.as_str()]);
        for row in &mut kept.rows {
            self.database.masks().hide_value(&mut row[0], cover, false)?;
        }
        let values = kept
            .rows
            .iter()
            .filter_map(|row| row[0].as_str())
            .filter(|value| value.len() <= LONGEST_LISTED)
            .collect_vec();
        let list = |values: &[&str]| values.iter().map(|value| quote_value(&(*value).into())).join(", ");
        Ok(match &nearest(sought, values.iter().copied(), 3)[..] {
            [] if values.is_empty() => String::new(),
            [] if kept.rows.len() <= VALUES_LISTED => format!(" Its values are {}.", list(&values)),
            [] => format!(" Its most common values are {}.", list(&values[..values.len().min(VALUES_LISTED)])),
            [one] => format!(" The nearest value is {}.", list(&[one])),
            several => format!(" The nearest values are {}.", list(several)),
        })
    }
}

/// A phone number may have a country code or a zero before it, and a street a town after it.
fn is_same_but_for_spelling(typed: &str, stored: &str, mask: Mask) -> bool {
    /// The length of a local number.
    const FEWEST_DIGITS: usize = 7;
    let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (a, b) = (plain(typed), plain(stored));
    let ends = |whole: &str, end: &str| end.len() >= FEWEST_DIGITS && whole.ends_with(end.trim_start_matches('0'));
    match mask {
        Mask::Email => typed.trim().eq_ignore_ascii_case(stored.trim()),
        Mask::Phone => ends(&a, &b) || ends(&b, &a),
        Mask::Address => b.starts_with(&a),
        _ => a == b,
    }
}

/// A query that has a row if the key does not hold.
fn repeats(catalog: &Catalog, key: &Key) -> String {
    let columns = key.columns.iter().map(|column| quote_name(column)).collect_vec();
    let filled = columns.iter().map(|column| format!("{column} IS NOT NULL")).join(" AND ");
    let table = table_sql(catalog, &key.table);
    format!("SELECT 1 FROM {table} WHERE {filled} GROUP BY {} HAVING count(*) > 1", columns.join(", "))
}

fn may_be_absent(lookup: &Lookup, catalog: &Catalog) -> bool {
    let is_plain = lookup.how == Match::Exact && lookup.mask.is_none() && !has_pseudonym(lookup);
    let column = lookup.columns.iter().exactly_one().ok().and_then(|at| catalog.column(at));
    column.is_some_and(|column| {
        let mut seen = column.stats.iter().flat_map(|stats| &stats.common);
        is_plain
            && column.ty == Type::Text
            && lookup.value != Value::from("")
            && seen.all(|(value, _)| *value != lookup.value)
    })
}
