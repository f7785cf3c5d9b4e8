//! DuckDB, inside this process. Sources are loaded or linked into it, and then it is locked.

mod link;
mod values;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use duckdb::{Config, Connection};
use foldhash::HashMap;
use itertools::Itertools;
use vouch_query::plan::{quote_name, quote_value};
use vouch_query::{Column, Type};

use crate::engine::{Engine, Link};
use crate::scratch::Scratch;
use crate::{Error, Result};

/// Past this, or most of a smaller machine's memory, tables and queries spill to disk.
const DEFAULT_MEMORY: u64 = 4 << 30;

/// Where a sample of a table is drawn from.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    /// The table's columns, as the list of a SELECT.
    pub columns: String,
    pub from: String,
    /// An integer that tells the rows apart and rises in their order, the same in every query.
    pub position: String,
}

impl Rows {
    /// The rows of a stored table, or of a view if it is not `stored`.
    pub fn of(relation: String, columns: &[Column], stored: bool) -> Self {
        let has_rowid = stored && !columns.iter().any(|column| column.name.eq_ignore_ascii_case("rowid"));
        let position = if has_rowid { "rowid" } else { "row_number() OVER ()" };
        Self { columns: "*".into(), from: relation, position: position.into() }
    }
}

pub(crate) struct Embedded {
    // Declared before the folder that it spills to, so that it closes first.
    connection: Mutex<Connection>,
    scratch: Arc<Scratch>,
    rows: Arc<HashMap<String, Rows>>,
}

impl Embedded {
    /// `memory` is a size such as `2GB`.
    pub fn open(home: &Path, memory: Option<&str>) -> Result<Self> {
        let scratch = Scratch::new(home)?;
        let connect = || {
            let config = Config::default()
                .enable_autoload_extension(false)?
                .with("allow_community_extensions", "false")?
                .with("allow_persistent_secrets", "false")?
                // Until it is locked. With more, a thread that appends spins while another does its work.
                .threads(1)?
                .with("temp_directory", scratch.path().join("spill").to_string_lossy())?;
            Connection::open_in_memory_with_flags(config)
        };
        let connection =
            connect().map_err(|cause| Error::Source(format!("cannot start DuckDB: {}", message(&cause))))?;
        let limit = memory.map_or_else(
            || format!("least({DEFAULT_MEMORY}, parse_formatted_bytes(current_setting('memory_limit'))) || 'B'"),
            |size| quote_value(&size.into()),
        );
        connection.execute_batch(&format!("SET memory_limit = {limit}")).map_err(|cause| {
            Error::Source(format!("cannot limit memory: {}. Set VOUCH_MEMORY to a size such as 2GB.", message(&cause)))
        })?;
        Ok(Self { connection: Mutex::new(connection), scratch: Arc::new(scratch), rows: Arc::default() })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// The connection that sets the tables up.
    pub fn setup(&mut self) -> &Connection {
        self.connection.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn execute(&mut self, sql: &str) -> Result<()> {
        Ok(self.setup().execute_batch(sql)?)
    }

    pub fn schema(&mut self, relation: &str) -> Result<SchemaRef> {
        Ok(self.setup().prepare(&format!("SELECT * FROM {relation} LIMIT 0"))?.stream_arrow([])?.get_schema())
    }

    pub fn count(&mut self, table: &str) -> Result<u64> {
        Ok(self.setup().query_row(&format!("SELECT count(*) FROM {}", quote_name(table)), [], |row| row.get(0))?)
    }

    /// The names and types of a table's or view's columns.
    pub fn columns(&mut self, relation: &str) -> Result<Vec<Column>> {
        let columns = link::columns(&*self.schema(relation)?);
        Ok(columns.into_iter().map(|(name, ty)| Column { name, ty, ..Column::default() }).collect())
    }

    /// Makes an empty table, in place of any with that name.
    pub fn create(&mut self, table: &str, columns: &[Column]) -> Result<()> {
        let list =
            columns.iter().map(|column| format!("{} {}", quote_name(&column.name), sql_type(column.ty))).join(", ");
        self.execute(&format!("CREATE OR REPLACE TABLE {} ({list})", quote_name(table)))?;
        self.sample_from(table, Rows::of(format!("memory.main.{}", quote_name(table)), columns, true));
        Ok(())
    }

    /// Adds to `table` each batch that `produce` hands to its argument.
    pub fn fill<T>(
        &mut self,
        table: &str,
        produce: impl FnOnce(&mut dyn FnMut(RecordBatch) -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        let mut appender = self.setup().appender(table)?;
        let produced = produce(&mut |batch| Ok(appender.append_record_batch(batch)?))?;
        appender.flush()?;
        Ok(produced)
    }

    pub fn sample_from(&mut self, table: &str, rows: Rows) {
        Arc::make_mut(&mut self.rows).insert(table.to_owned(), rows);
    }

    /// From here on, no file but the `readable` ones can be opened.
    pub fn confine(&mut self, readable: &[String]) -> Result<()> {
        let paths = readable.iter().map(|path| quote_value(&path.as_str().into())).join(", ");
        self.execute(&format!(
            "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'; SET GLOBAL parquet_metadata_cache = true; \
             SET allowed_paths = [{paths}]; SET enable_external_access = false"
        ))
    }

    /// Ends the loading. From here on, no setting can change.
    pub fn lock(&mut self) -> Result<()> {
        self.execute("RESET threads; SET lock_configuration = true")
    }
}

impl Engine for Embedded {
    fn connect(&self) -> Result<Box<dyn Link>> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner).try_clone()?;
        Ok(Box::new(link::EmbeddedLink { connection, rows: self.rows.clone(), _scratch: self.scratch.clone() }))
    }
}

fn sql_type(ty: Type) -> &'static str {
    match ty {
        Type::Boolean => "BOOLEAN",
        Type::Integer => "BIGINT",
        Type::Decimal => "DOUBLE",
        Type::Date => "DATE",
        Type::Timestamp => "TIMESTAMP",
        Type::Time => "TIME",
        Type::Text | Type::Other => "VARCHAR",
    }
}

/// DuckDB's own words, without the copy of the query and the advice on settings that follow them.
fn message(error: &duckdb::Error) -> String {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim();
    if cause.starts_with("Out of Memory") {
        format!("{cause}. Narrow the query, or raise the memory limit with VOUCH_MEMORY.")
    } else {
        cause.to_owned()
    }
}

impl From<duckdb::Error> for Error {
    fn from(error: duckdb::Error) -> Self {
        Self::Query(message(&error))
    }
}

impl From<arrow::error::ArrowError> for Error {
    fn from(error: arrow::error::ArrowError) -> Self {
        Self::Query(error.to_string())
    }
}
