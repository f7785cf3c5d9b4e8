//! Sorts a study's rows into periods, and sums any measure over them.

use itertools::Itertools;

use super::clock::{Clock, Periods};
use super::points::{Noise, Point, Points};
use crate::stats::{self, Moments};
use crate::study::{Dimension, Measure, Study, TimeAxis};
use crate::tally::Tally;

/// The place of a row that falls in no whole period.
const OUTSIDE: u32 = u32::MAX;

/// With fewer members, that they move together says little.
const FEWEST_MEMBERS: usize = 5;

/// A correlation among or within a panel's members counts for this much of one over all rows.
pub const AMONG_MEMBERS: f64 = 0.6;

/// A period's durations are trusted once this many of its cases have ended, as a share of the usual.
const ENDED: f64 = 0.8;
/// A rate takes more, as the few cases that are still open may be all of the late ones.
const SETTLED: f64 = 0.96;

/// The emptiest periods have at least this share of the rows of the fullest.
const BALANCED: f64 = 0.7;

/// Each end of a panel's time is one in so many of its periods.
const ENDS: usize = 20;
/// A change is misstated if it is off by this share.
const DISTORTED: f64 = 0.2;

/// The code of each row, and the number of codes.
type Groups<'a> = Option<(&'a [u16], usize)>;

pub struct Grid<'a> {
    pub study: &'a Study,
    pub axis: &'a TimeAxis,
    pub clock: &'a Clock,
    pub periods: Periods,
    /// For each row, its place in `periods.whole`.
    places: Vec<u32>,
}

impl<'a> Grid<'a> {
    pub fn new(study: &'a Study, axis: &'a TimeAxis, clock: &'a Clock, periods: Periods) -> Self {
        let place =
            |&value: &f64| clock.tick(value).and_then(|tick| periods.place(tick)).map_or(OUTSIDE, |at| at as u32);
        Self { places: axis.values.iter().map(place).collect(), study, axis, clock, periods }
    }

    /// Does each period measure about the same things, so that the totals can be compared?
    pub fn has_like_totals(&self, measure: &Measure) -> bool {
        if self.study.members().is_none() {
            return self.study.is_series;
        }
        let days = self.periods.whole.iter().map(|period| period.length() as f64);
        let rows = self.tallies(measure, None).into_iter().zip(days).map(|(tally, days)| tally.rows / days);
        let rows = stats::sorted(rows.filter(|rows| *rows > 0.0));
        stats::quantile(&rows, 0.05) >= BALANCED * stats::quantile(&rows, 0.95)
    }

    /// The members of a panel that have the measure both at the start and at the end, where the others, by joining or
    /// leaving, distort how its mean moved.
    pub fn lasting(&self, measure: &Measure) -> Option<(&'a Dimension, Vec<usize>)> {
        let by = self.study.panel.map(|at| &self.study.dimensions[at]).filter(|_| !self.study.frame.is_sample())?;
        let known = self.tallies(measure, None).into_iter().positions(|it| it.rows > 0.0).collect_vec();
        let reach = known.len().div_ceil(ENDS);
        let ends = [&known[..reach], &known[known.len() - reach..]];
        let at_ends = |own: &[Tally]| ends.map(|end| end.iter().map(|&at| own[at]).sum::<Tally>());
        let members = self.tallies(measure, Some(by)).chunks(self.length()).map(at_ends).collect_vec();
        let lasting = members.iter().positions(|ends| ends.iter().all(|it| it.rows > 0.0)).collect_vec();
        let change = |among: &[usize]| {
            let [first, last] = [0, 1].map(|end| among.iter().map(|&it| members[it][end]).sum::<Tally>().mean());
            last - first
        };
        let distortion = change(&(0..members.len()).collect_vec()) / change(&lasting) - 1.0;
        (lasting.len() >= FEWEST_MEMBERS && distortion.abs() > DISTORTED).then_some((by, lasting))
    }

    fn length(&self) -> usize {
        self.periods.whole.len()
    }

    /// For each row, its place among the periods of all groups, laid end to end.
    fn cells(&self, by: Groups) -> impl Iterator<Item = usize> {
        let length = self.length();
        self.places.iter().enumerate().map(move |(row, &place)| match place {
            OUTSIDE => usize::MAX,
            _ => by.map_or(0, |(codes, _)| usize::from(codes[row])) * length + place as usize,
        })
    }

    fn rows(&self, by: Option<&Dimension>) -> Vec<f64> {
        let mut rows = vec![0.0; self.length() * by.map_or(1, |by| by.levels.len())];
        for cell in self.cells(by.map(Dimension::groups)) {
            if let Some(count) = rows.get_mut(cell) {
                *count += 1.0;
            }
        }
        rows
    }

    /// The number of rows in each period.
    pub fn arrivals(&self) -> Points {
        let exposures = self.periods.whole.iter().map(|period| period.overlap(self.clock.covered).unwrap_or(*period));
        let points = exposures.zip(self.rows(None)).map(|(days, sum)| Point { weight: days.length() as f64, sum });
        Points {
            points: points.collect(),
            noise: Noise::Arrivals,
            deflation: self.study.deflation_of_counts(self.axis),
        }
    }

    /// Each group's share of the rows.
    pub fn shares(&self, by: &Dimension) -> Vec<Points> {
        let (rows, length) = (self.rows(Some(by)), self.length());
        let totals: Vec<f64> = (0..length).map(|at| rows[at..].iter().step_by(length).sum()).collect();
        let deflation = self.study.deflation(by, self.axis);
        let share = |own: &[f64]| own.iter().zip(&totals).map(|(&sum, &weight)| Point { weight, sum }).collect();
        rows.chunks(length).map(|own| Points { points: share(own), noise: Noise::Events, deflation }).collect()
    }

    fn tallies(&self, measure: &Measure, by: Option<&Dimension>) -> Vec<Tally> {
        Tally::by(measure, self.cells(by.map(Dimension::groups)), self.length() * by.map_or(1, |by| by.levels.len()))
    }

    /// The total of a measure in each period.
    pub fn totals(&self, measure: &Measure) -> Vec<f64> {
        self.tallies(measure, None).iter().map(|tally| tally.value).collect()
    }

    /// The level of a measure in each period, for each group or else for all rows as one.
    pub fn levels(&self, measure: &Measure, by: Option<&Dimension>) -> Vec<Points> {
        if self.study.is_regular() {
            return self.relative_levels(measure, by.map(Dimension::groups));
        }
        let deflation = self.study.deflation(measure, self.axis);
        let settled = self.settled(measure);
        let of_group = |tallies: &[Tally]| {
            let all: Tally = tallies[..settled].iter().copied().sum();
            let ranks = Noise::Ranks { variance: all.spread() / all.rows, skew: measure.skew };
            let points = tallies[..settled].iter().map(|tally| Point { weight: tally.rows, sum: tally.score });
            let points = points.chain(std::iter::repeat(Point::default())).take(tallies.len()).collect();
            Points { points, noise: if measure.is_binary { Noise::Events } else { ranks }, deflation }
        };
        self.tallies(measure, by).chunks(self.length()).map(of_group).collect()
    }

    /// How many periods to trust. In the last ones only the quickest cases may have ended, which is no speeding up.
    fn settled(&self, measure: &Measure) -> usize {
        if !measure.is_duration() && !measure.is_flag() {
            return self.length();
        }
        let ended: Vec<f64> =
            self.tallies(measure, None).iter().zip(self.rows(None)).map(|(it, all)| it.rows / all).collect();
        let enough = enough_ended(&ended) * if measure.is_flag() { SETTLED / ENDED } else { 1.0 };
        ended.iter().rposition(|&share| share >= enough).map_or(0, |last| last + 1)
    }

    fn relative_levels(&self, measure: &Measure, by: Groups) -> Vec<Points> {
        let mut points = vec![Point::default(); self.length() * by.map_or(1, |(_, count)| count)];
        for (cell, sum) in self.cells(by).zip(relative(self.study, measure)).filter(|(_, value)| !value.is_nan()) {
            if let Some(point) = points.get_mut(cell) {
                *point = point.plus(Point { weight: 1.0, sum });
            }
        }
        let of_group = |own: &[Point]| Points { points: own.to_vec(), noise: Noise::Unknown, deflation: 1.0 };
        points.chunks(self.length()).map(of_group).collect()
    }

    /// In a panel, the mean correlation of its members with `outline`, and the chance of that if each went its own way.
    pub fn agreement(&self, measure: &Measure, outline: &[f64]) -> Option<(f64, f64)> {
        let members = self.relative_levels(measure, Some(self.study.members()?));
        let follows = |member: &Points| {
            let line = member.regress(outline);
            (line.explained / (line.explained + line.residual)).sqrt().copysign(line.slope)
        };
        let spread = Moments::of(members.iter().filter(|it| it.known() > 2).map(follows).map(|r| (r, r)));
        let t = spread.mean_x / (spread.xx / (spread.rows - 1.0) / spread.rows).sqrt();
        (spread.rows >= FEWEST_MEMBERS as f64).then(|| (spread.mean_x, stats::student(t, spread.rows - 1.0)))
    }
}

/// From the share of cases that have ended in each period, the least that lets one be trusted.
pub fn enough_ended(ended: &[f64]) -> f64 {
    ENDED * stats::quantile(&stats::sorted(ended.iter().copied()), 0.5)
}

/// Each value against its own member's usual level, so that neither size nor a member that joins late is a change.
fn relative(study: &Study, measure: &Measure) -> Vec<f64> {
    let members = study.members();
    let member = |row: usize| members.map_or(0, |(codes, _)| usize::from(codes[row]));
    let in_logs = measure.values.iter().all(|&value| value > 0.0 || value.is_nan());
    let values: Vec<f64> = measure.values.iter().map(|&value| if in_logs { value.ln() } else { value }).collect();
    // For each member, the total of its values and of their sizes.
    let mut usual = vec![[Point::default(); 2]; members.map_or(1, |(_, count)| count)];
    for (row, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        if let Some([level, size]) = usual.get_mut(member(row)) {
            *level = level.plus(Point { weight: 1.0, sum: value });
            *size = size.plus(Point { weight: 1.0, sum: value.abs() });
        }
    }
    let against_usual = |(row, value): (usize, &f64)| {
        let scale = |size: &Point| if in_logs { 1.0 } else { size.mean() };
        usual.get(member(row)).map_or(f64::NAN, |[level, size]| (value - level.mean()) / scale(size))
    };
    values.iter().enumerate().map(against_usual).collect()
}
