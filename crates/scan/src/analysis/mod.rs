//! The analyses that a question or a report asks for by name: a trend, the reasons for a change, anomalies and key
//! numbers. A study chooses what the subject leaves open, and every figure comes from a query over all rows.

mod anomalies;
mod drivers;
mod key_numbers;
mod parts;
mod setting;
mod sparse;
mod stock;
mod trend;
mod why;

use vouch_evidence::{Chart, QueryFailed, Sentence};

pub use anomalies::{anomalies, outliers};
pub use key_numbers::{KeyNumber, KeyNumbers, key_numbers};
pub use trend::{trend, trend_in_brief};
pub use why::{main_reason, why};

/// Some sentences that have not been verified yet, with a table or a chart.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    pub title: String,
    pub sentences: Vec<Sentence>,
    /// The id of evidence to show.
    pub table: Option<String>,
    pub chart: Option<Chart>,
}

/// An analysis in words.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub answer: Passage,
    pub details: Vec<Passage>,
    /// The source columns that it measures, groups or filters by.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Why the data cannot say, in words for the user.
    Unanswerable(String),
    Query(QueryFailed),
}

impl From<QueryFailed> for Failure {
    fn from(failed: QueryFailed) -> Self {
        Self::Query(failed)
    }
}

pub type Result<T> = std::result::Result<T, Failure>;
