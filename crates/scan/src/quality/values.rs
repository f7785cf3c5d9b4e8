//! Values that cannot be right: a code that stands for "unknown", a zero among sizes, an end before its start.

use itertools::Itertools;
use vouch_evidence::{Querier, say};
use vouch_query::names::WordList;
use vouch_query::roles::codes::{Code, Extremes, FEWEST_VALUES, SIGNED, extremes};
use vouch_query::{Expr, Unit};

use super::{Fault, affected, how_many, lead};
use crate::series::track::with_article;
use crate::study::{Measure, Nature, roundest};
use crate::{Lead, Pattern, Proved, Study};

const NEVER_NEGATIVE: WordList = WordList("age price weight height length width distance speed duration salary");

/// A measure that is negative more often than this is meant to be, whatever its name.
const RARELY: f64 = 0.05;

/// A fault changes a conclusion when it moves the mean of an important measure by this share.
const DECISIVE_SHIFT: f64 = 0.1;
const IMPORTANT: f64 = 0.6;

/// A value this many times the next below it was mistyped, or made up.
const WILD: f64 = 20.0;

const WITH: &str = "with them";
const WITHOUT: &str = "without them";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    Negative,
    Placeholder(Code),
    /// A few zeros far below all other values.
    Zero,
    /// From this value up.
    Beyond(f64),
}

#[derive(Clone, Debug)]
pub struct Suspect {
    /// A place in the study's measures.
    measure: usize,
    flaw: Flaw,
}

fn has_stray_zeros(values: &[f64], [(low, next_low, lows), _]: Extremes) -> bool {
    let mean = || values.iter().filter(|value| !value.is_nan()).sum::<f64>() / values.len() as f64;
    low == 0.0 && (lows as f64) < RARELY * values.len() as f64 && next_low > 0.25 * mean()
}

impl Flaw {
    fn of(study: &Study, measure: &Measure) -> Option<Self> {
        let negative = measure.values.iter().filter(|value| **value < 0.0).count() as f64 / study.rows as f64;
        if measure.is_duration() {
            // What comes before its due date is only early.
            return (negative > 0.0 && !measure.is_named(WordList("past late overdue delay")))
                .then_some(Self::Negative);
        }
        let [column] = &measure.columns[..] else { return None };
        let column = study.table.column(column)?;
        let has_many = column.stats.as_ref()?.distinct >= FEWEST_VALUES;
        let is_impossible = negative > 0.0 && negative < RARELY && measure.is_named(NEVER_NEGATIVE);
        let may_be_zero = measure.nature != Nature::Level || matches!(measure.unit, Unit::Share | Unit::Percent);
        let ends = extremes(&measure.values);
        match Code::among(&measure.values, ends, column) {
            Some(code) => Some(Self::Placeholder(code)),
            None if !has_many => None,
            None if !may_be_zero && has_stray_zeros(&measure.values, ends) => Some(Self::Zero),
            None => (is_impossible && !measure.is_named(SIGNED)).then_some(Self::Negative),
        }
    }

    fn marks(self, value: f64) -> bool {
        match self {
            Self::Negative => value < 0.0,
            Self::Placeholder(code) => code.marks(value),
            Self::Zero => value == 0.0,
            Self::Beyond(limit) => value >= limit,
        }
    }

    fn count(self, measure: &Measure) -> usize {
        measure.values.iter().filter(|value| self.marks(**value)).count()
    }

    /// By what share the values with this flaw move the measure's mean.
    fn shift(self, measure: &Measure) -> f64 {
        let mean = |keep: &dyn Fn(f64) -> bool| {
            let kept = measure.values.iter().filter(|value| !value.is_nan() && keep(**value));
            let (sum, rows) = kept.fold((0.0, 0.0), |(sum, rows), value| (sum + value, rows + 1.0));
            sum / rows
        };
        (mean(&|_| true) / mean(&|value| !self.marks(value)) - 1.0).abs()
    }

    /// A code is never a value, so it is left out unless it is too rare to matter. A zero may be real.
    fn distorts(self, measure: &Measure) -> bool {
        match self {
            Self::Zero => {
                let [(_, next, _), (most, ..)] = extremes(&measure.values);
                next > most - next
            }
            Self::Placeholder(_) if 100 * self.count(measure) >= measure.values.len() => true,
            _ => self.shift(measure) >= DECISIVE_SHIFT,
        }
    }

    fn condition(self, value: Expr) -> Expr {
        match self {
            Self::Negative => value.below(0),
            Self::Placeholder(code) if !code.is_several() => value.equals(code.0),
            Self::Zero => value.equals(0.0),
            Self::Placeholder(Code(limit)) | Self::Beyond(limit) => value.at_least(limit),
        }
    }

    fn state(self) -> String {
        match self {
            Self::Negative => "negative".into(),
            Self::Placeholder(code) if !code.is_several() => format!("exactly {code}"),
            Self::Zero => "exactly 0".into(),
            Self::Placeholder(Code(limit)) | Self::Beyond(limit) => {
                format!("{} or more", crate::words::exactly(limit, &Unit::Plain))
            }
        }
    }
}

impl Study {
    /// Keeps codes and wild values out of the averages that they would distort. A question about one measure
    /// is answered as the data stands.
    pub(crate) fn set_aside_unreal_values(&mut self) {
        for at in (0..self.measures.len()).filter(|_| !self.focus.is_exclusive) {
            let measure = &self.measures[at];
            let flaw = || match Flaw::of(self, measure) {
                Some(flaw @ (Flaw::Placeholder(_) | Flaw::Zero)) if measure.nature == Nature::Level => Some(flaw),
                Some(flaw @ Flaw::Placeholder(code)) if code.is_several() => Some(flaw),
                Some(flaw @ Flaw::Negative) if measure.is_duration() => Some(flaw),
                _ if at >= self.targets().len() || measure.is_duration() => None,
                _ => wild_limit(&measure.values).map(Flaw::Beyond).filter(|flaw| {
                    // More than one or two such amounts are a kind of row, and may be the finding.
                    measure.nature == Nature::Level || (!self.frame.is_sample() && flaw.count(measure) <= 2)
                }),
            };
            let is_averaged = matches!(measure.nature, Nature::Level | Nature::Amount | Nature::Duration { .. })
                && !measure.is_binary;
            let Some(flaw) = is_averaged.then(flaw).flatten().filter(|flaw| flaw.distorts(measure)) else {
                continue;
            };
            self.left_out.push(format!(
                "Averages and comparisons of {} leave out the values that are {}.",
                measure.name,
                flaw.state()
            ));
            // A row with no score is in no comparison. Its value stays, for the search for anomalies.
            let Measure { unreal, expr, scores, values, variable, .. } = &mut self.measures[at];
            *unreal = Some(flaw.condition(expr.clone()));
            if let Some(by) = self
                .dimensions
                .iter_mut()
                .find(|by| by.id == variable.id && matches!(flaw, Flaw::Placeholder(_) | Flaw::Zero))
            {
                let real = values.iter().map(|&value| if flaw.marks(value) { f64::NAN } else { value }).collect_vec();
                by.cut_anew(Expr::Case(vec![(!flaw.condition(expr.clone()), expr.clone())], None), &real);
            }
            scores.iter_mut().zip(values).filter(|row| flaw.marks(*row.1)).for_each(|row| *row.0 = f64::NAN);
        }
    }
}

/// A round number in the gap below the few largest values, where those are out of all proportion to the next.
fn wild_limit(values: &[f64]) -> Option<f64> {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let first = known.len().checked_sub(2 + known.len() / 200).filter(|_| known.len() >= 200)?;
    known.select_nth_unstable_by(first, f64::total_cmp);
    let largest = crate::stats::sorted(known[first..].iter().copied());
    let gap = largest.windows(2).find(|pair| pair[0] > 0.0 && pair[1] > WILD * pair[0])?;
    Some(roundest(gap[0], 2.0 * gap[0]))
}

impl Pattern for Suspect {
    fn search(study: &Study) -> Vec<Lead> {
        let suspect = |(at, measure): (usize, &Measure)| {
            let flaw = Flaw::of(study, measure)?;
            let shift = flaw.shift(measure);
            let is_decisive = shift >= DECISIVE_SHIFT && measure.importance >= IMPORTANT;
            Some(lead(is_decisive, 0.2 + shift, Self { measure: at, flaw }).of(measure))
        };
        study.measures.iter().enumerate().filter(|(_, measure)| !measure.is_flag()).filter_map(suspect).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (measure, condition) =
            (&study.measures[self.measure], self.flaw.condition(study.measures[self.measure].expr.clone()));
        // The study's own average may leave these very rows out.
        let mean = if measure.unreal.is_some() { study.mean(measure.expr.clone()) } else { study.average(measure) };
        let name = &measure.name;
        let state = self.flaw.state();
        let reading = match self.flaw {
            Flaw::Negative if measure.columns.len() > 1 => "Their dates are out of order",
            Flaw::Negative | Flaw::Beyond(_) => "That cannot be right",
            Flaw::Placeholder(_) | Flaw::Zero => {
                "That is apart from every other value, and probably stands for “unknown”"
            }
        };
        let plan = (affected(study, &condition).output(WITH, mean.clone(), measure.unit.clone())).output(
            WITHOUT,
            mean.only_where(&!condition),
            measure.unit.clone(),
        );
        let evidence = querier.query(&format!("How often is {name} {state}?"), &plan)?;
        let Some(rows) = how_many(study, &evidence).filter(|_| evidence.number(0, WITHOUT).is_some()) else {
            return Ok(None);
        };
        let (label, with, without) =
            (with_article(&measure.label), evidence.figure(0, WITH), evidence.figure(0, WITHOUT));
        let why_it_matters = match with.to_string() == without.to_string() {
            true => say!("They hardly move {}, but they would top any list of extremes.", label),
            false => say!("{} is {} with them and {} without.", label, with, without),
        };
        Ok(Fault {
            columns: measure.columns.clone(),
            hypothesis: format!("Some values of {name} are not real."),
            headline: say!("{} is {} for {}.", name, &state, rows),
            explanation: say!("{}.", reading),
            why_it_matters,
            action: format!("Correct the {} whose {name} is {state}, or treat it as missing.", study.nouns()),
        }
        .into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_zeros_are_strays_only_far_below_the_other_values() {
        let strays_from = |least: i32| {
            let values = (0..200).map(|at| f64::from(least + at % 60)).chain([0.0, f64::NAN, 0.0]).collect_vec();
            has_stray_zeros(&values, extremes(&values))
        };
        assert_eq!([18, 1].map(strays_from), [true, false]);
    }
}
