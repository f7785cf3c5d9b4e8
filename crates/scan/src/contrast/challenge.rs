//! Tries to explain a contrast away: by its largest rows, and by the other columns that bear on its target.

use itertools::Itertools;
use vouch_query::names::WordList;

use super::{Breakdown, Split};
use crate::stats::{self, Moments};
use crate::study::evaluate::evaluate;
use crate::study::{Cluster, Dimension, Measure, Nature, Order, ROWS_COMPARED, Study};
use crate::tally::Tally;

const MOST_RIVALS: usize = 5;
/// With less of the gap left than this, a rival explains it. With more than `HOLDS`, the gap has survived.
pub(super) const EXPLAINED: f64 = 0.3;
const HOLDS: f64 = 0.55;
/// What a lead is worth that may only be a stronger driver under another name.
const TANGLED: f64 = 0.6;
/// The means are noisier than the ranks, and need only lose most of their gap.
pub(crate) const EXPLAINED_IN_MEANS: f64 = 0.45;
/// With less overlap than this, the two sides never meet in a rival's groups, and nothing can be compared.
const LEAST_OVERLAP: f64 = 0.12;
/// The bar for a gap that turns round, and for its totals. The gap itself has already cleared the bar for the whole search.
const SECOND_P: f64 = 0.01;
/// A column that goes with an outcome this closely records it, and would explain any driver away.
const RECORDS_THE_OUTCOME: f64 = 0.75;
/// Another result that follows the target this closely is mostly the same thing.
const TWIN: f64 = 0.8;
/// With fewer rows than this, bins of a rival hold too few to compare, so two numbers are compared by their ranks.
const FEW_ROWS: usize = 400;

const ECHOES: WordList = WordList("votes reviews ratings likes comments shares");

#[derive(Clone, Debug, Default)]
pub(crate) struct Challenge {
    /// The dimensions that it holds within, the strongest first.
    pub survived: Vec<usize>,
    /// The rival that leaves the least of it, if that is little.
    pub rival: Option<Rival>,
    /// A stronger driver that the group all but follows, so that it cannot be held fixed.
    pub tangled: Option<usize>,
    pub holds_without_extremes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Rival {
    pub dimension: usize,
    pub within: Within,
}

/// A difference between two sides, with a third column held fixed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Within {
    /// As a share of the plain difference. It is negative where the difference turns round.
    pub kept: f64,
    /// The same of the means, which are what a finding shows.
    pub kept_of_means: f64,
    /// A partial correlation.
    pub effect: f64,
    pub p: f64,
}

impl Within {
    /// The stratified rank test, which for a flag is Cochran, Mantel and Haenszel's.
    pub fn of(strata: &[[Tally; 2]], deflation: f64) -> Option<Self> {
        let pairs = |[inside, outside]: [Tally; 2]| inside.rows * outside.rows / (inside.rows + outside.rows);
        let (mut weight, mut excess, mut variance, mut spread, mut of_means) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for &[inside, outside] in strata.iter().filter(|sides| sides.iter().all(|side| side.rows > 0.0)) {
            let all = inside + outside;
            weight += pairs([inside, outside]);
            excess += inside.score - inside.rows * all.mean_score();
            variance += pairs([inside, outside]) * all.spread() / (all.rows - 1.0);
            spread += all.spread();
            of_means += inside.value - inside.rows * all.mean();
        }
        let [inside, outside]: [Tally; 2] = [0, 1].map(|side| strata.iter().map(|sides| sides[side]).sum());
        (weight >= LEAST_OVERLAP * pairs([inside, outside]) && variance > 0.0).then(|| Self {
            kept: excess / weight / (inside.mean_score() - outside.mean_score()),
            kept_of_means: of_means / weight / (inside.mean() - outside.mean()),
            effect: excess / (weight * spread).sqrt(),
            p: stats::normal(excess / (variance * deflation).sqrt()),
        })
    }

    /// The partial rank correlation of two numbers, with a third held fixed.
    fn of_ranks(kept_of_means: f64, target: &[f64], by: &[f64], rival: &[f64], deflation: f64) -> Option<Self> {
        let rows: Vec<[f64; 3]> = itertools::izip!(target, by, rival)
            .map(|(y, x, z)| [*y, *x, *z])
            .filter(|row| !row.iter().any(|it| it.is_nan()))
            .collect();
        let [xy, xz, yz] =
            [(0, 1), (1, 2), (0, 2)].map(|(a, b)| Moments::of(rows.iter().map(|row| (row[a], row[b]))).correlation());
        let (left, overlap) = (xy - xz * yz, 1.0 - xz * xz);
        let effect = left / (overlap * (1.0 - yz * yz)).sqrt();
        let p = stats::correlation_test(effect, rows.len() as f64 / deflation - 1.0);
        (overlap >= LEAST_OVERLAP && effect.is_finite()).then_some(Self {
            kept: left / overlap / xy,
            kept_of_means,
            effect,
            p,
        })
    }

    pub fn is_flipped(self) -> bool {
        self.kept < -0.15 && self.kept_of_means < 0.0 && self.p < SECOND_P
    }

    pub fn is_gone(self) -> bool {
        self.kept < EXPLAINED && self.kept_of_means < EXPLAINED_IN_MEANS
    }
}

impl Challenge {
    /// None when the difference of means rests on a few extreme rows, or points the other way from the ranks.
    pub fn make(split: &Split, breakdowns: &[Breakdown], by: &Dimension, effect: f64) -> Option<Self> {
        let (study, target) = (split.study, split.target);
        let has_extremes = !target.is_flag() && !matches!(target.nature, Nature::Ratio { .. });
        if (has_extremes && !holds_without_extremes(split, by.is_treatment() || study.is_asked_for(by)))
            || is_chance_in_totals(split)
        {
            return None;
        }
        let own = breakdowns.iter().find(|own| own.parts(study).1.id == by.id);
        let is_stronger =
            |it: &Breakdown| it.parts(study).1.is_binned && own.is_some_and(|own| it.strength > own.strength);
        let is_its_source = |it: &&Breakdown| {
            let other = it.parts(study).1;
            study.by_definition(other, by) && other.family != by.family && !other.shares_a_word_with(by)
        };
        let tangled = breakdowns.iter().filter(is_its_source).find(|it| it.is_searched(study) && is_stronger(it));
        let mut challenge =
            Self { holds_without_extremes: has_extremes, tangled: tangled.map(|it| it.dimension), ..Self::default() };
        for rival in study.rivals(target, breakdowns, by).take(MOST_RIVALS) {
            let Some(within) = split.within(by, rival) else {
                challenge.tangled = challenge.tangled.or(is_stronger(rival).then_some(rival.dimension));
                continue;
            };
            let is_least = challenge.rival.as_ref().is_none_or(|other| within.kept < other.within.kept - 0.1);
            if within.kept >= HOLDS {
                challenge.survived.push(rival.dimension);
            } else if is_least && (rival.strength > effect || within.is_flipped()) {
                challenge.rival = Some(Rival { dimension: rival.dimension, within });
            }
        }
        Some(challenge)
    }

    /// What is left of a lead's score.
    pub fn standing(&self) -> f64 {
        let alone = if self.tangled.is_some() { TANGLED } else { 1.0 };
        self.rival.as_ref().map_or(alone, |rival| if rival.within.is_gone() { 0.0 } else { 0.85 })
    }
}

impl Split<'_> {
    /// What is left of the difference by `by` with a rival held fixed.
    pub fn within(&self, by: &Dimension, rival: &Breakdown) -> Option<Within> {
        let (study, deflation) = (self.study, self.study.deflation(self.target, by));
        let ranks = |of: &Dimension| study.measure_of(of.id).filter(|it| !it.is_binary).map(|it| &it.scores[..]);
        let in_groups = Within::of(&self.across(rival), deflation);
        match (ranks(by), ranks(&study.dimensions[rival.dimension])) {
            (Some(by), Some(rival)) if study.rows < FEW_ROWS => {
                let kept_of_means = in_groups.map_or(f64::NAN, |it| it.kept_of_means);
                Within::of_ranks(kept_of_means, &self.target.scores, by, rival, deflation)
            }
            _ => in_groups,
        }
    }
}

impl Study {
    /// The other columns that could be behind a difference by `by`, the strongest first.
    pub(crate) fn rivals<'b>(
        &self,
        target: &Measure,
        breakdowns: &'b [Breakdown],
        by: &Dimension,
    ) -> impl Iterator<Item = &'b Breakdown> {
        let study = self;
        let is_rival = |rival: &&Breakdown| {
            let other = &study.dimensions[rival.dimension];
            // Another result of the same causes would explain anything away.
            let is_result = study.measure_of(other.id).is_some_and(|it| {
                let is_peer = it.importance > 0.75 * target.importance && !it.is_mix();
                // Votes and reviews follow sales.
                let is_fellow = it.nature == Nature::Amount && it.is_named(ECHOES) && !target.is_flag();
                let is_twin = rival.strength > TWIN && it.importance > 0.45 * target.importance;
                it.sources.len() > 1
                    || is_twin
                    || is_fellow
                    || (is_peer && (by.order != Order::Numeric || it.more_is_better.is_some()))
            });
            let is_real = rival.strength > 0.04 && rival.strength.powi(2) * rival.all.rows / rival.deflation > 8.0;
            // Holding fixed what names each member of a panel leaves no members to compare.
            let independent =
                study.rows as f64 / if study.panel.is_some() { study.deflation(other, other) } else { 1.0 };
            let is_coarse = 5.0 * other.levels.len() as f64 <= independent
                && other.levels.len() <= 300
                && study.panel != Some(rival.dimension);
            let fixes_it = |(cluster, likeness): (&Cluster, &f64)| cluster.variable == other.id && *likeness > 0.8;
            let is_record = (target.is_flag() && rival.strength > RECORDS_THE_OUTCOME)
                || study.clusters.iter().zip(&target.likeness).any(fixes_it);
            // Height and earnings come of age, and do not stand behind it.
            let is_later =
                by.name == "age" && other.order != Order::None && !study.times.iter().any(|it| it.id == other.id);
            is_real
                && !is_later
                && is_coarse
                && !is_result
                && !is_record
                && !study.follows_from(other, target)
                && !study.by_definition(other, by)
        };
        let worth = |it: &Breakdown| it.strength * (0.9 + 0.1 * study.dimensions[it.dimension].interest);
        let strongest = breakdowns.iter().filter(is_rival).sorted_by(|a, b| worth(b).total_cmp(&worth(a)));
        strongest.unique_by(|rival| study.dimensions[rival.dimension].family)
    }
}

/// Rows with few chances more often have no event at all, which sets their ranks apart at the very same rate. So the
/// events must also be too many or too few for the group's share of the chances.
fn is_chance_in_totals(split: &Split) -> bool {
    let Nature::Ratio { of, per } = &split.target.nature else { return false };
    let [Some(events), Some(chances)] = [of, per].map(|expr| evaluate(expr, &split.study.cases)) else { return false };
    let sums = |rows: &mut dyn Iterator<Item = usize>| {
        rows.fold([0.0; 2], |[of, per], row| [of + events[row], per + chances[row]])
    };
    let known = || (0..events.len()).filter(|&row| !split.target.values[row].is_nan());
    let [inside, unknown] = [&split.inside, &split.unknown].map(|rows| sums(&mut rows.iter().map(|&row| row as usize)));
    let all = sums(&mut known());
    let [all_events, all_chances] = [0, 1].map(|at| all[at] - unknown[at]);
    known().all(|row| events[row] >= 0.0 && events[row].fract() == 0.0)
        && known().any(|row| events[row] == 0.0)
        && stats::binomial(inside[0] as u64, all_events as u64, inside[1] / all_chances) > SECOND_P
}

/// Do the means still differ the way the ranks do when the most extreme rows are left out?
fn holds_without_extremes(split: &Split, is_planned: bool) -> bool {
    let (target, rows) = (split.target, split.study.rows);
    let mut sides = vec![1; rows];
    split.inside.iter().for_each(|&row| sides[row as usize] = 0);
    split.unknown.iter().for_each(|&row| sides[row as usize] = 2);
    let gap = |sides: &[usize]| {
        let tallies = Tally::by(target, sides.iter().copied(), 2);
        (tallies[0].mean() - tallies[1].mean(), tallies[0].mean_score() - tallies[1].mean_score())
    };
    let (of_means, of_ranks) = gap(&sides);
    let mut sizes: Vec<f64> = target.values.iter().filter(|value| !value.is_nan()).map(|value| value.abs()).collect();
    let Some(kept) = sizes.len().checked_sub(2 + rows / 2_000) else { return false };
    let limit = *sizes.select_nth_unstable_by(kept, f64::total_cmp).1;
    sides.iter_mut().zip(&target.values).filter(|(_, value)| value.abs() > limit).for_each(|(side, _)| *side = 2);
    // Nobody is convinced by 12.5 against 12.2, whatever the ranks say.
    let all = Moments::of(target.values.iter().filter(|it| it.abs() <= limit).take(ROWS_COMPARED).map(|it| (*it, *it)));
    let least = if is_planned { 0.0 } else { (0.05 * all.mean_x.abs()).min(0.1 * (all.xx / all.rows).sqrt()) };
    of_means.abs() > least && of_means * of_ranks > 0.0 && gap(&sides).0 / of_means > 0.15
}
