//! Looks for trends, shifts and spikes in the number of rows, in each group's share of them, and in each target,
//! overall and in one group only.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_evidence::Kind;
use vouch_query::Timeline;
use vouch_query::calendar::MONTHS;
use vouch_query::plan::{Grain, Part};

use super::clock::{Clock, Span};
use super::cycle::Cycle;
use super::grid::{AMONG_MEMBERS, Grid};
use super::movement::{Event, Movement};
use super::points::Points;
use super::shape::{FEWEST_PERIODS, Fit, Shape};
use super::source::{Source, UNSETTLED, is_cut_short, is_entered_ahead, is_followed, is_news};
use super::track::Split;
use super::{days, season, shift, spike, trend};
use crate::budget::Bar;
use crate::companion::Drift;
use crate::study::{Dimension, Measure, Nature};
use crate::tally::Tally;
use crate::{Lead, Study, Test, stats};

/// How many targets are followed group by group, and by how many columns.
const TARGETS_BY_GROUP: usize = 4;
const MOST_DIMENSIONS: usize = 12;

/// A column with more groups than this has too few rows in each for a series.
const MOST_GROUPS: usize = 60;
const FEWEST_ROWS: f64 = 20.0;

/// A group is as good as the whole table when the other rows are fewer than this share of its own.
const LEAST_REST: f64 = 0.1;

/// A move is one group's own when the rest move by less than this share of the gap that opens.
const SHARED: f64 = 0.5;

/// Two shapes that go together more closely than this are one story. No more than so many are told of one target.
const LIKE_COURSE: f64 = 0.6;
const MOST_COURSES: usize = 2;

/// A smaller move is real only because the table is large.
const SMALLEST_EFFECT: f64 = 0.02;

/// When one group's share rises the others must fall, so a rise is told unless a fall is this much stronger.
const PREFERENCE_FOR_RISES: f64 = 1.5;

/// An effect this large among the rows is real however the periods drift.
const PLAIN_TO_SEE: f64 = 0.15;
const PLAIN_IN_A_GROUP: f64 = 0.25;

/// A loose shape explains at least this much beside what else moves the periods.
const LOOSE_FIT: f64 = 0.4;

/// The power to which the importance of a shift or a spike is raised.
const SUDDEN: f64 = 0.7;

/// A shape with this little chance stands, however loosely it fits.
const SURE: f64 = 1e-4;

/// A spike in a series with no known noise must be this many times the size of any other.
const BEYOND_THE_NEXT: f64 = 1.5;

/// A fit that passed its test.
struct Found {
    points: Points,
    fit: Fit,
    test: Test,
    /// A season was taken out first.
    is_seasonal: bool,
}

impl Found {
    /// `rivals` counts the series that were searched alongside this one.
    fn new(study: &Study, target: Option<&Measure>, points: Points, fit: Fit, rivals: usize) -> Option<Self> {
        let (shape, comparisons) = (&fit.best.shape, fit.best.comparisons.saturating_mul(rivals));
        let test = Test::pass(study, shape.kind(), target, shape.test_name(), fit.p, comparisons)?;
        Some(Self { points, fit, test, is_seasonal: false })
    }
}

pub fn movements(study: &Study) -> Vec<Lead> {
    let Some((axis, clock)) = study.times.first().and_then(|axis| Some((axis, Clock::new(axis)?))) else {
        return Vec::new();
    };
    let grid = Grid::new(study, axis, &clock, clock.periods());
    if grid.periods.whole.len() < FEWEST_PERIODS {
        return Vec::new();
    }
    let has_days = clock.finest() == Some(Grain::Day) && grid.periods.grain != Some(Grain::Day);
    let days = has_days.then(|| Grid::new(study, axis, &clock, clock.periods_in(clock.covered, Some(Grain::Day))));
    let is_usable = |by: &&Dimension| {
        let is_period = by.levels.iter().all(|level| Timeline::quarter_start(&level.label).is_some());
        (2..=MOST_GROUPS).contains(&by.levels.len())
            && by.interest > 0.0
            && !is_period
            && !by.counts_children
            && !study.by_definition(by, axis)
    };
    let dimensions = (study.categories().map(|(_, by)| by).filter(is_usable))
        .sorted_by(|a, b| b.interest.total_cmp(&a.interest))
        .unique_by(|by| by.family)
        .take(MOST_DIMENSIONS)
        .collect();
    let search = Search { study, grid, days, dimensions };
    let targets = study.targets().par_iter().enumerate().filter(|(_, target)| is_followed(study, target));
    let (of_rows, of_targets): (_, Vec<Lead>) =
        rayon::join(|| search.rows(), || targets.flat_map_iter(|(rank, target)| search.target(target, rank)).collect());
    [of_rows, of_targets].concat()
}

struct Search<'a> {
    study: &'a Study,
    grid: Grid<'a>,
    /// The same rows day by day, where the periods are longer.
    days: Option<Grid<'a>>,
    /// The most interesting first.
    dimensions: Vec<&'a Dimension>,
}

impl Search<'_> {
    fn rows(&self) -> Vec<Lead> {
        if self.study.count_importance <= 0.0 || self.study.is_regular() {
            return Vec::new();
        }
        // An outcome's share is its rate, which is followed as a target.
        let is_target = |by: &Dimension| self.study.targets().iter().any(|it| it.family == by.family && !it.is_mix());
        // A column that all rows of a day agree in describes the calendar, as one of holidays does.
        let days = self.study.clusters.iter().position(|cluster| !cluster.is_entity && cluster.size > 3.0);
        let is_calendar = |by: &Dimension| days.is_some_and(|days| by.likeness[days] > 0.98);
        // The newest rows are those of the parents that are still there.
        let is_a_parents_fate = |by: &Dimension| {
            self.study.is_from_parent(by) && self.study.measure_of(by.id).is_some_and(Measure::is_leaving)
        };
        let shares: Vec<Lead> = self
            .dimensions
            .iter()
            .filter(|by| !is_target(by) && !is_calendar(by) && !is_a_parents_fate(by))
            .filter_map(|by| self.share(by))
            .collect();
        let mut leads = self.overall(Source::Rows, None);
        leads.extend(shares);
        leads
    }

    fn target(&self, target: &Measure, rank: usize) -> Vec<Lead> {
        // A lesser target is split only to see whether one group is behind its move.
        if rank >= TARGETS_BY_GROUP && self.overall(Source::Level(target, None), None).is_empty() {
            return Vec::new();
        }
        let in_groups = self.in_single_groups(&self.grid, target);
        let mut leads = self.overall(Source::Level(target, None), in_groups.first().map(|(_, found)| found));
        let lead = |(group, found)| self.lead(&self.grid, Source::Level(target, Some(group)), found);
        leads.extend(in_groups.into_iter().filter_map(lead));
        leads
    }

    /// The main shape of a series, a spike on top of it, and a spike of a few days. A shape that `in_group` explains
    /// better gives way to it.
    fn overall(&self, source: Source, in_group: Option<&Found>) -> Vec<Lead> {
        let (study, target) = (self.study, source.target());
        let (points, is_seasonal) = season::without_season(&self.grid.periods, source.points(&self.grid));
        study.tried(points.points.len());
        let mut found = Vec::new();
        let best = Fit::best_apart_from_season(&points, is_seasonal);
        // Where no simple shape describes a series, its peaks and troughs still may.
        let is_plain = best.as_ref().is_some_and(|fit| fit.is_close() || fit.corrected() < SURE);
        let swings =
            (self.study.is_regular() && !is_plain).then(|| Fit::among(&points, trend::swings(&points))).flatten();
        if let Some(mut fit) = swings.filter(Fit::is_close).or(best) {
            let otherwise = self.test_otherwise(target, &points, &fit).unwrap_or(1.0);
            fit = fit.or_persistent(&points);
            // A close fit has had three tests.
            fit.p = fit.p.min(otherwise) * if fit.is_close() { 3.0 } else { 1.0 };
            let further = fit.further_window(&points);
            found.extend(Found::new(study, target, points.clone(), fit, 2).map(|it| Found { is_seasonal, ..it }));
            found.extend(further.filter(|_| !found.is_empty()).and_then(|(rest, mut it)| {
                let among_members =
                    target.filter(|_| it.is_close()).and_then(|of| self.grid.agreement(of, &it.best.outline));
                it.p = among_members.map_or(it.p, |(_, p)| it.p.min(p));
                Found::new(study, target, rest, it, 4)
            }));
        }
        if found.is_empty() {
            found.extend(self.loose_course(target, &points).map(|it| Found { is_seasonal, ..it }));
        }
        found.retain(|found| !spike::recurs(&self.grid.periods, &points, &found.fit.best.shape));
        let windows: Vec<Span> =
            (found.iter().map(|found| &found.fit.best.shape).chain(in_group.map(|it| &it.fit.best.shape)))
                .filter_map(|shape| match shape {
                    Shape::Window(places) => Some(self.grid.periods.span(places.clone())),
                    Shape::Step(at) => Some(self.grid.periods.span(at - 1..at + 1)),
                    _ => None,
                })
                .collect();
        found.retain(|whole| in_group.is_none_or(|part| !gives_way(whole, part)));
        let mut leads: Vec<Lead> = found.into_iter().filter_map(|found| self.lead(&self.grid, source, found)).collect();
        leads.extend(self.burst(source, &windows));
        leads
    }

    /// A smooth series has few independent periods, so its own scatter can confirm little. What it did is still a fact
    /// when its members all did so, when each row follows from the last, or when the rows leave no doubt.
    fn test_otherwise(&self, target: Option<&Measure>, points: &Points, fit: &Fit) -> Option<f64> {
        let (rows, outline) = (self.study.rows as f64, &fit.best.outline);
        match target {
            _ if !fit.is_close() => None,
            Some(target) if self.study.is_series => Some(stats::correlation_test(target.persistence, rows)),
            Some(target) if self.study.is_regular() => self.grid.agreement(target, outline).map(|(_, p)| p),
            _ if points.effect(fit.line.explained, rows) < PLAIN_TO_SEE || target.is_none() => None,
            _ => Some(points.test_rows(outline, points.deflation)),
        }
    }

    /// Where no shape stands out from the periods' own scatter, a measure may still have moved beyond all doubt.
    fn loose_course(&self, target: Option<&Measure>, points: &Points) -> Option<Found> {
        let (measure, rows) = (target?, self.study.rows as f64);
        let candidates = [trend::swings(points), Some(trend::line(points))];
        let mut fit = Fit::among(points, candidates.into_iter().flatten())?;
        // What chance leaves over says nothing against a shape.
        let by_chance = points.chance().unwrap_or(0.0) * (points.known() - fit.best.parameters) as f64;
        if fit.line.explained < LOOSE_FIT * (fit.line.residual - by_chance) {
            return None;
        }
        let outline = &fit.best.outline;
        fit.p = match () {
            () if self.study.is_series => {
                stats::correlation_test(measure.persistence.max(0.0), rows) / fit.best.comparisons as f64
            }
            () if self.study.is_regular() => self.grid.agreement(measure, outline)?.1,
            () => points.test_rows(outline, points.deflation),
        };
        let (study, shape) = (self.study, &fit.best.shape);
        // In a table that is known not to be noise, time is one more driver of a main target.
        let is_main = study.targets()[..study.main_targets()].iter().any(|it| std::ptr::eq(it, measure));
        let bar = if is_main && study.contrasts().has_pattern { Bar::Further(8) } else { Bar::Strict(4) };
        let test = bar.test(study, shape.kind(), measure, shape.test_name(), fit.p, fit.best.comparisons)?;
        Some(Found { points: points.clone(), fit, test, is_seasonal: false })
    }

    /// A spike of a few days, away from those already `known`.
    fn burst(&self, source: Source, known: &[Span]) -> Option<Lead> {
        let days = self.days.as_ref()?;
        let points = days::against_surroundings(&days.periods, source.points(days));
        let fit = Fit::among(&points, spike::window(&points))?;
        let Shape::Window(places) = &fit.best.shape else { return None };
        self.study.tried(fit.best.comparisons);
        let window = days.periods.span(places.clone());
        if known.iter().any(|known| known.overlap(window).is_some())
            || spike::recurs(&days.periods, &points, &fit.best.shape)
        {
            return None;
        }
        // A long tail gives many such days, and the largest of them is no event.
        let next = fit.further_window(&points).filter(|_| points.chance().is_none());
        if next.is_some_and(|(_, next)| {
            next.line.explained * BEYOND_THE_NEXT.powi(2) > fit.line.explained && next.line.slope * fit.line.slope > 0.0
        }) {
            return None;
        }
        let found = Found::new(self.study, source.target(), points, fit, 4)?;
        let in_group =
            source.target().and_then(|target| Some((target, self.in_single_groups(days, target).into_iter().next()?)));
        match in_group.filter(|(_, (_, part))| gives_way(&found, part)) {
            Some((target, (group, part))) => self.lead(days, Source::Level(target, Some(group)), part),
            None => self.lead(days, source, found),
        }
    }

    /// The best shape of one group's series, which is never swings, as a group's are too noisy to tell.
    fn in_group(&self, target: Option<&Measure>, points: Points) -> Option<Found> {
        if points.total().weight < FEWEST_ROWS.min(self.grid.periods.whole.len() as f64) {
            return None;
        }
        self.study.tried(points.points.len());
        let candidates = [Some(trend::line(&points)), shift::step(&points), spike::window(&points)];
        let mut fit = Fit::among(&points, candidates.into_iter().flatten())?;
        // A few months cannot confirm a shape by their own scatter, where the group's rows leave no doubt of it.
        if target.is_some()
            && fit.is_close()
            && points.effect(fit.line.explained, points.total().weight) >= PLAIN_IN_A_GROUP
        {
            fit.p = 2.0 * fit.p.min(points.test_rows(&fit.best.outline, points.deflation));
        }
        let groups: usize = self.dimensions.iter().map(|by| by.levels.len()).sum();
        Found::new(self.study, target, points, fit, 2 * groups)
    }

    /// The group whose share of the rows moves most, with up to two that move in step with it.
    fn share(&self, by: &Dimension) -> Option<Lead> {
        let shares = self.grid.shares(by);
        let worth = |found: &Found| {
            let effect = found.points.effect(found.fit.line.explained, self.study.rows as f64);
            if found.fit.line.slope > 0.0 { effect * PREFERENCE_FOR_RISES } else { effect }
        };
        let found = shares.iter().enumerate().filter_map(|(at, it)| Some((at, self.in_group(None, it.clone())?)));
        let (level, mut found) = found.max_by(|a, b| worth(&a.1).total_cmp(&worth(&b.1)))?;
        let (outline, slope) = (&found.fit.best.outline, found.fit.line.slope);
        let is_in_step = |other: &Points| other.regress(outline).slope / slope > 0.5 && other.test(outline, 2) < 1e-3;
        let others = (0..shares.len()).filter(|&other| other != level && is_in_step(&shares[other]));
        let levels: Vec<usize> = std::iter::once(level).chain(others.take(2)).collect();
        let source = Source::Share(by, &levels);
        found.points = source.points(&self.grid);
        found.fit.line = found.points.regress(outline);
        self.lead(&self.grid, source, found)
    }

    /// The group in which the target moves most against the rest while they hold, and then any with a course of its own.
    fn in_single_groups(&self, grid: &Grid, target: &Measure) -> Vec<((&Dimension, usize), Found)> {
        let Some(all) = grid.levels(target, None).pop() else { return Vec::new() };
        let against_rest = |own: Points| {
            let is_a_yardstick = |rest: &Points| {
                rest.known() * 2 > own.known() && rest.total().weight >= LEAST_REST * own.total().weight
            };
            let rest = Some(own.others(&all)).filter(is_a_yardstick)?;
            let found = self.in_group(Some(target), own.apart_from(&rest))?;
            let (rest, _) = season::without_season(&grid.periods, rest);
            ((rest.regress(&found.fit.best.outline).slope / found.fit.line.slope).abs() < SHARED).then_some(found)
        };
        let dimensions = self.dimensions.iter().filter(|by| is_news(self.study, by, target));
        let groups = dimensions.flat_map(|&by| {
            grid.levels(target, Some(by)).into_iter().enumerate().map(move |(level, points)| ((by, level), points))
        });
        let found = groups.filter_map(|(group, points)| Some((group, against_rest(points)?)));
        let mut kept: Vec<(_, Found)> = Vec::new();
        for (group, found) in found.sorted_by(|a, b| b.1.fit.line.explained.total_cmp(&a.1.fit.line.explained)) {
            let is_like =
                |other: &Found| stats::correlation(&other.fit.line.fitted, &found.fit.line.fitted).abs() > LIKE_COURSE;
            if kept.len() < MOST_COURSES && !kept.iter().any(|(_, other)| is_like(other)) {
                kept.push((group, found));
            }
        }
        kept
    }

    /// `grid` is the one that the series was fitted in.
    fn lead(&self, grid: &Grid, source: Source, found: Found) -> Option<Lead> {
        let (study, Found { points, fit, test, is_seasonal }) = (self.study, found);
        // What each of a panel's members did is news even where it is small beside the differences between them.
        let shared = match source {
            Source::Level(target, None) => grid.agreement(target, &fit.best.outline),
            _ => None,
        };
        let effect = points
            .effect(fit.line.explained, study.rows as f64)
            .max(shared.map_or(0.0, |(r, _)| AMONG_MEMBERS * r.abs()));
        if effect < SMALLEST_EFFECT {
            return None;
        }
        // Months that rise and fall within one year are told as a season.
        let has_months = study.dimensions.iter().any(|by| by.part == Some(Part::Month));
        let is_one_year =
            grid.periods.grain == Some(Grain::Month) && !Cycle::can_repeat(points.points.len(), MONTHS.len());
        if fit.best.shape == Shape::Swings
            && is_one_year
            && has_months
            && !study.is_regular()
            && source.target().is_some()
        {
            return None;
        }
        let is_daily = grid.periods.grain != self.grid.periods.grain;
        let target = source.told(&self.grid);
        let mut movement = self.movement(source, target, fit.line.slope > 0.0);
        movement.track.is_seasonal = is_seasonal;
        movement.event = Event::of(&fit.best.shape, &grid.periods);
        if let Some(days) = self.days.as_ref().filter(|_| !is_daily && !is_seasonal) {
            // A season that all groups share would pull the edge of one group's move.
            let points = || match source {
                Source::Level(target, Some(_)) => {
                    let own = source.points(days);
                    let rest = own.others(&Source::Level(target, None).points(days));
                    own.apart_from(&rest)
                }
                _ => source.points(days),
            };
            movement.event = days::sharpened(movement.event, &grid.periods, &days.periods, points);
        }
        let (by, levels) = match source {
            Source::Share(by, levels) => (Some(by), levels.to_vec()),
            Source::Level(_, Some((by, level))) => (Some(by), vec![level]),
            Source::Level(_, None) | Source::Rows => (None, Vec::new()),
        };
        let covered = grid.clock.covered;
        let is_late = |span: Span| ((covered.end - span.start) as f64) < UNSETTLED * covered.length() as f64;
        // Days with no rows at all are a gap in the data.
        let is_gap = matches!(movement.event, Event::Spike(window) if grid.clock.is_idle(window));
        let is_unsettled = (source.is_status() && movement.event.highlight().is_some_and(is_late))
            || (source.is_backlog() && movement.rose && fit.best.shape.kind() != Kind::Spike);
        // Many rows in a long run of years is only how the years are spread, as those of birth or of building are.
        let is_hump = matches!((source, &fit.best.shape), (Source::Rows, Shape::Window(years)) if years.len() > 4)
            && grid.periods.grain == Some(Grain::Year);
        let falls = !movement.rose || fit.best.shape == Shape::Swings;
        let is_censored = match source {
            Source::Level(target, _) => falls && is_cut_short(target, grid.axis),
            Source::Rows => {
                let is_over =
                    matches!(movement.event, Event::Spike(window) if !is_late(Span { start: window.end, ..window }));
                falls && !is_over && is_entered_ahead(study, grid.axis)
            }
            Source::Share(..) => false,
        };
        if is_gap || is_unsettled || is_censored || is_hump {
            return None;
        }
        if !is_daily {
            movement.track.periods.trim(&points.points);
        }
        let (importance, effect) =
            (source.importance(study, target), source.target().map_or(effect, |it| it.weigh(effect)));
        // Something sudden is news even in a lesser measure.
        let importance = if fit.best.shape.kind() == Kind::Trend { importance } else { importance.powf(SUDDEN) };
        let is_plain =
            movement.event == Event::Drift && target.is_some() && by.is_none() && movement.track.scope.is_empty();
        let drift = is_plain.then(|| Drift { subject: movement.track.subject(), rose: movement.rose });
        let mut lead =
            Lead { drift, ..Lead::new(fit.best.shape.kind(), importance, effect, movement) }.by(grid.axis).tested(test);
        if let Some(by) = by {
            lead = lead.by(by).naming(levels.iter().map(|&level| by.levels[level].label.clone()));
        }
        Some(target.into_iter().fold(lead, |lead, target| lead.of(target)))
    }

    fn movement(&self, source: Source, target: Option<&Measure>, rose: bool) -> Movement {
        let (study, mut track) = (self.study, source.track(&self.grid, target));
        let (mut only_in, mut share_of, mut across) = (None, None, None);
        match source {
            Source::Level(_, Some((by, level))) => {
                let phrase = study.phrase(by, &[level]);
                track.scope = phrase.inside.clone();
                only_in = Some((by.condition(&[level]), phrase));
            }
            Source::Share(by, levels) => share_of = Some((by.condition(levels), study.phrase(by, levels))),
            Source::Level(_, None) | Source::Rows => across = self.across(target).map(Split::of),
        }
        if let Source::Level(target, None) = source
            && !track.has_parts()
            && let Some((by, lasting)) = self.grid.lasting(target)
        {
            track.rows.filters.push(by.condition(&lasting));
            track.scope = "for those recorded at both ends".into();
        }
        let piles_up = target.is_none_or(|it| it.is_flag() || it.nature == Nature::Amount) && !track.is_total();
        let counts = match (target, &share_of) {
            (Some(target), _) => target.is_flag().then(|| study.total_name(target)),
            (None, share_of) => Some(share_of.as_ref().map_or_else(|| study.nouns(), |(_, it)| it.subject.clone())),
        };
        Movement { track, event: Event::Drift, rose, only_in, share_of, across, piles_up, counts }
    }

    /// The groups that a reader would first ask about.
    fn across(&self, target: Option<&Measure>) -> Option<&Dimension> {
        // A reason for cancelling is given only by those who did.
        let varies = |by: &Dimension, target: &Measure| {
            Tally::by(target, by.codes.iter().map(|&code| code.into()), by.levels.len())
                .iter()
                .any(|it| it.spread() > 0.0)
        };
        let is_telling =
            |by: &&Dimension| target.is_none_or(|target| is_news(self.study, by, target) && varies(by, target));
        let is_filled = |by: &&Dimension| (3..=self.study.rows / 50).contains(&by.levels.len());
        let members = self.study.panel.map(|panel| &self.study.dimensions[panel]);
        members.or_else(|| self.dimensions.iter().copied().filter(is_telling).find(is_filled))
    }
}

/// Does one group's move account for the move of the whole?
fn gives_way(whole: &Found, part: &Found) -> bool {
    let likeness = stats::correlation(&whole.fit.line.fitted, &part.fit.line.fitted);
    likeness > LIKE_COURSE && part.fit.line.explained > whole.fit.line.explained
}
