//! What the model is asked for in each kind of run, and the checks on what it hands in.

mod ask;
mod check;
mod explore;
mod footing;
mod report;

pub(crate) use ask::ask;
pub(crate) use check::evidence_for;
pub(crate) use explore::explore;
pub(crate) use report::write_report;
