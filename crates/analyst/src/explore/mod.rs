//! Finds what is worth knowing.

use vouch_evidence::Run;

use crate::{Analyst, Result, Watch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explore {
    pub goal: Option<String>,
    pub hypothesis: Option<String>,
    /// The most findings to give.
    pub top: usize,
    /// The tables to look at. With none, vouch picks them.
    pub tables: Vec<String>,
}

impl Default for Explore {
    fn default() -> Self {
        Self { goal: None, hypothesis: None, top: 5, tables: Vec::new() }
    }
}

impl Analyst {
    pub fn explore(&self, _request: &Explore, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}
