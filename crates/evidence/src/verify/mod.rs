//! The verifier: it binds each figure in a text to a cell of the cited evidence that rounds to it.

use serde::{Deserialize, Serialize};
use vouch_query::Value;

use crate::{Ledger, Piece, Sentence, Statement};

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

/// Verifies a sentence in vouch's own words.
pub fn sentence(sentence: &Sentence, ledger: &Ledger) -> Result<Claim, Rejected> {
    let (mut text, mut figures) = (String::new(), Vec::new());
    for piece in &sentence.0 {
        if let Piece::Figure { shown, evidence, row, column } = piece {
            let reason = format!("there is no evidence {evidence}");
            let cited = ledger.get(evidence).ok_or_else(|| Rejected { text: sentence.to_string(), reason })?;
            let value = row.map_or(Value::Int(cited.row_count as i64), |row| cited.value(row, column).clone());
            let column = row.map(|_| column.clone());
            let (shown, evidence) = (shown.clone(), evidence.clone());
            figures.push(Figure { shown, start: text.len(), value, evidence, row: *row, column });
        }
        text += piece.text();
    }
    Ok(Claim { text, verdict: Verdict::Uncertain, reason: None, figures })
}

/// Verifies one claim against the evidence that it cites.
pub fn claim(_proposed: &Proposed, _ledger: &Ledger) -> Result<Claim, Rejected> {
    todo!()
}

/// Verifies every sentence of a text, listed as a claim or not, and every listed claim.
pub fn prose(_text: &str, _claims: &[Proposed], _ledger: &Ledger) -> Result<Statement, Vec<Rejected>> {
    todo!()
}
