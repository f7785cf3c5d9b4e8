//! How a table tells time, and the whole periods that its rows cover.

use std::ops::Range;

use chrono::{Datelike, NaiveDate};
use foldhash::HashSet;
use itertools::Itertools;
use vouch_query::calendar::{Period, day_name};
use vouch_query::plan::{Function, Grain};
use vouch_query::{Expr, Value};

use super::points::Point;
use crate::study::{Scale, TimeAxis};

const SECONDS_A_DAY: f64 = 86_400.0;

/// A first period is whole if it misses less than this share, as data often starts after a holiday.
const LATE_START: f64 = 0.1;

/// A last period is whole if it misses less than this share: a year may end on 29 December.
const EARLY_END: f64 = 0.01;

/// How sparse the data is at one end is judged from this many days with rows.
const NEAR_AN_END: usize = 200;

/// However sparse the data, a period that misses this share is partial.
const MOST_MISSED: f64 = 0.25;

/// The ticks from `start` up to, but without, `end`. A tick is a day since 1970, or one step of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: i64,
    pub end: i64,
}

impl Span {
    pub fn length(self) -> i64 {
        self.end - self.start
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { start: self.start.max(other.start), end: self.end.min(other.end) }).filter(|both| both.length() > 0)
    }

    /// From the start of this to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn period(self) -> Period {
        Period { start: day(self.start), end: day(self.end) }
    }
}

impl From<Period> for Span {
    fn from(period: Period) -> Self {
        Self { start: tick(period.start), end: tick(period.end) }
    }
}

pub fn day(tick: i64) -> NaiveDate {
    Grain::Day.add(NaiveDate::default(), tick)
}

fn tick(day: NaiveDate) -> i64 {
    (day - NaiveDate::default()).num_days()
}

/// A time axis, with the ticks at which it has rows.
#[derive(Clone, Debug)]
pub struct Clock {
    pub name: String,
    pub expr: Expr,
    scale: Scale,
    /// In order, without strays.
    ticks: Vec<i64>,
    /// Some rows lie far outside `covered`, as a placeholder such as 1 January 1900 does.
    pub has_strays: bool,
    pub covered: Span,
}

impl Clock {
    /// None unless the axis has a value.
    pub fn new(axis: &TimeAxis) -> Option<Self> {
        Self::over(&axis.name, &axis.expr, axis.scale, &axis.values)
    }

    fn over(name: &str, expr: &Expr, scale: Scale, values: &[f64]) -> Option<Self> {
        let seen: HashSet<i64> = values.iter().filter_map(|&value| tick_at(scale, value)).collect();
        let all: Vec<i64> = seen.into_iter().sorted_unstable().collect();
        let ticks = without_strays(&all).to_vec();
        let is_fractional = scale == Scale::Index && values.iter().any(|value| value.fract() > 0.0);
        let mut clock = Self {
            name: name.into(),
            expr: if is_fractional { expr.clone().call(Function::Floor) } else { expr.clone() },
            scale,
            has_strays: ticks.len() < all.len(),
            covered: Span { start: *ticks.first()?, end: *ticks.last()? },
            ticks,
        };
        clock.covered = clock.around(clock.covered.start).to(clock.around(clock.covered.end));
        Some(clock)
    }

    /// Takes in a tick that the sample lacked, unless it is a stray.
    pub fn include(&mut self, tick: i64) {
        let (at, reach) = (self.around(tick), self.covered.length());
        if at.start > self.covered.start - reach && at.end < self.covered.end + reach {
            self.covered = Span { start: self.covered.start.min(at.start), end: self.covered.end.max(at.end) };
        }
    }

    /// The shortest period that it can tell apart. An index has none.
    pub fn finest(&self) -> Option<Grain> {
        match self.scale {
            Scale::Calendar(grain) => Some(grain),
            Scale::Year => Some(Grain::Year),
            Scale::Index => None,
        }
    }

    fn around(&self, tick: i64) -> Span {
        self.finest().map_or(Span { start: tick, end: tick + 1 }, |grain| Period::of(grain, day(tick)).into())
    }

    /// The shortest periods in which there are rows, in order.
    pub fn moments(&self) -> Vec<Span> {
        self.ticks.iter().map(|&tick| self.around(tick)).collect()
    }

    /// Are there no rows in `span`?
    pub fn is_idle(&self, span: Span) -> bool {
        self.ticks.get(self.ticks.partition_point(|&tick| tick < span.start)).is_none_or(|&tick| tick >= span.end)
    }

    /// The tick of one of the axis's values.
    pub fn tick(&self, value: f64) -> Option<i64> {
        tick_at(self.scale, value)
    }

    /// The tick of a cell of evidence.
    pub fn tick_of(&self, cell: &Value) -> Option<i64> {
        cell.as_date().map(tick).or_else(|| self.tick(cell.as_f64()?))
    }

    pub fn holds(&self, span: Span) -> Expr {
        let (time, period) = (self.expr.clone(), span.period());
        match self.scale {
            Scale::Calendar(_) => period.holds(time),
            Scale::Year if period.grain() == Some(Grain::Year) => time.equals(period.start.year()),
            Scale::Year => time.within(period.start.year(), period.last_day().year() + 1),
            Scale::Index => time.within(span.start, span.end),
        }
    }

    /// `March 2024`, `week 12`.
    pub fn name(&self, span: Span) -> String {
        match (self.finest(), span.length()) {
            (Some(_), _) => span.period().name(),
            (None, 1) => format!("{} {}", self.unit(), span.start),
            (None, _) => format!("{} {}–{}", self.unit(), span.start, span.end - 1),
        }
    }

    /// Its name after a preposition: `in March 2024`, `at time 12`.
    pub fn during(&self, span: Span) -> String {
        match self.finest() {
            Some(_) => span.period().during(),
            None => {
                let is_period = Grain::ALL[1..].iter().any(|grain| grain.name() == self.unit());
                format!("{} {}", if is_period { "in" } else { "at" }, self.name(span))
            }
        }
    }

    /// What an index counts: `week` for a column that is called `week of purchase`.
    fn unit(&self) -> &str {
        let mut units = Grain::ALL.into_iter().map(Grain::name);
        units.find(|unit| self.name.starts_with(unit)).unwrap_or(&self.name)
    }

    /// A sentence for a reader who asked about another time.
    pub fn coverage(&self) -> String {
        let (first, last) = (self.around(self.covered.start), self.around(self.covered.end - 1));
        match self.finest() {
            _ if first == last => format!("The data covers only {}.", self.name(first)),
            Some(Grain::Day) => {
                format!("The data covers {} to {}.", day_name(day(first.start)), day_name(day(last.start)))
            }
            _ => format!("The data covers {} to {}.", self.name(first), self.name(last)),
        }
    }

    /// The grain that cuts `span` into enough periods to show a shape, and not so many that each is noise.
    pub fn fitting_grain(&self, span: Span) -> Option<Grain> {
        let (finest, years) = (self.finest()?, span.length() as f64 / Grain::Year.days());
        let grain = match years {
            ..0.19 => Grain::Day,
            ..0.62 => Grain::Week,
            ..21.0 => Grain::Month,
            _ => Grain::Year,
        };
        Some(match (grain, finest) {
            // A month holds four weekly rows or five, which would pass for a change.
            (Grain::Month, Grain::Week) if years < 3.0 => Grain::Week,
            (Grain::Month, Grain::Week) => Grain::Quarter,
            _ => grain.max(finest),
        })
    }

    /// The periods of all the data, at the fitting grain.
    pub fn periods(&self) -> Periods {
        self.periods_in(self.covered, self.fitting_grain(self.covered))
    }

    pub fn periods_in(&self, span: Span, grain: Option<Grain>) -> Periods {
        let within = span.overlap(self.covered).unwrap_or(Span { start: span.start, end: span.start });
        let grain = self.finest().map(|finest| grain.map_or(finest, |grain| grain.max(finest)));
        let all: Vec<Span> = match grain {
            Some(grain) if self.finest() != Some(Grain::Year) => {
                let first = Period::of(grain, day(within.start));
                let periods = std::iter::successors(Some(first), |period| Some(period.shifted(grain, 1)));
                periods.map(Span::from).take_while(|period| period.overlap(within).is_some()).collect()
            }
            // Years and indexes may step by more than one, so only those that occur are periods.
            _ => self.moments().into_iter().filter(|moment| moment.overlap(within).is_some()).collect(),
        };
        let (whole, mut partial): (_, Vec<Span>) = all.into_iter().partition(|&period| self.is_whole(period, within));
        // The first week can start in a month in which no row falls.
        partial.retain(|&period| self.finest() != Some(Grain::Week) || !self.is_idle(period));
        let unit = Grain::ALL.into_iter().map(Grain::name).find(|unit| *unit == self.unit());
        let noun = grain.map(Grain::name).or(unit).unwrap_or("period");
        Periods { grain, within, whole, partial, unrecorded: Vec::new(), noun }
    }

    /// Do the rows of `within` fill `period`, allowing for the days on which sparse data has none?
    pub fn is_whole(&self, period: Span, within: Span) -> bool {
        let length = period.length() as f64;
        let idle = |ticks: &[i64]| match self.finest() {
            Some(Grain::Day) => {
                let days = ticks.last().zip(ticks.first()).map_or(1, |(last, first)| last - first + 1);
                (5.0 * (days as f64 / ticks.len() as f64 - 1.0)).ceil()
            }
            Some(Grain::Week) => Grain::Week.days(),
            _ => 0.0,
        };
        let (first, last) = (self.ticks.chunks(NEAR_AN_END).next(), self.ticks.rchunks(NEAR_AN_END).next());
        let allowed =
            |share: f64, ticks: Option<&[i64]>| ticks.map_or(0.0, idle).max(share * length).min(MOST_MISSED * length);
        // Only the data's own ends get an allowance. A range that the user chose is exact.
        let late = if within.start == self.covered.start { allowed(LATE_START, first) } else { 0.0 };
        // A month may end on the 30th.
        let last_day = f64::from(length > 30.0);
        let early = if within.end == self.covered.end { allowed(EARLY_END, last).max(last_day) } else { 0.0 };
        (within.start - period.start) as f64 <= late && (period.end - within.end) as f64 <= early
    }

    /// What a plan groups by for one row in each period, and the name of that column.
    pub fn key(&self, grain: Option<Grain>) -> (String, Expr) {
        match (self.scale, grain) {
            (Scale::Calendar(_), Some(grain)) => (grain.name().into(), self.expr.clone().period(grain)),
            _ => (self.name.clone(), self.expr.clone()),
        }
    }
}

fn tick_at(scale: Scale, value: f64) -> Option<i64> {
    // Beyond this, sums of ticks could overflow.
    const LARGEST: f64 = 1e15;
    match scale {
        _ if value.is_nan() || value.abs() > LARGEST => None,
        Scale::Calendar(_) => Some((value / SECONDS_A_DAY).floor() as i64),
        Scale::Year => NaiveDate::from_ymd_opt(value as i32, 1, 1).map(tick),
        Scale::Index => Some(value.floor() as i64),
    }
}

/// Leaves out the ends that lie further from the rest than the middle of the data is wide.
fn without_strays(ticks: &[i64]) -> &[i64] {
    let tenth = ticks.len() / 10;
    if tenth == 0 {
        return ticks;
    }
    let (low, high) = (tenth, ticks.len() - 1 - tenth);
    let is_leap = |&at: &usize| ticks[at] - ticks[at - 1] > ticks[high] - ticks[low];
    &ticks[(1..=low).rev().find(is_leap).unwrap_or(0)..(high + 1..ticks.len()).find(is_leap).unwrap_or(ticks.len())]
}

/// A stretch of time, cut into periods.
#[derive(Clone, Debug)]
pub struct Periods {
    /// None for an index.
    pub grain: Option<Grain>,
    pub within: Span,
    /// In order. Only these are compared and tested.
    pub whole: Vec<Span>,
    /// A first or last period that the rows do not fill.
    pub partial: Vec<Span>,
    /// Those of `whole` that have no value, which is not a value of zero.
    unrecorded: Vec<Span>,
    noun: &'static str,
}

impl Periods {
    /// The place in `whole` of the period that holds `tick`.
    pub fn place(&self, tick: i64) -> Option<usize> {
        let at = self.whole.partition_point(|period| period.end <= tick);
        self.whole.get(at).filter(|period| period.start <= tick).map(|_| at)
    }

    /// From the first of these places to the last.
    pub fn span(&self, places: Range<usize>) -> Span {
        self.whole[places.start].to(self.whole[places.end - 1])
    }

    /// Leaves out the first and last periods that have no value among `points`, of which there is one for each.
    pub fn trim(&mut self, points: &[Point]) {
        let is_known = |point: &Point| point.weight > 0.0;
        self.unrecorded = self.whole.iter().zip(points).filter(|(_, it)| !is_known(it)).map(|(at, _)| *at).collect();
        self.whole.truncate(points.iter().rposition(is_known).map_or(0, |last| last + 1));
        self.whole.drain(..points.iter().position(is_known).unwrap_or(0));
    }

    /// Does each of the periods at these places have a value?
    pub fn are_recorded(&self, places: Range<usize>) -> bool {
        self.whole[places].iter().all(|period| self.is_recorded(period))
    }

    fn is_recorded(&self, period: &Span) -> bool {
        self.unrecorded.binary_search_by_key(&period.start, |it| it.start).is_err()
    }

    /// How many whole periods with a value, and parts of them, lie in `span`.
    pub fn count_in(&self, span: Span) -> f64 {
        let part = |period: &Span| period.overlap(span).map(|both| both.length() as f64 / period.length() as f64);
        self.whole.iter().filter(|period| self.is_recorded(period)).filter_map(part).sum()
    }

    /// `month`, or `period` for an index that does not say what it counts.
    pub fn noun(&self) -> &'static str {
        self.noun
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(days: impl IntoIterator<Item = i64>) -> Clock {
        let values: Vec<f64> = days.into_iter().map(|day| day as f64 * SECONDS_A_DAY).collect();
        Clock::over("day", &Expr::field("day"), Scale::Calendar(Grain::Day), &values).unwrap()
    }

    fn days(first: &str, last: &str) -> std::ops::RangeInclusive<i64> {
        tick(first.parse().unwrap())..=tick(last.parse().unwrap())
    }

    fn partial(clock: &Clock) -> Vec<String> {
        clock.periods().partial.iter().map(|&period| clock.name(period)).collect()
    }

    #[test]
    fn a_month_that_the_data_does_not_fill_is_partial() {
        assert_eq!(partial(&clock(days("2023-01-20", "2023-12-29"))), ["January 2023", "December 2023"]);
    }

    #[test]
    fn working_days_fill_a_month_that_ends_on_a_weekend() {
        let working = days("2023-01-02", "2023-12-29").filter(|&tick| day(tick).weekday().number_from_monday() < 6);
        assert_eq!(partial(&clock(working)), [""; 0]);
    }

    #[test]
    fn a_placeholder_date_does_not_stretch_the_axis() {
        let clock = clock(days("2023-01-01", "2023-12-31").chain(days("1900-01-01", "1900-01-01")));
        assert!(clock.has_strays);
        assert_eq!(clock.coverage(), "The data covers 1 January 2023 to 31 December 2023.");
    }
}
