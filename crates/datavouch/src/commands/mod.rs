//! One module for each command: its arguments, and its call into the library.

pub mod ask;
pub mod audit;
pub mod chat;
pub mod check;
pub mod completions;
pub mod doctor;
pub mod eval;
pub mod explore;
pub mod mcp;
pub mod profile;
pub mod rate;
pub mod replay;
pub mod report;
pub mod runs;
pub mod serve;
pub mod setup;
pub mod show;
pub mod sql;

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Destination {
    /// Save the result: .html, .md, .csv, .json, or its chart as .svg or .png
    #[arg(short = 'o', long = "output", value_name = "FILE", value_parser = crate::output::writable)]
    file: Option<PathBuf>,
}
