//! The phrases that the grammar reads, of which a question is then composed.

use vouch_evidence::ChartKind;
use vouch_query::Direction;
use vouch_query::plan::{Comparison, Grain};

use crate::question::{Bins, Field, Places, Quantity, Statistic, Test};

#[derive(Clone, Debug, PartialEq)]
pub enum Phrase {
    Link(Link),
    /// What follows is what is asked for.
    Which,
    Statistic(Statistic),
    Extreme(Extreme),
    /// The `5` of "the 5 states with the most orders".
    Take(u64),
    Count,
    Distinct,
    Share,
    /// A noun for the rows, in the singular.
    Rows {
        noun: String,
        is_plural: bool,
    },
    Field(Mention),
    Quantity(Quantity),
    By(Field),
    Per(Field),
    /// "Per row": an average.
    PerRow,
    Test(Test),
    /// From one period to another: one span, or the two ends of a change.
    Range(Test, Test),
    /// Whatever fails the test before it.
    Rest,
    Threshold(Quantity, Comparison, f64),
    /// What the rows are sorted by, and which way.
    Sort(Option<Field>, Option<bool>),
    Chart(Option<ChartKind>),
    Bins(Bins),
    Cue(Cue),
}

/// A small word that says how the phrases around it belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Any main verb but `have`.
    Verb,
    Have,
    With,
    Relative,
    Place,
    Among,
    Of,
    By,
    And,
    Or,
    Pause,
    Versus,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub field: Field,
    pub is_plural: bool,
    /// It was said as one row's sum: `tip`, and not `tips` or `revenue`.
    pub is_single: bool,
    /// The statistic that its words also are, as in `total_due` and `deaths`.
    pub hint: Option<Statistic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extreme {
    pub is_descending: bool,
    pub places: Option<Places>,
    pub word: Superlative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Superlative {
    Highest,
    /// With no measure named, it counts.
    Most,
    /// It counts whatever else is named.
    Commonest,
    /// With no measure named, it takes the table's main one.
    Top,
    /// As `Top`, for a measure of which more is plainly better.
    Best,
}

/// A word that says what sort of question it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    List,
    Exists,
    Describe,
    Compare,
    Vary,
    More(Direction),
    Than,
    Difference,
    Ratio,
    Relation,
    /// The coefficient, and not just how one thing goes with another.
    Correlation,
    Distribution,
    Combined,
    Running,
    Growth,
    Change(Option<Direction>),
    Steps(Grain),
    OverTime,
    Trend,
    Why,
    Anomalies,
    Report,
    Alphabetical,
    Instead,
    Who,
    /// "Ever", "on record".
    Once,
    Only,
    /// "All the regions": as one, and not each.
    All,
    /// A second question starts: "and how many".
    Again,
    /// It goes on about the same rows: "and their average age".
    Their,
    /// The rows of the last answer.
    Them,
}

impl Phrase {
    pub fn mention(field: Field) -> Self {
        Self::Field(Mention { field, is_plural: false, is_single: false, hint: None })
    }
}
