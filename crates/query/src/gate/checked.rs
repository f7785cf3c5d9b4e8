//! A query that passed, and the questions about it that only the data can answer.

use std::ops::Range;

use itertools::Itertools;

use super::flow::add_new;
use super::query::Notes;
use super::scope::{Field, Relation};
use super::typed::{self, Typed};
use super::{Analysis, Filter, Lineage, parse};
use crate::{ColumnRef, Mask, Type, Value};

const CONSTANT: &str = "it is a constant typed into the query, not a measurement. Compute it from the data.";

/// Columns that are unique together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub table: String,
    pub columns: Vec<String>,
}

/// A constant that a query compares with the values of source columns, and uses for nothing else.
#[derive(Clone, Debug, PartialEq)]
pub struct Lookup {
    pub value: Value,
    /// Where it stands in the query as it was written, with its quotes.
    pub bytes: Range<usize>,
    pub columns: Vec<ColumnRef>,
    pub mask: Option<Mask>,
    pub how: Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// It is meant to equal a value of the one column, as that is stored.
    Exact,
    /// It is meant to equal a whole value, once that is trimmed, cast or in another case.
    Loose,
    /// It is sought inside the values, or is a bound on them.
    Part,
}

/// A query that passed. Only [`super::check`] makes one.
#[derive(Clone, Debug)]
pub struct CheckedQuery {
    sql: String,
    analysis: Analysis,
    /// For each column of the result, its name where the query settles that, and the constants behind it.
    outputs: Vec<(Option<String>, Typed)>,
    lookups: Vec<Lookup>,
    keys_in_doubt: Vec<Key>,
    excluded: Vec<ColumnRef>,
    touches_masks: bool,
    is_raw: bool,
}

impl CheckedQuery {
    pub(super) fn new(written: &str, sql: String, result: Relation, mut notes: Notes) -> Self {
        let mut columns = Vec::new();
        result.fields.iter().for_each(|field| add_new(&mut columns, &field.flow.sources));
        add_new(&mut columns, &notes.columns);
        let filters: Vec<Filter> = result.filters.iter().map(|filter| Filter::clone(filter)).collect();
        let inflated = result.fields.iter().filter_map(|field| Some((&field.name, field.flow.inflated.as_ref()?)));
        let inflated: Vec<String> = inflated.map(|(name, why)| format!("In {name}, {why}")).collect();
        if inflated.is_empty() {
            notes.keys_in_doubt.clear();
        }
        notes.lookups.sort_by_key(|(span, _)| span.start);
        notes.lookups.dedup_by_key(|(span, _)| span.start);
        let ranges = parse::byte_ranges(written, notes.lookups.iter().map(|(span, _)| *span));
        let output = |field: &Field| ((!field.unnamed).then(|| field.name.clone()), field.flow.typed.clone());
        Self {
            sql,
            outputs: result.fields.iter().map(output).collect(),
            lookups: notes.lookups.into_iter().zip(ranges).map(|((_, it), bytes)| Lookup { bytes, ..it }).collect(),
            keys_in_doubt: notes.keys_in_doubt,
            excluded: notes.excluded.iter().map(|source| source.to_ref()).collect(),
            touches_masks: notes.reads_masked,
            is_raw: result.is_raw,
            analysis: Analysis {
                tables: notes.tables.iter().map(|table| table.name.clone()).collect(),
                outputs: result.fields.iter().map(|field| lineage(field, &filters)).collect(),
                columns: columns.iter().map(|source| source.to_ref()).collect(),
                filters,
                literals: notes
                    .literals
                    .into_iter()
                    .unique_by(|value| (value.as_str().is_some(), value.to_string()))
                    .collect(),
                warnings: inflated.into_iter().chain(notes.warnings).collect(),
            },
        }
    }

    /// The tree that was checked, as the text to run.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// What the query's text shows. [`Self::analysis_of`] adds what its result shows.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// In the order in which they are written.
    pub fn lookups(&self) -> &[Lookup] {
        &self.lookups
    }

    /// Where a sum or a mean looks inflated, the keys that might clear it if the data turns out to have them.
    pub fn keys_in_doubt(&self) -> &[Key] {
        &self.keys_in_doubt
    }

    /// The columns that `NOT IN` looks through. One null in them makes it keep no rows.
    pub fn excluded_columns(&self) -> &[ColumnRef] {
        &self.excluded
    }

    pub fn touches_masks(&self) -> bool {
        self.touches_masks
    }

    /// The query returns rows of a source, with no limit.
    pub fn is_raw(&self) -> bool {
        self.is_raw
    }

    /// Are the engine's columns the ones that the gate expected, each masked one in its place?
    pub fn expects(&self, columns: &[(String, Type)]) -> bool {
        let in_place = |at: usize| {
            let expected = self.outputs[at].0.as_ref().filter(|_| self.analysis.outputs[at].mask.is_some());
            // An engine may number a repeated name.
            expected.is_none_or(|expected| columns[at].0.to_lowercase().starts_with(&expected.to_lowercase()))
        };
        columns.len() == self.outputs.len() && (0..columns.len()).all(in_place)
    }

    /// The analysis, given the result: constants that are no numbers, or that number the rows of a measurement, are
    /// labels, and a measurement that came out as a typed number is none.
    pub fn analysis_of(&self, columns: &[(String, Type)], rows: &[Vec<Value>]) -> Analysis {
        let mut analysis = self.analysis.clone();
        if columns.len() != self.outputs.len() {
            let unsound =
                Some("the gate cannot tell where this column comes from. Name each field in the query.".into());
            analysis.outputs = vec![Lineage { unsound, ..Lineage::default() }; columns.len()];
            return analysis;
        }
        let measures = self.outputs.iter().zip(columns).any(|((_, typed), (_, ty))| typed.measured && ty.is_number());
        for (at, (lineage, (_, typed))) in analysis.outputs.iter_mut().zip(&self.outputs).enumerate() {
            let cells = rows.iter().filter_map(|row| row[at].as_f64());
            let is_label = || !columns[at].1.is_number() || (measures && typed::are_steps(cells.clone()));
            if typed.is_constant() && is_label() {
                lineage.unsound = None;
            } else if let Some(number) = typed.found_in(cells) {
                let why =
                    format!("it gives back the {number} that was typed into the query. Compute it from the data.");
                lineage.unsound.get_or_insert(why);
            }
        }
        analysis
    }
}

fn lineage(field: &Field, shared: &[Filter]) -> Lineage {
    let flow = &field.flow;
    let is_label = flow.ty.is_some_and(|ty| !ty.is_number());
    let constant = (flow.typed.is_constant() && !is_label).then_some(CONSTANT);
    Lineage {
        sources: flow.sources.iter().map(|source| source.to_ref()).collect(),
        aggregated: flow.aggregated,
        filters: flow.filters.iter().filter(|own| !shared.contains(own)).map(|own| Filter::clone(own)).collect(),
        mask: flow.mask,
        unsound: constant.or(flow.inflated.as_deref()).map(str::to_owned),
    }
}
