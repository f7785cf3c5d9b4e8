//! From a plain question to a query plan. Nothing here touches an engine or does I/O.
//!
//! A text passes through these stages, and is declined at the first that cannot account for a word:
//!
//! | module | from | to |
//! |---|---|---|
//! | `text` | characters | words |
//! | `lexicon` | words | the columns, values and tables that they may name |
//! | `scope` | those names | fields of one table and its parents |
//! | `grammar` | words and fields | phrases: a statistic, a test, a group |
//! | `compose` | phrases | a typed [`Question`] |
//! | `answer` | a question | plans, sentences and a chart |
//!
//! `statement`, `goal` and `hypothesis` put other texts through the same stages.
//! Each reader takes a catalog in which the tables that [`relevant_tables`] names are profiled.

mod answer;
mod compose;
mod goal;
mod grammar;
mod hypothesis;
mod lexicon;
mod question;
mod read;
mod scope;
mod statement;
mod suggest;
mod tables;
mod text;
mod vocabulary;

use vouch_evidence::Status;

pub use answer::{Drafted, in_brief};
pub use goal::{Condition, Goal, about, goal};
pub use hypothesis::{Comparison, hypothesis};
pub use question::{Analysis, Question};
pub use read::{Reader, Understood};
pub use statement::{Part, Piecewise, Recomputed, piecewise, statement};
pub use suggest::{completions, suggestions};
pub use tables::{relevant_tables, tables_following};

/// Why a text has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declined {
    /// `NeedsModel`, `NeedsClarification` or `Unanswerable`.
    pub status: Status,
    /// Names the word at fault, in whole sentences.
    pub message: String,
    /// Rewordings of the text. [`Declined::with_suggestions`] keeps those that are understood.
    pub suggestions: Vec<String>,
}

impl Declined {
    fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), suggestions: Vec::new() }
    }
}
