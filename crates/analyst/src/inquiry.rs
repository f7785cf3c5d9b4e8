//! One run in progress: its connection, its ledger and its trail.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use vouch_data::{Asker, Connection, Error as DataError, Limits, RowSink};
use vouch_evidence::{Command, Evidence, FORMAT, Method, Querier, QueryFailed, Run, Status, Step, StepKind};
use vouch_query::{Catalog, Plan, Unit};

use crate::{Analyst, Error, Event, Result, Watch};

pub(crate) struct Inquiry<'a> {
    pub analyst: &'a Analyst,
    pub watch: &'a Watch,
    pub connection: Connection<'a>,
    pub run: Run,
    started: Instant,
    /// The evidence of each plan's SQL, as plans for different findings often ask the same thing.
    planned: HashMap<String, Arc<Evidence>>,
    /// The error behind the last [`QueryFailed`].
    failure: Option<DataError>,
}

impl Analyst {
    /// Does `work` as one run, and stores it. An interrupted run, and one whose model failed, keep the work so far;
    /// any other error leaves no run.
    pub(crate) fn inquire(
        &self,
        command: Command,
        question: Option<&str>,
        watch: &Watch,
        work: impl FnOnce(&mut Inquiry) -> Result<()>,
    ) -> Result<Run> {
        let mut inquiry = Inquiry::begin(self, command, question, watch)?;
        let outcome = work(&mut inquiry).map_err(|error| inquiry.cause_of(error));
        let Inquiry { mut run, started, .. } = inquiry;
        let (message, model_failed) = match outcome {
            Ok(()) => (None, false),
            Err(Error::Data(DataError::Cancelled)) => (Some("Interrupted.".to_owned()), false),
            Err(Error::Model(message)) => (Some(message), true),
            Err(other) => return Err(other),
        };
        if message.is_some() {
            (run.status, run.message) = (Status::Incomplete, message);
        }
        run.notes.splice(0..0, self.database.notes());
        run.millis = millis(started.elapsed());
        self.store.save(&run)?;
        if model_failed {
            let (message, id) = (run.message.unwrap_or_default(), run.id);
            return Err(Error::Model(format!("{message}\nThe work so far is stored: vouch show {id}")));
        }
        Ok(run)
    }
}

impl<'a> Inquiry<'a> {
    fn begin(analyst: &'a Analyst, command: Command, question: Option<&str>, watch: &'a Watch) -> Result<Self> {
        let (connection, options) = (Connection::new(&analyst.database)?, &analyst.options);
        let notes_file = options.notes_file.as_ref().and_then(|path| std::path::absolute(path).ok());
        let run = Run {
            format: FORMAT,
            id: analyst.store.new_id(),
            command,
            started: Utc::now(),
            sources: analyst.database.sources().to_vec(),
            notes_file: notes_file.map(|path| path.display().to_string()),
            dates: options.dates.map(|order| order.name().to_owned()),
            question: question.map(|text| connection.mask_text(text)),
            ..Run::default()
        };
        Ok(Self { analyst, watch, connection, run, started: Instant::now(), planned: HashMap::new(), failure: None })
    }

    pub fn time_left(&self) -> Duration {
        self.analyst.options.time().saturating_sub(self.started.elapsed())
    }

    /// The limits for the next query.
    pub fn limits(&self) -> Limits {
        // A run that is out of time still gets a moment to prove what it has found.
        Limits { time: self.time_left().max(Duration::from_secs(1)), cancel: self.watch.cancel.clone() }
    }

    /// The catalog, with these tables profiled.
    pub fn profile(&self, tables: &[String]) -> Result<Arc<Catalog>> {
        self.watch.working("Profiling the columns");
        Ok(self.analyst.database.profile(tables, &self.limits())?)
    }

    /// The same, with columns for how many children each of their rows has.
    pub fn profile_with_children(&self, tables: &[String]) -> Result<Arc<Catalog>> {
        self.watch.working("Profiling the columns");
        Ok(self.analyst.database.profile_with_children(tables, &self.limits())?)
    }

    pub fn step(&mut self, step: Step) {
        self.watch.tell(Event::Step(step.clone()));
        self.run.steps.push(step);
    }

    /// Adds evidence to the ledger and the trail.
    pub fn record(&mut self, evidence: Evidence) -> Arc<Evidence> {
        let evidence = self.run.evidence.record(evidence);
        let kind = if matches!(evidence.method, Method::Sql { .. }) { StepKind::Query } else { StepKind::Python };
        let step = Step::new(kind, &evidence.purpose);
        self.step(Step { evidence: Some(evidence.id.clone()), millis: evidence.millis, ..step });
        evidence
    }

    /// Runs a query through the gate. The evidence is not recorded yet.
    pub fn fetch(&mut self, purpose: &str, sql: &str) -> Result<Evidence, DataError> {
        self.watch.working(purpose);
        let started = Instant::now();
        let result = self.connection.query(sql, &self.asker(), &self.limits())?;
        let (columns, types): (Vec<_>, Vec<_>) = result.columns.into_iter().unzip();
        Ok(Evidence {
            purpose: purpose.into(),
            method: Method::Sql { sql: result.sql },
            units: vec![Unit::Plain; columns.len()],
            columns,
            types,
            rows: result.rows,
            row_count: result.row_count,
            analysis: result.analysis,
            millis: millis(started.elapsed()),
            ..Evidence::default()
        })
    }

    /// Hands the whole masked result of a query to `sink`.
    pub fn stream(&mut self, sql: &str, sink: &mut dyn RowSink) -> Result<u64, DataError> {
        self.connection.stream(sql, &self.asker(), &self.limits(), sink)
    }

    pub fn run_plan(&mut self, purpose: &str, plan: &Plan) -> Result<Arc<Evidence>, DataError> {
        let sql = plan.to_sql(&self.analyst.database.catalog())?;
        if let Some(earlier) = self.planned.get(&sql) {
            return Ok(Arc::clone(earlier));
        }
        let units = plan.columns().map(|column| column.unit.clone()).collect();
        let evidence = Evidence { units, ..self.fetch(purpose, &sql)? };
        let evidence = self.record(evidence);
        self.planned.insert(sql, Arc::clone(&evidence));
        Ok(evidence)
    }

    fn asker(&self) -> Asker {
        Asker { run: self.run.id.clone(), question: self.run.question.clone() }
    }

    /// Swaps a [`QueryFailed`] for the error that it stands for.
    pub fn cause_of(&mut self, error: Error) -> Error {
        match error {
            Error::Query(_) => self.failure.take().map_or(error, Error::Data),
            other => other,
        }
    }
}

impl Querier for Inquiry<'_> {
    fn query(&mut self, purpose: &str, plan: &Plan) -> Result<Arc<Evidence>, QueryFailed> {
        self.run_plan(purpose, plan).map_err(|error| QueryFailed(self.failure.insert(error).to_string()))
    }
}

pub(crate) fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
