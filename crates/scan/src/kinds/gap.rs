//! One group's rate, mean or duration differs from the rest.

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, say};
use vouch_query::names;
use vouch_query::roles::hints;

use crate::budget::Bar;
use crate::contrast::{Breakdown, Cell, Contrast, Side, by_level, follow_ups};
use crate::tally::Tally;
use crate::{Lead, Pattern, Proved, Study, Writeup};

/// A group that explains this much of what all the groups do is the finding. Otherwise their range is.
const SHARP: f64 = 0.5;
/// People ask which group has the most of something sooner than which has the least.
const HIGH_SIDE: f64 = 1.15;

#[derive(Debug)]
pub(crate) struct Gap(Contrast);

/// Each level against the rest.
pub(crate) fn test(study: &Study, breakdown: &Breakdown, bar: Bar) -> Option<Contrast> {
    let ((target, by), all) = (breakdown.parts(study), breakdown.all);
    let filled = (0..by.levels.len()).filter(|&level| breakdown.tallies[level].rows >= 3.0).collect_vec();
    let effect = |level: usize| breakdown.tallies[level].effect(all);
    let lean = |level: usize| breakdown.tallies[level].lean(all);
    let appeal = |&level: &usize| match by.levels.len() {
        // Of two groups, a finding is about a small one that does worse, or else the one that has something, the small
        // one or the high one.
        2 => {
            let is_worse = target.more_is_better == Some(effect(level) < 0.0);
            f64::from(names::is_yes(&by.levels[level].value)) * 4.0
                + f64::from(breakdown.tallies[level].rows < 0.25 * all.rows) * if is_worse { 6.0 } else { 2.0 }
                + effect(level)
        }
        _ => {
            lean(level).abs() * if effect(level) > 0.0 && target.more_is_better != Some(true) { HIGH_SIDE } else { 1.0 }
        }
    };
    let best = filled.iter().copied().max_by(|a, b| appeal(a).total_cmp(&appeal(b)))?;
    // Many groups may differ where no one of them stands out. Rare events would break that test's approximation.
    let has_two_tests = by.levels.len() > 2 && !target.is_binary && target.skew.abs() < 0.5;
    let tried = if by.levels.len() == 2 { 1 } else { filled.len() * (1 + usize::from(has_two_tests)) };
    let p = breakdown.tallies[best].against_rest(all, target, breakdown.deflation).p;
    let test = bar.test(study, Kind::Gap, target, target.test_name(), p, tried).or_else(|| {
        let p = has_two_tests.then(|| Tally::differ(&breakdown.tallies, breakdown.deflation))?;
        bar.test(study, Kind::Gap, target, "Analysis of variance on ranks", p, 2)
    })?;
    let is_sharp = effect(best).powi(2) >= SHARP * breakdown.strength.powi(2) || filled.len() < 3;
    // The more groups there are, the less of their variety one sentence can tell.
    let of_all = breakdown.strength
        * match filled.len() {
            ..=12 => 0.92,
            13..=60 => 0.8,
            _ => 0.55,
        };
    // Of something wanted, a reader asks where it falls short.
    let side = if target.more_is_better == Some(true) { lean(best).signum() } else { 1.0 };
    let lean = |level: usize| side * lean(level);
    let furthest = filled.iter().copied().sorted_by(|&a, &b| lean(b).total_cmp(&lean(a))).take(3).collect_vec();
    let top = furthest.iter().copied().filter(|&level| lean(level) >= 0.62 * lean(furthest[0]));
    let levels = if is_sharp || lean(furthest[0]) <= 0.0 { vec![best] } else { top.collect() };
    Some(breakdown.contrast(Kind::Gap, levels, effect(best).abs().max(of_all), is_sharp, test))
}

impl Pattern for Gap {
    fn search(study: &Study) -> Vec<Lead> {
        study.leads_of(Kind::Gap, Self)
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (contrast, phrase) = (&self.0, self.0.group.phrase(study));
        let (target, by) = contrast.parts(study);
        let Some(sides) = contrast.sides(study, querier)? else { return Ok(None) };
        let direction = if contrast.is_higher { "higher" } else { "lower" };
        let title = format!("{} {direction} {}", study.says(target, "is"), phrase.inside);
        let mut explanation = vec![sides.size(study, target)];
        let chart = if by.levels.len() == 2 {
            sides.chart(title, Cell::Average)
        } else {
            let opposite = self.opposite(study);
            let named = contrast.group.levels.iter().copied().chain(opposite).collect_vec();
            let bars =
                by_level(study, querier, by, &named, (&target.label, study.average(target), target.unit.clone()))?;
            let far =
                opposite.and_then(|level| Some((level, bars.evidence.row_where(&bars.key, &by.levels[level].value)?)));
            let rest = sides.number(Side::Outside, Cell::Average).unwrap_or(f64::NAN);
            let gap = sides.number(Side::Inside, Cell::Average).unwrap_or(f64::NAN) - rest;
            let of_the_rest = sides.figure(Side::Outside, Cell::Average).to_string();
            let is_apart =
                |row: usize| (rest - bars.values()[row]) / gap > 0.12 && bars.figure(row).to_string() != of_the_rest;
            if let Some((level, row)) = far.filter(|&(_, row)| is_apart(row)) {
                explanation.push(say!(
                    "At the other end, it is {} {}.",
                    bars.figure(row),
                    study.phrase(by, &[level]).inside
                ));
            }
            if bars.evidence.rows.len() < by.levels.len() {
                explanation.push(say!("The chart leaves out some of the smaller groups."));
            }
            bars.chart(title, contrast.group.levels.iter().map(|&level| by.levels[level].value.to_string()).collect())
        };
        explanation.extend(contrast.drill_down(study, &sides));
        explanation.push(contrast.challenge.outcome(study));
        let why_it_matters = sides.stake(study, target, &phrase).unwrap_or_else(|| {
            let overall = sides.figure(Side::Inside, Cell::Overall);
            if by.is_named(hints::SENSITIVE) && target.is_named(hints::PAY) {
                say!(
                    "A gap in pay by {} may be a matter of fairness, and the overall {}, {}, hides it.",
                    &by.name,
                    &target.label,
                    overall
                )
            } else if target.is_mix() && target.importance < 0.25 {
                say!(
                    "Any other difference by {} may really be one of {}, so compare like with like.",
                    &by.name,
                    &target.name
                )
            } else {
                sides.bearing_on_the_whole(study, target, &phrase)
            }
        });
        let rest = Finding {
            chart: Some(chart),
            action: Some(format!("Find out what is behind the {direction} {} {}.", target.label, phrase.inside)),
            follow_ups: follow_ups(study, target, by),
            ..Finding::default()
        };
        let draft =
            FindingDraft { headline: sides.headline(study, target, &phrase), explanation, why_it_matters, rest };
        Ok(Some(Writeup { hypothesis: format!("{} by {}.", study.says(target, "differs"), by.name), draft }))
    }
}

impl Gap {
    /// The group of a fair size that lies furthest the other way.
    fn opposite(&self, study: &Study) -> Option<usize> {
        let breakdown = &study.contrasts().breakdowns[self.0.target][self.0.group.dimension];
        let sizeable = breakdown
            .tallies
            .iter()
            .enumerate()
            .filter(|(_, tally)| tally.rows >= (0.02 * breakdown.all.rows).max(5.0));
        let sign = if self.0.is_higher { 1.0 } else { -1.0 };
        sizeable.min_by(|a, b| (sign * a.1.mean()).total_cmp(&(sign * b.1.mean()))).map(|(level, _)| level)
    }
}
