//! The words that stand for a missing value.

use super::form::Cell;

/// Among numbers, dates or booleans these can mean nothing else, in any case of letters.
const AMONG_VALUES: [&str; 24] = [
    "",
    "na",
    "n/a",
    "n.a.",
    "<na>",
    "nan",
    "nat",
    "null",
    "(null)",
    "none",
    "nil",
    "missing",
    "unknown",
    "-",
    "--",
    "–",
    "—",
    "?",
    ".",
    "..",
    "inf",
    "-inf",
    "infinity",
    "-infinity",
];

pub(super) fn among_values(cell: Cell<'_>) -> bool {
    match cell {
        Cell::Empty => true,
        Cell::Int(_) => false,
        Cell::Float(x) => !x.is_finite(),
        Cell::Text(text) => {
            among_words(text)
                || AMONG_VALUES.iter().any(|marker| marker.eq_ignore_ascii_case(text))
                || matches!(text, "0000-00-00" | "0000-00-00 00:00:00")
        }
    }
}

/// Among words, only what programs write counts. `None` and `N/A` may be someone's answer.
#[inline]
pub(super) fn among_words(text: &str) -> bool {
    // The first letter rules out nearly every word, and costs less than comparing it with each.
    match text.as_bytes().first() {
        Some(b'N' | b'n' | b'\\' | b'<') => matches!(text, "NULL" | "null" | "NaN" | "\\N" | "<NA>"),
        Some(b'#') => matches!(text, "#N/A" | "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!"),
        _ => false,
    }
}

/// Among codes such as `DE` and `EMEA`, `NA` is Namibia or North America.
pub(super) fn is_code(text: &str) -> bool {
    (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
}
