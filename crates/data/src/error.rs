//! What can go wrong in reading or querying. Each message names the input, the cause and the next step.

use std::time::Duration;

use vouch_query::gate::Refusal;
use vouch_query::plan::PlanError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A source or the notes file cannot be read.
    #[error("{0}")]
    Source(String),
    #[error(
        "{file}: the dates in column \"{column}\", such as {example}, could be day first or month first. \
         Say which with --dates day-first or --dates month-first."
    )]
    AmbiguousDates { file: String, column: String, example: String },
    #[error("the query was refused: {0}")]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// The engine could not run this query. Another may work.
    #[error("the query failed: {0}")]
    Query(String),
    /// The server cannot be reached, or no longer can.
    #[error("{0}")]
    Connection(String),
    #[error("the query ran past its limit of {} s. Narrow it, or raise --time-limit.", .0.as_secs())]
    TimedOut(Duration),
    #[error("interrupted")]
    Cancelled,
    #[error("{action}: {cause}")]
    Io { action: String, cause: std::io::Error },
}

impl Error {
    /// For `map_err`. The action reads like "cannot write the audit log".
    pub fn io(action: impl Into<String>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io { action: action.into(), cause }
    }

    /// Puts a file's name before an error that its reader gave.
    pub(crate) fn about(self, file: &str) -> Self {
        match self {
            Self::Source(cause) => Self::Source(format!("{file}: {cause}")),
            Self::Io { action, cause } => Self::Io { action: format!("{file}: {action}"), cause },
            other => other,
        }
    }
}
