//! The results of a question's gold queries. They are only compared: no model sees them and nothing stores them.

use std::io::Read;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rusqlite::OpenFlags;
use rusqlite::types::ValueRef;
use vouch_data::{Asker, Connection, Flow, Limits, RowSink};
use vouch_evidence::{KEPT_ROWS, Method, Run};
use vouch_query::{Type, Value};

use super::cases::Case;
use super::compare::{Rows, holds};
use crate::{Analyst, Watch};

const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";
const CANCEL_CHECK: Duration = Duration::from_millis(50);

pub struct Gold {
    /// One for each gold query that ran.
    results: Vec<Rows>,
    is_masked: bool,
}

pub fn is_sqlite(path: &Path) -> bool {
    let mut header = [0; SQLITE_HEADER.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header == *SQLITE_HEADER
}

fn limits(analyst: &Analyst, watch: &Watch) -> Limits {
    Limits { time: analyst.options.time(), cancel: watch.cancel.clone() }
}

/// None for a question that the data cannot answer. Gold in SQLite's dialect runs on SQLite itself, and any other
/// passes the gate.
pub fn compute(case: &Case, analyst: &Analyst, watch: &Watch) -> Result<Option<Gold>, String> {
    if !case.is_answerable() {
        return Ok(None);
    }
    let (limits, sources) = (limits(analyst, watch), analyst.database.sources());
    let file = sources.iter().exactly_one().ok().map(Path::new);
    let sqlite = file.filter(|file| case.db_type.eq_ignore_ascii_case("sqlite") && is_sqlite(file));
    let run = |sql: &String| {
        let rows = match sqlite {
            Some(file) => on_sqlite(file, sql, &limits).map_err(|fault| fault.to_string())?,
            None => through_gate(analyst, sql, &limits).map_err(|fault| fault.to_string())?,
        };
        if rows.len() < KEPT_ROWS { Ok(rows) } else { Err(format!("it gives {KEPT_ROWS} rows or more")) }
    };
    let (results, faults): (Vec<Rows>, Vec<String>) = case.gold_queries().iter().map(run).partition_result();
    match faults.first() {
        Some(fault) if results.is_empty() => Err(format!("The gold query cannot be used: {fault}")),
        _ => Ok(Some(Gold { results, is_masked: sqlite.is_none() })),
    }
}

fn through_gate(analyst: &Analyst, sql: &str, limits: &Limits) -> vouch_data::Result<Rows> {
    Ok(Connection::new(&analyst.database)?.query(sql, &Asker::default(), limits)?.rows)
}

fn on_sqlite(file: &Path, sql: &str, limits: &Limits) -> rusqlite::Result<Rows> {
    let connection = rusqlite::Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut statement = connection.prepare(sql)?;
    let width = statement.column_count();
    // ATTACH and VACUUM INTO can create a file even from a read-only connection, and give no columns.
    if width == 0 || !statement.readonly() {
        return Err(rusqlite::Error::InvalidQuery);
    }
    let cell = |value: ValueRef| match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Int(number),
        ValueRef::Real(number) => Value::Float(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned().into(),
    };
    let (interrupt, started) = (connection.get_interrupt_handle(), Instant::now());
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(CANCEL_CHECK) == Err(RecvTimeoutError::Timeout) {
                if limits.cancel.is_cancelled() || started.elapsed() > limits.time {
                    interrupt.interrupt();
                }
            }
        });
        statement
            .query_map([], |row| (0..width).map(|at| row.get_ref(at).map(cell)).collect())?
            .take(KEPT_ROWS)
            .collect()
    })
}

impl Gold {
    /// Why the run's answer is wrong, if it is.
    pub fn fault_in(&self, run: &Run, case: &Case, analyst: &Analyst, watch: &Watch) -> Option<String> {
        let Some(table) = run.answer_table() else {
            return Some("The answer has no table.".into());
        };
        let mut unmasked = Collected(Vec::new());
        let has_masks = table.analysis.outputs.iter().any(|output| output.mask.is_some());
        let rows = match &table.method {
            // The query has passed the gate. Pseudonyms would never equal the gold's true values.
            Method::Sql { sql } if has_masks && !self.is_masked && !table.is_truncated() => {
                let link = analyst.database.link();
                link.and_then(|mut link| link.rows(sql, &limits(analyst, watch), &mut unmasked))
                    .map_or(&table.rows, |_| &unmasked.0)
            }
            _ => &table.rows,
        };
        if self.results.iter().any(|gold| holds(rows, gold, case.order_matters())) {
            None
        } else if self.results.iter().any(|gold| holds(rows, gold, false)) {
            Some("The rows are in another order.".into())
        } else if self.results.iter().any(|gold| gold.len() == rows.len()) {
            Some("A column is missing or its values differ.".into())
        } else {
            Some(format!(
                "Rows: {}, against {} in the gold result.",
                table.row_count,
                self.results.first().map_or(0, Vec::len)
            ))
        }
    }
}

struct Collected(Rows);

impl RowSink for Collected {
    fn columns(&mut self, _: &[(String, Type)]) -> vouch_data::Result<()> {
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> vouch_data::Result<Flow> {
        self.0.push(row);
        Ok(Flow::More)
    }
}
