//! `vouch show`

use std::process::ExitCode;

use vouch_analyst::LAST;
use vouch_render::text;

use super::Destination;
use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
pub struct Args {
    /// A run's id, or enough of its start or end to tell it from the others
    #[arg(default_value = LAST)]
    run: String,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { run, to }: Args, context: &Context) -> Exit {
    let run = context.store()?.load(&run)?;
    match (&to.file, context.format) {
        (Some(path), _) => output::save(&run, None, path, context)?,
        (None, Format::Text) => output::print(&text::trail(&run, &context.terminal))?,
        (None, _) => return output::deliver(&run, None, None, context),
    }
    Ok(ExitCode::SUCCESS)
}
