//! A question with every word resolved: the typed form between the grammar and the plans.

mod field;
mod quantity;
mod reading;
mod subject;
mod test;

use serde::{Deserialize, Serialize};
use vouch_evidence::ChartKind;
use vouch_query::Direction;
use vouch_query::plan::Comparison;

pub use field::{Clock, Facts, Field, Kind, header};
pub use quantity::{Cases, Quantity, Statistic, ordinal};
pub use reading::list;
pub use subject::Analysis;
pub use test::{Bound, Span, Test, comparison_name, number, number_name};

/// A follow-up changes one of these, so it is stored with its run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub(crate) table: String,
    pub(crate) cases: Cases,
    pub(crate) intent: Intent,
    pub(crate) measures: Vec<Quantity>,
    pub(crate) groups: Vec<Field>,
    pub(crate) filters: Vec<Test>,
    /// Sets of rows that are shown side by side, in the question's order.
    pub(crate) sides: Vec<Test>,
    /// Which way the question says that the first side differs, or that the measure moved.
    pub(crate) presumed: Option<Direction>,
    pub(crate) thresholds: Vec<Threshold>,
    pub(crate) rank: Option<Rank>,
    /// So many of the last groups each have a ranking of their own.
    pub(crate) ranked_within: usize,
    /// What the words of the first measure may as well mean.
    #[serde(default)]
    pub(crate) rivals: Vec<Quantity>,
    /// The rows whose outcome is known, where the first measure is the rate of one that others still await.
    #[serde(default)]
    pub(crate) settled: Option<Test>,
    /// Where the first measure is for each of some parents and some have no rows, their table and then its own parents.
    #[serde(default)]
    pub(crate) owners: Vec<String>,
    pub(crate) sort: Option<Sort>,
    pub(crate) chart: Option<ChartKind>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Intent {
    /// The measures, for each group.
    #[default]
    Summary,
    /// The values that the groups take.
    Values,
    /// The rows themselves, with these columns, in the order of a field.
    Rows {
        columns: Vec<Field>,
        by: Option<Field>,
    },
    /// The first side less the second.
    Difference,
    /// The first side over the second.
    Ratio,
    /// From the first side, a period, to the second.
    Change(Gauge),
    /// From each period of the last group to the next.
    Steps(Gauge),
    RunningTotal,
    Distribution(Field, Option<Bins>),
    /// Of the first field with the second.
    Relation(Field, Field),
    Trend,
    Anomalies,
    Why,
    Report,
}

/// What a change is ranked by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gauge {
    Amount,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bins {
    Count(u32),
    Width(f64),
}

/// Keeps the values of `key` whose quantity passes a bound: customers with more than ten orders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub key: Field,
    pub quantity: Quantity,
    pub comparison: Comparison,
    pub bound: f64,
    /// The bound may as well be on single rows as on their total.
    #[serde(default)]
    pub is_guessed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rank {
    pub is_descending: bool,
    pub places: Places,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Places {
    /// One place, counted from 1, with whatever ties for it.
    At(u64),
    First(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    /// By the groups' own values, and not by the measure.
    pub is_by_key: bool,
    pub is_descending: bool,
}

impl Question {
    /// The period that it is limited to.
    pub(crate) fn span(&self) -> Option<(&Clock, Span)> {
        self.filters
            .iter()
            .find_map(|test| if let Test::During(clock, span) = test { Some((&**clock, *span)) } else { None })
    }
}
