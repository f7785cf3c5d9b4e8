//! Tests a comparison that the user states, and gives its effect with an interval.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Outcome, Querier, QueryFailed, Sentence, say};
use vouch_query::plan::{Aggregate, Function};
use vouch_query::{ColumnRef, Expr, Measure, Plan, Supposed, Unit, Value, names};

use crate::contrast::{Challenge, Split};
use crate::study::Variable;
use crate::study::evaluate::evaluate;
use crate::{Study, stats, words};

/// With fewer independent rows than this on a side, its spread is a guess.
const LEAST_ROWS: f64 = 3.0;
/// Two figures are as good as the same when the whole interval of their difference is within this share of each.
const ALIKE: f64 = 0.1;
/// The most groups that are put in order.
const MOST_RANKED: u64 = 100;

/// That a measure is higher, lower or the same in one set of rows as in another. The study's filters hold for both.
#[derive(Clone, Debug)]
pub struct Supposition {
    pub measure: Measure,
    /// The measure in one row, which is 1 or 0 for a rate. None for a count.
    pub value: Option<Expr>,
    /// Where the measure is a ratio of totals, what `value` is set against.
    pub per: Option<Expr>,
    pub supposed: Supposed,
}

impl Supposition {
    /// The groups that are large enough to compare, the one that best fits what is supposed first.
    pub fn ranked(
        &self,
        study: &Study,
        querier: &mut dyn Querier,
        (key, name): (Expr, &str),
    ) -> Result<Vec<Value>, QueryFailed> {
        let (measure, column) = (self.measure.expr.clone(), words::column(&self.measure.name));
        let groups = self.rows(study).filter(key.clone().present()).group("group", key);
        let groups = groups
            .output(column, measure.clone(), self.measure.unit.clone())
            .having(study.count().at_least(LEAST_ROWS));
        let groups =
            if self.supposed == Supposed::Lower { groups.ascending(measure) } else { groups.descending(measure) };
        let question = format!("What is the {} for each {name}?", self.measure.name);
        Ok(querier.query(&question, &groups.limit(MOST_RANKED))?.rows.iter().map(|row| row[0].clone()).collect())
    }

    /// The outcome rests on the 95% interval alone, which is widened where the sets were picked from several `pairs`.
    /// Each set comes with its name. There is no finding where one is too small to have an interval.
    pub fn test(
        &self,
        study: &Study,
        querier: &mut dyn Querier,
        sets: &[(Expr, String); 2],
        pairs: usize,
    ) -> Result<(Outcome, Option<FindingDraft>), QueryFailed> {
        let [(first, first_name), (second, second_name)] = sets;
        let is_total = matches!(
            self.measure.expr,
            Expr::Aggregate { function: Aggregate::Sum | Aggregate::Count | Aggregate::CountDistinct, .. }
        );
        let is_rate = !is_total && self.measure.unit == Unit::Share && matches!(self.value, Some(Expr::Case(..)));
        let (name, estimate) = (&self.measure.name, self.measure.expr.clone());
        let (column, unit) = (words::column(name), self.measure.unit.clone());
        let set = Expr::Case(
            vec![(first.clone(), first_name.as_str().into()), (second.clone(), second_name.as_str().into())],
            None,
        );
        let jitter = self.jitter(study, first);
        let squared_error = match jitter {
            Some((variance, _)) if is_total => Expr::count_rows() * variance,
            Some((variance, _)) => Expr::from(variance) / Expr::count_rows(),
            None => self.squared_error(study, is_total, is_rate),
        };
        let both = self.rows(study).filter(Expr::Any(vec![first.clone(), second.clone()])).group("group", set);
        let both = (both.output(&column, estimate, unit.clone())).output("cases", study.count(), Unit::Count).output(
            "squared_error",
            squared_error,
            Unit::Plain,
        );
        let each = querier.query(&format!("What is the {name} for {first_name} and for {second_name}?"), &both)?;
        let rows = [first_name, second_name].map(|name| each.row_where("group", &name.as_str().into()));
        let [Some(first_row), Some(second_row)] = rows else { return Ok((Outcome::Inconclusive, None)) };
        let deflation = if jitter.is_some() { 1.0 } else { self.deflation(study, first) };
        let fewest = [first_row, second_row]
            .map(|row| each.number(row, "cases").unwrap_or(0.0))
            .into_iter()
            .fold(f64::INFINITY, f64::min)
            / deflation;
        // A number of rows is no less a number for being small.
        let fewest = if self.value.is_none() { fewest.max(LEAST_ROWS) } else { fewest };
        let fewest = jitter.map_or(fewest, |(_, steps)| steps as f64);
        let Some(student) = StudentsT::new(0.0, 1.0, (fewest - 1.0).min(1e4)).ok().filter(|_| fewest >= LEAST_ROWS)
        else {
            return Ok((Outcome::Inconclusive, None));
        };

        let of_set = |name: &String| Expr::field(&column).max().only_where(&Expr::field("group").equals(name.as_str()));
        let difference = of_set(first_name) - of_set(second_name);
        let reach = (student.inverse_cdf(1.0 - 0.025 / pairs as f64) * deflation.sqrt() * 1e3).round() / 1e3;
        let margin = Expr::field("squared_error").sum().call(Function::Sqrt) * reach;
        let gap_unit = if unit == Unit::Share { Unit::Points } else { unit };
        let interval = (both.then().output("difference", difference.clone(), gap_unit.clone()))
            .output("interval_from", difference.clone() - margin.clone(), gap_unit.clone())
            .output("interval_to", difference + margin, gap_unit);
        let gap = querier.query("How large is the difference, and how sure is it?", &interval)?;
        let (Some(low), Some(high)) = (gap.number(0, "interval_from"), gap.number(0, "interval_to")) else {
            return Ok((Outcome::Inconclusive, None));
        };
        let least = [first_row, second_row].map(|row| each.number(row, &column).unwrap_or(0.0).abs());
        let (differ, are_alike) = (low > 0.0 || high < 0.0, high.max(-low) < ALIKE * least[0].min(least[1]));
        let outcome = match self.supposed {
            Supposed::Same if differ => Outcome::Contradicted,
            Supposed::Same if are_alike => Outcome::Supported,
            _ if !differ => Outcome::Inconclusive,
            Supposed::Higher if high < 0.0 => Outcome::Contradicted,
            Supposed::Lower if low > 0.0 => Outcome::Contradicted,
            _ => Outcome::Supported,
        };

        let [here, there] = [first_row, second_row].map(|row| each.figure(row, &column));
        let [first_cases, second_cases] = [first_row, second_row].map(|row| each.figure(row, "cases"));
        let verb = if names::is_plural(name.split(" per ").next().unwrap_or(name)) && !name.contains(" of ") {
            "are"
        } else {
            "is"
        };
        let headline =
            say!("The {} {} {} for {}, against {} for {}.", name, verb, here, first_name, there, second_name);
        let [difference, from, to] = ["difference", "interval_from", "interval_to"].map(|column| gap.figure(0, column));
        let mut explanation =
            vec![say!("The difference is {}, with a {} interval from {} to {}.", difference, "95%", from, to)];
        if self.value.is_some() {
            explanation.push(match first_cases.to_string() == second_cases.to_string() {
                true => {
                    say!("It rests on {} {} on each side.", first_cases, study.counted(each.number(first_row, "cases")))
                }
                false => say!("It rests on {} and {} {}.", first_cases, second_cases, study.nouns()),
            });
        }
        if differ && self.rests_on_time(study, first) {
            explanation
                .push(say!("Such a count also depends on how long each has had, which may be all that the gap shows."));
        } else if differ && !is_total && self.per.is_none() {
            explanation.extend(self.challenge(study, first, second));
        }
        let why_it_matters = match (outcome, self.supposed) {
            (Outcome::Supported, Supposed::Same) => {
                say!(
                    "The whole interval is small beside either figure, so any gap that there is makes little difference."
                )
            }
            (_, Supposed::Same | Supposed::Different) if differ => {
                say!("The interval leaves out zero, so chance is an unlikely reason for the gap.")
            }
            (Outcome::Supported, _) => {
                say!("The whole interval lies on the side supposed, so chance is an unlikely reason for the gap.")
            }
            (Outcome::Contradicted, _) => say!(
                "The whole interval lies on the other side, so a plan that assumes this should be looked at again."
            ),
            (_, Supposed::Same) => say!("The interval includes no difference at all, and also one that would matter."),
            _ => say!(
                "The interval includes no difference at all, so these data cannot tell {} from {}.",
                first_name,
                second_name
            ),
        };
        let method = match (is_total, is_rate) {
            _ if self.per.is_some() => "95% interval for a difference of ratios, by the delta method",
            _ if jitter.is_some() => "95% interval from the usual step between periods",
            (true, _) => "95% interval for a difference of totals",
            (_, true) => "95% interval for a difference of rates",
            _ => "Welch's 95% interval for a difference of means",
        };
        let widened = [(deflation > 1.1, "rows that belong together"), (pairs > 1, "the choice of the widest pair")];
        let widened = widened.iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason).join(" and for ");
        let columns = self.value.iter().chain(&self.per).chain([first, second]).flat_map(Expr::source_columns);
        let rest = Finding {
            kind: Kind::Gap,
            columns: columns.flat_map(|at| study.columns_behind(at)).unique().collect(),
            test: Some(if widened.is_empty() { method.into() } else { format!("{method}, widened for {widened}") }),
            chart: Some(Chart::new(ChartKind::Bar, &each.id, words::capitalised(name), "group", &column)),
            ..Finding::default()
        };
        Ok((outcome, Some(FindingDraft { headline, explanation, why_it_matters, rest })))
    }

    fn rows(&self, study: &Study) -> Plan {
        self.value.iter().fold(study.plan(), |rows, value| rows.filter(value.clone().present()))
    }

    /// Of one set's estimate. A rate gets one more event and one more non-event, so that 0 of 10 is not certain.
    fn squared_error(&self, study: &Study, is_total: bool, is_rate: bool) -> Expr {
        let Some(value) = self.value.clone() else { return self.measure.expr.clone() };
        let square = value.clone().call(Function::ToNumber) * value.clone();
        if let Some(per) = &self.per {
            // The delta method.
            let (per, ratio) = (per.clone().call(Function::ToNumber), self.measure.expr.clone());
            let [both, whole] = [value * per.clone(), per.clone() * per.clone()].map(|it| study.total(it));
            let scatter = study.total(square) - ratio.clone() * both * 2 + ratio.clone() * ratio * whole;
            scatter / (study.total(per.clone()) * study.total(per))
        } else if is_total {
            study.total(square)
        } else if is_rate {
            let rate = (study.total(value) + 1) / (study.count() + 2);
            rate.clone() * (Expr::from(1) - rate) / (study.count() + 2)
        } else {
            let deviation = value.aggregate(Aggregate::StandardDeviation);
            deviation.clone() * deviation / Expr::count_rows()
        }
    }

    /// Where the same things are measured in each period, two times differ by more than chance when they differ by more
    /// than one period does from the next. This is the variance of that noise, and the number of steps behind it.
    fn jitter(&self, study: &Study, set: &Expr) -> Option<(f64, usize)> {
        let axis = study.times.first().filter(|_| self.per.is_none())?;
        let values = evaluate(self.value.as_ref()?, &study.cases)?;
        let steps = study.successive_rows().into_iter().map(|(a, b)| (values[a] - values[b]).powi(2) / 2.0);
        let is_a_part = |at: &ColumnRef| study.dimensions.iter().any(|by| by.part.is_some() && by.sources.contains(at));
        let (steps, is_of_time) =
            (stats::sorted(steps), set.source_columns().iter().all(|at| axis.sources.contains(at) || is_a_part(at)));
        (is_of_time && !steps.is_empty()).then(|| (steps.iter().sum::<f64>() / steps.len() as f64, steps.len()))
    }

    fn variable<'a>(study: &'a Study, expr: &Expr) -> Option<&'a Variable> {
        let sources = expr.source_columns();
        study
            .variables
            .iter()
            .find(|variable| sources.first().is_some_and(|at| variable.sources == std::slice::from_ref(at)))
    }

    fn deflation(&self, study: &Study, set: &Expr) -> f64 {
        let target = self.value.as_ref().and_then(|value| Self::variable(study, value));
        let by = Self::variable(study, set);
        by.map_or(1.0, |by| target.map_or_else(|| study.deflation_of_counts(by), |target| study.deflation(target, by)))
    }

    /// Is a count of children compared with something that it follows from, such as having left?
    fn rests_on_time(&self, study: &Study, set: &Expr) -> bool {
        let pair = self.value.as_ref().and_then(|value| Self::variable(study, value)).zip(Self::variable(study, set));
        pair.is_some_and(|(a, b)| (a.counts_children || b.counts_children) && study.by_definition(a, b))
    }

    /// Whether the other columns explain the difference away.
    fn challenge(&self, study: &Study, first: &Expr, second: &Expr) -> Option<Sentence> {
        let measured = Self::variable(study, self.value.as_ref()?)?;
        let target = study.targets().iter().position(|target| target.id == measured.id)?;
        let by = study.dimension_of(Self::variable(study, first)?.id)?;
        let (first, second) = (evaluate(first, &study.cases)?, evaluate(second, &study.cases)?);
        let sides = first
            .into_iter()
            .zip(second)
            .map(|(first, second)| (first == 1.0 || second == 1.0).then_some(first == 1.0));
        let challenge =
            Challenge::make(&Split::new(study, target, sides), &study.contrasts().breakdowns[target], by, 0.0);
        Some(challenge.map_or_else(|| say!("It rests on a few extreme values."), |challenge| challenge.outcome(study)))
    }
}
