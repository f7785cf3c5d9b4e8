//! The expressions of a plan, and short ways to build them.

use std::ops;

use serde::{Deserialize, Serialize};

use super::{Order, Plan};
use crate::{ColumnRef, Metric, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Column(ColumnRef),
    /// A column of the plan that this plan reads.
    Field(String),
    Literal(#[serde(with = "typed")] Value),
    /// An aggregate from the notes file.
    Metric(Box<Metric>),
    Arithmetic(Box<Expr>, Operator, Box<Expr>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
    IsNull(Box<Expr>),
    In(Box<Expr>, Vec<Expr>),
    /// Is the value in the one column of a plan's result?
    InPlan(Box<Expr>, Box<Plan>),
    /// Does the text hold these characters, in either case?
    Contains(Box<Expr>, String),
    Case(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Call(Function, Vec<Expr>),
    /// The first day of the period that a moment falls in.
    Period(Grain, Box<Expr>),
    Part(Part, Box<Expr>),
    /// The argument is None only to count rows.
    Aggregate {
        function: Aggregate,
        argument: Option<Box<Expr>>,
        filter: Option<Box<Expr>>,
    },
    Window {
        function: Window,
        argument: Option<Box<Expr>>,
        partition: Vec<Expr>,
        order: Vec<Order>,
    },
    /// The one cell of a plan's result.
    Scalar(Box<Plan>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    Abs,
    Floor,
    /// To this many decimals.
    Round(i8),
    /// Null unless the argument is positive.
    Ln,
    Exp,
    /// Null for a negative argument.
    Sqrt,
    /// The remainder of a whole number.
    Modulo,
    Coalesce,
    Lower,
    ToText,
    ToNumber,
    /// The number that some characters of a text spell. Places count from 1.
    Digits {
        start: u8,
        length: u8,
    },
    ToDate,
    /// The date of a year, a month and a day.
    MakeDate,
    /// The days, with their fraction, from the first moment to the second.
    DaysBetween,
    /// The seconds since midnight of a time of day.
    Seconds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grain {
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Year,
    Quarter,
    Month,
    Day,
    DayOfYear,
    /// Monday is 1.
    Weekday,
    Hour,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Aggregate {
    Count,
    CountDistinct,
    Sum,
    Mean,
    Min,
    Max,
    /// Exact, and interpolated between neighbours.
    Quantile(f64),
    /// Of a sample.
    StandardDeviation,
    /// Of the argument with this.
    Correlation(Box<Expr>),
    /// Of the least-squares line of the argument on this.
    Slope(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Window {
    /// Over the partition, or up to the row where there is an order. So are the next three.
    Sum,
    Mean,
    Min,
    Max,
    Lag(u32),
    Rank,
    RowNumber,
}

impl Grain {
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }
}

macro_rules! comparisons {
    ($($name:ident => $comparison:ident),*) => {$(
        pub fn $name(self, other: impl Into<Expr>) -> Self {
            self.compare(Comparison::$comparison, other)
        }
    )*};
}

macro_rules! aggregates {
    ($($name:ident => $function:expr),*) => {$(
        pub fn $name(self) -> Self {
            self.aggregate($function)
        }
    )*};
}

impl Expr {
    pub fn column(table: impl Into<String>, column: impl Into<String>) -> Self {
        Self::Column(ColumnRef::new(table, column))
    }

    pub fn field(name: impl Into<String>) -> Self {
        Self::Field(name.into())
    }

    pub fn count_rows() -> Self {
        Self::Aggregate { function: Aggregate::Count, argument: None, filter: None }
    }

    pub fn compare(self, comparison: Comparison, other: impl Into<Expr>) -> Self {
        Self::Compare(Box::new(self), comparison, Box::new(other.into()))
    }

    comparisons!(equals => Equal, differs => NotEqual, below => Less, at_most => AtMost, above => Greater);
    comparisons!(at_least => AtLeast);

    /// From `start`, up to but without `end`.
    pub fn within(self, start: impl Into<Expr>, end: impl Into<Expr>) -> Self {
        self.clone().at_least(start).and(self.below(end))
    }

    pub fn one_of(self, values: impl IntoIterator<Item = Value>) -> Self {
        let mut values: Vec<Self> = values.into_iter().map(Self::Literal).collect();
        if values.len() == 1 { self.equals(values.remove(0)) } else { Self::In(Box::new(self), values) }
    }

    pub fn and(self, other: Self) -> Self {
        Self::All(vec![self, other])
    }

    pub fn missing(self) -> Self {
        Self::IsNull(Box::new(self))
    }

    pub fn present(self) -> Self {
        !self.missing()
    }

    /// `then` where this holds, and `otherwise` where it is false or null.
    pub fn choose(self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Self {
        Self::Case(vec![(self, then.into())], Some(Box::new(otherwise.into())))
    }

    /// 1 where this holds, 0 where it does not, and null where it is unknown. Its mean is a rate.
    pub fn indicator(self) -> Self {
        Self::Case(vec![(self.clone(), 1.into()), (!self, 0.into())], None)
    }

    pub fn call(self, function: Function) -> Self {
        Self::Call(function, vec![self])
    }

    pub fn or_else(self, fallback: impl Into<Expr>) -> Self {
        Self::Call(Function::Coalesce, vec![self, fallback.into()])
    }

    pub fn days_until(self, end: Self) -> Self {
        Self::Call(Function::DaysBetween, vec![self, end])
    }

    pub fn period(self, grain: Grain) -> Self {
        Self::Period(grain, Box::new(self))
    }

    pub fn part(self, part: Part) -> Self {
        Self::Part(part, Box::new(self))
    }

    pub fn aggregate(self, function: Aggregate) -> Self {
        Self::Aggregate { function, argument: Some(Box::new(self)), filter: None }
    }

    aggregates!(count => Aggregate::Count, count_distinct => Aggregate::CountDistinct, sum => Aggregate::Sum);
    aggregates!(mean => Aggregate::Mean, min => Aggregate::Min, max => Aggregate::Max);
    aggregates!(median => Aggregate::Quantile(0.5));

    /// Pearson's correlation, over the rows where both are present.
    pub fn correlation(self, other: Self) -> Self {
        self.aggregate(Aggregate::Correlation(Box::new(other)))
    }

    /// Narrows every aggregate in this expression to the rows where `condition` holds.
    pub fn only_where(mut self, condition: &Self) -> Self {
        self.narrow(condition);
        self
    }

    fn narrow(&mut self, condition: &Self) {
        match self {
            Self::Aggregate { filter, .. } => {
                let both = filter.take().map_or(condition.clone(), |earlier| earlier.and(condition.clone()));
                *filter = Some(Box::new(both));
            }
            Self::Arithmetic(a, _, b) | Self::Compare(a, _, b) => [a, b].into_iter().for_each(|e| e.narrow(condition)),
            Self::Call(_, arguments) => arguments.iter_mut().for_each(|e| e.narrow(condition)),
            Self::Window { argument: Some(argument), .. } => argument.narrow(condition),
            Self::Case(branches, otherwise) => {
                let parts = branches.iter_mut().flat_map(|(when, then)| [when, then]);
                parts.chain(otherwise.as_deref_mut()).for_each(|e| e.narrow(condition));
            }
            _ => {}
        }
    }

    pub fn over(self, function: Window, partition: Vec<Self>, order: Vec<Order>) -> Self {
        Self::Window { function, argument: Some(Box::new(self)), partition, order }
    }

    /// This, added up over all rows of the result.
    pub fn grand_total(self) -> Self {
        self.over(Window::Sum, Vec::new(), Vec::new())
    }

    pub fn share_of_total(self) -> Self {
        self.clone() / self.grand_total()
    }

    /// The expressions directly inside this one. A plan inside it is not entered.
    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Column(_) | Self::Field(_) | Self::Literal(_) | Self::Metric(_) | Self::Scalar(_) => Vec::new(),
            Self::Arithmetic(a, _, b) | Self::Compare(a, _, b) => vec![a, b],
            Self::All(parts) | Self::Any(parts) | Self::Call(_, parts) => parts.iter().collect(),
            Self::Not(inner)
            | Self::IsNull(inner)
            | Self::InPlan(inner, _)
            | Self::Contains(inner, _)
            | Self::Period(_, inner)
            | Self::Part(_, inner) => vec![inner],
            Self::In(inner, values) => [&**inner].into_iter().chain(values).collect(),
            Self::Case(branches, otherwise) => {
                branches.iter().flat_map(|(when, then)| [when, then]).chain(otherwise.as_deref()).collect()
            }
            Self::Aggregate { function, argument, filter } => {
                let second = match function {
                    Aggregate::Correlation(other) | Aggregate::Slope(other) => Some(other),
                    _ => None,
                };
                argument.iter().chain(second).chain(filter).map(|e| &**e).collect()
            }
            Self::Window { argument, partition, order, .. } => {
                argument.as_deref().into_iter().chain(partition).chain(order.iter().map(|key| &key.by)).collect()
            }
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Aggregate { .. } | Self::Metric(_)) || self.children().into_iter().any(Self::is_aggregate)
    }

    /// The source columns that this reads, those of plans inside it included.
    pub fn source_columns(&self) -> Vec<ColumnRef> {
        let own = match self {
            Self::Column(column) => vec![column.clone()],
            Self::Metric(metric) => metric.columns.iter().map(|name| ColumnRef::new(&metric.table, name)).collect(),
            Self::Scalar(plan) | Self::InPlan(_, plan) => plan.source_columns(),
            _ => Vec::new(),
        };
        self.children().into_iter().flat_map(Self::source_columns).chain(own).collect()
    }
}

impl<T: Into<Value>> From<T> for Expr {
    fn from(value: T) -> Self {
        Self::Literal(value.into())
    }
}

impl ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            Self::Compare(a, comparison, b) => Self::Compare(a, comparison.opposite(), b),
            other => Self::Not(Box::new(other)),
        }
    }
}

impl Comparison {
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }
}

macro_rules! operators {
    ($($name:ident :: $method:ident => $operator:ident),*) => {$(
        impl<T: Into<Expr>> ops::$name<T> for Expr {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self::Arithmetic(Box::new(self), Operator::$operator, Box::new(other.into()))
            }
        }
    )*};
}

operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);

/// Stores a literal with its type, so that a date in a stored plan is still a date when it is read back.
mod typed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::{Type, Value};

    pub fn serialize<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
        let ty = match value {
            Value::Date(_) => Some(Type::Date),
            Value::Timestamp(_) => Some(Type::Timestamp),
            _ => None,
        };
        (value, ty).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        let (value, ty) = <(Value, Option<Type>)>::deserialize(deserializer)?;
        Ok(value.with_type(ty.unwrap_or_default()))
    }
}
