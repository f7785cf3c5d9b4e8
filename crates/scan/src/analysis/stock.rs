//! Amounts that say how much there is at one moment, which add up across accounts or sites and never across time.

use foldhash::HashSet;
use itertools::Itertools;
use vouch_evidence::{Sentence, say};
use vouch_query::names::WordList;
use vouch_query::plan::Grain;
use vouch_query::{Expr, Measure};

use crate::series::clock::{Clock, Span};
use crate::series::track::{self, Pair, Stretch, Track, is_total};
use crate::study::{self, ABSENT, Nature, Study};

const STOCKS: WordList =
    WordList("mrr arr balance inventory headcount backlog outstanding subscribers seats licenses licences");

/// Beside one of these, the name is that of a change in the stock, and changes do add up over time.
const MOVEMENTS: WordList =
    WordList("new added lost churn churned expansion contraction change delta growth movement gained sold");

/// In snapshots, at least this share of the rows is of a member that was also there the time before.
const CARRIED_OVER: f64 = 0.6;

/// A few members may stand twice at one moment.
const ONCE_A_MOMENT: f64 = 0.98;

/// Does the table list its members again at each moment, however many of them join and leave?
fn holds_snapshots(study: &Study) -> bool {
    let Some(axis) = study.times.first() else { return false };
    let moments = axis.values.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
    let places = axis.values.iter().map(|value| moments.partition_point(|moment| moment < value)).collect_vec();
    // A sample holds only its own share of the rows of the time before.
    let sampled = (study.frame.rows as f64 / study.frame.table_rows as f64).min(1.0);
    let are_members = |codes: Vec<u32>| {
        let seen: HashSet<(u32, usize)> = codes.into_iter().zip(places.iter().copied()).collect();
        let carried = seen.iter().filter(|&&(code, place)| seen.contains(&(code, place + 1))).count();
        let rows = study.rows as f64;
        seen.len() as f64 >= ONCE_A_MOMENT * rows && carried as f64 >= CARRIED_OVER * sampled * rows
    };
    let entities = study.clusters.iter().filter(|it| it.is_entity).map(|it| it.codes.clone());
    let groups = study.categories().map(|(_, by)| by).filter(|by| !by.codes.contains(&ABSENT));
    entities.chain(groups.map(|by| by.codes.iter().map(|&code| code.into()).collect())).any(are_members)
}

pub fn is_stock(study: &Study, measure: &study::Measure) -> bool {
    let is_named = measure.nature == Nature::Amount && measure.is_named(STOCKS) && !measure.is_named(MOVEMENTS);
    measure.nature == Nature::Stock || (is_named && holds_snapshots(study))
}

/// The mean of a total over the moments of a period.
pub fn at_a_moment(study: &Study, total: Expr) -> Expr {
    study.times.iter().take(1).fold(total, |total, time| total / time.expr.clone().count_distinct())
}

/// A measure as people sum it up over a period.
pub fn summed_up(study: &Study, measure: &study::Measure) -> Measure {
    let summed = track::summed_up(study, measure);
    if is_total(&summed.expr) && is_stock(study, measure) {
        Measure { expr: at_a_moment(study, summed.expr), ..summed }
    } else {
        summed
    }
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
