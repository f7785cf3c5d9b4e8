//! The run document: what `--format json` prints, and what is stored.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use vouch_query::Catalog;

use crate::{Answer, Claim, Evidence, Finding, Hypothesis, Ledger, Replayed, Report, Ruling};

/// The version of the stored document.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub format: u32,
    pub id: String,
    pub status: Status,
    /// Why the status is not `done`, or why there is nothing to show. It states no unchecked figure.
    pub message: Option<String>,
    pub command: Command,
    pub started: DateTime<Utc>,
    pub millis: f64,
    /// Absolute paths, and URLs without their passwords.
    pub sources: Vec<String>,
    /// The options that decide how the sources are read, so that they can be read again.
    pub notes_file: Option<String>,
    pub dates: Option<String>,
    /// The question, goal, hypothesis or subject, masked.
    pub question: Option<String>,
    /// How the question was read, or which measure was taken as the main one.
    pub reading: Option<String>,
    /// The run that this one follows up or replays.
    pub follows: Option<String>,
    /// Each decision made in reading the data, and whatever was left out.
    pub notes: Vec<String>,
    pub hypotheses: Vec<Hypothesis>,
    pub findings: Vec<Finding>,
    /// Faults in the data that change no conclusion.
    pub data_quality: Vec<Finding>,
    pub answer: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Catalog>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rulings: Vec<Ruling>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replayed: Vec<Replayed>,
    /// Questions that vouch can answer with no model.
    pub suggestions: Vec<String>,
    pub evidence: Ledger,
    pub steps: Vec<Step>,
    /// None when no model was called.
    pub usage: Option<Usage>,
    /// The share of a model's proposed claims that held.
    pub correctness: Option<f64>,
    /// The judge's view of how much of the question was answered, from 0 to 1.
    pub completeness: Option<f64>,
    pub ratings: Vec<Rating>,
    /// What a follow-up builds on. Its shape is not part of the format: one that cannot be read is ignored.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub context: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Done,
    Unanswerable,
    NeedsClarification,
    NeedsModel,
    Incomplete,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    #[default]
    Explore,
    Ask,
    Report,
    Check,
    Profile,
    Sql,
    Replay,
}

/// One line of the trail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    pub summary: String,
    /// The refused query, the rejected claim's reason, the error.
    pub detail: Option<String>,
    pub evidence: Option<String>,
    pub millis: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Scan,
    Model,
    Plan,
    Query,
    Python,
    LookUp,
    /// A query or a Python step that gave no evidence.
    Failed,
    Accepted,
    /// Words that the verifier or the judge found incorrect.
    Rejected,
    Judge,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub model: String,
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// The user's own view of a finding, or of the answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rating {
    /// Its place in the run's findings. None for the answer.
    pub finding: Option<usize>,
    /// How insightful it is, from 1 to 5.
    pub insight: Option<u8>,
    /// The place of a claim that the user holds to be wrong.
    pub wrong_claim: Option<usize>,
    pub comment: Option<String>,
}

impl Status {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Unanswerable => "unanswerable",
            Self::NeedsClarification => "needs_clarification",
            Self::NeedsModel => "needs_model",
            Self::Incomplete => "incomplete",
        }
    }
}

impl Command {
    pub fn name(self) -> &'static str {
        match self {
            Self::Explore => "explore",
            Self::Ask => "ask",
            Self::Report => "report",
            Self::Check => "check",
            Self::Profile => "profile",
            Self::Sql => "sql",
            Self::Replay => "replay",
        }
    }
}

impl Step {
    pub fn new(kind: StepKind, summary: impl Into<String>) -> Self {
        Self { kind, summary: summary.into(), detail: None, evidence: None, millis: 0.0 }
    }
}

impl Run {
    /// The result that is shown under the answer.
    pub fn answer_table(&self) -> Option<&Evidence> {
        self.evidence.get(self.answer.as_ref()?.table.as_ref()?).map(AsRef::as_ref)
    }

    /// Every claim that a reader is shown.
    pub fn claims(&self) -> Vec<&Claim> {
        let mut claims: Vec<&Claim> = self.findings.iter().chain(&self.data_quality).flat_map(|f| &f.claims).collect();
        if let Some(answer) = &self.answer {
            claims.extend(answer.claims.iter().chain(answer.sections.iter().flat_map(|s| &s.statement.claims)));
        }
        if let Some(report) = &self.report {
            claims.extend(&report.summary.claims);
            claims.extend(report.key_numbers.iter().flat_map(|key| [&key.value].into_iter().chain(&key.changes)));
            claims.extend(report.trend.iter().chain(&report.outliers).flat_map(|s| &s.statement.claims));
            claims.extend(report.recommendations.iter().flat_map(|r| &r.statement.claims));
        }
        claims
    }
}
