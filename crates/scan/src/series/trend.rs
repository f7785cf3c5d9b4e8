//! A measure that drifts one way, or that rises and falls in long swings.

use std::ops::Range;

use chrono::Datelike;
use itertools::Itertools;
use vouch_evidence::{Querier, QueryFailed, Sentence, say};
use vouch_query::calendar::{Period, day_name};
use vouch_query::plan::Grain;

use super::clock::{Periods, Span, day};
use super::contrast::{Advice, Contrast};
use super::points::{Point, Points};
use super::shape::{Candidate, Shape};
use super::track::{DIFFERENCE, Pair, Stretch, Track};

/// A move back counts as a turn once it covers this share of the whole range.
const TURN: f64 = 0.3;

/// More legs than this cannot be told in a sentence.
const MOST_LEGS: usize = 3;

/// A series with more turns than this, its ends included, only wobbles.
const MOST_TURNS: usize = 7;

/// Fewer periods than this can be joined up by a few legs whatever they hold.
const FEWEST_FOR_SWINGS: usize = 9;

/// A mean of fewer rows than this is no level to compare with.
const FEWEST_ROWS: f64 = 10.0;

pub fn line(points: &Points) -> Candidate {
    let outline = (0..points.points.len()).map(|at| at as f64).collect();
    Candidate { shape: Shape::Line, outline, parameters: 2, comparisons: 1 }
}

/// Straight legs between the turning points of the smoothed series.
pub fn swings(points: &Points) -> Option<Candidate> {
    let (count, running) = (points.points.len(), points.running());
    if count < FEWEST_FOR_SWINGS {
        return None;
    }
    let reach = (count / 24).max(1);
    let around = |at: usize| running[(at + reach + 1).min(count)].minus(running[at.saturating_sub(reach)]).mean();
    let smooth: Vec<f64> = (0..count).map(around).collect();
    let turns = turning_points(&smooth);
    if !(3..=MOST_TURNS).contains(&turns.len()) {
        return None;
    }
    let height = |at: usize| {
        let next = turns.partition_point(|&turn| turn < at).clamp(1, turns.len() - 1);
        let (from, to) = (turns[next - 1], turns[next]);
        smooth[from] + (smooth[to] - smooth[from]) * (at.clamp(from, to) - from) as f64 / (to - from) as f64
    };
    let inner = turns.len() - 2;
    Some(Candidate {
        shape: Shape::Swings,
        outline: (0..count).map(height).collect(),
        parameters: 2 + 2 * inner,
        // Each turn could have had any place and a few heights, and each end any place in its half.
        comparisons: (4 * count).saturating_pow(inner as u32).saturating_mul(count),
    })
}

/// The places of the peaks and troughs, in turn, that are at least [`TURN`] of the range apart.
fn turning_points(values: &[f64]) -> Vec<usize> {
    let known = || (0..values.len()).filter(|&at| values[at].is_finite());
    let Some((low, high)) = known().map(|at| values[at]).minmax().into_option().filter(|(low, high)| high > low) else {
        return Vec::new();
    };
    let (mut turns, mut rising) = (Vec::new(), None);
    let first = known().next().unwrap_or(0);
    let (mut trough, mut peak) = (first, first);
    for at in known() {
        trough = if values[at] < values[trough] { at } else { trough };
        peak = if values[at] > values[peak] { at } else { peak };
        if rising != Some(true) && values[at] - values[trough] >= TURN * (high - low) {
            turns.push(trough);
            (rising, peak) = (Some(true), at);
        } else if rising != Some(false) && values[peak] - values[at] >= TURN * (high - low) {
            turns.push(peak);
            (rising, trough) = (Some(false), at);
        }
    }
    turns.extend(rising.map(|rising| if rising { peak } else { trough }));
    turns
}

/// Runs of periods that can be compared with each other. The total of one that lacks a period would be too low.
fn blocks(track: &Track) -> Vec<Range<usize>> {
    let mut blocks = if track.periods.whole.len() > 1 { even_runs(track) } else { Vec::new() };
    blocks.retain(|block| !track.is_total() || track.periods.are_recorded(block.clone()));
    blocks
}

/// The blocks, joined to their neighbours until none has a mean of only a few rows.
fn filled_blocks(track: &Track, blocks: Vec<Range<usize>>, values: &[Point]) -> Vec<Range<usize>> {
    if track.is_total() || track.is_regular {
        return blocks;
    }
    let least = FEWEST_ROWS.min(Point::total(values).weight / 10.0);
    let is_thin = |block: &Range<usize>| Point::total(&values[block.clone()]).weight < least;
    let join = |a: Range<usize>, b: Range<usize>| if is_thin(&a) { Ok(a.start..b.end) } else { Err((a, b)) };
    let mut joined = blocks.into_iter().coalesce(join).collect_vec();
    if let Some(last) = joined.pop_if(|last| is_thin(last))
        && let Some(before) = joined.last_mut()
    {
        before.end = last.end;
    }
    joined
}

/// Years where there are enough, so that no season gets in.
fn even_runs(track: &Track) -> Vec<Range<usize>> {
    let (periods, count) = (&track.periods, track.periods.whole.len());
    let year = periods_a_year(periods);
    let size = match (periods.grain, year) {
        (_, Some(year)) if count >= 2 * year => year,
        // The first months and the same months a year later.
        (_, Some(year)) if 2 * count >= 3 * year => return vec![0..count - year, year..count],
        (Some(Grain::Day), _) if count >= 14 => 7,
        (Some(Grain::Day | Grain::Week), _) => count / 4,
        _ if track.is_regular => 1,
        (Some(Grain::Month), _) => count / 4,
        _ => count / 5,
    }
    .max(1);
    let is_new_year = |at: &usize| day(periods.whole[*at].start).ordinal() == 1;
    let calendar: Vec<_> = (0..=count - size).filter(is_new_year).map(|at| at..at + size).collect();
    let is_current = calendar.last().is_some_and(|last| last.end == count);
    if Some(size) == year
        && periods.grain != Some(Grain::Week)
        && (calendar.len() >= 4 || calendar.len() > 1 && is_current)
    {
        return calendar;
    }
    let from_the_end = (1..count / size).rev().map(|back| count - back * size..count - (back - 1) * size);
    std::iter::once(0..size).chain(from_the_end).collect()
}

pub fn periods_a_year(periods: &Periods) -> Option<usize> {
    match periods.grain? {
        Grain::Week => Some(52),
        Grain::Month => Some(12),
        Grain::Quarter => Some(4),
        Grain::Day | Grain::Year => None,
    }
}

/// A run of whole periods: `2023`, `the 12 months to March 2024`.
pub fn stretch(track: &Track, places: Range<usize>) -> Stretch {
    let (span, count) = (track.periods.span(places.clone()), places.len());
    let (period, last) = (span.period(), track.periods.whole[places.end - 1]);
    let label = match track.periods.grain {
        Some(_) if period.grain().is_some() => return track.stretch(span),
        None => return track.stretch(span),
        Some(Grain::Year) => format!("{}–{}", period.start.year(), period.last_day().year()),
        Some(Grain::Month) if count < 12 => period.name().replace(" to ", "–"),
        Some(grain @ (Grain::Day | Grain::Week)) => {
            format!("the {count} {}s to {}", grain.name(), day_name(period.last_day()))
        }
        Some(grain) => format!("the {count} {}s to {}", grain.name(), track.clock.name(last)),
    };
    Stretch { during: format!("in {label}"), label, spans: vec![span], per: None }
}

/// The first block against the last, each with enough of the rows in `values`. There must be two whole periods.
pub fn ends(track: &Track, values: &[Point]) -> Option<Pair> {
    let [first, .., last] = &filled_blocks(track, blocks(track), values)[..] else { return None };
    Some(Pair { earlier: stretch(track, first.clone()), later: stretch(track, last.clone()) })
}

/// The legs between the turning points of `values`: the largest, and those around it.
pub fn legs(track: &Track, values: &[Point]) -> Vec<Pair> {
    let mut blocks = blocks(track);
    if blocks.len() < 5 {
        blocks = (0..values.len()).map(|at| at..at + 1).collect();
    }
    let blocks = filled_blocks(track, blocks, values);
    let heights: Vec<f64> = blocks.iter().map(|block| Point::total(&values[block.clone()]).mean()).collect();
    let turns = turning_points(&heights);
    // With no turn on the way, to go from the trough to the peak would only flatter the move.
    if turns.len() == 2 {
        return Vec::from_iter(ends(track, values));
    }
    let distance = |turns: &[usize]| turns.iter().tuple_windows().map(|(&a, &b)| (heights[b] - heights[a]).abs()).sum();
    let runs = turns.windows(turns.len().clamp(2, MOST_LEGS + 1));
    let widest = runs.max_by(|a, b| f64::total_cmp(&distance(a), &distance(b))).unwrap_or_default();
    let ends = widest.iter().map(|&turn| stretch(track, blocks[turn].clone()));
    ends.tuple_windows().map(|(earlier, later)| Pair { earlier, later }).collect()
}

/// Each block against the one before it, with its relative change in `values`.
pub fn steps(track: &Track, values: &[Point]) -> Vec<(Pair, f64)> {
    let height = |block: &Range<usize>| Point::total(&values[block.clone()]).mean();
    let step = |(a, b): (Range<usize>, Range<usize>)| {
        let change = (height(&b) - height(&a)) / height(&a).abs();
        change.is_finite().then(|| (Pair { earlier: stretch(track, a), later: stretch(track, b) }, change))
    };
    blocks(track).into_iter().tuple_windows().filter_map(step).collect()
}

pub fn headline(track: &Track, legs: &[Contrast]) -> Sentence {
    let onward = |leg: &Contrast| say!("{} to {} {}", leg.moved(), leg.later(), &leg.pair.later.during);
    match legs {
        [] => Sentence::default(),
        [only] => say!("{} {}.", track.subject(), only.in_full()),
        [first, second] => say!("{} {}, then {}.", track.subject(), first.in_full(), onward(second)),
        [first, second, third, ..] => {
            let (start, end) = (&first.pair.earlier.during, &first.pair.later.during);
            let opening = say!("{} from {} {} to {} {}", first.verb(), first.earlier(), start, first.later(), end);
            say!("{} {}, {}, then {}.", track.subject(), opening, onward(second), onward(third))
        }
    }
    .capitalised()
}

/// Where the comparison stops at the last whole year, how the time since compares with the same part of that year.
pub fn since(track: &Track, told: &Pair, querier: &mut dyn Querier) -> Result<Option<Sentence>, QueryFailed> {
    let (Some(last), Some(told)) = (track.periods.whole.last(), told.later.spans.last()) else { return Ok(None) };
    let year = Period::of(Grain::Year, day(last.start));
    let so_far = Span::from(year).to(*last);
    if told.period().grain() != Some(Grain::Year) || so_far.period() == year || periods_a_year(&track.periods).is_none()
    {
        return Ok(None);
    }
    let pair = Pair { earlier: track.stretch(so_far.period().year_before().into()), later: track.stretch(so_far) };
    let contrast = track.contrast(pair, querier)?;
    Ok(contrast.difference().map(|_| {
        let (year, months) = (year.name(), &contrast.pair.later.during);
        say!(
            "{} is not complete; {} it {} against the same part of the year before.",
            year,
            months,
            contrast.moved_by()
        )
    }))
}

/// `main` is the largest leg, and `leader` the group that leads it.
pub fn advice(track: &Track, legs: &[Contrast], main: &Contrast, leader: Option<&str>) -> Advice {
    let (subject, gap, noun) = (track.subject(), main.size(DIFFERENCE), main.noun());
    let (then, now) = (&main.pair.earlier.label, &main.pair.later.label);
    let first_step = leader.map(|leader| format!(", starting with {leader}")).unwrap_or_default();
    if legs.len() > 1 {
        return Advice {
            gist: format!("{subject} rose and fell in long swings"),
            why_it_matters: say!(
                "One swing moved {} by {}, so a forecast that extends the latest run will miss the next turn.",
                &subject,
                gap
            ),
            action: format!("Test plans for {subject} against a {noun} like the one from {then} to {now}."),
        };
    }
    let (why_it_matters, action) = match track.is_worse(main.rose()) {
        Some(true) => (
            say!("That leaves {} worse by {}, so a plan that dates from {} no longer fits.", &subject, gap, then),
            format!("Find what has driven the {noun} in {subject} since {then}{first_step}."),
        ),
        Some(false) => (
            say!(
                "A benchmark for {} that dates from {} is now {} behind, and flatters any result.",
                &subject,
                then,
                gap
            ),
            format!(
                "Reset targets for {subject} to the level of {now}, and protect what drove the {noun}{first_step}."
            ),
        ),
        None if track.is_total() => (
            say!("Anything sized for {} as it was in {} is now out by {}.", &subject, then, gap),
            format!("Base plans for {subject} on {now} and the {noun} that led to it{first_step}."),
        ),
        None => (
            say!("An average over all the data hides this move of {}, so {} is the better guide.", gap, now),
            format!(
                "Judge {subject} by its level {}, and find what is behind the {noun}{first_step}.",
                main.pair.later.during
            ),
        ),
    };
    Advice { gist: format!("{subject} {} over time", main.verb()), why_it_matters, action }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_dip_is_no_turn() {
        assert_eq!(turning_points(&[1.0, 4.0, 3.0, 7.0, 10.0]), [0, 4]);
    }

    #[test]
    fn boom_bust_and_recovery_are_three_legs() {
        assert_eq!(turning_points(&[2.1, 2.0, 6.0, 9.0, f64::NAN, 4.0, 3.0, 8.0, 7.5]), [1, 3, 6, 7]);
    }

    #[test]
    fn a_flat_series_has_no_turns() {
        assert_eq!(turning_points(&[2.0; 5]), [0; 0]);
    }
}
