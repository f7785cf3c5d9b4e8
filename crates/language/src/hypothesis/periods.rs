//! The two stretches of time that a change is judged by.

use vouch_query::calendar::Period;
use vouch_query::plan::Grain;

use crate::question::{Clock, Span};

/// A period is whole when the data misses no more than this share of it, as a shop is shut on New Year's Day.
const SLACK: f64 = 0.04;

/// Two stretches of as many whole periods. With no span they are the halves of the data. "Since" a period, they are
/// the latest stretch and the one that ends with that period. "After" one they meet at its end, and "in" one they
/// are it and the one before.
pub fn later_and_earlier(clock: &Clock, span: Option<Span>, says_after: bool) -> Option<[Period; 2]> {
    let covered = clock.covered?;
    let stretches = |grain: Grain| {
        let slack = (SLACK * grain.days()) as i64;
        let start = grain.add(grain.start_of(Grain::Day.add(covered.start, -1 - slack)), 1);
        let end = grain.start_of(Grain::Day.add(covered.end, slack));
        if let Some(Span::Since(next)) = span.filter(|_| says_after) {
            let length = grain.between(start, next.start).min(grain.between(next.start, end));
            let later = Period { start: next.start, end: grain.add(next.start, length) };
            return (length > 0).then(|| [later, later.shifted(grain, -length)]);
        }
        let (length, earlier_end) = match span {
            Some(Span::Since(first)) => {
                let until = grain.start_of(first.end);
                (((grain.between(until, end) + 1) / 2).min(grain.between(start, until)), until)
            }
            _ => (grain.between(start, end) / 2, grain.add(start, grain.between(start, end) / 2)),
        };
        let ending = |end| Period { start: grain.add(end, -length), end };
        (length > 0).then(|| [ending(end), ending(earlier_end)])
    };
    let longest = match span {
        Some(Span::In(period)) => return Some([period, period.previous()]),
        Some(Span::Before(_)) => return None,
        Some(Span::Since(first)) => first.grain().unwrap_or(Grain::Year),
        None => Grain::Year,
    };
    let grains = [Grain::Year, Grain::Month, Grain::Day].into_iter();
    grains.filter(|grain| (clock.finest..=longest).contains(grain)).chain([clock.finest]).find_map(stretches)
}

/// Does the data cover about as many days of each? Two months always pass.
pub fn are_as_long(clock: &Clock, first: Span, second: Span) -> bool {
    let days = |span: Span| clock.covered.and_then(|all| all.overlap(span.period())).map_or(0, Period::days) as f64;
    days(first).min(days(second)) >= 0.9 * days(first).max(days(second))
}
