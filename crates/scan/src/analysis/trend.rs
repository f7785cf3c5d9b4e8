//! How a measure has moved: its growth, its shifts and spikes, its season and the groups that drive it.

use std::sync::Arc;

use vouch_evidence::{Chart, ChartKind, Evidence, Querier, Sentence, say};
use vouch_query::plan::{Function, Grain};
use vouch_query::{Subject, Unit};

use super::setting::{self, Comparison};
use super::{Account, Failure, Passage, Result, drivers, sparse, stock};
use crate::Study;
use crate::series::clock::Span;
use crate::series::contrast::{Breakdown, Contrast};
use crate::series::movement::{Event, main_leg};
use crate::series::points::Points;
use crate::series::season::{self, Season};
use crate::series::shape::{FEWEST_PERIODS, Fit};
use crate::series::track::{DIFFERENCE, Pair, Split, Track};
use crate::series::{context, spike, trend};
use crate::words::capitalised;

/// For each family of shapes. The user asked about this one series, so no other search needs allowing for.
const FALSE_ALARMS: f64 = 0.02;

/// A stretch of this many days is shown by the month, though its shape is sought in weeks.
const SHOWN_IN_MONTHS: i64 = 100;

const SPLITS_TRIED: usize = 5;

/// Up to this many groups are each given a sentence.
const GROUPS_TOLD: usize = 5;

/// A move is put down to the season when less than this share of it is left against the year before.
const SEASONAL: f64 = 0.25;

/// A second way of grouping is shown when it says this much beside the first.
const NEARLY_AS_TELLING: f64 = 0.7;

const GROWTH: &str = "growth a year";

/// A track's shape, in words.
struct Course {
    sentences: Vec<Sentence>,
    /// The comparison that shows its main move.
    main: Option<Contrast>,
    title: String,
    highlight: Option<Span>,
    season: Option<Season>,
}

/// The track over the subject's period, at the grain that shows its shape and at the one that is shown.
fn tracks(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<(Track, Track)> {
    let track = setting::track(study, subject, querier)?;
    let clock = &track.clock;
    let span = subject.period.map_or(Ok(clock.covered), |period| setting::covered(clock, period))?;
    let fitting = clock.fitting_grain(span);
    let is_long = span.length() >= SHOWN_IN_MONTHS && clock.finest() == Some(Grain::Day);
    let shown = subject.grain.or(if is_long { fitting.max(Some(Grain::Month)) } else { fitting });
    let [fitted, shown] = [fitting, shown].map(|grain| {
        let mut periods = clock.periods_in(span, grain);
        sparse::set_aside(study, clock, &mut periods);
        Track { periods, ..track.clone() }
    });
    Ok((fitted, shown))
}

fn series(track: &Track, by: Option<&Split>, querier: &mut dyn Querier) -> Result<Arc<Evidence>> {
    let series = track.series(by, querier)?;
    if (0..series.rows.len()).all(|row| series.number(row, &track.measure.name).is_none()) {
        let during = track.clock.during(track.periods.within);
        return Err(Failure::Unanswerable(format!("There are no figures for {} {during}.", track.subject())));
    }
    Ok(series)
}

/// The first stretch against the last, with the yearly rate of growth where they lie years apart.
fn ends(track: &Track, series: &Evidence, querier: &mut dyn Querier) -> Result<Option<(Contrast, Option<Sentence>)>> {
    let Some(pair) = trend::ends(track, &track.points(series)) else { return Ok(None) };
    let years = (pair.later.spans[0].start - pair.earlier.spans[0].start) as f64 / Grain::Year.days();
    let mut plan = track.compare(&pair, None);
    if years > 1.9 && track.periods.grain.is_some() {
        let ratio = (pair.later.value() / pair.earlier.value()).call(Function::Ln);
        plan = plan.output(GROWTH, (ratio / ((years * 100.0).round() / 100.0)).call(Function::Exp) - 1, Unit::Share);
    }
    let contrast = track.run(&plan, pair, None, querier)?;
    let is_told = contrast.number(GROWTH).is_some() && contrast.number(&contrast.pair.earlier.label) > Some(0.0);
    let is_rate = matches!(track.measure.unit, Unit::Share | Unit::Percent);
    let growth =
        (is_told && !is_rate).then(|| say!("The {} comes to {} a year.", contrast.noun(), contrast.size(GROWTH)));
    Ok(contrast.difference().map(|_| (contrast, growth)))
}

fn legs(track: &Track, event: Event, series: &Evidence, querier: &mut dyn Querier) -> Result<Vec<Contrast>> {
    let legs = event.pairs(track, series).into_iter().map(|pair| track.contrast(pair, querier));
    let legs: Vec<Contrast> = legs.collect::<std::result::Result<_, _>>()?;
    Ok(if legs.iter().all(|leg| leg.difference().is_some() && !leg.is_level()) { legs } else { Vec::new() })
}

fn course(track: &Track, querier: &mut dyn Querier) -> Result<Course> {
    let (series, mut track) = (series(track, None, querier)?, track.clone());
    let all = track.points(&series);
    track.periods.trim(&all);
    let (periods, subject) = (&track.periods, track.subject());
    let points = Points::of_values(&track.daily(track.points(&series)));
    let cycle = season::cycle(periods, &points).filter(|(cycle, _)| cycle.corrected() < FALSE_ALARMS);
    let (points, is_seasonal) = season::without_season(periods, points);
    let track = &Track { is_seasonal, ..track.clone() };
    let is_real = |fit: &Fit| fit.corrected() < FALSE_ALARMS && !spike::recurs(periods, &points, &fit.best.shape);
    let fit = Fit::best_apart_from_season(&points, is_seasonal).map(|fit| fit.or_persistent(&points)).filter(is_real);
    let further = fit.as_ref().and_then(|fit| fit.further_window(&points)).map(|(_, fit)| fit);
    let mut events = fit.iter().chain(further.iter().filter(|it| is_real(it)));
    let mut next = || events.next().map(|fit| Event::of(&fit.best.shape, periods));
    let (first, second) = (next(), next());

    let mut course = Course {
        sentences: Vec::new(),
        main: None,
        title: format!("{subject} by {}", periods.noun()),
        highlight: [first, second].into_iter().flatten().find_map(Event::highlight),
        season: cycle.and_then(|(cycle, _)| Season::of(track, &cycle)),
    };
    if first == Some(Event::Swings) {
        let legs = legs(track, Event::Swings, &series, querier)?;
        course.main = main_leg(track, &legs).cloned();
        course.sentences.extend(course.main.as_ref().map(|_| Event::Swings.headline(track, &legs)));
    }
    if course.main.is_none()
        && let Some((ends, growth)) = ends(track, &series, querier)?
    {
        let is_lasting = matches!(first, Some(Event::Drift | Event::Shift(_)));
        let is_trend = fit.as_ref().is_some_and(|fit| is_lasting && (fit.line.slope > 0.0) == ends.rose());
        if is_trend && !ends.is_level() {
            let way = if ends.rose() { "up" } else { "down" };
            course.sentences.push(say!("The trend is {}: {} {}.", way, &subject, ends.in_full()));
            course.sentences.extend(growth.filter(|_| first == Some(Event::Drift)));
            course.title = format!("{subject} {} over time", ends.verb());
        } else {
            let Pair { earlier, later } = &ends.pair;
            let both =
                say!("{} was {} {} and {} {}", &subject, ends.earlier(), &earlier.during, ends.later(), &later.during);
            course.sentences.push(match points.known() {
                ..FEWEST_PERIODS => say!("{}, but there are too few {}s to show a trend.", both, periods.noun()),
                _ => say!("There is no clear trend: {}.", both),
            });
        }
        course.main = Some(ends);
    }
    for event in [first, second].into_iter().flatten().filter(|event| event.highlight().is_some()) {
        let legs = legs(track, event, &series, querier)?;
        course.sentences.extend((!legs.is_empty()).then(|| event.headline(track, &legs)));
    }
    if course.sentences.is_empty() {
        let during = track.clock.during(periods.within);
        course.sentences.push(say!("There is too little data {} to show a trend in {}.", during, &subject));
    } else if course.highlight.is_none() && first != Some(Event::Swings) {
        course.sentences.extend(context::extremes(track, &series));
    }
    course.sentences = course.sentences.into_iter().map(Sentence::capitalised).collect();
    Ok(course)
}

/// The period against the one before it and against the year before, with the more telling of the two.
fn against_earlier(
    track: &Track,
    comparison: Comparison,
    querier: &mut dyn Querier,
) -> Result<Option<(Contrast, Vec<Sentence>)>> {
    let mut contrasts = Vec::new();
    for earlier in comparison.before.into_iter().chain(comparison.year_before) {
        let contrast = track.contrast(comparison.pair(track, earlier), querier)?;
        contrasts.extend(contrast.difference().map(|_| contrast));
    }
    let Some(first) = contrasts.first() else { return Ok(None) };
    let mut sentences = vec![say!("{} {}.", track.subject(), first.in_full()).capitalised()];
    let Some(year) = contrasts.get(1) else { return Ok(Some((first.clone(), sentences))) };
    let is_seasonal = year.growth().zip(first.growth()).is_some_and(|(year, step)| (year / step).abs() < SEASONAL);
    let lesson = if is_seasonal { format!(", so the {} may be the season's", first.noun()) } else { String::new() };
    sentences.push(say!("Against the same time a year before, it {}{}.", year.moved_by(), lesson));
    Ok(Some((if is_seasonal { year } else { first }.clone(), sentences)))
}

/// What a reader must know to read the figures rightly.
fn caveats(Track { clock, periods, measure, .. }: &Track) -> impl Iterator<Item = Sentence> {
    let (thin, partial): (Vec<Span>, Vec<Span>) =
        periods.partial.iter().partition(|&&period| clock.is_whole(period, periods.within));
    let verb = if partial.len() > 1 { "are" } else { "is" };
    let names = Sentence::list(partial.iter().map(|&period| clock.name(period)));
    let partial = (!partial.is_empty()).then(|| say!("{} {} only partly covered.", names, verb).capitalised());
    let thin = thin.first().map(|&period| sparse::doubt(clock, period).into());
    [partial, thin, stock::caveat(clock, measure, periods.within)].into_iter().flatten()
}

fn groups(breakdown: &Breakdown, whole: &Contrast, is_named: bool) -> Passage {
    let (evidence, by) = (&breakdown.groups.evidence, &breakdown.by.name);
    let sentences = if is_named && evidence.rows.len() <= GROUPS_TOLD {
        breakdown.each().map(|group| say!("For {} it {}.", breakdown.name(&group), group.in_brief())).collect()
    } else {
        breakdown.sentences(whole, true)
    };
    let Pair { earlier, later } = &whole.pair;
    let title = format!("Change by {by}, {} against {}", later.label, earlier.label);
    let chart = Chart::new(ChartKind::Bar, &evidence.id, title, by, DIFFERENCE);
    Passage {
        title: format!("By {by}, {} against {}", later.label, earlier.label),
        sentences,
        table: Some(evidence.id.clone()),
        chart: Some(chart),
    }
}

/// The course of the measure and its chart, for a report.
pub fn trend_in_brief(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Passage> {
    let (track, _) = tracks(study, subject, querier)?;
    if track.periods.whole.len() < FEWEST_PERIODS {
        return Err(Failure::Unanswerable("The data covers too few periods to show a trend.".into()));
    }
    let Course { mut sentences, title, highlight, .. } = course(&track, querier)?;
    sentences.extend(caveats(&track));
    let chart = track.chart(&*track.series(None, querier)?, None, title, highlight);
    Ok(Passage {
        title: capitalised(&format!("{} over time", track.measure.name)),
        sentences,
        table: None,
        chart: Some(chart),
    })
}

pub fn trend(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Account> {
    let (track, shown) = tracks(study, subject, querier)?;
    let named = setting::named_splits(subject);
    let table = series(&shown, named.first(), querier)?;
    let Course { mut sentences, mut main, title, highlight, season } = course(&track, querier)?;
    let mut details = Vec::new();

    if let Some(period) = subject.period {
        let comparison = Comparison::of(&track.clock, period, subject.against)?;
        if let Some((contrast, opening)) = against_earlier(&track, comparison, querier)? {
            let title = format!("Within {}", contrast.pair.later.label);
            details.push(Passage {
                title,
                sentences: std::mem::replace(&mut sentences, opening),
                ..Passage::default()
            });
            main = Some(contrast);
        }
    } else if let Some(last) = shown.periods.whole.len().checked_sub(1).filter(|last| *last > 1) {
        let latest = against_earlier(&shown, Comparison::at(&shown.clock, &shown.periods.whole, last)?, querier)?;
        let title = format!("The latest whole {}", shown.periods.noun());
        details.extend(latest.map(|(_, sentences)| Passage { title, sentences, ..Passage::default() }));
    }
    if let Some(main) = &main {
        let splits = setting::splits(study, subject, &track.measure, SPLITS_TRIED);
        let ranked = drivers::scored(&track, main, &splits, querier)?;
        let is_told = |it: &&(f64, Breakdown)| !named.is_empty() || it.0 >= NEARLY_AS_TELLING * ranked[0].0;
        let mut passages = ranked
            .iter()
            .filter(is_told)
            .take(named.len().max(2))
            .map(|(_, it)| it)
            .map(|it| groups(it, main, !named.is_empty()));
        if !named.is_empty() {
            sentences.extend(passages.by_ref().take(1).flat_map(|passage| passage.sentences));
        }
        details.splice(..0, passages.filter(|passage| !passage.sentences.is_empty()));
    }
    if let Some(told) = season.map(|season| season.tell(querier)).transpose()?.flatten() {
        let sentences = std::iter::once(told.headline).chain(told.explanation).collect();
        details.push(Passage { title: "Season".into(), sentences, table: None, chart: Some(told.chart) });
    }
    sentences.extend(caveats(&shown));

    let title =
        named.first().map_or(title, |by| format!("{} by {} and {}", track.subject(), shown.periods.noun(), by.name));
    let chart = shown.chart(&table, named.first(), title, highlight.filter(|_| named.is_empty()));
    Ok(Account {
        answer: Passage { title: String::new(), sentences, table: Some(table.id.clone()), chart: Some(chart) },
        details,
        columns: setting::columns(subject, [&track.measure.expr, &track.clock.expr]),
    })
}
