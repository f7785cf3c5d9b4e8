//! Database servers, which are queried in place.

mod address;
mod postgres;
mod tls;
mod trino;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use chrono::{DateTime, NaiveDateTime};
use tokio::runtime::{Builder, Runtime};
use vouch_query::{Catalog, ColumnRef, Frame, Plan, Type, Unit, Value};

use self::address::Address;
use crate::engine::{Engine, FrameBuilder, Link};
use crate::{Cancel, Error, Flow, Limits, Result, RowSink};

/// How soon a wait for a server notices Ctrl-C.
const CANCEL_CHECK: Duration = Duration::from_millis(20);
/// How long a server has to list its tables, and to hear that a query is cancelled.
const LISTING_TIME: Duration = Duration::from_mins(2);
const FAREWELL_TIME: Duration = Duration::from_secs(2);
const CONNECT_TIME: Duration = Duration::from_secs(10);

pub(crate) struct Server {
    pub engine: Box<dyn Engine>,
    /// Every table with its columns, comments, estimated row count, and declared keys and joins.
    pub catalog: Catalog,
    /// The URL without its password.
    pub source: String,
}

pub(crate) fn is_url(source: &str) -> bool {
    source.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+'))
}

pub(crate) fn open(url: &str, cancel: &Cancel) -> Result<Server> {
    let address = Address::parse(url)?;
    let remote: Arc<dyn Remote> = match address.scheme.as_str() {
        "postgres" | "postgresql" => Arc::new(postgres::Postgres::new(&address)?),
        "trino" => Arc::new(trino::Trino::new(&address)?),
        other => {
            return Err(Error::Source(format!(
                "vouch cannot read {other}:// addresses. It reads files on this machine, postgres:// and trino://."
            )));
        }
    };
    let catalog = remote.catalog(&Limits { time: LISTING_TIME, cancel: cancel.clone() })?;
    if catalog.tables.is_empty() {
        let source = address.public;
        return Err(Error::Source(format!(
            "{source} has no table that this user may read. Check the name and the grants."
        )));
    }
    Ok(Server { engine: Box::new(Shared(remote)), catalog, source: address.public })
}

/// What differs from one kind of server to another.
trait Remote: Send + Sync {
    fn catalog(&self, limits: &Limits) -> Result<Catalog>;
    fn rows(&self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64>;
    /// `path` is the table's name in SQL.
    fn size(&self, path: &str, limits: &Limits) -> Result<Size>;
}

struct Size {
    /// It may be an estimate.
    rows: u64,
    can_be_sampled: bool,
}

struct Shared(Arc<dyn Remote>);

impl Engine for Shared {
    fn connect(&self) -> Result<Box<dyn Link>> {
        Ok(Box::new(Self(Arc::clone(&self.0))))
    }
}

impl Link for Shared {
    fn rows(&mut self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64> {
        self.0.rows(sql, limits, sink)
    }

    fn frame(
        &mut self,
        catalog: &Catalog,
        table: &str,
        columns: &[ColumnRef],
        most_rows: usize,
        limits: &Limits,
    ) -> Result<Frame> {
        let listed = catalog.table(table).ok_or_else(|| Error::Source(format!("there is no table named {table}")))?;
        let size = self.0.size(&listed.quoted_path(), limits)?;
        // An estimate can be far too low, so no read goes without a bound.
        let bound = 2 * most_rows as u64;
        let mut plan = Plan::table(table).limit(bound);
        for (place, column) in columns.iter().enumerate() {
            plan = plan.output(format!("c{place}"), column.expr(), Unit::Plain);
        }
        let sampled = size.can_be_sampled && size.rows > most_rows as u64;
        let sql = if sampled {
            plan.to_sample_sql(catalog, most_rows as f64 / size.rows as f64)?
        } else {
            plan.to_sql(catalog)?
        };
        let mut builder = FrameBuilder::new(table, columns);
        let read = self.0.rows(&sql, limits, &mut builder)?;
        Ok(builder.finish(if sampled || read == bound { size.rows.max(read + 1) } else { read }))
    }
}

/// Keeps a short result whole.
#[derive(Default)]
struct Rows(Vec<Vec<Value>>);

impl Rows {
    fn of(remote: &dyn Remote, sql: &str, limits: &Limits) -> Result<Vec<Vec<Value>>> {
        let mut rows = Self::default();
        remote.rows(sql, limits, &mut rows)?;
        Ok(rows.0)
    }
}

impl RowSink for Rows {
    fn columns(&mut self, _: &[(String, Type)]) -> Result<()> {
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.0.push(row);
        Ok(Flow::More)
    }
}

/// Blocks until `work` ends, the time is up or the user cancels.
fn wait<T>(limits: &Limits, work: impl Future<Output = Result<T>>) -> Result<T> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());
    let runtime = RUNTIME.as_ref().map_err(|cause| Error::Connection(format!("cannot start networking: {cause}")))?;
    let started = Instant::now();
    runtime.block_on(async {
        let mut work = std::pin::pin!(work);
        loop {
            limits.cancel.check()?;
            if started.elapsed() > limits.time {
                return Err(Error::TimedOut(limits.time));
            }
            if let Ok(outcome) = tokio::time::timeout(CANCEL_CHECK, &mut work).await {
                return outcome;
            }
        }
    })
}

/// Tells a server to stop a query whose result is no longer wanted. Its own time limit backs this up.
fn say_farewell(message: impl Future) {
    let limits = Limits { time: FAREWELL_TIME, cancel: Cancel::default() };
    let _ = wait(&limits, async {
        message.await;
        Ok(())
    });
}

/// A cell from the text that a server sent. One that has no such value, like the date `infinity`, stays text.
fn value_of(text: &str, ty: Type) -> Value {
    let timestamp = || {
        let with_offset = || DateTime::parse_from_str(text, "%F %T%.f%#z").map(|moment| moment.naive_utc());
        NaiveDateTime::parse_from_str(text.trim_end_matches(" UTC"), "%F %T%.f").or_else(|_| with_offset()).ok()
    };
    let typed = match ty {
        Type::Boolean => Some(Value::Bool(text.starts_with('t'))),
        Type::Integer | Type::Decimal => text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).ok(),
        Type::Date => text.parse().ok().map(Value::Date),
        Type::Timestamp => timestamp().map(Value::Timestamp),
        Type::Text | Type::Time | Type::Other => None,
    };
    typed.unwrap_or_else(|| text.into())
}

/// The innermost cause of an error, which is the one that a person can act on.
fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
