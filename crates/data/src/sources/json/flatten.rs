//! From records to rows.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::value::RawValue;

use super::{Fields, invalid};
use crate::load::{BLOCK_BYTES, Block, headings};
use crate::typing::{Cell, Heading};
use crate::{Error, Result, limits};

/// The column of a record that is a bare value.
const VALUE: &str = "value";

/// The column of each field of one file. Its blocks share this, or fields whose names differ only in case would change
/// places with the order in which a block meets them.
#[derive(Clone, Default)]
pub(super) struct Columns(Arc<Mutex<Named>>);

#[derive(Default)]
struct Named {
    headings: HashMap<String, Heading>,
    notes: Vec<String>,
}

impl Columns {
    fn of(&self, fields: &[String], notes: &mut Vec<String>) -> Result<Arc<[Heading]>> {
        let named = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // In a fixed order, lower case first, so that the files of a pattern agree too.
        let new = fields.iter().filter(|field| !named.headings.contains_key(*field)).sorted().rev().collect_vec();
        if !new.is_empty() {
            let known = named.headings.len();
            limits::check_columns(known + new.len())?;
            let names = named.headings.values().map(|heading| &heading.name).chain(new.iter().copied());
            let all = headings(&names.cloned().collect_vec(), &mut named.notes);
            named.headings.extend(new.into_iter().cloned().zip(all.into_iter().skip(known)));
        }
        notes.extend_from_slice(&named.notes);
        Ok(fields.iter().map(|field| named.headings[field].clone()).collect())
    }
}

/// Each record comes with its number.
pub(super) fn flatten<'a>(
    records: impl Iterator<Item = (u64, &'a str)>,
    columns: &Columns,
    mut notes: Vec<String>,
) -> Result<Block> {
    let mut rows = Flattener { block: Block::with_capacity(BLOCK_BYTES), ..Flattener::default() };
    for (number, record) in records {
        let outcome = if record.starts_with('{') {
            rows.object(record, 1)
        } else {
            rows.path.push_str(VALUE);
            serde_json::from_str::<&RawValue>(record).map_err(invalid).and_then(|value| rows.value(value.get(), 1))
        };
        outcome.map_err(|error| {
            Error::Source(format!("record {number}: {error}").replace(" at line 1 column", " at column"))
        })?;
        rows.path.clear();
        rows.next_column = 0;
        rows.block.end_row(number);
        limits::check_cells(rows.block.rows.len(), rows.names.len())?;
    }
    notes.extend(rows.has_lists.then(|| "kept lists as JSON text".into()));
    rows.block.headings = columns.of(&rows.names, &mut notes)?;
    rows.block.notes = notes;
    Ok(rows.block)
}

#[derive(Default)]
struct Flattener {
    block: Block,
    names: Vec<String>,
    has_lists: bool,
    columns: HashMap<String, usize>,
    /// The name of the field being read.
    path: String,
    /// Records mostly list their fields in one order, so this column is tried before the map.
    next_column: usize,
}

impl Flattener {
    fn object(&mut self, text: &str, depth: usize) -> Result<()> {
        if depth > limits::JSON_DEPTH {
            return Err(Error::Source(format!(
                "its objects nest more than {} deep, which is the limit. Flatten them.",
                limits::JSON_DEPTH
            )));
        }
        let parent = self.path.len();
        for (name, value) in Fields::of(text).map_err(invalid)?.0 {
            self.path.extend([if depth > 1 { "." } else { "" }, &name.0]);
            self.value(value.get(), depth)?;
            self.path.truncate(parent);
        }
        Ok(())
    }

    fn value(&mut self, text: &str, depth: usize) -> Result<()> {
        if text.starts_with('{') {
            return self.object(text, depth + 1);
        }
        if text.len() > limits::CELL_BYTES {
            return Err(limits::too_long(&format!("\"{}\"", self.path)));
        }
        let owned: String;
        let cell = match text.as_bytes()[0] {
            b'n' => Cell::Empty,
            b'"' if !text.contains('\\') => Cell::Text(&text[1..text.len() - 1]),
            b'"' => {
                owned = serde_json::from_str(text).map_err(invalid)?;
                Cell::Text(&owned)
            }
            b'[' => {
                self.has_lists = true;
                // Writing it again takes out its spaces, and would round a number that 64 bits cannot hold.
                let has_long_number = text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 18);
                let list = serde_json::from_str::<serde_json::Value>(text).ok().filter(|_| !has_long_number);
                owned = list.map_or_else(|| text.to_owned(), |list| list.to_string());
                Cell::Text(&owned)
            }
            b't' | b'f' => Cell::Text(text),
            _ if text.contains(['.', 'e', 'E']) => text.parse().map_or(Cell::Text(text), Cell::Float),
            _ => text.parse().map_or(Cell::Text(text), Cell::Int),
        };
        let column = self.column()?;
        self.block.put(column, cell);
        Ok(())
    }

    fn column(&mut self) -> Result<usize> {
        let expected = Some(self.next_column).filter(|next| self.names.get(*next) == Some(&self.path));
        let column = expected.or_else(|| self.columns.get(&self.path).copied()).unwrap_or(self.names.len());
        if column == self.names.len() {
            limits::check_columns(column + 1)?;
            self.columns.insert(self.path.clone(), column);
            self.names.push(self.path.clone());
        }
        self.next_column = column + 1;
        Ok(column)
    }
}
