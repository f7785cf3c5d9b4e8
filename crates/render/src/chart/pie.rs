//! Parts of a whole, as a ring with a list beside it.

use std::f64::consts::TAU;

use itertools::Itertools;

use super::canvas::{Anchor, Area, Canvas, Px};
use super::data::Data;
use super::frame::GAP;
use super::legend::{COLOURS, Paint, REST};
use super::type_size::{self, LINE};
use crate::plain::counted;

const RADIUS: f64 = 104.0;
const HOLE: f64 = 58.0;
/// A canvas narrower than this has the list below the ring.
const ROOM_FOR_BOTH: f64 = 480.0;
const WIDEST_LIST: f64 = 340.0;
/// With more slices than this, most would be slivers.
const MOST_SLICES: usize = 30;

/// A ring cannot show a negative part.
pub fn can_show(data: &Data) -> bool {
    data.keys.len() <= MOST_SLICES && data.values().all(|value| value >= 0.0) && data.values().any(|value| value > 0.0)
}

pub fn draw(canvas: &mut Canvas, data: &Data) {
    canvas.caption(&data.caption());
    let series = &data.series[0];
    let is_picked = |key: usize| data.keys[key].highlighted;
    let slices = series.values.iter().sorted_by(|a, b| is_picked(b.0).cmp(&is_picked(a.0)).then(b.1.total_cmp(&a.1)));
    let slices: Vec<(usize, f64)> = slices.copied().collect();
    let named = if slices.len() > COLOURS.len() { COLOURS.len() - 1 } else { slices.len() };
    let is_wide = canvas.width >= ROOM_FOR_BOTH;
    let top = canvas.height + GAP;
    let centre = (if is_wide { RADIUS + GAP } else { canvas.width / 2.0 }, top + RADIUS);
    let on_ring =
        |turn: f64, radius: f64| (centre.0 + radius * (turn * TAU).sin(), centre.1 - radius * (turn * TAU).cos());
    let paint = |at: usize| {
        let steps_back = is_picked(slices[0].0) && !is_picked(slices[at].0);
        Paint::of(if at < named { COLOURS[at] } else { REST }).faded_if(steps_back && at < named)
    };

    let (whole, mut starts) = (data.values().sum::<f64>(), vec![0.0]);
    for (at, &(key, value)) in slices.iter().enumerate() {
        let (from, to) = (starts[at], starts[at] + value / whole);
        // Each edge is two arcs, so that none is more than half a turn.
        let arcs = |radius: f64, turns: [f64; 2], clockwise: u8| -> String {
            let arc = |(x, y)| format!("A{radius} {radius} 0 0 {clockwise} {} {}", Px(x), Px(y));
            turns.map(|turn| arc(on_ring(turn, radius))).concat()
        };
        let (middle, (x1, y1), (x2, y2)) = ((from + to) / 2.0, on_ring(from, RADIUS), on_ring(to, HOLE));
        let (outer, inner) = (arcs(RADIUS, [middle, to], 1), arcs(HOLE, [middle, from], 0));
        let outline = format!("M{} {}{outer}L{} {}{inner}Z", Px(x1), Px(y1), Px(x2), Px(y2));
        canvas.group(&paint(at), Some(&data.tip(key, series, value)), |canvas| canvas.fill(&outline, 1.0));
        starts.push(to);
    }
    for turn in starts.iter().skip(1).filter(|_| slices.len() > 1) {
        canvas.rule(on_ring(*turn, HOLE), on_ring(*turn, RADIUS), "paper");
    }

    let entry =
        |(at, &(key, value)): (usize, &(usize, f64))| (paint(at), data.keys[key].label.clone(), data.brief(value));
    let others = (named < slices.len()).then(|| (paint(named), counted(slices.len() - named, "other"), String::new()));
    let entries: Vec<_> = slices.iter().take(named).enumerate().map(entry).chain(others).collect();
    let (left, list_top) = match is_wide {
        true => (centre.0 + RADIUS + 5.0 * GAP, top + (RADIUS - entries.len() as f64 * (LINE + GAP) / 2.0).max(0.0)),
        false => (0.0, top + 2.0 * (RADIUS + GAP)),
    };
    canvas.height = list_top;
    list(canvas, left, &entries);
    canvas.height = canvas.height.max(top + 2.0 * RADIUS + GAP);
}

/// A swatch, a name and a value on each line.
fn list(canvas: &mut Canvas, left: f64, entries: &[(Paint, String, String)]) {
    let values = type_size::widest(entries.iter().map(|(_, _, value)| value)) + 2.0 * GAP;
    let names = type_size::widest(entries.iter().map(|(_, name, _)| name)).ceil();
    let names = names.min((canvas.width - left).min(WIDEST_LIST) - values - 2.0 * GAP);
    for (paint, name, value) in entries {
        let lines = type_size::wrap(name, names, 4);
        let height = lines.len().max(1) as f64 * LINE + GAP;
        let y = canvas.height + height / 2.0;
        canvas.rect(Area::between((left, y - 5.0), (left + 10.0, y + 5.0)), &paint.class);
        canvas.lines((left + 2.0 * GAP, y), Anchor::Start, "ink", &lines);
        canvas.text((left + 2.0 * GAP + names + values, y), Anchor::End, "ink strong", value);
        canvas.height += height;
    }
}
