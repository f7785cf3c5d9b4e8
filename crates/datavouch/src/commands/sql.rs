//! `vouch sql`

use super::Destination;
use crate::Exit;
use crate::context::Context;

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
    context.analyse(&sources, to.file.as_deref(), |analyst, watch| analyst.sql(&query, watch))
}
