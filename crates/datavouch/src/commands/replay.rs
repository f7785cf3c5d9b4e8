//! `vouch replay`

use super::Destination;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
#[command(after_help = "The exit status is 0 if every claim holds, and 3 if any has moved or reversed.")]
pub struct Args {
    /// A run's id, or `last`
    run: String,
    /// Newer data to run it on, in place of the run's own sources
    #[arg(long, value_name = "SOURCE", num_args = 1..)]
    on: Vec<String>,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { run, on, to }: Args, context: &Context) -> Exit {
    let earlier = context.store()?.load(&run)?;
    let analyst = context.reopen(&earlier, &on)?;
    let run = context.watching(|watch| analyst.replay(&earlier, watch))?;
    output::deliver(&run, Some(&analyst), to.file.as_deref(), context)
}
