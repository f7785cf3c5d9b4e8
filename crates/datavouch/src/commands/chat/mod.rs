//! `vouch chat`

mod completion;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor};
use vouch_analyst::{Analyst, Explore, Watch};
use vouch_evidence::{Command, Method, Run};
use vouch_render::text;

use self::completion::Vocabulary;
use super::ask::is_worth_following;
use crate::context::Context;
use crate::{Exit, Failure, complain, output};

const COMMANDS: [(&str, &str); 9] = [
    ("/sql", "show the queries behind the last answer; /sql SELECT ... runs your own"),
    ("/trail", "show every step of the last answer"),
    ("/save", "save the last result: /save FILE (.csv, .html, .md, .json, .svg, .png)"),
    ("/explore", "find what is worth knowing; /explore GOAL steers it"),
    ("/profile", "show the columns, and questions worth asking"),
    ("/report", "make a report, which /save then writes; /report SUBJECT narrows it"),
    ("/new", "forget the earlier questions"),
    ("/help", "show this list"),
    ("/quit", "leave (or Ctrl-D)"),
];
const HISTORY_LINES: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
}

struct Chat<'a> {
    analyst: Analyst,
    context: &'a Context,
    /// What was shown last.
    last: Option<Run>,
    /// What the next question may follow up.
    thread: Option<Run>,
    /// The notes of the last run, which a question need not show again.
    notes: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Exit {
    let mut chat = Chat { analyst: context.open(&args.sources)?, context, last: None, thread: None, notes: Vec::new() };
    let words = context.watching(|watch| chat.analyst.vocabulary(watch))?;
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LINES)?;
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Vocabulary::new(COMMANDS.iter().map(|(name, _)| (*name).to_owned()).chain(words))));
    let history = io::stdin().is_terminal().then(|| context.options.home.join("chat-history"));
    if let Some(path) = &history {
        // There is none before the first conversation.
        let _ = editor.load_history(path);
        output::print("Ask a question. Tab completes names and values, /help lists the commands, Ctrl-D leaves.")?;
    }
    loop {
        let line = match editor.readline(if history.is_some() { "> " } else { "" }) {
            Ok(line) if line.trim().is_empty() => continue,
            Ok(line) if matches!(line.trim(), "/quit" | "/exit" | "quit" | "exit") => break,
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(other) => return Err(other.into()),
        };
        match chat.reply(line.trim()) {
            Err(failure) if output::is_closed_pipe(&*failure) => return Err(failure),
            Err(failure) => complain(&failure),
            Ok(()) => {}
        }
        if let Some(path) = &history {
            editor.add_history_entry(chat.analyst.masked(&line)?)?;
            editor.append_history(path)?;
            output::print("")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Chat<'_> {
    fn reply(&mut self, line: &str) -> Result<(), Failure> {
        let (first, rest) = line.split_once(char::is_whitespace).map_or((line, None), |(a, b)| (a, Some(b.trim())));
        match (first, rest) {
            ("/sql", Some(sql)) => self.show(|chat, watch| chat.analyst.sql(sql, watch))?,
            ("/sql", None) => output::print(&queries(self.last()?))?,
            ("/trail", _) => output::print(&text::trail(self.last()?, &self.context.terminal))?,
            ("/save", name) => {
                let name = name.ok_or("name the file, as in /save result.csv")?.trim_matches(['"', '\'']);
                // No shell has read this line.
                let in_home = name.strip_prefix("~/").zip(std::env::home_dir());
                let path = in_home.map_or(output::writable(name)?, |(rest, home)| home.join(rest));
                output::save(self.last()?, Some(&self.analyst), &path, self.context)?;
                output::print(&format!("Wrote {}", text::clean(&path.display().to_string())))?;
            }
            ("/explore", goal) => {
                let request = Explore { goal: goal.map(str::to_owned), ..Explore::default() };
                self.show(|chat, watch| chat.analyst.explore(&request, watch))?;
            }
            ("/profile", table) => {
                let tables = Vec::from_iter(table.map(str::to_owned));
                self.show(|chat, watch| chat.analyst.profile(&tables, watch))?;
            }
            ("/report", about) => self.show(|chat, watch| chat.analyst.report(about, watch))?,
            ("/new", _) => self.thread = None,
            ("/help", _) | ("help" | "?", None) => {
                output::print(&COMMANDS.map(|(name, does)| format!("  {name:<9} {does}")).join("\n"))?
            }
            _ if first.starts_with('/') => return Err(format!("there is no command {first}. /help lists them.").into()),
            _ => self.show(|chat, watch| chat.analyst.ask(line, chat.thread.as_ref(), watch))?,
        }
        Ok(())
    }

    fn show(&mut self, work: impl FnOnce(&Self, &Watch) -> vouch_analyst::Result<Run>) -> Result<(), Failure> {
        let run = self.context.watching(|watch| work(self, watch))?;
        let mut shown = run.clone();
        if run.command == Command::Ask {
            output::drop_notes(&mut shown, &self.notes, self.context);
        }
        output::deliver(&shown, Some(&self.analyst), None, self.context)?;
        self.notes.clone_from(&run.notes);
        if is_worth_following(run.command, run.status) {
            self.thread = Some(run.clone());
        }
        self.last = Some(run);
        Ok(())
    }

    fn last(&self) -> Result<&Run, Failure> {
        Ok(self.last.as_ref().ok_or("there is no result yet. Ask a question first.")?)
    }
}

/// The SQL or Python of the evidence that this run made.
fn queries(run: &Run) -> String {
    let made = run.steps.iter().filter_map(|step| run.evidence.get(step.evidence.as_ref()?));
    let listed = made.flat_map(|evidence| {
        let (Method::Sql { sql: source } | Method::Python { code: source, .. }) = &evidence.method;
        let heading = format!("-- {}: {}", evidence.id, evidence.purpose);
        [text::clean(&heading)].into_iter().chain(source.lines().map(text::clean))
    });
    let listed = listed.collect::<Vec<_>>().join("\n");
    if listed.is_empty() { "That took no query.".into() } else { listed }
}
