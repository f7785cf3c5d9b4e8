//! Box plots.

use super::bars::{FILLED, THICKEST, frame};
use super::canvas::{Canvas, Stroke, path};
use super::data::Data;
use super::legend::{COLOURS, Paint, REST};

const NAMES: [&str; 5] = ["Lowest", "Lower quartile", "Median", "Upper quartile", "Highest"];
const ARROW: f64 = 5.0;

/// Whiskers from the least value to the greatest, a box over the middle half, and a line at the median.
pub fn draw(canvas: &mut Canvas, data: &Data) {
    canvas.note("Each box spans the middle half, with a line at the median.".into());
    let frame = frame(canvas, data, data.range_of_boxes(), 1, false, 0.0);
    let ((low, high), thickness) = (frame.scale.values, (frame.band * FILLED).min(THICKEST));
    let any_picked = data.keys.iter().any(|key| key.highlighted);
    for &(key, middle) in &frame.slots {
        let Some(five) = data.of_each_series(key) else { continue };
        let line = |(name, value): (&&str, &f64)| format!("\n{name}: {}", data.format.number(*value));
        let tip = data.keys[key].name() + &NAMES.iter().zip(&five).rev().map(line).collect::<String>();
        let at = |offset: f64, value: f64| frame.point(middle + offset, value.max(low).min(high));
        let across = |value: f64, half: f64| path([at(-half, value), at(half, value)]);
        let runs_off = |value: f64| value < low || value > high;
        let whisker = |from: f64, to: f64| {
            let per_pixel = (high - low) / (frame.scale.pixels.1 - frame.scale.pixels.0).abs();
            let barb = if to > high { high - ARROW * per_pixel } else { low + ARROW * per_pixel };
            let arrow = path([at(-ARROW, barb), at(0.0, to), at(ARROW, barb)]);
            path([at(0.0, from), at(0.0, to)]) + &if runs_off(to) { arrow } else { across(to, thickness / 4.0) }
        };
        let paint = Paint::of(if any_picked && !data.keys[key].highlighted { REST } else { COLOURS[0] });
        canvas.group(&paint, Some(&tip), |canvas| {
            canvas.tinted(frame.bar(middle, thickness, (five[0].max(low), five[4].min(high))), "", 0.0);
            canvas.stroke(&(whisker(five[1], five[0]) + &whisker(five[3], five[4])), "", Stroke::solid(1.5));
            canvas.tinted(frame.bar(middle, thickness, (five[1], five[3])), "", 0.45);
            canvas.stroke(&across(five[2], thickness / 2.0 - 1.0), "ink", Stroke::solid(2.0));
        });
        if five.iter().copied().any(runs_off) {
            canvas.note("An arrow means that the extreme lies beyond the scale.".into());
        }
    }
}
