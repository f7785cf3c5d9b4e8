//! Numbers that give an outcome away.

use itertools::Itertools;
use vouch_query::names::{self, WordList};
use vouch_query::roles::hints;

use super::{AGES, SPAN, Sketch, are_akin};
use crate::study::{Measure, ROWS_COMPARED, Study};

pub(super) const FOLLOW_UP: WordList = WordList("time days duration futime lenfol followup survival life");
const CENSORED: WordList = WordList("cens censor censored");
const ENDS_FOLLOW_UP: WordList = WordList("observed event dead death died status stat fstat fustat delta");
pub(in crate::study) const FORECAST: WordList = WordList("expected forecast weighted probability");
const LATENESS: WordList = WordList("late ontime overdue breach breached sla");

impl Study {
    /// Does a number record the same event as an outcome: the percent complete, or a cost that is zero without it?
    pub(super) fn records(&self, number: &Sketch, outcome: &Sketch, dependence: f64) -> bool {
        let is_outcome = self.measure_of(outcome.id).is_some_and(|it| it.is_flag() && it.more_is_better.is_some());
        let is_cost = |it: &Measure| it.is_binary && it.is_named(hints::MONEY);
        let is_akin = |it: &Measure| dependence > 0.08 && are_akin(number, outcome) && !it.is_named(hints::SECONDARY);
        // An event ends the time for which its row was followed.
        let is_followed_for = |it: &Measure| {
            let (words, end) = (names::words(&it.name), self.variable(outcome.id));
            let is_time_to_it =
                matches!(&words[..], [time, to, ..] if time == "time" && to == "to") && end.is_named(CENSORED);
            // `os_time` with `os_status`.
            let stem = |name: &'_ str, ends: WordList| {
                ends.0.split(' ').find_map(|end| name.replace(' ', "").strip_suffix(end).map(str::to_owned))
            };
            let are_a_pair = stem(&it.name, WordList("time")).is_some_and(|own| {
                !own.is_empty() && Some(own) == stem(&end.name, WordList("stat status event cens censor"))
            });
            let is_timed = it.name.starts_with("time") || it.name.ends_with("time");
            is_time_to_it
                || (is_timed && dependence > 0.25 && end.is_named(ENDS_FOLLOW_UP))
                || are_a_pair
                || (matches!(&words[..], [only] if FOLLOW_UP.has(only))
                    && (end.is_named(ENDS_FOLLOW_UP) || end.is_named(CENSORED)))
        };
        let is_late = LATENESS.has_any(&outcome.terms) || self.variable(outcome.id).name.contains("on time");
        let is_span = |it: &Measure| it.is_duration() || (it.is_named(SPAN) && !it.is_named(AGES));
        let counts_faults = |it: &Measure| {
            it.is_named(WordList("defects errors faults")) && WordList("failure rejection pass").has_any(&outcome.terms)
        };
        let follows = |it: &Measure| {
            (dependence > 0.02 && is_late && is_span(it))
                || (dependence > 0.08 && (it.is_named(FORECAST) || counts_faults(it)))
        };
        // A payment that failed bears no fee.
        let is_waived = |it: &Measure| {
            let rows = it.values.iter().zip(outcome.dimension.iter().flat_map(|by| &by.codes)).take(ROWS_COMPARED);
            let mut unpaid = rows.filter(|row| *row.0 == 0.0).map(|row| row.1);
            it.is_named(hints::MONEY) && dependence > 0.02 && unpaid.clone().count() >= 30 && unpaid.all_equal()
        };
        let meets_a_target = |it: &Measure| {
            let flag = self
                .measure_of(outcome.id)
                .filter(|flag| flag.is_flag() && flag.is_named(WordList("quota target budget")));
            flag.is_some_and(|flag| flag.name.contains(' ')) && (dependence > 0.5 || it.is_named(hints::EARNINGS))
        };
        number.measure.is_some_and(|it| {
            is_followed_for(it)
                || meets_a_target(it)
                || (is_outcome && (is_cost(it) || is_waived(it) || is_akin(it) || follows(it)))
        })
    }
}
