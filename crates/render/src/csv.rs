//! Tables as CSV that opens safely in a spreadsheet.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use vouch_evidence::Run;
use vouch_query::Value;

use crate::plain::clean_code;

/// Writes rows as they come, unrounded.
pub struct Writer<W: Write>(csv::Writer<W>);

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self(csv::WriterBuilder::new().flexible(true).from_writer(out))
    }

    pub fn header(&mut self, columns: &[String]) -> io::Result<()> {
        self.0.write_record(columns.iter().map(|name| inert(name))).map_err(cause)
    }

    pub fn row(&mut self, cells: &[Value]) -> io::Result<()> {
        let written = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), inert);
        self.0.write_record(cells.iter().map(written)).map_err(cause)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Keeps the kind of an I/O error, by which a closed pipe is known.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Text that a spreadsheet would run as a formula gets a leading apostrophe. A signed number is no formula.
fn inert(text: &str) -> String {
    let text = clean_code(text);
    let start = text.trim_start();
    let is_number = start.parse::<f64>().is_ok_and(f64::is_finite);
    let starts_formula =
        start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && start.chars().nth(1).is_some();
    if starts_formula && !is_number { format!("'{text}") } else { text }
}

/// What a run shows, as one table: its result, or else its rulings, columns or findings.
pub fn run(run: &Run, out: impl Write) -> io::Result<()> {
    let names = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect_vec();
    let text = |text: &Option<String>| text.clone().map_or(Value::Null, Value::Text);
    let (header, rows): (Vec<String>, Vec<Vec<Value>>) = if let Some(result) = run.answer_table() {
        (result.columns.clone(), result.rows.clone())
    } else if !run.rulings.is_empty() {
        let rows = run.rulings.iter().map(|ruling| {
            let correction = ruling.correction.as_ref().map(|right| right.text.clone());
            vec![ruling.text.as_str().into(), word(ruling.verdict), text(&ruling.reason), text(&correction)]
        });
        (names(&["claim", "verdict", "reason", "correction"]), rows.collect())
    } else if !run.replayed.is_empty() {
        let rows = run.replayed.iter().map(|claim| {
            let then = claim.moved.iter().map(|(then, _)| then).join("; ");
            let now = claim.moved.iter().map(|(_, now)| &now.shown).join("; ");
            vec![claim.text.as_str().into(), word(claim.change), then.into(), now.into(), text(&claim.reason)]
        });
        (names(&["claim", "change", "then", "now", "reason"]), rows.collect())
    } else if let Some(catalog) = &run.profile {
        let columns = catalog.tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
        let rows = columns.map(|(table, column)| {
            let named = [table.name.as_str().into(), column.name.as_str().into()];
            let kinds = [word(column.ty), word(column.role), word(column.mask)];
            let stats = column.stats.as_ref().map_or_else(Default::default, |stats| {
                let [rows, missing, distinct] =
                    [stats.rows, stats.missing, stats.distinct].map(|n| Value::Int(n as i64));
                [rows, missing, distinct, stats.min.clone(), stats.max.clone()]
            });
            named.into_iter().chain(kinds).chain(stats).collect()
        });
        let header = ["table", "column", "type", "role", "mask", "rows", "missing", "distinct", "min", "max"];
        (names(&header), rows.collect())
    } else if let Some(answer) = &run.answer {
        (names(&["answer"]), vec![vec![answer.text.as_str().into()]])
    } else {
        let rows = run.findings.iter().chain(&run.data_quality).map(|finding| {
            let words = [&finding.headline, &finding.explanation, &finding.why_it_matters, &finding.columns.join("; ")];
            [word(finding.kind)].into_iter().chain(words.map(|words| words.as_str().into())).collect()
        });
        (names(&["kind", "headline", "explanation", "why_it_matters", "columns"]), rows.collect())
    };
    let mut writer = Writer::new(out);
    writer.header(&header)?;
    rows.iter().try_for_each(|row| writer.row(row))?;
    writer.finish()
}

/// The word that stands for a variant in the run's JSON.
fn word(variant: impl Serialize) -> Value {
    serde_json::to_value(variant).ok().and_then(|json| json.as_str().map(Value::from)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_becomes_a_formula_and_numbers_stay_numbers() {
        let mut out = Vec::new();
        let mut writer = Writer::new(&mut out);
        writer.header(&["=A1".into(), "b".into()]).unwrap();
        for cell in ["=1+1", " @SUM(A1)", "\t-2+3", "\r+cmd", "-3.5", "-", "a\x1b,\nb"] {
            writer.row(&[cell.into(), Value::Int(-4)]).unwrap();
        }
        writer.finish().unwrap();
        let written = "'=A1,b\n'=1+1,-4\n' @SUM(A1),-4\n'\t-2+3,-4\n'+cmd,-4\n-3.5,-4\n-,-4\n\"a\u{fffd},\nb\",-4\n";
        assert_eq!(String::from_utf8(out).unwrap(), written);
    }
}
