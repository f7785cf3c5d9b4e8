//! One group of rows against the rest, on one measure. Gaps, thresholds and relations are contrasts, and segments and
//! reversals come of examining them.

mod blocks;
mod challenge;
mod drill;
mod figures;
mod sentences;
pub(crate) mod slope;
mod stakes;
mod worth;

use itertools::Itertools;
use rayon::prelude::*;
use vouch_evidence::Kind;

#[cfg(test)]
pub(crate) use challenge::Within;
pub(crate) use challenge::{Challenge, EXPLAINED_IN_MEANS, Rival};
pub(crate) use drill::{Drill, Elsewhere, parts_of};
pub(crate) use figures::{Bands, Bars, Cell, SHARE_OF_ROWS, SHARE_OF_TOTAL, Side, Sides, bands, by_band, by_level};
pub(crate) use sentences::follow_ups;

use crate::budget::Bar;
use crate::kinds::{gap, relation, threshold};
use crate::study::{ABSENT, BARRED, Dimension, Measure, Nature, Order, Study};
use crate::tally::Tally;
use crate::{Lead, Pattern, Test};

/// The best contrasts are challenged, and the others are seldom worth showing. Among few rows, twice as many are.
const MOST_CHALLENGED: usize = 64;
const FEW_ROWS: usize = 5_000;
const MOST_DRILLED: usize = 20;
const MOST_MAIN_TARGETS: usize = 2;
/// Among more groups than this, each has too few rows to be cleared.
const MOST_CLEARED: usize = 30;
/// A weaker effect is real only in a very large table, and matters in none, unless it is what an experiment set out to
/// measure.
const LEAST_EFFECT: f64 = 0.03;

/// Some levels of a dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    pub dimension: usize,
    pub levels: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub kind: Kind,
    /// A place in the study's targets.
    pub target: usize,
    pub group: Group,
    pub is_higher: bool,
    /// The size of the whole pattern, of which the group is the clearest part.
    pub effect: f64,
    /// The group alone is most of the pattern.
    pub is_sharp: bool,
    pub test: Test,
    pub challenge: Challenge,
    pub drill: Option<Drill>,
}

/// One target by one dimension.
#[derive(Debug)]
pub(crate) struct Breakdown {
    pub target: usize,
    pub dimension: usize,
    /// One for each level. Empty where the relation is true by definition.
    pub tallies: Vec<Tally>,
    pub all: Tally,
    pub strength: f64,
    pub deflation: f64,
}

/// All that the kinds share.
#[derive(Debug)]
pub(crate) struct Contrasts {
    /// By target, and then by dimension.
    pub breakdowns: Vec<Vec<Breakdown>>,
    /// The best first.
    pub found: Vec<Contrast>,
    /// Some contrast cleared the strict bar.
    pub has_pattern: bool,
}

impl Study {
    pub(crate) fn contrasts(&self) -> &Contrasts {
        self.contrasts.get_or_init(|| {
            let by_all = |target| {
                let by = (0..self.dimensions.len()).into_par_iter();
                let mut all: Vec<_> = by.map(|by| Breakdown::new(self, target, by)).collect();
                blocks::allow_for_blocks(self, &mut all);
                all
            };
            let breakdowns: Vec<Vec<Breakdown>> = (0..self.targets().len()).into_par_iter().map(by_all).collect();
            self.tried(
                breakdowns
                    .iter()
                    .flatten()
                    .filter(|it| it.is_searched(self))
                    .map(|it| it.tallies.len().max(2) - 1)
                    .sum(),
            );
            let mut found: Vec<Vec<Contrast>> =
                breakdowns.par_iter().map(|all| self.contrasts_among(all, None)).collect();
            let has_pattern = found.iter().any(|found| !found.is_empty());
            // A lesser measure pays for being one of many, and less where it was picked for having a driver.
            let (targets, driven) = (found.len(), found.iter().filter(|found| !found.is_empty()).count());
            found.par_iter_mut().zip(&breakdowns).enumerate().filter(|_| has_pattern).for_each(|(at, (found, all))| {
                let lesser = if found.is_empty() { targets } else { targets.div_ceil(driven) };
                *found = self.further_drivers(all, if at < self.main_targets() { 1 } else { lesser });
            });
            let mut found = found.concat();
            found.sort_by(|a, b| b.promise(self).total_cmp(&a.promise(self)));
            found.truncate(if self.rows <= FEW_ROWS { 2 * MOST_CHALLENGED } else { MOST_CHALLENGED });
            let examine = |(place, contrast): (usize, Contrast)| {
                let split = Split::of(self, contrast.target, &contrast.group);
                let (all, by) = (&breakdowns[contrast.target], &self.dimensions[contrast.group.dimension]);
                let challenge = Challenge::make(&split, all, by, contrast.effect)?;
                let drill = (place < MOST_DRILLED).then(|| Drill::find(&split, all, by, contrast.is_higher)).flatten();
                Some(Contrast { challenge, drill, ..contrast })
            };
            let found = found.into_par_iter().enumerate().filter_map(examine).collect();
            Contrasts { breakdowns, found, has_pattern }
        })
    }

    /// How many targets stand about level with the main one.
    pub(crate) fn main_targets(&self) -> usize {
        self.targets().iter().take(MOST_MAIN_TARGETS).filter(|target| target.importance >= 0.85).count()
    }

    /// One target's contrasts in a table that is known not to be noise, with a budget that `rivals` targets share. Each
    /// driver that is found lowers the bar for the next, as in the step-down rule of Gavrilov, Benjamini and Sarkar.
    fn further_drivers(&self, breakdowns: &[Breakdown], rivals: usize) -> Vec<Contrast> {
        let searched = self.families(breakdowns.iter().filter(|it| it.is_searched(self)));
        let mut known = 0;
        loop {
            let bar = Bar::Further((rivals * searched.saturating_sub(known)).div_ceil(known + 1).max(rivals));
            let found = self.contrasts_among(breakdowns, Some(bar));
            let drivers = found.iter().unique_by(|it| it.parts(self).1.family).count();
            if drivers <= known {
                return found;
            }
            known = drivers;
        }
    }

    /// Near copies of a column make much the same comparison, and count as one.
    fn families<'a>(&self, breakdowns: impl Iterator<Item = &'a Breakdown>) -> usize {
        breakdowns.unique_by(|it| it.parts(self).1.family).count()
    }

    /// One target's contrasts, held to the strict bar unless another is given.
    fn contrasts_among(&self, breakdowns: &[Breakdown], bar: Option<Bar>) -> Vec<Contrast> {
        let searched: Vec<&Breakdown> = breakdowns.iter().filter(|it| it.is_searched(self)).collect();
        let having =
            |order: Order| self.families(searched.iter().copied().filter(|it| it.parts(self).1.order != order));
        let [groups, scales] = [Order::Numeric, Order::None].map(|unlike| bar.unwrap_or(Bar::Strict(having(unlike))));
        // A treatment is the one comparison that was planned, so it has half of the groups' budget to itself.
        let treatments = self.families(searched.iter().copied().filter(|it| it.parts(self).1.is_treatment()));
        let groups = |it: &Breakdown| match groups {
            Bar::Strict(_) if it.parts(self).1.is_treatment() => Bar::Strict(2 * treatments),
            Bar::Strict(dimensions) if treatments > 0 => Bar::Strict(2 * dimensions),
            bar => bar,
        };
        let mut found: Vec<Contrast> =
            searched.iter().filter_map(|it| it.best_contrast(self, groups(it), scales)).collect();
        // Where a coarser grouping says nearly as much, it is the better finding.
        let is_outdone = |contrast: &Contrast| {
            let (own, by) = (&breakdowns[contrast.group.dimension], contrast.parts(self).1);
            searched.iter().any(|other| {
                let coarser = &self.dimensions[other.dimension];
                2 * coarser.levels.len() < by.levels.len()
                    && (contrast.kind == Kind::Gap || (coarser.order == Order::None && other.strength >= own.strength))
                    && other.strength > 0.85 * own.strength
                    && self.by_definition(by, coarser)
            })
        };
        // A site is not to blame for one of its machines.
        let members = found.iter().filter(|it| it.kind == Kind::Gap && it.is_sharp).cloned().collect::<Vec<_>>();
        found.retain(|whole| !members.iter().any(|member| member.accounts_for(whole, self, breakdowns)));
        found.retain(|contrast| {
            let (target, by) = contrast.parts(self);
            (target.weigh(contrast.effect) >= LEAST_EFFECT || by.is_treatment()) && !is_outdone(contrast)
        });
        found
    }

    /// The contrasts of one kind as leads.
    pub(crate) fn leads_of<P: Pattern + 'static>(&self, kind: Kind, pattern: impl Fn(Contrast) -> P) -> Vec<Lead> {
        let lead = |(at, contrast): (usize, &Contrast)| {
            let (target, by) = contrast.parts(self);
            let (importance, effect) = (contrast.importance(self), target.weigh(contrast.felt_effect(self)));
            let lead = Lead { contrast: Some(at), ..Lead::new(kind, importance, effect, pattern(contrast.clone())) };
            lead.of(target).by(by).naming(contrast.group.values(self)).tested(contrast.test.clone())
        };
        self.contrasts().found.iter().enumerate().filter(|(_, contrast)| contrast.kind == kind).map(lead).collect()
    }
}

impl Breakdown {
    fn new(study: &Study, target: usize, dimension: usize) -> Self {
        match study.by_definition(&study.measures[target], &study.dimensions[dimension]) {
            true => Self::from_tallies(study, target, dimension, Vec::new()),
            false => Self::of_any(study, target, dimension),
        }
    }

    /// Whether or not the relation is true by definition.
    pub fn of_any(study: &Study, target: usize, dimension: usize) -> Self {
        let by = &study.dimensions[dimension];
        let tallies = Tally::by(&study.measures[target], by.codes.iter().map(|&code| code.into()), by.levels.len());
        Self::from_tallies(study, target, dimension, tallies)
    }

    fn from_tallies(study: &Study, target: usize, dimension: usize, tallies: Vec<Tally>) -> Self {
        let (measure, by) = (&study.measures[target], &study.dimensions[dimension]);
        let (all, deflation): (Tally, _) = (tallies.iter().copied().sum(), study.deflation(measure, by));
        Self { target, dimension, strength: Tally::strength(&tallies), tallies, all, deflation }
    }

    pub fn parts<'a>(&self, study: &'a Study) -> (&'a Measure, &'a Dimension) {
        (&study.measures[self.target], &study.dimensions[self.dimension])
    }

    pub fn is_searched(&self, study: &Study) -> bool {
        let (target, by) = self.parts(study);
        let is_barred = study.is_time(by.id) && !study.is_short(by) && !crate::series::is_followed(study, target);
        by.interest > 0.0
            && !is_barred
            && !study.is_season(by)
            && self.all.spread() > 0.0
            && !study.follows_from(by, target)
    }

    /// Would it show nothing, even as the only comparison made?
    pub fn is_idle(&self, study: &Study) -> bool {
        self.is_searched(study)
            && self.tallies.len() <= MOST_CLEARED
            && self.best_contrast(study, Bar::Further(1), Bar::Further(1)).is_none()
    }

    /// Of a gap, a line and a step, the one that describes the data best.
    fn best_contrast(&self, study: &Study, groups: Bar, scales: Bar) -> Option<Contrast> {
        let order = study.dimensions[self.dimension].order;
        let gap = (order != Order::Numeric).then(|| gap::test(study, self, groups)).flatten();
        // A handful of ranked groups reads better as groups.
        let is_scale = order == Order::Numeric || (order == Order::Ranked && (self.tallies.len() > 4 || gap.is_none()));
        let slopes = is_scale.then(|| [relation::test(study, self, scales), threshold::test(study, self, scales)]);
        let fits = gap.into_iter().chain(slopes.into_iter().flatten().flatten());
        fits.max_by(|a, b| a.effect.total_cmp(&b.effect)).filter(|contrast| self.is_telling(study, &contrast.group))
    }

    fn is_telling(&self, study: &Study, group: &Group) -> bool {
        let ((target, by), inside) = (self.parts(study), self.sum(group.levels.iter().copied()));
        let is_uniform = |side: Tally| side.spread() == 0.0 && side.rows >= 15.0;
        let is_barred =
            |side: Tally| side.spread() == 0.0 && side.rows * (side.mean() - self.all.mean()).abs() >= BARRED;
        match () {
            // A category that never or always goes with another is a rule of the table's design.
            () if target.is_mix() && !by.is_binned => {
                inside.effect(self.all).abs() < 0.9 && !is_uniform(inside) && !is_uniform(self.all - inside)
            }
            // So is an outcome that only one stage can have. A flag that all but splits a number names one side of it.
            () if target.is_flag() => {
                let is_a_side = by.is_binned && (inside.mean() - (self.all - inside).mean()).abs() > 0.92;
                !is_a_side && !is_barred(inside) && !is_barred(self.all - inside)
            }
            // Of an amount that is mostly zero, a group matters only if it holds some of the total.
            () if target.is_binary && target.nature == Nature::Amount => inside.value > 0.15 * self.all.value,
            () => true,
        }
    }

    pub fn sum(&self, levels: impl IntoIterator<Item = usize>) -> Tally {
        levels.into_iter().map(|level| self.tallies[level]).sum()
    }

    pub fn contrast(&self, kind: Kind, levels: Vec<usize>, effect: f64, is_sharp: bool, test: Test) -> Contrast {
        let is_higher = self.sum(levels.iter().copied()).effect(self.all) > 0.0;
        let (group, challenge) = (Group { dimension: self.dimension, levels }, Challenge::default());
        Contrast { kind, target: self.target, group, is_higher, effect, is_sharp, test, challenge, drill: None }
    }
}

impl Contrast {
    /// Is its group a small part of that of `whole`, without which little of that gap is left?
    fn accounts_for(&self, whole: &Self, study: &Study, breakdowns: &[Breakdown]) -> bool {
        let (finer, coarser) = (self.parts(study).1, whole.parts(study).1);
        let [part, inside] =
            [self, whole].map(|it| breakdowns[it.group.dimension].sum(it.group.levels.iter().copied()));
        if whole.kind != Kind::Gap || 2.0 * part.rows > inside.rows || !study.by_definition(finer, coarser) {
            return false;
        }
        let is_in = |group: &Group, code: &u16| group.levels.contains(&usize::from(*code));
        let mut rows = finer.codes.iter().zip(&coarser.codes).filter(|(code, _)| is_in(&self.group, code));
        let rest = (breakdowns[whole.group.dimension].all - inside).mean_score();
        ((inside - part).mean_score() - rest) / (inside.mean_score() - rest) < challenge::EXPLAINED
            && rows.all(|(_, code)| is_in(&whole.group, code))
    }

    pub fn parts<'a>(&self, study: &'a Study) -> (&'a Measure, &'a Dimension) {
        (&study.measures[self.target], &study.dimensions[self.group.dimension])
    }
}

impl Group {
    pub fn condition(&self, study: &Study) -> vouch_query::Expr {
        study.dimensions[self.dimension].condition(&self.levels)
    }

    pub fn phrase(&self, study: &Study) -> crate::words::Phrase {
        study.phrase(&study.dimensions[self.dimension], &self.levels)
    }

    /// The categories that it singles out. A range of numbers has none.
    pub fn values(&self, study: &Study) -> Vec<String> {
        let by = &study.dimensions[self.dimension];
        let is_named = by.order != Order::Numeric && self.levels.len() <= 3;
        self.levels.iter().filter(|_| is_named).map(|&level| by.levels[level].label.clone()).collect()
    }
}

/// The rows of a study on either side of a comparison.
pub(crate) struct Split<'a> {
    pub study: &'a Study,
    pub target: &'a Measure,
    inside: Vec<u32>,
    /// Rows on neither side.
    unknown: Vec<u32>,
}

impl<'a> Split<'a> {
    pub fn of(study: &'a Study, target: usize, group: &Group) -> Self {
        let by = &study.dimensions[group.dimension];
        let is_inside: Vec<bool> = (0..by.levels.len()).map(|level| group.levels.contains(&level)).collect();
        Self::new(study, target, by.codes.iter().map(|&code| is_inside.get(usize::from(code)).copied()))
    }

    /// From whether each row is inside, outside or neither.
    pub fn new(study: &'a Study, target: usize, sides: impl Iterator<Item = Option<bool>>) -> Self {
        let (target, mut inside, mut unknown) = (&study.measures[target], Vec::new(), Vec::new());
        for ((side, row), _) in sides.zip(0..).zip(&target.scores).filter(|(_, score)| !score.is_nan()) {
            match side {
                Some(true) => inside.push(row),
                Some(false) => {}
                None => unknown.push(row),
            }
        }
        Self { study, target, inside, unknown }
    }

    /// The inside and the outside of each level of a breakdown.
    pub fn across(&self, breakdown: &Breakdown) -> Vec<[Tally; 2]> {
        let codes = &self.study.dimensions[breakdown.dimension].codes;
        let tally = |rows: &[u32]| {
            let mut tallies = vec![Tally::default(); breakdown.tallies.len()];
            for row in rows.iter().map(|&row| row as usize).filter(|&row| codes[row] != ABSENT) {
                tallies[usize::from(codes[row])] += Tally::of_row(self.target, row);
            }
            tallies
        };
        let sides = itertools::izip!(&breakdown.tallies, tally(&self.inside), tally(&self.unknown));
        sides.map(|(&all, inside, unknown)| [inside, all - inside - unknown]).collect()
    }
}
