//! Prints a run in the format that was asked for.

mod file;

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use vouch_analyst::{Analyst, DataError, Flow, RowSink};
use vouch_evidence::{Change, Run, Status};
use vouch_query::{Type, Value};
use vouch_render::{csv, markdown, text};

pub use file::{save, writable};

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, Failure};

/// The exit status of a run that is not `done`, and of a replay in which something changed.
pub const NOT_DONE: u8 = 3;

/// Prints the run, or saves it to `file`. The analyst, where there is one, has the run's sources open.
pub fn deliver(run: &Run, analyst: Option<&Analyst>, file: Option<&Path>, context: &Context) -> Exit {
    let done = run.status == Status::Done;
    // A file would only replace a good result with the news that there is none.
    let file = file.filter(|_| done || !run.claims().is_empty());
    if let Some(path) = file {
        save(run, analyst, path, context)?;
        eprintln!("Wrote {}", text::clean(&path.display().to_string()));
    }
    match context.format {
        Format::Json => print_json(run)?,
        Format::Text if file.is_some() && run.report.is_some() => {}
        Format::Text => print(&text::run(run, &context.terminal))?,
        Format::Markdown => print(&markdown::run(run))?,
        Format::Csv if !done => eprint!("{}", text::run(run, &text::Terminal { colour: false, ..context.terminal })),
        Format::Csv => {
            // A table has no room for them, and without them a misleading result would pass for a sound one.
            for warning in run.answer_table().iter().flat_map(|table| &table.analysis.warnings) {
                eprintln!("vouch: {}", text::clean(warning));
            }
            write_csv(run, analyst, BufWriter::new(io::stdout().lock()), context)?;
        }
    }
    let unchanged = run.replayed.iter().all(|claim| claim.change == Change::Holds);
    Ok(if done && unchanged { ExitCode::SUCCESS } else { NOT_DONE.into() })
}

/// Spares a reader of a follow-up the notes that stand just above it. Other formats are kept whole.
pub fn drop_notes(run: &mut Run, shown: &[String], context: &Context) {
    let warnings = run.answer_table().map(|table| table.analysis.warnings.clone()).unwrap_or_default();
    run.notes.retain(|note| context.format != Format::Text || !shown.contains(note) || warnings.contains(note));
}

/// Prints text that ends with a line break.
pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", text.trim_end_matches('\n'))
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// Prints a listing: `records` as JSON, or `rows` as a table in any other format.
pub fn print_listing(records: &impl Serialize, headers: &[&str], rows: &[Vec<String>], context: &Context) -> Exit {
    match context.format {
        Format::Json => print_json(records)?,
        Format::Text => print(&text::table(headers, rows, &context.terminal))?,
        Format::Markdown => print(&markdown::table(headers, rows))?,
        Format::Csv => {
            let mut writer = csv::Writer::new(io::stdout().lock());
            writer.header(&headers.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>())?;
            for row in rows {
                writer.row(&row.iter().map(|cell| cell.as_str().into()).collect::<Vec<_>>())?;
            }
            writer.finish()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the whole result table. The rows that a run does not keep come from its sources again.
fn write_csv(run: &Run, analyst: Option<&Analyst>, out: impl Write, context: &Context) -> Result<(), Failure> {
    let Some(table) = run.answer_table().filter(|table| table.is_truncated()) else {
        return Ok(csv::run(run, out)?);
    };
    let analyst = match analyst {
        Some(open) => open,
        None => &context.reopen(run, &[])?,
    };
    let mut sink = CsvSink(csv::Writer::new(out));
    context.watching(|watch| analyst.stream_evidence(run, table, &mut sink, watch))?;
    Ok(sink.0.finish()?)
}

pub struct CsvSink<W: Write>(pub csv::Writer<W>);

impl<W: Write> RowSink for CsvSink<W> {
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<(), DataError> {
        let names: Vec<String> = columns.iter().map(|(name, _)| name.clone()).collect();
        self.0.header(&names).map_err(DataError::io("cannot write the result"))
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow, DataError> {
        self.0.row(&row).map(|()| Flow::More).map_err(DataError::io("cannot write the result"))
    }
}

pub fn is_closed_pipe(failure: &(dyn Error + 'static)) -> bool {
    let cause = match failure.downcast_ref() {
        Some(vouch_analyst::Error::Data(DataError::Io { cause, .. })) => Some(cause),
        _ => failure.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
