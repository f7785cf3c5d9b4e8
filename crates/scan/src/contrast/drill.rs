//! Goes one level down: where inside the group is the gap, and since when?

use super::{Breakdown, Group, Split};
use crate::stats;
use crate::study::{Dimension, Order};
use crate::tally::Tally;

const MOST_LEVELS: usize = 60;
/// The fewest rows in each of the four cells.
const LEAST_ROWS: f64 = 10.0;
/// The bar for a remark inside a finding that has already passed its own test.
const DRILL_P: f64 = 0.01;
/// The gap elsewhere must be under this share of the gap in the part, for the part to be worth naming.
const NARROWER: f64 = 0.6;
/// Where neither condition alone does more than this share of what they do together, they are a segment.
const ALONE: f64 = 0.15;

/// The part of the rows in which a gap is widest.
#[derive(Clone, Debug)]
pub(crate) struct Drill {
    pub part: Group,
    /// Neither the group nor the part does much without the other.
    pub needs_both: bool,
    pub elsewhere: Elsewhere,
    /// Of the rows that are in both, against all others.
    pub effect: f64,
    /// How far the gap depends on the part, like a correlation over all rows.
    pub interaction: f64,
    pub p: f64,
    pub comparisons: usize,
}

/// What becomes of the gap outside the part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Elsewhere {
    Narrower,
    Gone,
    Turned,
}

/// Each level of a category, or both sides of each cut in a number.
pub(crate) fn parts_of(by: &Dimension) -> Vec<std::ops::Range<usize>> {
    let count = by.levels.len();
    match by.order {
        Order::Numeric => (1..count).flat_map(|cut| [0..cut, cut..count]).collect(),
        _ => (0..count).map(|level| level..level + 1).collect(),
    }
}

impl Drill {
    pub fn find(split: &Split, breakdowns: &[Breakdown], by: &Dimension, is_higher: bool) -> Option<Self> {
        let (study, target) = (split.study, split.target);
        let sign = if is_higher { 1.0 } else { -1.0 };
        let (mut best, mut comparisons) = (None::<(f64, Self)>, 0);
        for breakdown in breakdowns.iter().filter(|it| (2..=MOST_LEVELS).contains(&it.tallies.len())) {
            let other = &study.dimensions[breakdown.dimension];
            let is_result = study
                .measure_of(other.id)
                .is_some_and(|it| it.sources.len() > 1 || it.importance > 0.9 * target.importance);
            if is_result
                || study.follows_from(other, target)
                || other.family != other.id
                || study.by_definition(other, by)
            {
                continue;
            }
            let strata = split.across(breakdown);
            let sum = |levels: &[[Tally; 2]]| [0, 1].map(|side| levels.iter().map(|sides| sides[side]).sum::<Tally>());
            let [inside, outside] = sum(&strata);
            let deflation = breakdown.deflation.max(study.deflation(target, by));
            for levels in parts_of(other) {
                comparisons += 1;
                let [both, part_only] = sum(&strata[levels.clone()]);
                let cells = [both, part_only, inside - both, outside - part_only];
                if cells.iter().any(|cell| cell.rows < LEAST_ROWS * deflation) {
                    continue;
                }
                // What always happens under two conditions is a rule, such as a deadline for each priority.
                if target.is_flag() && other.is_binned != by.is_binned && both.rows >= 100.0 && both.mean() > 0.995 {
                    continue;
                }
                let [joint, of_part, of_group, of_neither] = cells.map(|cell| sign * cell.mean_score());
                let (here, elsewhere) = (joint - of_part, of_group - of_neither);
                let pooled = cells.iter().map(|cell| cell.spread()).sum::<f64>() / (inside + outside).rows;
                let variance: f64 = cells.iter().map(|cell| (cell.spread() / cell.rows).max(pooled) / cell.rows).sum();
                let z = (here - elsewhere) / (variance * deflation).sqrt();
                // Of two ways to say the same, a named group reads better than a cut.
                let merit = if other.order == Order::Numeric { z } else { 1.05 * z };
                if merit > best.as_ref().map_or(3.0, |(z, _)| *z) && elsewhere < NARROWER * here && joint > of_group {
                    let p = stats::normal(z).max(both.against_rest(inside, target, deflation).p);
                    let together = joint - of_neither;
                    let noise =
                        |cell: Tally| 2.0 * (pooled * deflation * (1.0 / cell.rows + 1.0 / cells[3].rows)).sqrt();
                    let is_idle = |alone: f64, cell: Tally| {
                        (alone - of_neither).abs() < (ALONE * together).max(noise(cell).min(2.0 * ALONE * together))
                    };
                    let needs_both =
                        is_idle(of_group, cells[2]) && is_idle(of_part, cells[1]) && both.rows < 0.8 * inside.rows;
                    let error = (pooled * deflation * (1.0 / cells[2].rows + 1.0 / cells[3].rows)).sqrt();
                    let elsewhere = match () {
                        () if elsewhere < 0.0 && stats::normal(elsewhere / error) < DRILL_P => Elsewhere::Turned,
                        () if elsewhere.abs() < ALONE * here => Elsewhere::Gone,
                        () => Elsewhere::Narrower,
                    };
                    let (effect, interaction) =
                        (both.effect(inside + outside).abs(), z * (deflation / (inside + outside).rows).sqrt());
                    let part = Group { dimension: breakdown.dimension, levels: levels.collect() };
                    best = Some((merit, Self { part, needs_both, elsewhere, effect, interaction, p, comparisons }));
                }
            }
        }
        study.tried(comparisons);
        best.map(|(_, drill)| Self { comparisons, ..drill }).filter(|drill| drill.p * comparisons as f64 <= DRILL_P)
    }

    /// What is left of a lead's score. One that only holds in a part gives way to the finding that says so.
    pub fn standing(&self) -> f64 {
        if self.needs_both { 0.85 } else { 1.0 }
    }
}
