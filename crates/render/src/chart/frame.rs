//! The axes of a plot, and where each key and value lies between them.

use itertools::Itertools;
use vouch_query::Unit;

use super::canvas::{Anchor, Area, Canvas, Point};
use super::data::{Axis, Data, Key, extent};
use super::legend::Paint;
use super::scale::{self, Scale, Tick};
use super::type_size::{self, LINE};
use crate::cells::Grain;
use crate::plain::counted;

/// Between a label and what it labels, and between two labels.
pub const GAP: f64 = 8.0;
/// About what the labels of a vertical axis take.
const USUAL_MARGIN: f64 = 56.0;
/// The room that one tick of a horizontal axis needs.
const TICK_ROOM: f64 = 76.0;
/// A label of a row gets this many lines before it is shortened.
const MOST_LABEL_LINES: usize = 5;

/// How keys are placed along the foot of a plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Each in a band of its own, as for bars.
    Bands,
    /// Each at its own number or moment.
    Points,
    /// Each is the start of a bin.
    Bins,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// The keys that are shown: each one's place, and the middle of its band.
    pub slots: Vec<(usize, f64)>,
    /// The thickness of a band.
    pub band: f64,
    pub scale: Scale,
    /// Values run to the right, and keys down.
    pub is_horizontal: bool,
    pub area: Area,
}

impl Frame {
    pub fn point(&self, along: f64, value: f64) -> Point {
        if self.is_horizontal { (self.scale.at(value), along) } else { (along, self.scale.at(value)) }
    }

    /// A bar between two values, never so thin that it cannot be seen.
    pub fn bar(&self, middle: f64, thickness: f64, (from, to): (f64, f64)) -> Area {
        let half = thickness.max(1.0) / 2.0;
        let mut area = Area::between(self.point(middle - half, from), self.point(middle + half, to));
        if from != to {
            (area.right, area.top) = (area.right.max(area.left + 1.0), area.top.min(area.bottom - 1.0));
        }
        area
    }

    /// Whether each key has room for a band of `thickness`, and for its label below it.
    pub fn has_room_for_columns(canvas: &Canvas, data: &Data, thickness: f64) -> bool {
        let band = (canvas.width - USUAL_MARGIN) / data.keys.len() as f64;
        data.axis != Axis::Names
            || (band >= thickness && data.keys.iter().all(|key| type_size::fits(&key.label, band - GAP, 2)))
    }

    /// Draws axes with the keys along the foot.
    pub fn columns(canvas: &mut Canvas, data: &Data, range: (f64, f64), spread: Spread) -> Self {
        // Names need no title below them, where it would read as one more.
        canvas.caption(&if data.axis == Axis::Names { data.caption() } else { data.y_title.clone() });
        let ticks = value_ticks(data, range, (canvas.plot_height / 42.0) as usize);
        let left = type_size::widest(ticks.iter().map(|(_, label)| label)) + GAP;
        let top = canvas.height + LINE + 2.0;
        let area = Area { left, top, right: canvas.width - GAP / 2.0, bottom: top + canvas.plot_height };
        let scale = Scale { values: extent(ticks.iter().map(|(value, _)| *value)), pixels: (area.bottom, top) };
        for (value, label) in &ticks {
            let y = scale.at(*value);
            canvas.rule((left, y), (area.right, y), if *value == 0.0 { "rest" } else { "grid" });
            canvas.text((left - GAP, y), Anchor::End, "quiet", label);
        }
        canvas.height = area.bottom + GAP;
        let (middles, band) = match &data.axis {
            Axis::Names => in_bands(canvas, data, area),
            Axis::Numbers(_) if spread == Spread::Bands => in_bands(canvas, data, area),
            _ => on_a_scale(canvas, data, area, spread),
        };
        Self { slots: middles.into_iter().enumerate().collect(), band, scale, is_horizontal: false, area }
    }

    /// Draws axes with a row for each key, and `reserve` kept free at the right for the values' labels.
    pub fn rows(canvas: &mut Canvas, data: &Data, range: (f64, f64), band: f64, reserve: f64) -> Self {
        canvas.caption(&data.caption());
        let top = canvas.height + GAP / 2.0;
        canvas.height = top;
        let Rows { slots, left, .. } = Rows::draw(canvas, data, band);
        let area = Area { left, top, right: (canvas.width - reserve).max(left + 1.0), bottom: canvas.height };
        let ticks = value_ticks(data, range, (((area.right - left) / TICK_ROOM) as usize).max(4));
        // The longest bar takes the whole width, wherever the next tick would be.
        let values = if range.1 > range.0 { range } else { extent(ticks.iter().map(|(value, _)| *value)) };
        let scale = Scale { values, pixels: (left, area.right) };
        let ticks = ticks.into_iter().map(|(value, label)| (value, scale.at(value), label));
        let ticks: Vec<_> = ticks.filter(|(_, x, _)| (left - 0.5..=canvas.width - 1.0).contains(x)).collect();
        for (value, x, _) in &ticks {
            canvas.rule((*x, top), (*x, area.bottom), if *value == 0.0 { "rest" } else { "grid" });
        }
        canvas.height += GAP / 2.0;
        label_row(canvas, ticks.into_iter().map(|(_, x, label)| (x, label)).collect());
        Self { slots, band, scale, is_horizontal: true, area }
    }
}

/// A column of labels at the left, one for each key that there is room for.
pub struct Rows {
    /// Each key's place, and the middle of its row.
    pub slots: Vec<(usize, f64)>,
    pub heights: Vec<f64>,
    /// Where the labels end and the plot begins.
    pub left: f64,
}

impl Rows {
    pub fn left(canvas: &Canvas, data: &Data) -> f64 {
        let shown = data.some_keys(canvas.most_rows);
        type_size::widest(shown.iter().map(|&at| &data.keys[at].label)).min(canvas.width * 0.4).ceil() + GAP
    }

    pub fn draw(canvas: &mut Canvas, data: &Data, band: f64) -> Self {
        let (shown, left) = (data.some_keys(canvas.most_rows), Self::left(canvas, data));
        let (mut slots, mut heights, mut next) = (Vec::new(), Vec::new(), 0);
        for &place in &shown {
            if place > next {
                canvas.text((left - GAP, canvas.height + LINE / 2.0), Anchor::End, "quiet", "…");
                canvas.height += LINE + GAP / 2.0;
            }
            let key = &data.keys[place];
            let lines = type_size::wrap(&key.label, left - GAP, MOST_LABEL_LINES);
            let height = band.max(lines.len() as f64 * LINE + GAP / 2.0);
            let middle = canvas.height + height / 2.0;
            let tip = Some(key.label.as_str()).filter(|_| lines.len() == MOST_LABEL_LINES);
            canvas.group(&Paint::default(), tip, |canvas| {
                canvas.lines((left - GAP, middle), Anchor::End, ink(key), &lines)
            });
            slots.push((place, middle));
            heights.push(height);
            (canvas.height, next) = (canvas.height + height, place + 1);
        }
        if shown.len() < data.keys.len() {
            canvas.note(format!("Not shown: {}.", counted(data.keys.len() - shown.len(), "other")));
        }
        Self { slots, heights, left }
    }
}

fn ink(key: &Key) -> &'static str {
    if key.highlighted { "ink strong" } else { "ink" }
}

fn value_ticks(data: &Data, range: (f64, f64), most: usize) -> Vec<Tick> {
    scale::ticks(range, most, &data.format.unit, data.values().all(|value| value.fract() == 0.0))
}

/// Labels centred on their places and kept inside the canvas. Where they would touch, only every so many are drawn.
pub fn label_row(canvas: &mut Canvas, labels: Vec<(f64, String)>) {
    let placed = |(x, label): (f64, String)| {
        let label = type_size::wrap(&label, canvas.width / 3.0, 1).concat();
        let half = type_size::width(&label) / 2.0;
        (x.max(half).min(canvas.width - half), half, label)
    };
    let labels: Vec<_> = labels.into_iter().map(placed).collect();
    let are_apart =
        |every: &usize| labels.iter().step_by(*every).tuple_windows().all(|(a, b)| b.0 - b.1 - a.0 - a.1 >= GAP / 2.0);
    let every = (1..labels.len()).find(are_apart).unwrap_or(labels.len().max(1));
    for (x, _, label) in labels.iter().step_by(every) {
        canvas.text((*x, canvas.height + LINE / 2.0), Anchor::Middle, "quiet", label);
    }
    canvas.height += LINE;
}

fn axis_title(canvas: &mut Canvas, area: Area, title: &str) {
    for line in type_size::wrap(title, area.right - area.left, 2) {
        canvas.height += LINE + 2.0;
        canvas.text(((area.left + area.right) / 2.0, canvas.height - LINE / 2.0), Anchor::Middle, "quiet", &line);
    }
}

/// The middles of even bands with their labels, and the bands' width.
fn in_bands(canvas: &mut Canvas, data: &Data, area: Area) -> (Vec<f64>, f64) {
    let band = (area.right - area.left) / data.keys.len() as f64;
    let middles: Vec<f64> = (0..data.keys.len()).map(|at| area.left + (at as f64 + 0.5) * band).collect();
    if data.keys.iter().all(|key| type_size::fits(&key.label, band - GAP / 2.0, 3)) {
        let mut deepest = 0;
        for (key, x) in data.keys.iter().zip(&middles) {
            let lines = type_size::wrap(&key.label, band - GAP / 2.0, 3);
            canvas.lines((*x, canvas.height + lines.len() as f64 * LINE / 2.0), Anchor::Middle, ink(key), &lines);
            deepest = deepest.max(lines.len());
        }
        canvas.height += deepest as f64 * LINE;
    } else {
        label_row(canvas, middles.iter().zip(&data.keys).map(|(x, key)| (*x, key.label.clone())).collect());
    }
    if data.axis != Axis::Names {
        axis_title(canvas, area, &data.x_title);
    }
    (middles, band)
}

/// Each key at its own number or moment, so that a gap in time shows as one.
fn on_a_scale(canvas: &mut Canvas, data: &Data, area: Area, spread: Spread) -> (Vec<f64>, f64) {
    let is_monthly = matches!(data.axis, Axis::Time(grain) if grain >= Grain::Month);
    let even = |position: f64| if is_monthly { scale::month_number(position).into() } else { position };
    let positions = || data.keys.iter().map(|key| even(key.position));
    let step =
        positions().tuple_windows().map(|(a, b)| b - a).filter(|step| *step > 0.0).reduce(f64::min).unwrap_or(1.0);
    let (first, last) = extent(positions());
    let (values, shift, inset) = match spread {
        Spread::Bands => ((first - step / 2.0, last + step / 2.0), 0.0, 0.0),
        Spread::Bins => ((first, last + step), step / 2.0, 0.0),
        Spread::Points => ((first, last), 0.0, GAP),
    };
    let scale = Scale { values, pixels: (area.left + inset, area.right - inset) };
    let middles: Vec<f64> = positions().map(|position| scale.at(position + shift)).collect();
    let band = (scale.at(first + step) - scale.at(first)).clamp(0.0, area.right - area.left);
    let most = (((area.right - area.left) / TICK_ROOM) as usize).max(2);
    let own_labels = || data.keys.iter().map(|key| (key.position, key.label.clone())).dedup().collect();
    let labels_fit = data.keys.len() == 1 || type_size::widest(data.keys.iter().map(|key| &key.label)) + GAP <= band;
    let (ticks, title) = match &data.axis {
        Axis::Time(_) if labels_fit && spread != Spread::Bins => (own_labels(), String::new()),
        Axis::Time(grain) => {
            let ticks = |most| scale::time_ticks(extent(data.keys.iter().map(|key| key.position)), most, *grain);
            // Short labels, such as years, leave room for more.
            let are_short =
                |(ticks, _): &(Vec<Tick>, _)| ticks.iter().all(|(_, label)| type_size::width(label) < TICK_ROOM / 2.2);
            Some(ticks(most * 3 / 2)).filter(are_short).unwrap_or_else(|| ticks(most))
        }
        Axis::Numbers(Unit::Label) if labels_fit && spread != Spread::Bins => (own_labels(), data.x_title.clone()),
        Axis::Numbers(unit) if values.1 > values.0 => {
            let is_whole = data.keys.iter().all(|key| key.position.fract() == 0.0);
            (scale::ticks(values, most + 1, unit, is_whole), data.x_title.clone())
        }
        _ => (own_labels(), data.x_title.clone()),
    };
    let ticks = ticks.into_iter().map(|(value, label)| (scale.at(even(value)), label));
    let ticks: Vec<_> = ticks.filter(|(x, _)| (area.left - 0.5..=area.right + 0.5).contains(x)).collect();
    ticks.iter().for_each(|(x, _)| canvas.rule((*x, area.bottom), (*x, area.bottom + GAP / 2.0), "rest"));
    label_row(canvas, ticks);
    axis_title(canvas, area, &title);
    (middles, band)
}
