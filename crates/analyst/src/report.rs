//! Gathers a report.

use vouch_evidence::Run;

use crate::{Analyst, Result, Watch};

impl Analyst {
    pub fn report(&self, _about: Option<&str>, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}
