//! Answers a question.

use vouch_evidence::Run;
use vouch_query::Subject;

use crate::inquiry::Inquiry;
use crate::{Analyst, Result, Watch};

impl Analyst {
    pub fn ask(&self, _question: &str, _earlier: Option<&Run>, _watch: &Watch) -> Result<Run> {
        todo!()
    }
}

/// Reads the subject of a report. With none, the run's status and message say why.
pub(crate) fn read_subject(inquiry: &mut Inquiry, about: &str) -> Result<Option<Subject>> {
    let catalog = inquiry.profile(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), about))?;
    match vouch_language::about(&catalog, about, inquiry.analyst.options.today) {
        Ok((subject, reading)) => {
            inquiry.run.reading = Some(reading);
            Ok(Some(subject))
        }
        Err(declined) => {
            (inquiry.run.status, inquiry.run.message) = (declined.status, Some(declined.message));
            Ok(None)
        }
    }
}
