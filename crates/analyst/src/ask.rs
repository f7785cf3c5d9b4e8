//! Answers a question.

use vouch_evidence::Run;

use crate::{Analyst, Result, Watch};

impl Analyst {
    pub fn ask(&self, _question: &str, _earlier: Option<&Run>, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}
