//! Answers with the gap between two sides, or the change from each period to the next.

use std::sync::Arc;

use vouch_evidence::{Evidence, Sentence, say};
use vouch_query::calendar::Period;
use vouch_query::plan::{Function, Grain, Order, Part, Window};
use vouch_query::{Expr, Plan, Unit};

use super::grouped::Grouped;
use super::summary::article;
use super::{Answered, Answering, is_partial};
use crate::question::{Clock, Gauge, Intent, Kind, Span, Test, header};

/// The days from one working day to the next, over a weekend with a holiday.
const LONG_WEEKEND: i64 = 4;

/// The unit of the difference of two figures.
fn unit_of_gap(unit: &Unit) -> Unit {
    if *unit == Unit::Share { Unit::Points } else { unit.clone() }
}

/// The change as a share of the size of what went before.
fn growth(before: Expr, after: Expr) -> Expr {
    (after - before.clone()) / before.call(Function::Abs)
}

impl Answering<'_> {
    pub(super) fn gap(&mut self) -> Answered {
        let question = self.question;
        let (sides, measure) = (self.like_for_like()?, &question.measures[0]);
        let each = [0, 1].map(|at| {
            let mut grouped = question.grouped_by(question.rows().filter(sides[at].expr()), &question.groups);
            let side = grouped.output("side", ["first", "second"][at].into(), Unit::Label);
            (grouped, side)
        });
        let ((first, side), (second, _)) = (&each[0], &each[1]);
        let mut gap = first.regrouped(first.keys.len());
        gap.plan.input = Plan::stack(vec![first.plan.clone(), second.plan.clone()]).input;
        let [a, b] = ["first", "second"].map(|which| {
            let value = Expr::field(&first.measures[0]).max().only_where(&Expr::field(side).equals(which));
            if !question.groups.is_empty() && (measure.adds_up() || measure.is_count()) {
                value.or_else(0)
            } else {
                value
            }
        });
        let names = [0, 1].map(|at| gap.output(&header(&sides[at].label()), [&a, &b][at].clone(), measure.unit()));
        let (column, what) = match question.intent {
            Intent::Ratio => (gap.output("ratio", a / b, Unit::Plain), "ratio"),
            Intent::Change(gauge) => {
                let change = gap.output("change", b.clone() - a.clone(), unit_of_gap(&measure.unit()));
                let growth = gap.output("growth", growth(a, b), Unit::Share);
                if gauge == Gauge::Percent { (growth, "growth") } else { (change, "change") }
            }
            _ => (gap.output("difference", a - b, unit_of_gap(&measure.unit())), "difference"),
        };
        gap.measures = vec![column.clone()];
        let (from, to) = (sides[0].label(), sides[1].label());
        let name = match question.intent {
            Intent::Change(_) => format!("{what} in {} from {from} to {to}", self.measure_name()),
            _ => format!("{what} in {} between {from} and {to}", self.measure_name()),
        };
        if sides.iter().any(Test::is_about_time)
            && sides.iter().any(|side| !matches!(side, Test::During(clock, _) if clock.year.is_none()))
        {
            self.check_gaps()?;
        }
        if let Some(rank) = question.rank {
            return self.ranking(gap, &column, &name, rank);
        }
        gap.plan.order = vec![Order { by: Expr::field(&column), descending: true }];
        let mut drafted = self.draft(&gap.plan)?;
        let table = Arc::clone(&drafted.table);
        if names
            .iter()
            .any(|name| (0..table.rows.len()).all(|row| table.number(row, name).is_none_or(|value| value == 0.0)))
        {
            self.check_gaps()?;
        }
        drafted.chart = gap.chart(&table, question.chart, &name);
        drafted.sentences = vec![match gap.keys.is_empty() {
            true => self.gap_sentence(&table, &sides, &names, &column),
            false => self.by_group(&gap, &table, &[], &name, &column),
        }];
        Ok(drafted)
    }

    /// The two sides. A period that is not over is set against the same days of the earlier one.
    fn like_for_like(&mut self) -> Answered<Vec<Test>> {
        let sides = self.question.sides.clone();
        let [Test::During(clock, Span::In(first)), Test::During(_, Span::In(last))] = &sides[..] else {
            return Ok(sides);
        };
        let is_cut =
            |covered: &Period| first.start < last.start && covered.end < last.end && is_partial(*last, *covered);
        let Some(covered) = self.covered(clock)?.filter(is_cut) else { return Ok(sides) };
        let last = last.through(covered.last_day());
        Ok([last.same_days_of(*first), last].map(|period| Test::During(clock.clone(), Span::In(period))).into())
    }

    fn gap_sentence(&self, table: &Evidence, sides: &[Test], names: &[String; 2], column: &str) -> Sentence {
        let name = self.measure_name();
        let subject = say!("{}{}{}", article(&name), &name, self.question.scope(false));
        let at = |side: usize| match &sides[side] {
            Test::During(_, Span::In(period)) if period.grain().is_some() => {
                say!("{} {}", table.figure(0, &names[side]), period.during())
            }
            other => say!("{} for {}", table.figure(0, &names[side]), other.label()),
        };
        if let Some(side) = (0..2).find(|side| table.value(0, &names[*side]).is_null()) {
            return say!("There is no {} for {} to compare.", name, sides[side].label());
        }
        let verb = self.verb(&name);
        match (&self.question.intent, table.number(0, column)) {
            (Intent::Change(_), _) => {
                let by = if *table.unit("change") == Unit::Points || table.number(0, "growth").is_none() {
                    table.magnitude(0, "change")
                } else {
                    say!("{} ({})", table.magnitude(0, "growth"), table.magnitude(0, "change"))
                };
                match table.number(0, "change").unwrap_or(0.0) {
                    0.0 => say!("{} {} {} and {}.", subject, verb, at(0), at(1)),
                    ..0.0 => say!("{} fell by {}, from {} to {}.", subject, by, at(0), at(1)),
                    _ => say!("{} rose by {}, from {} to {}.", subject, by, at(0), at(1)),
                }
            }
            (Intent::Ratio, Some(_)) => {
                say!("{} {} {} and {}, a ratio of {}.", subject, verb, at(0), at(1), table.figure(0, column))
            }
            (_, Some(_)) => {
                say!("{} {} {} and {}, a difference of {}.", subject, verb, at(0), at(1), table.magnitude(0, column))
            }
            (_, None) => say!("{} {} {} and {}.", subject, verb, at(0), at(1)),
        }
    }

    pub(super) fn steps(&mut self, gauge: Gauge) -> Answered {
        let question = self.question;
        let series = question.grouped();
        let (period, others) = (&series.keys[series.keys.len() - 1], &series.keys[..series.keys.len() - 1]);
        let (Kind::Period(grain), Some(clock)) = (period.field.kind, &period.field.clock) else {
            return self.summary();
        };
        let (time, value) = (Expr::field(&period.columns[period.columns.len() - 1]), Expr::field(&series.measures[0]));
        let partition: Vec<Expr> = others.iter().flat_map(|key| key.columns.iter().map(Expr::field)).collect();
        let before = |expr: &Expr| {
            expr.clone().over(Window::Lag(1), partition.clone(), vec![Order { by: time.clone(), descending: false }])
        };
        // Years are numbers in a result, and other periods dates.
        let is_year = grain == Grain::Year;
        let start = |period: Period| {
            if is_year { Expr::from(chrono::Datelike::year(&period.start)) } else { period.start.into() }
        };
        // A change is taken only between two whole periods that follow each other.
        let mut is_fair = vec![match is_year {
            true if clock.year.is_some() => before(&time).present(),
            true => (time.clone() - before(&time)).equals(1),
            false if self.skips_weekends(clock, grain)? => before(&time).days_until(time.clone()).at_most(LONG_WEEKEND),
            false => before(&time).days_until(time.clone()).below(1.5 * grain.days()),
        }];
        let asked = question.span().map(|(_, span)| span.period());
        if let Some(covered) = self.covered(clock)?.and_then(|covered| covered.overlap(asked.unwrap_or(covered))) {
            let [first, last] = [covered.start, covered.last_day()].map(|day| Period::of(grain, day));
            is_fair.extend(is_partial(first, covered).then(|| before(&time).above(start(first))));
            is_fair.extend(is_partial(last, covered).then(|| time.clone().below(start(last))));
        }
        let fair = |expr: Expr| Expr::Case(vec![(Expr::All(is_fair.clone()), expr)], None);
        let mut steps = series.relisted();
        steps.plan.filters.push(time.clone().present());
        let change =
            steps.output("change", fair(value.clone() - before(&value)), unit_of_gap(&question.measures[0].unit()));
        let growth = steps.output("growth", fair(growth(before(&value), value.clone())), Unit::Share);
        let (column, what) = if gauge == Gauge::Percent { (growth, "growth") } else { (change, "change") };
        let name = format!("{0}-over-{0} {what} in {1}", grain.name(), self.measure_name());
        steps.measures = vec![column.clone()];
        match question.rank {
            Some(rank) if others.is_empty() => self.ranking(steps.relisted(), &column, &name, rank),
            Some(rank) => {
                let mut means = steps.regrouped(others.len());
                let unit =
                    if gauge == Gauge::Percent { Unit::Share } else { unit_of_gap(&question.measures[0].unit()) };
                let mean = means.output(&format!("average_{what}"), Expr::field(&column).mean(), unit);
                self.ranking(means, &mean, &format!("average {name}"), rank)
            }
            None => self.series(steps, &name),
        }
    }

    /// In a table of working days, the day before Monday is Friday.
    fn skips_weekends(&mut self, clock: &Clock, grain: Grain) -> Answered<bool> {
        if grain != Grain::Day {
            return Ok(false);
        }
        let plan = Plan::table(&self.question.table).filter(clock.moment.clone().part(Part::Weekday).above(5));
        let found = self.run("Count the rows on weekends", &plan.output("rows", Expr::count_rows(), Unit::Count))?;
        Ok(found.number(0, "rows") == Some(0.0))
    }

    pub(super) fn running_total(&mut self) -> Answered {
        let series = self.question.grouped();
        let (times, others): (Vec<_>, Vec<_>) = series.keys.iter().partition(|key| key.field.is_time());
        let last_columns = |keys: Vec<&super::grouped::Key>| {
            keys.iter().map(|key| Expr::field(&key.columns[key.columns.len() - 1])).collect::<Vec<_>>()
        };
        let order = last_columns(times).into_iter().map(|by| Order { by, descending: false }).collect();
        let total = Expr::field(&series.measures[0]).over(Window::Sum, last_columns(others), order);
        let mut running = series.relisted();
        running.measures = vec![running.output("running_total", total, self.question.measures[0].unit())];
        self.series(running, &format!("running {}", self.measure_name()))
    }

    fn series(&mut self, mut series: Grouped, name: &str) -> Answered {
        series.plan.order = series.key_order(false);
        let mut drafted = self.draft(&series.plan)?;
        let table = Arc::clone(&drafted.table);
        drafted.chart = series.chart(&table, self.question.chart, name);
        let (_, caveat) = self.mark_partial(&series, &mut drafted)?;
        drafted.sentences =
            [self.by_group(&series, &table, &[], name, &series.measures[0])].into_iter().chain(caveat).collect();
        Ok(drafted)
    }
}
