//! Lines and areas.

use itertools::Itertools;

use super::canvas::{Anchor, Area, Canvas, Point, Stroke, path};
use super::data::{Axis, Data, Series, extent};
use super::frame::{Frame, Spread};
use super::legend::{COLOURS, Paint, REST};
use super::scale::DAY;
use super::type_size::{self, LINE};

/// Points that are closer than this get no dots, which would run together.
const ROOM_FOR_DOTS: f64 = 14.0;
/// The least width of a strip that answers the pointer.
const NARROWEST_STRIP: f64 = 4.0;

pub fn draw(canvas: &mut Canvas, data: &Data, filled: bool) {
    let (low, high) = extent(scaled_values(data));
    // A line may leave zero out when it stays far from it. An area may not, as its size is read.
    let from_zero = filled || (low > 0.0 && low < high / 2.0);
    let range = if from_zero { extent([low, high, 0.0]) } else { (low, high) };
    let paints = canvas.legend.paints(data);
    let frame = Frame::columns(canvas, data, range, Spread::Points);
    let longest_step = longest_step(data);
    let backmost_first =
        data.series.iter().zip(&paints).sorted_by_key(|(s, paint)| (s.highlighted, paint.class != REST));
    for (series, paint) in backmost_first {
        canvas.group(paint, None, |canvas| line(canvas, &frame, data, series, longest_step, filled));
    }
    if let [series] = &data.series[..] {
        pick_out(canvas, &frame, data, series);
    }
    strips(canvas, &frame, data);
}

/// The values that the axis must hold. A partial period that falls short of every whole one does not stretch it.
fn scaled_values(data: &Data) -> impl Iterator<Item = f64> {
    let values = data.series.iter().flat_map(|series| &series.values);
    let whole = values.clone().filter(|(key, _)| !data.keys[*key].partial);
    let is_enough = whole.clone().map(|(key, _)| key).unique().nth(1).is_some();
    let least = if is_enough { extent(whole.map(|(_, value)| value.abs())).0 } else { 0.0 };
    values.map(|(_, value)| *value).filter(move |value| value.abs() >= least)
}

fn is_on_scale(frame: &Frame, value: f64) -> bool {
    (frame.area.top - 0.5..=frame.area.bottom + 0.5).contains(&frame.scale.at(value))
}

/// The longest step in time that is not a gap.
fn longest_step(data: &Data) -> f64 {
    let Some(usual) = data.usual_step().filter(|_| matches!(data.axis, Axis::Time(_))) else { return f64::INFINITY };
    // Daily data may rest over a long weekend.
    let longest = usual * if usual <= DAY as f64 { 4.5 } else { 1.5 };
    let gaps = data.keys.iter().tuple_windows().filter(|(a, b)| b.position - a.position > longest).count();
    // Moments that come at no regular pace have no gaps to speak of.
    if gaps > 2 && gaps * 5 > data.keys.len() { f64::INFINITY } else { longest }
}

/// Solid where the data is whole, and dotted over a gap. No line leads to a partial period, as it would pass for a fall.
fn line(canvas: &mut Canvas, frame: &Frame, data: &Data, series: &Series, longest_step: f64, filled: bool) {
    let at = |&(key, value): &(usize, f64)| frame.point(frame.slots[key].1, value);
    let is_joined = |a: &(usize, f64), b: &(usize, f64)| {
        let is_near = data.keys[b.0].position - data.keys[a.0].position <= longest_step;
        is_near
            && (b.0 == a.0 + 1
                || data.series.len() > 1 && longest_step.is_finite()
                || data.keys.len() > 2 * series.values.len())
    };
    let (partial, whole): (Vec<_>, Vec<_>) =
        series.values.iter().copied().partition(|(key, _)| data.keys[*key].partial);
    let width = if data.keys.len() > 400 {
        1.2
    } else if series.highlighted {
        2.75
    } else {
        2.0
    };
    let mut solid = String::new();
    for run in whole.chunk_by(is_joined) {
        solid += &path(thinned(run.iter().map(at)));
        if let [only] = run {
            canvas.dot(at(only), width * 1.25, "", 1.0);
        }
    }
    let gaps = whole.iter().tuple_windows().filter(|(a, b)| !is_joined(a, b));
    let dotted: String = gaps.map(|(a, b)| path([at(a), at(b)])).collect();
    for run in whole.chunk_by(is_joined).filter(|_| filled) {
        let feet = [run[run.len() - 1].0, run[0].0].map(|key| at(&(key, 0.0)));
        canvas.fill(&path(thinned(run.iter().map(at)).into_iter().chain(feet)), 0.22);
    }
    canvas.stroke(&solid, "", Stroke::solid(width));
    if !dotted.is_empty() {
        canvas.stroke(&dotted, "", Stroke { width: 1.25, dashes: Some("0.1 4"), opacity: 0.7 });
        canvas.note("A dotted line crosses a stretch with no data.".into());
    }
    let has_dots = frame.band >= ROOM_FOR_DOTS && data.series.len() <= 3;
    whole.iter().filter(|_| has_dots).for_each(|value| canvas.dot(at(value), 3.0, "", 1.0));
    for value in &partial {
        if is_on_scale(frame, value.1) {
            canvas.dot(at(value), 4.0, "", 1.0);
            canvas.dot(at(value), 2.25, "paper", 1.0);
            canvas.note("A hollow point is a partial period.".into());
        } else {
            canvas.note("A partial period that lies off the scale is not drawn.".into());
        }
    }
}

/// The same picture from fewer points: the highest and the lowest of each pixel's width.
fn thinned(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let points: Vec<Point> = points.collect();
    let extremes = points.chunk_by(|a, b| a.0.floor() == b.0.floor()).flat_map(|column| {
        let places = column.iter().position_minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option().unwrap_or_default();
        [column[places.0.min(places.1)], column[places.0.max(places.1)]]
    });
    extremes.dedup().collect()
}

/// Marks the keys that are picked out, with their values where those do not touch.
fn pick_out(canvas: &mut Canvas, frame: &Frame, data: &Data, series: &Series) {
    let is_alone = data.keys.iter().filter(|key| key.highlighted).count() == 1;
    let mut free_from = frame.area.left;
    let is_marked = |&(key, value): &(usize, f64)| data.keys[key].highlighted && is_on_scale(frame, value);
    for (at, &(key, value)) in series.values.iter().enumerate().filter(|(_, point)| is_marked(point)) {
        let (x, y) = frame.point(frame.slots[key].1, value);
        canvas.dot((x, y), 6.0, "paper", 1.0);
        canvas.dot((x, y), 4.5, COLOURS[5], 1.0);
        let text =
            if is_alone { format!("{}: {}", data.keys[key].label, data.brief(value)) } else { data.brief(value) };
        let half = type_size::width(&text) / 2.0;
        // The label goes where the line is not: below a dip, and on a slope above its lower side.
        let is_higher =
            |at: Option<usize>| at.and_then(|at| series.values.get(at)).is_some_and(|other| other.1 > value);
        let (shift, below) = match (is_higher(at.checked_sub(1)), is_higher(Some(at + 1))) {
            (true, true) => (0.0, y + 1.5 * LINE < frame.area.bottom),
            (true, false) => (half, false),
            (false, true) => (-half, false),
            (false, false) => (0.0, false),
        };
        let middle = (x + shift).max(frame.area.left + half).min(canvas.width - half);
        if middle - half >= free_from - 0.01 {
            canvas.text((middle, if below { y + LINE } else { y - LINE }), Anchor::Middle, "ink strong halo", &text);
            free_from = middle + half + 2.0;
        }
    }
}

/// Unseen strips over the plot, each of which gives the values at one key.
fn strips(canvas: &mut Canvas, frame: &Frame, data: &Data) {
    let mut slots: Vec<(usize, f64)> = Vec::new();
    for &(key, x) in &frame.slots {
        if slots.last().is_none_or(|(_, last)| x - last >= NARROWEST_STRIP) {
            slots.push((key, x));
        }
    }
    for (at, &(key, x)) in slots.iter().enumerate() {
        let left = at.checked_sub(1).map_or(frame.area.left, |before| (slots[before].1 + x) / 2.0);
        let right = slots.get(at + 1).map_or(frame.area.right, |(_, next)| (x + next) / 2.0);
        let values = data.series.iter().filter_map(|series| Some((series, series.at(key)?)));
        let values = values.sorted_by(|a, b| b.0.highlighted.cmp(&a.0.highlighted).then(b.1.total_cmp(&a.1)));
        let lines = values
            .take(COLOURS.len())
            .map(|(series, value)| format!("\n{}: {}", series.name, data.format.number(value)));
        let tip = data.keys[key].name() + &lines.collect::<String>();
        canvas.group(&Paint::of("quiet strip"), Some(&tip), |canvas| {
            canvas.tinted(Area { left, right, ..frame.area }, "", 0.0)
        });
    }
}
