//! `vouch runs`

use std::path::Path;
use std::process::ExitCode;

use chrono::Local;
use vouch_analyst::RunSummary;

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
pub struct Args {
    /// The most runs to list, the newest first
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Exit {
    let store = context.store()?;
    let runs: Vec<RunSummary> = store.list()?.take(args.limit).collect();
    if runs.is_empty() && context.format == Format::Text {
        output::print("There are no runs yet. Try: vouch explore sample:shop")?;
        return Ok(ExitCode::SUCCESS);
    }
    let rows: Vec<Vec<String>> = runs.iter().map(row).collect();
    output::print_listing(&runs, &["run", "when", "command", "status", "source", "question"], &rows, context)
}

fn row(run: &RunSummary) -> Vec<String> {
    let short = |source: &String| match Path::new(source).file_name() {
        Some(name) if source.starts_with('/') => name.to_string_lossy().into_owned(),
        _ => source.clone(),
    };
    vec![
        run.id.clone(),
        run.started.with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string(),
        run.command.name().to_owned(),
        run.status.name().replace('_', " "),
        run.sources.iter().map(short).collect::<Vec<_>>().join(", "),
        run.question.clone().unwrap_or_default(),
    ]
}
