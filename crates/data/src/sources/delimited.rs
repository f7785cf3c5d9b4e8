//! CSV, TSV and their like.

use std::sync::Arc;

use super::dialect::{Dialect, NO_SEPARATOR};
use super::inputs::Input;
use super::text::{Text, count_lines};
use crate::load::{BLOCK_BYTES, Block, Grid, Part, Piece, Position, Row};
use crate::{Error, Result, limits};

/// A block is cut only with this much text after it, so that the last one holds the table's end and any footnotes.
const TAIL_BYTES: usize = 32 << 10;
const BYTES_SNIFFED: usize = 64 << 10;

pub(super) struct Delimited<'a>(pub &'a Input);

impl Part for Delimited<'_> {
    fn label(&self) -> String {
        self.0.label.clone()
    }

    fn row_word(&self) -> &'static str {
        "line"
    }

    fn read(&mut self, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
        let mut chunks = Chunks::open(self.0)?;
        let mut chunk = chunks.next()?;
        let mut first = chunk.split()?;
        let Some(mut grid) = Grid::new(&mut first)? else { return Ok(()) };
        if !grid.has_header() && is_one_column_of_decimals(&first) {
            (chunks.dialect.separator, chunk.dialect.separator) = (NO_SEPARATOR, NO_SEPARATOR);
            first = chunk.split()?;
            grid = Grid::new(&mut first)?.unwrap_or(grid);
        }
        let (grid, mut position) = (Arc::new(grid), chunk.position);
        let first = grid.trim(first, position)?;
        let mut goes_on = take(Box::new(|| Ok(first)));
        while goes_on && position == Position::Within {
            let (chunk, grid) = (chunks.next()?, grid.clone());
            position = chunk.position;
            goes_on = take(Box::new(move || grid.trim(chunk.split()?, chunk.position)));
        }
        Ok(())
    }
}

/// With one name directly above them, `1,5` and `2,5` are decimals, and not two columns under a title.
fn is_one_column_of_decimals(block: &Block) -> bool {
    let [name, rows @ ..] = &block.rows[..] else { return false };
    let is_number =
        |row: &Row| row.width() <= 2 && block.filled(row).all(|(_, cell)| !cell.text().contains(char::is_alphabetic));
    block.separator == Some(b',')
        && name.width() == 1
        && rows.first().is_some_and(|row| row.width() > 0)
        && rows.iter().all(is_number)
}

/// Cuts a file between rows, so that the pieces can be split on all cores.
struct Chunks {
    text: Text,
    dialect: Dialect,
    next_line: u64,
}

struct Chunk {
    text: Vec<u8>,
    dialect: Dialect,
    has_quotes: bool,
    first_line: u64,
    position: Position,
    notes: Vec<String>,
}

impl Chunks {
    fn open(input: &Input) -> Result<Self> {
        let mut text = Text::open(&input.path)?;
        let start = &text.buffer[..text.buffer.len().min(BYTES_SNIFFED)];
        let opening = start.trim_ascii_start().iter().take(16).map(u8::to_ascii_lowercase).collect::<Vec<_>>();
        if [&b"<!doctype"[..], b"<html", b"<?xml", b"<table"].iter().any(|markup| opening.starts_with(markup)) {
            return Err(Error::Source(
                "it is a web page or XML, not a table. Open it and save it as CSV or xlsx.".into(),
            ));
        }
        if let [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] = *start {
            text.take("sep=;".len());
            text.notes.push(format!("took the separator {:?} from the first line", char::from(separator)));
            return Ok(Self { text, dialect: Dialect { separator, has_backslashes: false }, next_line: 1 });
        }
        let dialect = Dialect::sniff(start, input.extension != "csv");
        text.notes.extend(dialect.has_backslashes.then(|| "read a backslash inside quotes as an escape".into()));
        Ok(Self { text, dialect, next_line: 1 })
    }

    fn next(&mut self) -> Result<Chunk> {
        let mut wanted = BLOCK_BYTES + TAIL_BYTES;
        let cut = loop {
            self.text.fill(wanted)?;
            let (length, is_exhausted) = (self.text.buffer.len(), self.text.is_exhausted);
            let is_too_long = length > limits::CELL_BYTES + BLOCK_BYTES;
            let from = if is_exhausted && length < BLOCK_BYTES + TAIL_BYTES { length } else { BLOCK_BYTES };
            let cut = self.dialect.cut(&mut self.text.buffer, from, is_exhausted || is_too_long);
            if cut.at.is_some()
                || cut.stray_quote.is_some() && !self.dialect.may_be_unquoted()
                || is_exhausted && !is_too_long
            {
                break cut;
            }
            if is_too_long {
                return Err(limits::too_long(&format!(
                    "line {}",
                    self.next_line + count_lines(&self.text.buffer[..from])
                )));
            }
            wanted = (2 * length).min(limits::CELL_BYTES + 2 * BLOCK_BYTES);
        };
        if let Some(quote) = cut.stray_quote.filter(|_| !self.dialect.may_be_unquoted()) {
            return Err(Error::Source(format!(
                "the quote that opens a value on line {} is never closed. The file may be cut off; if not, close or remove that quote.",
                self.next_line + count_lines(&self.text.buffer[..quote])
            )));
        }
        let text = self.text.take(cut.at.unwrap_or(self.text.buffer.len()));
        let position = match text.last() {
            _ if !self.text.is_exhausted || !self.text.buffer.is_empty() => Position::Within,
            Some(b'\n' | b'\r') => Position::Last,
            _ => Position::Unterminated,
        };
        let first_line = self.next_line;
        self.next_line += count_lines(&text);
        let notes = std::mem::take(&mut self.text.notes);
        Ok(Chunk { text, dialect: self.dialect, has_quotes: cut.stray_quote.is_none(), first_line, position, notes })
    }
}

impl Chunk {
    fn split(&self) -> Result<Block> {
        let mut block = Block::with_capacity(self.text.len());
        (block.separator, block.notes) = (Some(self.dialect.separator), self.notes.clone());
        let (mut reader, mut record) = (self.dialect.reader(&self.text, self.has_quotes), csv::StringRecord::new());
        loop {
            // The reader passes over blank lines, and the line feed of a Windows line end, without a word.
            let (byte, line) = (reader.position().byte() as usize, reader.position().line());
            let gap = self.text[byte..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
            let line_feeds = gap.filter(|byte| **byte == b'\n').count() as u64;
            let line = self.first_line + line - 1 + line_feeds;
            if !reader.read_record(&mut record).map_err(|cause| Error::Source(format!("line {line}: {cause}")))? {
                return Ok(block);
            }
            if line_feeds > u64::from(byte > 0 && self.text[byte - 1] == b'\r') {
                block.end_row(line - 1);
            }
            if record.len() > limits::COLUMNS {
                limits::check_columns(
                    record
                        .iter()
                        .collect::<Vec<_>>()
                        .iter()
                        .rposition(|field| !field.is_empty())
                        .map_or(0, |last| last + 1),
                )?;
                record.truncate(limits::COLUMNS);
            }
            block.push_record(&record);
            block.end_row(line);
        }
    }
}
