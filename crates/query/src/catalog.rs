//! The tables of a source, and all that is known about them.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Children, Expr, Type, Unit, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    DuckDb,
    Postgres,
    Trino,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Catalog {
    pub dialect: Dialect,
    pub tables: Vec<Table>,
    pub joins: Vec<Join>,
    pub metrics: Vec<Metric>,
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    /// Unique in the catalog. Outside a server's default schema it is `schema.table`.
    pub name: String,
    /// The parts of the name in SQL, where they are more than `name` alone.
    pub path: Vec<String>,
    pub columns: Vec<Column>,
    /// A server's own estimate until the table is profiled.
    pub row_count: Option<u64>,
    /// Sets of columns that are known to be unique over all rows.
    pub keys: Vec<Vec<String>>,
    /// What one row is, in the singular: `order line`, `flight`, `row`.
    pub row_noun: String,
    pub meaning: Option<String>,
    pub synonyms: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub role: Role,
    /// The notes file set the role, so it is not inferred.
    pub role_is_declared: bool,
    pub unit: Unit,
    /// The column that gives each row's currency or unit, where that is not the same for all.
    pub unit_from: Option<String>,
    /// Each value includes those before it, as the cases to date and a balance do.
    pub is_running_total: bool,
    /// A number that probably stands for "unknown": `999`.
    pub code: Option<crate::roles::codes::Code>,
    /// In a flag or an outcome, the value whose share is "the rate": `yes`, `1`, `Declined`.
    pub event: Option<Value>,
    /// In a status, the values at which the outcome is not yet known: `Pending`.
    pub open: Vec<Value>,
    /// The values whose rows hold the sum of other rows, and so must not be added to them.
    pub totals: Option<Totals>,
    /// Values that differ from a commoner one only in capitals or spaces, each with that one. The commonest is first.
    pub spellings: Vec<(Value, Value)>,
    /// The rows of another table that it counts, where its own table does not hold it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children: Option<Children>,
    pub mask: Option<Mask>,
    pub meaning: Option<String>,
    pub synonyms: Vec<String>,
    /// None until the table is profiled.
    pub stats: Option<Stats>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// `Total`, `World`.
    pub whole: Value,
    /// Those between the whole and its parts: `Asia`, `High income`.
    pub subtotals: Vec<Value>,
    /// The parts add up to the whole, which the ten leading causes do not to `All causes`.
    pub add_up: bool,
    /// The columns that also mark the whole's rows, as a code does beside its name.
    pub twins: Vec<String>,
    /// The columns for each of whose values the whole is given, such as the year.
    pub given_by: Vec<String>,
}

impl Totals {
    pub fn values(&self) -> Vec<Value> {
        [&self.whole].into_iter().chain(&self.subtotals).cloned().collect()
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.whole)?;
        self.subtotals.first().map_or(Ok(()), |first| write!(f, " or a subtotal such as {first}"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Names one row.
    Identifier,
    /// An id that repeats: the order of an order line, the customer.
    Entity,
    Category,
    OrderedCategory,
    /// Something that happened or did not, or a status.
    Outcome,
    /// A measure that adds up.
    Amount,
    /// A level or a rate, which is never summed.
    Level,
    Time,
    /// A year, month, day or hour in a column of its own.
    TimePart,
    /// How many cases a row stands for.
    Weight,
    #[default]
    Text,
    Constant,
}

/// What a masked column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mask {
    Email,
    Phone,
    Address,
    NationalId,
    Card,
    BankAccount,
    Secret,
    /// Free text with any of the above inside it.
    FreeText,
    /// Masked because the notes file says so.
    Requested,
}

/// A column's values in brief. They are masked like any result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    /// How many rows the counts below are taken over.
    pub rows: u64,
    /// Those rows are a sample, not the whole table.
    pub sampled: bool,
    pub missing: u64,
    pub distinct: u64,
    pub min: Value,
    pub max: Value,
    pub mean: Option<f64>,
    pub median: Option<f64>,
    /// Values with their counts, the most common first.
    pub common: Vec<(Value, u64)>,
    /// Of text, in characters.
    pub mean_length: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnRef {
    pub table: String,
    pub column: String,
}

/// Each row of the child has at most one row in the parent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Join {
    pub child: String,
    pub parent: String,
    /// Pairs of a column of the child and the column of the parent that it equals.
    pub on: Vec<(String, String)>,
    pub cardinality: Cardinality,
    pub origin: JoinOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cardinality {
    ManyToOne,
    OneToOne,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JoinOrigin {
    Declared,
    Inferred,
    Notes,
}

/// A measure that the notes file defines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub name: String,
    pub table: String,
    /// The aggregate as the user wrote it.
    pub sql: String,
    /// The columns of `table` that `sql` reads.
    pub columns: Vec<String>,
    pub unit: Unit,
    pub meaning: Option<String>,
    pub synonyms: Vec<String>,
}

/// A question with the SQL that the user approved for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub question: String,
    pub sql: String,
}

impl ColumnRef {
    pub fn new(table: impl Into<String>, column: impl Into<String>) -> Self {
        Self { table: table.into(), column: column.into() }
    }

    pub fn expr(&self) -> Expr {
        Expr::Column(self.clone())
    }
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |column| column.role == role)
    }

    pub fn is_profiled(&self) -> bool {
        self.columns.iter().all(|column| column.stats.is_some())
    }

    /// The table's name in SQL.
    pub fn quoted_path(&self) -> String {
        self.sql_path().iter().map(|part| crate::plan::quote_name(part)).collect::<Vec<_>>().join(".")
    }

    pub fn sql_path(&self) -> &[String] {
        if self.path.is_empty() { std::slice::from_ref(&self.name) } else { &self.path }
    }
}

impl Catalog {
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    pub fn column(&self, at: &ColumnRef) -> Option<&Column> {
        self.table(&at.table)?.column(&at.column)
    }

    /// Every table that `base` reaches along many-to-one keys, with the shortest chain of joins to it. Where two
    /// keys lead to one parent, one in `preferred` wins, and then the first in the catalog.
    pub fn parents<'a>(&'a self, base: &'a str, preferred: &'a [Join]) -> BTreeMap<&'a str, Vec<&'a Join>> {
        let mut chains = BTreeMap::from([(base, Vec::new())]);
        let mut waiting = VecDeque::from([base]);
        while let Some(child) = waiting.pop_front() {
            for join in preferred.iter().chain(&self.joins).filter(|join| join.child == child) {
                let chosen = preferred.iter().find(|other| other.parent == join.parent);
                if !chains.contains_key(join.parent.as_str()) && chosen.is_none_or(|chosen| chosen == join) {
                    let chain = chains[child].iter().copied().chain([join]).collect();
                    chains.insert(&join.parent, chain);
                    waiting.push_back(&join.parent);
                }
            }
        }
        chains.remove(base);
        chains
    }
}
