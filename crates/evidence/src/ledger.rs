//! Evidence: the recorded result of a query or a Python step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vouch_query::gate::Analysis;
use vouch_query::{Plan, Type, Unit, Value};

/// The rows that one piece of evidence keeps. `row_count` says how many there were.
pub const KEPT_ROWS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub id: String,
    pub purpose: String,
    /// The question of a hypothesis that this answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(flatten)]
    pub method: Method,
    pub columns: Vec<String>,
    pub types: Vec<Type>,
    pub units: Vec<Unit>,
    pub rows: Vec<Vec<Value>>,
    pub row_count: u64,
    pub analysis: Analysis,
    pub millis: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Method {
    Sql {
        sql: String,
    },
    Python {
        code: String,
        /// What the code printed.
        output: String,
        /// The ids of the evidence that it read.
        inputs: Vec<String>,
        /// A PNG image in base64.
        picture: Option<String>,
    },
}

impl Default for Method {
    fn default() -> Self {
        Self::Sql { sql: String::new() }
    }
}

impl Evidence {
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    /// Null where there is no such cell.
    pub fn value(&self, row: usize, column: &str) -> &Value {
        self.column(column).and_then(|at| self.rows.get(row)?.get(at)).unwrap_or(&Value::Null)
    }

    /// None unless the cell is a finite number.
    pub fn number(&self, row: usize, column: &str) -> Option<f64> {
        self.value(row, column).as_f64().filter(|number| number.is_finite())
    }

    /// The first row that holds `value` in `column`.
    pub fn row_where(&self, column: &str, value: &Value) -> Option<usize> {
        let at = self.column(column)?;
        self.rows.iter().position(|row| row[at] == *value)
    }

    pub fn unit(&self, column: &str) -> &Unit {
        self.column(column).and_then(|at| self.units.get(at)).unwrap_or(&Unit::Plain)
    }

    pub fn is_truncated(&self) -> bool {
        self.row_count > self.rows.len() as u64
    }

    /// Turns the ISO text of stored dates back into dates.
    fn restore_types(&mut self) {
        for (cell, ty) in self.rows.iter_mut().flat_map(|row| row.iter_mut().zip(&self.types)) {
            *cell = std::mem::take(cell).with_type(*ty);
        }
    }
}

/// All the evidence of a run, in the order in which it was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Evidence>")]
pub struct Ledger(Vec<Arc<Evidence>>);

impl Ledger {
    /// Gives the evidence the next id, and keeps it.
    pub fn record(&mut self, mut evidence: Evidence) -> Arc<Evidence> {
        let last = self.0.last().and_then(|last| last.id.strip_prefix('E')?.parse().ok()).unwrap_or(0_usize);
        evidence.id = format!("E{}", last + 1);
        let evidence = Arc::new(evidence);
        self.0.push(Arc::clone(&evidence));
        evidence
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Evidence>> {
        self.0.iter().find(|evidence| evidence.id == id)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Arc<Evidence>> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Vec<Evidence>> for Ledger {
    fn from(mut stored: Vec<Evidence>) -> Self {
        stored.iter_mut().for_each(Evidence::restore_types);
        Self(stored.into_iter().map(Arc::new).collect())
    }
}

/// Runs plans for code that knows no engine. Each passes the gate and is recorded.
pub trait Querier {
    fn query(&mut self, purpose: &str, plan: &Plan) -> Result<Arc<Evidence>, QueryFailed>;
}

/// The [`Querier`] keeps the cause, and reports it when this is handed back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QueryFailed(pub String);
