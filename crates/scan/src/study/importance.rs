//! Chooses what to explain.

use rayon::prelude::*;
use vouch_query::Role;
use vouch_query::names::{self, WordList};

use super::drivers::Drivers;
use super::links::is_money;
use super::{MOST_TARGETS, Measure, Nature, ROWS_COMPARED, Study, Variable};

/// How much the number of rows matters beside the prominence of a column.
const COUNT: f64 = 0.5;
/// What is left to the other measures when a table has an outcome, or the user has named a target.
const BESIDE_AN_OUTCOME: f64 = 0.7;
const BESIDE_A_GOAL: f64 = 0.45;
/// This power puts the lesser measures further behind the main one.
const SHARPNESS: f64 = 1.25;
const SMALL_CHARGE: f64 = 0.5;
/// A main measure with less prominence than this is a guess.
const CLEAR: f64 = 0.52;
/// A flag with this prominence is a result, though nothing says whether it is a good one.
const PLAIN_RESULT: f64 = 0.7;
/// The values of this many measures are weighed, after their names.
const MOST_CANDIDATES: usize = 30;
/// The others rank behind them all.
const UNWEIGHED: f64 = 1e-6;
/// A measure's importance is this power of how likely it is to be the main one, beside the likeliest.
const TRUST_IN_SIGNS: f64 = 0.5;
const OVER_A_PART: f64 = 1.4;
/// Any measure is worth this much, as it may hold the only pattern in the table.
const LEAST_IMPORTANCE: f64 = 0.2;
/// The second measure is no rival to the first at this importance, and level with it at that.
const FAR_BEHIND: f64 = 0.5;
const LEVEL: f64 = 0.9;
/// How many rows there are over time is worth at least this, whatever else the table measures.
const LEAST_COUNT_IMPORTANCE: f64 = 0.55;

/// A name that gives a measure no more prominence than this says little about it.
const UNNAMED: f64 = 0.45;

const WHOLES: WordList = WordList("total all overall persons people");
const RATINGS: WordList = WordList("satisfaction csat nps stars review");
const LEAVING: WordList = WordList("churn attrition exit cancellation renewal retention dropout inactivity");

impl Measure {
    /// Is it `total arrests` or `persons injured`, beside the count of one kind of them?
    fn is_the_whole_of(&self, part: &Self) -> bool {
        let is_a_count = |it: &Self| it.sources.len() == 1 && !it.is_flag() && !is_money(it);
        if !self.is_named(WHOLES) || part.is_named(WHOLES) || !is_a_count(self) || !is_a_count(part) {
            return false;
        }
        let mut rows = part.values.iter().zip(&self.values).take(ROWS_COMPARED).filter(|(a, b)| !(*a + *b).is_nan());
        (part.importance <= UNNAMED || part.terms.last() == self.terms.last())
            && !self.is_population()
            && rows.all(|(part, whole)| (0.0..=*whole).contains(part) && part.fract() == 0.0)
            && self.beside(part).correlation() > if part.terms.last() == self.terms.last() { 0.1 } else { 0.7 }
    }

    /// Is it the rate at which customers or staff go, or stay?
    pub(crate) fn is_leaving(&self) -> bool {
        self.is_flag() && LEAVING.has_any(&names::words(&self.label))
    }
}

impl Study {
    /// Puts the measures in the order of their names' prominence, and of the user's goal.
    pub(super) fn weigh_measures(&mut self) {
        self.sort_measures();
        let lifted = self.lifted(&self.measures.iter().map(|it| it.importance).collect::<Vec<_>>());
        self.measures.iter_mut().zip(lifted).for_each(|(measure, lifted)| measure.importance = lifted.min(1.0));
        let is_outcome = |it: &Measure| it.is_flag() && self.role_of(it) == Some(Role::Outcome);
        let is_asked = |it: &Measure| {
            let is_derived = it.sources.len() > 1;
            let is_stand_in =
                |at| !is_derived || !self.measures.iter().any(|other| other.sources == std::slice::from_ref(at));
            self.focus.targets.iter().position(|at| it.sources.contains(at) && is_stand_in(at))
        };
        let has_outcome = self.measures.iter().any(|it| is_outcome(it) && it.importance > 0.75);
        let has_goal = self.measures.iter().any(|it| is_asked(it).is_some());
        let others = match (self.focus.is_exclusive, has_goal, has_outcome) {
            (true, ..) => 0.0,
            (_, true, _) => BESIDE_A_GOAL,
            (_, _, true) => BESIDE_AN_OUTCOME,
            _ => 1.0,
        };
        let weigh = |it: &Measure| match is_asked(it) {
            Some(place) => 0.95_f64.powi(place as i32),
            None if is_outcome(it) && others == BESIDE_AN_OUTCOME => it.importance,
            None => it.importance * others,
        };
        let weights: Vec<f64> = self.measures.iter().map(weigh).collect();
        self.measures.iter_mut().zip(weights).for_each(|(measure, weight)| measure.importance = weight);
        self.count_importance *= if self.focus.is_exclusive && !has_goal { 1.0 } else { COUNT * others.powf(0.5) };
        self.sort_measures();
    }

    /// A count's own rate matters as much as the count, and a total more than its parts.
    fn lifted(&self, weights: &[f64]) -> Vec<f64> {
        let lifted = |(it, &own): (&Measure, &f64)| {
            let lift = |(other, &weight): (&Measure, &f64)| match () {
                () if it.is_rate_of(other) => weight,
                () if it.is_the_whole_of(other) => weight * OVER_A_PART,
                () => 0.0,
            };
            let others = self.measures.iter().zip(weights).take(MOST_CANDIDATES).filter(|_| own > 0.0);
            others.map(lift).fold(own, f64::max)
        };
        self.measures.iter().zip(weights).map(lifted).collect()
    }

    /// Of near copies one is explained. Where names leave the choice open, the values have a say in it.
    pub(super) fn choose_targets(&mut self) {
        let is_copy = |it: &Measure| it.family != it.id && !self.focus.targets.iter().any(|at| it.sources.contains(at));
        let lesser_copy = |it: &Measure| {
            self.measures.iter().find(|copy| copy.family == it.id && !copy.is_flag() && copy.importance < it.importance)
        };
        let by_name = |it: &Measure| match () {
            () if is_copy(it) => 0.0,
            () if self.focus.targets.is_empty() && self.is_a_small_charge(it) => it.importance * SMALL_CHARGE,
            // A name that says little is no better than those of its copies: a flight time is a distance.
            () if it.importance < CLEAR
                && self.focus.targets.is_empty()
                && let Some(copy) = lesser_copy(it) =>
            {
                it.importance.midpoint(copy.importance)
            }
            () => it.importance,
        };
        let by_name: Vec<f64> = self.measures.iter().map(by_name).collect();
        self.prominence = by_name.iter().copied().fold(0.0, f64::max);
        let (best_name, sharpness) = (self.prominence, if self.has_clear_target() { SHARPNESS } else { 1.0 });
        let scale = |weight: f64| (weight / best_name.max(1e-9)).powf(sharpness).min(1.0);
        let weights = match self.focus.targets[..] {
            [] => self.by_signs(&by_name),
            _ => by_name.iter().map(|&weight| scale(weight)).collect(),
        };
        for (measure, weight) in self.measures.iter_mut().zip(weights).filter(|(it, _)| it.importance > 0.0) {
            let least = if measure.is_flag() { LEAST_IMPORTANCE / 2.0 } else { LEAST_IMPORTANCE };
            // The floor keeps the order of those that it lifts.
            measure.importance = if weight > 0.0 { weight.max(least + 0.01 * weight) } else { 0.0 };
        }
        if self.focus.counts_rows && self.count_importance > 0.0 {
            self.measures.iter_mut().for_each(|measure| measure.importance *= BESIDE_A_GOAL);
            self.count_importance = 1.0;
        } else if self.count_importance > 0.0 && best_name > 0.0 {
            let least =
                if self.focus.targets.is_empty() { LEAST_COUNT_IMPORTANCE } else { LEAST_COUNT_IMPORTANCE * 0.6 };
            self.count_importance = scale(self.count_importance).clamp(least, 0.8);
        }
        self.sort_measures();
        let worthy = self.measures.iter().filter(|measure| measure.importance > 0.0).count();
        self.targets = worthy.min(MOST_TARGETS);
        let passed_over =
            self.measures[self.targets..].iter().filter(|it| it.importance > 0.7 && !it.is_flag()).count();
        if passed_over > 0 {
            let (table, first) = (&self.table.name, &self.measures[self.targets].columns[0]);
            self.left_out.push(format!(
                "{table}: explained {MOST_TARGETS} measures, and used {passed_over} more, such as {first}, only to \
                 explain those. Name one with --goal to have it explained."
            ));
        }
    }

    /// Each measure's importance, from its prominence by name and from its values.
    fn by_signs(&self, by_name: &[f64]) -> Vec<f64> {
        let drivers = Drivers::new(self, &self.measures[..self.measures.len().min(MOST_CANDIDATES)]);
        let weigh = |(at, &weight): (usize, &f64)| match weight > 0.0 && at < MOST_CANDIDATES {
            true => (TRUST_IN_SIGNS * self.signs_of_a_result(&self.measures[at], weight, &drivers)).exp(),
            false => weight * UNWEIGHED,
        };
        let weights = self.lifted(&by_name.par_iter().enumerate().map(weigh).collect::<Vec<_>>());
        let most = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        weights.into_iter().map(|weight| weight / most).collect()
    }

    /// Is it a fee or a tax beside the sum that it is charged on?
    fn is_a_small_charge(&self, charge: &Measure) -> bool {
        let is_its_base = |it: &Measure| {
            it.nature == Nature::Amount
                && is_money(it)
                && self.by_definition(charge, it)
                && it.total() > 3.0 * charge.total()
        };
        charge.is_named(WordList("fee fees tax surcharge penalty")) && self.measures.iter().any(is_its_base)
    }

    /// Does a name, or the user, say what the table is about? If not, the findings are spread over the candidates.
    pub fn has_clear_target(&self) -> bool {
        self.prominence >= CLEAR
    }

    /// From 0 where one measure stands far ahead to 1 where another is level with it, or no name says anything.
    pub fn doubt_of_the_target(&self) -> f64 {
        let Some((main, others)) = self.targets().split_first() else { return 0.0 };
        let next = others.iter().find(|it| it.id != main.id).map_or(0.0, |it| it.importance);
        let least = if self.has_clear_target() { 0.0 } else { 0.5 };
        ((next - FAR_BEHIND) / (LEVEL - FAR_BEHIND)).clamp(least, 1.0)
    }

    /// Is `by` more a result of `target` than a reason for it? A pair is searched in the other direction then. Where
    /// nothing else says, the more important of the two is the result.
    pub fn follows_from(&self, by: &Variable, target: &Measure) -> bool {
        let is_a_setting = |it: &Measure| {
            it.is_mix() || (it.is_flag() && it.more_is_better.is_none() && self.prominence < PLAIN_RESULT)
        };
        match self.measure_of(by.id) {
            None => false,
            // An amount is there before the wait for it.
            Some(other) if other.is_duration() && target.nature == Nature::Amount => true,
            Some(other) if target.is_duration() && other.nature == Nature::Amount => false,
            // How long something took follows from its circumstances.
            Some(other) if other.is_time_taken() && is_a_setting(target) => true,
            Some(other) if target.is_time_taken() && is_a_setting(other) => false,
            // A rating follows from what happened, unless what happened is that someone left.
            Some(other) if other.is_named(RATINGS) && target.is_flag() && !target.is_leaving() => true,
            Some(other) if target.is_named(RATINGS) && other.is_flag() && !other.is_leaving() => false,
            Some(other) if matches!(target.nature, Nature::Ratio { .. }) && other.nature == Nature::Amount => true,
            Some(other) => {
                // Two categories are compared both ways, as each has shares of its own.
                let margin = if other.is_flag() && target.is_flag() { 1.15 } else { 1.0 };
                let is_made_of_it = |it: &&Measure| it.id == by.id || self.summed(it).id == by.id;
                self.targets().iter().filter(is_made_of_it).any(|it| it.importance > margin * target.importance)
            }
        }
    }

    fn sort_measures(&mut self) {
        self.measures.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    }
}
