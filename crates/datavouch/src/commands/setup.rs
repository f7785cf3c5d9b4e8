//! `vouch setup`

use std::process::ExitCode;

use vouch_analyst::{Options, python};

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
pub struct Args {
    /// What to install
    part: Part,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// pandas, SciPy, statsmodels, scikit-learn and seaborn, for a model's analyses in the sandbox
    Python,
}

pub fn run(Args { part: Part::Python }: Args, context: &Context) -> Exit {
    let program = context.watching(|watch| python::setup(&context.options.home, watch))?;
    python::probe(&Options { python: None, ..context.options.clone() })
        .map_err(|why| vouch_analyst::Error::Request(why.reason))?;
    if context.format == Format::Json {
        output::print_json(&serde_json::json!({ "python": program }))?;
    } else {
        output::print(&format!("Python is ready, and runs in the sandbox: {}", program.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
