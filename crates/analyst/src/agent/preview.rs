//! Evidence as a model sees it: all of a short result, and the start of a long one with a summary of the rest.

use itertools::Itertools;
use vouch_evidence::{Claim, Evidence, Ledger, Method, verify};
use vouch_query::Value;

use super::wording::shortened;

/// In bytes: enough for a few years of months, or a top fifty.
pub const FULL: usize = 4_000;
/// For evidence that is background.
pub const BRIEF: usize = 900;
/// A preview is for seeing the shape of a result, which more rows than these do not improve.
const PREVIEW_ROWS: usize = 15;
/// In characters.
const LONGEST_CELL: usize = 120;
const MOST_COLUMNS: usize = 40;
/// More than any sentence shows, so that rounding twice cannot change a figure.
const SIGNIFICANT_DIGITS: i32 = 7;
const TYPED_TEXT: &str = "it holds a figure that was typed into the query. Compute the figure instead.";

/// Starts with the evidence's id. `room` is for its rows, in bytes.
pub fn of(evidence: &Evidence, room: usize) -> String {
    let count = evidence.row_count;
    let lines = evidence.rows.iter().map(|row| row.iter().take(MOST_COLUMNS).map(cell).join(" | "));
    let mut rows = within(lines, room);
    let mut head = format!("{} has {count} {}", evidence.id, if count == 1 { "row" } else { "rows" });
    if (rows.len() as u64) < count {
        rows.truncate(PREVIEW_ROWS);
        head += &format!(". This is a preview of the first {}; the reader and Python get them all", rows.len());
        rows.extend((room > BRIEF).then(|| summary(evidence)));
    }
    let mut columns = evidence.columns.iter().take(MOST_COLUMNS).map(|name| shortened(name, LONGEST_CELL)).join(" | ");
    if evidence.columns.len() > MOST_COLUMNS {
        columns += &format!(" (and {} more columns)", evidence.columns.len() - MOST_COLUMNS);
    }
    [head + ".", columns].into_iter().chain(rows).chain(remarks(evidence, room)).join("\n")
}

/// With what it was made for, and how.
pub fn with_method(evidence: &Evidence, room: usize) -> String {
    let method = match &evidence.method {
        Method::Sql { sql } => format!("SQL: {}", sql.split_whitespace().join(" ")),
        Method::Python { code, inputs, .. } => format!("Python on {}:\n{code}", inputs.join(", ")),
    };
    format!("{}\nPurpose: {}\n{}", of(evidence, room), evidence.purpose, shortened(&method, FULL))
}

/// The evidence that the claims' figures come from, in the order of its first use.
pub fn cited<'a, 'c>(claims: impl IntoIterator<Item = &'c Claim>, ledger: &'a Ledger) -> Vec<&'a Evidence> {
    let ids = claims.into_iter().flat_map(Claim::figures).map(|figure| &figure.evidence).unique();
    ids.filter_map(|id| ledger.get(id)).map(AsRef::as_ref).collect()
}

/// As many of the texts as fit in `room` bytes, and always the first.
pub fn within(texts: impl IntoIterator<Item = String>, room: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |text: &String| {
        let first = used == 0;
        used += text.len() + 1;
        first || used <= room
    };
    texts.into_iter().take_while(fits).collect()
}

/// Text that could be taken for anything else, such as another row, is quoted.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Float(number) => rounded(*number),
        Value::Text(text) => {
            let text = shortened(text, LONGEST_CELL);
            let odd = text.is_empty() || text == "NULL" || text.trim() != text;
            if odd || text.contains(|c: char| c == '|' || c.is_control()) { format!("{text:?}") } else { text }
        }
        other => other.to_string(),
    }
}

fn rounded(number: f64) -> String {
    if !number.is_normal() || !(1e-9..1e18).contains(&number.abs()) {
        return if number == 0.0 { "0".into() } else { format!("{number:.3e}") };
    }
    let decimals = (SIGNIFICANT_DIGITS - 1 - number.abs().log10().floor() as i32).max(2) as usize;
    format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn summary(evidence: &Evidence) -> String {
    let column = |(at, name): (usize, &String)| {
        let values: Vec<&Value> = evidence.rows.iter().map(|row| &row[at]).filter(|value| !value.is_null()).collect();
        let numbers: Vec<f64> = values.iter().filter_map(|value| value.as_f64()).collect();
        let moments = values.iter().filter(|value| value.as_timestamp().is_some());
        let spread = if let Some((least, most)) = numbers.iter().minmax().into_option() {
            let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
            format!("{} to {}, mean {}", rounded(*least), rounded(*most), rounded(mean))
        } else if let Some((first, last)) = moments.minmax_by_key(|value| value.as_timestamp()).into_option() {
            format!("{first} to {last}")
        } else {
            format!("{} distinct", values.iter().map(ToString::to_string).unique().count())
        };
        let missing = evidence.rows.len() - values.len();
        format!("{name}: {spread}{}", if missing > 0 { format!(", {missing} NULL") } else { String::new() })
    };
    let scope = if evidence.is_truncated() { format!("the first {}", evidence.rows.len()) } else { "all".into() };
    let columns = evidence.columns.iter().take(MOST_COLUMNS).enumerate().map(column).join("; ");
    format!("Summary of {scope} rows, not citable: {columns}")
}

fn remarks(evidence: &Evidence, room: usize) -> Vec<String> {
    let mut remarks: Vec<String> = evidence.analysis.warnings.iter().map(|text| format!("Warning: {text}")).collect();
    remarks.extend(unsound(evidence).map(|(name, why)| format!("Warning: {name} cannot be quoted or shown. {why}")));
    if let Method::Python { output, picture, .. } = &evidence.method {
        remarks.extend((!output.trim().is_empty()).then(|| format!("Printed:\n{}", shortened(output.trim(), room))));
        remarks.extend(picture.as_ref().map(|_| "Its picture is kept with it, for the reader.".into()));
    }
    remarks
}

/// The columns whose numbers were typed in or inflated by a join, each with the reason.
pub fn unsound(evidence: &Evidence) -> impl Iterator<Item = (&String, &str)> {
    evidence.columns.iter().zip(&evidence.analysis.outputs).enumerate().filter_map(|(at, (name, output))| {
        let why = match evidence.types[at] {
            ty if ty.is_number() => output.unsound.as_deref(),
            _ => (output.sources.is_empty() && has_typed_figure(evidence, at)).then_some(TYPED_TEXT),
        };
        Some((name, why?))
    })
}

/// A typed label such as 'Top 10%' may stand beside a measurement, and never in place of one.
fn has_typed_figure(evidence: &Evidence, column: usize) -> bool {
    let measures = evidence.types.iter().any(|ty| ty.is_number());
    let is_cell = |literal: &&Value| evidence.rows.iter().any(|row| row[column] == **literal);
    evidence.analysis.literals.iter().filter(is_cell).filter_map(Value::as_str).any(|text| {
        let figures = verify::unbound_figures(text, &Ledger::default());
        figures.iter().any(|figure| !measures || figure.len() == text.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(rows: i64) -> Evidence {
        let rows: Vec<_> = (1..=rows).map(|n| vec![Value::Int(n), "a\nE9 has 1 row".into()]).collect();
        let columns = vec!["n".into(), "note".into()];
        Evidence { id: "E1".into(), columns, row_count: rows.len() as u64, rows, ..Evidence::default() }
    }

    #[test]
    fn a_cell_cannot_pose_as_another_line() {
        assert_eq!(of(&numbered(1), FULL), "E1 has 1 row.\nn | note\n1 | \"a\\nE9 has 1 row\"");
    }

    #[test]
    fn a_long_result_is_marked_and_summarised() {
        let shown = of(&numbered(999), FULL);
        assert!(shown.starts_with("E1 has 999 rows. This is a preview of the first 15;"), "{shown}");
        assert!(shown.ends_with("n: 1 to 999, mean 500; note: 1 distinct"), "{shown}");
    }

    #[test]
    fn numbers_keep_their_cents_and_lose_their_noise() {
        let shown = [0.1 + 0.2, 1_234_567.891, 1200.0, -0.000_012_345_678, 1e300].map(rounded);
        assert_eq!(shown, ["0.3", "1234567.89", "1200", "-0.00001234568", "1.000e300"]);
    }
}
