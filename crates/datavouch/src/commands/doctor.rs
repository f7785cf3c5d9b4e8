//! `vouch doctor`

use std::process::ExitCode;

use vouch_analyst::agent::doctor::{self, Check, State};

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, context: &Context) -> Exit {
    let checks = context.watching(|watch| doctor::examine(&context.options, watch));
    let rows: Vec<Vec<String>> = checks.iter().map(row).collect();
    if context.format == Format::Text {
        // A table would cut the cures short.
        let line = |row: &Vec<String>| format!("{:<6}  {:<11}  {}", row[0], row[1], vouch_render::text::clean(&row[2]));
        output::print(&rows.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    } else {
        output::print_listing(&checks, &["state", "part", "detail"], &rows, context)?;
    }
    let is_broken = checks.iter().any(|check| check.state == State::Broken);
    Ok(if is_broken { output::NOT_DONE.into() } else { ExitCode::SUCCESS })
}

fn row(check: &Check) -> Vec<String> {
    let state = match check.state {
        State::Works => "works",
        State::Off => "off",
        State::Broken => "broken",
    };
    vec![state.into(), check.part.into(), check.detail.clone()]
}
