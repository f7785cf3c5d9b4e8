//! A model's words outside its claims: purposes, hypotheses, titles and reasons. They may name things, and never measure.

use std::ops::Range;

use itertools::Itertools;
use vouch_evidence::{Ledger, verify};

const BLANK: &str = "[…]";
/// In characters. Anything longer is a model that has lost its way.
const LONGEST: usize = 600;

/// The text on one line, with each figure blanked unless it is a date, a name or a threshold of a query in `ledger`.
pub fn without_figures(text: &str, ledger: &Ledger) -> String {
    let mut text = text.split_whitespace().join(" ");
    for figure in figures(&text, ledger).into_iter().rev() {
        text.replace_range(figure, BLANK);
    }
    shortened(&text, LONGEST)
}

pub fn has_figures(text: &str, ledger: &Ledger) -> bool {
    !figures(text, ledger).is_empty()
}

/// Most texts hold no number at all, which is known without reading the evidence.
fn figures(text: &str, ledger: &Ledger) -> Vec<Range<usize>> {
    let found = verify::unbound_figures(text, &Ledger::default());
    if found.is_empty() { found } else { verify::unbound_figures(text, ledger) }
}

/// The code inside any Markdown fences, or all of it where there are none.
pub fn unfenced(code: &str) -> String {
    if let Some(line) = code
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"))
        .filter(|inside| !inside.contains('\n'))
    {
        return line.trim_start_matches("sql").trim().into();
    }
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut is_inside = !code.lines().any(is_fence);
    let lines = code.lines().filter(|line| {
        is_inside ^= is_fence(line);
        is_inside && !is_fence(line)
    });
    lines.collect_vec().join("\n").trim_matches('\n').trim_end_matches("```").to_owned()
}

pub fn shortened(text: &str, most_characters: usize) -> String {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_is_taken_out_of_its_fence() {
        for written in ["SELECT 1", "```sql SELECT 1```", "```\nSELECT 1```", "Here:\n```sql\nSELECT 1\n```\n"] {
            assert_eq!(super::unfenced(written), "SELECT 1");
        }
    }
}
