//! What is true by definition: near copies, hierarchies, arithmetic, and columns that give an outcome away.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_query::names::{self, WordList};
use vouch_query::plan::Part;
use vouch_query::roles::{self, hints};

use super::cuts::{are_nested, are_zero_together, bands_of, is_levied_on, is_part_of, marks_one_moment, separates};
use super::levels::coded_numbers;
use super::likeness::{Encoded, neighbours};
use super::{Dimension, Measure, Nature, Order, ROWS_COMPARED, Study, Variable, VariableId, formula};
use crate::stats::{self, Moments};

/// All pairs of this many variables are compared. The others are compared with the targets alone, so that the time
/// grows with the number of columns and not with its square.
const MOST_PAIRED: usize = 45;
/// One column determines another from this likeness up. It leaves room for a few stray rows.
const DETERMINES: f64 = 0.95;

/// Two numbers whose means and spreads are within this many times each other's are on one scale.
const LIKE_SCALE: f64 = 1.5;

/// Words too general to make two names akin.
const COMMON: WordList =
    WordList("total average number of per in to from is has the id count amount rate time date percent type");
const DENIALS: WordList = WordList("un dis non in not no");
const PORTION: WordList = WordList("percent percentage share proportion");
const TALLY: WordList = WordList("count n number");
const FOLLOW_UP: WordList = WordList("time duration futime followup survival life");
const CENSORED: WordList = WordList("cens censor censored");
const ENDS_FOLLOW_UP: WordList = WordList("observed event dead death died status delta");
const UNSIGNED: WordList = WordList("absolute abs squared");
/// The lines of a payslip are worked out from each other.
const PAYSLIP: WordList = WordList("salary pay basic tax pension deductions withholding");
pub(super) const FORECAST: WordList = WordList("expected forecast weighted probability");
const LATENESS: WordList = WordList("late ontime overdue breach breached sla");
const AGES: WordList = WordList("age years tenure experience seniority");
const USAGE: WordList = WordList("usage consumption kwh therms gallons litres liters minutes gb");
const SPAN: WordList = WordList("time duration length stay nights days hours minutes seconds tenure age");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    /// One speaks for both.
    Copy,
    Definition,
}

/// What the comparison of one variable with others needs.
struct Sketch<'a> {
    id: VariableId,
    is_time: bool,
    terms: Vec<String>,
    numbers: Option<Vec<f64>>,
    /// Of a category, pairs of rows with the same value.
    pairs: Vec<(usize, usize)>,
    measure: Option<&'a Measure>,
    dimension: Option<&'a Dimension>,
}

impl Sketch<'_> {
    fn is_calendar(&self) -> bool {
        self.is_time || self.dimension.is_some_and(|it| it.part.is_some())
    }
}

impl Study {
    /// Fills in the families and the definitions. The measures must be in the order of their importance.
    pub(super) fn link_variables(&mut self) {
        let mut by_weight: Vec<VariableId> = self.variables.iter().map(|variable| variable.id).collect();
        by_weight.sort_by(|&a, &b| self.weight_of(b).total_cmp(&self.weight_of(a)));
        let sketches: Vec<Sketch> = by_weight.par_iter().map(|&id| self.sketch(id)).collect();
        let time = self.times.first().map(|axis| axis.id);
        let is_paired = |a: usize, b: usize| {
            b < MOST_PAIRED || a < super::MOST_TARGETS || [Some(by_weight[a]), Some(by_weight[b])].contains(&time)
        };
        let pairs = (0..sketches.len()).array_combinations().filter(|&[a, b]| is_paired(a, b)).collect_vec();
        let link = |[a, b]: [usize; 2]| Some((by_weight[a], by_weight[b], self.link(&sketches[a], &sketches[b])?));
        let mut links: Vec<_> = pairs.into_par_iter().filter_map(link).collect();
        let parts = formula::parts_of_a_whole(&self.plain_measures()).into_iter().array_combinations().map(Into::into);
        links.extend(self.formulas().into_iter().chain(parts).map(|(a, b)| (a, b, Link::Definition)));
        for &(first, second, link) in &links {
            // A flag is easier to speak of than the minor count behind it.
            let is_minor = self.measure_of(first).is_some_and(|it| !it.is_flag() && it.importance < 0.4);
            let is_flag = self.measure_of(second).is_some_and(Measure::is_flag)
                && self.dimension_of(second).is_some_and(|it| it.levels.len() == 2);
            let (first, second) = if is_minor && is_flag { (second, first) } else { (first, second) };
            // A copy of a copy may be far from the first, so families do not chain.
            if link == Link::Copy && [first, second].iter().all(|id| self.variables[id.0].family == *id) {
                self.variables[second.0].family = first;
            }
            self.definitions.insert((first.min(second), first.max(second)));
        }
    }

    /// Of near copies, the one that weighs most speaks for all.
    fn weight_of(&self, id: VariableId) -> f64 {
        let importance = self.measure_of(id).map_or(0.0, |measure| measure.importance);
        let is_time = self.times.iter().any(|axis| axis.id == id);
        let brevity = 0.001 / self.variable(id).name.len().max(1) as f64;
        let is_year = |it: &Dimension| it.part == Some(Part::Year);
        importance
            + self.dimension_of(id).map_or(0.0, |it| it.interest * if is_year(it) { 0.5 } else { 0.1 })
            + f64::from(is_time) * 2.0
            + brevity
    }

    fn sketch(&self, id: VariableId) -> Sketch<'_> {
        let dimension = self.dimension_of(id);
        let pairs = dimension.filter(|it| it.order != Order::Numeric).map_or_else(Vec::new, |it| {
            neighbours(it.codes.iter().map(|&code| code.into()), it.levels.len(), ROWS_COMPARED)
        });
        let periods = self
            .times
            .iter()
            .find(|axis| axis.id == id && self.panel.is_some())
            .map(|axis| coded_numbers(&axis.values));
        let pairs = periods.map_or(pairs, |(codes, periods)| {
            neighbours(codes.iter().map(|&code| code as usize), periods.len(), ROWS_COMPARED)
        });
        let events = self.measures.iter().filter(|it| it.id == id && it.is_flag() && it.more_is_better.is_some());
        let names = [&self.variable(id).name].into_iter().chain(events.map(|it| &it.label));
        let terms = names.flat_map(|name| names::words(name)).filter(|term| !COMMON.has(term)).collect();
        let numbers = self.encoded(id).and_then(|it| it.numbers(ROWS_COMPARED));
        let is_time = self.times.iter().any(|axis| axis.id == id);
        Sketch {
            id,
            is_time,
            terms,
            numbers,
            pairs,
            measure: self.measure_of(id).filter(|it| !it.is_flag()),
            dimension,
        }
    }

    /// How well `a` predicts `b`, like a squared correlation.
    fn dependence(&self, a: &Sketch, b: &Sketch) -> f64 {
        self.encoded(b.id).filter(|_| a.pairs.len() >= 10).map_or(0.0, |encoded| encoded.likeness(&a.pairs))
    }

    /// How closely two variables go together, from 0 to 1.
    pub fn association(&self, a: VariableId, b: VariableId) -> f64 {
        let (a, b) = (self.sketch(a), self.sketch(b));
        correlation(&a, &b).abs().max(self.dependence(&a, &b).max(self.dependence(&b, &a)).sqrt())
    }

    fn link(&self, a: &Sketch, b: &Sketch) -> Option<Link> {
        let drifts = |it: &Sketch| it.measure.is_some_and(|it| it.nature == Nature::Duration { correlated: true });
        let shares_a_column = self.variable(a.id).sources.iter().any(|at| self.variable(b.id).sources.contains(at));
        let r = correlation(a, b);
        if shares_a_column {
            let may_trend = (drifts(a) && b.is_calendar()) || (drifts(b) && a.is_calendar());
            return (!may_trend).then_some(if drifts(a) && drifts(b) && r > 0.8 {
                Link::Copy
            } else {
                Link::Definition
            });
        }
        if a.is_time || b.is_time {
            // The members of a panel grow a year older with each year, and an age is counted from a date.
            let ages = |it: &Sketch| {
                let is_of_members = |it: &Measure| self.panel.is_some() && it.likeness.iter().any(|it| *it > 0.5);
                it.measure.is_some_and(|it| it.is_named(AGES) && (r < -0.9 || is_of_members(it)))
            };
            let as_copy = self.only_tells_the_time(a, b, r).then_some(Link::Copy);
            return as_copy.or((ages(a) || ages(b)).then_some(Link::Definition));
        }
        let (first, second) = (self.variable(a.id), self.variable(b.id));
        // In a series, `sales_1` is the sales of the period before.
        let is_lag = |it: &Variable| self.is_series && it.name.ends_with(char::is_numeric);
        let is_lag =
            (first.is_named_after(second) && is_lag(first)) || (second.is_named_after(first) && is_lag(second));
        let is_named_after = first.is_named_after(second) || second.is_named_after(first);
        if [first, second].iter().any(|it| it.is_named(UNSIGNED)) && are_akin(a, b) {
            return Some(Link::Definition);
        }
        if is_lag || (is_named_after && r.abs() > 0.25) {
            return Some(if is_lag || r.abs() > 0.7 { Link::Copy } else { Link::Definition });
        }
        if let (Some(first), Some(second)) = (a.measure, b.measure) {
            return self.link_measures(first, second, r, are_akin(a, b));
        }
        let (forward, backward) = (self.dependence(a, b), self.dependence(b, a));
        let closest = forward.max(backward).max(r * r);
        let is_band = a.measure.is_some() != b.measure.is_some()
            && [a, b].iter().any(|it| it.dimension.is_some_and(|it| it.order == Order::Ranked));
        let is_member = |it: &Sketch| self.panel.is_some_and(|at| self.dimensions[at].id == it.id);
        // A level that differs far more between a panel's members than over time is still measured, and not fixed.
        let is_measured = |it: &Sketch| it.measure.is_some_and(|it| it.nature == Nature::Level) && closest < 0.999;
        let is_banding = |(groups, number): &(&Sketch, &Sketch)| {
            groups.dimension.zip(number.measure).is_some_and(|(by, number)| bands_of(by, &number.values) >= 3)
        };
        let flag = |it: &Sketch| self.measure_of(it.id).filter(|it| it.is_flag());
        let is_two = |it: &Sketch| it.dimension.is_some_and(|by| by.levels.len() == 2);
        let two_sided = |it: &Sketch| flag(it).filter(|_| is_two(it));
        let is_cut = |side: &Sketch, of: &Sketch| {
            flag(side).zip(of.measure).is_some_and(|(flag, number)| separates(flag, number, are_akin(side, of)))
        };
        match () {
            () if (is_member(a) && is_measured(b)) || (is_member(b) && is_measured(a)) => None,
            () if forward.min(backward) > 0.85 || r.abs() > 0.97 || (is_band && closest > DETERMINES) => {
                Some(Link::Copy)
            }
            () if closest > 0.25 && share_labels(a, b) => Some(Link::Copy),
            () if closest > DETERMINES || (are_akin(a, b) && closest > 0.45) || (is_named_after && closest > 0.25) => {
                Some(Link::Definition)
            }
            () if self.is_size_of(a, b) || self.is_size_of(b, a) => Some(Link::Definition),
            () if self.records(a, b, closest) || self.records(b, a, closest) => Some(Link::Definition),
            () if closest > 0.7 && [(a, b), (b, a)].iter().any(is_banding) => Some(Link::Definition),
            () if two_sided(a).zip(two_sided(b)).is_some_and(|(a, b)| are_nested(a, b)) => Some(Link::Definition),
            () => (is_cut(a, b) || is_cut(b, a)).then_some(Link::Definition),
        }
    }

    /// Of a time axis and another variable, does the other say nothing but when a row is from?
    fn only_tells_the_time(&self, a: &Sketch, b: &Sketch, r: f64) -> bool {
        // A steady series is as straight as a clock, so only its name tells one from the other.
        let is_clock =
            |it: &Sketch| !it.is_time && (it.is_calendar() || self.variable(it.id).is_named(WordList("date year")));
        // What is the same for every member of a panel in a period only tells the time.
        let is_national = self.panel.is_some()
            && self.dependence(a, b).max(self.dependence(b, a)) > 0.999
            && !(a.is_calendar() && b.is_calendar());
        // Among many rows for each moment, only a label of the period keeps in step with time.
        let is_label = |it: &Sketch, time: &Sketch| {
            let moments = self.times.iter().find(|axis| axis.id == time.id).map(|axis| &axis.values[..]);
            let is_era = || {
                it.dimension
                    .zip(moments)
                    .is_some_and(|(by, moments)| bands_of(by, moments) >= 3 || marks_one_moment(by, moments))
            };
            !self.is_series && !it.is_time && ((r.abs() > 0.995 && self.panel.is_none()) || is_era())
        };
        let is_period = (r.abs() > 0.97 && (is_clock(a) || is_clock(b))) || is_label(a, b) || is_label(b, a);
        is_national || is_period
    }

    fn link_measures(&self, a: &Measure, b: &Measure, r: f64, are_akin: bool) -> Option<Link> {
        let is_money =
            |it: &Measure| [hints::EARNINGS, hints::MONEY, hints::PRICE].iter().any(|words| it.is_named(*words));
        let is_duration = |it: &Measure| matches!(it.nature, Nature::Duration { .. });
        let is_of_dates = |it: &Measure| is_duration(it) && it.sources.len() > 1;
        let is_span = |it: &Measure| is_duration(it) || it.is_named(SPAN);
        let rows = self.rows.min(ROWS_COMPARED);
        let is_exact = r.abs() > 0.9995 || stats::correlation(&a.values[..rows], &b.values[..rows]).abs() > 0.9995;
        let is_age = |it: &Measure| it.is_named(AGES);
        let are_alike = is_money(a) == is_money(b) && is_age(a) == is_age(b);
        let is_same_thing = are_akin && a.name.rsplit(' ').next() == b.name.rsplit(' ').next();
        // More units, a higher price or a higher cost on a line make more revenue, and nobody needs to be told.
        let is_volume = |it: &Measure| {
            it.is_named(hints::EARNINGS)
                || it.is_named(WordList("quantity units volume amount subtotal total cost cogs tax"))
        };
        let is_part = |it: &Measure| is_volume(it) || it.is_named(WordList("price freight shipping"));
        let is_size = |it: &Measure| it.nature == Nature::Amount && is_volume(it) && !it.is_named(WordList("tip"));
        let is_usage = |it: &Measure| {
            r > 0.7 && (it.is_named(USAGE) || (it.nature == Nature::Amount && names::is_plural(&it.name)))
        };
        let is_billed = |it: &Measure| it.nature == Nature::Amount && is_money(it);
        let are_sizes =
            [(a, b), (b, a)].iter().any(|(a, b)| (is_size(a) && is_part(b)) || (is_billed(a) && is_usage(b)));
        let is_yardstick = r > 0.7 && a.is_named(hints::SECONDARY) != b.is_named(hints::SECONDARY);
        // Whatever is counted grows with the population that it is counted in.
        let is_rate =
            |it: &Measure| it.name.contains(" per ") && [a, b].iter().all(|part| it.sources.contains(&part.sources[0]));
        let is_among = |part: &Measure, whole: &Measure| {
            let mut pairs = part.values.iter().zip(&whole.values).take(rows).filter(|(a, b)| !(*a + *b).is_nan());
            let is_within = |(part, whole): (&f64, &f64)| part.fract() == 0.0 && whole.fract() == 0.0 && part <= whole;
            whole.is_named(WordList("total"))
                && !is_money(whole)
                && !part.is_named(hints::DESCRIPTIVE)
                && pairs.all(is_within)
        };
        let is_crowd = (r > 0.7 && (a.is_population() || b.is_population() || is_among(a, b) || is_among(b, a)))
            || self.measures.iter().take(super::MOST_TARGETS).any(is_rate);
        let is_period = |it: &Measure| {
            it.name.parse::<u16>().is_ok() || roles::calendar_names(std::slice::from_ref(&it.name)).is_some()
        };
        let is_made_from = |made: &Measure, from: &Measure| {
            let is_banded = || self.dimension_of(made.id).is_some_and(|by| bands_of(by, &from.values) >= 3);
            is_part_of(made, from)
                || (r > 0.0 && is_levied_on(made, from))
                || (r.abs() > 0.8 && from.id != self.measures[0].id && is_banded())
        };
        let are_both = |test: &dyn Fn(&Measure) -> bool| r > 0.0 && test(a) && test(b);
        // In a table of few measures, one that follows another closely is the finding.
        // Among more, two counts that do so only share a size, and two numbers of one scale measure one thing.
        let near_copy = match self.measures.iter().filter(|it| !it.is_flag()).count() {
            ..4 => 0.99,
            _ if are_both(&Measure::adds_up)
                || are_both(&is_money)
                || (r > 0.0 && a.is_on_a_scale_with(b, LIKE_SCALE)) =>
            {
                0.93
            }
            _ => 0.98,
        };
        match () {
            // Two dates can follow another column closely without being computed from it.
            () if r > 0.7
                && [(a, b), (b, a)]
                    .iter()
                    .any(|(a, b)| is_billed(a) && a.is_named(WordList("cost charge bill")) && is_duration(b)) =>
            {
                Some(Link::Definition)
            }
            () if is_of_dates(a) != is_of_dates(b) => (r > 0.93 && is_span(a) && is_span(b)).then_some(Link::Copy),
            () if is_exact
                || (r.abs() > if are_alike { near_copy } else { 0.997 })
                || (are_akin && r > 0.85)
                || (r > 0.85
                    && a.is_named(PORTION) != b.is_named(PORTION)
                    && [a, b].iter().any(|it| it.is_named(TALLY)))
                || ((r > 0.97 || (r > 0.9 && !is_money(a) && !is_money(b))) && a.is_peer_of(b))
                || (is_same_thing && r > 0.6 && a.importance > 0.5) =>
            {
                Some(Link::Copy)
            }
            () if (are_akin && !(-0.8..=0.5).contains(&r))
                || is_made_from(a, b)
                || is_made_from(b, a)
                || (are_sizes && r > 0.0 && (is_money(a) || is_money(b))) =>
            {
                Some(Link::Definition)
            }
            // Shares of one whole can only grow at each other's cost.
            () if r < 0.0 && ([a, b].iter().all(|it| it.name.ends_with(" share")) || are_opposites(a, b)) => {
                Some(Link::Definition)
            }
            () if r > 0.5
                && [(a, b), (b, a)]
                    .iter()
                    .any(|(pay, part)| pay.is_named(PAYSLIP) && part.is_named(PAYSLIP) && is_money(pay)) =>
            {
                Some(Link::Definition)
            }
            () if is_yardstick || is_crowd || are_zero_together(a, b) || are_both(&is_period) || are_both(&is_age) => {
                Some(Link::Definition)
            }
            () => (self.only_by_size(a, b, r) || self.only_by_drift(a, b, r)).then_some(Link::Definition),
        }
    }

    /// In a panel, does an amount go with another measure only because some members are larger than others?
    fn only_by_size(&self, a: &Measure, b: &Measure, r: f64) -> bool {
        let Some(member) = self.panel.map(|at| &self.dimensions[at]) else { return false };
        let pairs = neighbours(member.codes.iter().map(|&code| code.into()), member.levels.len(), ROWS_COMPARED);
        let changes = pairs.iter().map(|&(x, y)| (a.scores[x] - a.scores[y], b.scores[x] - b.scores[y]));
        let is_size = |it: &Measure| {
            matches!(it.nature, Nature::Amount | Nature::Stock)
                && it.is_a_size()
                && Encoded::Scores(&it.scores).likeness(&pairs) > 0.8
        };
        (is_size(a) || is_size(b)) && Moments::of(changes).correlation() * r.signum() < 0.55
    }

    /// Do two series go together only because both drift, while their changes do not?
    fn only_by_drift(&self, a: &Measure, b: &Measure, r: f64) -> bool {
        if a.persistence.min(b.persistence) < 0.95 {
            return false;
        }
        let steps =
            self.successive_rows().into_iter().map(|(x, y)| (a.scores[x] - a.scores[y], b.scores[x] - b.scores[y]));
        Moments::of(steps).correlation() * r.signum() < 0.15
    }

    /// A large member of a panel has large amounts.
    fn is_size_of(&self, amount: &Sketch, member: &Sketch) -> bool {
        let is_member = self.panel.is_some_and(|at| self.dimensions[at].id == member.id);
        let is_size = |it: &Measure| {
            matches!(it.nature, Nature::Amount | Nature::Stock) || (it.importance < 0.4 && it.is_a_size())
        };
        let is_amount = amount.measure.is_some_and(is_size);
        is_member && is_amount && self.dependence(member, amount) > 0.6
    }

    /// Does a number record the same event as an outcome: the percent complete, or a cost that is zero without it?
    fn records(&self, number: &Sketch, outcome: &Sketch, dependence: f64) -> bool {
        let is_outcome = self.measure_of(outcome.id).is_some_and(|it| it.is_flag() && it.more_is_better.is_some());
        let is_cost = |it: &Measure| it.is_binary && it.is_named(hints::MONEY);
        let is_akin = |it: &Measure| dependence > 0.08 && are_akin(number, outcome) && !it.is_named(hints::SECONDARY);
        // An event ends the time for which its row was followed.
        let is_followed_for = |it: &Measure| {
            let (words, end) = (names::words(&it.name), self.variable(outcome.id));
            let is_time_to_it =
                matches!(&words[..], [time, to, ..] if time == "time" && to == "to") && end.is_named(CENSORED);
            is_time_to_it
                || (matches!(&words[..], [only] if FOLLOW_UP.has(only))
                    && (end.is_named(ENDS_FOLLOW_UP) || end.is_named(CENSORED)))
        };
        let is_late = LATENESS.has_any(&outcome.terms) || self.variable(outcome.id).name.contains("on time");
        let is_span =
            |it: &Measure| matches!(it.nature, Nature::Duration { .. }) || (it.is_named(SPAN) && !it.is_named(AGES));
        let counts_faults = |it: &Measure| {
            it.is_named(WordList("defects errors faults")) && WordList("failure rejection pass").has_any(&outcome.terms)
        };
        let follows = |it: &Measure| {
            dependence > 0.08 && ((is_late && is_span(it)) || it.is_named(FORECAST) || counts_faults(it))
        };
        let meets_a_target = |it: &Measure| {
            let flag = self
                .measure_of(outcome.id)
                .filter(|flag| flag.is_flag() && flag.is_named(WordList("quota target budget")));
            flag.is_some_and(|flag| flag.name.contains(' ')) && (dependence > 0.5 || it.is_named(hints::EARNINGS))
        };
        number.measure.is_some_and(|it| {
            is_followed_for(it) || meets_a_target(it) || (is_outcome && (is_cost(it) || is_akin(it) || follows(it)))
        })
    }

    fn plain_measures(&self) -> Vec<&Measure> {
        self.measures.iter().filter(|it| !it.is_flag() && it.sources.len() == 1).collect()
    }

    /// Pairs of a measure and each one that it is computed from.
    fn formulas(&self) -> Vec<(VariableId, VariableId)> {
        let plain = self.plain_measures();
        let of = |result: &&Measure| {
            let others: Vec<&Measure> = plain.iter().copied().filter(|other| other.id != result.id).collect();
            let terms: Vec<&Measure> = formula::terms(result, &others).into_iter().map(|at| others[at]).collect();
            // A near copy leaves nothing for the other terms to explain, and what they do explain is no formula.
            let is_copy =
                terms.first().is_some_and(|first| stats::correlation(&first.scores, &result.scores).abs() > 0.995);
            terms.into_iter().filter(|_| !is_copy).map(|term| (result.id, term.id)).collect_vec()
        };
        plain[..plain.len().min(super::MOST_TARGETS)].par_iter().flat_map_iter(of).collect()
    }
}

/// `approve` and `disapprove`.
fn are_opposites(a: &Measure, b: &Measure) -> bool {
    let denies = |no: &Measure, yes: &Measure| no.name.strip_suffix(&yes.name).is_some_and(|it| DENIALS.has(it.trim()));
    denies(a, b) || denies(b, a)
}

fn correlation(a: &Sketch, b: &Sketch) -> f64 {
    a.numbers.as_ref().zip(b.numbers.as_ref()).map_or(0.0, |(a, b)| stats::correlation(a, b))
}

/// Two categories with the same values are one classification, made twice.
fn share_labels(a: &Sketch, b: &Sketch) -> bool {
    let (Some(a), Some(b)) = (a.dimension, b.dimension) else { return false };
    let named = |by: &Dimension| by.order == Order::None && by.levels.len() > 2;
    let is_shared =
        |label: &String| b.levels.iter().any(|other| other.label == *label) && !names::is_yes(&label.as_str().into());
    named(a) && named(b) && a.levels.iter().take(20).filter(|level| is_shared(&level.label)).count() >= 2
}

/// Do the names share a word, or the start of a long one?
fn are_akin(a: &Sketch, b: &Sketch) -> bool {
    let stem = |term: &str| term.chars().take_while(|c| !c.is_ascii_digit()).take(6).collect::<String>();
    a.terms.iter().any(|term| {
        stem(term).len() > 2
            && b.terms.iter().any(|other| stem(&names::singular(term)) == stem(&names::singular(other)))
    })
}
