//! The parts of a run that `report`, `check` and `replay` add.

use serde::{Deserialize, Serialize};

use crate::{Chart, Claim, Figure, Statement, Verdict};

/// A report's own sections. Its findings, notes and trail are the run's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub title: String,
    /// The period that it covers, and what that is compared with.
    pub period: Option<String>,
    pub summary: Statement,
    pub key_numbers: Vec<KeyNumber>,
    pub trend: Option<Section>,
    pub outliers: Option<Section>,
    pub recommendations: Vec<Recommendation>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Section {
    pub title: String,
    pub statement: Statement,
    /// The id of evidence to show as a table.
    pub table: Option<String>,
    pub chart: Option<Chart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyNumber {
    pub name: String,
    /// The figure alone.
    pub value: Claim,
    /// Each is a phrase such as "up 4% on November".
    pub changes: Vec<Claim>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    pub statement: Statement,
    /// Its finding's place in the run.
    pub finding: usize,
}

/// What `check` says of one sentence of someone else's draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub text: String,
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// The cells that the sentence's figures round to.
    pub figures: Vec<Figure>,
    /// What the data says, where the sentence is incorrect.
    pub correction: Option<Statement>,
}

/// What `replay` says of one claim of the earlier run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replayed {
    pub text: String,
    pub change: Change,
    pub reason: Option<String>,
    /// Each figure that moved: as it was shown then, and its cell now.
    pub moved: Vec<(String, Figure)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Holds,
    Moved,
    Reversed,
    /// Its evidence no longer runs, or its row is gone.
    Unavailable,
}
