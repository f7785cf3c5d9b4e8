//! The time axis of a table, and the parts of the calendar and the clock.

use chrono::Datelike;
use itertools::Itertools;
use vouch_query::names::{self, WordList};
use vouch_query::plan::{Grain, Part};
use vouch_query::{Cells, Column, ColumnRef, Expr, FrameColumn, Role, Timeline, Type, Unit, Value, calendar};

use super::columns::{Reader, Reading};
use super::evaluate::{SECONDS_IN_A_DAY, evaluate, moment_of, seconds_of};
use super::levels::{Levels, coded_numbers};
use super::{Dimension, Order, Scale, Study, TimeAxis};

/// The most periods that the axis is cut into when it is used to challenge a lead.
const MOST_PERIODS: i64 = 16;

const FEW_PERIODS: usize = 6;
/// With fewer of its rows than this, a panel's periods differ by who is in them.
const FULL_PANEL: f64 = 0.9;

/// A date with one of these says when someone or something began, and not when anything happened to it.
pub(crate) const COHORTS: WordList =
    WordList("join joined signup hire hired birth born built founded origination orig registered enrolled vintage");
const RECENCY: WordList = WordList("last latest recent");

/// The first timeline with three moments or more, as a reading and as an axis, with its moments in order.
pub(super) fn axis(reader: &Reader, chosen: Option<&ColumnRef>) -> Option<(Reading, TimeAxis, Vec<f64>)> {
    let chosen = chosen.and_then(|at| Timeline::for_column(reader.catalog, at));
    // The dates of each item's last sale crowd up to the present, whatever sales did.
    // A feed of readings has no such items: it names what was read, and says when.
    let is_a_label = |it: &&Column| !matches!(it.role, Role::Amount | Role::Level | Role::Time | Role::Constant);
    let is_a_feed =
        reader.table.columns.iter().filter(is_a_label).exactly_one().is_ok_and(|it| it.role == Role::Entity);
    let is_recency = |line: &Timeline| !is_a_feed && RECENCY.has_any(&names::words(&line.columns[0].column));
    // `GDP year` beside `GDP` says how old one figure is, and not when the row is from.
    let dates_a_figure = |line: &Timeline| {
        let words = names::words(&line.columns[0].column);
        let of = words.split_last().filter(|(year, of)| *year == "year" && !of.is_empty()).map(|(_, of)| of);
        let is_it = |of: &[String], it: &Column| {
            matches!(it.role, Role::Amount | Role::Level)
                && (names::words(&it.name) == of || of.ends_with(&["data".into()]))
        };
        of.is_some_and(|of| reader.table.columns.iter().any(|it| is_it(of, it)))
    };
    let own = Timeline::all(reader.catalog, &reader.table.name).into_iter();
    let own = own.filter(|line| !is_recency(line) && !dates_a_figure(line));
    let lines = chosen.into_iter().chain(own).filter_map(|line| {
        Some(match line.finest {
            None => (line.expr.clone(), Some(Scale::Index), line),
            Some(Grain::Year) => (line.columns.first()?.expr(), Some(Scale::Year), line),
            Some(_) => (line.expr.clone(), None, line),
        })
    });
    let labelled = reader.frame.columns.iter().filter_map(labelled_years);
    lines.chain(labelled.map(|line| (line.expr.clone(), Some(Scale::Year), line))).find_map(|(expr, scale, line)| {
        let values = evaluate(&expr, reader.frame)?;
        let (_, moments) = coded_numbers(&values);
        let known = values.iter().filter(|value| !value.is_nan()).count();
        if moments.len() < 3 || 2 * known < values.len() {
            return None;
        }
        let scale = scale.unwrap_or_else(|| Scale::Calendar(finest_grain(&moments)));
        let varies = |at: &ColumnRef| reader.catalog.column(at).is_some_and(|column| column.role != Role::Constant);
        let sources: Vec<ColumnRef> = line.columns.into_iter().filter(varies).collect();
        let name = if sources.len() > 1 { line.finest?.name().into() } else { reader.name_of(sources.first()?) };
        let levels = match scale {
            Scale::Calendar(_) => periods(&values, &moments),
            Scale::Year | Scale::Index => Levels::of_numbers(&values, Type::Decimal),
        };
        let reading = Reading::new(name, sources).split_by(expr.clone(), Order::Numeric, 0.0, levels);
        let axis = TimeAxis { variable: reading.variable.clone(), expr, scale, values };
        Some((reading, axis, moments))
    })
}

/// Seasons and financial years, each as the first year in its label: `2019-20`, `FY2019`.
fn labelled_years(column: &FrameColumn) -> Option<Timeline> {
    let Cells::Labels { labels, .. } = &column.cells else { return None };
    let year = |label: &Value| {
        let year = calendar::labelled_year(label.as_str()?)?;
        Some((column.source.expr().equals(label.clone()), Expr::from(year)))
    };
    let years = Expr::Case(labels.iter().map(year).collect::<Option<_>>()?, None);
    Some(Timeline { expr: years, columns: vec![column.source.clone()], finest: Some(Grain::Year) })
}

/// The longest period in which no two of the moments fall, where they keep to such a rhythm.
fn finest_grain(moments: &[f64]) -> Grain {
    let shortest = moments.windows(2).map(|pair| (pair[1] - pair[0]) / SECONDS_IN_A_DAY).fold(f64::INFINITY, f64::min);
    Grain::ALL.into_iter().rev().find(|grain| shortest >= 0.88 * grain.days()).unwrap_or(Grain::Day)
}

fn periods(values: &[f64], moments: &[f64]) -> Levels {
    let [first, last] = [moments[0], moments[moments.len() - 1]].map(|seconds| moment_of(seconds).date());
    let grain = Grain::ALL.into_iter().find(|grain| grain.between(first, last) < MOST_PERIODS).unwrap_or(Grain::Year);
    let count = grain.between(first, last);
    let starts = (1..=count).step_by((count / MOST_PERIODS + 1) as usize).map(|n| grain.add(grain.start_of(first), n));
    Levels::between(values, &starts.map(seconds_of).collect_vec(), |edge| Value::Date(moment_of(edge).date()))
}

/// The month, weekday and hour of the axis, where it tells them and no column does.
pub(super) fn calendar_parts(reader: &Reader, axis: &TimeAxis, moments: &[f64], known: &[Reading]) -> Vec<Reading> {
    let Scale::Calendar(finest) = axis.scale else { return Vec::new() };
    let days = (moments[moments.len() - 1] - moments[0]) / SECONDS_IN_A_DAY;
    // Midnight in another time zone shows as one or two hours, which say nothing about the time of day.
    let hours =
        moments.iter().map(|seconds| (seconds.rem_euclid(SECONDS_IN_A_DAY) / 3_600.0) as u8).unique().take(3).count();
    let months = moments.iter().map(|seconds| moment_of(*seconds).month()).unique().take(3).count();
    let parts = [
        (Part::Month, "month", finest <= Grain::Month && days >= 300.0 && months == 3),
        (Part::Quarter, "quarter of the year", finest == Grain::Quarter && days >= 600.0),
        (Part::Weekday, "weekday", finest == Grain::Day && days >= 13.0),
        (Part::Hour, "hour", hours == 3),
    ];
    let is_known = |part: Part| known.iter().any(|it| it.dimension.as_ref().is_some_and(|it| it.part == Some(part)));
    let wanted = parts.into_iter().filter(|&(part, _, is_told)| is_told && !is_known(part));
    let read = |(part, name, _): (Part, &str, bool)| {
        let expr: Expr = axis.expr.clone().part(part);
        let mut reading =
            Reading::new(name.into(), axis.sources.clone()).calendar_part(part, expr, 1.0, reader.frame)?;
        let zone = reader.catalog.column(&axis.sources[0]).map(|it| &it.unit).filter(|it| matches!(it, Unit::Named(_)));
        if let Some(zone) = zone.filter(|_| part == Part::Hour) {
            reading.dimension.as_mut()?.unit = zone.clone();
        }
        Some(reading)
    };
    wanted.filter_map(read).collect()
}

/// Does the table have one row for each moment, at a steady pace?
pub(super) fn is_series(rows: usize, moments: &[f64]) -> bool {
    let gaps = crate::stats::sorted(moments.windows(2).map(|pair| pair[1] - pair[0]));
    let [short, usual] = [0.1, 0.6].map(|share| crate::stats::quantile(&gaps, share));
    moments.len() as f64 >= 0.97 * rows as f64 && usual <= 1.3 * short
}

impl Study {
    /// Are there too few periods or rows to follow as a series? `axis` is the main time axis, as a dimension.
    pub(crate) fn is_short(&self, axis: &Dimension) -> bool {
        axis.levels.len() <= FEW_PERIODS || self.rows < crate::series::FEWEST_CASES
    }

    /// Can its periods also be compared as a scale? That finds what a short series, or a very uneven one, hides.
    pub(super) fn is_a_scale(&self, axis: &Dimension) -> bool {
        let is_full = |(_, members): (&[u16], usize)| {
            self.rows as f64 >= FULL_PANEL * (members * coded_numbers(&self.times[0].values).1.len()) as f64
        };
        !self.is_series && (self.is_short(axis) || (!self.has_days() && self.members().is_none_or(is_full)))
    }
}
