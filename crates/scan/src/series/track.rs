//! One measure over time, and the plans that chart it and compare two stretches of it.

use vouch_evidence::{Chart, ChartKind, Evidence};
use vouch_query::plan::{Aggregate, Grain};
use vouch_query::{Expr, Measure, Plan, Unit, Value, names};

use super::clock::{Clock, Periods, Span};
use super::points::Point;
use crate::study::{self, Dimension, Nature, Study};
use crate::words::{capitalised, is_telling};

pub const DIFFERENCE: &str = "difference";
pub const CHANGE: &str = "change";

/// The columns of the plan inside a comparison.
const STRETCH: &str = "stretch";
const GROUP: &str = "member";
const VALUE: &str = "measure";
const CASES: &str = "cases";

#[derive(Clone, Debug)]
pub struct Track {
    pub rows: Plan,
    pub clock: Clock,
    pub periods: Periods,
    pub measure: Measure,
    /// Words that follow the measure's name: `for Germany`.
    pub scope: String,
    /// Counts the cases behind a value.
    pub cases: Expr,
    pub nouns: String,
    pub more_is_better: Option<bool>,
    /// Every period has the same rows, so that one period is as telling as several.
    pub is_regular: bool,
    /// It has a yearly season, so only like months can be compared.
    pub is_seasonal: bool,
}

/// A part of the time, with its words.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub label: String,
    /// The label after its preposition.
    pub during: String,
    pub spans: Vec<Span>,
    /// For stretches of unlike length, the periods that a total is spread over, and what one is called.
    pub per: Option<(f64, &'static str)>,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub earlier: Stretch,
    pub later: Stretch,
}

/// A way to divide the rows.
#[derive(Clone, Debug)]
pub struct Split {
    pub name: String,
    pub expr: Expr,
}

/// A measure as people sum it up over a period: an amount's total, a stock's level, and otherwise the mean.
pub fn summed_up(study: &Study, measure: &study::Measure) -> Measure {
    let weighted = study.weight.clone().map_or(measure.expr.clone(), |weight| measure.expr.clone() * weight);
    let expr = match (&measure.nature, study.times.first()) {
        (Nature::Amount, _) => weighted.sum(),
        (Nature::Stock, Some(time)) => weighted.sum() / time.expr.clone().count_distinct(),
        _ => return averaged(study, measure),
    };
    let name = if measure.name == "total" { format!("{} total", study.table.row_noun) } else { measure.name.clone() };
    Measure { name, expr, unit: measure.unit.clone() }
}

pub fn averaged(study: &Study, measure: &study::Measure) -> Measure {
    Measure { name: measure.label.clone(), expr: study.average(measure), unit: measure.unit.clone() }
}

pub fn counted(study: &Study) -> Measure {
    Measure { name: format!("number of {}", study.nouns()), expr: study.count(), unit: Unit::Count }
}

/// Does this aggregate grow with the length of the period?
pub fn is_total(expr: &Expr) -> bool {
    use vouch_query::plan::Operator::{Add, Subtract};
    match expr {
        Expr::Aggregate { function, .. } => {
            matches!(function, Aggregate::Sum | Aggregate::Count | Aggregate::CountDistinct)
        }
        Expr::Arithmetic(a, Add | Subtract, b) => is_total(a) && is_total(b),
        Expr::Call(_, arguments) => arguments.first().is_some_and(is_total),
        _ => false,
    }
}

/// A measure's name as the subject of a sentence: `revenue`, `the return rate`.
pub fn with_article(name: &str) -> String {
    let is_bare = name.starts_with("the ")
        || name.starts_with("average ")
        || name.contains("' ")
        || name.contains("'s ")
        || name.contains(" as a share");
    let needs_it =
        name.contains(" of ") || name.ends_with(" rate") || name.ends_with(" share") || name.starts_with("share ");
    if needs_it && !is_bare { format!("the {name}") } else { name.to_owned() }
}

/// One row for each group, over one row for each group and stretch. [`cell`] reads `values` from it.
pub fn pivot(
    rows: &Plan,
    clock: &Clock,
    stretches: &[&Stretch],
    by: Option<&Split>,
    values: Vec<(String, Expr)>,
) -> Plan {
    let holds = |stretch: &Stretch| Expr::Any(stretch.spans.iter().map(|&span| clock.holds(span)).collect());
    let labels = stretches.iter().map(|stretch| (holds(stretch), stretch.label.as_str().into())).collect();
    let spans = || stretches.iter().flat_map(|stretch| &stretch.spans);
    let (start, end) = (spans().map(|span| span.start).min(), spans().map(|span| span.end).max());
    let mut inner = rows.clone().group(STRETCH, Expr::Case(labels, None));
    inner.filters.extend(start.zip(end).map(|(start, end)| clock.holds(Span { start, end })));
    let inner = values.into_iter().fold(inner, |plan, (name, expr)| plan.output(name, expr, Unit::Plain));
    match by {
        Some(by) => {
            let outer = inner.group(GROUP, by.expr.clone()).then().filter(Expr::field(STRETCH).present());
            outer.group(&by.name, Expr::field(GROUP))
        }
        None => inner.then(),
    }
}

pub fn cell(value: &str, stretch: &Stretch) -> Expr {
    Expr::field(value).max().only_where(&Expr::field(STRETCH).equals(stretch.label.as_str()))
}

impl Track {
    pub fn new(study: &Study, clock: &Clock, periods: &Periods, measure: Measure) -> Self {
        Self {
            rows: study.plan(),
            clock: clock.clone(),
            periods: periods.clone(),
            measure,
            scope: String::new(),
            cases: study.count(),
            nouns: study.nouns(),
            more_is_better: None,
            is_regular: study.is_regular(),
            is_seasonal: false,
        }
    }

    /// What is measured, as the subject of a sentence.
    pub fn subject(&self) -> String {
        format!("{} {}", with_article(&self.measure.name), self.scope).trim_end().to_owned()
    }

    pub fn is_total(&self) -> bool {
        is_total(&self.measure.expr)
    }

    /// Do the groups' values add up to that of the whole, as with a total or a stock?
    pub fn has_parts(&self) -> bool {
        let moments = self.clock.expr.clone().count_distinct();
        self.is_total() || matches!(&self.measure.expr, Expr::Arithmetic(_, _, per) if **per == moments)
    }

    /// Totals for each day, so that a short month is no dip.
    pub fn daily(&self, mut points: Vec<Point>) -> Vec<Point> {
        if self.is_total() && self.clock.finest() == Some(Grain::Day) {
            points.iter_mut().zip(&self.periods.whole).for_each(|(point, days)| point.sum /= days.length() as f64);
        }
        points
    }

    /// Is a rise, or a fall, for the worse? None where the measure's name does not say.
    pub fn is_worse(&self, rose: bool) -> Option<bool> {
        self.more_is_better.map(|better| better != rose)
    }

    pub fn stretch(&self, span: Span) -> Stretch {
        Stretch::of(&self.clock, span)
    }

    /// One row for each period, partial ones included.
    pub fn by_period(&self, by: Option<&Split>) -> Plan {
        let ((name, key), within) = (self.clock.key(self.periods.grain), self.periods.within);
        let is_narrowed = self.clock.has_strays || within != self.clock.covered;
        let dated = if is_narrowed { self.clock.holds(within) } else { self.clock.expr.clone().present() };
        let mut plan = self.rows.clone().filter(dated).group(name, key);
        if let Some(by) = by {
            plan = plan.group(&by.name, by.expr.clone());
        }
        plan = plan.output(&self.measure.name, self.measure.expr.clone(), self.measure.unit.clone());
        let is_weighed = !self.is_total() && !self.is_regular && self.nouns != self.measure.name;
        if is_weighed { plan.output(&self.nouns, self.cases.clone(), Unit::Count) } else { plan }
    }

    /// The whole periods of the evidence of [`Self::by_period`], with no split.
    pub fn points(&self, series: &Evidence) -> Vec<Point> {
        let empty = Point { weight: f64::from(self.is_total() && !self.is_regular), sum: 0.0 };
        let mut points = vec![empty; self.periods.whole.len()];
        for (row, cells) in series.rows.iter().enumerate() {
            let place = self.clock.tick_of(&cells[0]).and_then(|tick| self.periods.place(tick));
            if let Some((place, value)) = place.zip(series.number(row, &self.measure.name)) {
                let weight = series.number(row, &self.nouns).filter(|_| !self.is_total()).unwrap_or(1.0);
                points[place] = Point { weight, sum: value * weight };
            }
        }
        points
    }

    /// A line through the evidence of [`Self::by_period`], with the periods of `highlight` picked out.
    pub fn chart(&self, series: &Evidence, by: Option<&Split>, title: String, highlight: Option<Span>) -> Chart {
        let keys = |spans: &[Span]| -> Vec<String> {
            let is_in = |tick: i64| {
                let period = self.periods.place(tick).map(|at| self.periods.whole[at]);
                spans.iter().any(|span| span.overlap(period.unwrap_or(Span { start: tick, end: tick + 1 })).is_some())
            };
            let keys = series.rows.iter().map(|row| &row[0]).filter(|key| self.clock.tick_of(key).is_some_and(is_in));
            itertools::Itertools::dedup(keys).map(Value::to_string).collect()
        };
        Chart {
            series: by.map(|by| by.name.clone()),
            highlight: keys(highlight.as_slice()),
            partial: keys(&self.periods.partial),
            ..Chart::new(ChartKind::Line, &series.id, capitalised(&title), &series.columns[0], &self.measure.name)
        }
    }

    /// A plan over one row for each group, which holds the [`Stretch::value`] and the [`Stretch::cases`] of both.
    pub fn pivot(&self, pair: &Pair, by: Option<&Split>) -> Plan {
        let values = vec![(VALUE.into(), self.measure.expr.clone()), (CASES.into(), self.cases.clone())];
        let mut plan = pivot(&self.rows, &self.clock, &[&pair.earlier, &pair.later], by, values);
        for stretch in [&pair.earlier, &pair.later] {
            let value = match (self.is_total(), stretch.per) {
                (false, _) => cell(VALUE, stretch),
                (true, Some((periods, _))) if periods != 1.0 => cell(VALUE, stretch).or_else(0) / periods,
                (true, _) => cell(VALUE, stretch).or_else(0),
            };
            let cases = cell(CASES, stretch).or_else(0);
            plan = plan.output(&stretch.label, value, Unit::Plain).output(stretch.name_of_cases(), cases, Unit::Plain);
        }
        by.into_iter().fold(plan.then(), |plan, by| plan.output(&by.name, Expr::field(&by.name), Unit::Label))
    }

    /// The measure in both stretches, under their labels, with its [`DIFFERENCE`] and its relative [`CHANGE`].
    pub fn compare(&self, pair: &Pair, by: Option<&Split>) -> Plan {
        let (unit, earlier, later) = (&self.measure.unit, pair.earlier.value(), pair.later.value());
        let plan = (self.pivot(pair, by).output(&pair.earlier.label, earlier.clone(), unit.clone()))
            .output(&pair.later.label, later.clone(), unit.clone())
            .output(DIFFERENCE, pair.difference(), unit.of_a_difference())
            .output(CHANGE, relative_change(earlier, later), Unit::Share);
        by.into_iter().fold(plan, |plan, by| plan.ascending(Expr::field(&by.name)))
    }
}

impl Pair {
    pub fn difference(&self) -> Expr {
        self.later.value() - self.earlier.value()
    }
}

/// Null unless `earlier` is positive, as a percentage of a loss misleads.
pub fn relative_change(earlier: Expr, later: Expr) -> Expr {
    Expr::Case(vec![(earlier.clone().above(0), later / earlier - 1)], None)
}

impl Stretch {
    pub fn of(clock: &Clock, span: Span) -> Self {
        Self { label: clock.name(span), during: clock.during(span), spans: vec![span], per: None }
    }

    /// Its measure, in a plan from [`Track::pivot`].
    pub fn value(&self) -> Expr {
        Expr::field(&self.label)
    }

    pub fn cases(&self) -> Expr {
        Expr::field(self.name_of_cases())
    }

    fn name_of_cases(&self) -> String {
        format!("{CASES} {}", self.during)
    }
}

impl Split {
    pub fn of(dimension: &Dimension) -> Self {
        Self::new(&dimension.name, dimension.expr.clone())
    }

    pub fn new(name: &str, expr: Expr) -> Self {
        // A result cannot hold two columns of one name.
        let is_taken = [DIFFERENCE, CHANGE, "day", "week", "month", "quarter", "year"].contains(&name);
        Self { name: if is_taken { format!("{name} group") } else { name.to_owned() }, expr }
    }

    /// One of its groups at the start of a sentence: `By country, Germany`.
    pub fn introduce(&self, value: &Value) -> String {
        let group = self.group(value);
        capitalised(&if group.contains(&self.name) { group } else { format!("by {}, {group}", self.name) })
    }

    /// One of its groups, as it can follow `for`. A word stands alone, and a code needs the column's name.
    pub fn group(&self, value: &Value) -> String {
        match value {
            Value::Null => format!("rows with no {}", self.name),
            Value::Text(_) | Value::Bool(_) if names::is_yes(value) || names::is_no(value) => {
                format!("the group where {} is {}", self.name, if names::is_yes(value) { "yes" } else { "no" })
            }
            Value::Text(text) if is_telling(text) => text.clone(),
            _ => format!("{} {value}", self.name),
        }
    }
}
