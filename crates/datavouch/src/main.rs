//! The `vouch` command. It wires arguments to the analyst library, and holds no analysis of its own.

mod cli;
mod commands;
mod config;
mod context;
mod output;
mod progress;
mod web;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// Any error, with a message that names its cause and its cure.
type Failure = Box<dyn std::error::Error + Send + Sync>;
type Exit = Result<ExitCode, Failure>;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    let outcome = context::Context::new(cli.settings).and_then(|context| cli.command.run(&context));
    outcome.unwrap_or_else(|failure| {
        // The reader has all that it wants, as in `vouch ... | head`.
        if output::is_closed_pipe(&*failure) {
            return ExitCode::SUCCESS;
        }
        complain(&failure);
        ExitCode::FAILURE
    })
}

fn complain(failure: &Failure) {
    let message = failure.to_string().lines().map(vouch_render::text::clean).collect::<Vec<_>>().join("\n");
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "vouch: {message}");
}
