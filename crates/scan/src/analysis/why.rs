//! Why a measure changed: first whether it did, then which groups and which kinds of cause add up to the change.

use vouch_evidence::{Chart, ChartKind, Evidence, Querier, Sentence, say};
use vouch_query::plan::Grain;
use vouch_query::{Direction, Subject, names};

use super::parts::{self, MIX, OTHERS, PART, RATE, SHARE, VOLUME, WHOLE};
use super::setting::{self, Comparison};
use super::{Account, Failure, Passage, Result, drivers, stock};
use crate::Study;
use crate::series::clock::Span;
use crate::series::contrast::{Breakdown, Contrast, SHARE_OF_DIFFERENCE};
use crate::series::track::{CHANGE, DIFFERENCE, Pair, Split, Stretch, Track, with_article};

const SPLITS_TRIED: usize = 8;
const SPLITS_FOR_A_REPORT: usize = 4;

/// A group is singled out when its share of the change exceeds its share of the measure by this much.
const OUT_OF_PROPORTION: f64 = 0.2;

/// How many periods back a move that the question takes for granted is looked for.
const RECENT: usize = 11;

const MOST_OF_IT: f64 = 0.75;

/// A report gives the reason for a change of at least this share.
const WORTH_A_REASON: f64 = 0.08;

const SMALLEST_CHANGE: f64 = 0.01;

/// A part of less than this share of all parts is not told.
const SMALLEST_PART: f64 = 0.005;

/// Totals are also compared by the day when the periods differ in length by this share.
const UNEVEN_LENGTH: f64 = 0.05;

/// The latest whole period. If that did not move the presumed way, the recent one that did so most.
fn unnamed(track: &Track, subject: &Subject, querier: &mut dyn Querier) -> Result<Comparison> {
    let track = Track { periods: Comparison::usual_periods(&track.clock, subject.grain), ..track.clone() };
    let Some(mut place) = track.periods.whole.len().checked_sub(1) else {
        return Err(Failure::Unanswerable(format!("There is no whole period to compare. {}", track.clock.coverage())));
    };
    if let Some(direction) = subject.presumed {
        let sign = if direction == Direction::Rose { 1.0 } else { -1.0 };
        let points = track.daily(track.points(&*track.series(None, querier)?));
        let step = |at: usize| sign * (points[at].mean() - points[at - 1].mean());
        let recent = (place.saturating_sub(RECENT).max(1)..=place).filter(|&at| step(at) > 0.0);
        let largest = recent.max_by(|&a, &b| step(a).total_cmp(&step(b)));
        place = if place > 0 && step(place) > 0.0 { place } else { largest.unwrap_or(place) };
    }
    Comparison::at(&track.clock, &track.periods.whole, place)
}

fn change(track: &Track, comparison: Comparison, querier: &mut dyn Querier) -> Result<Contrast> {
    let (clock, name) = (&track.clock, track.clock.name(comparison.period));
    let earlier = comparison.before.or(comparison.year_before).ok_or_else(|| {
        Failure::Unanswerable(format!(
            "There is no whole period before {name} to compare it with. {}",
            clock.coverage()
        ))
    })?;
    let whole = track.contrast(comparison.pair(track, earlier), querier)?;
    if whole.difference().is_none() {
        let (subject, earlier) = (track.subject(), clock.name(earlier));
        return Err(Failure::Unanswerable(format!("There are no figures for {subject} in both {earlier} and {name}.")));
    }
    Ok(whole)
}

/// What the calendar alone explains: a longer period, or a move that also came a year before.
fn calendar(
    track: &Track,
    comparison: Comparison,
    whole: &Contrast,
    querier: &mut dyn Querier,
) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    let (earlier, later) = (whole.pair.earlier.spans[0], comparison.period);
    let is_uneven = (later.length() as f64 / earlier.length() as f64 - 1.0).abs() > UNEVEN_LENGTH;
    if is_uneven && track.is_total() && track.clock.finest() == Some(Grain::Day) {
        let daily = |span: Span| Stretch { per: Some((span.length() as f64, "day")), ..track.stretch(span) };
        let by_day = track.contrast(Pair { earlier: daily(earlier), later: daily(later) }, querier)?;
        sentences.push(say!("The periods differ in length; by the day it {}.", by_day.moved_by()));
    }
    let Some(year_before) = comparison.year_before.filter(|year| *year != earlier) else { return Ok(sentences) };
    let then = Span::from(earlier.period().year_before());
    if track.clock.is_whole(then, track.clock.covered) && then.overlap(year_before).is_none() {
        let usual =
            track.contrast(Pair { earlier: track.stretch(then), later: track.stretch(year_before) }, querier)?;
        let size = |it: &Contrast| it.number(CHANGE).unwrap_or(0.0);
        if usual.difference().is_some() && (0.5..2.0).contains(&(size(&usual) / size(whole))) {
            sentences
                .push(say!("A year before it also {} at this point, so the season may play a part.", usual.moved_by()));
        }
    }
    Ok(sentences)
}

/// The group that carries far more of the change than its size would give it.
fn culprit(breakdown: &Breakdown, whole: &Contrast) -> Option<Contrast> {
    let leader = breakdown.leader(whole.rose())?;
    let earlier = |it: &Contrast| it.number(&it.pair.earlier.label);
    let before = Some(earlier(&leader)? / earlier(whole)?).filter(|share| (0.0..=1.0).contains(share));
    let excess = leader.number(SHARE_OF_DIFFERENCE)? - before.unwrap_or(Breakdown::share_of_rows(&leader));
    (excess >= OUT_OF_PROPORTION).then_some(leader)
}

fn part_of(group: &Contrast, share: &str, whole: &Contrast) -> Sentence {
    match group.number(share) {
        Some(0.0..=1.0) => say!("{} of the {}", group.size(share), whole.noun()),
        _ => say!("more than the whole {}", whole.noun()),
    }
}

fn accounts_for(breakdown: &Breakdown, group: &Contrast, whole: &Contrast) -> Sentence {
    let (name, share) = (breakdown.by.introduce(group.key()), part_of(group, SHARE_OF_DIFFERENCE, whole));
    say!("{} (from {} to {}) accounts for {}.", name, group.earlier(), group.later(), share)
}

/// Where inside the culprit the change lies.
fn drill(
    track: &Track,
    best: &Breakdown,
    group: &Contrast,
    splits: &[Split],
    querier: &mut dyn Querier,
) -> Result<Option<Sentence>> {
    let key = group.key();
    let inside = Track { rows: track.rows.clone().filter(best.by.expr.clone().equals(key.clone())), ..track.clone() };
    let others: Vec<Split> =
        splits.iter().filter(|by| by.name != best.by.name && !key.is_null()).take(4).cloned().collect();
    let ranked = drivers::ranked(&inside, group, &others, querier)?;
    Ok(ranked.first().and_then(|within| {
        let part = culprit(within, group)?;
        let share = part_of(&part, SHARE_OF_DIFFERENCE, group);
        Some(say!("Within {}, {} accounts for {}.", best.name(group), within.name(&part), share))
    }))
}

fn adds_up(evidence: &Evidence, column: &str, whole: &Contrast) -> bool {
    let sum: f64 = (0..evidence.rows.len()).filter_map(|row| evidence.number(row, column)).sum();
    let scale = whole.number(&whole.pair.later.label).map_or(0.0, f64::abs);
    whole.difference().is_some_and(|all| (sum - all).abs() <= 1e-6 * all.abs() + 1e-9 * scale)
}

/// The parts by group, with a waterfall where they add up.
fn by_group(track: &Track, whole: &Contrast, best: &Breakdown, querier: &mut dyn Querier) -> Result<Passage> {
    let (by, (track, pair)) = (parts::shortened(best, track.has_parts()), &stock::by_groups(track, &whole.pair));
    let question = format!("How much of the change in {} comes from each {}?", track.subject(), by.name);
    let evidence = querier.query(&question, &parts::by_group(track, pair, &by, whole.rose()))?;
    let is_whole = adds_up(&evidence, PART, whole);
    let group = |row: usize| Contrast { evidence: evidence.clone(), ..whole.at(row) };
    let sign = if whole.rose() { 1.0 } else { -1.0 };
    let named = (0..evidence.rows.len()).filter(|&row| evidence.rows[row][0].as_str() != Some(OTHERS));
    let (with, against): (Vec<usize>, Vec<usize>) =
        named.partition(|&row| evidence.number(row, PART).is_some_and(|part| sign * part > 0.0));
    let name = |row: usize| by.group(&evidence.rows[row][0]);
    let values = |row: usize| {
        let it = group(row);
        let is_known = [&pair.earlier, &pair.later].iter().all(|side| it.number(&side.label).is_some());
        if is_known { say!(" (from {} to {})", it.earlier(), it.later()) } else { Sentence::default() }
    };
    let mut sentences = Vec::new();
    if let Some(&first) = with.first() {
        sentences.push(match is_whole {
            true => say!(
                "{}{} accounts for {}.",
                by.introduce(&evidence.rows[first][0]),
                values(first),
                part_of(&group(first), SHARE, whole)
            ),
            false => say!("By {}, it {} most for {}{}.", &by.name, whole.verb(), name(first), values(first)),
        });
    }
    let is_notable =
        |row: &&usize| is_whole && evidence.number(**row, SHARE).is_some_and(|share| share.abs() >= OUT_OF_PROPORTION);
    if let Some(&next) = with.get(1).filter(is_notable) {
        sentences.push(say!("Next is {}, with {}.", name(next), group(next).size(PART)));
    }
    if let Some(&other) = against.last().filter(is_notable) {
        sentences.push(say!("{} went the other way, by {}.", name(other), group(other).size(PART)).capitalised());
    }
    if !is_whole {
        sentences.push(say!("The groups' changes in {} do not add up to that of the whole.", track.subject()));
    }
    let kind = if is_whole { ChartKind::Waterfall } else { ChartKind::Bar };
    let title =
        format!("Change in {} by {}, {} against {}", track.subject(), by.name, pair.later.label, pair.earlier.label);
    let chart = Chart {
        y: [PART]
            .into_iter()
            .chain(evidence.column(WHOLE).filter(|_| is_whole).map(|_| WHOLE))
            .map(Into::into)
            .collect(),
        highlight: with.iter().take(1).map(|&row| evidence.rows[row][0].to_string()).collect(),
        ..Chart::new(kind, &evidence.id, title, &by.name, PART)
    };
    Ok(Passage { title: format!("By {}", by.name), sentences, table: Some(evidence.id.clone()), chart: Some(chart) })
}

/// The change as volume, mix and rate.
fn by_cause(track: &Track, whole: &Contrast, best: &Breakdown, querier: &mut dyn Querier) -> Result<Option<Passage>> {
    let by = &parts::shortened(best, track.has_parts());
    // Where every period has the same rows, volume and mix cannot change.
    let Some(plan) = parts::by_cause(track, &whole.pair, by).filter(|_| !track.is_regular) else { return Ok(None) };
    let evidence = querier
        .query(&format!("How much of the change is in the mix by {}, and how much within it?", by.name), &plan)?;
    if !adds_up(&evidence, DIFFERENCE, whole) {
        return Ok(None);
    }
    let each = format!("{} per {}", track.measure.name, names::singular(&track.nouns));
    let rate = if track.is_total() { each } else { with_article(&track.measure.name) };
    let causes = [
        (VOLUME, format!("the change in the number of {}", track.nouns)),
        (MIX, format!("the change in the mix by {}", by.name)),
        (RATE, format!("the change in {rate} within each group")),
    ];
    let size = |column: &str| evidence.number(0, column).map_or(0.0, f64::abs);
    let all: f64 = causes.iter().map(|(column, _)| size(column)).sum();
    let mut causes: Vec<_> = causes.into_iter().filter(|(column, _)| size(column) > SMALLEST_PART * all).collect();
    causes.sort_by(|a, b| size(b.0).total_cmp(&size(a.0)));
    let told = causes.into_iter().map(|(column, cause)| {
        let verb = if evidence.number(0, column) > Some(0.0) { "added" } else { "took off" };
        say!("{} {} {}.", cause, verb, evidence.magnitude(0, column)).capitalised()
    });
    let title = if track.is_total() { "Volume, mix and rate" } else { "Mix and rate" };
    let sentences = told.collect();
    Ok(Some(Passage { title: title.into(), sentences, table: Some(evidence.id.clone()), chart: None }))
}

fn opening(track: &Track, whole: &Contrast, comparison: Comparison, presumed: Option<Direction>) -> Vec<Sentence> {
    let is_flat = whole.difference() == Some(0.0);
    let denied = presumed.filter(|way| is_flat || (*way == Direction::Rose) != whole.rose());
    let mut sentences = vec![
        match denied {
            Some(way) => {
                let verb = if way == Direction::Rose { "rise" } else { "fall" };
                say!("{} did not {}: it {}.", track.subject(), verb, whole.in_full())
            }
            None => say!("{} {}.", track.subject(), whole.in_full()),
        }
        .capitalised(),
    ];
    if comparison.is_partial {
        sentences.push(say!("The data stops before the period ends, so the same days of each are compared."));
    }
    sentences.extend(stock::caveat(&track.clock, &track.measure, comparison.period));
    sentences
}

pub fn why(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Account> {
    let track = setting::track(study, subject, querier)?;
    let comparison = match subject.period {
        Some(period) => Comparison::of(&track.clock, period, subject.against)?,
        None => unnamed(&track, subject, querier)?,
    };
    let whole = change(&track, comparison, querier)?;
    let mut account = Account {
        answer: Passage {
            sentences: opening(&track, &whole, comparison, subject.presumed),
            table: Some(whole.evidence.id.clone()),
            ..Passage::default()
        },
        details: Vec::new(),
        columns: setting::columns(subject, [&track.measure.expr, &track.clock.expr]),
    };
    // A change too small to show is chance, and so would its parts be.
    if whole.difference() == Some(0.0)
        || whole.is_level() && whole.growth().is_none_or(|growth| growth.abs() < SMALLEST_CHANGE)
    {
        return Ok(account);
    }
    let splits = setting::splits(study, subject, &track.measure, SPLITS_TRIED);
    let ranked = drivers::ranked(&track, &whole, &splits, querier)?;
    let answer = &mut account.answer;
    if let Some(best) = ranked.first() {
        let Passage { sentences, table, chart, .. } = by_group(&track, &whole, best, querier)?;
        answer.sentences.extend(sentences);
        (answer.table, answer.chart) = (table, chart);
        match culprit(best, &whole) {
            Some(group) => answer.sentences.extend(drill(&track, best, &group, &splits, querier)?),
            None if track.is_total() => {
                answer
                    .sentences
                    .push(say!("No group carries much more of the {} than its size would give it.", whole.noun()));
            }
            None => {}
        }
        // Another way of grouping may single out other rows just as sharply.
        let is_sharp = |group: &Contrast| group.number(SHARE_OF_DIFFERENCE).is_some_and(|share| share >= MOST_OF_IT);
        let rival = ranked
            .get(1)
            .filter(|_| subject.groups.is_empty())
            .and_then(|other| Some((other, culprit(other, &whole).filter(is_sharp)?)));
        answer.sentences.extend(rival.map(|(other, group)| accounts_for(other, &group, &whole)));
        account.columns = setting::columns(subject, [&track.measure.expr, &track.clock.expr, &best.by.expr]);
        account.details.extend(by_cause(&track, &whole, best, querier)?);
    }
    answer.sentences.extend(calendar(&track, comparison, &whole, querier)?);
    for other in ranked.iter().skip(1).take(subject.groups.len().saturating_sub(1)) {
        account.details.push(by_group(&track, &whole, other, querier)?);
    }
    Ok(account)
}

/// One sentence on the group that carries the subject's change from the period before, if any one does.
pub fn main_reason(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Option<Sentence>> {
    let track = setting::track(study, subject, querier)?;
    let Some(period) = subject.period.filter(|_| track.is_total()) else { return Ok(None) };
    let whole = change(&track, Comparison::of(&track.clock, period, subject.against)?, querier)?;
    let splits = setting::splits(study, subject, &track.measure, SPLITS_FOR_A_REPORT);
    let ranked = drivers::ranked(&track, &whole, &splits, querier)?;
    // A small change is split among the groups by chance.
    let is_large = whole.number(CHANGE).is_none_or(|change| change.abs() >= WORTH_A_REASON);
    Ok(ranked.first().filter(|_| is_large).and_then(|best| Some(accounts_for(best, &culprit(best, &whole)?, &whole))))
}
