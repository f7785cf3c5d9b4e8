//! The chart of a model's result: the one that it asked for, with whatever it left out taken from the result's shape.

use itertools::Itertools;
use serde::Deserialize;
use vouch_evidence::{Chart, ChartKind, Evidence, Ledger};
use vouch_query::{Unit, names};

use super::{preview, wording};
use crate::{Error, Result};

/// Past this many bars, a table reads better.
const MOST_BARS: usize = 40;
/// Past this many lines or colours, they cannot be told apart.
const MOST_SERIES: usize = 8;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Spec {
    kind: Option<ChartKind>,
    x: Option<String>,
    y: Vec<String>,
    series: Option<String>,
    title: String,
}

/// The columns that name a row, and those that measure it.
fn keys_and_measures(evidence: &Evidence) -> (Vec<usize>, Vec<usize>) {
    let outputs = &evidence.analysis.outputs;
    let summarises = outputs.iter().any(|output| output.aggregated);
    let is_key = |at: &usize| {
        let grouped_by = summarises && outputs.get(*at).is_some_and(|output| !output.aggregated);
        !evidence.types[*at].is_number() || evidence.units.get(*at) == Some(&Unit::Label) || grouped_by
    };
    (0..evidence.columns.len()).partition(is_key)
}

/// None where a table says it better.
pub fn fitting(evidence: &Evidence) -> Option<Chart> {
    let (keys, measures) = keys_and_measures(evidence);
    let distinct = |at: usize| evidence.rows.iter().map(|row| row[at].to_string()).unique().count();
    let is_time = |at: usize| evidence.types[at].is_moment();
    let (x, series) = match keys[..] {
        [x] => (x, None),
        [a, b] if is_time(b) || (!is_time(a) && distinct(b) > distinct(a)) => (b, Some(a)),
        [a, b] => (a, Some(b)),
        _ => return None,
    };
    let places = evidence.rows.iter().map(|row| keys.iter().map(|at| row[*at].to_string()).collect_vec());
    let readable = distinct(x) > 1
        && (is_time(x) || evidence.rows.len() <= MOST_BARS)
        && series.is_none_or(|at| distinct(at) <= MOST_SERIES)
        && places.into_iter().all_unique();
    if !readable || evidence.is_truncated() || preview::unsound(evidence).next().is_some() {
        return None;
    }
    // Counts are usually there to support the measure beside them.
    let is_count = |at: &&usize| evidence.analysis.outputs.get(**at).is_some_and(|output| output.sources.is_empty());
    let y = &evidence.columns[*measures.iter().find(|at| !is_count(at)).or(measures.first())?];
    let kind = if is_time(x) { ChartKind::Line } else { ChartKind::Bar };
    let chart = Chart::new(kind, &evidence.id, plain_title(y, &evidence.columns[x]), &evidence.columns[x], y);
    Some(Chart { series: series.map(|at| evidence.columns[at].clone()), ..chart })
}

pub fn requested(spec: Spec, evidence: &Evidence, ledger: &Ledger) -> Result<Chart> {
    let mistake = |what: String| {
        Error::Request(format!("The chart {what}. The columns of {} are {}.", evidence.id, evidence.columns.join(", ")))
    };
    let (keys, measures) = keys_and_measures(evidence);
    let name = |at: &usize| evidence.columns[*at].clone();
    let kind = spec.kind.or_else(|| Some(fitting(evidence)?.kind)).unwrap_or_default();
    let first = if kind == ChartKind::Scatter { measures.first() } else { keys.first().or(measures.first()) };
    let x = spec.x.filter(|x| !x.is_empty()).or(first.map(name)).ok_or_else(|| mistake("needs an x".into()))?;
    let wanted = if kind == ChartKind::Box { 5 } else { 1 };
    let unused = measures.iter().map(name).filter(|column| *column != x).take(wanted);
    let y = if spec.y.is_empty() { unused.collect() } else { spec.y };
    let other_key = || keys.iter().map(name).find(|key| *key != x && !y.contains(key)).filter(|_| keys.len() == 2);
    let series = spec.series.filter(|series| !series.is_empty()).or_else(other_key);
    if let Some(unknown) = [&x].into_iter().chain(&y).chain(&series).find(|name| evidence.column(name).is_none()) {
        return Err(mistake(format!("names no column with \"{unknown}\"")));
    }
    let is_number = |name: &String| evidence.column(name).is_some_and(|at| evidence.types[at].is_number());
    if y.len() < wanted || !y.iter().all(is_number) {
        return Err(mistake(format!("needs {wanted} or more columns of numbers as y")));
    }
    if let Some((name, why)) = preview::unsound(evidence).find(|(name, _)| y.contains(name)) {
        return Err(Error::Request(format!("The chart cannot show {name}. {why}")));
    }
    let titled = !spec.title.trim().is_empty() && !wording::has_figures(&spec.title, ledger);
    let title = if titled { wording::without_figures(&spec.title, ledger) } else { plain_title(&y[0], &x) };
    Ok(Chart { kind, evidence: evidence.id.clone(), title, x, y, series, ..Chart::default() })
}

fn plain_title(y: &str, x: &str) -> String {
    vouch_evidence::say!("{} by {}", names::spoken(y), names::spoken(x)).capitalised().to_string()
}
