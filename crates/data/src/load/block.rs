//! A few thousand rows as a reader split them, before they have types.

use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::typing::{Cell, Heading};

/// Blocks of about this size stay in the processor's cache, and a file of a megabyte still uses several cores.
pub(crate) const BLOCK_BYTES: usize = 256 << 10;
/// What a cell is taken to weigh where it has no text.
const CELL_BYTES: usize = 8;
const TAIL_ROWS: usize = 25;

#[derive(Default)]
pub(crate) struct Block {
    pub headings: Arc<[Heading]>,
    pub rows: Vec<Row>,
    /// The field separator of delimited text.
    pub separator: Option<u8>,
    /// Decisions that the reader made, each in the words of a note.
    pub notes: Vec<String>,
    pub counts: Counts,
    text: String,
    slots: Vec<Slot>,
    row_start: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    /// Its line in a file, or its number in a sheet or table, from 1.
    pub number: u64,
    /// It may be the total of the rows above it.
    pub is_suspect: bool,
    start: usize,
    end: usize,
}

impl Row {
    /// How many cells it has, empty ones included.
    pub fn width(&self) -> usize {
        self.end - self.start
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub trimmed_cells: u64,
    pub empty_rows: u64,
    pub short_rows: u64,
    pub repeated_headers: u64,
}

#[derive(Clone, Copy)]
enum Slot {
    Empty,
    Text { start: u32, end: u32 },
    Int(i64),
    Float(f64),
}

impl Block {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            text: String::with_capacity(bytes),
            slots: Vec::with_capacity(2 * bytes / CELL_BYTES),
            ..Self::default()
        }
    }

    pub fn is_full(&self) -> bool {
        self.text.len() + self.slots.len() * CELL_BYTES >= 2 * BLOCK_BYTES
    }

    /// Adds a cell to the open row as it is.
    pub fn push(&mut self, cell: Cell<'_>) {
        let slot = self.store(cell);
        self.slots.push(slot);
    }

    /// Sets a cell of the open row, with its text trimmed and its accents composed.
    pub fn put(&mut self, column: usize, cell: Cell<'_>) {
        let slot = match cell {
            Cell::Text(text) => self.store_tidied(text),
            other => self.store(other),
        };
        let at = self.row_start + column;
        if self.slots.len() <= at {
            self.slots.resize(at + 1, Slot::Empty);
        }
        self.slots[at] = slot;
    }

    /// Adds the fields of a record as [`Self::put`] would, but copies all of their text at once.
    pub fn push_record(&mut self, record: &csv::StringRecord) {
        let (text, first_slot, mut end) = (record.as_slice(), self.slots.len(), self.text.len() as u32);
        self.text.push_str(text);
        self.slots.extend(record.as_byte_record().iter().map(|field| {
            let start = end;
            end += field.len() as u32;
            if start == end { Slot::Empty } else { Slot::Text { start, end } }
        }));
        // Most rows have no space and no accent, which one pass over their bytes shows.
        if text.bytes().fold(true, |is_plain, byte| is_plain & byte.is_ascii_graphic()) {
            return;
        }
        let is_ascii = text.is_ascii();
        for (at, field) in (first_slot..).zip(record) {
            let is_tidy = matches!(field.as_bytes(), [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~']);
            if !(is_tidy && (is_ascii || field.is_ascii())) {
                self.slots[at] = self.store_tidied(field);
            }
        }
    }

    pub fn end_row(&mut self, number: u64) {
        self.rows.push(Row { number, is_suspect: false, start: self.row_start, end: self.slots.len() });
        self.row_start = self.slots.len();
    }

    /// Frees the cells, which no one may read from here on. The rows can still be counted.
    pub fn drop_cells(&mut self) {
        (self.text, self.slots) = Default::default();
    }

    /// Moves the last rows to a new block. If the table ends there, its totals and footnotes are then seen together
    /// with the rows above them.
    pub fn split_off_tail(&mut self) -> Self {
        let mut tail = Self::with_capacity(BLOCK_BYTES);
        for row in self.rows.split_off(self.rows.len() - TAIL_ROWS.min(self.rows.len() / 2)) {
            (0..row.width()).for_each(|column| tail.push(self.cell(&row, column)));
            tail.end_row(row.number);
        }
        tail
    }

    #[inline]
    pub fn cell(&self, row: &Row, column: usize) -> Cell<'_> {
        match self.slots[row.start..row.end].get(column) {
            None | Some(Slot::Empty) => Cell::Empty,
            Some(Slot::Text { start, end }) => Cell::Text(&self.text[*start as usize..*end as usize]),
            Some(Slot::Int(n)) => Cell::Int(*n),
            Some(Slot::Float(x)) => Cell::Float(*x),
        }
    }

    /// The cells of a row that are not empty, each with its column.
    pub fn filled<'a>(&'a self, row: &Row) -> impl Iterator<Item = (usize, Cell<'a>)> + use<'a> {
        let row = *row;
        (0..row.width()).map(move |column| (column, self.cell(&row, column))).filter(|(_, cell)| !cell.is_empty())
    }

    /// It is empty, or only a dash or a line drawn across the table, as in Markdown and a database's console.
    pub fn is_blank(&self, row: &Row) -> bool {
        let is_rule = |text: &str| {
            text.bytes().all(|byte| b"-=+:".contains(&byte))
                && text.contains(['-', '='])
                && (text.len() > 2 || self.count_filled(row) == 1)
        };
        self.filled(row).all(|(_, cell)| matches!(cell, Cell::Text(text) if is_rule(text)))
    }

    pub fn holds(&self, text: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), text.as_bytes()).is_some()
    }

    pub fn count_filled(&self, row: &Row) -> usize {
        self.slots[row.start..row.end].iter().filter(|slot| !matches!(slot, Slot::Empty)).count()
    }

    fn store(&mut self, cell: Cell<'_>) -> Slot {
        match cell {
            Cell::Empty => Slot::Empty,
            Cell::Int(n) => Slot::Int(n),
            Cell::Float(x) => Slot::Float(x),
            Cell::Text(text) => {
                let start = self.text.len() as u32;
                self.text.push_str(text);
                Slot::Text { start, end: self.text.len() as u32 }
            }
        }
    }

    fn store_tidied(&mut self, text: &str) -> Slot {
        let trimmed = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}'));
        if trimmed.is_empty() {
            return Slot::Empty;
        }
        self.counts.trimmed_cells += u64::from(trimmed.len() < text.len());
        if trimmed.is_ascii() || is_nfc(trimmed) {
            self.store(Cell::Text(trimmed))
        } else {
            self.store(Cell::Text(&trimmed.nfc().collect::<String>()))
        }
    }
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        self.trimmed_cells += other.trimmed_cells;
        self.empty_rows += other.empty_rows;
        self.short_rows += other.short_rows;
        self.repeated_headers += other.repeated_headers;
    }
}
