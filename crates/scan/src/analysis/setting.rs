//! Fills in what a subject leaves open: the measure, the periods to compare and the groups to try.

use itertools::Itertools;
use vouch_evidence::Querier;
use vouch_query::calendar::Period;
use vouch_query::plan::Grain;
use vouch_query::{Expr, Measure, Subject, Unit, names, roles};

use super::stock::total_of;
use super::{Failure, Result};
use crate::series::clock::{Clock, Periods, Span};
use crate::series::track::summed_up;
use crate::series::track::{Pair, Split, Track, counted};
use crate::study::{self, Dimension, Nature, Study};

/// An amount of this importance is what people mean by the table's figures, even beside an outcome.
const MAIN_AMOUNT: f64 = 0.35;

/// Beside a level such as a price, it must be nearly as important.
const BESIDE_A_LEVEL: f64 = 0.8;

/// Where the number of rows matters this much, no column is a better measure.
const MAIN_COUNT: f64 = 0.75;

/// A column with more groups than this explains a change too thinly.
const MOST_GROUPS: usize = 60;

/// The study's own view of a measure, if it has one.
pub fn known<'a>(study: &'a Study, measure: &Measure) -> Option<&'a study::Measure> {
    let total = study.times.first().and_then(|time| total_of(&time.expr, measure));
    let columns = total.unwrap_or(&measure.expr).source_columns();
    let reads_the_same = |it: &&study::Measure| {
        columns.iter().all(|at| it.sources.contains(at)) && it.sources.iter().all(|at| columns.contains(at))
    };
    study.measures.iter().find(reads_the_same)
}

/// The measure that the subject names, or else the one that a reader of this table would ask about first.
pub fn measure(study: &Study, subject: &Subject) -> Measure {
    let Some(named) = &subject.measure else {
        let mut targets = study.targets().iter().filter(|it| it.is_flag() || !it.is_binary);
        let leads = |it: &study::Measure| it.nature == Nature::Level && it.importance >= 1.0;
        let has_leading_level = targets.clone().any(leads);
        let is_main = |it: &study::Measure| match has_leading_level {
            true => it.importance >= BESIDE_A_LEVEL,
            false => it.importance >= MAIN_AMOUNT || matches!(it.unit, Unit::Currency(_)),
        };
        let amounts = targets.clone().filter(|it| it.nature == Nature::Amount && is_main(it));
        // Sales come before profit, which can be negative and so has no shares or growth rates.
        let amount = amounts.min_by_key(|it| it.values.iter().filter(|value| **value < 0.0).count() * 20 > study.rows);
        let main = amount.or_else(|| targets.next().filter(|_| study.count_importance < MAIN_COUNT));
        return main.map_or_else(|| counted(study), |main| summed_up(study, main));
    };
    match known(study, named) {
        Some(stock) if named.expr == stock.expr.clone().sum() && stock.nature == Nature::Stock => {
            summed_up(study, stock)
        }
        _ if named.name == study.nouns() => Measure { name: counted(study).name, ..named.clone() },
        _ => named.clone(),
    }
}

/// The source columns behind an answer.
pub fn columns<'a>(subject: &'a Subject, others: impl IntoIterator<Item = &'a Expr>) -> Vec<String> {
    let read = others.into_iter().chain(&subject.filters).flat_map(Expr::source_columns);
    read.chain(subject.groups.iter().cloned()).map(|at| at.column).unique().collect()
}

/// The study's clock, stretched to the first and last of all rows. None for a table with no time.
pub fn clock(study: &Study, querier: &mut dyn Querier) -> Result<Option<Clock>> {
    let Some(mut clock) = study.times.first().and_then(Clock::new) else { return Ok(None) };
    if study.frame.is_sample() {
        let time = || clock.expr.clone();
        let plan = study.plan().output("first", time().min(), Unit::Label).output("last", time().max(), Unit::Label);
        let ends = querier.query("What time does the data cover?", &plan)?;
        let ticks: Vec<i64> = ends.rows.iter().flatten().filter_map(|cell| clock.tick_of(cell)).collect();
        ticks.into_iter().for_each(|tick| clock.include(tick));
    }
    Ok(Some(clock))
}

/// The part of `period` that the data covers.
pub fn covered(clock: &Clock, period: Period) -> Result<Span> {
    let unanswerable = |cause: String| Failure::Unanswerable(format!("{cause} {}", clock.coverage()));
    let name = period.name();
    let finest = clock.finest().ok_or_else(|| unanswerable(format!("There are no dates to find {name} by.")))?;
    let span = Span::from(period)
        .overlap(clock.covered)
        .ok_or_else(|| unanswerable(format!("There is no data for {name}.")))?;
    if (period.days() as f64) < 0.9 * finest.days() {
        return Err(unanswerable(format!("The data is kept by the {}, so it cannot show {name}.", finest.name())));
    }
    Ok(span)
}

/// The subject's measure over all the data.
pub fn track(study: &Study, subject: &Subject, querier: &mut dyn Querier) -> Result<Track> {
    let Some(clock) = clock(study, querier)? else {
        return Err(Failure::Unanswerable(format!(
            "{} has no date, year or period column with three values or more, so it cannot show a change over time. \
             If it has one, set its role to time in a notes file.",
            study.table.name
        )));
    };
    let measure = measure(study, subject);
    let more_is_better =
        known(study, &measure).map_or_else(|| roles::more_is_better(&measure.name), |it| it.more_is_better);
    let track = Track::new(study, &clock, &clock.periods(), measure);
    Ok(Track { rows: subject.rows(), scope: subject.scope.clone(), more_is_better, ..track })
}

/// The groups that the subject names.
pub fn named_splits(subject: &Subject) -> Vec<Split> {
    subject.groups.iter().map(|at| Split::new(&names::spoken(&at.column), at.expr())).collect()
}

/// Those, or else up to `most` that are worth trying.
pub fn splits(study: &Study, subject: &Subject, measure: &Measure, most: usize) -> Vec<Split> {
    if !subject.groups.is_empty() {
        return named_splits(subject);
    }
    let (measured, own) = (measure.expr.source_columns(), known(study, measure));
    let is_free = |by: &&Dimension| {
        let is_member = study.panel.is_some_and(|panel| study.dimensions[panel].id == by.id);
        (is_member || by.levels.len() <= MOST_GROUPS.min(study.rows / 10))
            && by.interest > 0.0
            && !by
                .sources
                .iter()
                .any(|at| measured.contains(at) || subject.filters.iter().any(|it| is_fixed(it, &at.expr())))
            && own.is_none_or(|own| !own.is_flag() || !study.by_definition(by, own))
    };
    // Few named groups say more than two halves or dozens of slivers.
    let worth = |by: &Dimension| by.interest * if (3..=25).contains(&by.levels.len()) { 1.0 } else { 0.8 };
    let candidates =
        study.categories().map(|(_, by)| by).filter(is_free).sorted_by(|a, b| worth(b).total_cmp(&worth(a)));
    candidates.unique_by(|by| by.family).take(most).map(Split::of).collect()
}

fn is_fixed(filter: &Expr, column: &Expr) -> bool {
    matches!(filter, Expr::Compare(left, vouch_query::plan::Comparison::Equal, _) if **left == *column)
}

/// A period, and the earlier ones that it can fairly be set against.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// Cut short where the data ends within it.
    pub period: Span,
    pub is_partial: bool,
    pub before: Option<Span>,
    /// None where it would be `before` again.
    pub year_before: Option<Span>,
}

impl Comparison {
    pub fn of(clock: &Clock, period: Period, against: Option<Period>) -> Result<Self> {
        let span = covered(clock, period)?;
        let is_whole = |period: Period| clock.is_whole(period.into(), clock.covered) && covered(clock, period).is_ok();
        let is_partial = !is_whole(period);
        let starts_late = is_partial && span.start > Span::from(period).start;
        let matched = |other: Period| {
            let other = if is_partial { span.period().same_days_of(other) } else { other };
            (!starts_late && is_whole(other) && other.overlap(period).is_none()).then(|| Span::from(other))
        };
        let before = match against {
            Some(against) if is_partial && against.grain() == period.grain() => matched(against),
            Some(against) => Some(covered(clock, against)?).filter(|other| other.overlap(span).is_none()),
            // Years may be recorded at longer steps than one.
            None if clock.finest() == Some(Grain::Year) && period.grain() == Some(Grain::Year) => {
                clock.moments().into_iter().rfind(|year| year.end <= span.start)
            }
            None => matched(period.previous()),
        };
        let is_new =
            |year: &Span| clock.finest() != Some(Grain::Year) && before.is_none_or(|it| it.overlap(*year).is_none());
        let year_before = matched(period.year_before()).filter(is_new);
        Ok(Self { period: if is_partial { span } else { period.into() }, is_partial, before, year_before })
    }

    /// The whole periods in which people would follow this data: months, unless it is too short or too coarse.
    pub fn usual_periods(clock: &Clock, grain: Option<Grain>) -> Periods {
        let weekly = (clock.finest() == Some(Grain::Week)).then_some(Grain::Week);
        let periods = |grain: Grain| clock.periods_in(clock.covered, Some(grain));
        let mut tried = grain.or(weekly).into_iter().chain([Grain::Month, Grain::Week]).map(periods);
        tried.find(|periods| periods.whole.len() > 1).unwrap_or_else(|| periods(Grain::Day))
    }

    /// The whole period at `place` against the one before it.
    pub fn at(clock: &Clock, whole: &[Span], place: usize) -> Result<Self> {
        match clock.finest() {
            Some(_) => Self::of(clock, whole[place].period(), None),
            None => {
                let before = place.checked_sub(1).map(|before| whole[before]);
                Ok(Self { period: whole[place], is_partial: false, before, year_before: None })
            }
        }
    }

    pub fn pair(self, track: &Track, earlier: Span) -> Pair {
        Pair { earlier: track.stretch(earlier), later: track.stretch(self.period) }
    }
}
