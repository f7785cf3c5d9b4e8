//! A category or a flag that restates another column, or follows from it.

use vouch_query::names::{self, WordList};
use vouch_query::roles::hints::{COORDINATE, STATUS};

use super::{Link, Sketch, are_akin};
use crate::study::cuts::{are_nested, bands_of, is_exempt, is_void_without, separates};
use crate::study::{Dimension, Measure, Nature, Order, Study};

/// One column determines another from this likeness up. It leaves room for a few stray rows.
const DETERMINES: f64 = 0.95;

impl Study {
    /// At most one of the two is a number. `r` is their rank correlation.
    pub(super) fn link_with_groups(&self, a: &Sketch, b: &Sketch, r: f64) -> Option<Link> {
        let (forward, backward) = (self.dependence(a, b), self.dependence(b, a));
        let closest = forward.max(backward).max(r * r);
        let either = |test: &dyn Fn(&Sketch, &Sketch) -> bool| test(a, b) || test(b, a);
        // A level that differs far more between a panel's members than over time is still measured, and not fixed.
        let is_level = |it: &Sketch| it.measure.is_some_and(|it| it.nature == Nature::Level);
        if closest < 0.999 && either(&|member, level| self.is_member(member) && is_level(level)) {
            return None;
        }
        let is_ranked = |it: &Sketch| it.dimension.is_some_and(|it| it.order == Order::Ranked);
        let is_band = a.measure.is_some() != b.measure.is_some() && (is_ranked(a) || is_ranked(b));
        let is_copy = forward.min(backward) > 0.85
            || r.abs() > 0.97
            || (is_band && closest > DETERMINES)
            || (closest > 0.25 && share_labels(a, b));
        // A room's type is no band of its price.
        let is_a_sort_of = |sort: &Sketch, number: &Sketch| {
            number.measure.is_some() && !is_ranked(sort) && sort.variable.name.ends_with(" type")
        };
        let follows = || {
            closest > DETERMINES
                || (closest > 0.45 && are_akin(a, b) && !either(&is_a_sort_of))
                || (closest > 0.25 && either(&|made, from| made.variable.is_named_after(from.variable)))
                || either(&|position, place| {
                    position.variable.is_named(COORDINATE) && place.measure.is_none() && closest > 0.45
                })
                || (closest > 0.05
                    && either(&|stage, status| {
                        stage.variable.is_named(WordList("stage")) && status.variable.is_named(STATUS)
                    }))
                || either(&|amount, member| self.is_size_of(amount, member))
                || either(&|number, outcome| self.records(number, outcome, closest))
                || either(&|flag, number| {
                    self.flag(flag).zip(number.measure).is_some_and(|(a, b)| is_void_without(a, b))
                })
                || self.two_sided(a).zip(self.two_sided(b)).is_some_and(|(a, b)| are_nested(a, b))
        };
        if is_copy {
            return Some(Link::Copy);
        }
        let exempts = |(groups, number): &(&Sketch, &Sketch)| {
            closest > 0.03 && groups.dimension.zip(number.measure).is_some_and(|(by, number)| is_exempt(by, number))
        };
        match [(a, b), (b, a)].into_iter().find(exempts) {
            Some((groups, _)) if self.two_sided(groups).is_none() => Some(Link::Exemption),
            _ if either(&|groups, number| self.is_cut_from(groups, number, closest)) => Some(Link::Cut),
            _ if follows() => Some(Link::Definition),
            exempt => exempt.map(|_| Link::Exemption),
        }
    }

    fn is_member(&self, it: &Sketch) -> bool {
        self.panel.is_some_and(|at| self.dimensions[at].id == it.id)
    }

    fn flag(&self, it: &Sketch) -> Option<&Measure> {
        self.measure_of(it.id).filter(|it| it.is_flag())
    }

    fn two_sided(&self, it: &Sketch) -> Option<&Measure> {
        self.flag(it).filter(|_| it.dimension.is_some_and(|by| by.levels.len() == 2))
    }

    fn is_cut_from(&self, groups: &Sketch, of: &Sketch, dependence: f64) -> bool {
        // A treatment was given before any rate could be worked out, however far apart its two sides end up.
        let is_its_result =
            |it: &&Measure| it.sources.len() > 1 && groups.dimension.is_some_and(Dimension::is_treatment);
        let Some(number) = of.measure.filter(|it| !is_its_result(it)) else { return false };
        // One species among several can be the smallest by far.
        let is_a_side = |flag: &Measure| {
            flag.more_is_better.is_some()
                || groups.dimension.is_some_and(|by| by.levels.len() == 2 || by.order != Order::None)
        };
        (dependence > 0.4 && groups.dimension.is_some_and(|by| bands_of(by, &number.values) >= 3))
            || self
                .flag(groups)
                .filter(|it| is_a_side(it))
                .is_some_and(|flag| separates(flag, number, are_akin(groups, of)))
    }

    /// A large member of a panel has large amounts.
    fn is_size_of(&self, amount: &Sketch, member: &Sketch) -> bool {
        let is_size = |it: &Measure| {
            matches!(it.nature, Nature::Amount | Nature::Stock) || (it.importance < 0.4 && it.is_a_size())
        };
        self.is_member(member) && amount.measure.is_some_and(is_size) && self.dependence(member, amount) > 0.6
    }
}

/// Two categories with the same values are one classification, made twice.
fn share_labels(a: &Sketch, b: &Sketch) -> bool {
    let (Some(a), Some(b)) = (a.dimension, b.dimension) else { return false };
    let named = |by: &Dimension| by.order == Order::None && by.levels.len() > 2;
    let is_shared =
        |label: &String| b.levels.iter().any(|other| other.label == *label) && !names::is_yes(&label.as_str().into());
    named(a) && named(b) && a.levels.iter().take(20).filter(|level| is_shared(&level.label)).count() >= 2
}
