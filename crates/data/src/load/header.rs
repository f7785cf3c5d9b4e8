//! Finds the header among the first rows of a sheet or a delimited file.

use foldhash::HashSet;
use itertools::Itertools;

use super::block::Block;
use crate::typing::{Heading, Shape, is_unit};
use crate::wording::{counted, excerpt, listed};
use crate::{Result, limits};

/// The header is looked for in this many rows, and judged by as many below it.
const ROWS_SEARCHED: usize = 40;
pub(crate) const YEARS: std::ops::RangeInclusive<i64> = 1800..=2100;

pub(crate) struct Header {
    pub headings: Vec<Heading>,
    /// The cells of the header's row, by which a repeat of it is known. Empty if there is no header.
    pub cells: Vec<String>,
    /// The number of the last row that is not data.
    pub ends_at: u64,
    pub notes: Vec<String>,
}

/// A row that is not empty.
struct Line {
    number: u64,
    cells: Vec<String>,
    shapes: Vec<Shape>,
    filled: usize,
}

impl Header {
    /// None if the block has no value at all.
    pub fn find(block: &Block) -> Result<Option<Self>> {
        let rows = block.rows.iter().filter(|row| !block.is_blank(row)).take(2 * ROWS_SEARCHED);
        let lines: Vec<Line> = rows
            .map(|row| {
                limits::check_columns(block.filled(row).last().map_or(0, |(column, _)| column + 1))?;
                let cells = (0..row.width().min(limits::COLUMNS)).map(|column| block.cell(row, column));
                let (cells, shapes) = cells.map(|cell| (cell.text().into_owned(), cell.shape())).unzip();
                Ok(Line { number: row.number, cells, shapes, filled: block.count_filled(row) })
            })
            .collect::<Result<_>>()?;
        Ok((!lines.is_empty()).then(|| Self::among(&lines)))
    }

    fn among(lines: &[Line]) -> Self {
        let at = header_line(lines);
        let (line, below) = (&lines[at], &lines[at + 1..]);
        let mut header =
            Self { headings: Vec::new(), cells: line.cells.clone(), ends_at: line.number, notes: Vec::new() };
        let (mut names, mut units, mut titles) = (line.cells.clone(), Vec::new(), &lines[..at]);
        if line.is_data(below) {
            names = (1..=line.cells.len()).map(numbered).collect();
            (header.cells, header.ends_at) = (Vec::new(), line.number - 1);
            header.notes.push("found no header, so the columns are named column_1, column_2 and so on".into());
        } else if let Some((next, rest)) = below.split_first().filter(|(next, rest)| next.continues(line, rest)) {
            header.ends_at = next.number;
            if next.cells.iter().enumerate().any(|(column, cell)| !cell.is_empty() && line.cell(column).is_empty()) {
                names = joined(line, next, rest);
                header.notes.push("joined the two rows of the header".into());
            } else {
                units = next.cells.iter().map(|cell| bare_unit(cell).to_owned()).collect();
                header.notes.push("read the row below the header as units".into());
            }
        } else if let Some((groups, above)) = titles.split_last().filter(|(groups, _)| groups.completes(line)) {
            (names, titles) = (joined(groups, line, below), above);
            header.notes.push("joined the two rows of the header".into());
        }
        if let Some(first) = titles.first() {
            let text = excerpt(&first.cells.join(" "));
            header.notes.insert(
                0,
                format!("skipped {} above the table, starting {text}", counted(titles.len() as u64, "line")),
            );
        }
        header.headings = headings(&names, &mut header.notes);
        header.headings.iter_mut().zip(units).for_each(|(heading, unit)| heading.unit = unit);
        header
    }
}

/// The first line that is about as full as the table's rows, unless a fuller line of names follows it.
fn header_line(lines: &[Line]) -> usize {
    let widths = lines.iter().map(|line| line.filled).filter(|filled| *filled > 1).sorted().collect_vec();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(1);
    let first = lines.iter().position(|line| line.filled * 2 > usual && !line.is_remark()).unwrap_or(0);
    let is_stray = widths.len() * 2 < lines.len() - first && lines[first].has_values();
    let first = if is_stray || first >= ROWS_SEARCHED { 0 } else { first };
    let later = (first + 1..lines.len().min(ROWS_SEARCHED)).find(|at| {
        let (line, above) = (&lines[*at], &lines[..*at]);
        let after_gap = line.number > above[*at - 1].number + 1;
        let is_preamble = |other: &Line| {
            other.filled < line.filled
                || other.is_remark()
                || (after_gap && (other.filled == 1 || lines[first].has_values()))
        };
        line.heads(&lines[at + 1..]) && above.iter().all(is_preamble) && !lines[first].heads_rows(&above[first + 1..])
    });
    let is_sparse_header =
        |above: &Line| above.filled > 1 && !above.has_values() && above.number + 1 == lines[first].number;
    match later {
        Some(at) => at,
        None if first > 0 && lines[first].is_data(&lines[first + 1..]) && is_sparse_header(&lines[first - 1]) => {
            first - 1
        }
        None => first,
    }
}

/// What most of a column's cells are, where that is not words.
fn column_shape(lines: &[Line], column: usize) -> Option<Shape> {
    let shapes =
        lines.iter().take(ROWS_SEARCHED).map(|line| line.shape(column)).filter(|shape| *shape != Shape::Missing);
    let shapes = shapes.collect_vec();
    [Shape::Number, Shape::Other]
        .into_iter()
        .find(|shape| shapes.iter().filter(|other| *other == shape).count() * 2 > shapes.len())
}

impl Line {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn shape(&self, column: usize) -> Shape {
        self.shapes.get(column).copied().unwrap_or(Shape::Missing)
    }

    fn values(&self) -> impl Iterator<Item = usize> {
        self.shapes.iter().positions(|shape| matches!(shape, Shape::Number | Shape::Other))
    }

    /// It has numbers or dates, and they are not a run of years or positions that could name columns.
    fn has_values(&self) -> bool {
        let numbers: Option<Vec<i64>> = self.values().map(|column| self.cell(column).parse().ok()).collect();
        let Some(numbers) = numbers else { return true };
        let is_ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let are_years = numbers.len() > 1 && is_ordered && numbers.iter().all(|year| YEARS.contains(year));
        let are_positions = numbers.len() > 3 && (numbers[0]..).zip(&numbers).all(|(a, b)| a == *b) && numbers[0] <= 1;
        !(numbers.is_empty() || are_years || are_positions)
    }

    /// One of its cells is not of the kind that the cells below it are.
    fn stands_out(&self, below: &[Line]) -> bool {
        (0..self.cells.len()).any(|column| {
            self.shape(column) != Shape::Missing
                && column_shape(below, column).is_some_and(|shape| shape != self.shape(column))
        })
    }

    fn heads(&self, below: &[Line]) -> bool {
        !self.has_values() && (self.stands_out(below) || self.values().next().is_some())
    }

    /// It is the header of these very rows, which are then no preamble.
    fn heads_rows(&self, rows: &[Line]) -> bool {
        rows.len() > 2 && self.filled > 2 && self.heads(rows)
    }

    fn is_data(&self, below: &[Line]) -> bool {
        let is_year = |line: &Line, column| line.cell(column).parse().is_ok_and(|year| YEARS.contains(&year));
        let names_a_year = |column| is_year(self, column) && !below.iter().any(|line| is_year(line, column));
        let is_mistyped = self.values().all(|column| column_shape(below, column).is_none());
        self.has_values() && !self.stands_out(below) && !self.values().all(names_a_year) && !is_mistyped
    }

    /// `# Exported by`, or `Account:` with its value beside it.
    fn is_remark(&self) -> bool {
        let is_comment = self.cell(0).starts_with("# ") && self.cell(0).contains(':');
        is_comment || (self.filled <= 2 && self.cell(0).ends_with(':') && !self.cell(1).ends_with(':'))
    }

    /// It is the second row of `header`: it has only units or names, over columns of numbers or dates.
    fn continues(&self, header: &Line, below: &[Line]) -> bool {
        let own = (0..self.cells.len())
            .filter(|column| self.shape(*column) != Shape::Missing && self.cell(*column) != header.cell(*column));
        let own = own.collect_vec();
        let is_label = |column: &usize| {
            let cell = self.cell(*column);
            column_shape(below, *column).is_some() || is_unit(cell) || bare_unit(cell) != cell
        };
        let is_plain_case = own.len() > 1 || own.iter().any(|column| is_unit(bare_unit(self.cell(*column))));
        is_plain_case && !self.has_values() && own.iter().all(is_label) && self.heads(below)
    }

    /// It names groups of the columns of `header`, whose own names are blank or repeat without it.
    fn completes(&self, header: &Line) -> bool {
        let names = header.cells.iter().filter(|name| !name.is_empty());
        // A name that is merged over both rows stands in the upper one, or in both.
        let spans_both =
            |column: usize| !self.cell(column).is_empty() && ["", self.cell(column)].contains(&header.cell(column));
        self.number + 1 == header.number
            && self.filled > 1
            && ((0..self.cells.len()).any(spans_both) || !names.into_iter().all_unique())
    }
}

fn bare_unit(cell: &str) -> &str {
    if cell == "-" { "" } else { cell.trim_matches(['(', ')', '[', ']']) }
}

/// Each lower name after the name of its group, which holds until the next one, as a merged cell does.
fn joined(groups: &Line, lower: &Line, below: &[Line]) -> Vec<String> {
    let mut group = "";
    let name = |column: usize| {
        let (own, name) = (groups.cell(column), lower.cell(column));
        if name.is_empty() || name == own {
            group = "";
            return own.to_owned();
        }
        if !own.is_empty() {
            group = own;
        }
        format!("{group} {name}").trim().to_owned()
    };
    let width = below.iter().take(1).chain([groups, lower]).map(|line| line.cells.len()).max();
    (0..width.unwrap_or(0)).map(name).collect()
}

pub(super) fn numbered(position: usize) -> String {
    format!("column_{position}")
}

/// Headings whose names are on one line and differ in more than case, as the engine needs them to.
pub(crate) fn headings(names: &[String], notes: &mut Vec<String>) -> Vec<Heading> {
    let tidy =
        names.iter().map(|name| name.split(char::is_control).map(str::trim).filter(|part| !part.is_empty()).join(" "));
    let tidy = tidy.collect_vec();
    let reserved: HashSet<String> = tidy.iter().map(|name| name.to_lowercase()).collect();
    let (mut taken, mut renamed) = (HashSet::default(), Vec::new());
    let heading = |(at, name): (usize, &String)| {
        if !name.is_empty() && taken.insert(name.to_lowercase()) {
            return Heading::named(name);
        }
        let stem = if name.is_empty() { numbered(at + 1) } else { name.clone() };
        let choices = std::iter::once(stem.clone()).chain((2..).map(|count| format!("{stem}_{count}")));
        let mut free =
            choices.filter(|choice| !reserved.contains(&choice.to_lowercase()) && taken.insert(choice.to_lowercase()));
        let chosen = free.next().unwrap_or_default();
        renamed.extend((!name.is_empty()).then(|| chosen.clone()));
        Heading { is_unnamed: name.is_empty(), ..Heading::named(chosen) }
    };
    let headings = tidy.iter().enumerate().map(heading).collect();
    if !renamed.is_empty() {
        notes.push(format!("told repeated column names apart as {}", listed(&renamed)));
    }
    headings
}
