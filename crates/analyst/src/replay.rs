//! Runs an earlier run's evidence again, and says what moved.

use vouch_evidence::Run;

use crate::{Analyst, Result, Watch};

impl Analyst {
    pub fn replay(&self, _earlier: &Run, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}
