//! A test that a row passes or fails.

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use vouch_evidence::numbers;
use vouch_query::calendar::Period;
use vouch_query::plan::{Comparison, Grain};
use vouch_query::{Expr, Plan, Value};

use super::{Clock, Field};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    Is(Field, Vec<Value>),
    Compare(Field, Comparison, Bound),
    /// With both ends.
    Between(Field, f64, f64),
    Missing(Field),
    Contains(Field, String),
    During(Box<Clock>, Span),
    /// A row for which the test is unknown fails this too.
    Not(Box<Test>),
    /// A row for which the test is unknown passes this.
    Except(Box<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
    /// Keeps out a total beside its parts, or a code for "unknown", and was not asked for. The text is its predicate.
    Once(Box<Test>, String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bound {
    Number(f64),
    Field(Field),
    /// The field's own mean or median over its whole table.
    Mean,
    Median,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Span {
    In(Period),
    /// From the start of the period.
    Since(Period),
    Before(Period),
}

impl Span {
    pub fn period(self) -> Period {
        match self {
            Self::In(period) => period,
            Self::Since(first) => Period { start: first.start, end: NaiveDate::MAX },
            Self::Before(next) => Period { start: NaiveDate::MIN, end: next.start },
        }
    }

    pub fn phrase(self) -> String {
        match self {
            Self::In(period) => period.during(),
            Self::Since(first) => format!("from {} on", first.name()),
            Self::Before(next) => format!("before {}", next.name()),
        }
    }
}

impl Clock {
    pub fn during(&self, span: Span) -> Expr {
        let is_year_start = |day: NaiveDate| Grain::Year.start_of(day) == day;
        let side = |day: NaiveDate| match &self.year {
            Some(year) if is_year_start(day) => (year.clone(), Expr::from(day.year())),
            _ => (self.moment.clone(), Expr::from(day)),
        };
        let (from, before) =
            (|(time, start): (Expr, Expr)| time.at_least(start), |(time, end): (Expr, Expr)| time.below(end));
        match (span, &self.year) {
            (Span::In(period), Some(year)) if period.grain() == Some(Grain::Year) => {
                year.clone().equals(period.start.year())
            }
            (Span::In(period), _) => from(side(period.start)).and(before(side(period.end))),
            (Span::Since(first), _) => from(side(first.start)),
            (Span::Before(next), _) => before(side(next.start)),
        }
    }
}

impl Test {
    /// The rows in which a flag is set, or an outcome happened.
    pub fn event(field: &Field) -> Option<Self> {
        Some(Self::Is(field.clone(), vec![field.event.clone()?]))
    }

    /// The rows without the field's likely code for "unknown", unless some filter picks its values already.
    pub fn real(field: &Field, filters: &[Self]) -> Option<Self> {
        let code = field.code.filter(|_| filters.iter().all(|test| test.field() != Some(field)))?;
        Some(Self::Compare(field.clone(), code.of_real_values(), Bound::Number(code.0)))
    }

    pub fn names_the_code(&self) -> bool {
        let numbers = match self {
            Self::Compare(_, _, Bound::Number(bound)) => vec![*bound],
            Self::Between(_, low, high) => vec![*low, *high],
            _ => self.values().iter().filter_map(Value::as_f64).collect(),
        };
        self.field().and_then(|field| field.code).is_some_and(|code| numbers.iter().any(|it| code.marks(*it)))
    }

    pub fn all(mut tests: Vec<Self>) -> Self {
        if tests.len() == 1 { tests.remove(0) } else { Self::All(tests) }
    }

    /// The rows that pass any of these.
    pub fn either(tests: Vec<Self>) -> Self {
        match tests.first() {
            Some(Self::Is(field, _))
                if tests.iter().all(|test| matches!(test, Self::Is(own, _) if own.expr == field.expr)) =>
            {
                Self::Is(field.clone(), tests.iter().flat_map(Self::values).collect())
            }
            _ => Self::Any(tests),
        }
    }

    /// Can no row pass both?
    pub fn excludes(&self, other: &Self) -> bool {
        let is_apart = match (self, other) {
            (Self::Is(_, a), Self::Is(_, b)) => a.iter().all(|value| !b.contains(value)),
            (Self::During(_, a), Self::During(_, b)) => a.period().overlap(b.period()).is_none(),
            _ => self.interval().zip(other.interval()).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0),
        };
        (is_apart && self.tests_same_as(other)) || *other == self.clone().negated()
    }

    /// The least and the most number that it lets through.
    pub fn interval(&self) -> Option<(f64, f64)> {
        match self {
            Self::Between(_, low, high) => Some((*low, *high)),
            Self::Compare(_, comparison, Bound::Number(bound)) => match comparison {
                Comparison::Less => Some((f64::MIN, bound.next_down())),
                Comparison::AtMost => Some((f64::MIN, *bound)),
                Comparison::Greater => Some((bound.next_up(), f64::MAX)),
                Comparison::AtLeast => Some((*bound, f64::MAX)),
                Comparison::Equal => Some((*bound, *bound)),
                Comparison::NotEqual => None,
            },
            Self::Is(_, values) if values.len() == 1 => values[0].as_f64().map(|number| (number, number)),
            _ => None,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Is(field, values) if field.is_flag() && values.len() == 1 => {
                let other = if field.event.as_ref() == values.first() { &field.absence } else { &field.event };
                Self::Is(field.clone(), other.iter().cloned().collect())
            }
            Self::Compare(field, Comparison::Greater, Bound::Number(0.0)) if matches!(field.range, Some((0.0, _))) => {
                Self::Compare(field, Comparison::Equal, Bound::Number(0.0))
            }
            Self::Compare(field, comparison, bound) => Self::Compare(field, comparison.opposite(), bound),
            Self::Not(test) | Self::Except(test) => *test,
            other => Self::Not(Box::new(other)),
        }
    }

    /// The one field that it tests.
    pub fn field(&self) -> Option<&Field> {
        match self {
            Self::Is(field, _) | Self::Compare(field, ..) | Self::Between(field, ..) => Some(field),
            Self::Missing(field) | Self::Contains(field, _) => Some(field),
            Self::Not(test) | Self::Except(test) | Self::Once(test, _) => test.field(),
            Self::Any(tests) | Self::All(tests) => tests.iter().map(Self::field).all_equal_value().ok().flatten(),
            Self::During(..) => None,
        }
    }

    pub fn tests_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::During(a, _), Self::During(b, _)) => a.column == b.column,
            _ => self.field().is_some_and(|field| other.field().is_some_and(|other| other.expr == field.expr)),
        }
    }

    pub fn is_about_time(&self) -> bool {
        matches!(self, Self::During(..)) || self.field().is_some_and(|field| field.is_time())
    }

    pub fn is_asked_for(&self) -> bool {
        !matches!(self, Self::Once(..))
    }

    /// It says that something happened or did not: `returned`, `cancelled`.
    pub fn is_event(&self) -> bool {
        matches!(self, Self::Is(field, values) if field.event.is_some() && values.len() == 1)
    }

    /// The flag that it asks to be set.
    pub fn set_flag(&self) -> Option<&Field> {
        self.field().filter(|field| field.is_flag() && Self::event(field).as_ref() == Some(self))
    }

    /// Does it pick a single value of this field?
    pub fn is_one_of(&self, field: &Field) -> bool {
        matches!(self, Self::Is(own, values) if own.expr == field.expr && values.len() == 1)
    }

    /// The tests inside it that hold no others.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Not(inner) | Self::Except(inner) | Self::Once(inner, _) => inner.leaves(),
            Self::Any(tests) | Self::All(tests) => tests.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    pub fn values(&self) -> Vec<Value> {
        if let Self::Is(_, values) = self { values.clone() } else { Vec::new() }
    }

    pub fn expr(&self) -> Expr {
        match self {
            Self::Is(field, values) => field.expr.clone().one_of(values.iter().cloned()),
            Self::Compare(field, comparison, bound) => field.expr.clone().compare(*comparison, bound.expr(field)),
            Self::Between(field, low, high) => {
                field.expr.clone().at_least(number(*low)).and(field.expr.clone().at_most(number(*high)))
            }
            Self::Missing(field) => field.expr.clone().missing(),
            Self::Contains(field, text) => Expr::Contains(Box::new(field.expr.clone()), text.clone()),
            Self::During(clock, span) => clock.during(*span),
            Self::Except(test) if test.field().is_none_or(|field| field.has_gaps) => test.expr().choose(false, true),
            Self::Not(test) | Self::Except(test) => !test.expr(),
            Self::Once(test, _) => test.expr(),
            Self::Any(tests) => Expr::Any(tests.iter().map(Self::expr).collect()),
            Self::All(tests) => Expr::All(tests.iter().map(Self::expr).collect()),
        }
    }

    /// `region is West`, `price is above 100`.
    pub fn clause(&self) -> String {
        let of_each = |tests: &[Self], joiner| tests.iter().map(Self::clause).join(joiner);
        match self {
            Self::During(clock, span) => format!("{} is {}", clock.name, span.phrase()),
            Self::Not(test) | Self::Except(test) if let Self::During(clock, span) = &**test => {
                format!("{} is not {}", clock.name, span.phrase())
            }
            Self::Contains(field, text) => format!("{} contains “{text}”", field.name),
            Self::Any(tests) => format!("either {}", of_each(tests, " or ")),
            Self::All(tests) => of_each(tests, " and "),
            _ => match (self.field(), self.predicate()) {
                (Some(field), Some(predicate)) => format!("{} is {predicate}", field.name),
                _ => format!("it is not so that {}", self.clone().negated().clause()),
            },
        }
    }

    /// What follows `is` in its clause.
    fn predicate(&self) -> Option<String> {
        Some(match self {
            Self::Is(field, values) => values.iter().map(|value| field.value_name(value)).join(" or "),
            Self::Compare(field, comparison, bound) => format!("{}{}", comparison_name(*comparison), bound.name(field)),
            Self::Between(_, low, high) => format!("from {} to {}", number_name(*low), number_name(*high)),
            Self::Missing(_) => "missing".into(),
            Self::Once(_, predicate) => predicate.clone(),
            Self::Except(test)
                if test.field().is_some_and(|field| field.is_flag() && !field.has_gaps) && test.is_event() =>
            {
                test.clone().negated().predicate()?
            }
            Self::Not(test) | Self::Except(test) => format!("not {}", test.predicate()?),
            _ => return None,
        })
    }

    /// The rows that pass, as a label: `West`, `price above 100`.
    pub fn label(&self) -> String {
        match (self, self.field(), self.predicate()) {
            (Self::Is(field, values), ..) => values.iter().map(|value| field.label(value)).join(" or "),
            (Self::During(_, Span::In(period)), ..) => period.name(),
            (Self::During(_, span), ..) => format!("the time {}", span.phrase()),
            (Self::All(tests), ..) => tests.iter().map(Self::label).join(" and "),
            (Self::Not(test) | Self::Except(test), ..) if matches!(**test, Self::Is(..)) => {
                format!("all but {}", test.label())
            }
            (_, Some(field), Some(predicate)) => format!("{} {predicate}", field.name),
            _ => self.clause(),
        }
    }
}

impl Bound {
    fn expr(&self, field: &Field) -> Expr {
        let of_table = |aggregate: Expr| {
            let table = field.expr.source_columns().into_iter().next().unwrap_or_default().table;
            Expr::Scalar(Box::new(Plan::table(table).output("bound", aggregate, field.unit.clone())))
        };
        match self {
            Self::Number(bound) => number(*bound).into(),
            Self::Field(other) => other.expr.clone(),
            Self::Mean => of_table(field.expr.clone().mean()),
            Self::Median => of_table(field.expr.clone().median()),
        }
    }

    fn name(&self, field: &Field) -> String {
        match self {
            Self::Number(bound) if field.is_time() => bound.to_string(),
            Self::Number(bound) => number_name(*bound),
            Self::Field(other) => other.name.clone(),
            Self::Mean => "its overall average".into(),
            Self::Median => "its overall median".into(),
        }
    }
}

/// The most that a float holds as an exact whole number.
const MOST_EXACT: f64 = 9e15;

pub fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < MOST_EXACT { Value::Int(number as i64) } else { Value::Float(number) }
}

pub fn number_name(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() >= 1e4 { numbers::grouped(number, 0) } else { number.to_string() }
}

/// With a space after it, unless it is empty.
pub fn comparison_name(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "",
        Comparison::NotEqual => "not ",
        Comparison::Less => "below ",
        Comparison::AtMost => "at most ",
        Comparison::Greater => "above ",
        Comparison::AtLeast => "at least ",
    }
}
