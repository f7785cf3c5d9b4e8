//! `vouch ask`

use std::path::Path;

use vouch_analyst::{LAST, Store};
use vouch_evidence::{Command, Run, Status};

use super::Destination;
use crate::cli::wrong_usage;
use crate::context::Context;
use crate::{Exit, Failure, output};

const USAGE: &str = "vouch ask SOURCE... QUESTION\n       vouch ask --continue [RUN] QUESTION";

#[derive(clap::Args)]
#[command(override_usage = USAGE)]
pub struct Args {
    /// The sources, and then the question in quotes
    #[arg(value_name = "SOURCE... QUESTION")]
    words: Vec<String>,
    /// Follow up on the last answer, or on RUN. The sources may be left out
    #[arg(short = 'c', long = "continue", value_name = "RUN", num_args = 0..=1, default_missing_value = LAST)]
    follows: Option<String>,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { mut words, mut follows, to }: Args, context: &Context) -> Exit {
    // A bare `--continue` takes the next word for its run, though that is the question or a source.
    let is_source = |word: &str| word.contains(':') || Path::new(word).exists();
    if let Some(word) = follows.as_mut().filter(|word| *word != LAST && (words.is_empty() || is_source(word))) {
        words.insert(0, std::mem::replace(word, LAST.into()));
    }
    let Some(question) = words.pop().filter(|_| follows.is_some() || !words.is_empty()) else {
        wrong_usage(&format!("give the data, and then the question in quotes\n\nUsage: {USAGE}"));
    };
    let is_bare_word = |word: &String| word.chars().all(char::is_alphabetic) && !Path::new(word).exists();
    if !question.contains(' ') && words.iter().skip(1).any(is_bare_word) {
        wrong_usage(&format!("put the question in quotes\n\nUsage: {USAGE}"));
    }
    let earlier = follows.map(|name| earlier_run(&context.store()?, &name)).transpose()?;
    let analyst = match &earlier {
        Some(earlier) => context.reopen(earlier, &words)?,
        None => context.open(&words)?,
    };
    let mut run = context.watching(|watch| analyst.ask(&question, earlier.as_ref(), watch))?;
    if let Some(earlier) = earlier.filter(|_| to.file.is_none()) {
        output::drop_notes(&mut run, &earlier.notes, context);
    }
    output::deliver(&run, Some(&analyst), to.file.as_deref(), context)
}

/// The named run, or the last one that a question can build on.
fn earlier_run(store: &Store, name: &str) -> Result<Run, Failure> {
    if name != LAST {
        return Ok(store.load(name)?);
    }
    let mut runs = store.list()?;
    let last = runs.find(|run| is_worth_following(run.command, run.status));
    Ok(store
        .load(&last.ok_or("there is no earlier answer to follow up. Name the data: vouch ask SOURCE QUESTION")?.id)?)
}

/// A question that was not understood leaves the conversation where it was.
pub fn is_worth_following(command: Command, status: Status) -> bool {
    matches!(command, Command::Ask | Command::Explore | Command::Report) && status != Status::NeedsModel
}
