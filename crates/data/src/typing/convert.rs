//! Holds the cells of a column to its reading.

use std::sync::Arc;

use arrow::array::NullBufferBuilder;
use arrow::array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, StringBuilder, Time64MicrosecondArray,
    TimestampMicrosecondArray,
};
use arrow::buffer::NullBuffer;
use vouch_query::Type;

use super::decide::{Kind, Reading, Values};
use super::form::{Cell, Parsed, Quirks, Scalar};
use super::{missing, moment};

/// A note names this many of the words that stood for a missing value.
const MOST_MARKERS: usize = 4;

/// What was done to a column's cells, for the notes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(super) quirks: Quirks,
    pub(super) markers: Vec<String>,
    pub(super) marked: u64,
}

impl Tally {
    pub fn merge(&mut self, later: &Self) {
        self.quirks.add(later.quirks);
        self.marked += later.marked;
        later.markers.iter().for_each(|marker| self.name(marker));
    }

    fn count_missing(&mut self, cell: Cell<'_>) {
        if !matches!(cell, Cell::Empty | Cell::Text("")) {
            self.marked += 1;
            self.name(&cell.text());
        }
    }

    fn name(&mut self, marker: &str) {
        if self.markers.len() < MOST_MARKERS && !self.markers.iter().any(|known| known == marker) {
            self.markers.push(marker.to_owned());
        }
    }
}

/// The cells as an array, or None if one of them shows that the reading must be decided again.
pub(crate) fn convert(reading: &Reading, cells: &[Cell<'_>]) -> Option<(ArrayRef, Tally)> {
    let mut tally = Tally::default();
    let array = match &reading.kind {
        Kind::Verbatim => words(cells, &mut tally, |_| false),
        Kind::Words { na_is_missing } => {
            words(cells, &mut tally, |text| missing::among_words(text) || (*na_is_missing && text == "NA"))
        }
        Kind::Blank { has_markers } => {
            let is_blank = |cell: &Cell| cell.is_empty() || (*has_markers && missing::among_values(*cell));
            cells.iter().all(is_blank).then_some(())?;
            if reading.ty == Type::Text {
                words(cells, &mut tally, |text| missing::among_words(text) || text == "NA")
            } else {
                cells.iter().for_each(|cell| tally.count_missing(*cell));
                let nulls = Some(NullBuffer::new_null(cells.len()));
                match reading.ty {
                    Type::Decimal => Arc::new(Float64Array::new(vec![0.0; cells.len()].into(), nulls)),
                    ty => typed(ty, vec![0; cells.len()], nulls),
                }
            }
        }
        Kind::Values(values) if reading.ty == Type::Decimal => {
            let (numbers, nulls) = values.read(reading.ty, cells, &mut tally, Scalar::as_f64)?;
            Arc::new(Float64Array::new(numbers.into(), nulls))
        }
        Kind::Values(values) => {
            let (wholes, nulls) = values.read(reading.ty, cells, &mut tally, Scalar::as_i64)?;
            typed(reading.ty, wholes, nulls)
        }
    };
    Some((array, tally))
}

impl Values {
    /// A missing value is stored as 0.
    fn read<T: Default>(
        &self,
        ty: Type,
        cells: &[Cell<'_>],
        tally: &mut Tally,
        stored: impl Fn(Scalar) -> T,
    ) -> Option<(Vec<T>, Option<NullBuffer>)> {
        let is_wide = ty == self.form.ty(true);
        let (mut values, mut nulls) = (Vec::with_capacity(cells.len()), NullBufferBuilder::new(cells.len()));
        for cell in cells {
            match &self.form.read(*cell) {
                Some(parsed) if self.admit(*cell, parsed) && (is_wide || !parsed.value.is_wide()) => {
                    tally.quirks.add(parsed.quirks);
                    values.push(stored(parsed.value));
                    nulls.append_non_null();
                }
                None if missing::among_values(*cell) => {
                    tally.count_missing(*cell);
                    values.push(T::default());
                    nulls.append_null();
                }
                _ => return None,
            }
        }
        Some((values, nulls.finish()))
    }

    /// Whether a cell that fits the form also keeps to all else that the reading rests on.
    #[inline]
    fn admit(&self, cell: Cell<'_>, parsed: &Parsed<'_>) -> bool {
        let keeps_unit = if parsed.unit.is_empty() {
            self.unit != "%" || parsed.value == Scalar::Narrow(0)
        } else {
            parsed.unit == self.unit
        };
        let leaves_contest_open = self.rival.is_none_or(|rival| {
            !self.form.can_differ(cell, parsed)
                || rival.read(cell).is_some_and(|other| self.contest.is_some() || other.value == parsed.value)
        });
        keeps_unit && leaves_contest_open && self.strictness.admits(parsed)
    }
}

fn words(cells: &[Cell<'_>], tally: &mut Tally, is_missing: impl Fn(&str) -> bool) -> ArrayRef {
    let bytes = cells.iter().map(|cell| if let Cell::Text(text) = cell { text.len() } else { 0 }).sum();
    let mut builder = StringBuilder::with_capacity(cells.len(), bytes);
    for cell in cells {
        match cell {
            Cell::Text(text) if !is_missing(text) => builder.append_value(text),
            Cell::Int(_) | Cell::Float(_) => builder.append_value(cell.text()),
            _ => {
                tally.count_missing(*cell);
                builder.append_null();
            }
        }
    }
    Arc::new(builder.finish())
}

/// An array of any type that is counted in whole numbers.
fn typed(ty: Type, wholes: Vec<i64>, nulls: Option<NullBuffer>) -> ArrayRef {
    match ty {
        Type::Boolean => Arc::new(BooleanArray::new(wholes.iter().map(|n| *n != 0).collect(), nulls)),
        Type::Date => {
            Arc::new(Date32Array::new(wholes.iter().map(|micros| (micros / moment::DAY) as i32).collect(), nulls))
        }
        Type::Timestamp => Arc::new(TimestampMicrosecondArray::new(wholes.into(), nulls)),
        Type::Time => Arc::new(Time64MicrosecondArray::new(wholes.into(), nulls)),
        _ => Arc::new(Int64Array::new(wholes.into(), nulls)),
    }
}
