//! One step: what is sent to the runner, and how its answer is read.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::install::FONT_CACHE;
use crate::process::Process;
use crate::{Cancelled, Error, Interpreter, Limits, platform};

const RUNNER: &str = include_str!("runner.py");
/// Whoever writes the code never sees its picture, and with matplotlib's own settings the dates on an axis overlap.
const PLOT_SETTINGS: &str = "figure.figsize: 9, 5\ndate.converter: concise\n";
const MOST_CODE: usize = 100_000;
const MOST_RESULT: u64 = 32 << 20;
const MOST_PICTURE: u64 = 4 << 20;
/// Of printed text and of an error, in characters.
const KEPT_TEXT: usize = 8_000;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

/// An interpreter that is loading its libraries, or waiting for its one piece of code.
pub struct Step(Process);

#[derive(Debug)]
pub struct Outcome {
    pub table: ResultTable,
    /// The whole table as an Arrow stream, where `table` is only its start. Only another step should parse it.
    pub whole: Option<File>,
    pub printed: String,
    pub warnings: Vec<String>,
    pub picture: Option<Vec<u8>>,
    /// The numbers typed into the code that could end up in a cell.
    pub typed_numbers: Vec<f64>,
    pub reads_inputs: bool,
}

#[derive(Debug, Default, Deserialize)]
pub struct ResultTable {
    pub columns: Vec<String>,
    /// `boolean`, `integer`, `decimal`, `date`, `timestamp` or `text`.
    pub types: Vec<String>,
    pub rows: Vec<Vec<serde_json::Value>>,
    pub row_count: u64,
    /// How many of the first columns were the index.
    pub keys: usize,
}

/// The first line of the output. It is sent before the code runs, so the code cannot change it.
#[derive(Deserialize)]
struct Preface {
    typed_numbers: Vec<f64>,
    reads_inputs: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Error(String),
    Done { table: ResultTable, warnings: Vec<String> },
}

impl Step {
    /// Returns at once. The step's files go in a private folder under `parent`, which is removed with it.
    pub fn start(interpreter: &Interpreter, parent: &Path, limits: Limits) -> Result<Self, Error> {
        let process = Process::start(interpreter, RUNNER, parent, limits)?;
        let caches = interpreter.prefixes.first().and_then(|prefix| fs::read_dir(prefix.join(FONT_CACHE)).ok());
        for cache in caches.into_iter().flatten().flatten().filter(|entry| entry.path().is_file()) {
            fs::copy(cache.path(), process.scratch().join(cache.file_name()))?;
        }
        fs::write(process.scratch().join("matplotlibrc"), PLOT_SETTINGS)?;
        Ok(Self(process))
    }

    /// Where to write the input at this place, as an Arrow stream.
    pub fn input(&self, place: usize) -> io::Result<File> {
        File::create(self.0.inputs().join(place.to_string()))
    }

    /// Runs the code on the inputs, which `names` name in order, and keeps the first `most_rows` of its result.
    pub fn run(
        mut self,
        code: &str,
        names: &[String],
        most_rows: usize,
        time: Duration,
        cancelled: Cancelled,
    ) -> Result<Outcome, Error> {
        if code.len() > MOST_CODE {
            return Err(Error::Failed(format!("The code is longer than {MOST_CODE} bytes.")));
        }
        let request = serde_json::json!({"code": code, "inputs": names, "most_rows": most_rows});
        let finished = self.0.finish(request.to_string().as_bytes(), time, cancelled)?;
        let stdout = String::from_utf8_lossy(&finished.stdout);
        let (preface, printed) = stdout.split_once('\n').unwrap_or_default();
        let Some(reply) = self.read("reply.json", MOST_RESULT)? else {
            let stderr = String::from_utf8_lossy(&finished.stderr);
            let last = shortened(stderr.trim().lines().next_back().unwrap_or_default());
            return Err(Error::Failed(format!("Python ended without a result ({}). {last}", finished.status)));
        };
        let malformed = || Error::Failed("The step's result could not be read.".into());
        let (table, warnings) = match serde_json::from_slice(&reply).map_err(|_| malformed())? {
            Reply::Error(traceback) => return Err(Error::Failed(shortened(&traceback))),
            Reply::Done { table, warnings } => (table, warnings),
        };
        let Preface { typed_numbers, reads_inputs } = serde_json::from_str(preface).map_err(|_| malformed())?;
        let (width, kept) = (table.columns.len(), table.rows.len());
        let picture = self.read("picture.png", MOST_PICTURE)?;
        if table.types.len() != width
            || table.rows.iter().any(|row| row.len() != width)
            || kept as u64 != table.row_count.min(most_rows as u64)
            || picture.as_ref().is_some_and(|picture| !picture.starts_with(PNG))
        {
            return Err(malformed());
        }
        let whole = platform::open_plain(&self.0.scratch().join("whole.arrow")).ok();
        let warnings = warnings.iter().take(3).map(|warning| shortened(warning)).collect();
        Ok(Outcome { table, whole, printed: shortened(printed), warnings, picture, typed_numbers, reads_inputs })
    }

    fn read(&self, name: &str, most: u64) -> Result<Option<Vec<u8>>, Error> {
        let Ok(file) = platform::open_plain(&self.0.scratch().join(name)) else { return Ok(None) };
        let mut bytes = Vec::new();
        if file.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
            return Err(Error::Failed(format!(
                "The result or the picture is over {} MiB. Make it smaller.",
                most >> 20
            )));
        }
        Ok(Some(bytes))
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(KEPT_TEXT) {
        Some((end, _)) => format!("{}\n[cut short]", &text[..end]),
        None => text.to_owned(),
    }
}
