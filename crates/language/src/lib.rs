//! From a plain question to a query plan. Nothing here touches an engine or does I/O.
//!
//! Each reader takes a catalog in which the tables that [`relevant_tables`] names are profiled.

use std::sync::Arc;

use chrono::NaiveDate;
use vouch_evidence::{Evidence, Querier, QueryFailed, Sentence, Status};
use vouch_query::{Catalog, ColumnRef, Direction, Expr, Measure, Subject, Value};

/// A test of a row, with its words.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub expr: Expr,
    /// The rows that pass, as a label: `mobile`, `price above 100`.
    pub name: String,
    /// The same as a clause: `device is mobile`.
    pub clause: String,
    /// The categories that it singles out, as the data spells them.
    pub values: Vec<Value>,
}

/// Why a text was not understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declined {
    /// `NeedsModel`, `NeedsClarification` or `Unanswerable`.
    pub status: Status,
    /// Names the word at fault, in whole sentences.
    pub message: String,
    /// Rewordings of the text that are understood.
    pub suggestions: Vec<String>,
}

/// What a goal such as "reduce returns on mobile" points at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goal {
    /// The outcomes and measures that it names, in its own order.
    pub targets: Vec<ColumnRef>,
    /// The other columns that it names, those of `values` included.
    pub groups: Vec<ColumnRef>,
    pub values: Vec<Condition>,
    /// The tables that it names, or whose columns it names.
    pub tables: Vec<String>,
    /// It speaks of trends, seasons or change.
    pub about_time: bool,
    /// How it was read, with the words that matched nothing.
    pub reading: String,
}

/// A plain comparison: the measure is higher, or lower, in one set of rows than in another.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub table: String,
    /// A mean or a rate, unless the user asked for a total or a count.
    pub measure: Measure,
    /// The column that is measured. None for a count of rows.
    pub column: Option<ColumnRef>,
    /// For a rate, the rows in which the event happened.
    pub event: Option<Condition>,
    pub first: Condition,
    /// The rest, where the user named no second set.
    pub second: Condition,
    /// They hold for both sets.
    pub filters: Vec<Condition>,
    /// `Rose` where the first is said to be higher. None where they are only said to differ.
    pub direction: Option<Direction>,
    pub reading: String,
}

/// A statement of someone's draft, computed afresh without its figures.
#[derive(Clone, Debug)]
pub struct Recomputed {
    /// The cells that its figures should round to, with each group's key beside them.
    pub evidence: Vec<Arc<Evidence>>,
    /// What the data says, for a correction.
    pub answer: Vec<Sentence>,
    pub reading: String,
}

fn not_understood() -> Declined {
    Declined { status: Status::NeedsModel, message: "The words were not understood.".into(), suggestions: Vec::new() }
}

/// The tables to profile before `text` is read. The catalog need not be profiled.
pub fn relevant_tables(catalog: &Catalog, _text: &str) -> Vec<String> {
    catalog.tables.iter().map(|table| table.name.clone()).collect()
}

/// Reads a goal. Unlike a question, it may hold words that match nothing.
pub fn goal(_catalog: &Catalog, _text: &str, _today: NaiveDate) -> Goal {
    Goal::default()
}

/// Reads a hypothesis such as "mobile users return more than desktop users".
pub fn hypothesis(_catalog: &Catalog, _text: &str, _today: NaiveDate) -> Result<Comparison, Declined> {
    Err(not_understood())
}

/// Reads the subject of a report, such as "this month's sales", and says how it was read.
pub fn about(_catalog: &Catalog, _text: &str, _today: NaiveDate) -> Result<(Subject, String), Declined> {
    Err(not_understood())
}

/// Computes what a statement such as "Sales in the West were $725K in 2019." speaks of.
pub fn statement(
    _catalog: &Catalog,
    _text: &str,
    _today: NaiveDate,
    _querier: &mut dyn Querier,
) -> Result<Result<Recomputed, Declined>, QueryFailed> {
    Ok(Err(not_understood()))
}

/// Questions worth asking of the profiled tables, each of which the parser can answer.
pub fn suggestions(_catalog: &Catalog, _today: NaiveDate) -> Vec<String> {
    Vec::new()
}

/// The names of tables, columns and metrics, and the values of profiled categories, as a question may spell them.
pub fn completions(_catalog: &Catalog) -> Vec<String> {
    Vec::new()
}
