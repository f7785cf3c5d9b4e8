//! The rows that a chart's spec points at, arranged as keys and series.

use std::collections::HashMap;

use chrono::{Month, NaiveTime, Weekday};
use vouch_evidence::{Chart, ChartKind, Evidence, numbers};
use vouch_query::{Unit, Value};

use super::Error;
use crate::cells::{self, Format, Grain, Precision};

/// Boxes keep at least one part in this many of their axis.
const FLATTEST_BOXES: f64 = 6.0;

#[derive(Clone, Debug)]
pub struct Data {
    pub axis: Axis,
    pub keys: Vec<Key>,
    pub series: Vec<Series>,
    pub x_title: String,
    pub y_title: String,
    /// How the values are written in full.
    pub format: Format,
    /// What the parts of a waterfall add up to.
    pub total: Option<f64>,
}

/// What the keys are.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    Names,
    Numbers(Unit),
    Time(Grain),
}

/// One value of `x`.
#[derive(Clone, Debug, Default)]
pub struct Key {
    pub label: String,
    /// The number, or the moment in seconds. Zero for a name.
    pub position: f64,
    pub highlighted: bool,
    pub partial: bool,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    /// Pairs of a key's place and its value, in the order of the keys.
    pub values: Vec<(usize, f64)>,
    pub highlighted: bool,
}

impl Key {
    /// Its label, marked if it is a partial period.
    pub fn name(&self) -> String {
        if self.partial { format!("{} (partial)", self.label) } else { self.label.clone() }
    }
}

impl Series {
    pub fn at(&self, key: usize) -> Option<f64> {
        self.values.binary_search_by_key(&key, |(key, _)| *key).ok().map(|at| self.values[at].1)
    }
}

/// Whether a cell is one of the values that a spec spells out.
pub fn is_among(value: &Value, spelled: &[String]) -> bool {
    let day = || value.as_timestamp().filter(|at| at.time() == NaiveTime::MIN).map(|at| at.date().to_string());
    !spelled.is_empty() && (spelled.contains(&value.to_string()) || day().is_some_and(|day| spelled.contains(&day)))
}

/// The column that gives the last bar of a waterfall. It holds the same value in every row.
pub fn total_column(chart: &Chart) -> Option<&String> {
    chart.y.get(1).filter(|_| chart.kind == ChartKind::Waterfall)
}

/// The columns that give a mark for each row.
pub fn drawn(chart: &Chart) -> &[String] {
    if total_column(chart).is_some() { &chart.y[..1] } else { &chart.y }
}

impl Data {
    /// One for each panel of the chart: measures in different units cannot share an axis.
    pub fn panels(chart: &Chart, evidence: &Evidence) -> Result<Vec<Self>, Error> {
        let find = |name: &String| evidence.column(name).ok_or_else(|| Error::NoColumn(name.clone()));
        let measures: Vec<usize> = drawn(chart).iter().map(find).collect::<Result<_, _>>()?;
        let split = chart.series.as_ref().map(find).transpose()?;
        // One box needs no key.
        let x = if chart.kind == ChartKind::Box && chart.x.is_empty() { None } else { Some(find(&chart.x)?) };
        let one_unit = chart.y.iter().all(|name| evidence.unit(name) == evidence.unit(&chart.y[0]));
        let together = chart.kind == ChartKind::Box || (one_unit && split.is_none());
        let groups = measures.chunks(if together { measures.len().max(1) } else { 1 });
        let panels = groups.map(|measures| Self::read(chart, evidence, x, measures, split));
        let panels: Vec<Self> = panels.filter(|data| data.values().next().is_some()).collect();
        if panels.is_empty() { Err(Error::NoNumbers) } else { Ok(panels) }
    }

    fn read(chart: &Chart, evidence: &Evidence, x: Option<usize>, measures: &[usize], split: Option<usize>) -> Self {
        let format = |column| Format::new(evidence, column, Precision::Readable);
        let title = |column: usize| cells::title(&evidence.columns[column], evidence.unit(&evidence.columns[column]));
        let (x_format, split_format) = (format(x.unwrap_or(measures[0])), split.map(format));
        let key_of = |row: &[Value]| x.map_or(Value::Text("All rows".into()), |x| row[x].clone());
        let position = |key: &Value| drawable(key).or_else(|| Some(key.as_timestamp()?.and_utc().timestamp() as f64));
        let mut rows: Vec<&Vec<Value>> =
            evidence.rows.iter().filter(|row| row.len() == evidence.columns.len()).collect();
        let is_continuous =
            matches!(chart.kind, ChartKind::Line | ChartKind::Area | ChartKind::Scatter | ChartKind::Histogram);
        let positions: Vec<f64> = rows.iter().filter_map(|row| position(&key_of(row))).collect();
        // Bars keep a ranking's order, and a bar for the missing key has no place on a scale.
        let has_scale = is_continuous || (positions.len() == rows.len() && (split.is_some() || positions.is_sorted()));
        let axis = match rows.iter().map(|row| key_of(row)).find(|key| has_scale && position(key).is_some()) {
            Some(Value::Date(_) | Value::Timestamp(_)) => Axis::Time(x_format.grain),
            Some(_) => Axis::Numbers(x_format.unit.clone()),
            None => Axis::Names,
        };
        if axis != Axis::Names {
            rows.retain(|row| position(&key_of(row)).is_some());
            rows.sort_by(|a, b| position(&key_of(a)).unwrap_or(0.0).total_cmp(&position(&key_of(b)).unwrap_or(0.0)));
        }

        let (mut keys, mut series) = (Vec::new(), Vec::<Series>::new());
        let (mut key_places, mut series_places) = (HashMap::new(), HashMap::new());
        for row in rows {
            let key = key_of(row);
            // Rows share a key only when they belong to different series. Each point of a scatter has its own.
            let shares = if chart.kind == ChartKind::Scatter { axis == Axis::Names } else { split.is_some() };
            let place = if shares { *key_places.entry(key.to_string()).or_insert(keys.len()) } else { keys.len() };
            if place == keys.len() {
                keys.push(Key {
                    label: x_format.cell(&key),
                    position: position(&key).unwrap_or_default(),
                    highlighted: is_among(&key, &chart.highlight),
                    partial: is_among(&key, &chart.partial),
                });
            }
            for &measure in measures {
                let (name, spelled) = match (split, &split_format) {
                    (Some(split), Some(format)) => (format.cell(&row[split]), row[split].clone()),
                    _ => (title(measure), evidence.columns[measure].as_str().into()),
                };
                let at = *series_places.entry(spelled.to_string()).or_insert(series.len());
                if at == series.len() {
                    series.push(Series { name, values: Vec::new(), highlighted: is_among(&spelled, &chart.highlight) });
                }
                series[at].values.extend(drawable(&row[measure]).map(|n| (place, n)));
            }
        }
        // Short names of months and weekdays let their bars stand upright, in the order of the calendar.
        let is_calendar = |key: &Key| key.label.parse::<Month>().is_ok() || key.label.parse::<Weekday>().is_ok();
        if keys.iter().all(is_calendar) {
            keys.iter_mut().for_each(|key| key.label.truncate(3));
        }
        series.iter_mut().for_each(|series| series.values.sort_by_key(|(key, _)| *key));
        let y_title = match (measures, chart.kind) {
            ([one], _) => title(*one),
            (_, ChartKind::Box) => measured(evidence, measures[0]),
            _ => String::new(),
        };
        let mut format = format(measures[0]);
        if format.unit == Unit::Label {
            format.unit = evidence.unit(&evidence.columns[measures[0]]).clone();
        }
        let total = total_column(chart).and_then(|name| drawable(evidence.rows.first()?.get(evidence.column(name)?)?));
        Self { axis, keys, series, x_title: x.map(title).unwrap_or_default(), y_title, format, total }
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.series.iter().flat_map(|series| series.values.iter().map(|(_, value)| *value))
    }

    /// The same without its partial periods, unless that leaves too little to draw.
    pub fn whole_periods(&self) -> Self {
        let kept: Vec<usize> = (0..self.keys.len()).filter(|&key| !self.keys[key].partial).collect();
        let mut whole = self.clone();
        if kept.len() > 1 {
            whole.keys.retain(|key| !key.partial);
            for series in &mut whole.series {
                series.values.retain_mut(|(key, _)| kept.binary_search(key).map(|place| *key = place).is_ok());
            }
        }
        whole
    }

    /// The value of every series at a key, if each has one.
    pub fn of_each_series(&self, key: usize) -> Option<Vec<f64>> {
        self.series.iter().map(|series| series.at(key)).collect()
    }

    /// A value rounded as in a sentence, but without words.
    pub fn brief(&self, value: f64) -> String {
        let (value, unit) = match &self.format.unit {
            Unit::Points => (value * 100.0, &Unit::Plain),
            Unit::Named(_) => (value, &Unit::Plain),
            unit => (value, unit),
        };
        if value.abs() >= 1e15 || (value != 0.0 && value.abs() < 1e-9) {
            return format!("{value:.1e}");
        }
        let words = [(" million", "M"), (" billion", "B"), (" trillion", "T"), (" times", "×")];
        let prose = crate::plain::clean(&numbers::in_prose(value, unit));
        words.iter().fold(prose, |text, (word, sign)| text.replace(word, sign))
    }

    /// What is measured, and by what.
    pub fn caption(&self) -> String {
        let mut letters = self.x_title.chars();
        // An abbreviation keeps its capitals.
        let key = if letters.nth(1).is_some_and(char::is_uppercase) {
            self.x_title.clone()
        } else {
            self.x_title.to_lowercase()
        };
        if self.y_title.is_empty() || key.is_empty() || self.y_title.ends_with(&format!(" per {key}")) {
            self.y_title.clone()
        } else {
            format!("{} by {key}", self.y_title)
        }
    }

    /// What a reader sees on pointing at one value.
    pub fn tip(&self, key: usize, series: &Series, value: f64) -> String {
        format!("{}\n{}: {}", self.keys[key].name(), series.name, self.format.number(value))
    }

    /// The usual distance between two keys on a scale.
    pub fn usual_step(&self) -> Option<f64> {
        let steps = self.keys.windows(2).map(|pair| pair[1].position - pair[0].position);
        let mut steps: Vec<f64> = steps.filter(|step| *step > 0.0).collect();
        steps.sort_by(f64::total_cmp);
        steps.get(steps.len().saturating_sub(1) / 2).copied()
    }

    /// The range of a box plot. Extremes that would squash every box flat lie beyond it.
    pub fn range_of_boxes(&self) -> (f64, f64) {
        let (least, most) = extent(self.values());
        let (low, high) = extent(self.series.iter().skip(1).take(3).flat_map(|s| &s.values).map(|(_, value)| *value));
        let span = high - low;
        if span <= 0.0 || most - least <= FLATTEST_BOXES * span {
            return (least, most);
        }
        (least.max(low - span), most.min(high + span))
    }

    /// The places of at most `most` keys: those picked out, the first, and the last few.
    pub fn some_keys(&self, most: usize) -> Vec<usize> {
        let count = self.keys.len();
        let mut places: Vec<usize> = (0..count).collect();
        places.sort_by_key(|&place| (!self.keys[place].highlighted, place + most / 5 < count));
        places.truncate(most);
        places.sort_unstable();
        places
    }
}

/// A number that is small enough for differences and sums to stay finite.
fn drawable(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| number.abs() < 1e300)
}

/// The source column that a result's column is computed from, as a title.
fn measured(evidence: &Evidence, column: usize) -> String {
    let source = evidence.analysis.outputs.get(column).and_then(|output| output.sources.first());
    source.map(|source| cells::title(&source.column, evidence.unit(&evidence.columns[column]))).unwrap_or_default()
}

/// The least and the greatest of some numbers.
pub fn extent(numbers: impl IntoIterator<Item = f64>) -> (f64, f64) {
    numbers.into_iter().map(|n| (n, n)).reduce(|(low, high), (n, _)| (low.min(n), high.max(n))).unwrap_or_default()
}
