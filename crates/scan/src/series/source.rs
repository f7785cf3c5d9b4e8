//! What a series is made of, and how it is told.

use itertools::Itertools;
use vouch_evidence::Sentence;
use vouch_query::names::WordList;
use vouch_query::plan::Grain;
use vouch_query::roles::{self, hints};
use vouch_query::{Measure as Aggregate, Unit};

use super::grid::Grid;
use super::points::Points;
use super::track::{Split, Track, averaged, counted, summed_up};
use crate::study::{COHORTS, Dimension, LIFE, Level, Measure, Nature, TimeAxis};
use crate::{Study, stats};

/// A total is told in place of the number of rows when the two go together this closely.
const SAME_STORY: f64 = 0.75;
const AMOUNTS_TRIED: usize = 3;

/// In this last share of the time, a status may only show that the newest rows are still open.
pub const UNSETTLED: f64 = 0.25;
/// With this many more of those rows open than of the others, the rest are no fair sample.
const STILL_OPEN: f64 = 0.15;

const PROGRESS: WordList = WordList("closed open resolved solved settled done forecast");

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Rows,
    Share(&'a Dimension, &'a [usize]),
    Level(&'a Measure, Option<(&'a Dimension, usize)>),
}

impl<'a> Source<'a> {
    pub fn points(self, grid: &Grid) -> Points {
        match self {
            Self::Rows => grid.arrivals(),
            Self::Share(by, levels) => {
                let shares = grid.shares(by);
                let mut all = shares[levels[0]].clone();
                for &level in &levels[1..] {
                    all.points.iter_mut().zip(&shares[level].points).for_each(|(all, own)| all.sum += own.sum);
                }
                all
            }
            Self::Level(measure, group) => {
                grid.levels(measure, group.map(|(by, _)| by)).swap_remove(group.map_or(0, |(_, level)| level))
            }
        }
    }

    pub fn target(self) -> Option<&'a Measure> {
        match self {
            Self::Level(measure, _) => Some(measure),
            Self::Rows | Self::Share(..) => None,
        }
    }

    /// The measure that is told. For the number of rows it is an amount whose total rises and falls with that, if there
    /// is one, as that says the same in terms that matter more.
    pub fn told(self, grid: &Grid<'a>) -> Option<&'a Measure> {
        let Self::Rows = self else { return self.target() };
        let counts: Vec<f64> = grid.arrivals().points.iter().map(|point| point.sum).collect();
        let is_earned = |it: &&Measure| it.nature == Nature::Amount && !it.is_binary && it.more_is_better == Some(true);
        let amounts = grid.study.targets().iter().filter(is_earned).take(AMOUNTS_TRIED);
        let scored = amounts.map(|amount| (amount, stats::correlation(&grid.totals(amount), &counts)));
        scored.filter(|(_, closeness)| *closeness >= SAME_STORY).map(|(amount, _)| amount).next()
    }

    /// `told` comes from [`Self::told`].
    pub fn track(self, grid: &Grid, told: Option<&Measure>) -> Track {
        let study = grid.study;
        let measure = match (self, told) {
            (Self::Share(by, levels), _) => share_of_rows(study, by, levels),
            (Self::Level(target, _), _) if !grid.has_like_totals(target) => averaged(study, target),
            // Over a year of months, the level of a stock is their mean.
            (_, Some(target))
                if target.nature == Nature::Stock && grid.clock.finest().is_some_and(|it| it < Grain::Year) =>
            {
                Aggregate {
                    name: if study.is_series { target.label.clone() } else { format!("average total {}", target.name) },
                    ..summed_up(study, target)
                }
            }
            (_, Some(target)) => summed_up(study, target),
            (_, None) => counted(study),
        };
        let more_is_better = told.and_then(|target| target.more_is_better);
        Track { more_is_better, ..Track::new(study, grid.clock, &grid.periods, measure) }
    }

    pub fn importance(self, study: &Study, told: Option<&Measure>) -> f64 {
        match self {
            Self::Level(target, _) => target.importance,
            Self::Share(by, _) => study.count_importance * by.interest.sqrt(),
            Self::Rows => told.map_or(0.0, |amount| amount.importance).max(study.count_importance),
        }
    }

    /// Is it the share of rows that are not yet finished, which is always highest among the newest?
    pub fn is_backlog(self) -> bool {
        let is_open = |by: &Dimension, level: usize| roles::is_open_stage(&by.levels[level].label);
        matches!(self, Self::Share(by, levels) if self.is_status() && levels.iter().any(|&level| is_open(by, level)))
    }

    /// Is it a status, which the newest rows have had no time to leave?
    pub fn is_status(self) -> bool {
        match self {
            Self::Share(by, _) => by.is_named(hints::STATUS) || by.is_named(PROGRESS),
            // The newest deals are the youngest.
            Self::Level(target, _) if target.name == "age" => true,
            Self::Level(target, _) => target.is_flag() && (target.is_named(hints::STATUS) || target.is_named(PROGRESS)),
            Self::Rows => false,
        }
    }
}

/// Can a change in this measure over time be told, and is it news?
pub fn is_followed(study: &Study, target: &Measure) -> bool {
    let is_by_definition = match target.nature {
        // Any two unrelated dates lie further apart the earlier the first is.
        // And the latest stays that are booked so far were all booked long ahead.
        Nature::Duration { correlated } => {
            !correlated || study.times.first().is_some_and(|it| target.sources[1..] == it.sources)
        }
        _ => study.times.first().is_some_and(|axis| study.by_definition(target, axis)),
    };
    // The newest rows have had the least time to gather children, or to leave.
    if target.counts_children || (target.is_leaving() && study.times.first().is_some_and(|it| starts_a_life(study, it)))
    {
        return false;
    }
    // In a series, a plain flag that seldom changes marks the time of some event.
    let is_rare = || study.is_series && target.values.iter().filter(|it| **it == 1.0).count() <= 2;
    let is_marker = (target.persistence > 0.6 || is_rare()) && target.is_flag() && target.more_is_better.is_none();
    let is_share = is_marker || (target.is_mix() && !study.is_regular());
    // The mean of a measure that is mostly one value follows its few large rows, which its scores do not.
    !is_by_definition && !is_share && (target.is_flag() || !target.is_binary)
}

/// Is it when something began that may end much later, as a contract may and an order does not?
fn starts_a_life(study: &Study, axis: &TimeAxis) -> bool {
    let lasts = |it: &Measure| {
        let days = || stats::quantile(&stats::sorted(it.values.iter().copied().filter(|it| !it.is_nan())), 0.5);
        it.is_named(WordList("tenure service"))
            || (it.is_duration()
                && it.sources[..1] == axis.sources
                && it.unit == Unit::Named("days".into())
                && days() > LIFE)
    };
    axis.is_named(COHORTS) || (axis.is_named(WordList("created start started")) && study.measures.iter().any(lasts))
}

/// Is each row entered some time before its date, as a stay is booked? The last dates then have few rows so far.
pub fn is_entered_ahead(study: &Study, axis: &TimeAxis) -> bool {
    let is_lead_time = |it: &Measure| it.is_duration() && it.sources[1..] == axis.sources;
    study.measures.iter().any(is_lead_time)
}

/// Is it a length of time that many of the newest rows have yet to complete? Only their quick ones show, so it falls.
pub fn is_cut_short(target: &Measure, axis: &TimeAxis) -> bool {
    let rows = || axis.values.iter().zip(&target.values).filter(|row| !row.0.is_nan());
    let Some((first, last)) = target.is_time_taken().then(|| rows().map(|row| *row.0).minmax().into_option()).flatten()
    else {
        return false;
    };
    let open = |is_new: bool| {
        let rows = rows().filter(|row| (*row.0 > last - UNSETTLED * (last - first)) == is_new);
        rows.clone().filter(|row| row.1.is_nan()).count() as f64 / rows.count() as f64
    };
    open(true) > open(false) + STILL_OPEN
}

/// Is it worth following a target in each of these groups? A panel's members may fix its level, but not its course.
pub fn is_news(study: &Study, by: &Dimension, target: &Measure) -> bool {
    study.is_a_key(by) || !study.by_definition(by, target)
}

fn share_of_rows(study: &Study, by: &Dimension, levels: &[usize]) -> Aggregate {
    let labels: Vec<&String> = levels.iter().map(|&level| &by.levels[level].label).collect();
    let is_name = |&level: &usize| {
        let Level { value, label, .. } = &by.levels[level];
        Split::of(by).group(value) == *label && label.starts_with(char::is_uppercase)
    };
    let name = if levels.iter().all(is_name) && (labels.len() == 1 || labels.iter().all(|it| !it.contains(' '))) {
        let owners = Sentence::list(labels).to_string();
        format!("{owners}{} share of {}", if owners.ends_with('s') { "'" } else { "'s" }, study.nouns())
    } else {
        format!("share of {} where {}", study.nouns(), study.phrase(by, levels).clause)
    };
    Aggregate { name, expr: study.mean(by.condition(levels).indicator()), unit: Unit::Share }
}
