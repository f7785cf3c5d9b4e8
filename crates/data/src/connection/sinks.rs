//! Where a query's rows go.

use itertools::Itertools;
use vouch_evidence::KEPT_ROWS;
use vouch_query::gate::Refusal;
use vouch_query::{Type, Value};

use super::Admitted;
use crate::masks::{Care, Cover, Masks, pseudonyms_in};
use crate::{Flow, Result, RowSink};

/// The audit log names this many of a result's columns.
const COLUMNS_LOGGED: usize = 12;

#[derive(Default)]
pub(super) struct Kept {
    pub columns: Vec<(String, Type)>,
    pub rows: Vec<Vec<Value>>,
}

impl RowSink for Kept {
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<()> {
        self.columns = columns.to_vec();
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.rows.push(row);
        Ok(if self.rows.len() < KEPT_ROWS { Flow::More } else { Flow::CountOnly })
    }
}

/// Hands each row to a function.
pub(super) struct EachRow<F>(pub F);

impl<F: FnMut(Vec<Value>) -> Result<Flow>> RowSink for EachRow<F> {
    fn columns(&mut self, _: &[(String, Type)]) -> Result<()> {
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.0(row)
    }
}

/// The one place where a result's true values become pseudonyms.
pub(super) struct Masking<'a> {
    masks: &'a Masks,
    query: &'a Admitted,
    sink: &'a mut dyn RowSink,
    remember: bool,
    covers: Vec<Cover>,
    names: Vec<String>,
    /// Texts such as the `none` of `coalesce(email, 'none')`, which the query as it is shown holds anyway.
    labels: Vec<&'a Value>,
}

impl<'a> Masking<'a> {
    pub fn new(masks: &'a Masks, query: &'a Admitted, sink: &'a mut dyn RowSink, remember: bool) -> Self {
        Self { masks, query, sink, remember, covers: Vec::new(), names: Vec::new(), labels: Vec::new() }
    }

    /// The result's size and columns. It holds no cell.
    pub fn summary(&self, row_count: u64) -> String {
        let more = self.names.len().saturating_sub(COLUMNS_LOGGED);
        let more = if more > 0 { format!(" and {more} more columns") } else { String::new() };
        let rows = if row_count == 1 { "row" } else { "rows" };
        format!("{row_count} {rows} of {}{more}", self.names.iter().take(COLUMNS_LOGGED).format(", "))
    }

    /// An engine names a column after its expression, true values included.
    fn name(&self, name: &str) -> String {
        let quoted = |value: &str| value.replace('\'', "''");
        let mut name = name.to_owned();
        if !name.contains(['\'', '(']) {
            return name;
        }
        for (value, shown) in &self.query.typed {
            name = name.replace(&quoted(value), shown);
        }
        for pseudonym in pseudonyms_in(&self.query.shown) {
            if let Some(value) = self.masks.recall(pseudonym) {
                name = name.replace(&quoted(&value), pseudonym);
            }
        }
        name
    }
}

impl RowSink for Masking<'_> {
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<()> {
        let checked = &self.query.checked;
        let outputs = &checked.analysis().outputs;
        if checked.touches_masks() && !checked.expects(columns) {
            let why =
                "its result has other columns than the gate expected, so its masks cannot be placed. Name each column.";
            return Err(Refusal(why.into()).into());
        }
        let cover = |at: usize| match outputs.get(at).filter(|_| outputs.len() == columns.len()) {
            Some(output) => Cover::new(output.mask, output.sources.iter().map(|source| source.column.as_str())),
            None => Cover::Swept(Care::Plain),
        };
        self.covers = (0..columns.len()).map(cover).collect();
        if self.covers.iter().any(|cover| matches!(cover, Cover::Whole(_))) {
            let is_typed = |text: &str| self.query.typed.iter().any(|(value, _)| value == text);
            let literals = checked.analysis().literals.iter();
            self.labels = literals.filter(|literal| literal.as_str().is_some_and(|text| !is_typed(text))).collect();
        }
        self.names = columns.iter().map(|(name, _)| self.name(name)).collect();
        let ty = |at: usize| if matches!(self.covers[at], Cover::Whole(_)) { Type::Text } else { columns[at].1 };
        self.sink.columns(&self.names.iter().enumerate().map(|(at, name)| (name.clone(), ty(at))).collect_vec())
    }

    fn row(&mut self, mut row: Vec<Value>) -> Result<Flow> {
        for (cell, cover) in row.iter_mut().zip(&self.covers) {
            let is_label = matches!(cover, Cover::Whole(_)) && self.labels.contains(&&*cell);
            self.masks.hide_value(cell, if is_label { Cover::Swept(Care::Plain) } else { *cover }, self.remember)?;
        }
        self.sink.row(row)
    }
}
