//! Questions about time: trends, changes and their reasons, and the analyses that go with them.

use std::cmp::Ordering;

use vouch_query::Direction;
use vouch_query::calendar::Period;
use vouch_query::plan::Grain;

use super::{Composed, Draft, Keyed, NO_CAUSE, NOTHING_CHANGES, TWO_QUESTIONS, misfit};
use crate::grammar::{Cue, Phrase};
use crate::question::{Gauge, Intent, Kind, Span, Test};

impl Draft<'_> {
    pub(super) fn take_analysis(&mut self) -> Composed<bool> {
        let periods = self.keys.iter().position(|key| matches!(key.field.kind, Kind::Period(_)));
        let is_over_time = self.has(Cue::OverTime) || (periods.is_some() && self.has(Cue::Change(None)));
        let is_one_period = self
            .tests
            .iter()
            .any(|(_, test)| matches!(test, Test::During(_, Span::In(period)) if period.grain().is_some()));
        let has_two_periods = self.question.sides.first().is_some_and(Test::is_about_time) || self.has_two_stages();
        let is_open_change = self.speaks_of_change()
            && !has_two_periods
            && self.question.rank.is_none()
            && self.steps().is_none()
            && (is_over_time
                || (periods.is_none() && !is_one_period && (self.keys.is_empty() || !self.has(Cue::Change(None)))));
        let is_drifting = self.has(Cue::OverTime) && self.question.sides.is_empty() && self.more().is_some();
        let intent = match () {
            () if self.has(Cue::Why) && self.speaks_of_change() => Intent::Why,
            () if self.has(Cue::Why) => {
                return misfit(NO_CAUSE);
            }
            () if self.has(Cue::Anomalies) => Intent::Anomalies,
            () if self.has(Cue::Report)
                && (self.keys.iter().all(|key| key.field.is_time() || key.how == Keyed::Subject)
                    && self.question.rank.is_none()) =>
            {
                Intent::Report
            }
            () if self.has(Cue::Trend) || is_open_change || is_drifting => Intent::Trend,
            () => return Ok(false),
        };
        if self.measures.is_empty()
            && intent != Intent::Anomalies
            && let Some(quantity) = self.spoken_measure()
        {
            self.imply(quantity);
        }
        self.keys.retain(|key| key.how != Keyed::Subject || key.field.kind != Kind::Thing);
        let is_plain_line = self.scope.clock.is_none()
            || self.measures.len() > 1
            || self.question.chart.is_some()
            || self.keys.iter().any(|key| matches!(key.field.kind, Kind::Part(_)))
            || self.measures.iter().any(|measured| measured.quantity.expr(&self.question.cases).is_none());
        if intent == Intent::Trend && is_plain_line {
            let is_timed =
                self.has(Cue::OverTime) || self.has(Cue::Trend) || self.keys.iter().any(|key| key.field.is_time());
            if self.scope.clock.is_none() && !is_timed && self.question.chart.is_none() && !self.has(Cue::Change(None))
            {
                return misfit("Name both ends of the change, as in “from week 1 to week 9”.");
            }
            // What the analysis cannot take apart is still drawn over time.
            self.phrases.retain(|phrase| {
                !matches!(phrase, Phrase::Cue(Cue::Trend | Cue::Growth | Cue::Change(_) | Cue::More(_)))
            });
            self.phrases.push(Phrase::Cue(Cue::OverTime));
            if self.measures.is_empty() {
                self.imply(self.scope.main_quantity());
            }
            return Ok(false);
        }
        if intent == Intent::Report
            && self.measures.first().is_some_and(|it| !it.term.statistics.is_empty() || it.term.count)
            && self.phrases.first() == Some(&Phrase::Cue(Cue::Report))
        {
            // "Report the average price" uses the word as a verb.
            return Ok(false);
        }
        if self.question.rank.is_some() || !self.question.thresholds.is_empty() || self.measures.len() > 1 {
            return misfit(TWO_QUESTIONS);
        }
        self.question.intent = intent;
        Ok(true)
    }

    /// In a table with no dates, two values of a column such as `month` or `week` stand for two periods.
    fn has_two_stages(&self) -> bool {
        self.scope.clock.is_none()
            && !self.has(Cue::OverTime)
            && matches!(&self.question.sides[..], [a, b] if stage(a).and(stage(b)).is_some())
    }

    pub(super) fn take_change(&mut self) -> Composed<bool> {
        let steps = self.steps();
        let is_timed = steps.is_some()
            || self.has_two_stages()
            || self.keys.iter().any(|key| matches!(key.field.kind, Kind::Period(_)))
            || self.tests.iter().map(|(_, test)| test).chain(&self.question.sides).any(Test::is_about_time);
        if !self.speaks_of_change() || (!is_timed && self.question.rank.is_none()) {
            return Ok(false);
        }
        if self.measures.is_empty() {
            let quantity = self.spoken_measure().or_else(|| self.scope.sure_quantity());
            let Some(quantity) = quantity else { return misfit(NOTHING_CHANGES) };
            self.imply(quantity);
        }
        let is_largest_move = self.question.rank.is_some() && self.question.presumed.is_some();
        let is_relative = self.has(Cue::Growth) || (steps.is_some() && !is_largest_move);
        let gauge = if is_relative { Gauge::Percent } else { Gauge::Amount };
        if let Some(rank) = self.question.rank.as_mut().filter(|_| self.question.presumed == Some(Direction::Fell)) {
            rank.is_descending = !rank.is_descending;
        }
        if self.has_two_stages() {
            self.question.sides.sort_by(|a, b| stage(a).partial_cmp(&stage(b)).unwrap_or(Ordering::Equal));
            self.question.intent = Intent::Change(gauge);
            return Ok(true);
        }
        let Some(clock) = self.scope.clock.clone() else {
            return misfit("No column holds dates, so vouch cannot tell a change.");
        };
        let during = self
            .tests
            .iter()
            .position(|(_, test)| matches!(test, Test::During(_, Span::In(period)) if period.grain().is_some()));
        let periods = self.keys.iter().position(|key| matches!(key.field.kind, Kind::Period(_)));
        let asked = during
            .and_then(|at| if let Test::During(_, span) = &self.tests[at].1 { span.period().grain() } else { None });
        let is_series = periods.is_some() || steps.is_some_and(|grain| asked.is_none_or(|asked| asked > grain));
        if self.question.sides.first().is_some_and(Test::is_about_time) {
            self.question
                .sides
                .sort_by_key(|side| if let Test::During(_, span) = side { Some(span.period().start) } else { None });
        } else if is_series {
            let key = periods.map(|at| self.keys.remove(at));
            let field = match (&key, steps) {
                (Some(key), Some(grain)) if key.field.kind != Kind::Period(grain) => {
                    return misfit("vouch compares each period with the one just before it, of the same length.");
                }
                (Some(key), _) => Some(key.field.clone()),
                (None, grain) => grain.and_then(|grain| clock.period(grain)),
            };
            let Some(field) = field else { return misfit("The data's dates are not that fine.") };
            self.question.ranked_within = 0;
            self.add_key(&field, Keyed::By, self.phrases.len());
            self.question.intent = Intent::Steps(gauge);
            return Ok(true);
        } else if !self.question.sides.is_empty() {
            return misfit("vouch compares one pair of things at a time.");
        } else {
            let (clock, first, last) = match during.map(|at| self.tests.remove(at).1) {
                Some(Test::During(clock, span)) if steps == Some(Grain::Year) => {
                    (*clock, span.period().year_before(), span.period())
                }
                Some(Test::During(clock, span)) => (*clock, span.period().previous(), span.period()),
                _ if self.tests.iter().any(|(_, test)| test.is_about_time()) => {
                    return misfit("Name the two periods, as in “from 2023 to 2024”.");
                }
                _ => {
                    let Some((first, last)) = clock.covered.and_then(|covered| last_two(covered, clock.finest)) else {
                        return misfit("The data covers too short a time to tell a change.");
                    };
                    (clock, first, last)
                }
            };
            self.question.sides =
                [first, last].map(|period| Test::During(Box::new(clock.clone()), Span::In(period))).into();
        }
        self.question.intent = Intent::Change(gauge);
        Ok(true)
    }
}

/// Where the one value that a test picks stands among the months, or among numbers.
fn stage(test: &Test) -> Option<f64> {
    let Test::Is(field, values) = test else { return None };
    let [value] = &values[..] else { return None };
    let in_calendar = field.calendar.iter().position(|other| other == value).map(|place| place as f64);
    let in_years = || value.as_str().and_then(vouch_query::calendar::labelled_year).map(f64::from);
    in_calendar.or(value.as_f64()).or_else(in_years).filter(|_| !field.is_flag())
}

/// The last two whole years, or else months, of these days.
fn last_two(covered: Period, finest: Grain) -> Option<(Period, Period)> {
    [Grain::Year, Grain::Month, Grain::Week].into_iter().filter(|grain| *grain >= finest).find_map(|grain| {
        let last = Period::of(grain, covered.last_day());
        let last = if crate::answer::is_partial(last, covered) { last.previous() } else { last };
        (!crate::answer::is_partial(last.previous(), covered)).then(|| (last.previous(), last))
    })
}
