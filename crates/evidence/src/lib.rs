//! Result tables, the sentences that cite them, the verifier that binds one to the other, and the run that holds all.
//!
//! Nothing here touches an engine or a model, or does I/O.

mod chart;
mod finding;
mod ledger;
pub mod numbers;
mod report;
mod run;
mod sentence;
pub mod verify;

pub use chart::{Chart, ChartKind};
pub use finding::{Answer, Finding, FindingDraft, Hypothesis, Kind, Origin, Outcome, Statement};
pub use ledger::{Evidence, KEPT_ROWS, Ledger, Method, Querier, QueryFailed};
pub use report::{Change, KeyNumber, Recommendation, Replayed, Report, Ruling, Section};
pub use run::{Command, FORMAT, Rating, Run, Status, Step, StepKind, Usage};
pub use sentence::{Piece, Sentence};
pub use verify::{Claim, Figure, Verdict};
