//! A table fitted to a terminal's width. Numbers are never cut.

use anstyle::Style;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::plots::Bars;
use super::{FAINT, PLAIN, STRONG, Terminal, cut, fill, hang, pad_left, pad_right};
use crate::outline::{Column, Table};
use crate::plain::counted;

const GAP: usize = 2;
/// A column of text is not squeezed below this: a date, or the start of a name.
const NARROWEST_TEXT: usize = 16;
/// A table of up to this many rows wraps its long cells. A longer one cuts them, to stay a line a row.
const MOST_WRAPPED_ROWS: usize = 30;
/// Up to this many rows that are too wide are shown a field a line.
const MOST_RECORDS: usize = 3;
/// Bars that are shorter than this say nothing.
const SHORTEST_BARS: usize = 8;

pub fn draw(table: &Table, bars: Option<&Bars>, terminal: &Terminal) -> String {
    let widths = widths(table, terminal.columns());
    let left_out = &table.columns[widths.len()..];
    if !left_out.is_empty() && (1..=MOST_RECORDS).contains(&table.rows.len()) {
        return records(table, terminal);
    }
    // A name that is too long for its column breaks after an underscore.
    let title = |(column, width): (&Column, &usize)| match column.title.width() > *width {
        true => fill(&column.title.replace('_', "_ "), *width).replace("_ ", "_"),
        false => column.title.clone(),
    };
    let titles: Vec<String> = table.columns.iter().zip(&widths).map(title).collect();
    let rules: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
    let line = |cells: &[String], style, wraps| row(cells, &table.columns, &widths, style, wraps, terminal);
    let mut lines = vec![line(&titles, STRONG, true), line(&rules, FAINT, false)];
    let used = widths.iter().map(|width| width + GAP).sum::<usize>();
    let room = terminal.columns().saturating_sub(used);
    let bars = bars.filter(|_| room >= SHORTEST_BARS);
    for (at, row) in table.rows.iter().enumerate() {
        let text = line(&row.cells, PLAIN, table.rows.len() <= MOST_WRAPPED_ROWS);
        lines.push(match bars {
            Some(bars) => (pad_right(&text, used) + &bars.draw(at, room, terminal)).trim_end().to_owned(),
            None => text,
        });
    }
    let narrow = (!left_out.is_empty()).then(|| {
        let names = left_out.iter().map(|column| &column.title).join(", ");
        format!("No room for {}: {}.", counted(left_out.len(), "column"), cut(&names, 2 * terminal.columns()))
    });
    let notes = table.note.iter().cloned().chain(narrow).join(" ");
    if !notes.is_empty() {
        lines.push(terminal.wrap(&notes, FAINT));
    }
    lines.join("\n")
}

pub fn fits(table: &Table, terminal: &Terminal) -> bool {
    widths(table, terminal.columns()).len() == table.columns.len()
}

/// The width of each of the first columns, as many as fit.
fn widths(table: &Table, room: usize) -> Vec<usize> {
    let (mut widths, mut least, mut used) = (Vec::new(), Vec::new(), 0);
    for (at, column) in table.columns.iter().enumerate() {
        let cells = table.rows.iter().map(|row| row.cells[at].width()).max().unwrap_or_default();
        let word = column
            .title
            .split_inclusive('_')
            .flat_map(|part| part.split(' '))
            .map(str::width)
            .max()
            .unwrap_or_default()
            .min(NARROWEST_TEXT);
        let narrowest = word.max(if column.is_number { cells } else { cells.min(NARROWEST_TEXT) }).max(1);
        if used + narrowest > room && at > 0 {
            break;
        }
        used += narrowest + GAP;
        widths.push(cells.max(column.title.width()).min(room).max(narrowest));
        least.push(narrowest);
    }
    let total = widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(GAP);
    for _ in room..total {
        let widest = (0..widths.len()).filter(|&at| widths[at] > least[at]).max_by_key(|&at| widths[at]);
        widest.into_iter().for_each(|at| widths[at] -= 1);
    }
    widths
}

fn row(
    cells: &[String],
    columns: &[Column],
    widths: &[usize],
    style: Style,
    wraps: bool,
    terminal: &Terminal,
) -> String {
    let fitted = |(cell, width): (&String, &usize)| match wraps && (cell.width() > *width || cell.contains('\n')) {
        true => fill(cell, *width).lines().map(str::to_owned).collect(),
        false => vec![cut(cell, *width)],
    };
    let cells: Vec<Vec<String>> = cells.iter().zip(widths).map(fitted).collect();
    let line = |at: usize| {
        let mut padded = cells.iter().zip(columns).zip(widths).map(|((lines, column), width)| {
            let pad = if column.is_number { pad_left } else { pad_right };
            pad(lines.get(at).map_or("", String::as_str), *width)
        });
        terminal.paint(padded.join(&" ".repeat(GAP)).trim_end(), style)
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or_default()).map(line).join("\n")
}

fn records(table: &Table, terminal: &Terminal) -> String {
    let widest = table.columns.iter().map(|column| column.title.width()).max().unwrap_or_default();
    let width = widest.min(terminal.columns() / 2);
    let field = |(column, cell): (&Column, &String)| {
        let title = terminal.paint(&pad_right(&cut(&column.title, width), width + GAP), FAINT);
        hang(&title, &fill(cell, terminal.columns() - width - GAP))
    };
    let records = table.rows.iter().map(|row| table.columns.iter().zip(&row.cells).map(field).join("\n"));
    records.chain(table.note.iter().map(|note| terminal.wrap(note, FAINT))).join("\n\n")
}
