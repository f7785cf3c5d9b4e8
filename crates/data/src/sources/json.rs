//! JSON and JSON Lines. Each record is a row, and a nested object's fields are columns with dots in their names.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use regex::Regex;
use serde::Deserialize;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::inputs::Input;
use super::text::{Text, count_lines};
use crate::load::{BLOCK_BYTES, Block, Part, Piece, headings};
use crate::typing::Cell;
use crate::wording::listed;
use crate::{Error, Result, limits};

/// The column of a record that is a bare value.
const VALUE: &str = "value";
/// Records are looked for this many objects deep in a wrapper, such as an API's `{"result": {"items": [...]}}`.
const WRAPPER_DEPTH: usize = 3;

pub(super) struct Json<'a> {
    input: &'a Input,
    /// Kept between passes.
    document: Option<Arc<Document>>,
}

/// Text, and where each record is in it.
struct Document {
    text: String,
    records: Vec<Range<usize>>,
    notes: Vec<String>,
}

impl<'a> Json<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, document: None }
    }
}

impl Part for Json<'_> {
    fn label(&self) -> String {
        self.input.label.clone()
    }

    fn row_word(&self) -> &'static str {
        "record"
    }

    fn read(&mut self, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
        let document = match &self.document {
            Some(document) => document,
            None => {
                let text = Text::open(&self.input.path)?;
                if has_a_record_a_line(&text.buffer, &self.input.extension) {
                    return read_lines(text, take);
                }
                self.document.insert(Arc::new(Document::read(text)?))
            }
        };
        let mut first = 0;
        while let Some(start) = document.records.get(first).map(|record| record.start) {
            let count = document.records[first..].partition_point(|record| record.start < start + BLOCK_BYTES);
            let document = document.clone();
            let split = move || {
                let records =
                    document.records[first..first + count].iter().map(|record| &document.text[record.clone()]);
                flatten((first as u64 + 1..).zip(records), document.notes.clone())
            };
            if !take(Box::new(split)) {
                break;
            }
            first += count;
        }
        Ok(())
    }
}

fn has_a_record_a_line(start: &[u8], extension: &str) -> bool {
    let mut lines = start.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next());
    let is_named_so = matches!(extension, "jsonl" | "ndjson");
    match second {
        Some(_) => serde_json::from_str::<IgnoredAny>(&quote_non_finite(&String::from_utf8_lossy(first))).is_ok(),
        None => is_named_so && first.starts_with(b"{"),
    }
}

fn read_lines(mut text: Text, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
    let (mut next_line, mut wanted) = (1, BLOCK_BYTES);
    while !(text.is_exhausted && text.buffer.is_empty()) {
        text.fill(wanted)?;
        let end = if text.is_exhausted {
            Some(text.buffer.len())
        } else {
            memchr::memrchr(b'\n', &text.buffer).map(|at| at + 1)
        };
        let Some(end) = end else {
            if text.buffer.len() > limits::CELL_BYTES {
                return Err(limits::too_long(&format!("line {next_line}")));
            }
            wanted = text.buffer.len() + BLOCK_BYTES;
            continue;
        };
        let (lines, first_line, notes) = (text.take(end), next_line, std::mem::take(&mut text.notes));
        (next_line, wanted) = (next_line + count_lines(&lines), BLOCK_BYTES);
        let split = move || {
            let lines = String::from_utf8_lossy(&lines);
            flatten(
                (first_line..)
                    .zip(quote_non_finite(&lines).lines().map(str::trim))
                    .filter(|(_, line)| !line.is_empty()),
                notes,
            )
        };
        if !take(Box::new(split)) {
            break;
        }
    }
    Ok(())
}

/// Python writes NaN and Infinity bare, which is not JSON. In quotes they are read as any word for "missing" is.
fn quote_non_finite(text: &str) -> Cow<'_, str> {
    static STRING_OR_WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""((?:[^"\\]|\\.)*)"|(NaN|-?Infinity)"#).expect("a valid pattern"));
    if text.contains("NaN") || text.contains("Infinity") {
        STRING_OR_WORD.replace_all(text, "\"$1$2\"")
    } else {
        text.into()
    }
}

impl Document {
    fn read(mut file: Text) -> Result<Self> {
        if file.size()? > limits::JSON_DOCUMENT_BYTES {
            return Err(Error::Source(format!(
                "a JSON document may be at most {} GiB. Write it as JSON Lines, one record a line, which has no limit.",
                limits::JSON_DOCUMENT_BYTES >> 30
            )));
        }
        file.fill(usize::MAX)?;
        let mut text = String::from_utf8(file.buffer).map_err(|cause| Error::Source(cause.to_string()))?;
        if let Cow::Owned(quoted) = quote_non_finite(&text) {
            text = quoted;
        }
        let mut notes = file.notes;
        let records: Vec<&RawValue> = if text.trim_start().starts_with('[') {
            serde_json::from_str(&text).map_err(invalid)?
        } else {
            let values: Vec<&RawValue> =
                serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>().map_err(invalid)?;
            match values[..] {
                [only] => unwrap(only, &mut notes).unwrap_or(values),
                _ => values,
            }
        };
        let place = |record: &RawValue| {
            let start = record.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + record.get().len()
        };
        Ok(Self { records: records.into_iter().map(place).collect(), text, notes })
    }
}

/// The records inside one object: its longest list of objects, if it has one.
fn unwrap<'a>(wrapper: &'a RawValue, notes: &mut Vec<String>) -> Option<Vec<&'a RawValue>> {
    let mut level = vec![(String::new(), wrapper)];
    for _ in 0..WRAPPER_DEPTH {
        let fields = level.iter().filter_map(|(path, value)| Some((path, Fields::of(value.get()).ok()?)));
        level = fields
            .flat_map(|(path, fields)| {
                fields.0.into_iter().map(move |(name, value)| (format!("{path}.{}", name.0), value))
            })
            .collect();
        let is_table =
            |value: &RawValue| value.get().strip_prefix('[').is_some_and(|items| items.trim_start().starts_with('{'));
        let (tables, others): (Vec<_>, Vec<_>) = level.iter().partition(|(_, value)| is_table(value));
        if let Some((path, table)) = tables.iter().max_by_key(|(_, value)| value.get().len()) {
            let unread = tables.iter().chain(&others).filter(|(other, _)| other != path).map(|(other, _)| &other[1..]);
            let unread = if level.len() > 1 { format!(", and left out {}", listed(unread)) } else { String::new() };
            notes.push(format!("read the records in \"{}\"{unread}", &path[1..]));
            return serde_json::from_str(table.get()).ok();
        }
    }
    None
}

fn invalid(cause: serde_json::Error) -> Error {
    let advice = if cause.is_eof() {
        "It looks cut off. Export or copy it again."
    } else {
        "Mend it there, or export it again."
    };
    Error::Source(format!("it is not valid JSON: {cause}. {advice}"))
}

fn flatten<'a>(records: impl Iterator<Item = (u64, &'a str)>, mut notes: Vec<String>) -> Result<Block> {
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
    rows.block.headings = headings(&rows.names, &mut notes).into();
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
                owned = serde_json::from_str::<serde_json::Value>(text)
                    .map_or_else(|_| text.to_owned(), |list| list.to_string());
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

/// An object's fields in their order, with the values left as text so that no digit of a number is lost.
struct Fields<'a>(Vec<(Name<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Fields<'a> {
    fn of(text: &'a str) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let fields = serde::Deserializer::deserialize_map(&mut parser, Self(Vec::with_capacity(32)))?;
        parser.end().map(|()| fields)
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
