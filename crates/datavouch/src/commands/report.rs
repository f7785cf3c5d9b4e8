//! `vouch report`

use super::Destination;
use crate::Exit;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
    /// The subject or the period, such as "this month's sales"
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { sources, about, to }: Args, context: &Context) -> Exit {
    context.analyse(&sources, to.file.as_deref(), |analyst, watch| analyst.report(about.as_deref(), watch))
}
