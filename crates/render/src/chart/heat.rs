//! A grid of two keys, shaded by a value.

use super::canvas::{Anchor, Area, Canvas};
use super::data::{Axis, Data, Key, Series, extent};
use super::frame::{GAP, Rows, label_row};
use super::legend::{COLOURS, Paint};
use super::type_size::{self, LINE};
use crate::plain::counted;

const ROW: f64 = 26.0;
const WIDEST_CELL: f64 = 120.0;
/// The narrowest column on a scale, whose labels may be thinned out.
const NARROWEST_CELL: f64 = 2.0;
const LONGEST_UPRIGHT_LABEL: f64 = 150.0;
/// A page stays light with no more cells than this.
const MOST_CELLS: usize = 1_500;

pub fn draw(canvas: &mut Canvas, data: &Data) {
    // Rows have room for any label. So they get the longer list, unless the keys lie on a scale, which runs across.
    let keys_across = data.axis != Axis::Names || data.keys.len() < data.series.len();
    let grid = if keys_across { transposed(data) } else { data.clone() };
    let is_scale = data.axis != Axis::Names;
    canvas.caption(&data.y_title);
    let left = Rows::left(canvas, &grid);
    let room = canvas.width - left;
    let most = (room / if is_scale { NARROWEST_CELL } else { LINE + 1.0 }) as usize;
    let shown = grid.series.len().min(most.max(1));
    // Of a scale that is too long, the latest part is kept.
    let columns = if is_scale { &grid.series[grid.series.len() - shown..] } else { &grid.series[..shown] };
    if shown < grid.series.len() {
        canvas.note(format!("Not shown: {}.", counted(grid.series.len() - shown, "column")));
    }
    let cell = (room / shown as f64).min(WIDEST_CELL);
    let middle = |at: usize| left + (at as f64 + 0.5) * cell;
    canvas.height += GAP / 2.0;
    column_labels(canvas, columns, is_scale, cell, middle);

    let most_rows = canvas.most_rows;
    canvas.most_rows = most_rows.min(MOST_CELLS / shown).max(2);
    let rows = Rows::draw(canvas, &grid, if grid.keys.len() > 15 { LINE + 4.0 } else { ROW });
    canvas.most_rows = most_rows;
    let range = extent(data.values());
    let has_text = type_size::widest(data.values().map(|value| data.brief(value))) + 2.0 <= cell;
    let seam = if cell > GAP { 0.5 } else { 0.0 };
    for (&(key, y), height) in rows.slots.iter().zip(&rows.heights) {
        for (at, column) in columns.iter().enumerate() {
            let Some(value) = column.at(key) else { continue };
            let ((colour, opacity), x) = (shade(value, range), middle(at));
            let (across, down) = (cell / 2.0 - seam, height / 2.0 - 0.5);
            let tip = format!("{} · {}\n{}", grid.keys[key].name(), column.name, data.format.number(value));
            canvas.group(&Paint::of(colour), Some(&tip), |canvas| {
                canvas.tinted(Area::between((x - across, y - down), (x + across, y + down)), "", opacity);
                if has_text {
                    canvas.text(
                        (x, y),
                        Anchor::Middle,
                        if opacity > 0.72 { "paper" } else { "ink" },
                        &data.brief(value),
                    );
                }
            });
        }
    }
    key(canvas, data, range);
}

/// Series become keys, and keys series.
fn transposed(data: &Data) -> Data {
    let key = |series: &Series| Key { label: series.name.clone(), highlighted: series.highlighted, ..Key::default() };
    let column = |key: &Key| Series { name: key.label.clone(), values: Vec::new(), highlighted: key.highlighted };
    let mut series: Vec<Series> = data.keys.iter().map(column).collect();
    for (row, old) in data.series.iter().enumerate() {
        old.values.iter().for_each(|&(key, value)| series[key].values.push((row, value)));
    }
    Data { keys: data.series.iter().map(key).collect(), series, ..data.clone() }
}

fn column_labels(canvas: &mut Canvas, columns: &[Series], is_scale: bool, cell: f64, middle: impl Fn(usize) -> f64) {
    let ink = |column: &Series| if column.highlighted { "ink strong" } else { "ink" };
    if columns.iter().all(|column| type_size::fits(&column.name, cell - GAP / 2.0, 3)) {
        let wrapped: Vec<_> = columns.iter().map(|column| type_size::wrap(&column.name, cell - GAP / 2.0, 3)).collect();
        canvas.height += wrapped.iter().map(Vec::len).max().unwrap_or_default() as f64 * LINE;
        for (at, lines) in wrapped.iter().enumerate() {
            let y = canvas.height - lines.len() as f64 * LINE / 2.0;
            canvas.lines((middle(at), y), Anchor::Middle, ink(&columns[at]), lines);
        }
    } else if is_scale {
        label_row(canvas, columns.iter().enumerate().map(|(at, column)| (middle(at), column.name.clone())).collect());
    } else {
        let most_lines = (cell / LINE) as usize;
        let wrapped = columns.iter().map(|column| type_size::wrap(&column.name, LONGEST_UPRIGHT_LABEL, most_lines));
        let wrapped: Vec<_> = wrapped.collect();
        canvas.height += type_size::widest(wrapped.iter().flatten());
        for (at, lines) in wrapped.iter().enumerate() {
            for (step, line) in lines.iter().enumerate() {
                let x = middle(at) + (step as f64 - (lines.len() - 1) as f64 / 2.0) * LINE;
                canvas.upright_text((x, canvas.height), ink(&columns[at]), line);
            }
        }
    }
    canvas.height += GAP / 2.0;
}

/// One hue from the least value to the greatest, or two that part at zero.
fn shade(value: f64, (low, high): (f64, f64)) -> (&'static str, f64) {
    let strength = match low {
        ..0.0 => value.abs() / high.max(-low),
        _ if high > low => (value - low) / (high - low),
        _ => 0.5,
    };
    (if value < 0.0 { COLOURS[5] } else { COLOURS[0] }, 0.07 + 0.93 * strength)
}

/// The shades from the least value to the greatest.
fn key(canvas: &mut Canvas, data: &Data, (low, high): (f64, f64)) {
    const STEPS: usize = 10;
    const STEP: f64 = 12.0;
    let y = canvas.height + GAP + LINE / 2.0;
    let right = canvas.width - type_size::width(&data.brief(high)) - GAP;
    let left = right - STEPS as f64 * STEP;
    for step in 0..STEPS {
        let (colour, opacity) = shade(low + (high - low) * step as f64 / (STEPS - 1) as f64, (low, high));
        let x = left + step as f64 * STEP;
        canvas.tinted(Area::between((x, y - 4.0), (x + STEP, y + 4.0)), colour, opacity);
    }
    canvas.text((left - GAP, y), Anchor::End, "quiet", &data.brief(low));
    canvas.text((right + GAP, y), Anchor::Start, "quiet", &data.brief(high));
    canvas.height = y + LINE / 2.0 + 1.0;
}
