//! The verifier: it binds each figure in a text to a cell of the cited evidence that rounds to it.
//!
//! A sentence is first read ([`reading`]): [`names`], dates and thresholds are [`labels`], and the other numbers are
//! figures. Its shape alone ([`layout`]) says which name goes with which figure. Each figure is then bound ([`bind`])
//! to a cell of the row and the column that its words speak of, and those that fit none are settled together
//! ([`assign`]). The words of direction are held against the table ([`ranks`], [`comparisons`], [`trends`], [`signs`]).
//! Last, whatever was not held against a cell makes the sentence uncertain ([`ties`], [`unread`]).
//!
//! The two errors are not alike, so neither is the proof that each needs ([`directions`]). A word is confirmed only if
//! every likely reading of it holds, and refuted only if every possible reading fails. All between is uncertain.

mod again;
mod amount;
mod assign;
mod bind;
mod bounds;
mod columns;
mod comparisons;
mod directions;
mod hedges;
mod hints;
mod labels;
mod layout;
mod lean;
mod meant;
mod measure;
mod method;
mod names;
mod output;
mod own;
mod period;
mod prose;
mod ranked;
mod ranks;
mod reading;
mod rows;
mod scale;
mod signs;
mod table;
mod text;
mod ties;
mod trends;
mod unnamed;
mod unread;
mod vocabulary;

use serde::{Deserialize, Serialize};
use vouch_query::Value;

pub use again::again;
pub use own::sentence;
pub use prose::{blanked, claim, prose, ruling, unbound_figures};
pub use text::sentences;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Incorrect,
    Uncertain,
    Correct,
}

/// A number in a text, and the cell that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub shown: String,
    /// Where `shown` starts in the claim's text, in bytes.
    pub start: usize,
    pub value: Value,
    pub evidence: String,
    /// None for the evidence's row count.
    pub row: Option<usize>,
    pub column: Option<String>,
}

/// A sentence that is correct or uncertain. Only the verifier makes one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    text: String,
    verdict: Verdict,
    reason: Option<String>,
    figures: Vec<Figure>,
}

impl Claim {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }

    /// Lowers the verdict to uncertain. Nothing raises one.
    pub fn doubt(&mut self, reason: impl Into<String>) {
        self.verdict = Verdict::Uncertain;
        self.reason = Some(reason.into());
    }
}

/// An incorrect sentence, with the cell that it should have read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{text}\" is incorrect: {reason}")]
pub struct Rejected {
    pub text: String,
    pub reason: String,
}

/// A claim as a model or a person states it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposed {
    pub text: String,
    pub evidence: Vec<String>,
}

/// Why the evidence contradicts a sentence.
#[derive(Clone, Debug)]
struct Fault {
    reason: String,
    cause: Cause,
}

#[derive(Clone, Debug)]
enum Cause {
    /// The evidence has another value for a figure, which the sentence gives where it is known.
    WrongFigure(Option<crate::Sentence>),
    /// The evidence says otherwise of an order, a direction or a label.
    WrongWords,
    /// The evidence does not hold what a figure speaks of.
    Unclear,
}

impl Fault {
    fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), cause: Cause::WrongWords }
    }
}

impl Figure {
    /// The figure for a cell, or with no cell for the evidence's row count.
    fn new(shown: &str, start: usize, evidence: &crate::Evidence, cell: Option<(usize, &str)>) -> Self {
        let count = Value::Int(evidence.row_count as i64);
        Self {
            shown: shown.into(),
            start,
            value: cell.map_or(count, |(row, column)| evidence.value(row, column).clone()),
            evidence: evidence.id.clone(),
            row: cell.map(|(row, _)| row),
            column: cell.map(|(_, column)| column.into()),
        }
    }
}
