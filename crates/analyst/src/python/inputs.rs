//! Writes rows as an Arrow stream, in their columns' types.

use std::fs::File;
use std::io::{self, BufWriter};
use std::sync::Arc;

use arrow::array::{
    ArrayRef, BooleanBuilder, Date32Builder, Float64Builder, Int64Builder, LargeStringBuilder, RecordBatch,
    TimestampMicrosecondBuilder,
};
use arrow::datatypes::{Field, Schema};
use arrow::error::ArrowError;
use arrow::ipc::writer::StreamWriter;
use vouch_data::{Error, Flow, Result, RowSink};
use vouch_query::{Type, Value};

/// Rows are written in batches of this many, so that memory does not grow with the result.
const BATCH_ROWS: usize = 65_536;

enum Column {
    Boolean(BooleanBuilder),
    Integer(Int64Builder),
    Decimal(Float64Builder),
    Date(Date32Builder),
    Timestamp(TimestampMicrosecondBuilder),
    Text(LargeStringBuilder),
}

impl Column {
    fn new(ty: Type) -> Self {
        match ty {
            Type::Boolean => Self::Boolean(BooleanBuilder::new()),
            Type::Integer => Self::Integer(Int64Builder::new()),
            Type::Decimal => Self::Decimal(Float64Builder::new()),
            Type::Date => Self::Date(Date32Builder::new()),
            Type::Timestamp => Self::Timestamp(TimestampMicrosecondBuilder::new()),
            Type::Text | Type::Time | Type::Other => Self::Text(LargeStringBuilder::new()),
        }
    }

    /// None for a value that the column's type cannot hold.
    fn push(&mut self, value: &Value) -> Option<()> {
        match (self, value) {
            (Self::Boolean(cells), Value::Bool(flag)) => cells.append_value(*flag),
            (Self::Integer(cells), Value::Int(number)) => cells.append_value(*number),
            (Self::Text(cells), Value::Text(text)) => cells.append_value(text),
            (Self::Boolean(cells), Value::Null) => cells.append_null(),
            (Self::Integer(cells), Value::Null) => cells.append_null(),
            (Self::Decimal(cells), Value::Null) => cells.append_null(),
            (Self::Date(cells), Value::Null) => cells.append_null(),
            (Self::Timestamp(cells), Value::Null) => cells.append_null(),
            (Self::Text(cells), Value::Null) => cells.append_null(),
            (Self::Decimal(cells), _) => cells.append_value(value.as_f64()?),
            (Self::Date(cells), _) => cells.append_value(value.as_date()?.to_epoch_days()),
            (Self::Timestamp(cells), _) => cells.append_value(value.as_timestamp()?.and_utc().timestamp_micros()),
            (Self::Text(cells), _) => cells.append_value(value.to_string()),
            (Self::Boolean(_) | Self::Integer(_), _) => return None,
        }
        Some(())
    }

    fn take(&mut self) -> ArrayRef {
        match self {
            Self::Boolean(cells) => Arc::new(cells.finish()),
            Self::Integer(cells) => Arc::new(cells.finish()),
            Self::Decimal(cells) => Arc::new(cells.finish()),
            Self::Date(cells) => Arc::new(cells.finish()),
            Self::Timestamp(cells) => Arc::new(cells.finish()),
            Self::Text(cells) => Arc::new(cells.finish()),
        }
    }
}

pub struct ArrowSink {
    file: File,
    most_bytes: u64,
    schema: Arc<Schema>,
    columns: Vec<Column>,
    writer: Option<StreamWriter<BufWriter<File>>>,
    pending: usize,
}

fn cannot_write(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::io("cannot hand the rows to Python")(io::Error::other(cause))
}

impl ArrowSink {
    pub fn new(file: File, most_bytes: u64) -> Self {
        Self { file, most_bytes, schema: Arc::new(Schema::empty()), columns: Vec::new(), writer: None, pending: 0 }
    }

    fn write_batch(&mut self) -> Result<(), ArrowError> {
        let Some(writer) = self.writer.as_mut().filter(|_| std::mem::take(&mut self.pending) > 0) else {
            return Ok(());
        };
        writer.write(&RecordBatch::try_new(
            Arc::clone(&self.schema),
            self.columns.iter_mut().map(Column::take).collect(),
        )?)
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_batch().map_err(cannot_write)?;
        self.writer.map_or(Ok(()), |mut writer| writer.finish().and_then(|()| writer.flush())).map_err(cannot_write)
    }
}

impl RowSink for ArrowSink {
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<()> {
        self.columns = columns.iter().map(|(_, ty)| Column::new(*ty)).collect();
        let field = |((name, _), cells): (&(String, Type), &mut Column)| {
            Field::new(name, cells.take().data_type().clone(), true)
        };
        self.schema = Arc::new(Schema::new(columns.iter().zip(&mut self.columns).map(field).collect::<Vec<_>>()));
        let file = self.file.try_clone().map_err(cannot_write)?;
        self.writer = Some(StreamWriter::try_new_buffered(file, &self.schema).map_err(cannot_write)?);
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        for ((column, value), field) in self.columns.iter_mut().zip(&row).zip(self.schema.fields()) {
            let unfit =
                || cannot_write(format!("{value} does not fit the type of {}; cast it in the query", field.name()));
            column.push(value).ok_or_else(unfit)?;
        }
        self.pending += 1;
        if self.pending == BATCH_ROWS {
            self.write_batch().map_err(cannot_write)?;
            if self.file.metadata().map_err(cannot_write)?.len() > self.most_bytes {
                let most = self.most_bytes >> 20;
                return Err(cannot_write(format!("they take more than {most} MiB; select fewer rows or columns")));
            }
        }
        Ok(Flow::More)
    }
}
