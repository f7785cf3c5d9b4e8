//! The gate that every query passes, whoever wrote it.
//!
//! One walk over the parsed query refuses every node, function and name that it does not know, and follows each value
//! from its source columns to the result. What runs is the tree that was walked, printed again.

mod calls;
mod checked;
mod conditions;
mod expr;
mod flow;
mod from;
mod functions;
mod grain;
mod masked;
mod parse;
mod query;
mod reshape;
mod scope;
mod select;
mod sensitive;
mod spelling;
mod typed;

use serde::{Deserialize, Serialize};

pub use checked::{CheckedQuery, Key, Lookup, Match};
pub use parse::typed_parts;
pub use sensitive::mask_by_name;

use crate::plan::quote_name;
use crate::{Catalog, ColumnRef, Mask, Value};

/// What a secret is shown as.
pub const REDACTED: &str = "[REDACTED]";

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

/// Why a query may not run, and how to rewrite it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

type Checked<T> = Result<T, Refusal>;

macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::gate::Refusal(format!($($message)*))) };
}
use refuse;

pub fn check(sql: &str, catalog: &Catalog) -> Result<CheckedQuery, Refusal> {
    check_with_keys(sql, catalog, &[])
}

/// As [`check`], given keys that the catalog does not list. See [`CheckedQuery::keys_in_doubt`].
pub fn check_with_keys(sql: &str, catalog: &Catalog, keys: &[Key]) -> Result<CheckedQuery, Refusal> {
    let mut query = parse::query(sql, catalog.dialect)?;
    let mut checker = query::Checker::new(catalog, keys);
    let result = checker.query(&mut query)?;
    Ok(CheckedQuery::new(sql, query.to_string(), result, checker.notes))
}

/// Checks the aggregate that defines a metric, and lists the columns of `table` that it reads.
pub fn metric_columns(sql: &str, table: &str, catalog: &Catalog) -> Result<Vec<String>, Refusal> {
    // A plan sets the text into its own SQL as it stands, so it must be one expression and no more.
    parse::one_expression(sql, catalog.dialect)?;
    let checked = check(&format!("SELECT {sql} FROM {}", quote_name(table)), catalog)?;
    let analysis = checked.analysis();
    match &analysis.outputs[..] {
        [Lineage { unsound: Some(why), .. }] => refuse!("{why}"),
        [Lineage { aggregated: true, .. }] => {}
        _ => refuse!("a metric is one figure for many rows. Write an aggregate, such as sum(a) / sum(b)."),
    }
    Ok(analysis.columns.iter().filter(|at| at.table == table).map(|at| at.column.clone()).collect())
}
