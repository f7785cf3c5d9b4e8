//! The one way that a query takes: the gate, the engine, the masks and the audit log.

use vouch_query::gate::Analysis;
use vouch_query::{Type, Value};

use crate::{Database, Limits, Result, RowSink};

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
    _database: &'a Database,
}

impl<'a> Connection<'a> {
    pub fn new(_database: &'a Database) -> Result<Self> {
        todo!()
    }

    /// Runs a query, and keeps its first [`vouch_evidence::KEPT_ROWS`] rows.
    pub fn query(&mut self, _sql: &str, _asker: &Asker, _limits: &Limits) -> Result<QueryResult> {
        todo!()
    }

    /// Runs a query, and hands all of its masked rows to `sink`.
    pub fn stream(&mut self, _sql: &str, _asker: &Asker, _limits: &Limits, _sink: &mut dyn RowSink) -> Result<u64> {
        todo!()
    }

    /// A user's text with its contact details and secrets masked. A filter may use the pseudonyms.
    pub fn mask_text(&self, _text: &str) -> String {
        todo!()
    }
}
