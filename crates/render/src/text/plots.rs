//! Charts made of characters.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;
use vouch_evidence::ChartKind;

use super::{ACCENT, FAINT, Terminal, cut, pad_left, pad_right};
use crate::chart::data::{Axis, Data, Key, Series, extent};
use crate::outline::{Charted, Table};
use crate::plain::counted;

const LONGEST_BAR: usize = 32;
const WIDEST_LABEL: usize = 30;
const WIDEST_PLOT: usize = 60;
const LEVELS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Under a finding.
    Small,
    /// As an answer.
    Large,
}

impl Size {
    fn most_lines(self) -> usize {
        if self == Self::Small { 12 } else { 30 }
    }

    fn height(self) -> usize {
        if self == Self::Small { 4 } else { 6 }
    }
}

/// None when the chart's evidence has nothing to draw.
pub fn draw((chart, evidence): Charted, size: Size, terminal: &Terminal) -> Option<String> {
    let panel = |data: &Data| {
        let is_long_run = data.axis != Axis::Names && data.keys.len() > 3 && data.values().count() > size.most_lines();
        let is_line = matches!(chart.kind, ChartKind::Line | ChartKind::Area) && data.keys.len() > 3;
        let lines = match chart.kind {
            ChartKind::Scatter if data.axis != Axis::Names => scatter(data, size, terminal),
            ChartKind::Box if data.series.len() == 5 => boxes(data, size, terminal),
            _ if !(is_line || is_long_run || chart.kind == ChartKind::Histogram) => bars(data, size, terminal),
            _ if data.series.len() == 1 => columns(data, !is_line, size, terminal),
            // A sparkline cannot mark a partial period, whose value would pass for a fall.
            _ => sparklines(&data.whole_periods(), size, terminal),
        };
        let caption = data.caption();
        let caption = (!caption.is_empty()).then(|| terminal.paint(&cut(&caption, terminal.columns()), FAINT));
        caption.into_iter().chain(lines).map(|line| line.trim_end().to_owned()).join("\n")
    };
    Some(Data::panels(chart, evidence).ok()?.iter().map(panel).join("\n\n"))
}

/// Bars from a common zero.
pub struct Bars {
    /// Each value, and whether it is picked out.
    values: Vec<(Option<f64>, bool)>,
}

/// The bars of a chart that has one for each row of the table.
pub fn beside_rows((chart, evidence): Charted, table: &Table) -> Option<Bars> {
    let is_bars = matches!(
        chart.kind,
        ChartKind::Bar
            | ChartKind::HorizontalBar
            | ChartKind::StackedBar
            | ChartKind::Pie
            | ChartKind::Waterfall
            | ChartKind::HeatMap
            | ChartKind::Histogram
    );
    let [measure] = crate::chart::data::drawn(chart) else { return None };
    let bar = |place| {
        let mut keys = [&chart.x].into_iter().chain(&chart.series);
        (
            evidence.number(place, measure),
            keys.any(|key| crate::chart::is_among(evidence.value(place, key), &chart.highlight)),
        )
    };
    (is_bars && table.evidence?.id == evidence.id)
        .then(|| Bars { values: table.rows.iter().map(|row| bar(row.place)).collect() })
}

impl Bars {
    /// One bar, padded to the length of the longest.
    pub fn draw(&self, at: usize, room: usize, terminal: &Terminal) -> String {
        let length = room.min(LONGEST_BAR);
        let (low, high) = extent(self.values.iter().filter_map(|(value, _)| *value).chain([0.0]));
        let (Some(value), picked) = self.values[at] else { return " ".repeat(length) };
        let cells = |size: f64| if high > low { size / (high - low) * length as f64 } else { 0.0 };
        let zero = (cells(-low).round() as usize)
            .clamp(usize::from(low < 0.0), length.saturating_sub(usize::from(high > 0.0)).max(1));
        let is_muted = !picked && self.values.iter().any(|(_, picked)| *picked);
        // Without colour, the bars that are not picked out need a shade of their own, which has no part blocks.
        let is_shaded = is_muted && !terminal.colour;
        let block = if is_shaded { "░" } else { "█" };
        let whole = (cells(value.abs()).round() as usize).max(usize::from(value != 0.0));
        let bar = match value {
            ..0.0 => pad_left(&block.repeat(whole.min(zero)), zero),
            _ if is_shaded => " ".repeat(zero) + &block.repeat(whole.min(length.saturating_sub(zero))),
            _ => {
                let eighths = ((cells(value) * 8.0).round() as usize).max(usize::from(value > 0.0));
                let eighths = eighths.min(length.saturating_sub(zero) * 8);
                " ".repeat(zero) + &block.repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
            }
        };
        terminal.paint(&pad_right(&bar, length), if is_muted { FAINT } else { ACCENT })
    }
}

/// Lines of a label, a value and a picture, which `picture` draws in the room that is left.
fn labelled(rows: &[(String, String)], terminal: &Terminal, picture: impl Fn(usize, usize) -> String) -> Vec<String> {
    let widest = |text: fn(&(String, String)) -> &String| rows.iter().map(|row| text(row).width()).max().unwrap_or(0);
    let labels =
        widest(|row| &row.0).min(WIDEST_LABEL.max(terminal.columns() / 2 - 10)).min(terminal.columns() * 2 / 5);
    let values = widest(|row| &row.1);
    let room = terminal.columns().saturating_sub(labels + values + 3).max(1);
    let line = |(at, (label, value)): (usize, &(String, String))| {
        format!("{}  {} {}", pad_right(&cut(label, labels), labels), pad_left(value, values), picture(at, room))
    };
    rows.iter().enumerate().map(line).collect()
}

fn more(count: usize, terminal: &Terminal) -> Option<String> {
    (count > 0).then(|| terminal.paint(&format!("… {}", counted(count, "other")), FAINT))
}

fn bars(data: &Data, size: Size, terminal: &Terminal) -> Vec<String> {
    let series = some_series(data, size.most_lines() / 2);
    let keys = data.some_keys((size.most_lines() / series.len()).max(2));
    let (mut rows, mut values, mut gap) = (Vec::new(), Vec::new(), None);
    for (&place, series) in keys.iter().cartesian_product(&series) {
        let (key, Some(value)) = (&data.keys[place], series.at(place)) else { continue };
        if keys.get(place) != Some(&place) {
            gap = gap.or(Some(rows.len()));
        }
        let label = if data.series.len() > 1 { format!("{} · {}", key.name(), series.name) } else { key.name() };
        rows.push((label, data.brief(value)));
        let picked = match (data.keys.iter().any(|key| key.highlighted), data.series.iter().any(|s| s.highlighted)) {
            (true, true) => key.highlighted && series.highlighted,
            _ => key.highlighted || series.highlighted,
        };
        values.push((Some(value), picked));
    }
    let bars = Bars { values };
    let mut lines = labelled(&rows, terminal, |at, room| bars.draw(at, room, terminal));
    if let Some(more) = more(data.values().count() - rows.len(), terminal) {
        lines.insert(gap.unwrap_or(rows.len()), more);
    }
    lines
}

/// At most `most` series, with those that are picked out among them.
fn some_series(data: &Data, most: usize) -> Vec<&Series> {
    let places = (0..data.series.len()).sorted_by_key(|&at| !data.series[at].highlighted).take(most).sorted();
    places.map(|at| &data.series[at]).collect()
}

/// For each column of a plot, the key that it shows. Where keys share a column, the most extreme value stands for
/// them, so that a spike is never lost.
fn sampled(data: &Data, series: &Series, room: usize) -> Vec<Option<(usize, f64)>> {
    let place = |key: usize| if data.axis == Axis::Names { key as f64 } else { data.keys[key].position };
    let steps = (0..data.keys.len()).map(place).tuple_windows().map(|(a, b)| b - a).filter(|step| *step > 0.0);
    let steps: Vec<f64> = steps.sorted_by(f64::total_cmp).collect();
    let (first, last) = extent((0..data.keys.len()).map(place));
    let is_regular = matches!(data.axis, Axis::Time(_))
        || steps.first().zip(steps.get(steps.len() / 2)).is_some_and(|(a, b)| b / a < 1.01);
    let wanted = match steps.get(steps.len() / 2) {
        Some(step) if is_regular => (((last - first) / step).round() as usize).saturating_add(1),
        _ => data.keys.len(),
    };
    let mut slots = vec![None::<(usize, f64)>; wanted.clamp(1, room.clamp(1, WIDEST_PLOT))];
    let middle = series.values.iter().map(|(_, value)| value).sum::<f64>() / series.values.len() as f64;
    for &(key, value) in &series.values {
        let share =
            if is_regular { (place(key) - first) / (last - first) } else { key as f64 / (data.keys.len() - 1) as f64 };
        let at = (share * (slots.len() - 1) as f64).round() as usize;
        if slots[at].is_none_or(|(_, other)| (value - middle).abs() > (other - middle).abs()) {
            slots[at] = Some((key, value));
        }
    }
    let repeats = (room.min(WIDEST_PLOT) / slots.len()).clamp(1, 4);
    slots.into_iter().flat_map(|slot| std::iter::repeat_n(slot, repeats)).collect()
}

/// How many eighths of `height` lines a value fills. The lowest value still shows.
fn eighths(value: f64, (low, high): (f64, f64), height: usize) -> usize {
    let share = if high > low { (value - low) / (high - low) } else { 0.5 };
    1 + (share * (height * 8 - 1) as f64).round() as usize
}

/// The first and the last key, at the ends of a plot that is `width` wide.
fn ends(data: &Data, width: usize, room: usize) -> String {
    let (first, last) =
        (data.keys.first().map(Key::name).unwrap_or_default(), data.keys.last().map(Key::name).unwrap_or_default());
    match width.checked_sub(first.width() + last.width()) {
        Some(gap @ 2..) => format!("{first}{}{last}", " ".repeat(gap)),
        _ => cut(&format!("{first} to {last}"), room),
    }
}

/// Lines of a plot, beside an axis that gives its top and its foot.
fn framed(data: &Data, range: (f64, f64), terminal: &Terminal, plot: impl Fn(usize) -> Vec<String>) -> Vec<String> {
    let (foot, top) = (data.brief(range.0), data.brief(range.1));
    let margin = foot.width().max(top.width());
    let room = terminal.columns().saturating_sub(margin + 2).max(1);
    let lines = plot(room);
    let width = lines.first().map_or(0, |line| textwrap::core::display_width(line));
    let line = |(at, line): (usize, &String)| {
        let axis = match at {
            0 => format!("{} ┤", pad_left(&top, margin)),
            _ if at + 1 == lines.len() => format!("{} ┤", pad_left(&foot, margin)),
            _ => format!("{} │", " ".repeat(margin)),
        };
        terminal.paint(&axis, FAINT) + line
    };
    let keys = " ".repeat(margin + 2) + &terminal.paint(&ends(data, width, room), FAINT);
    lines.iter().enumerate().map(line).chain([keys]).collect()
}

fn columns(data: &Data, from_zero: bool, size: Size, terminal: &Terminal) -> Vec<String> {
    let (low, high) = extent(data.values());
    let range = if from_zero || low < high / 2.0 { (low.min(0.0), high) } else { (low, high) };
    let any_picked = data.keys.iter().any(|key| key.highlighted);
    framed(data, range, terminal, |room| {
        let slots = sampled(data, &data.series[0], room);
        let line = |level: usize| {
            let cells = slots.iter().map(|slot| match *slot {
                Some((key, value)) => {
                    let is_muted = data.keys[key].partial || (any_picked && !data.keys[key].highlighted);
                    (LEVELS[eighths(value, range, size.height()).saturating_sub(level * 8).min(8)], is_muted)
                }
                None => (' ', false),
            });
            let runs = cells.chunk_by(|(_, is_muted)| *is_muted);
            let runs = runs.into_iter().map(|(is_muted, run)| {
                terminal.paint(&run.map(|(cell, _)| cell).collect::<String>(), if is_muted { FAINT } else { ACCENT })
            });
            runs.collect::<String>()
        };
        (0..size.height()).rev().map(line).collect()
    })
}

/// A line for each series, on one scale, after its first and last value.
fn sparklines(data: &Data, size: Size, terminal: &Terminal) -> Vec<String> {
    let series = some_series(data, size.most_lines() / 2);
    let range = extent(series.iter().flat_map(|series| &series.values).map(|(_, value)| *value));
    let row = |series: &&Series| {
        let mut ends = series.values.first().into_iter().chain(series.values.last());
        (series.name.clone(), ends.by_ref().map(|(_, value)| data.brief(*value)).join(" → "))
    };
    let mut rows: Vec<_> = series.iter().map(row).collect();
    rows.push(Default::default());
    let any_picked = series.iter().any(|series| series.highlighted);
    let mut lines = labelled(&rows, terminal, |at, room| {
        let slots = sampled(data, series[at.min(series.len() - 1)], room);
        let Some(series) = series.get(at) else { return terminal.paint(&ends(data, slots.len(), room), FAINT) };
        let line = slots.iter().map(|slot| slot.map_or(' ', |(_, value)| LEVELS[eighths(value, range, 1).min(8)]));
        terminal.paint(&line.collect::<String>(), if any_picked && !series.highlighted { FAINT } else { ACCENT })
    });
    lines.extend(more(data.series.len() - series.len(), terminal));
    lines
}

/// Points as Braille dots, of which a character holds two by four.
fn scatter(data: &Data, size: Size, terminal: &Terminal) -> Vec<String> {
    const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
    let (xs, ys) = (extent(data.keys.iter().map(|key| key.position)), extent(data.values()));
    let place = |value: f64, (low, high): (f64, f64), dots: usize| {
        ((value - low) / (high - low) * (dots - 1) as f64).round() as usize
    };
    framed(data, ys, terminal, |room| {
        let (width, height) = (room.min(WIDEST_PLOT), size.height() * 2);
        let mut grid = vec![vec![0; width]; height];
        for &(key, value) in data.series.iter().flat_map(|series| &series.values) {
            let (x, y) = (place(data.keys[key].position, xs, width * 2), height * 4 - 1 - place(value, ys, height * 4));
            grid[y / 4][x / 2] |= DOTS[y % 4][x % 2];
        }
        let cell = |dots: &u32| char::from_u32(0x2800 + dots).filter(|_| *dots > 0).unwrap_or(' ');
        grid.iter().map(|line| terminal.paint(&line.iter().map(cell).collect::<String>(), ACCENT)).collect()
    })
}

/// A box for each key, after its median.
fn boxes(data: &Data, size: Size, terminal: &Terminal) -> Vec<String> {
    let shown: Vec<_> = data
        .some_keys(size.most_lines())
        .into_iter()
        .filter_map(|key| Some((key, data.of_each_series(key)?)))
        .collect();
    let rows: Vec<_> = shown.iter().map(|(key, five)| (data.keys[*key].label.clone(), data.brief(five[2]))).collect();
    let (low, high) = data.range_of_boxes();
    let mut lines = labelled(&rows, terminal, |at, room| {
        let (width, five) = (room.min(WIDEST_PLOT), &shown[at].1);
        let at: Vec<usize> =
            five.iter().map(|v| ((v - low) / (high - low) * (width - 1) as f64).round() as usize).collect();
        let cell = |x: usize| match x {
            _ if x == at[2] => '█',
            _ if (at[1]..=at[3]).contains(&x) => '▒',
            _ if x == 0 && five[0] < low => '←',
            _ if x + 1 == width && five[4] > high => '→',
            _ if (at[0]..=at[4]).contains(&x) => '─',
            _ => ' ',
        };
        terminal.paint(&(0..width).map(cell).collect::<String>(), ACCENT)
    });
    lines.extend(more(data.keys.len() - shown.len(), terminal));
    lines
}
