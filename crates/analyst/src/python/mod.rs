//! Python steps as evidence.

use std::path::PathBuf;

use vouch_evidence::Evidence;

use crate::Options;
use crate::inquiry::Inquiry;

/// Why no Python step can run here.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}. {cure}")]
pub struct Unavailable {
    pub reason: String,
    pub cure: String,
}

/// Why a step gave no evidence.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StepError {
    /// The code raised, broke a limit or named no such input. The text is for whoever wrote the code.
    #[error("{0}")]
    Failed(String),
    #[error("interrupted")]
    Cancelled,
}

/// Runs a trivial step in the sandbox, and gives the interpreter that ran it.
pub fn probe(options: &Options) -> Result<PathBuf, Unavailable> {
    Python::new(options).map(|_| PathBuf::new())
}

/// The sandbox of one run.
pub(crate) struct Python {}

impl Python {
    /// Starts no process.
    pub fn new(_options: &Options) -> Result<Self, Unavailable> {
        Err(Unavailable { reason: "Python is not set up".into(), cure: "Run `vouch setup python`.".into() })
    }

    /// Starts an interpreter for the next step, unless one is waiting.
    pub fn warm(&mut self) {}

    /// Runs one step on earlier evidence. The evidence that it gives is not recorded yet.
    pub fn run(
        &mut self,
        _inquiry: &mut Inquiry,
        _purpose: &str,
        _code: &str,
        _inputs: &[String],
    ) -> Result<Evidence, StepError> {
        Err(StepError::Failed("Python is not set up.".into()))
    }
}
