//! `vouch explore`

use vouch_analyst::Explore;

use super::Destination;
use crate::Exit;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
    /// What you care about, such as "reduce returns"
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// A comparison to test, such as "mobile orders are returned more than desktop orders"
    #[arg(long, value_name = "TEXT")]
    hypothesis: Option<String>,
    /// The most findings to show
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=100))]
    top: u16,
    /// Look at this table alone. It may be given more than once
    #[arg(long = "table", value_name = "NAME")]
    tables: Vec<String>,
    #[command(flatten)]
    to: Destination,
}

pub fn run(args: Args, context: &Context) -> Exit {
    let request = Explore { goal: args.goal, hypothesis: args.hypothesis, top: args.top.into(), tables: args.tables };
    context.analyse(&args.sources, args.to.file.as_deref(), |analyst, watch| analyst.explore(&request, watch))
}
