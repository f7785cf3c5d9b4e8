//! In a panel, a group whose members move faster or slower than the others do.

use vouch_evidence::{Finding, FindingDraft, Kind, Querier, say};
use vouch_query::Expr;

use super::clock::Clock;
use super::grid::{AMONG_MEMBERS, Grid};
use super::source::{Source, is_followed};
use super::track::{Split, Track, averaged};
use super::trend;
use crate::stats::{self, Moments};
use crate::study::{Dimension, Measure};
use crate::words::{Phrase, capitalised};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup};

/// With fewer members on either side, one of them decides the result.
const FEWEST_MEMBERS: usize = 4;

/// A member must have this share of the periods, or its slope is that of another time.
const LEAST_PRESENCE: f64 = 0.75;

const TARGETS: usize = 4;

/// More lines than this cannot be told apart in a chart.
const MOST_LINES: usize = 6;

#[derive(Clone, Debug)]
pub struct Divergence {
    track: Track,
    condition: Expr,
    phrase: Phrase,
    /// Every group, where they are few.
    groups: Option<Split>,
    is_higher: bool,
}

/// The group whose members' slopes differ most from the others', by a rank-sum test with one row for each member.
fn in_target(grid: &Grid, target: &Measure) -> Option<Lead> {
    let (study, members) = (grid.study, &grid.study.dimensions[grid.study.panel?]);
    let series = grid.levels(target, Some(members));
    let outline = trend::line(series.first()?).outline;
    let is_present = |known: usize| known as f64 >= LEAST_PRESENCE * outline.len() as f64;
    let slopes = series.iter().map(|it| if is_present(it.known()) { it.regress(&outline).slope } else { f64::NAN });
    let ranks = stats::ranks(&slopes.collect::<Vec<_>>());

    let mut tested = Vec::new();
    for by in study
        .categories()
        .map(|(_, by)| by)
        .filter(|by| by.interest > 0.0 && by.id != members.id && !study.by_definition(by, target))
    {
        let Some(groups) = group_of_each(members, by) else { continue };
        for level in 0..by.levels.len() {
            let sums = Moments::of(groups.iter().map(|&it| f64::from(it == Some(level))).zip(ranks.iter().copied()));
            let own = (sums.mean_x * sums.rows).round();
            if own.min(sums.rows - own) >= FEWEST_MEMBERS as f64 {
                tested.push((by, level, sums.correlation(), stats::rank_sum(sums.correlation(), own, sums.rows, 0.0)));
            }
        }
    }
    study.tried(tested.len());
    let &(by, level, effect, p) = tested.iter().min_by(|a, b| a.3.total_cmp(&b.3))?;
    let test = Test::pass(study, Kind::Trend, Some(target), "Rank-sum test of slopes", p, 2 * tested.len())?;
    let mut track = Source::Level(target, None).track(grid, Some(target));
    // The totals of groups of unlike size cannot be set side by side.
    if track.has_parts() {
        track.measure = averaged(study, target);
    }
    let divergence = Divergence {
        track,
        condition: by.condition(&[level]),
        phrase: study.phrase(by, &[level]),
        groups: (by.levels.len() <= MOST_LINES).then(|| Split::of(by)),
        is_higher: effect > 0.0,
    };
    let lead = Lead::new(Kind::Trend, target.importance, AMONG_MEMBERS * effect, divergence);
    Some(lead.of(target).by(grid.axis).by(by).naming([by.levels[level].label.clone()]).tested(test))
}

/// None if any member changes its group.
fn group_of_each(members: &Dimension, by: &Dimension) -> Option<Vec<Option<usize>>> {
    let mut groups = vec![None; members.levels.len()];
    for (&member, &code) in members.codes.iter().zip(&by.codes) {
        let group = groups.get_mut(usize::from(member)).map(|group| *group.get_or_insert(code.into()));
        if group.is_some_and(|group: usize| group != usize::from(code)) {
            return None;
        }
    }
    Some(groups)
}

impl Pattern for Divergence {
    fn search(study: &Study) -> Vec<Lead> {
        let axis = study.times.first().filter(|_| study.panel.is_some());
        let Some((axis, clock)) = axis.and_then(|axis| Some((axis, Clock::new(axis)?))) else { return Vec::new() };
        let grid = Grid::new(study, axis, &clock, clock.periods());
        let targets = study.targets().iter().filter(|it| grid.periods.whole.len() > 1 && is_followed(study, it));
        targets.take(TARGETS).filter_map(|target| in_target(&grid, target)).collect()
    }

    fn prove(&self, _study: &Study, querier: &mut dyn Querier) -> Proved {
        let (track, phrase, subject) = (&self.track, &self.phrase, self.track.subject());
        let own = Track { rows: track.rows.clone().filter(self.condition.clone()), ..track.clone() };
        let Some(pair) = trend::ends(track, &track.points(&*own.series(None, querier)?)) else { return Ok(None) };
        let sides = Split::new(&phrase.by, phrase.key(self.condition.clone()));
        let both = track.run(&track.compare(&pair, Some(&sides)), pair, Some(&sides), querier)?;
        let (Some(own), Some(rest)) = (both.of_group(&phrase.label), both.of_group(&phrase.rest)) else {
            return Ok(None);
        };
        if own.growth().zip(rest.growth()).is_none_or(|(own, rest)| (own > rest) != self.is_higher) {
            return Ok(None);
        }
        let pace = match own.rose() == rest.rose() {
            true if own.rose() == self.is_higher => " faster",
            true => " more slowly",
            false => "",
        };
        let gist = format!("{subject} {}{pace} {}", own.verb(), phrase.inside);
        let lines = self.groups.as_ref().unwrap_or(&sides);
        let mut chart = track.chart(&*track.series(Some(lines), querier)?, Some(lines), gist.clone(), None);
        chart.highlight = vec![phrase.label.clone()];
        let (first, last) = (&own.pair.earlier.label, &own.pair.later.label);
        let draft = FindingDraft {
            headline: say!(
                "{}, from {} to {}, while it {} {}.",
                &gist,
                own.earlier(),
                own.later(),
                rest.in_brief(),
                &phrase.outside
            )
            .capitalised(),
            explanation: vec![say!(
                "That is from {} to {}, and it holds for the typical member as well as on average.",
                first,
                last
            )],
            why_it_matters: say!(
                "The gap depends on when it is measured, so an average over all the time misstates {}.",
                &phrase.subject
            ),
            rest: Finding {
                chart: Some(chart),
                action: Some(format!("Find what sets the course of {subject} apart {}.", phrase.inside)),
                ..Finding::default()
            },
        };
        Ok(Some(Writeup { hypothesis: format!("{}.", capitalised(&gist)), draft }))
    }
}
