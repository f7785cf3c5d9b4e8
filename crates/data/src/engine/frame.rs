//! Gathers a result into a frame.

use chrono::{NaiveTime, Timelike};
use foldhash::HashMap;
use vouch_query::{Cells, ColumnRef, Frame, FrameColumn, MISSING, Type, Value};

use crate::{Flow, Result, RowSink};

/// A float holds every integer up to this one.
pub(super) const LARGEST_EXACT: u64 = 1 << 53;

/// A [`RowSink`] that keeps every row. The query's columns are `sources`, in order.
pub struct FrameBuilder {
    table: String,
    sources: Vec<ColumnRef>,
    pub(super) columns: Vec<ColumnBuilder>,
    pub(super) rows: usize,
}

impl FrameBuilder {
    pub fn new(table: &str, sources: &[ColumnRef]) -> Self {
        Self { table: table.to_owned(), sources: sources.to_vec(), columns: Vec::new(), rows: 0 }
    }

    /// How many rows it has so far.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// `table_rows` is the size of the table that the rows were sampled from. Give 0 if they are all of it.
    pub fn finish(self, table_rows: u64) -> Frame {
        let columns = self.sources.into_iter().zip(self.columns);
        Frame {
            table: self.table,
            columns: columns
                .map(|(source, column)| FrameColumn { source, ty: column.ty, cells: column.cells })
                .collect(),
            rows: self.rows,
            table_rows: table_rows.max(self.rows as u64),
        }
    }
}

impl RowSink for FrameBuilder {
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<()> {
        self.columns = columns.iter().map(|(_, ty)| ColumnBuilder::new(*ty)).collect();
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        self.rows += 1;
        Ok(Flow::More)
    }
}

pub(super) struct ColumnBuilder {
    ty: Type,
    pub cells: Cells,
    text_codes: HashMap<String, u32>,
    /// Of booleans and large integers.
    number_codes: HashMap<i64, u32>,
}

impl ColumnBuilder {
    fn new(ty: Type) -> Self {
        let cells = match ty {
            Type::Boolean | Type::Text | Type::Other => Cells::Labels { codes: Vec::new(), labels: Vec::new() },
            _ => Cells::Numbers(Vec::new()),
        };
        Self { ty, cells, text_codes: HashMap::default(), number_codes: HashMap::default() }
    }

    pub fn push(&mut self, value: Value) {
        let too_large = match &value {
            Value::Int(n) => n.unsigned_abs() > LARGEST_EXACT,
            Value::Text(_) => true,
            _ => false,
        };
        if too_large && self.ty == Type::Integer {
            self.turn_to_labels();
        }
        match &mut self.cells {
            Cells::Numbers(numbers) => numbers.push(number(&value).filter(|x| x.is_finite()).unwrap_or(f64::NAN)),
            Cells::Labels { codes, labels } => {
                let key = match value {
                    Value::Bool(flag) => i64::from(flag),
                    Value::Int(n) => n,
                    Value::Null => return codes.push(MISSING),
                    Value::Text(text) => return self.push_text(&text),
                    other => return self.push_text(&other.to_string()),
                };
                codes.push(*self.number_codes.entry(key).or_insert_with(|| add_label(labels, value)));
            }
        }
    }

    /// As [`Self::push`], but a label that was seen before is not copied.
    pub fn push_text(&mut self, text: &str) {
        let Cells::Labels { codes, labels } = &mut self.cells else { return self.push(text.into()) };
        codes.push(self.text_codes.get(text).copied().unwrap_or_else(|| {
            let code = add_label(labels, text.into());
            self.text_codes.insert(text.to_owned(), code);
            code
        }));
    }

    fn turn_to_labels(&mut self) {
        let Cells::Numbers(numbers) = &mut self.cells else { return };
        let numbers = std::mem::take(numbers);
        self.cells = Cells::Labels { codes: Vec::new(), labels: Vec::new() };
        for number in numbers {
            self.push(Value::from_number(number, Type::Integer));
        }
    }
}

fn add_label(labels: &mut Vec<Value>, label: Value) -> u32 {
    labels.push(label);
    labels.len() as u32 - 1
}

fn number(value: &Value) -> Option<f64> {
    if let Some(moment) = value.as_timestamp() {
        return Some(moment.and_utc().timestamp_micros() as f64 / 1e6);
    }
    let Value::Text(text) = value else { return value.as_f64() };
    let seconds = |time: NaiveTime| f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9;
    text.parse().map(seconds).ok().or_else(|| text.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_comes_back_as_it_went_in() {
        let day: chrono::NaiveDate = "2024-02-29".parse().unwrap();
        let columns: [(Type, [Value; 3]); 6] = [
            (Type::Integer, [1.into(), Value::Null, (i64::MAX - 1).into()]),
            (Type::Decimal, [0.5.into(), Value::Null, 2.0.into()]),
            (Type::Boolean, [true.into(), false.into(), true.into()]),
            (Type::Text, ["a".into(), Value::Null, "a".into()]),
            (Type::Date, [day.into(), Value::Null, day.into()]),
            (Type::Time, ["13:05:00".into(), Value::Null, "00:00:01".into()]),
        ];
        for (ty, values) in columns {
            let mut builder = FrameBuilder::new("t", &[ColumnRef::new("t", "c")]);
            builder.columns(&[("c".into(), ty)]).unwrap();
            for value in &values {
                builder.row(vec![value.clone()]).unwrap();
            }
            let frame = builder.finish(0);
            assert_eq!([0, 1, 2].map(|row| frame.columns[0].value(row)), values);
            assert!(!frame.is_sample());
        }
    }
}
