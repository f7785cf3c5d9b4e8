//! A scratch folder of files, and the rows and notes that come of opening them.

use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use tempfile::TempDir;
use vouch_data::{Cancel, Database, Flow, Limits, OpenOptions, Result, RowSink};
use vouch_query::{Type, Value};

pub struct Folder {
    root: TempDir,
    pub options: OpenOptions,
}

impl Folder {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let options = OpenOptions {
            home: root.path().join(".home"),
            today: "2025-06-15".parse().unwrap(),
            ..OpenOptions::default()
        };
        Self { root, options }
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Writes the result of a query as a Parquet file.
    pub fn write_parquet(&self, name: &str, query: &str) {
        self.write(name, "");
        let copy = format!("COPY ({query}) TO '{}' (FORMAT parquet)", self.path(name).display());
        duckdb::Connection::open_in_memory().unwrap().execute_batch(&copy).unwrap();
    }

    pub fn try_open(&self, name: &str) -> Result<Database> {
        let source = if name.starts_with("sample:") { name.into() } else { self.path(name).display().to_string() };
        Database::open(&[source], &self.options, &Cancel::default())
    }

    #[track_caller]
    pub fn open(&self, name: &str) -> Database {
        self.try_open(name).unwrap()
    }

    #[track_caller]
    pub fn refusal(&self, name: &str) -> String {
        self.try_open(name).err().expect("it should be refused").to_string()
    }
}

pub fn limits() -> Limits {
    Limits { time: Duration::from_mins(5), cancel: Cancel::default() }
}

#[derive(Default)]
pub struct Collected(pub Vec<Vec<Value>>);

impl RowSink for Collected {
    fn columns(&mut self, _: &[(String, Type)]) -> Result<()> {
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.0.push(row);
        Ok(Flow::More)
    }
}

/// A result as `a|b; c|d`, with `∅` for null. No gate or mask is in the way.
#[track_caller]
pub fn rows(database: &Database, sql: &str) -> String {
    let mut rows = Collected::default();
    database.link().unwrap().rows(sql, &limits(), &mut rows).unwrap();
    let cell = |value: &Value| if value.is_null() { "∅".into() } else { value.to_string() };
    rows.0.iter().map(|row| row.iter().map(cell).join("|")).join("; ")
}

/// Every table as `name(column Type, ...)`.
pub fn schema(database: &Database) -> String {
    let catalog = database.catalog();
    let tables = catalog.tables.iter().map(|table| {
        format!(
            "{}({})",
            table.name,
            table.columns.iter().map(|column| format!("{} {:?}", column.name, column.ty)).join(", ")
        )
    });
    { tables }.join(" ")
}

/// Every join as `child.column>parent.column`.
pub fn joins(catalog: &vouch_query::Catalog) -> Vec<String> {
    let joins =
        catalog.joins.iter().map(|join| format!("{}.{}>{}.{}", join.child, join.on[0].0, join.parent, join.on[0].1));
    joins.sorted().collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
pub fn assert_noted(database: &Database, part: &str) {
    assert_has(&database.notes().join("\n"), part);
}
