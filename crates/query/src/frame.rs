//! Rows held column by column, for statistics in memory.

use crate::{ColumnRef, Type, Value};

/// The code of a missing label.
pub const MISSING: u32 = u32::MAX;

/// A table's rows, or a seeded sample of them, masked like any result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub table: String,
    /// The table's own columns, then any that were brought in from its parents.
    pub columns: Vec<FrameColumn>,
    pub rows: usize,
    /// More than `rows` when the frame is a sample.
    pub table_rows: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FrameColumn {
    pub source: ColumnRef,
    pub ty: Type,
    pub cells: Cells,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// NaN is missing. Dates and timestamps are seconds since 1970, and times of day seconds since midnight.
    Numbers(Vec<f64>),
    /// Text, booleans and integers too large for a float: an index into `labels` for each row, or [`MISSING`].
    Labels { codes: Vec<u32>, labels: Vec<Value> },
}

impl Frame {
    pub fn cells(&self, table: &str, column: &str) -> Option<&Cells> {
        self.columns.iter().find(|it| it.source.table == table && it.source.column == column).map(|it| &it.cells)
    }

    pub fn is_sample(&self) -> bool {
        self.table_rows > self.rows as u64
    }
}

impl Cells {
    /// A cell as a number that can be hashed. None where it is missing.
    #[inline]
    pub fn key(&self, row: usize) -> Option<u64> {
        match self {
            Self::Numbers(numbers) => (!numbers[row].is_nan()).then(|| numbers[row].to_bits()),
            Self::Labels { codes, .. } => (codes[row] != MISSING).then(|| codes[row].into()),
        }
    }
}

impl FrameColumn {
    pub fn value(&self, row: usize) -> Value {
        match &self.cells {
            Cells::Numbers(numbers) => Value::from_number(numbers[row], self.ty),
            Cells::Labels { codes, labels } => labels.get(codes[row] as usize).cloned().unwrap_or_default(),
        }
    }
}
