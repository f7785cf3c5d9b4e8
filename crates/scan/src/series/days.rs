//! Looks at single days, where the periods of the search are weeks or months.

use super::clock::{Periods, Span};
use super::movement::Event;
use super::points::{Point, Points};
use crate::stats;

/// A day is judged against the weeks this far on either side.
const WEEKS_AROUND: usize = 4;

/// An edge leaves the start of a period only if that explains this many times the variance of chance more.
const WORTH_MOVING: f64 = 7.0;

/// Each day against the weeks around it and against its weekday, so that only what is short stands out.
pub fn against_surroundings(days: &Periods, points: Points) -> Points {
    let weeks: Vec<f64> = points.points.chunks(7).map(|week| Point::total(week).mean()).collect();
    let around = |week: usize| {
        let near = &weeks[week.saturating_sub(WEEKS_AROUND)..weeks.len().min(week + WEEKS_AROUND + 1)];
        // The median is not lifted by the spike itself.
        stats::quantile(&stats::sorted(near.iter().copied()), 0.5)
    };
    let usual: Vec<f64> = (0..weeks.len()).map(around).collect();
    // In sparse data most weeks are empty, and their median says nothing.
    let is_dense = usual.iter().all(|&usual| usual != 0.0);
    let by_week: Vec<f64> = (0..days.whole.len()).map(|day| usual[day / 7]).collect();
    let level = if is_dense { points.without(&by_week) } else { points };
    let weekdays: [f64; 7] = std::array::from_fn(|day| Point::total(level.points.iter().skip(day).step_by(7)).mean());
    level.without(&weekdays.into_iter().cycle().take(days.whole.len()).collect::<Vec<_>>())
}

/// Moves the edges of a shift or a spike from the starts of periods to the days on which they lie.
pub fn sharpened(event: Event, periods: &Periods, days: &Periods, points: impl FnOnce() -> Points) -> Event {
    let all = periods.span(0..periods.whole.len());
    let Some(span) = (match event {
        Event::Shift(at) => Some(Span { start: at, ..all }),
        Event::Spike(window) => Some(window),
        Event::Drift | Event::Swings => None,
    }) else {
        return event;
    };
    let points = points();
    let (running, chance) = (points.running(), points.jitter());
    let before = |tick: i64| running[(tick - days.within.start).clamp(0, running.len() as i64 - 1) as usize];
    let within = |span: Span| before(span.end).minus(before(span.start));
    let reach = all.length() / periods.whole.len() as i64;
    // Only the time nearby is compared, as a drift would pull the edge towards the middle.
    let moved = |edge: i64, low: i64, high: i64| {
        let near = Span { start: low.max(edge - 3 * reach), end: high.min(edge + 3 * reach) };
        let worth = |tick: i64| within(Span { end: tick, ..near }).contrast(within(near));
        let ticks = (edge - reach + 1).max(low + 1)..(edge + reach).min(high);
        let best = ticks.max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(edge);
        if worth(best) - worth(edge) > WORTH_MOVING * chance { best } else { edge }
    };
    if let Event::Shift(at) = event {
        return Event::Shift(moved(at, all.start, all.end));
    }
    // Each edge is found more surely once the other is in place.
    let window = (0..2).fold(span, |window, _| {
        let start = moved(window.start, all.start, window.end);
        Span { start, end: if window.end < all.end { moved(window.end, start, all.end) } else { window.end } }
    });
    Event::Spike(window)
}
