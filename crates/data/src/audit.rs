//! The log of every query that was asked.
//!
//! It is one file of JSON lines for each month. A query has one line from before it runs and one from after. Each line
//! is appended in a single write, so threads and processes need no lock, and a killed one leaves the log readable.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use chrono::{DateTime, Utc};
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use vouch_query::gate::CheckedQuery;

use crate::{Asker, Error, Result};

const FOLDER: &str = "audit";
/// How each line starts. It cannot occur inside one, as JSON escapes the quotes in a text.
const LINE_START: &str = "{\"id\":";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    /// It returns rows of a source with no limit.
    Medium,
    /// It was refused, or it touches a masked column.
    High,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Refused,
    Failed,
    /// It is still running, or its process was killed.
    #[default]
    Unfinished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    id: String,
    pub time: DateTime<Utc>,
    pub user: String,
    /// None for a query whose rows were streamed, as that stores no run.
    pub run: Option<String>,
    pub question: Option<String>,
    pub sql: String,
    pub tables: Vec<String>,
    pub risk: Risk,
    #[serde(flatten)]
    pub result: Ending,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    /// The size and columns of the result, or why there is none. It holds no cell.
    pub summary: String,
    pub millis: f64,
}

#[derive(Serialize, Deserialize)]
struct LaterLine {
    id: String,
    #[serde(flatten)]
    result: Ending,
}

impl Risk {
    pub(crate) fn of(query: &CheckedQuery) -> Self {
        match (query.touches_masks(), query.is_raw()) {
            (true, _) => Self::High,
            (false, true) => Self::Medium,
            (false, false) => Self::Low,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

impl std::str::FromStr for Risk {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::Low, Self::Medium, Self::High]
            .into_iter()
            .find(|risk| risk.name() == name)
            .ok_or("use low, medium or high")
    }
}

pub(crate) struct Log {
    folder: PathBuf,
}

/// A query that is in the log, and whose end is not.
pub(crate) struct Begun {
    id: String,
    file: File,
    started: Instant,
}

impl Log {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join(FOLDER) }
    }

    pub fn begin(&self, asker: &Asker, sql: &str, tables: &[String], risk: Risk) -> Result<Begun> {
        let time = Utc::now();
        let file = self.open(time).map_err(|cause| self.cannot_write(cause))?;
        let entry = Entry {
            id: format!("{:016x}", rand::random::<u64>()),
            time,
            user: user(&file),
            run: Some(asker.run.clone()).filter(|run| !run.is_empty()),
            question: asker.question.clone(),
            sql: sql.to_owned(),
            tables: tables.to_vec(),
            risk,
            result: Ending::default(),
        };
        append(&file, &entry).map_err(|cause| self.cannot_write(cause))?;
        Ok(Begun { id: entry.id, file, started: Instant::now() })
    }

    pub fn end(&self, begun: Begun, outcome: Outcome, summary: String) -> Result<()> {
        let millis = begun.started.elapsed().as_micros() as f64 / 1000.0;
        let line = LaterLine { id: begun.id, result: Ending { outcome, summary, millis } };
        append(&begun.file, &line).map_err(|cause| self.cannot_write(cause))
    }

    fn open(&self, time: DateTime<Utc>) -> io::Result<File> {
        let path = self.folder.join(time.format("%Y-%m.jsonl").to_string());
        let open = || OpenOptions::new().append(true).create(true).mode(0o600).open(&path);
        open().or_else(|_| DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).and_then(|()| open()))
    }

    fn cannot_write(&self, cause: io::Error) -> Error {
        let folder = self.folder.display();
        Error::io(format!(
            "no query runs unless it is logged. Set VOUCH_HOME to a folder with room; cannot write in {folder}"
        ))(cause)
    }
}

fn append(mut file: &File, line: &impl Serialize) -> io::Result<()> {
    let mut bytes = serde_json::to_vec(line)?;
    bytes.push(b'\n');
    file.write_all(&bytes)
}

/// The account's name, or else its number.
fn user(log: &File) -> String {
    let named = ["USER", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok().filter(|user| !user.is_empty()));
    named.or_else(|| Some(format!("uid {}", log.metadata().ok()?.uid()))).unwrap_or_default()
}

/// The log, the newest first. Each month is read only when it is reached.
pub fn entries(home: &Path) -> Result<impl Iterator<Item = Result<Entry>> + use<>> {
    let folder = home.join(FOLDER);
    let cannot_read = |path: &Path| Error::io(format!("cannot read the audit log in {}", path.display()));
    let mut months: Vec<PathBuf> = match fs::read_dir(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        listing => {
            listing.and_then(|files| files.map_ok(|file| file.path()).try_collect()).map_err(cannot_read(&folder))?
        }
    };
    months.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    months.sort();
    let read = move |path: PathBuf| fs::read(&path).map(newest_first).map_err(cannot_read(&path));
    Ok(months.into_iter().rev().map(read).flatten_ok())
}

fn newest_first(mut bytes: Vec<u8>) -> impl Iterator<Item = Entry> {
    let mut endings = HashMap::default();
    // Searching back for each line's start also passes over one that a full disk cut short.
    std::iter::from_fn(move || {
        loop {
            let rest = bytes.split_off(memchr::memmem::rfind(&bytes, LINE_START.as_bytes())?);
            let line = rest.split(|byte| *byte == b'\n').next()?;
            if let Ok(entry) = serde_json::from_slice::<Entry>(line) {
                return Some(Entry { result: endings.remove(&entry.id).unwrap_or_default(), ..entry });
            }
            if let Ok(LaterLine { id, result }) = serde_json::from_slice(line) {
                endings.insert(id, result);
            }
        }
    })
}
