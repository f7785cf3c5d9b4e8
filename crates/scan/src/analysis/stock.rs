//! Figures of a stock, which is averaged over the moments of a period.

use vouch_evidence::{Sentence, say};
use vouch_query::plan::Grain;
use vouch_query::{Expr, Measure};

use crate::series::clock::{Clock, Span};
use crate::series::track::{Pair, Stretch, Track};
use crate::study::Study;

/// The mean of a total over the moments of a period.
pub fn at_a_moment(study: &Study, total: Expr) -> Expr {
    study.times.iter().take(1).fold(total, |total, time| total / time.expr.clone().count_distinct())
}

/// The total that a stock is the mean of.
pub fn total_of<'a>(time: &Expr, measure: &'a Measure) -> Option<&'a Expr> {
    match &measure.expr {
        Expr::Arithmetic(total, _, per) if **per == time.clone().count_distinct() => Some(total),
        _ => None,
    }
}

/// The same comparison for groups. Each group's stock is spread over all moments, those that it is absent from too, so
/// that the groups add up to the whole.
pub fn by_groups(track: &Track, pair: &Pair) -> (Track, Pair) {
    let clock = &track.clock;
    let Some(total) = total_of(&clock.expr, &track.measure) else { return (track.clone(), pair.clone()) };
    let noun = clock.finest().map_or("period", Grain::name);
    let [earlier, later] = [&pair.earlier, &pair.later].map(|stretch| {
        let moments: usize = stretch.spans.iter().map(|&span| moments_in(clock, span)).sum();
        Stretch { per: (moments > 1).then_some((moments as f64, noun)), ..stretch.clone() }
    });
    let measure = Measure { expr: total.clone(), ..track.measure.clone() };
    (Track { measure, ..track.clone() }, Pair { earlier, later })
}

fn moments_in(clock: &Clock, span: Span) -> usize {
    clock.moments().iter().filter(|moment| moment.overlap(span).is_some()).count()
}

/// Says that a stock's figure for `span` is a mean, where it is one.
pub fn caveat(clock: &Clock, measure: &Measure, span: Span) -> Option<Sentence> {
    total_of(&clock.expr, measure)?;
    let grain = clock.finest().filter(|_| moments_in(clock, span) > 1)?;
    Some(say!("Figures for {} over several {}s are averaged and not added up.", &measure.name, grain.name()))
}
