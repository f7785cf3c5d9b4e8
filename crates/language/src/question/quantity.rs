//! One number for any set of rows.

use serde::{Deserialize, Serialize};
use vouch_query::plan::Aggregate;
use vouch_query::{Expr, Metric, Unit, names};

use super::{Field, Kind, Test};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Statistic {
    Sum,
    Mean,
    Median,
    Min,
    Max,
    Deviation,
    Variance,
    Range,
    /// From 0 to 100.
    Percentile(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Quantity {
    Count,
    Distinct(Field),
    Of(Statistic, Field),
    /// The part of a count or a total that lies in the rows which pass a test.
    Share(Box<Quantity>, Test),
    /// Each group's part of a count or a total.
    GroupShare(Box<Quantity>),
    Ratio(Box<Quantity>, Box<Quantity>),
    /// A ratio that is written as a percentage.
    Proportion(Box<Quantity>, Box<Quantity>),
    /// A statistic of a quantity that is first taken for each value of the field: the average revenue per order.
    Per(Statistic, Box<Quantity>, Field),
    Metric(Box<Metric>),
}

/// What the rows of a table stand for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cases {
    /// In the singular.
    pub noun: String,
    /// How many cases each row stands for.
    pub weight: Option<Expr>,
}

impl Cases {
    pub fn plural(&self) -> String {
        names::plural(&self.noun)
    }
}

impl Statistic {
    pub fn name(self) -> String {
        match self {
            Self::Sum => "total".into(),
            Self::Mean => "average".into(),
            Self::Median => "median".into(),
            Self::Min => "minimum".into(),
            Self::Max => "maximum".into(),
            Self::Deviation => "standard deviation of".into(),
            Self::Variance => "variance of".into(),
            Self::Range => "range of".into(),
            Self::Percentile(place) => format!("{} percentile of", ordinal(place)),
        }
    }

    pub fn of(self, value: Expr) -> Expr {
        let deviation = || value.clone().aggregate(Aggregate::StandardDeviation);
        match self {
            Self::Sum => value.sum(),
            Self::Mean => value.mean(),
            Self::Median => value.median(),
            Self::Min => value.min(),
            Self::Max => value.max(),
            Self::Deviation => deviation(),
            Self::Variance => deviation() * deviation(),
            Self::Range => value.clone().max() - value.min(),
            Self::Percentile(place) => value.aggregate(Aggregate::Quantile(place / 100.0)),
        }
    }

    /// Is it the same however often each row is repeated?
    pub fn ignores_repeats(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Range)
    }
}

pub fn ordinal(place: f64) -> String {
    let ending = match (place as u64 % 100, place as u64 % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{place}{ending}")
}

impl Quantity {
    /// An amount's total, or a level's mean.
    pub fn usual(field: &Field) -> Self {
        Self::Of(if field.kind == Kind::Amount { Statistic::Sum } else { Statistic::Mean }, field.clone())
    }

    pub fn rate(test: Test) -> Self {
        Self::Share(Box::new(Self::Count), test)
    }

    /// The number of different values, which for a field that names each row is the number of rows.
    pub fn count_of(field: &Field) -> Self {
        if field.tells_rows_apart() && field.kind == Kind::Thing { Self::Count } else { Self::Distinct(field.clone()) }
    }

    /// Do the quantities of groups add up to that of the whole?
    pub fn adds_up(&self) -> bool {
        matches!(self, Self::Count | Self::Of(Statistic::Sum, _))
    }

    pub fn is_count(&self) -> bool {
        matches!(self, Self::Count | Self::Distinct(_))
    }

    /// The field that it sums up, where that is all that it does.
    pub fn field(&self) -> Option<&Field> {
        if let Self::Of(_, field) = self { Some(field) } else { None }
    }

    /// The test whose share it is.
    pub fn part(&self) -> Option<&Test> {
        if let Self::Share(_, part) = self { Some(part) } else { None }
    }

    /// Does it count rows, by itself or as the whole of a share?
    pub fn counts_rows(&self) -> bool {
        match self {
            Self::Share(whole, _) | Self::GroupShare(whole) | Self::Per(_, whole, _) => whole.counts_rows(),
            other => *other == Self::Count,
        }
    }

    /// Every statistic inside it, with its field.
    pub fn statistics(&self) -> Vec<(Statistic, &Field)> {
        match self {
            Self::Of(statistic, field) => vec![(*statistic, field)],
            Self::Share(inner, _) | Self::GroupShare(inner) | Self::Per(_, inner, _) => inner.statistics(),
            Self::Ratio(a, b) | Self::Proportion(a, b) => [a.statistics(), b.statistics()].concat(),
            Self::Count | Self::Distinct(_) | Self::Metric(_) => Vec::new(),
        }
    }

    /// As one aggregate. None where it takes a query over the result of another.
    pub fn expr(&self, cases: &Cases) -> Option<Expr> {
        let weighted_mean = |value: Expr| match &cases.weight {
            Some(weight) if *weight != value => {
                (value.clone() * weight.clone()).sum() / weight.clone().sum().only_where(&value.present())
            }
            _ => value.mean(),
        };
        Some(match self {
            Self::Count => cases.weight.clone().map_or_else(Expr::count_rows, Expr::sum),
            Self::Distinct(field) => field.expr.clone().count_distinct(),
            Self::Of(Statistic::Mean, field) => weighted_mean(field.expr.clone()),
            Self::Of(statistic, field) => statistic.of(field.expr.clone()),
            Self::Share(whole, test) if **whole == Self::Count => weighted_mean(test.expr().indicator()),
            Self::Share(whole, test) => whole.expr(cases)?.only_where(&test.expr()).or_else(0) / whole.expr(cases)?,
            Self::GroupShare(whole) if whole.adds_up() => whole.expr(cases)?.share_of_total(),
            Self::Ratio(a, b) | Self::Proportion(a, b) => a.expr(cases)? / b.expr(cases)?,
            Self::Per(Statistic::Mean, each, key) if each.adds_up() && !key.has_gaps => {
                each.expr(cases)? / key.expr.clone().count_distinct()
            }
            Self::Metric(metric) => Expr::Metric(metric.clone()),
            Self::GroupShare(_) | Self::Per(..) => return None,
        })
    }

    pub fn unit(&self) -> Unit {
        match self {
            Self::Count | Self::Distinct(_) => Unit::Count,
            Self::Of(Statistic::Variance, _) => Unit::Plain,
            Self::Of(_, field) if field.is_time() => Unit::Label,
            Self::Of(_, field) => field.unit.clone(),
            Self::Share(..) | Self::GroupShare(_) | Self::Proportion(..) => Unit::Share,
            Self::Ratio(a, b) if a.unit() == b.unit() => Unit::Plain,
            Self::Ratio(each, _) | Self::Per(_, each, _) => each.unit(),
            Self::Metric(metric) => metric.unit.clone(),
        }
    }

    fn is_margin(&self) -> bool {
        let is_named = |part: &Self, words: &[&str]| {
            part.field().is_some_and(|it| words.iter().any(|word| it.name.ends_with(word)))
        };
        matches!(self, Self::Proportion(a, b) if is_named(a, &["profit"]) && is_named(b, &["sales", "revenue"]))
    }

    /// `total sales`, `number of orders`, `return rate`.
    pub fn name(&self, cases: &Cases) -> String {
        match self {
            Self::Count | Self::Distinct(_) => format!("number of {}", self.stuff(cases)),
            Self::Of(Statistic::Min, field) if field.is_time() => format!("earliest {}", field.name),
            Self::Of(Statistic::Max, field) if field.is_time() => format!("latest {}", field.name),
            Self::Of(statistic, field) if field.name.starts_with(&statistic.name()) => field.name.clone(),
            Self::Of(statistic, field) => format!("{} {}", statistic.name(), field.name),
            Self::Share(whole, test) => match self.rate_name() {
                Some(name) => name,
                None => format!("share of {} where {}", whole.stuff(cases), test.clause()),
            },
            Self::GroupShare(whole) => format!("share of {}", whole.stuff(cases)),
            Self::Proportion(..) if self.is_margin() => "profit margin".into(),
            Self::Proportion(a, b) => format!("{} as a share of {}", a.stuff(cases), b.stuff(cases)),
            Self::Ratio(a, b) => format!("ratio of {} to {}", a.name(cases), b.name(cases)),
            Self::Per(Statistic::Mean, each, key) if matches!(**each, Self::Of(Statistic::Mean, _)) => {
                format!("{} with each {} counted once", each.name(cases), key.name)
            }
            Self::Per(statistic, each, key) => {
                let each = if each.is_count() { each.name(cases) } else { each.stuff(cases) };
                format!("{} {each} per {}", statistic.name(), key.name)
            }
            Self::Metric(metric) => names::spoken(&metric.name),
        }
    }

    /// `return rate`, where it is the rate of an outcome that has such a name.
    fn rate_name(&self) -> Option<String> {
        let Self::Share(whole, Test::Is(field, values)) = self else { return None };
        let ([value], Self::Count) = (&values[..], &**whole) else { return None };
        let name = names::rate_name(&field.column.as_ref()?.column, value);
        (!names::is_no(value) && name.ends_with(" rate")).then_some(name)
    }

    /// What is counted or added up: `orders`, `sales`.
    pub fn stuff(&self, cases: &Cases) -> String {
        match self {
            Self::Count => cases.plural(),
            Self::Distinct(field) if field.kind == Kind::Thing => field.plural(),
            Self::Distinct(field) if field.is_measure() => format!("different values of {}", field.name),
            Self::Distinct(field) => format!("different {}", field.plural()),
            Self::Of(Statistic::Sum, field) => field.name.clone(),
            other => other.name(cases),
        }
    }

    /// The name of its column in a result.
    pub fn header(&self, cases: &Cases) -> String {
        super::header(&match self {
            Self::Count => self.stuff(cases),
            Self::Distinct(field) if !field.is_measure() => field.plural(),
            Self::Share(whole, _) if self.rate_name().is_none() => format!("share of {}", whole.stuff(cases)),
            other => other.name(cases),
        })
    }
}
