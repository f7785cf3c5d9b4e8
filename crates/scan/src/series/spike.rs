//! A measure that leaves its level for a while and comes back.

use std::ops::Range;

use vouch_evidence::{Sentence, say};
use vouch_query::plan::Grain;

use super::clock::{Periods, Span};
use super::contrast::{Advice, Contrast};
use super::points::{Point, Points};
use super::shape::{Candidate, Shape, outline};
use super::track::{Pair, Stretch, Track};

/// A longer window is an era of its own, and costs more to search for.
const LONGEST: usize = 14;

/// The usual level is taken from this many periods on each side, so that growth does not distort it.
const NEIGHBOURS: usize = 6;

const WEEKS_A_YEAR: usize = 52;

/// The window that explains most, of those that take up to a third of the periods.
pub fn window(points: &Points) -> Option<Candidate> {
    let (count, running, all) = (points.points.len(), points.running(), points.total());
    // One at the start has no level to leave. One at the end is a shift unless it is a single period.
    let (lengths, starts) = (1..=LONGEST.min(count / 3), |length: usize| 1..count + usize::from(length == 1) - length);
    let filled: Vec<usize> = (0..count).filter(|&at| points.points[at].weight > 0.0).collect();
    let of_length = |length: usize| {
        let fits = move |at: &&usize| starts(length).contains(*at) && points.points[**at + length - 1].weight > 0.0;
        filled.iter().filter(fits).map(move |&at| at..at + length)
    };
    let worth = |window: Range<usize>| (running[window.end].minus(running[window.start]).contrast(all), window);
    let (_, best) = lengths.clone().flat_map(of_length).map(worth).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (outline, comparisons) = (outline(count, best.clone()), lengths.map(|length| starts(length).len()).sum());
    Some(Candidate { shape: Shape::Window(best), outline, parameters: 4, comparisons })
}

/// Does much the same happen a year earlier or later? Days and weeks have no yearly cycle to take out first.
pub fn recurs(periods: &Periods, points: &Points, shape: &Shape) -> bool {
    let (window, year) = match (shape, periods.grain) {
        (Shape::Window(window), Some(Grain::Week)) => (window, WEEKS_A_YEAR),
        (Shape::Window(window), Some(Grain::Day)) if window.len() > 2 => (window, 7 * WEEKS_A_YEAR),
        _ => return false,
    };
    let excess = |places: Range<usize>| Some(Point::total(points.points.get(places)?).mean() - points.total().mean());
    let starts = [window.start.checked_sub(year), Some(window.start + year)];
    let mut others = starts.into_iter().filter_map(|start| excess(start?..start? + window.len()));
    excess(window.clone()).is_some_and(|own| others.any(|other| other / own > 0.5))
}

/// The time around `window`, against the window.
pub fn pair(track: &Track, window: Span) -> Pair {
    let (periods, mut later) = (&track.periods, track.stretch(window));
    let starts = |tick: i64| periods.whole.iter().any(|period| period.start == tick || period.end == tick);
    let in_days = periods.grain.is_some() && !(starts(window.start) && starts(window.end));
    let around = if in_days {
        // Whole weeks, so that each weekday weighs the same.
        let reach = 7 * (window.length() / 2).max(4);
        Span { start: window.start - reach, end: window.end + reach }.overlap(periods.within).unwrap_or(window)
    } else {
        let (first, last) = (periods.place(window.start).unwrap_or(0), periods.place(window.end - 1).unwrap_or(0));
        let reach = NEIGHBOURS.max(last - first);
        periods.span(first.saturating_sub(reach)..periods.whole.len().min(last + 1 + reach))
    };
    let sides = [(Span { end: window.start, ..around }, "before"), (Span { start: window.end, ..around }, "after")];
    let (spans, words): (Vec<Span>, Vec<&str>) = sides.into_iter().filter(|(side, _)| side.length() > 0).unzip();
    let noun = if in_days { Grain::Day.name() } else { periods.noun() };
    let per = |spans: &[Span]| {
        let length = |span: &Span| if in_days { span.length() as f64 } else { periods.count_in(*span) };
        Some((spans.iter().map(length).sum(), noun))
    };
    later.per = per(&later.spans);
    let label = format!("the {}s {}", if in_days { "week" } else { noun }, words.join(" and "));
    Pair { earlier: Stretch { during: format!("in {label}"), label, per: per(&spans), spans }, later }
}

fn verb(contrast: &Contrast) -> &'static str {
    if contrast.rose() { "jumped" } else { "dropped" }
}

pub fn headline(track: &Track, contrast: &Contrast) -> Sentence {
    let (Pair { earlier, later }, subject) = (&contrast.pair, track.subject());
    let (peak, usual) = (contrast.later(), contrast.earlier());
    say!("{}, {} {} to {}, against {} {}.", &later.during, subject, verb(contrast), peak, usual, &earlier.during)
        .capitalised()
}

/// `excess` says what the window added up to.
pub fn advice(track: &Track, contrast: &Contrast, excess: Option<Sentence>) -> Advice {
    let (subject, when) = (track.subject(), &contrast.pair.later.during);
    let is_over = contrast.pair.earlier.label.ends_with("after");
    let lesson = match track.is_worse(contrast.rose()) {
        _ if !is_over => "the data ends before it shows whether that lasts",
        Some(true) => "unless its cause is known it can happen again",
        Some(false) => "whatever brought it about may be worth repeating",
        None => "it distorts any average or forecast that includes it",
    };
    let why_it_matters = match excess {
        Some(excess) => say!("That adds up to {}, and {}.", excess, lesson),
        None => say!("Something out of the ordinary moved {} {}, and {}.", &subject, when, lesson),
    };
    Advice {
        gist: format!("{subject} {} {when}", verb(contrast)),
        why_it_matters,
        action: format!("Find what happened {when} to move {subject}, and leave that time out of baselines."),
    }
}
