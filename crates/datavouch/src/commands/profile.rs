//! `vouch profile`

use super::Destination;
use crate::Exit;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
    /// Profile this table alone. It may be given more than once
    #[arg(long = "table", value_name = "NAME")]
    tables: Vec<String>,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { sources, tables, to }: Args, context: &Context) -> Exit {
    context.analyse(&sources, to.file.as_deref(), |analyst, watch| analyst.profile(&tables, watch))
}
