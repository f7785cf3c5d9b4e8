//! Measures that are computed from others, and what follows from that.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_query::Role;

use super::numbers::is_money;
use super::{Link, Pair, are_akin, outcomes};
use crate::stats;
use crate::study::formula::Formula;
use crate::study::{Dimension, MOST_TARGETS, Measure, Nature, Study, VariableId, formula};

/// A formula with more columns than this shares two with another by chance.
const SHORT_FORMULA: usize = 4;
/// An output that follows its input this closely only shares its size. In dated rows, any that grows with it does.
const IN_PROPORTION: f64 = 0.6;
const FEWEST_ITEMS: usize = 3;
const MOST_POINTS: f64 = 7.0;

impl Study {
    /// `links` are those that comparing pairs has found.
    pub(super) fn arithmetic(&self, links: &[(VariableId, VariableId, Link)], found: &[Formula]) -> Vec<Pair> {
        let parts = formula::parts_of_a_whole(&self.plain_measures()).into_iter().array_combinations().map(Into::into);
        let mut formulas =
            found.iter().flat_map(|it| it.terms.iter().map(|&term| (it.result, term))).unique().collect_vec();
        // A price is not made of an area because the table also gives it for each square foot.
        let rates = self.measures.iter().filter(|it| it.is_named(formula::RATIOS)).collect_vec();
        let is_price = |id| self.measure_of(id).is_some_and(|it| it.nature == Nature::Level && is_money(it));
        let free = rates.iter().filter_map(|rate| {
            let (a, b) = formulas.iter().filter(|it| it.0 == rate.id).map(|it| it.1).collect_tuple()?;
            ((is_money(rate) && is_price(a) != is_price(b))
                || (is_price(a) != is_price(b) && self.association(a, b) < 0.5))
                .then_some([(a, b), (b, a)])
        });
        let free = free.flatten().collect_vec();
        let bound = found.iter().flat_map(|it| self.bound_terms(it)).filter(|pair| !free.contains(pair)).collect_vec();
        formulas.retain(|pair| !free.contains(pair));
        itertools::chain!(self.implied(links, &formulas), formulas, bound, parts, self.tallies_of_items()).collect()
    }

    /// A score that adds up the table's flags, or those and its short scales, with each of them.
    fn tallies_of_items(&self) -> Vec<Pair> {
        let rows = self.rows.min(formula::MOST_ROWS);
        let is_a_flag = |it: &Measure| it.is_flag() && self.dimension_of(it.id).is_some_and(Dimension::is_yes_or_no);
        let is_an_item = |it: &Measure| {
            is_a_flag(it)
                || (!it.is_flag() && it.values[..rows].iter().all(|it| it.is_nan() || (0.0..=MOST_POINTS).contains(it)))
        };
        let tallies = |is_added: &dyn Fn(&Measure) -> bool| {
            let items = self.measures.iter().filter(|it| it.sources.len() == 1 && is_added(it)).collect_vec();
            let sums = (0..rows).map(|row| items.iter().map(|it| it.values[row].max(0.0)).sum()).collect_vec();
            let is_their_sum = |it: &&Measure| {
                items.len() >= FEWEST_ITEMS && !is_added(it) && stats::correlation(&it.values[..rows], &sums) > 0.97
            };
            let scores = self.plain_measures().into_iter().filter(is_their_sum).map(|it| it.id);
            scores.cartesian_product(items.iter().map(|it| it.id)).collect_vec()
        };
        [tallies(&is_a_flag), tallies(&is_an_item)].concat()
    }

    pub(super) fn plain_measures(&self) -> Vec<&Measure> {
        self.measures.iter().filter(|it| !it.is_flag() && it.sources.len() == 1).collect()
    }

    /// Two terms of a formula that it binds to each other: parts of which one grows at the other's cost, as wins do at
    /// the cost of losses, or an output that closely follows the input which it is set against.
    fn bound_terms(&self, formula: &Formula) -> Vec<Pair> {
        let are_bound = |(a, b): (&Measure, &Measure)| {
            let r = a.beside(b).correlation();
            (formula.is_a_sum && r < 0.0) || (formula.compares && r > if self.has_days() { 0.0 } else { IN_PROPORTION })
        };
        let pairs = formula.terms.iter().copied().array_combinations().map(Pair::from);
        pairs.filter(|&(a, b)| self.measure_of(a).zip(self.measure_of(b)).is_some_and(are_bound)).collect()
    }

    pub(super) fn formulas(&self) -> Vec<Formula> {
        let plain = self.plain_measures();
        let of = |result: &&Measure| {
            // A near copy would leave nothing for the true terms to explain.
            let rows = self.rows.min(formula::MOST_ROWS);
            let is_copy = |it: &Measure| stats::correlation(&it.scores[..rows], &result.scores[..rows]).abs() > 0.995;
            let others = plain.iter().copied().filter(|other| other.id != result.id && !is_copy(other));
            let first = formula::formula(result, &others.clone().collect_vec(), self.has_days());
            // A short way to compute it hides a second: good parts over planned minutes, and three factors.
            let second = first.as_ref().filter(|it| it.terms.len() > 1).and_then(|first| {
                let is_new = |it: &&Measure| it.id != first.result && !first.terms.contains(&it.id);
                formula::formula(result, &others.filter(is_new).collect_vec(), self.has_days())
            });
            first.into_iter().chain(second)
        };
        plain[..plain.len().min(MOST_TARGETS)].par_iter().flat_map_iter(of).collect()
    }

    /// What copies a sum, or is cut from it, follows from its terms too. A flag for a late arrival also gives away a late
    /// departure.
    fn implied(&self, links: &[(VariableId, VariableId, Link)], formulas: &[Pair]) -> Vec<Pair> {
        let both_ways = || links.iter().flat_map(|&(a, b, link)| [(a, b, link), (b, a, link)]);
        let is_a = |id: VariableId, flag: bool| self.measure_of(id).is_some_and(|it| it.is_flag() == flag);
        let mut implied = self.kin(formulas);
        for (made, from, link) in both_ways().filter(|it| !self.is_time(it.0)) {
            let is_given_away = link != Link::Exemption
                && is_a(made, true)
                && is_a(from, false)
                && !self.variable(from).is_named(outcomes::FOLLOW_UP);
            let is_cut =
                is_given_away && (link == Link::Cut || self.role_of(self.variable(made)) == Some(Role::Outcome));
            let terms = formulas.iter().filter(|(result, _)| *result == from && (is_cut || link == Link::Copy));
            implied.extend(terms.map(|&(_, term)| (made, term)));
            if is_given_away {
                let is_twin = |next: &VariableId| {
                    let least = if are_akin(&self.sketch(from), &self.sketch(*next)) { 0.7 } else { 0.9 };
                    is_a(*next, false) && self.association(from, *next) > least
                };
                implied.extend(
                    both_ways().filter(|it| it.0 == from).map(|it| it.1).filter(is_twin).map(|next| (made, next)),
                );
            }
        }
        implied
    }

    /// Two formulas with two columns in common restate each other, as the absent and the share present do. Sums of money
    /// need only one: a fine is part of what is due, and so of what is paid.
    fn kin(&self, formulas: &[Pair]) -> Vec<Pair> {
        let by_result = formulas.iter().copied().into_group_map().into_iter();
        let members = by_result.map(|(result, terms)| terms.into_iter().chain([result]).sorted().collect_vec());
        let members = members.filter(|it| it.len() <= SHORT_FORMULA).unique().collect_vec();
        let is_of_money = |ids: &[VariableId]| ids.iter().all(|&id| self.measure_of(id).is_some_and(is_money));
        let across = |[a, b]: [&Vec<VariableId>; 2]| {
            let least = if is_of_money(a) && is_of_money(b) { 1 } else { 2 };
            let are_kin = a.iter().filter(|id| b.contains(id)).count() >= least;
            let only_in = |own: &[VariableId], other: &[VariableId]| {
                own.iter().copied().filter(|id| are_kin && !other.contains(id)).collect_vec()
            };
            only_in(a, b).into_iter().cartesian_product(only_in(b, a))
        };
        members.iter().array_combinations().flat_map(across).collect()
    }
}
