//! One query of the user's own, through the gate.

use vouch_data::{Asker, Connection, RowSink};
use vouch_evidence::{Answer, Command, Evidence, Method, Run};

use crate::{Analyst, Error, Result, Watch};

impl Analyst {
    pub fn sql(&self, sql: &str, watch: &Watch) -> Result<Run> {
        self.inquire(Command::Sql, None, watch, |inquiry| {
            let evidence = inquiry.fetch("Run the query as given", sql)?;
            let evidence = inquiry.record(evidence);
            inquiry.run.notes.extend(evidence.analysis.warnings.iter().cloned());
            let columns = evidence.analysis.columns.iter().map(|at| at.column.clone()).collect();
            inquiry.run.answer = Some(Answer { table: Some(evidence.id.clone()), columns, ..Answer::default() });
            Ok(())
        })
    }

    /// Hands the whole masked result of a query to `sink`, however long it is. No run is stored.
    pub fn stream(&self, sql: &str, sink: &mut dyn RowSink, watch: &Watch) -> Result<u64> {
        Ok(Connection::new(&self.database)?.stream(sql, &Asker::default(), &self.limits(watch), sink)?)
    }

    /// Hands all rows of a run's evidence to `sink`, those that the run does not keep included.
    pub fn stream_evidence(
        &self,
        run: &Run,
        evidence: &Evidence,
        sink: &mut dyn RowSink,
        watch: &Watch,
    ) -> Result<u64> {
        match &evidence.method {
            Method::Sql { sql } => self.stream(sql, sink, watch),
            Method::Python { .. } => Err(Error::Request(format!(
                "run {} keeps only the first rows of {}, a Python result. --format json prints them.",
                run.id, evidence.id
            ))),
        }
    }
}
