//! The rows and the periods that stand out, why each does, and what they have in common.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_evidence::{Querier, Sentence, say};
use vouch_query::plan::Grain;
use vouch_query::{Plan, Subject, Unit};

use super::{Account, Failure, Passage, Result, setting};
use crate::anomaly::check::Check;
use crate::anomaly::outliers::{Outliers, Told, is_checked};
use crate::anomaly::repeats::Repeats;
use crate::series::movement::Event;
use crate::series::points::Points;
use crate::series::shape::Fit;
use crate::series::track::Track;
use crate::series::{days, season, spike};
use crate::study::Measure;
use crate::{Pattern, Study};

/// An odd quantity or price can hide in an ordinary total, so several measures are checked when none is named.
const MEASURES: usize = 10;
const MEASURES_LISTED: usize = 4;
const MEASURES_FOR_A_REPORT: usize = 3;

/// Totals have longer tails than the test supposes, so its bar is set well above the usual one.
const FALSE_ALARMS: f64 = 0.001;
const MOST_SPIKES: usize = 3;

/// With more days than this, or fewer rows a day, longer periods are looked at.
const MOST_DAYS: i64 = 3_700;
const FEWEST_ROWS_A_DAY: f64 = 10.0;

/// The rows of the subject's period.
fn rows(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Plan> {
    let Some(period) = subject.period else { return Ok(subject.rows()) };
    let clock = setting::track(study, subject, querier)?.clock;
    Ok(subject.rows().filter(clock.holds(setting::covered(&clock, period)?)))
}

/// The named measure, or else the main ones. A count or a rate has no value in a single row.
fn checks(study: &Study, subject: &Subject, tried: usize) -> Vec<Check> {
    let named = subject.measure.as_ref().and_then(|measure| setting::known(study, measure));
    let main = setting::known(study, &setting::measure(study, subject));
    let others = study.measures.iter().filter(|_| named.is_none());
    let is_measured = |it: &&Measure| is_checked(it) && study.weight.is_none() && it.unit != Unit::Label;
    let measures = main.into_iter().chain(others).filter(is_measured).unique_by(|it| it.id).take(tried).collect_vec();
    let mut checks: Vec<Check> = measures.par_iter().filter_map(|it| Check::new(study, it, measures.len())).collect();
    checks.get_mut(1..).into_iter().for_each(|others| others.sort_by_key(|check| !check.has_outliers()));
    checks.truncate(MEASURES_LISTED);
    checks
}

fn passage(told: Told) -> Passage {
    let mut sentences: Vec<Sentence> = std::iter::once(told.headline).chain(told.furthest).collect();
    if !told.shared.is_empty() {
        sentences.extend(told.shared);
        sentences.push(say!("What they share is a possible cause, and is unproven."));
    }
    Passage { title: "Outliers".into(), sentences, table: Some(told.listing.id.clone()), chart: told.chart }
}

/// The outliers in the main measures, for a report.
pub fn outliers(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Option<Passage>> {
    let checks = checks(study, subject, MEASURES_FOR_A_REPORT);
    if checks.is_empty() || study.is_series {
        return Ok(None);
    }
    Ok(Outliers { rows: rows(study, subject, querier)?, checks }.tell(study, querier)?.map(passage))
}

/// The periods in which the measure left its course. It has no sentences where there are none.
fn periods(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<(Track, Passage)> {
    let mut track = setting::track(study, subject, querier)?;
    let clock = &track.clock;
    let asked = subject.period.map_or(Ok(clock.covered), |period| setting::covered(clock, period))?;
    let rows_a_day = study.frame.table_rows as f64 / clock.covered.length() as f64;
    let is_daily = clock.covered.length() <= MOST_DAYS && (study.is_series || rows_a_day >= FEWEST_ROWS_A_DAY);
    let grain = subject.grain.or(is_daily.then_some(Grain::Day)).or(clock.fitting_grain(clock.covered));
    track.periods = clock.periods_in(clock.covered, grain);

    let series = track.series(None, querier)?;
    let mut points = Points::of_values(&track.daily(track.points(&series)));
    if track.periods.grain == Some(Grain::Day) {
        points = days::against_surroundings(&track.periods, points);
    } else {
        points = season::without_season(&track.periods, points).0;
        let course =
            Fit::best(&points).filter(|fit| !matches!(Event::of(&fit.best.shape, &track.periods), Event::Spike(_)));
        points = course.map_or(points.clone(), |course| points.without(&course.line.fitted));
    }
    let (mut sentences, mut highlight) = (Vec::new(), None);
    for _ in 0..MOST_SPIKES {
        let Some(fit) = Fit::among(&points, spike::window(&points)).filter(|fit| fit.corrected() < FALSE_ALARMS) else {
            break;
        };
        points = points.without(&fit.line.fitted);
        let event = Event::of(&fit.best.shape, &track.periods);
        for pair in event.pairs(&track, &series).into_iter().filter(|pair| pair.later.spans[0].overlap(asked).is_some())
        {
            let contrast = track.contrast(pair, querier)?;
            if contrast.difference().is_some() && !contrast.is_level() {
                sentences.push(event.headline(&track, &[contrast]));
                highlight = highlight.or(event.highlight());
            }
        }
    }
    let (noun, name) = (track.periods.noun(), track.subject());
    let chart = track.chart(&series, None, format!("{name} by {noun}"), highlight);
    let passage =
        Passage { title: format!("Unusual {noun}s"), sentences, table: Some(series.id.clone()), chart: Some(chart) };
    Ok((track, passage))
}

/// One holder's run of the same amount. The search for it reads the whole table, so a narrower subject gets none.
fn repeats(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Option<Passage>> {
    let is_whole = subject.filters.is_empty() && subject.period.is_none();
    let Some(lead) = Repeats::search(study).pop().filter(|_| is_whole) else { return Ok(None) };
    Ok(lead.prove(study, querier)?.map(|writeup| {
        let (draft, title) = (writeup.draft, "Repeats".into());
        let table = draft.rest.chart.as_ref().map(|chart| chart.evidence.clone());
        Passage {
            title,
            sentences: std::iter::once(draft.headline).chain(draft.explanation).collect(),
            table,
            chart: None,
        }
    }))
}

pub fn anomalies(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Account> {
    let is_about_periods = subject.grain.is_some() || study.is_series;
    let checks =
        if is_about_periods && !study.times.is_empty() { Vec::new() } else { checks(study, subject, MEASURES) };
    let outliers = Outliers { rows: rows(study, subject, querier)?, checks };
    let (mut passages, mut cleared, mut read) = (Vec::new(), Vec::new(), outliers.measures());
    if !outliers.checks.is_empty() {
        passages.extend(outliers.tell(study, querier)?.map(passage));
        passages.extend(repeats(study, subject, querier)?);
        let names = crate::words::either(&outliers.checks.iter().map(Check::name).collect_vec(), "or");
        cleared.push(format!(
            "no {} lies further from its peers in {names} than their usual spread allows",
            study.table.row_noun
        ));
    }
    let (has_rows, mut course) = (!passages.is_empty(), None);
    if !study.times.is_empty() {
        let (track, passage) = periods(study, subject, querier)?;
        cleared.push(format!("no {} stands out from those around it in {}", track.periods.noun(), track.subject()));
        if outliers.checks.is_empty() {
            read = vec![track.measure.expr, track.clock.expr];
        }
        if passage.sentences.is_empty() {
            course = passage.chart.filter(|_| outliers.checks.is_empty());
        } else {
            passages.push(Passage { table: passage.table.clone().filter(|_| outliers.checks.is_empty()), ..passage });
        }
    }
    if cleared.is_empty() {
        return Err(Failure::Unanswerable(format!(
            "{} has no measure with enough different values, and no dates, so nothing in it can be called unusual.",
            study.table.name
        )));
    }
    let mut passages = passages.into_iter();
    let mut answer = passages.next().unwrap_or_default();
    if answer.sentences.is_empty() {
        answer.sentences.push(say!("There are no anomalies: {}.", cleared.join(", and ")));
        answer.sentences.extend(outliers.range(querier)?);
        answer.chart = course;
    } else if !has_rows && cleared.len() > 1 {
        answer.sentences.insert(0, say!("{}.", &cleared[0]).capitalised());
    }
    Ok(Account { answer, details: passages.collect(), columns: setting::columns(subject, &read) })
}
