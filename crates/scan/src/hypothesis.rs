//! Tests a comparison that the user states, and gives its effect with an interval.

use statrs::distribution::{ContinuousCDF, StudentsT};
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Outcome, Querier, QueryFailed, Sentence, say};
use vouch_query::plan::{Aggregate, Function};
use vouch_query::{Direction, Expr, Measure, Unit};

use crate::contrast::{Challenge, Split};
use crate::study::Variable;
use crate::study::evaluate::evaluate;
use crate::{Study, words};

/// With fewer independent rows than this on a side, its spread is a guess.
const LEAST_ROWS: f64 = 3.0;

/// That a measure is higher, or lower, in one set of rows than in another. The study's filters hold for both.
#[derive(Clone, Debug)]
pub struct Supposition {
    pub measure: Measure,
    /// The measure in one row, which is 1 or 0 for a rate. None for a count.
    pub value: Option<Expr>,
    /// Each set's condition and its name.
    pub sets: [(Expr, String); 2],
    /// `Rose` where the first is said to be higher. None where they are only said to differ.
    pub direction: Option<Direction>,
}

impl Supposition {
    /// The outcome rests on the 95% interval alone. There is no finding where a set is too small to have one.
    pub fn test(
        &self,
        study: &Study,
        querier: &mut dyn Querier,
    ) -> Result<(Outcome, Option<FindingDraft>), QueryFailed> {
        let [(first, first_name), (second, second_name)] = &self.sets;
        let is_total = matches!(
            self.measure.expr,
            Expr::Aggregate { function: Aggregate::Sum | Aggregate::Count | Aggregate::CountDistinct, .. }
        );
        let is_rate = !is_total && matches!(self.value, Some(Expr::Case(..)));
        let (name, estimate) = match &self.value {
            Some(value) if !is_total => (self.measure.name.replace("median", "average"), study.mean(value.clone())),
            _ => (self.measure.name.clone(), self.measure.expr.clone()),
        };
        let (column, unit) = (words::column(&name), self.measure.unit.clone());
        let set = Expr::Case(
            vec![(first.clone(), first_name.as_str().into()), (second.clone(), second_name.as_str().into())],
            None,
        );
        let mut sets = study.plan().filter(Expr::Any(vec![first.clone(), second.clone()])).group("group", set);
        sets.filters.extend(self.value.clone().map(Expr::present));
        let sets = (sets.output(&column, estimate, unit.clone())).output("cases", study.count(), Unit::Count).output(
            "squared_error",
            self.squared_error(study, is_total, is_rate),
            Unit::Plain,
        );
        let each = querier.query(&format!("What is the {name} for {first_name} and for {second_name}?"), &sets)?;
        let rows = [first_name, second_name].map(|name| each.row_where("group", &name.as_str().into()));
        let [Some(first_row), Some(second_row)] = rows else { return Ok((Outcome::Inconclusive, None)) };
        let deflation = self.deflation(study);
        let fewest = [first_row, second_row]
            .map(|row| each.number(row, "cases").unwrap_or(0.0))
            .into_iter()
            .fold(f64::INFINITY, f64::min)
            / deflation;
        let Some(student) = StudentsT::new(0.0, 1.0, (fewest - 1.0).min(1e4)).ok().filter(|_| fewest >= LEAST_ROWS)
        else {
            return Ok((Outcome::Inconclusive, None));
        };

        let of_set = |name: &String| Expr::field(&column).max().only_where(&Expr::field("group").equals(name.as_str()));
        let difference = of_set(first_name) - of_set(second_name);
        let reach = (student.inverse_cdf(0.975) * deflation.sqrt() * 1e3).round() / 1e3;
        let margin = Expr::field("squared_error").sum().call(Function::Sqrt) * reach;
        let gap_unit = if unit == Unit::Share { Unit::Points } else { unit };
        let interval = (sets.then().output("difference", difference.clone(), gap_unit.clone()))
            .output("interval_from", difference.clone() - margin.clone(), gap_unit.clone())
            .output("interval_to", difference + margin, gap_unit);
        let gap = querier.query("How large is the difference, and how sure is it?", &interval)?;
        let (Some(low), Some(high)) = (gap.number(0, "interval_from"), gap.number(0, "interval_to")) else {
            return Ok((Outcome::Inconclusive, None));
        };
        let outcome = match self.direction {
            _ if low <= 0.0 && high >= 0.0 => Outcome::Inconclusive,
            Some(direction) if (direction == Direction::Rose) != (low > 0.0) => Outcome::Contradicted,
            _ => Outcome::Supported,
        };

        let [here, there] = [first_row, second_row].map(|row| each.figure(row, &column));
        let [first_cases, second_cases] = [first_row, second_row].map(|row| each.figure(row, "cases"));
        let verb = if is_total && vouch_query::names::is_plural(&name) { "are" } else { "is" };
        let headline =
            say!("The {} {} {} for {}, against {} for {}.", &name, verb, here, first_name, there, second_name);
        let [difference, from, to] = ["difference", "interval_from", "interval_to"].map(|column| gap.figure(0, column));
        let mut explanation = vec![
            say!("The difference is {}, with a {} interval from {} to {}.", difference, "95%", from, to),
            say!("It rests on {} and {} {}.", first_cases, second_cases, study.nouns()),
        ];
        explanation.extend(self.challenge(study).filter(|_| outcome != Outcome::Inconclusive && !is_total));
        let why_it_matters = match outcome {
            Outcome::Supported => {
                say!("The whole interval lies on the side supposed, so chance is an unlikely reason for the gap.")
            }
            Outcome::Contradicted => say!(
                "The whole interval lies on the other side, so a plan that assumes this should be looked at again."
            ),
            _ => say!(
                "The interval includes no difference at all, so these data cannot tell {} from {}.",
                first_name,
                second_name
            ),
        };
        let method = match (is_total, is_rate) {
            (true, _) => "95% interval for a difference of totals",
            (_, true) => "95% interval for a difference of rates",
            _ => "Welch's 95% interval for a difference of means",
        };
        let columns = self.value.iter().chain([first, second]).flat_map(Expr::source_columns).map(|at| at.column);
        let rest = Finding {
            kind: Kind::Gap,
            columns: itertools::Itertools::unique(columns).collect(),
            test: Some(if deflation > 1.1 {
                format!("{method}, widened for rows that belong together")
            } else {
                method.into()
            }),
            chart: Some(Chart::new(ChartKind::Bar, &each.id, words::capitalised(&name), "group", &column)),
            ..Finding::default()
        };
        Ok((outcome, Some(FindingDraft { headline, explanation, why_it_matters, rest })))
    }

    /// Of one set's estimate. A rate gets one more event and one more non-event, so that 0 of 10 is not certain.
    fn squared_error(&self, study: &Study, is_total: bool, is_rate: bool) -> Expr {
        let Some(value) = self.value.clone() else { return self.measure.expr.clone() };
        let square = value.clone().call(Function::ToNumber) * value.clone();
        if is_total {
            study.total(square)
        } else if is_rate {
            let rate = (study.total(value) + 1) / (study.count() + 2);
            rate.clone() * (Expr::from(1) - rate) / (study.count() + 2)
        } else {
            let deviation = value.aggregate(Aggregate::StandardDeviation);
            deviation.clone() * deviation / Expr::count_rows()
        }
    }

    fn variable<'a>(study: &'a Study, expr: &Expr) -> Option<&'a Variable> {
        let sources = expr.source_columns();
        study
            .variables
            .iter()
            .find(|variable| sources.first().is_some_and(|at| variable.sources == std::slice::from_ref(at)))
    }

    fn deflation(&self, study: &Study) -> f64 {
        let target = self.value.as_ref().and_then(|value| Self::variable(study, value));
        let by = Self::variable(study, &self.sets[0].0);
        by.map_or(1.0, |by| target.map_or_else(|| study.deflation_of_counts(by), |target| study.deflation(target, by)))
    }

    /// Whether the other columns explain the difference away.
    fn challenge(&self, study: &Study) -> Option<Sentence> {
        let measured = Self::variable(study, self.value.as_ref()?)?;
        let target = study.targets().iter().position(|target| target.id == measured.id)?;
        let by = study.dimension_of(Self::variable(study, &self.sets[0].0)?.id)?;
        let (first, second) = (evaluate(&self.sets[0].0, &study.cases)?, evaluate(&self.sets[1].0, &study.cases)?);
        let sides = first
            .into_iter()
            .zip(second)
            .map(|(first, second)| (first == 1.0 || second == 1.0).then_some(first == 1.0));
        let challenge =
            Challenge::make(&Split::new(study, target, sides), &study.contrasts().breakdowns[target], by, 0.0);
        Some(challenge.map_or_else(|| say!("It rests on a few extreme values."), |challenge| challenge.outcome(study)))
    }
}
