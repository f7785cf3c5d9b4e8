//! The one way that a query takes: the gate, the engine, the masks and the audit log.

mod lookups;
mod probes;
mod sinks;

use std::sync::Arc;

use vouch_query::gate::{self, Analysis, CheckedQuery, Key};
use vouch_query::{Catalog, Type, Value};

use crate::audit::{Log, Outcome, Risk};
use crate::engine::Link;
use crate::{Database, Error, Limits, Result, RowSink, typing};
use sinks::{Kept, Masking};

/// Who a query is run for, for the audit log.
#[derive(Clone, Debug, Default)]
pub struct Asker {
    pub run: String,
    pub question: Option<String>,
}

/// A masked result.
#[derive(Clone, Debug, Default)]
pub struct QueryResult {
    /// The query as it may be shown and stored.
    pub sql: String,
    pub columns: Vec<(String, Type)>,
    pub rows: Vec<Vec<Value>>,
    pub row_count: u64,
    pub analysis: Analysis,
}

pub struct Connection<'a> {
    database: &'a Database,
    link: Box<dyn Link>,
    log: Log,
    /// Keys that a probe has found to hold.
    keys: Vec<Key>,
    /// Whether each probe so far gave a row, by its SQL.
    probed: foldhash::HashMap<String, Option<bool>>,
}

/// A query that may run.
struct Admitted {
    catalog: Arc<Catalog>,
    checked: CheckedQuery,
    /// The query as it may be shown and stored.
    shown: String,
    /// Each private value that was typed into the query, with what is shown in its place.
    typed: Vec<(String, String)>,
}

struct Finished {
    query: Admitted,
    row_count: u64,
    warnings: Vec<String>,
}

impl<'a> Connection<'a> {
    pub fn new(database: &'a Database) -> Result<Self> {
        let (link, log) = (database.link()?, Log::new(database.home()));
        Ok(Self { database, link, log, keys: Vec::new(), probed: Default::default() })
    }

    /// Runs a query, and keeps its first [`vouch_evidence::KEPT_ROWS`] rows.
    pub fn query(&mut self, sql: &str, asker: &Asker, limits: &Limits) -> Result<QueryResult> {
        let mut kept = Kept::default();
        let Finished { mut query, row_count, warnings } = self.run(sql, asker, limits, &mut kept, true)?;
        self.settle_keys(sql, &mut query, limits)?;
        let mut analysis = query.checked.analysis_of(&kept.columns, &kept.rows);
        analysis.warnings.extend(warnings);
        analysis.warnings.extend(self.warnings(&query, limits)?);
        self.hide_typed(&mut analysis, &query.typed);
        Ok(QueryResult { sql: query.shown, columns: kept.columns, rows: kept.rows, row_count, analysis })
    }

    /// Runs a query, and hands all of its masked rows to `sink`.
    pub fn stream(&mut self, sql: &str, asker: &Asker, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64> {
        Ok(self.run(sql, asker, limits, sink, false)?.row_count)
    }

    /// A user's text with its contact details and secrets masked. A filter may use the pseudonyms.
    pub fn mask_text(&self, text: &str) -> String {
        self.database.masks().sweep(text)
    }

    /// A query that was refused or failed, as it may be shown and stored.
    pub fn mask_sql(&self, sql: &str) -> String {
        let catalog = self.database.catalog();
        let checked = gate::check(sql, &catalog).ok();
        let shown = checked.and_then(|checked| self.shown(sql, &checked, &catalog).ok());
        shown.map_or_else(|| self.shown_unchecked(sql, &catalog), |(shown, _)| shown)
    }

    /// The log has the query before the engine does, so that one which never returns is there too.
    fn run(
        &mut self,
        sql: &str,
        asker: &Asker,
        limits: &Limits,
        sink: &mut dyn RowSink,
        remember: bool,
    ) -> Result<Finished> {
        let question = asker.question.as_deref().map(|question| self.mask_text(question));
        let asker = Asker { run: asker.run.clone(), question };
        let query = match self.admit(sql, limits) {
            Ok(query) => query,
            Err(Error::Refused(refusal)) => {
                let (shown, reason) = (self.shown_unchecked(sql, &self.database.catalog()), self.mask_text(&refusal.0));
                // The reason may quote what was just hidden.
                let reason = self.without_hidden(reason, sql, &shown);
                let begun = self.log.begin(&asker, &shown, &[], Risk::High)?;
                self.log.end(begun, Outcome::Refused, format!("refused: {reason}"))?;
                return Err(gate::Refusal(reason).into());
            }
            Err(other) => return Err(other),
        };
        let begun = self.log.begin(&asker, &query.shown, &query.checked.analysis().tables, Risk::of(&query.checked))?;
        let database = self.database;
        let mut masking = Masking::new(database.masks(), &query, sink, remember);
        let ran = self.reveal(sql, &query, limits).and_then(|(revealed, warnings)| {
            Ok((self.link.rows(revealed.as_ref().unwrap_or(&query.checked).sql(), limits, &mut masking)?, warnings))
        });
        match ran.map_err(|error| self.with_cause(self.hide_in_error(error, &query), &query)) {
            Ok((row_count, warnings)) => {
                self.log.end(begun, Outcome::Done, masking.summary(row_count))?;
                Ok(Finished { query, row_count, warnings })
            }
            Err(error) => {
                self.log.end(begun, Outcome::Failed, error.to_string())?;
                Err(error)
            }
        }
    }

    /// The first check only learns which tables the query reads. The one that counts knows their masks.
    fn admit(&self, sql: &str, limits: &Limits) -> Result<Admitted> {
        let unscreened = self.database.catalog();
        let mut checked = gate::check_with_keys(sql, &unscreened, &self.keys)?;
        let catalog = self.database.screen(&checked.analysis().tables, limits)?;
        if !Arc::ptr_eq(&catalog, &unscreened) {
            checked = gate::check_with_keys(sql, &catalog, &self.keys)?;
        }
        let (shown, typed) = self.shown(sql, &checked, &catalog)?;
        Ok(Admitted { catalog, checked, shown, typed })
    }

    /// A query often fails because one untidy cell made a column text, which the notes say.
    fn with_cause(&self, error: Error, query: &Admitted) -> Error {
        let Error::Query(message) = error else { return error };
        let used = &query.checked.analysis().columns;
        let is_about_query = |note: &String| used.iter().any(|at| note.contains(&typing::kept_as_text(&at.column)));
        let cause = self.database.notes().into_iter().find(is_about_query).filter(|_| message.contains("VARCHAR"));
        Error::Query(match cause {
            Some(cause) => {
                let first_line = message.lines().next().unwrap_or_default();
                format!("{first_line}\n{cause} Mend that value, or use TRY_CAST.")
            }
            None => message,
        })
    }

    fn hide_in_error(&self, error: Error, query: &Admitted) -> Error {
        let Error::Query(message) = error else { return error };
        let tables = query.checked.analysis().tables.iter().filter_map(|name| query.catalog.table(name));
        let columns = tables.flat_map(|table| &table.columns);
        if !query.checked.touches_masks() && !query.checked.lookups().iter().any(lookups::has_pseudonym) {
            return Error::Query(self.mask_text(&message));
        }
        let sql = query.shown.to_lowercase();
        let known = |quoted: &str| {
            // Before it has read a row, DuckDB quotes signatures such as '+(VARCHAR, INTEGER)'.
            let is_signature = message.starts_with("Binder Error: No function") && quoted.ends_with(')');
            let is_name =
                |name: &str| sql.contains(&name.to_lowercase()) || columns.clone().any(|column| column.name == name);
            quoted.split('.').all(is_name) || is_signature
        };
        Error::Query(self.database.masks().redact_error(&message, known))
    }
}
