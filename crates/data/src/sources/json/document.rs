//! Finds the records of a JSON document, however it lays its table out.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Fields, invalid, quote_non_finite};
use crate::sources::text::Text;
use crate::wording::listed;
use crate::{Error, Result, limits};

/// Records are looked for this many objects deep in a wrapper, such as an API's `{"result": {"items": [...]}}`.
const WRAPPER_DEPTH: usize = 3;
/// Where a reply keeps its records.
const RECORDS: [&str; 5] = ["data", "results", "items", "records", "rows"];
/// What a reply says about itself. Where it has no records, a list in one of these does not stand in for them.
const ENVELOPE: [&str; 6] = ["meta", "metadata", "links", "_links", "paging", "pagination"];

/// Text, and where each record is in it.
pub(super) struct Document {
    pub text: String,
    pub records: Vec<Range<usize>>,
    pub notes: Vec<String>,
}

impl Document {
    pub fn read(mut file: Text) -> Result<Self> {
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
        let is_list = text.trim_start().starts_with('[');
        let mut values: Vec<&RawValue> = if is_list {
            serde_json::from_str(&text).map_err(invalid)?
        } else {
            serde_json::Deserializer::from_str(&text).into_iter().try_collect().map_err(invalid)?
        };
        let rewritten = match values[..] {
            [only] if !is_list => match unwrap(only, &mut notes) {
                Some(records) => {
                    values = records;
                    None
                }
                None => from_object(only),
            },
            [names, ref rows @ ..] => from_lists(names, rows, &[]),
            [] => None,
        };
        if let Some((layout, records)) = rewritten {
            notes.push(format!("read it as {layout}"));
            return Ok(Self::of_records(records, notes));
        }
        let place = |record: &RawValue| {
            let start = record.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + record.get().len()
        };
        Ok(Self { records: values.into_iter().map(place).collect(), text, notes })
    }

    fn of_records(records: Vec<String>, notes: Vec<String>) -> Self {
        let mut end = 0;
        let place = |record: &String| {
            end += record.len();
            end - record.len()..end
        };
        Self { records: records.iter().map(place).collect(), text: records.concat(), notes }
    }
}

/// The records inside one object: its longest list of objects, if it has one.
fn unwrap<'a>(wrapper: &'a RawValue, notes: &mut Vec<String>) -> Option<Vec<&'a RawValue>> {
    if holds_like_objects(wrapper) {
        return None;
    }
    let (mut level, mut has_no_records) = (vec![(String::new(), wrapper)], false);
    for _ in 0..WRAPPER_DEPTH {
        let fields = level.iter().filter_map(|(path, value)| Some((path, Fields::of(value.get()).ok()?)));
        level = fields
            .flat_map(|(path, fields)| {
                fields.0.into_iter().map(move |(name, value)| (format!("{path}.{}", name.0), value))
            })
            .collect();
        has_no_records |= level.iter().any(|(path, value)| opening(value) == Some(']') && lies_in(path, &RECORDS));
        let (tables, others): (Vec<_>, Vec<_>) = level.iter().partition(|(_, value)| opening(value) == Some('{'));
        if let Some((path, table)) = tables.iter().max_by_key(|(_, value)| value.get().len()) {
            if has_no_records && lies_in(path, &ENVELOPE) {
                return Some(Vec::new());
            }
            let unread = tables.iter().chain(&others).filter(|(other, _)| other != path).map(|(other, _)| &other[1..]);
            let unread = if level.len() > 1 { format!(", and left out {}", listed(unread)) } else { String::new() };
            notes.push(format!("read the records in \"{}\"{unread}", &path[1..]));
            return serde_json::from_str(table.get()).ok();
        }
    }
    None
}

fn lies_in(path: &str, names: &[&str]) -> bool {
    path.split('.').any(|name| names.contains(&name))
}

/// What comes first inside a list.
fn opening(value: &RawValue) -> Option<char> {
    value.get().strip_prefix('[')?.trim_start().chars().next()
}

/// Its values are objects with mostly the same fields. They are then the records, whatever lists they hold.
fn holds_like_objects(object: &RawValue) -> bool {
    fn names(value: &RawValue) -> Option<HashSet<Cow<'_, str>>> {
        Some(Fields::of(value.get()).ok()?.0.into_iter().map(|(name, _)| name.0).collect())
    }
    let Ok(Fields(fields)) = Fields::of(object.get()) else { return false };
    let Some(first) = fields.first().and_then(|(_, value)| names(value)) else { return false };
    let is_like = |other: HashSet<_>| other.intersection(&first).count() * 2 > other.len().max(first.len());
    fields.len() > 1 && fields[1..].iter().all(|(_, value)| names(value).is_some_and(is_like))
}

/// What a layout is called, and its rows written again as records.
type Rewritten = Option<(&'static str, Vec<String>)>;

fn list(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn record<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    format!("{{{}}}", fields.map(|(name, value)| format!("{}:{value}", Value::from(name))).join(","))
}

/// The column for the labels of rows, such as dates or ids. Labels that only count from 0 get none.
fn index_column<'a>(
    labels: impl Iterator<Item = &'a str>,
    mut names: impl Iterator<Item = &'a str>,
) -> Option<&'static str> {
    let says_more = labels.enumerate().any(|(at, label)| label.parse() != Ok(at));
    says_more.then(|| if names.any(|name| name == "index") { "row index" } else { "index" })
}

/// Rows as lists, below a list of names. `labels` has one for each row, or none.
fn from_lists(names: &RawValue, rows: &[&RawValue], labels: &[&RawValue]) -> Rewritten {
    let names: Vec<String> = serde_json::from_str(names.get()).ok()?;
    let index = index_column(labels.iter().map(|label| label.get()), names.iter().map(String::as_str));
    let named = |(at, row): (usize, &&RawValue)| {
        let values = list(row).filter(|values| values.len() <= names.len())?;
        let cells = names.iter().map(String::as_str).zip(values.iter().map(|value| value.get()));
        Some(record(index.zip(labels.get(at).map(|label| label.get())).into_iter().chain(cells)))
    };
    let records = rows.iter().enumerate().map(named).collect::<Option<_>>().filter(|_| names.iter().all_unique())?;
    Some(("a list of names and a list for each row", records))
}

/// The layouts that pandas and R write, and records under keys.
fn from_object(object: &RawValue) -> Rewritten {
    let fields = Fields::of(object.get()).ok()?.0;
    let field = |wanted: &str| fields.iter().find(|(name, _)| name.0 == wanted).map(|(_, value)| *value);
    if let (Some(names), Some(rows)) = (field("columns"), field("data").or(field("rows"))) {
        return from_lists(names, &list(rows)?, &field("index").and_then(list).unwrap_or_default());
    }
    let names = || fields.iter().map(|(name, _)| &*name.0);
    if let Some(columns) = fields.iter().map(|(_, value)| list(value)).collect::<Option<Vec<_>>>() {
        let rows = 0..columns.iter().map(Vec::len).all_equal_value().ok()?;
        let records = rows.map(|row| record(names().zip(columns.iter().map(|column| column[row].get()))));
        return Some(("a list for each column", records.collect()));
    }
    let inner: Vec<Fields> = fields.iter().map(|(_, value)| Fields::of(value.get()).ok()).collect::<Option<_>>()?;
    if inner.iter().flat_map(|column| &column.0).all(|(row, _)| row.0.parse::<u64>().is_ok()) {
        let (mut places, mut rows) = (HashMap::default(), Vec::new());
        for (name, (row, value)) in
            names().zip(&inner).flat_map(|(name, column)| column.0.iter().map(move |cell| (name, cell)))
        {
            let place = *places.entry(&row.0).or_insert(rows.len());
            if place == rows.len() {
                rows.push((&*row.0, Vec::new()));
            }
            rows[place].1.push((name, value.get()));
        }
        let index = index_column(rows.iter().map(|(label, _)| *label), names());
        let records = rows.into_iter().map(|(label, cells)| {
            let label = Value::from(label).to_string();
            record(index.map(|index| (index, label.as_str())).into_iter().chain(cells))
        });
        return Some(("an object for each column", records.collect()));
    }
    let keyed = names().zip(&inner).map(|(key, fields)| {
        let key = Value::from(key).to_string();
        let name = if fields.0.iter().any(|(name, _)| name.0 == "key") { "record key" } else { "key" };
        record([(name, key.as_str())].into_iter().chain(fields.0.iter().map(|(name, value)| (&*name.0, value.get()))))
    });
    (inner.len() > 1).then(|| ("a record under each key", keyed.collect()))
}
