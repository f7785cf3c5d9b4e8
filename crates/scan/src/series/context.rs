//! What the series itself says about a trend, a shift or a spike.

use itertools::Itertools;
use vouch_evidence::{Evidence, Querier, QueryFailed, Sentence, say};

use super::clock::Span;
use super::contrast::Contrast;
use super::track::{Split, Track, counted};
use super::trend;
use crate::Study;
use crate::words::Phrase;

/// The whole periods that `keep` takes, as rows of `series`, from the lowest value to the highest.
fn rising(track: &Track, series: &Evidence, keep: impl Fn(Span) -> bool) -> Vec<(usize, Span)> {
    let known = (0..series.rows.len()).filter_map(|row| {
        let place = track.periods.place(track.clock.tick_of(&series.rows[row][0])?)?;
        Some((series.number(row, &track.measure.name)?, row, track.periods.whole[place]))
    });
    let kept = known.filter(|&(.., period)| keep(period)).sorted_by(|a, b| a.0.total_cmp(&b.0));
    kept.map(|(_, row, period)| (row, period)).collect()
}

/// The range of the periods on each side of a shift.
pub fn ranges(track: &Track, series: &Evidence, at: i64) -> Option<Sentence> {
    let range = |periods: Vec<(usize, Span)>| {
        let figure = |&(row, _): &(usize, Span)| series.figure(row, &track.measure.name);
        let (low, high) = (figure(periods.first()?), figure(periods[1..].last()?));
        Some(if low.to_string() == high.to_string() {
            say!("at about {}", low)
        } else {
            say!("between {} and {}", low, high)
        })
    };
    let before = range(rising(track, series, |period| period.end <= at))?;
    let since = range(rising(track, series, |period| period.start >= at))?;
    Some(say!(
        "Every {} before lay {}, and every {} since {}.",
        track.periods.noun(),
        before,
        track.periods.noun(),
        since
    ))
}

/// The highest and the lowest whole period.
pub fn extremes(track: &Track, series: &Evidence) -> Option<Sentence> {
    let periods = Some(rising(track, series, |_| true)).filter(|periods| periods.len() > 2)?;
    let told = |&(row, period): &(usize, Span)| {
        say!("{} ({})", track.clock.during(period), series.figure(row, &track.measure.name))
    };
    Some(say!("It was highest {} and lowest {}.", told(periods.last()?), told(periods.first()?)))
}

/// The nearest that any other period comes to a spike.
pub fn runner_up(track: &Track, series: &Evidence, window: Span, rose: bool) -> Option<Sentence> {
    let mut periods = rising(track, series, |_| true);
    if rose {
        periods.reverse();
    }
    let told = |&(row, period): &(usize, Span)| {
        say!("{} ({})", track.clock.name(period), series.figure(row, &track.measure.name))
    };
    let first = periods.first().filter(|(_, period)| period.overlap(window).is_some())?;
    let next = periods.iter().find(|(_, period)| period.overlap(window).is_none())?;
    let extreme = if rose { "highest" } else { "lowest" };
    Some(say!(
        "That made {} the {} {}; the nearest at any other time is {}.",
        told(first),
        extreme,
        track.periods.noun(),
        told(next)
    ))
}

/// The largest step against a trend, or that there was none.
pub fn setback(
    track: &Track,
    series: &Evidence,
    whole: &Contrast,
    querier: &mut dyn Querier,
) -> Result<Option<Sentence>, QueryFailed> {
    let steps = trend::steps(track, &track.points(series));
    let against = |(_, change): &(_, f64)| if whole.rose() { -change } else { *change };
    let Some(worst) = steps.iter().max_by(|a, b| against(a).total_cmp(&against(b))).filter(|_| steps.len() > 1) else {
        return Ok(None);
    };
    if against(worst) <= 0.0 {
        return Ok(Some(say!("It {} at every step in between.", whole.verb())));
    }
    let step = track.contrast(worst.0.clone(), querier)?;
    let is_told = step.difference().is_some() && step.rose() != whole.rose() && !step.is_level();
    Ok(is_told.then(|| {
        say!("Its sharpest move the other way came {}, when it {}.", &step.pair.later.during, step.moved_by())
    }))
}

/// Whether a group's share moved through its own number of rows or through the others'.
pub fn in_numbers(
    study: &Study,
    track: &Track,
    share: &Contrast,
    (condition, phrase): &(vouch_query::Expr, Phrase),
    querier: &mut dyn Querier,
) -> Result<Option<Sentence>, QueryFailed> {
    let counts = Track { measure: counted(study), ..track.clone() };
    let (sides, pair) = (Split::new(&phrase.by, phrase.key(condition.clone())), share.pair.clone());
    let both = counts.run(&counts.compare(&pair, Some(&sides)), pair, Some(&sides), querier)?;
    Ok(both.of_group(&phrase.label).zip(both.of_group(&phrase.rest)).map(|(own, rest)| {
        say!("The number of {} {}, while that of the rest {}.", &phrase.subject, own.in_brief(), rest.in_brief())
    }))
}
