//! Cuts the blocks of a sheet or a delimited file down to the rows of its table.

use std::sync::Arc;

use super::block::{Block, Row};
use super::header::{Header, numbered};
use super::totals;
use crate::typing::{Cell, Heading, Shape};
use crate::wording::{counted, excerpt};
use crate::{Error, Result, limits};

/// More lone cells than this at the end of a table are rows of it.
const MOST_FOOTNOTES: usize = 20;
const FOOTNOTE_STARTS: [&str; 12] = [
    "source:",
    "sources:",
    "note:",
    "notes:",
    "generated ",
    "exported ",
    "printed ",
    "copyright",
    "©",
    "* ",
    "# ",
    "```",
];

/// Where a block stands in its sheet or file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Within,
    Last,
    /// Last, and with no line end after its last row.
    Unterminated,
}

pub(crate) struct Grid {
    header: Header,
    headings: Arc<[Heading]>,
}

impl Grid {
    /// None if the first block has no value at all.
    pub fn new(first: &mut Block) -> Result<Option<Self>> {
        let Some(mut header) = Header::find(first)? else { return Ok(None) };
        first.notes.append(&mut header.notes);
        Ok(Some(Self { headings: std::mem::take(&mut header.headings).into(), header }))
    }

    pub fn has_header(&self) -> bool {
        !self.header.cells.is_empty()
    }

    pub fn trim(&self, mut block: Block, position: Position) -> Result<Block> {
        let mut rows = std::mem::take(&mut block.rows);
        rows.retain(|row| {
            let is_below = row.number > self.header.ends_at;
            let (is_empty, is_repeat) = (block.is_blank(row), is_below && self.repeats_header(&block, row));
            block.counts.empty_rows += u64::from(is_below && is_empty);
            block.counts.repeated_headers += u64::from(is_repeat);
            is_below && !is_empty && !is_repeat
        });
        block.rows = rows;
        if position != Position::Within {
            self.drop_footnotes(&mut block);
        }
        totals::mark_suspects(&mut block, position != Position::Within);
        block.headings = self.headings.clone();
        match block.separator {
            Some(separator) if self.has_header() => self.check_widths(&mut block, separator, position)?,
            _ => self.widen(&mut block)?,
        }
        Ok(block)
    }

    fn repeats_header(&self, block: &Block, row: &Row) -> bool {
        let mut names = self.header.cells.iter().enumerate();
        names.len() > 1
            && names.all(|(column, name)| match block.cell(row, column) {
                Cell::Text(text) => text == name,
                other => other.text() == *name,
            })
    }

    /// Leaves out lone cells below the table, from the first that cannot be a row of it.
    fn drop_footnotes(&self, block: &mut Block) {
        let lone = block.rows.iter().rev().take_while(|row| block.count_filled(row) == 1).count();
        if lone > MOST_FOOTNOTES || lone == block.rows.len() {
            return;
        }
        let is_footnote = |at: &usize| {
            let (row, above) = (&block.rows[*at], &block.rows[at - 1]);
            let Some((column, cell @ Cell::Text(text))) = block.filled(row).next() else { return false };
            let is_set_apart = row.number > above.number + 1 && (text.contains(':') || text.split(' ').count() > 3);
            let is_row_count = text.starts_with('(') && text.contains(" row");
            let is_out_of_place = matches!(block.cell(above, column).shape(), Shape::Number | Shape::Other)
                && block.filled(above).next().is_some_and(|(first, _)| first == column)
                && text.contains(' ');
            let lower = text.to_lowercase();
            cell.shape() == Shape::Word
                && (is_set_apart
                    || is_row_count
                    || is_out_of_place
                    || FOOTNOTE_STARTS.iter().any(|start| lower.starts_with(start)))
        };
        if let Some(first) = (block.rows.len() - lone..block.rows.len()).find(is_footnote) {
            let text = block.filled(&block.rows[first]).map(|(_, cell)| excerpt(&cell.text())).collect::<String>();
            let lines = counted((block.rows.len() - first) as u64, "line");
            block.notes.push(format!("skipped {lines} below the table, starting {text}"));
            block.rows.truncate(first);
        }
    }

    /// In text, a value beyond the header means that a separator inside a cell has pushed the others along.
    fn check_widths(&self, block: &mut Block, separator: u8, position: Position) -> Result<()> {
        let width = self.headings.len();
        let overflows = |row: &&Row| row.width() > width && block.filled(row).any(|(column, _)| column >= width);
        if let Some(row) = block.rows.iter().find(overflows) {
            return Err(Error::Source(format!(
                "line {} has {} fields, but the header has {width}. Put quotes around any value that holds {:?}.",
                row.number,
                row.width(),
                char::from(separator)
            )));
        }
        let named = self.headings.iter().rposition(|heading| !heading.is_unnamed).map_or(0, |last| last + 1);
        let is_short = |row: &&Row| row.width() < named && !row.is_suspect;
        block.counts.short_rows = block.rows.iter().filter(is_short).count() as u64;
        let is_cut_off = position == Position::Unterminated && block.counts.short_rows == 1;
        match block.rows.last().filter(is_short) {
            Some(row) if is_cut_off => Err(Error::Source(format!(
                "it ends in the middle of line {}, after {} of {named} fields, so it looks cut off. Export or copy it \
                 again, or if it is whole, end that line.",
                row.number,
                row.width()
            ))),
            _ => Ok(()),
        }
    }

    /// In a sheet, a value beyond the header is in a column with no name.
    fn widen(&self, block: &mut Block) -> Result<()> {
        let width = block.rows.iter().map(Row::width).max().unwrap_or(0);
        if width > self.headings.len() {
            limits::check_columns(width)?;
            let more =
                (self.headings.len()..width).map(|at| Heading { is_unnamed: true, ..Heading::named(numbered(at + 1)) });
            block.headings = self.headings.iter().cloned().chain(more).collect();
        }
        Ok(())
    }
}
