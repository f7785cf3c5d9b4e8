//! SQLite databases. Their tables are copied, since any value may stand in any column, and dates are text.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};
use vouch_query::Type;

use super::declared::{Declared, ForeignKey};
use super::inputs::Input;
use crate::engine::watch;
use crate::load::{BLOCK_BYTES, Block, Part, Piece, headings};
use crate::typing::{Cell, Heading};
use crate::{Cancel, Error, Limits, Result, limits};

/// How long to wait for a program that is writing.
const LOCK_WAIT: Duration = Duration::from_secs(2);
/// A view is a query of someone else's, which may never end.
const VIEW_TIME: Duration = Duration::from_secs(10);
/// A binary value up to this long is an id or a hash. A longer one is a picture or a document.
const LONGEST_BINARY_ID: usize = 64;

pub(super) struct Sqlite {
    connection: Connection,
    label: String,
}

pub(super) struct Relation<'a> {
    pub name: String,
    /// False for a view or a virtual table, which may need what only its own program has.
    pub is_stored: bool,
    database: &'a Sqlite,
    cancel: &'a Cancel,
}

impl Sqlite {
    pub fn open(input: &Input) -> Result<Self> {
        let mut address =
            url::Url::from_file_path(&input.path).map_err(|()| Error::Source("its path cannot be opened".into()))?;
        address.set_query(Some(if is_closed_with_a_log(&input.path) { "immutable=1" } else { "mode=ro" }));
        let connect = || {
            let connection = Connection::open_with_flags(
                address.as_str(),
                OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            connection.busy_timeout(LOCK_WAIT)?;
            // One transaction, so that the tables of a live database agree with each other.
            connection.execute_batch(
                "PRAGMA trusted_schema = OFF; PRAGMA query_only = ON; BEGIN; SELECT 1 FROM sqlite_schema WHERE 0",
            )?;
            Ok(connection)
        };
        Ok(Self { connection: connect().map_err(unreadable)?, label: input.label.clone() })
    }

    pub fn relations<'a>(&'a self, cancel: &'a Cancel) -> Result<Vec<Relation<'a>>> {
        let sql = "SELECT listed.name, listed.type = 'table' FROM pragma_table_list AS listed JOIN sqlite_schema AS stored USING (name) \
                   WHERE listed.type != 'shadow' AND stored.type != 'trigger' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY stored.rowid";
        self.query(sql, [], |row| Ok(Relation { name: row.get(0)?, is_stored: row.get(1)?, database: self, cancel }))
    }

    fn query<T>(&self, sql: &str, values: impl Params, row: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        let run = || self.connection.prepare_cached(sql)?.query_map(values, row)?.collect::<rusqlite::Result<_>>();
        run().map_err(unreadable)
    }

    fn primary_key(&self, table: &str) -> Result<Vec<String>> {
        self.query("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", [table], |row| row.get(0))
    }
}

/// Even a reader leaves two files beside a database that keeps a write-ahead log. Where no program has it open there is
/// no log, and it can be read as the plain file that it is.
fn is_closed_with_a_log(path: &Path) -> bool {
    const WRITE_VERSION: usize = 18;
    let mut header = [0; WRITE_VERSION + 1];
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header[WRITE_VERSION] == 2
        && !PathBuf::from(log).exists()
}

fn unreadable(cause: rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => Error::Query(cause.to_string()),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            Error::Source("another program has locked it to write. Try again when that is done, or read a copy.".into())
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Error::Source(format!("it is cut off or damaged ({cause}). Copy it again, or restore it from a backup."))
        }
        _ => Error::Source(format!("SQLite cannot read it: {cause}.")),
    }
}

impl Relation<'_> {
    pub fn declared(&self) -> Result<Declared> {
        let (database, name) = (self.database, [&self.name]);
        let indexes: Vec<(String, Option<String>)> = database.query(
            "SELECT list.name, info.name FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS info \
             WHERE list.\"unique\" AND NOT list.partial ORDER BY list.seq, info.seqno",
            name,
            |row| row.try_into(),
        )?;
        let indexes = indexes
            .chunk_by(|a, b| a.0 == b.0)
            .filter_map(|index| index.iter().map(|(_, column)| column.clone()).collect());
        let keys = std::iter::once(database.primary_key(&self.name)?).chain(indexes).collect();
        let references: Vec<(i64, String, String, Option<String>)> = database.query(
            "SELECT id, \"table\", \"from\", \"to\" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq",
            name,
            |row| row.try_into(),
        )?;
        let foreign_keys = references.chunk_by(|a, b| a.0 == b.0).map(|pairs| {
            let named: Option<Vec<String>> = pairs.iter().map(|pair| pair.3.clone()).collect();
            Ok::<_, Error>(ForeignKey {
                columns: pairs.iter().map(|pair| pair.2.clone()).collect(),
                parent_columns: named.map_or_else(|| database.primary_key(&pairs[0].1), Ok)?,
                parent: pairs[0].1.clone(),
            })
        });
        Ok(Declared { keys, foreign_keys: foreign_keys.try_collect()? })
    }

    fn headings(&self, notes: &mut Vec<String>) -> Result<Arc<[Heading]>> {
        let sql = "SELECT name, upper(type), pk FROM pragma_table_xinfo(?) WHERE hidden != 1";
        let columns: Vec<(String, String, i64)> = self.database.query(sql, [&self.name], |row| row.try_into())?;
        // A table with nothing but text was imported from a file, and its schema says nothing of its values.
        let is_untyped = columns.iter().all(|(_, ty, key)| *key > 0 || ty == "TEXT" || ty.is_empty());
        let mut headings = headings(&columns.iter().map(|(name, ..)| name.clone()).collect_vec(), notes);
        for (heading, (_, ty, key)) in headings.iter_mut().zip(&columns) {
            heading.declared = declared_type(ty).filter(|_| *key > 0 || !is_untyped);
        }
        Ok(headings.into())
    }

    fn read_rows(&self, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
        let mut block = Block::with_capacity(BLOCK_BYTES);
        let headings = self.headings(&mut block.notes)?;
        let mut hand_over = |mut block: Block| {
            block.headings = headings.clone();
            take(Box::new(|| Ok(block)))
        };
        let select = format!("SELECT * FROM \"{}\"", self.name.replace('"', "\"\""));
        let mut statement = self.database.connection.prepare(&select).map_err(unreadable)?;
        let (mut rows, mut number) = (statement.query([]).map_err(unreadable)?, 0);
        while let Some(row) = rows.next().map_err(unreadable)? {
            number += 1;
            for (column, heading) in headings.iter().enumerate() {
                push(&mut block, column, heading, row.get_ref(column).map_err(unreadable)?)?;
            }
            block.end_row(number);
            if block.is_full() && !hand_over(std::mem::replace(&mut block, Block::with_capacity(BLOCK_BYTES))) {
                return Ok(());
            }
        }
        hand_over(block);
        Ok(())
    }
}

impl Part for Relation<'_> {
    fn label(&self) -> String {
        format!("{}, table {}", self.database.label, self.name)
    }

    fn row_word(&self) -> &'static str {
        "row"
    }

    fn read(&mut self, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
        if self.is_stored {
            return self.read_rows(take);
        }
        let handle = self.database.connection.get_interrupt_handle();
        watch(&Limits { time: VIEW_TIME, cancel: self.cancel.clone() }, || handle.interrupt(), || self.read_rows(take))
    }
}

fn push(block: &mut Block, column: usize, heading: &Heading, value: ValueRef<'_>) -> Result<()> {
    match value {
        ValueRef::Null => block.push(Cell::Empty),
        ValueRef::Integer(n) => block.push(Cell::Int(n)),
        ValueRef::Real(x) => block.push(Cell::Float(x)),
        ValueRef::Blob(bytes) if bytes.len() <= LONGEST_BINARY_ID => {
            block.push(Cell::Text(&format!("0x{:02x}", bytes.iter().format(""))));
        }
        ValueRef::Blob(bytes) => {
            let note = format!("read the binary values in \"{}\" as their sizes", heading.name);
            block.notes.extend((!block.notes.contains(&note)).then_some(note));
            block.push(Cell::Text(&format!("[{} bytes]", bytes.len())));
        }
        ValueRef::Text(bytes) if bytes.len() > limits::CELL_BYTES => {
            return Err(limits::too_long(&format!("a value of \"{}\"", heading.name)));
        }
        ValueRef::Text(bytes) => {
            let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
            if heading.declared == Some(Type::Text) {
                block.push(Cell::Text(&text))
            } else {
                block.put(column, Cell::Text(&text))
            }
        }
    }
    Ok(())
}

/// By the words in it, as SQLite itself reads a type's name.
fn declared_type(name: &str) -> Option<Type> {
    const WORDS: [(&str, Type); 12] = [
        ("DATETIME", Type::Timestamp),
        ("TIMESTAMP", Type::Timestamp),
        ("DATE", Type::Date),
        ("INT", Type::Integer),
        ("BOOL", Type::Integer),
        ("CHAR", Type::Text),
        ("CLOB", Type::Text),
        ("TEXT", Type::Text),
        ("REAL", Type::Decimal),
        ("FLOA", Type::Decimal),
        ("DOUB", Type::Decimal),
        ("DEC", Type::Decimal),
    ];
    WORDS.into_iter().find(|(word, _)| name.contains(word)).map(|(_, ty)| ty)
}
