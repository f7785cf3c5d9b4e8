//! Rules on the claims in someone else's text.

use vouch_evidence::Run;

use crate::{Analyst, Result, Watch};

impl Analyst {
    pub fn check(&self, _draft: &str, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}
