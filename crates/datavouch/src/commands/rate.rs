//! `vouch rate`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::ArgGroup;
use vouch_evidence::Rating;

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("view").required(true).multiple(true))]
pub struct Args {
    /// A run's id, or `last`
    run: String,
    /// The finding's number. Leave it out to rate an answer
    #[arg(long, value_name = "N")]
    finding: Option<NonZeroUsize>,
    /// How insightful it is, from 1 (told me nothing) to 5 (changes a decision)
    #[arg(long, value_name = "1-5", group = "view", value_parser = clap::value_parser!(u8).range(1..=5))]
    insight: Option<u8>,
    /// The number of a claim of it that is wrong, as `vouch show` lists them
    #[arg(long, value_name = "N", group = "view")]
    wrong: Option<NonZeroUsize>,
    /// Anything else to record
    #[arg(long, value_name = "TEXT", group = "view")]
    comment: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Exit {
    let place = |number: Option<NonZeroUsize>| number.map(|number| number.get() - 1);
    let Args { run, finding, insight, wrong, comment } = args;
    let rating = Rating { finding: place(finding), insight, wrong_claim: place(wrong), comment };
    let run = context.store()?.rate(&run, rating)?;
    match context.format {
        Format::Json => output::print_json(&run)?,
        _ => output::print(&format!("Recorded with run {}.", run.id))?,
    }
    Ok(ExitCode::SUCCESS)
}
