//! `vouch eval`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use vouch_analyst::agent::eval::{self, Exam, Mark, Marked, Score};
use vouch_evidence::numbers;
use vouch_render::text::clean;

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

#[derive(clap::Args)]
pub struct Args {
    /// A CSV file with the columns question and query, and optionally db_name, db_type and instructions
    file: PathBuf,
    /// The data, where {db} stands for a question's db_name [default: the file of that name beside FILE]
    #[arg(long, value_name = "SOURCE", num_args = 1..)]
    on: Vec<String>,
    /// Ask only the questions with this db_name
    #[arg(long, value_name = "NAME")]
    database: Vec<String>,
    /// Ask only this many questions, spread evenly over the file
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
}

pub fn run(args: Args, context: &Context) -> Exit {
    let exam = Exam { file: args.file, sources: args.on, databases: args.database, most: args.limit.map(Into::into) };
    let progress =
        |marked: &Marked| eprintln!("{:>4}  {:<10}  {}", marked.row, name(marked.mark), clean(&marked.question));
    let score = context.watching(|watch| eval::evaluate(&exam, &context.options, watch, progress))?;
    if matches!(context.format, Format::Text | Format::Markdown) {
        let missed = score.questions.iter().filter(|marked| marked.mark != Mark::Right).map(miss);
        output::print(&missed.chain([totals(&score)]).collect::<Vec<_>>().join("\n\n"))?;
    } else {
        let rows: Vec<_> = score.questions.iter().map(row).collect();
        output::print_listing(
            &score,
            &["row", "mark", "calls", "tokens", "run", "question", "reason"],
            &rows,
            context,
        )?;
    }
    let Some(why) = score.stopped else { return Ok(ExitCode::SUCCESS) };
    eprintln!("Not every question was asked: {}", clean(&why));
    Ok(output::NOT_DONE.into())
}

fn name(mark: Mark) -> &'static str {
    match mark {
        Mark::Right => "right",
        Mark::Wrong => "wrong",
        Mark::Declined => "declined",
        Mark::Unfinished => "unfinished",
        Mark::Unscored => "unscored",
    }
}

fn row(marked: &Marked) -> Vec<String> {
    let Marked { row, question, mark, reason, run, calls, tokens } = marked.clone();
    let (run, reason) = (run.unwrap_or_default(), reason.unwrap_or_default());
    vec![row.to_string(), name(mark).into(), calls.to_string(), tokens.to_string(), run, question, reason]
}

fn miss(marked: &Marked) -> String {
    let (question, reason) = (clean(&marked.question), clean(marked.reason.as_deref().unwrap_or_default()));
    let trail = marked.run.as_ref().map(|id| format!(" See: vouch show {id}")).unwrap_or_default();
    format!("{}. {question}\n   {}: {reason}{trail}", marked.row, name(marked.mark))
}

fn totals(score: &Score) -> String {
    let Score { right, wrong, declined, unfinished, unscored, calls, median_calls, .. } = score;
    let asked = right + wrong + declined + unfinished;
    let share = (100 * right).checked_div(asked).map(|percent| format!(" ({percent}%)")).unwrap_or_default();
    let unscored = if *unscored > 0 { format!(" {unscored} more could not be scored.") } else { String::new() };
    format!(
        "{right} of {asked} right{share}, {wrong} wrong, {declined} declined, {unfinished} unfinished.{unscored}\n\
         {calls} model calls (median {median_calls} a question), {} tokens.",
        numbers::grouped(score.tokens as f64, 0)
    )
}
