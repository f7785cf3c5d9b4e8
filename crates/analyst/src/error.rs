//! Why a call gave no run.

use vouch_evidence::QueryFailed;
use vouch_evidence::verify::Rejected;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Data(#[from] vouch_data::Error),
    /// The model cannot be used. The run so far is stored.
    #[error("{0}")]
    Model(String),
    /// What was asked for does not exist, or cannot be done with these inputs.
    #[error("{0}")]
    Request(String),
    /// A run swaps this for the error that it stands for.
    #[error(transparent)]
    Query(#[from] QueryFailed),
    #[error("vouch wrote a sentence that its own verifier refused, which is a defect worth reporting: {0}")]
    Unverified(#[from] Rejected),
}
