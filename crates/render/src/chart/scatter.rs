//! A point for each row.

use std::collections::HashSet;

use itertools::Itertools;

use super::canvas::{Canvas, Stroke};
use super::data::{Data, extent};
use super::frame::{Frame, Spread};
use super::legend::{COLOURS, Paint};

/// Up to this many points are drawn one by one, each with its values.
const FEW: usize = 400;
/// Among more, one point in each square of this size answers the pointer.
const TIP_SQUARE: f64 = 22.0;
/// Many points are drawn as so many translucent paths, which darken where they overlap.
const LAYERS: usize = 6;

pub fn draw(canvas: &mut Canvas, data: &Data) {
    let paints = canvas.legend.paints(data);
    // Both axes are measures, so each needs its name whatever the title says.
    canvas.title.clear();
    canvas.plot_height *= 1.25;
    let frame = Frame::columns(canvas, data, extent(data.values()), Spread::Points);
    canvas.plot_height /= 1.25;
    let count = data.values().count();
    let at = |&(key, value): &(usize, f64)| frame.point(frame.slots[key].1, value);
    let layered = || data.series.iter().zip(&paints).sorted_by_key(|(series, _)| series.highlighted);
    for layer in (0..LAYERS).filter(|_| count > FEW) {
        for (series, paint) in layered() {
            let points = series.values.iter().skip(layer).step_by(LAYERS).map(at);
            let pixels = points.map(|(x, y)| (x.round() as i64, y.round() as i64)).unique();
            let path: String = pixels.map(|(x, y)| format!("M{x} {y}h0")).collect();
            let stroke = Stroke { opacity: 0.4, ..Stroke::solid(if count > 5 * FEW { 3.5 } else { 5.0 }) };
            canvas.group(paint, None, |canvas| canvas.stroke(&path, "", stroke));
        }
    }
    // The series take turns, so that none buries another.
    let points = layered().flat_map(|(series, paint)| series.values.iter().map(move |point| (series, paint, point)));
    let points =
        points.sorted_by_key(|(series, _, (key, _))| (series.highlighted || data.keys[*key].highlighted, *key));
    let mut squares = HashSet::new();
    for (series, paint, point @ &(key, value)) in points {
        let ((x, y), key) = (at(point), &data.keys[key]);
        let (paint, radius, opacity) = match count {
            _ if key.highlighted => (&Paint { class: COLOURS[5].into(), ..*paint }, 4.5, 1.0),
            ..=FEW => (paint, 4.0, 0.7),
            _ if squares.insert(((x / TIP_SQUARE) as i64, (y / TIP_SQUARE) as i64)) => (paint, 7.0, 0.0),
            _ => continue,
        };
        let name = if data.series.len() > 1 { format!("{}\n", series.name) } else { String::new() };
        let measure = if data.y_title.is_empty() { "Value" } else { &data.y_title };
        let tip = format!("{name}{}: {}\n{measure}: {}", data.x_title, key.label, data.format.number(value));
        canvas.group(paint, Some(&tip), |canvas| canvas.dot((x, y), radius, "", opacity));
    }
}
