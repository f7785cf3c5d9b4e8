//! The typed query plan that the scan and the question parser both build.
//!
//! A plan means the same on every engine: true division, null for division by zero, weeks from Monday, nulls last,
//! and ties broken by the groups' keys.

mod expr;
mod sql;

use serde::{Deserialize, Serialize};

pub use expr::{Aggregate, Comparison, Expr, Function, Grain, Operator, Part, Window};
pub use sql::{PlanError, quote_name, quote_value};

use crate::{ColumnRef, Join, Unit};

/// One SELECT. With groups or an aggregate it summarises, and otherwise it lists rows.
///
/// A column of a parent table may be used freely: the many-to-one joins that reach it are added when the SQL is
/// written, so a plan never multiplies the rows of its own table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub input: Input,
    /// The keys to follow where a parent can be reached in more than one way.
    pub via: Vec<Join>,
    pub filters: Vec<Expr>,
    pub groups: Vec<Output>,
    pub outputs: Vec<Output>,
    pub having: Vec<Expr>,
    pub order: Vec<Order>,
    pub limit: Option<u64>,
    pub offset: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Table(String),
    /// The rows of one plan, or of several with like columns, stacked. [`Expr::Field`] reads their columns.
    Plans(Vec<Plan>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub expr: Expr,
    pub unit: Unit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// An [`Expr::Field`] that names one of the plan's own columns sorts by that column.
    pub by: Expr,
    pub descending: bool,
}

impl Plan {
    fn new(input: Input) -> Self {
        Self {
            input,
            via: Vec::new(),
            filters: Vec::new(),
            groups: Vec::new(),
            outputs: Vec::new(),
            having: Vec::new(),
            order: Vec::new(),
            limit: None,
            offset: 0,
        }
    }

    pub fn table(name: impl Into<String>) -> Self {
        Self::new(Input::Table(name.into()))
    }

    /// A plan over the result of this one.
    pub fn then(self) -> Self {
        Self::stack(vec![self])
    }

    pub fn stack(plans: Vec<Self>) -> Self {
        Self::new(Input::Plans(plans))
    }

    pub fn filter(mut self, condition: Expr) -> Self {
        self.filters.push(condition);
        self
    }

    pub fn group(mut self, name: impl Into<String>, expr: Expr) -> Self {
        self.groups.push(Output { name: name.into(), expr, unit: Unit::Label });
        self
    }

    pub fn output(mut self, name: impl Into<String>, expr: Expr, unit: Unit) -> Self {
        self.outputs.push(Output { name: name.into(), expr, unit });
        self
    }

    pub fn having(mut self, condition: Expr) -> Self {
        self.having.push(condition);
        self
    }

    pub fn ascending(mut self, by: Expr) -> Self {
        self.order.push(Order { by, descending: false });
        self
    }

    pub fn descending(mut self, by: Expr) -> Self {
        self.order.push(Order { by, descending: true });
        self
    }

    pub fn limit(mut self, rows: u64) -> Self {
        self.limit = Some(rows);
        self
    }

    /// The columns of the result: the groups, then the outputs.
    pub fn columns(&self) -> impl Iterator<Item = &Output> {
        self.groups.iter().chain(&self.outputs)
    }

    fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let conditions = self.filters.iter().chain(&self.having);
        self.columns().map(|output| &output.expr).chain(conditions).chain(self.order.iter().map(|order| &order.by))
    }

    /// Every source column that the plan reads, once each.
    pub fn source_columns(&self) -> Vec<ColumnRef> {
        let mut found: Vec<ColumnRef> = match &self.input {
            Input::Table(_) => Vec::new(),
            Input::Plans(plans) => plans.iter().flat_map(Self::source_columns).collect(),
        };
        found.extend(self.expressions().flat_map(Expr::source_columns));
        itertools::Itertools::unique(found.into_iter()).collect()
    }
}
