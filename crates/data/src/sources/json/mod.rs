//! JSON and JSON Lines. Each record is a row, and a nested object's fields are columns with dots in their names.

mod document;
mod flatten;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use self::document::Document;
use self::flatten::{Columns, flatten};
use super::inputs::Input;
use super::text::{Text, count_lines};
use crate::load::{BLOCK_BYTES, Part, Piece};
use crate::{Error, Result, limits};

pub(super) struct Json<'a> {
    input: &'a Input,
    /// Kept between passes.
    document: Option<Arc<Document>>,
    columns: Columns,
}

impl<'a> Json<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, document: None, columns: Columns::default() }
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
                    return read_lines(text, &self.columns, take);
                }
                self.document.insert(Arc::new(Document::read(text)?))
            }
        };
        let mut first = 0;
        while let Some(start) = document.records.get(first).map(|record| record.start) {
            let count = document.records[first..].partition_point(|record| record.start < start + BLOCK_BYTES);
            let (document, columns) = (document.clone(), self.columns.clone());
            let split = move || {
                let records =
                    document.records[first..first + count].iter().map(|record| &document.text[record.clone()]);
                flatten((first as u64 + 1..).zip(records), &columns, document.notes.clone())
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

fn read_lines(mut text: Text, columns: &Columns, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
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
        let columns = columns.clone();
        let split = move || {
            let lines = String::from_utf8_lossy(&lines);
            flatten(
                (first_line..)
                    .zip(quote_non_finite(&lines).lines().map(str::trim))
                    .filter(|(_, line)| !line.is_empty()),
                &columns,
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

fn invalid(cause: serde_json::Error) -> Error {
    let advice = if cause.is_eof() {
        "It looks cut off. Export or copy it again."
    } else {
        "Mend it there, or export it again."
    };
    Error::Source(format!("it is not valid JSON: {cause}. {advice}"))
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
