//! The gate that every query passes, whoever wrote it.

use serde::{Deserialize, Serialize};

use crate::{Catalog, ColumnRef, Mask, Value};

/// What the gate learned about a query. It is stored with the evidence, and the verifier relies on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    pub tables: Vec<String>,
    /// One for each column of the result.
    pub outputs: Vec<Lineage>,
    /// Every source column that the query measures, groups or filters by. Join keys alone do not count.
    pub columns: Vec<ColumnRef>,
    /// Values that the whole result is narrowed to: `device = 'mobile'`.
    pub filters: Vec<Filter>,
    /// Every constant in the query. A sentence may repeat one as a label, never as a measurement.
    pub literals: Vec<Value>,
    /// SQL that runs but may mislead.
    pub warnings: Vec<String>,
}

/// Where a column of a result comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    pub sources: Vec<ColumnRef>,
    /// The column is aggregated, and so not a group's key or a raw value.
    pub aggregated: bool,
    /// Values that this column alone is narrowed to: `avg(x) FILTER (device = 'mobile')`.
    pub filters: Vec<Filter>,
    pub mask: Option<Mask>,
    /// Why the column's cells cannot back a claim: it is a constant, or a join inflates it.
    pub unsound: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub column: ColumnRef,
    pub values: Vec<Value>,
    /// The values are left out, not kept.
    pub negated: bool,
}

/// A query that passed. Only [`check`] makes one.
#[derive(Clone, Debug)]
pub struct CheckedQuery {
    sql: String,
    analysis: Analysis,
}

impl CheckedQuery {
    /// The tree that was checked, as the text to run.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }
}

/// Why a query may not run, and how to rewrite it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

pub fn check(_sql: &str, _catalog: &Catalog) -> Result<CheckedQuery, Refusal> {
    todo!()
}

/// Checks the aggregate that defines a metric, and lists the columns of `table` that it reads.
pub fn metric_columns(_sql: &str, _table: &str, _catalog: &Catalog) -> Result<Vec<String>, Refusal> {
    todo!()
}
