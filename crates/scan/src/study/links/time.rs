//! Columns that only say when a row is from.

use vouch_query::names::WordList;

use super::{AGES, Link, Sketch};
use crate::study::cuts::{bands_of, marks_one_moment};
use crate::study::{COHORTS, Measure, Study};

impl Study {
    /// One of the two is a time axis.
    pub(super) fn link_with_time(&self, a: &Sketch, b: &Sketch, r: f64) -> Option<Link> {
        // The members of a panel grow a year older with each year, and an age is counted from a date.
        let ages = |it: &Sketch| {
            let is_of_members = |it: &Measure| self.panel.is_some() && it.likeness.iter().any(|it| *it > 0.5);
            let is_since = r < 0.0 && [a, b].iter().any(|it| it.is_time && it.variable.is_named(COHORTS));
            it.measure.is_some_and(|it| it.is_named(AGES) && (r < -0.9 || is_since || is_of_members(it)))
        };
        let as_copy = self.only_tells_the_time(a, b, r).then_some(Link::Copy);
        as_copy.or((ages(a) || ages(b)).then_some(Link::Definition))
    }

    /// Of a time axis and another variable, does the other say nothing but when a row is from?
    fn only_tells_the_time(&self, a: &Sketch, b: &Sketch, r: f64) -> bool {
        // A steady series is as straight as a clock, so only its name tells one from the other.
        let is_clock =
            |it: &Sketch| !it.is_time && (it.is_calendar() || self.variable(it.id).is_named(WordList("date year")));
        // What is the same for every member of a panel in a period only tells the time.
        let is_national = self.panel.is_some()
            && self.dependence(a, b).max(self.dependence(b, a)) > 0.999
            && !(a.is_calendar() && b.is_calendar());
        // Among many rows for each moment, only a label of the period keeps in step with time.
        let is_label = |it: &Sketch, time: &Sketch| {
            let moments = self.times.iter().find(|axis| axis.id == time.id).map(|axis| &axis.values[..]);
            let is_era = || {
                it.dimension
                    .zip(moments)
                    .is_some_and(|(by, moments)| bands_of(by, moments) >= 3 || marks_one_moment(by, moments))
            };
            !self.is_series && !it.is_time && ((r.abs() > 0.995 && self.panel.is_none()) || is_era())
        };
        let is_period = (r.abs() > 0.97 && (is_clock(a) || is_clock(b))) || is_label(a, b) || is_label(b, a);
        is_national || is_period
    }
}
