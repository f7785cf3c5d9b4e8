//! Gathers a report.

use vouch_evidence::Run;

use crate::{Analyst, Result, Watch};

impl Analyst {
    pub fn report(&self, _about: Option<&str>, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}

pub(crate) fn gather(_inquiry: &mut crate::inquiry::Inquiry, _subject: Option<&vouch_query::Subject>) -> Result<()> {
    todo!()
}
