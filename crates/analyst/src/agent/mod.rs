//! The loop in which a model proposes, and the gate and the verifier check.
//!
//! `session` is the loop. `tools` are the calls that gather evidence, and `tasks` the calls that end each kind of run.

mod briefing;
mod caller;
mod chart;
pub mod doctor;
pub mod eval;
mod history;
mod judge;
mod preview;
mod prompts;
mod session;
mod tasks;
mod tools;
mod wording;

pub(crate) use tasks::{ask, evidence_for, explore, write_report};
