//! Findings, answers and hypotheses.

use serde::{Deserialize, Serialize};

use crate::verify::{self, Rejected};
use crate::{Chart, Claim, Ledger, Sentence};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Gap,
    Segment,
    Threshold,
    Relation,
    Concentration,
    Loss,
    Trend,
    Shift,
    Spike,
    Season,
    Reversal,
    Anomaly,
    DataQuality,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Scan,
    Model,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub kind: Kind,
    pub origin: Origin,
    pub headline: String,
    pub explanation: String,
    pub why_it_matters: String,
    /// The source columns that the headline is about.
    pub columns: Vec<String>,
    /// The categories that the headline singles out, three at most.
    pub values: Vec<String>,
    /// The text of each is a part of the headline, the explanation or why it matters.
    pub claims: Vec<Claim>,
    pub chart: Option<Chart>,
    /// The statistical test that it passed, in a line. None for a share of a total, which needs none.
    pub test: Option<String>,
    /// A model's comparison that no test backs.
    pub untested: bool,
    /// Its place in the run's hypotheses.
    pub hypothesis: Option<usize>,
    /// The next step that it suggests, for a report's recommendations. It holds no figure.
    pub action: Option<String>,
    /// Plain questions that drill into it.
    pub follow_ups: Vec<String>,
}

/// A finding in vouch's own words, before the verifier has read it.
#[derive(Clone, Debug, Default)]
pub struct FindingDraft {
    pub headline: Sentence,
    pub explanation: Vec<Sentence>,
    pub why_it_matters: Sentence,
    /// The other fields of the finding.
    pub rest: Finding,
}

impl FindingDraft {
    pub fn verify(self, ledger: &Ledger) -> Result<Finding, Rejected> {
        let headline = Statement::verify(&[self.headline], ledger)?;
        let explanation = Statement::verify(&self.explanation, ledger)?;
        let why = Statement::verify(&[self.why_it_matters], ledger)?;
        Ok(Finding {
            claims: [headline.claims, explanation.claims, why.claims].concat(),
            headline: headline.text,
            explanation: explanation.text,
            why_it_matters: why.text,
            ..self.rest
        })
    }
}

/// Verified prose. The text of each claim is a part of `text`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub text: String,
    pub claims: Vec<Claim>,
}

impl Statement {
    /// Joins sentences in vouch's own words. Those that hold a figure become claims.
    pub fn verify(sentences: &[Sentence], ledger: &Ledger) -> Result<Self, Rejected> {
        let claims: Vec<Claim> =
            sentences.iter().map(|sentence| verify::sentence(sentence, ledger)).collect::<Result<_, _>>()?;
        let text = claims.iter().map(Claim::text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
        Ok(Self { text, claims: claims.into_iter().filter(|claim| !claim.figures().is_empty()).collect() })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub text: String,
    pub claims: Vec<Claim>,
    /// The id of the evidence that holds the result.
    pub table: Option<String>,
    /// The source columns that the answer measures, groups or filters by.
    pub columns: Vec<String>,
    pub chart: Option<Chart>,
    /// The further parts of an analysis, each with its own table or chart.
    pub sections: Vec<crate::Section>,
    /// What the judge found that the answer left out.
    pub left_out: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hypothesis {
    pub statement: String,
    pub questions: Vec<String>,
    pub outcome: Outcome,
    /// The ids of the evidence that answers its questions.
    pub evidence: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Supported,
    Contradicted,
    Inconclusive,
    #[default]
    Untested,
}
