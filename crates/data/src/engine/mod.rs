//! The engines. Each is locked against writes and outside access by itself, whatever the gate lets through.

mod embedded;
mod frame;
mod watch;

use std::time::Duration;

use vouch_query::{Catalog, ColumnRef, Frame, Type, Value};

pub(crate) use embedded::{Embedded, Rows};
pub use frame::FrameBuilder;
pub(crate) use watch::watch;

use crate::{Cancel, Result};

#[derive(Clone, Debug)]
pub struct Limits {
    pub time: Duration,
    pub cancel: Cancel,
}

/// Takes a result as it arrives.
pub trait RowSink {
    /// Called once, before any row.
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<()>;
    fn row(&mut self, row: Vec<Value>) -> Result<Flow>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    More,
    /// The sink has all that it keeps: count the other rows without converting them.
    CountOnly,
}

pub trait Engine: Send + Sync {
    fn connect(&self) -> Result<Box<dyn Link>>;
}

/// One connection to an engine. Its values are not masked yet.
pub trait Link: Send {
    /// Runs one query, and returns how many rows it gave.
    fn rows(&mut self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64>;

    /// Reads `columns`, which belong to `table` or its parents: every row, or a seeded sample of about `most_rows`.
    fn frame(
        &mut self,
        catalog: &Catalog,
        table: &str,
        columns: &[ColumnRef],
        most_rows: usize,
        limits: &Limits,
    ) -> Result<Frame>;
}
