//! What is true by definition: near copies, hierarchies, arithmetic, and columns that give an outcome away.

mod arithmetic;
mod children;
mod contests;
mod groups;
mod numbers;
mod outcomes;
mod time;

use itertools::Itertools;
use rayon::prelude::*;
use vouch_query::names::{self, WordList};
use vouch_query::plan::Part;

use super::levels::coded_numbers;
use super::likeness::neighbours;
use super::{Dimension, Measure, Nature, Order, ROWS_COMPARED, Study, Variable, VariableId};
use crate::stats;
use numbers::Numbers;
pub(crate) use numbers::is_money;
pub(super) use outcomes::FORECAST;

/// All pairs of this many variables are compared. The others are compared with the targets alone, so that the time
/// grows with the number of columns and not with its square.
const MOST_PAIRED: usize = 45;

/// Words too general to make two names akin.
const COMMON: WordList =
    WordList("total average number of per in to from is has the id count amount rate time date percent type");
const UNSIGNED: WordList = WordList("absolute abs squared");
const CENSORED: WordList = WordList("cen cens censor censored");
const AGES: WordList = WordList("age years tenure experience seniority");
const SPAN: WordList = WordList("time duration length stay nights days hours minutes seconds tenure age");

type Pair = (VariableId, VariableId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    /// One speaks for both.
    Copy,
    /// Near copies that were measured apart. Once noted, they count as a `Copy`.
    Twin,
    Definition,
    /// A flag or a category is cut from a number, and so from whatever that is made of.
    Cut,
    /// One group is spared a charge. That says nothing of what the charge is made from.
    Exemption,
}

/// What the comparison of one variable with others needs.
struct Sketch<'a> {
    id: VariableId,
    variable: &'a Variable,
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
        let twins = links.iter_mut().filter(|it| it.2 == Link::Twin).map(|it| {
            it.2 = Link::Copy;
            (it.0, it.1)
        });
        self.twins = twins.collect();
        let formulas = self.formulas();
        let computed = [self.arithmetic(&links, &formulas), self.contests()].concat();
        // A short formula that has one of the two may reach the other by a way that was not found.
        let short = formulas.iter().filter(|it| it.terms.len() == 2).flat_map(|it| it.terms.iter().chain([&it.result]));
        let short = short.collect_vec();
        self.twins.retain(|(a, b)| {
            ![(*a, *b), (*b, *a)].iter().any(|it| computed.contains(it)) && short.contains(&a) == short.contains(&b)
        });
        links.extend(computed.into_iter().map(|(a, b)| (a, b, Link::Definition)));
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
        let brevity = 0.001 / self.variable(id).name.len().max(1) as f64;
        let is_year = |it: &Dimension| it.part == Some(Part::Year);
        importance
            + self.dimension_of(id).map_or(0.0, |it| it.interest * if is_year(it) { 0.5 } else { 0.1 })
            + f64::from(self.is_time(id)) * 2.0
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
        Sketch {
            id,
            variable: self.variable(id),
            is_time: self.is_time(id),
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
        let r = correlation(a, b);
        match (a.measure, b.measure) {
            _ if a.variable.sources.iter().any(|at| b.variable.sources.contains(at)) => link_of_one_source(a, b, r),
            _ if self.children_follow(a, b, r) || self.children_follow(b, a, r) => Some(Link::Definition),
            _ if (a.variable.counts_children && b.is_time) || (b.variable.counts_children && a.is_time) => None,
            _ if r > 0.1 && (self.is_its_parents_total(a, b) || self.is_its_parents_total(b, a)) => {
                Some(Link::Definition)
            }
            _ if a.is_time || b.is_time => self.link_with_time(a, b, r),
            _ if let Some(link) = self.link_by_name(a, b, r) => Some(link),
            (Some(first), Some(second)) => {
                Numbers { study: self, a: first, b: second, r, are_akin: are_akin(a, b) }.link()
            }
            _ => self.link_with_groups(a, b, r),
        }
    }

    fn link_by_name(&self, a: &Sketch, b: &Sketch, r: f64) -> Option<Link> {
        let made = [(a, b), (b, a)].into_iter().find(|(made, from)| made.variable.is_named_after(from.variable));
        match made {
            _ if [a, b].iter().any(|it| it.variable.is_named(UNSIGNED)) && are_akin(a, b) => Some(Link::Definition),
            // A flag for a reading under its limit is part of that reading, and the time to an event is part of the event.
            _ if [a, b].iter().any(|it| it.variable.is_named(CENSORED)) && are_akin(a, b) => Some(Link::Definition),
            Some((made, from)) if made.variable.name.starts_with("time") && from.measure.is_none() => {
                Some(Link::Definition)
            }
            // In a series, `sales_1` is the sales of the period before.
            Some((made, _)) if self.is_series && made.variable.name.ends_with(char::is_numeric) => Some(Link::Copy),
            Some(_) if r.abs() > 0.7 => Some(Link::Copy),
            Some(_) if r.abs() > 0.5 => Some(Link::Definition),
            _ => None,
        }
    }
}

fn correlation(a: &Sketch, b: &Sketch) -> f64 {
    a.numbers.as_ref().zip(b.numbers.as_ref()).map_or(0.0, |(a, b)| stats::correlation(a, b))
}

/// Of two variables that are read from the same column. A duration may still drift along its own dates.
fn link_of_one_source(a: &Sketch, b: &Sketch, r: f64) -> Option<Link> {
    let drifts = |it: &Sketch| it.measure.is_some_and(|it| it.nature == Nature::Duration { correlated: true });
    let may_trend = (drifts(a) && b.is_calendar()) || (drifts(b) && a.is_calendar());
    (!may_trend).then_some(if drifts(a) && drifts(b) && r > 0.8 { Link::Copy } else { Link::Definition })
}

/// Do the names share a word, or the start of a long one?
fn are_akin(a: &Sketch, b: &Sketch) -> bool {
    let stem = |term: &str| term.chars().take_while(|c| !c.is_ascii_digit()).take(6).collect::<String>();
    a.terms.iter().any(|term| {
        stem(term).len() > 2
            && b.terms.iter().any(|other| stem(&names::singular(term)) == stem(&names::singular(other)))
    })
}
