//! A query has two forms: the engine gets true values for its pseudonyms, and all else gets pseudonyms for its
//! true values.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use vouch_query::gate::{self, Analysis, CheckedQuery, Lookup, Match, REDACTED};
use vouch_query::plan::quote_value;
use vouch_query::{Catalog, Value};

use super::probes::distinct_values;
use super::sinks::EachRow;
use super::{Admitted, Connection};
use crate::masks::{Care, Cover, pseudonyms_in};
use crate::{Flow, Limits, Result};

/// Shorter numbers in a refused query are limits, places and years.
const SHORTEST_PRIVATE_NUMBER: usize = 5;

pub(super) fn has_pseudonym(lookup: &Lookup) -> bool {
    pseudonyms_of(lookup).next().is_some()
}

fn pseudonyms_of(lookup: &Lookup) -> impl Iterator<Item = &str> {
    pseudonyms_in(lookup.value.as_str().unwrap_or_default())
}

/// `changes` are in order and apart.
fn splice(text: &str, changes: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut spliced, mut done) = (String::new(), 0);
    for (old, new) in changes {
        spliced += &text[done..old.start];
        spliced += &new;
        done = old.end;
    }
    spliced + &text[done..]
}

impl Connection<'_> {
    /// The query as it may be shown, and each private value that it held with what stands in its place.
    pub(super) fn shown(
        &self,
        sql: &str,
        checked: &CheckedQuery,
        catalog: &Catalog,
    ) -> Result<(String, Vec<(String, String)>)> {
        let masks = self.database.masks();
        let (mut changes, mut typed) = (BTreeMap::new(), Vec::new());
        for lookup in checked.lookups() {
            let cover = match Cover::new(lookup.mask, lookup.columns.iter().map(|at| at.column.as_str())) {
                Cover::Whole(_) if lookup.how == Match::Part || has_pseudonym(lookup) => Cover::Swept(Care::Eager),
                cover => cover,
            };
            let (mut value, mut written) = (lookup.value.clone(), sql[lookup.bytes.clone()].to_owned());
            if masks.hide_value(&mut value, cover, true)? {
                typed.push((lookup.value.to_string(), value.to_string()));
                written = quote_value(&value);
            }
            changes.insert(lookup.bytes.start, (lookup.bytes.clone(), written));
        }
        for part in gate::typed_parts(sql, catalog.dialect).unwrap_or_default() {
            let written = &sql[part.clone()];
            if !changes.contains_key(&part.start) && !written.starts_with(|c: char| c.is_ascii_digit()) {
                let swept = masks.sweep(written);
                if swept != written {
                    typed.push((written.trim_matches('\'').to_owned(), swept.trim_matches('\'').to_owned()));
                    changes.insert(part.start, (part, swept));
                }
            }
        }
        Ok((splice(sql, changes.into_values()), typed))
    }

    /// The gate has not said what each constant is compared with, so if the query names a private column, all go.
    pub(super) fn shown_unchecked(&self, sql: &str, catalog: &Catalog) -> String {
        let lower = sql.to_lowercase();
        let masked = catalog.tables.iter().flat_map(|table| &table.columns).filter(|column| column.mask.is_some());
        let mut words = sql.split(|c: char| !c.is_alphanumeric() && c != '_').unique();
        let is_private = words.any(|word| gate::mask_by_name(word).is_some())
            || masked.into_iter().any(|column| lower.contains(&column.name.to_lowercase()));
        let rest = || sql.find('\'').map(|start| start..sql.len()).into_iter().collect();
        let parts = gate::typed_parts(sql, catalog.dialect).unwrap_or_else(rest).into_iter().map(|part| {
            let written = &sql[part.clone()];
            let is_number = written.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            let is_harmless = written.len() < if is_number { SHORTEST_PRIVATE_NUMBER } else { "'@@'".len() }
                || written.starts_with(['-', '/'])
                || pseudonyms_in(written).any(|pseudonym| pseudonym == written.trim_matches(['\'', '%']));
            (part, if is_private && !is_harmless { format!("'{REDACTED}'") } else { written.to_owned() })
        });
        self.mask_text(&splice(sql, parts))
    }

    /// A message about `sql`, without the texts that its `shown` form lacks.
    pub(super) fn without_hidden(&self, message: String, sql: &str, shown: &str) -> String {
        let parts = gate::typed_parts(sql, self.database.catalog().dialect).unwrap_or_default();
        let hidden = parts.into_iter().map(|part| &sql[part]).filter(|part| !shown.contains(part));
        hidden.fold(message, |message, part| message.replace(part, REDACTED))
    }

    /// The analysis repeats the query's constants.
    pub(super) fn hide_typed(&self, analysis: &mut Analysis, typed: &[(String, String)]) {
        if typed.is_empty() {
            return;
        }
        let shown: foldhash::HashMap<&String, &String> = typed.iter().map(|(value, shown)| (value, shown)).collect();
        let filters = analysis.outputs.iter_mut().flat_map(|output| &mut output.filters).chain(&mut analysis.filters);
        for value in filters.flat_map(|filter| &mut filter.values).chain(&mut analysis.literals) {
            match (shown.get(&value.to_string()), value.as_str()) {
                (Some(shown), _) => *value = shown.as_str().into(),
                (None, Some(text)) => *value = self.mask_text(text).into(),
                (None, None) => {}
            }
        }
        analysis.warnings.iter_mut().for_each(|warning| *warning = self.mask_text(warning));
    }

    /// The query with true values for the pseudonyms in its filters, if it has any, and a warning for each that
    /// stands for no value.
    pub(super) fn reveal(
        &mut self,
        sql: &str,
        query: &Admitted,
        limits: &Limits,
    ) -> Result<(Option<CheckedQuery>, Vec<String>)> {
        let lookups = query.checked.lookups().iter().filter(|lookup| has_pseudonym(lookup)).collect_vec();
        if lookups.is_empty() {
            return Ok((None, Vec::new()));
        }
        self.search_for(&lookups, &query.catalog, limits)?;
        let (masks, mut warnings) = (self.database.masks(), Vec::new());
        let changes = lookups.iter().map(|lookup| {
            let mut text = lookup.value.to_string();
            for pseudonym in pseudonyms_of(lookup) {
                match masks.recall(pseudonym) {
                    Some(value) => text = text.replace(pseudonym, &value),
                    None => warnings.push(format!("No value of {} is {pseudonym}.", lookup.columns[0].column)),
                }
            }
            let of_numbers = lookup.columns.iter().all(|at| query.catalog.column(at).is_some_and(|c| c.ty.is_number()));
            // No number equals a pseudonym that stands for nothing.
            let value = if of_numbers {
                text.parse().map(Value::Int).or(text.parse().map(Value::Float)).unwrap_or_default()
            } else {
                text.into()
            };
            (lookup.bytes.clone(), quote_value(&value))
        });
        let revealed = splice(sql, changes.collect_vec());
        let refused = |_| gate::Refusal("a pseudonym in it stands for a value that cannot be written in SQL.".into());
        Ok((Some(gate::check(&revealed, &query.catalog).map_err(refused)?), warnings))
    }

    /// Nothing stores what a pseudonym stands for. One from an earlier process is found by reading its column.
    fn search_for(&mut self, lookups: &[&Lookup], catalog: &Catalog, limits: &Limits) -> Result<()> {
        let masks = self.database.masks();
        for column in lookups.iter().flat_map(|lookup| &lookup.columns).unique() {
            let sought =
                lookups.iter().filter(|lookup| lookup.columns.contains(column)).flat_map(|it| pseudonyms_of(it));
            let mut sought = sought.filter(|pseudonym| masks.recall(pseudonym).is_none()).collect_vec();
            if sought.is_empty() {
                continue;
            }
            let mut search = EachRow(|row: Vec<Value>| {
                if masks.recognise(&row[0].to_string(), &sought)? {
                    sought.retain(|pseudonym| masks.recall(pseudonym).is_none());
                }
                Ok(if sought.is_empty() { Flow::CountOnly } else { Flow::More })
            });
            self.link.rows(&distinct_values(catalog, column), limits, &mut search)?;
        }
        Ok(())
    }
}
