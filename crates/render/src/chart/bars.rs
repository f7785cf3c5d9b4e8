//! Charts of rectangles: bars side by side or stacked, histograms and waterfalls.

use super::canvas::{Anchor, Canvas};
use super::data::{Axis, Data, Key, Series, extent};
use super::frame::{Frame, GAP, Spread};
use super::legend::{COLOURS, Paint, REST};
use super::type_size::{self, LINE};

/// The height of a row with one bar.
const ROW: f64 = 28.0;
/// A long list has tighter rows.
const TIGHT_ROW: f64 = 20.0;
const LONG_LIST: usize = 12;
/// The share of a band that its bars fill.
pub const FILLED: f64 = 0.72;
pub const THICKEST: f64 = 64.0;
/// An upright bar that is thinner than this cannot be told from its neighbours.
const THINNEST: f64 = 5.0;
/// Past this many bars, none has a tip: each would be under a pixel wide.
const MOST_TIPS: usize = 1_000;
/// Groups of more bars than this read better as a heat map.
const MOST_GROUPED_BARS: usize = 120;

pub fn are_too_many(canvas: &Canvas, data: &Data) -> bool {
    let bars = data.keys.len().min(canvas.most_rows) * data.series.len();
    data.series.len() > COLOURS.len() || (data.series.len() > 2 && bars > MOST_GROUPED_BARS)
}

fn row_height(data: &Data) -> f64 {
    if data.keys.len() > LONG_LIST { TIGHT_ROW } else { ROW }
}

/// Upright where the labels have room, and otherwise in rows.
pub fn frame(canvas: &mut Canvas, data: &Data, range: (f64, f64), lanes: usize, in_rows: bool, reserve: f64) -> Frame {
    // Two or three upright bars would stand lost in the width.
    let is_sparse = data.axis == Axis::Names && data.keys.len() * lanes <= 3;
    if in_rows || is_sparse || !Frame::has_room_for_columns(canvas, data, lanes as f64 * THINNEST / FILLED) {
        let band = if lanes > 1 { lanes as f64 * LINE / FILLED } else { row_height(data) };
        Frame::rows(canvas, data, range, band, reserve + GAP)
    } else {
        Frame::columns(canvas, data, range, Spread::Bands)
    }
}

/// A bar's paint. Beside a key that is picked out, the others step back.
fn painted(paint: &Paint, key: &Key, data: &Data) -> Paint {
    match !key.highlighted && data.keys.iter().any(|key| key.highlighted) {
        true if data.series.len() == 1 => Paint::of(REST).faded_if(key.partial),
        steps_back => paint.faded_if(steps_back || key.partial),
    }
}

fn tip(data: &Data, key: usize, series: &Series, value: f64) -> Option<String> {
    (data.keys.len() * data.series.len() <= MOST_TIPS).then(|| data.tip(key, series, value))
}

/// Writes a value just past the far end of its bar.
fn label(canvas: &mut Canvas, frame: &Frame, middle: f64, end: f64, text: &str) {
    let (x, y) = frame.point(middle, end);
    match frame.is_horizontal {
        true => canvas.text((x + GAP * 0.75, y), Anchor::Start, "ink halo", text),
        false => canvas.text((x, y - LINE * 0.6), Anchor::Middle, "ink halo", text),
    }
}

pub fn side_by_side(canvas: &mut Canvas, data: &Data, in_rows: bool) {
    let (lanes, paints) = (data.series.len(), canvas.legend.paints(data));
    let widest = type_size::widest(data.values().map(|value| data.brief(value)));
    let frame = frame(canvas, data, extent(data.values().chain([0.0])), lanes, in_rows, widest);
    let lane = (frame.band * FILLED / lanes as f64).min(THICKEST);
    let has_labels = frame.is_horizontal || widest <= if lanes == 1 { frame.band } else { lane };
    for &(key, middle) in &frame.slots {
        for (at, (series, paint)) in data.series.iter().zip(&paints).enumerate() {
            let Some(value) = series.at(key) else { continue };
            let middle = middle + (at as f64 - (lanes - 1) as f64 / 2.0) * lane;
            let thickness = if lanes > 1 && lane > THINNEST { lane - 1.0 } else { lane };
            let is_loss = value < 0.0 && lanes == 1;
            let paint = painted(&if is_loss { Paint::of(COLOURS[5]) } else { paint.clone() }, &data.keys[key], data);
            canvas.group(
                &Paint { class: String::new(), ..paint },
                tip(data, key, series, value).as_deref(),
                |canvas| {
                    canvas.rect(frame.bar(middle, thickness, (0.0, value)), &paint.class);
                    if has_labels {
                        label(canvas, &frame, middle, value.max(0.0), &data.brief(value));
                    }
                },
            );
        }
    }
}

/// Positive parts pile up from zero, and negative ones down.
pub fn stacked(canvas: &mut Canvas, data: &Data) {
    let paints = canvas.legend.paints(data);
    let mut piles = vec![(0.0, 0.0); data.keys.len()];
    let mut parts = vec![Vec::new(); data.keys.len()];
    let mut in_order: Vec<_> = data.series.iter().zip(&paints).collect();
    in_order.sort_by_key(|(_, paint)| paint.switch);
    for (series, paint) in in_order {
        for &(key, value) in &series.values {
            let end = if value < 0.0 { &mut piles[key].0 } else { &mut piles[key].1 };
            parts[key].push((series, paint, value, (*end, *end + value)));
            *end += value;
        }
    }
    let frame = frame(canvas, data, extent(piles.iter().flat_map(|(low, high)| [*low, *high])), 1, false, 0.0);
    for &(key, middle) in &frame.slots {
        for &(series, paint, value, ends) in &parts[key] {
            canvas.group(&painted(paint, &data.keys[key], data), tip(data, key, series, value).as_deref(), |canvas| {
                canvas.rect(frame.bar(middle, (frame.band * FILLED).min(THICKEST), ends), "");
            });
        }
    }
}

pub fn histogram(canvas: &mut Canvas, data: &Data) {
    if data.axis == Axis::Names {
        return side_by_side(canvas, data, false);
    }
    // The column holds where each bin starts, but the axis is the measure itself.
    let data = &Data { x_title: data.x_title.trim_end_matches(" from").into(), ..data.clone() };
    let frame = Frame::columns(canvas, data, extent(data.values().chain([0.0])), Spread::Bins);
    let thickness = if frame.band > THINNEST { frame.band - 1.0 } else { frame.band };
    for &(key, value) in &data.series[0].values {
        let tip = tip(data, key, &data.series[0], value).map(|tip| format!("From {tip}"));
        canvas.group(&painted(&Paint::of(COLOURS[0]), &data.keys[key], data), tip.as_deref(), |canvas| {
            canvas.rect(frame.bar(frame.slots[key].1, thickness, (0.0, value)), "");
        });
    }
}

/// Each part starts where the one before it ended, and a last bar shows their total.
pub fn waterfall(canvas: &mut Canvas, parts: &Data) {
    let mut data = Data { axis: Axis::Names, ..parts.clone() };
    let mut ends = vec![(0.0, 0.0); data.keys.len()];
    let mut sum = 0.0;
    for (key, end) in ends.iter_mut().enumerate() {
        *end = (sum, sum + data.series[0].at(key).unwrap_or_default());
        sum = end.1;
    }
    let total = data.keys.len();
    if let Some(value) = parts.total {
        data.keys.push(Key { label: "Total".into(), highlighted: true, ..Key::default() });
        data.series[0].values.push((total, value));
        ends.push((0.0, value));
    }

    let signed = |value: f64| format!("{}{}", if value > 0.0 { "+" } else { "" }, data.brief(value));
    let widest = type_size::widest(data.values().map(signed));
    let is_narrow = !Frame::has_room_for_columns(canvas, &data, widest + GAP);
    let frame = frame(canvas, &data, extent(ends.iter().flat_map(|(from, to)| [*from, *to])), 1, is_narrow, widest);
    let thickness = (frame.band * FILLED).min(THICKEST);
    for pair in frame.slots.windows(2).filter(|pair| pair[0].0 + 1 == pair[1].0) {
        let reached = ends[pair[0].0].1;
        canvas.rule(frame.point(pair[0].1 + thickness / 2.0, reached), frame.point(pair[1].1, reached), REST);
    }
    for &(key, middle) in &frame.slots {
        let (from, to) = ends[key];
        let value = data.series[0].at(key).unwrap_or_default();
        let colour = match value {
            _ if key == total => COLOURS[7],
            ..0.0 => COLOURS[5],
            _ => COLOURS[0],
        };
        canvas.group(&Paint::of(colour), Some(&data.tip(key, &data.series[0], value)), |canvas| {
            canvas.rect(frame.bar(middle, thickness, (from, to)), "");
            label(canvas, &frame, middle, from.max(to), &signed(value));
        });
    }
}
