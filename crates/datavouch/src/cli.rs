//! The command line: the commands, and the options that they share.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use serde::Deserialize;
use vouch_analyst::{Budget, DateOrder};

use crate::Exit;
use crate::commands::*;
use crate::context::Context;

const RECIPES: &str = "\
vouch is a data analyst that shows its evidence.

  vouch explore orders.csv                      what is worth knowing
  vouch ask orders.csv \"revenue by month\"       a plain question
  vouch ask --continue \"only for Germany\"       a follow-up
  vouch report orders.csv -o report.html        a report to pass on
  vouch show last                               the queries behind the last run
  vouch serve orders.csv                        all of it in a browser

A SOURCE is a file, a folder, a glob, - for standard input, or a database URL.
With no data at hand, try sample:shop.";

#[derive(Parser)]
#[command(name = "vouch", version, about = RECIPES, arg_required_else_help = true, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Settings {
    /// How to print the result [default: text]
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// The model to use, such as ollama:qwen3. With none, no data leaves this machine
    #[arg(long, global = true, env = "VOUCH_MODEL", value_name = "PROVIDER:NAME")]
    pub model: Option<String>,
    /// Use no model, whatever the environment or the configuration file names
    #[arg(long, global = true)]
    pub no_model: bool,
    /// Where the model is served
    #[arg(long, global = true, env = "VOUCH_BASE_URL", hide_env_values = true, value_name = "URL")]
    pub base_url: Option<String>,
    /// How much work a model may do [default: standard]
    #[arg(long, global = true)]
    pub budget: Option<BudgetName>,
    /// How long a run may take, in place of the budget's time
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub time_limit: Option<u32>,
    /// Skip the second model call that reviews each claim
    #[arg(long, global = true)]
    pub no_judge: bool,
    /// A TOML file of meanings, synonyms, metrics, joins and masks
    #[arg(long, global = true, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    /// How to read a date such as 01/02/2024, where the file does not show it
    #[arg(long, global = true, value_name = "day-first|month-first")]
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Csv,
}

#[derive(Clone, Copy, Debug, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BudgetName {
    Quick,
    Standard,
    Deep,
}

impl From<BudgetName> for Budget {
    fn from(name: BudgetName) -> Self {
        match name {
            BudgetName::Quick => Self::QUICK,
            BudgetName::Standard => Self::STANDARD,
            BudgetName::Deep => Self::DEEP,
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Find what is worth knowing
    Explore(explore::Args),
    /// Answer a question with a value, a table or a chart
    Ask(ask::Args),
    /// Ask questions and follow-ups in a conversation
    Chat(chat::Args),
    /// Write a report as HTML or Markdown
    Report(report::Args),
    /// Recompute each figure in someone else's text
    Check(check::Args),
    /// Show the tables, their columns, and what was cleaned or masked
    Profile(profile::Args),
    /// Run one read-only query
    Sql(sql::Args),
    /// List earlier runs
    Runs(runs::Args),
    /// Show a run with its trail, or save it to a file
    Show(show::Args),
    /// Record how useful a finding was, or that a claim is wrong
    Rate(rate::Args),
    /// Run a run's evidence again, and say what moved
    Replay(replay::Args),
    /// Show the log of queries
    Audit(audit::Args),
    /// Score a model on questions with known answers
    Eval(eval::Args),
    /// Open the web page
    Serve(serve::Args),
    /// Serve an assistant over the Model Context Protocol
    Mcp(mcp::Args),
    /// Say what works on this machine, and how to mend the rest
    Doctor(doctor::Args),
    /// Install an optional part
    Setup(setup::Args),
    /// Print a script that completes vouch's arguments in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Exit {
        match self {
            Self::Explore(args) => explore::run(args, context),
            Self::Ask(args) => ask::run(args, context),
            Self::Chat(args) => chat::run(args, context),
            Self::Report(args) => report::run(args, context),
            Self::Check(args) => check::run(args, context),
            Self::Profile(args) => profile::run(args, context),
            Self::Sql(args) => sql::run(args, context),
            Self::Runs(args) => runs::run(args, context),
            Self::Show(args) => show::run(args, context),
            Self::Rate(args) => rate::run(args, context),
            Self::Replay(args) => replay::run(args, context),
            Self::Audit(args) => audit::run(args, context),
            Self::Eval(args) => eval::run(args, context),
            Self::Serve(args) => serve::run(args, context),
            Self::Mcp(args) => mcp::run(args, context),
            Self::Doctor(args) => doctor::run(args, context),
            Self::Setup(args) => setup::run(args, context),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// Ends the program as clap does for wrong usage.
pub fn wrong_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, format!("{message}\n")).exit()
}
