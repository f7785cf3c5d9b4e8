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

pub fn shortened(text: &str, most_characters: usize) -> String {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
