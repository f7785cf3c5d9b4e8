//! A measure that moves to a new level and stays there.

use std::ops::Range;

use vouch_evidence::{Evidence, Sentence, say};
use vouch_query::calendar::day_name;

use super::clock::{Span, day};
use super::contrast::{Advice, Contrast};
use super::points::{Point, Points};
use super::shape::{Candidate, Shape, outline};
use super::track::{Pair, Stretch, Track};
use super::trend;
use crate::stats;

/// With fewer periods on one side, a new level cannot be told from a spike.
const FEWEST_EACH_SIDE: usize = 2;

const FEWEST_FOR_HALFWAY: usize = 10;

/// The periods next to a step must show this share of it.
const ABRUPT: f64 = 0.45;

/// The step that explains most. One that is gradual is a climb or a slide to a plateau, and is told as a trend.
pub fn step(points: &Points) -> Option<Candidate> {
    let count = points.points.len();
    let places = FEWEST_EACH_SIDE..(count + 1).checked_sub(FEWEST_EACH_SIDE)?;
    let at = best_step(points, places.clone())?;
    if has_returned(&points.points, at) {
        return None;
    }
    let reach = at.min(count - at) as f64;
    let (shape, outline) = match is_abrupt(points, at) {
        true => (Shape::Step(at), outline(count, at..count)),
        false => (Shape::Line, (0..count).map(|place| (place as f64 - at as f64).clamp(-reach, reach)).collect()),
    };
    let mut step = Candidate { shape, outline, parameters: 3, comparisons: places.len() };
    if let Some((place, height)) = halfway(points, at).filter(|_| step.shape == Shape::Step(at)) {
        step.outline[place] = height;
        (step.parameters, step.comparisons) = (4, 2 * places.len());
    }
    Some(step)
}

/// The period that a step falls inside, and how much of the step it shows. Where only the periods' own scatter can
/// test a step, that one would pass for a great deal of noise.
fn halfway(points: &Points, at: usize) -> Option<(usize, f64)> {
    let height = |place: usize| {
        let [old, new] = [&points.points[..place], &points.points[place + 1..]].map(|side| Point::total(side).mean());
        (place, (points.points[place].mean() - old) / (new - old))
    };
    let is_unsure = points.chance().is_none() && points.known() >= FEWEST_FOR_HALFWAY;
    [at - 1, at].into_iter().filter(|_| is_unsure).map(height).find(|(_, height)| (0.2..0.8).contains(height))
}

/// Are the last periods back at the old level, when hardly any before them strayed towards it?
fn has_returned(points: &[Point], at: usize) -> bool {
    let (before, since) = points.split_at(at);
    let [old, new] = [before, since].map(|side| Point::total(side).mean());
    let back = |point: &Point| (point.mean() - new) / (old - new);
    let is_back = |point: &&Point| back(point) > 0.5;
    let (held, last) = since.split_at(since.len() - since.iter().rev().take_while(is_back).count());
    held.len() >= 3 && back(&Point::total(last)) > 0.75 && 20 * held.iter().filter(is_back).count() <= held.len()
}

/// The same for a last period that is not whole, whose mean still says where things stand. `series` is not split.
pub fn is_undone(track: &Track, at: i64, series: &Evidence) -> bool {
    let (row, mut points) = (series.rows.len().saturating_sub(1), track.points(series));
    let is_partial = |tick: i64| track.periods.whole.last().is_some_and(|last| tick >= last.end);
    let last = series.rows.last().and_then(|cells| track.clock.tick_of(&cells[0])).filter(|tick| is_partial(*tick));
    let weight =
        series.number(row, &track.nouns).filter(|rows| 2.0 * rows * points.len() as f64 > Point::total(&points).weight);
    let last = last.and(weight).zip(series.number(row, &track.measure.name)).filter(|_| !track.is_total());
    last.zip(track.periods.place(at)).is_some_and(|((weight, mean), place)| {
        points.push(Point { weight, sum: weight * mean });
        has_returned(&points, place)
    })
}

/// Does much of the change show in the periods around the step, and much of that in the very next ones? On a slope,
/// the wider the periods that are compared, the larger the jump.
fn is_abrupt(points: &Points, at: usize) -> bool {
    let count = points.points.len();
    let mean = |places: Range<usize>| Point::total(&points.points[places]).mean();
    let jump = |reach: usize| mean(at..count.min(at + reach)) - mean(at.saturating_sub(reach)..at);
    let reach = (count / 12).max(FEWEST_EACH_SIDE);
    let (near, around) = ((reach / 4).max(1), jump(reach));
    let moves = stats::sorted(points.points.windows(2).map(|pair| (pair[1].mean() - pair[0].mean()).abs()));
    let scatter = 2.0 * stats::quantile(&moves, 0.5) / (near as f64).sqrt();
    let is_a_slope = jump(near) * around.signum() + scatter < ABRUPT * around.abs();
    let share = around / jump(count);
    share.is_nan() || (share >= ABRUPT && !is_a_slope)
}

fn best_step(points: &Points, places: Range<usize>) -> Option<usize> {
    let (running, all) = (points.running(), points.total());
    places.max_by(|&a, &b| running[a].contrast(all).total_cmp(&running[b].contrast(all)))
}

/// The whole periods before the tick `at`, against those from it on.
pub fn pair(track: &Track, at: i64) -> Pair {
    if let Some(pair) = like_months(track, at) {
        return pair;
    }
    let (periods, all) = (&track.periods, track.periods.span(0..track.periods.whole.len()));
    let start = moment(track, at).0;
    let side = |label: String, span: Span| Stretch {
        during: label.clone(),
        label,
        spans: vec![span],
        per: Some(((periods.count_in(span) * 100.0).round() / 100.0, periods.noun())),
    };
    Pair {
        earlier: side(format!("before {start}"), Span { end: at, ..all }),
        later: side(format!("since {start}"), Span { start: at, ..all }),
    }
}

/// In a seasonal series, up to a year of months before the shift against the same months a year later.
fn like_months(track: &Track, at: i64) -> Option<Pair> {
    let year = trend::periods_a_year(&track.periods).filter(|_| track.is_seasonal)?;
    let (place, count) = (track.periods.place(at)?, track.periods.whole.len());
    // A month with the shift inside it belongs to neither side.
    let first_since = place + usize::from(track.periods.whole[place].start < at);
    let later = Some(first_since.max(year)..count.min(place + year)).filter(|later| !later.is_empty())?;
    Some(Pair {
        earlier: trend::stretch(track, later.start - year..later.end - year),
        later: trend::stretch(track, later),
    })
}

/// The name of the moment of a shift, and the same after its preposition.
fn moment(track: &Track, at: i64) -> (String, String) {
    match track.periods.whole.iter().find(|period| period.start == at) {
        Some(&period) => (track.clock.name(period), track.clock.during(period)),
        None => (day_name(day(at)), format!("around {}", day_name(day(at)))),
    }
}

pub fn headline(track: &Track, at: i64, contrast: &Contrast) -> Sentence {
    let side = if contrast.rose() { "up" } else { "down" };
    if contrast.pair.later.per.is_none() {
        let (subject, when) = (track.subject(), moment(track, at).1);
        return say!("Season aside, {} stepped {} {}: it {}.", subject, side, when, contrast.in_full());
    }
    say!("{}, {} {}, and stayed {}.", moment(track, at).1, track.subject(), contrast.in_brief(), side).capitalised()
}

/// `excess` says what the new level has added up to.
pub fn advice(track: &Track, at: i64, contrast: &Contrast, excess: Option<Sentence>) -> Advice {
    let (subject, when) = (track.subject(), moment(track, at).1);
    let why_it_matters = match (excess, track.is_worse(contrast.rose())) {
        (Some(excess), Some(true)) => {
            say!(
                "So far that adds up to {} than at the old level, and it grows with each {}.",
                excess,
                track.periods.noun()
            )
        }
        (Some(excess), _) => {
            say!("So far that adds up to {} than at the old level, so older figures no longer apply.", excess)
        }
        (None, _) => say!(
            "A step this sudden often has one cause, and any figure for {} that spans it mixes two levels.",
            &subject
        ),
    };
    Advice {
        gist: format!("{subject} {} to a new level {when}", contrast.verb()),
        why_it_matters,
        action: format!(
            "Find what changed {when} that could move {subject}: a price, a process or how it is recorded."
        ),
    }
}
