//! A measure changes at one point of a scale, or stands out in the middle of it.

use std::ops::Range;

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, say};
use vouch_query::plan::Part;

use crate::budget::Bar;
use crate::contrast::{Breakdown, Contrast, by_band, follow_ups};
use crate::{Lead, Pattern, Proved, Study, Writeup, words};

/// A range in the middle has two edges to choose, so it must fit this much better than one cut.
const WINDOW_ADVANTAGE: f64 = 1.3;
const HOURS_ADVANTAGE: f64 = 1.05;
/// A step that explains this much of all the variation along the scale is all there is to it.
const SHARP: f64 = 0.8;
const FEW_LEVELS: usize = 6;
const LEAST_ROWS: f64 = 5.0;

#[derive(Debug)]
pub(crate) struct Threshold(Contrast);

/// Every cut, and every range between two cuts.
pub(crate) fn test(study: &Study, breakdown: &Breakdown, bar: Bar) -> Option<Contrast> {
    let ((target, by), all, count) = (breakdown.parts(study), breakdown.all, breakdown.tallies.len());
    let running = breakdown.tallies.iter().scan(Default::default(), |sum, &tally| {
        *sum += tally;
        Some(*sum)
    });
    let running: Vec<crate::tally::Tally> = [Default::default()].into_iter().chain(running).collect();
    let sum = |levels: &Range<usize>| running[levels.end] - running[levels.start];
    let best = |ranges: Vec<Range<usize>>| {
        let (tried, is_large) =
            (ranges.len(), |it: &Range<usize>| sum(it).rows.min(all.rows - sum(it).rows) >= LEAST_ROWS);
        let sized = ranges.into_iter().filter(is_large).map(|levels| (sum(&levels).effect(all).abs(), levels, tried));
        sized.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    // The smaller side of a cut is the one that stands out.
    let step =
        best((1..count).map(|cut| if 2.0 * running[cut].rows < all.rows { 0..cut } else { cut..count }).collect())?;
    let window = best((1..count).array_combinations().map(|[start, end]| start..end).collect());
    let is_plain = |(effect, levels, _): &(f64, Range<usize>, usize)| {
        // The clock has no ends, so any run of hours is as plain as a cut.
        if by.part == Some(Part::Hour) {
            return *effect > HOURS_ADVANTAGE * step.0;
        }
        if by.part == Some(Part::Year) {
            return *effect > WINDOW_ADVANTAGE * step.0;
        }
        // One value among many is more often a default or a code than a range that matters.
        let is_wide = levels.len() > 1 || count <= FEW_LEVELS;
        *effect > WINDOW_ADVANTAGE * step.0 && is_wide && (*effect > 0.3 || sum(levels).rows > 0.25 * all.rows)
    };
    // A cut that owes its whole difference to a few values on one side is no lasting change.
    if let Some((_, levels, _)) = window.as_ref().filter(|it| !is_plain(it) && it.0 > WINDOW_ADVANTAGE * step.0)
        && step.1.start <= levels.start
        && levels.end <= step.1.end
        && (sum(&step.1) - sum(levels)).effect(all - sum(levels)) / sum(&step.1).effect(all) < 0.3
    {
        return None;
    }
    // The cuts get most of the budget.
    let window = window.filter(is_plain).map(|(effect, levels, tried)| (effect, levels, 5 * tried));
    let (effect, levels, tried) = window.unwrap_or((step.0, step.1, step.2 + step.2.div_ceil(4)));
    let p = sum(&levels).against_rest(all, target, breakdown.deflation).p;
    let test = bar.test(study, Kind::Threshold, target, target.test_name(), p, tried)?;
    // The best of many cuts fits a little by luck, which must not count against a plain line.
    let effect = (effect.powi(2) - 3.0 * (1.0 - effect.powi(2)) / all.rows).max(0.0).sqrt();
    let is_sharp = count > 3 && effect.powi(2) >= SHARP * breakdown.strength.powi(2);
    Some(breakdown.contrast(Kind::Threshold, levels.collect(), effect, is_sharp, test))
}

impl Pattern for Threshold {
    fn search(study: &Study) -> Vec<Lead> {
        study.leads_of(Kind::Threshold, Self)
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (contrast, phrase) = (&self.0, self.0.group.phrase(study));
        let ((target, by), levels) = (contrast.parts(study), &contrast.group.levels);
        let Some(sides) = contrast.sides(study, querier)? else { return Ok(None) };
        let inside = levels[0]..levels[levels.len() - 1] + 1;
        let Some((bars, bands)) = by_band(study, querier, target, by, &[inside.start, inside.end])? else {
            return Ok(None);
        };
        let is_window = inside.start > 0 && inside.end < by.levels.len();
        let cut = bands.iter().rposition(|band| [inside.start, inside.end].contains(&band.start));
        let shape = match (is_window, contrast.is_higher) {
            (true, true) => Some(say!("It is lower at both ends of the range.")),
            (true, false) => Some(say!("It is higher at both ends of the range.")),
            (false, _) => (contrast.is_sharp
                && jumps_at_its_cut(study, contrast, &inside)
                && cut.is_some_and(|cut| is_one_step(&bars.values(), cut)))
            .then(|| say!("Most of the change comes in one step, at that point.")),
        };
        let explanation = [Some(sides.size(study, target)), shape, contrast.drill_down(study, &sides)];
        let explanation = explanation.into_iter().flatten().chain([contrast.challenge.outcome(study)]).collect();
        let why_it_matters = sides.stake(study, target, &phrase).unwrap_or_else(|| {
            say!(
                "An estimate of the {} that ignores {} would be {}.",
                &target.label,
                &by.name,
                sides.miss(&phrase.inside)
            )
        });
        let direction = if contrast.is_higher { "higher" } else { "lower" };
        let highlight =
            bands.into_iter().filter(|band| inside.contains(&band.start)).map(|band| words::range(by, band));
        let rest = Finding {
            chart: Some(
                bars.chart(format!("{} {direction} {}", study.says(target, "is"), phrase.inside), highlight.collect()),
            ),
            action: Some(format!(
                "Track {} as a group, and find out what is behind their {direction} {}.",
                phrase.subject, target.label
            )),
            follow_ups: follow_ups(study, target, by),
            ..Finding::default()
        };
        let draft =
            FindingDraft { headline: sides.headline(study, target, &phrase), explanation, why_it_matters, rest };
        Ok(Some(Writeup {
            hypothesis: format!("{} at some level of {}.", study.says(target, "changes"), by.name),
            draft,
        }))
    }
}

/// Do the two levels that meet at the cut show half of the gap? A chart's wide bands make a step of any steep slope.
fn jumps_at_its_cut(study: &Study, contrast: &Contrast, inside: &Range<usize>) -> bool {
    let breakdown = &study.contrasts().breakdowns[contrast.target][contrast.group.dimension];
    let cut = if inside.start > 0 { inside.start } else { inside.end };
    let (below, above) = (breakdown.sum(0..cut), breakdown.sum(cut..breakdown.tallies.len()));
    (breakdown.tallies[cut].mean() - breakdown.tallies[cut - 1].mean()) / (above.mean() - below.mean()) > 0.5
}

/// Is most of the change in the means just before the band at `cut`? Ranks can jump where the means climb by steps.
fn is_one_step(means: &[f64], cut: usize) -> bool {
    cut > 0 && (means[cut] - means[cut - 1]) / (means[means.len() - 1] - means[0]) > 0.7
}
