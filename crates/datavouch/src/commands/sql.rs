//! `vouch sql`

use std::io::{self, BufWriter};
use std::process::ExitCode;

use vouch_render::csv;

use super::Destination;
use crate::Exit;
use crate::cli::Format;
use crate::context::Context;
use crate::output::CsvSink;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
    /// One SELECT, in quotes. Files are queried in DuckDB's dialect, and a server in its own
    query: String,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { sources, query, to }: Args, context: &Context) -> Exit {
    if context.format != Format::Csv || to.file.is_some() {
        return context.analyse(&sources, to.file.as_deref(), |analyst, watch| analyst.sql(&query, watch));
    }
    let analyst = context.open(&sources)?;
    let mut sink = CsvSink(csv::Writer::new(BufWriter::new(io::stdout().lock())));
    context.watching(|watch| analyst.stream(&query, &mut sink, watch))?;
    sink.0.finish()?;
    Ok(ExitCode::SUCCESS)
}
