//! `vouch audit`

use std::process::ExitCode;

use chrono::{Local, NaiveDate};
use vouch_analyst::LAST;
use vouch_analyst::audit::{self, Entry, Outcome, Risk};
use vouch_render::text::clean;

use crate::cli::Format;
use crate::context::Context;
use crate::{Exit, output};

/// A terminal shows this many queries unless it is told otherwise.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Only queries of at least this risk: low, medium (raw rows with no limit) or high (refused, or masked columns)
    #[arg(long, value_name = "LEVEL")]
    risk: Option<Risk>,
    /// Only queries that the gate refused
    #[arg(long)]
    refused: bool,
    /// Only the queries of this run
    #[arg(long, value_name = "RUN")]
    run: Option<String>,
    /// Only this user's queries
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only queries that read this table
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Only queries with this text in their SQL or question
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// From this day on, such as 2026-03-01
    #[arg(long, value_name = "DAY")]
    since: Option<NaiveDate>,
    /// Up to and including this day
    #[arg(long, value_name = "DAY")]
    until: Option<NaiveDate>,
    /// The most queries to list, the newest first [default: 20, or all as JSON or CSV]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    fn keeps(&self, entry: &Entry) -> bool {
        let day = entry.time.with_timezone(&Local).date_naive();
        let mentions = |text: &String| {
            [&entry.sql].into_iter().chain(&entry.question).any(|own| own.to_lowercase().contains(&text.to_lowercase()))
        };
        self.risk.is_none_or(|risk| entry.risk >= risk)
            && (!self.refused || entry.result.outcome == Outcome::Refused)
            && self
                .run
                .as_ref()
                .is_none_or(|run| entry.run.as_ref().is_some_and(|own| own.starts_with(run) || own.ends_with(run)))
            && self.user.as_ref().is_none_or(|user| entry.user == *user)
            && self.table.as_ref().is_none_or(|table| entry.tables.iter().any(|own| own.eq_ignore_ascii_case(table)))
            && self.search.as_ref().is_none_or(mentions)
            && self.since.is_none_or(|since| day >= since)
            && self.until.is_none_or(|until| day <= until)
    }
}

pub fn run(mut args: Args, context: &Context) -> Exit {
    if args.run.as_deref() == Some(LAST) {
        args.run = Some(context.store()?.load(LAST)?.id);
    }
    let is_export = matches!(context.format, Format::Json | Format::Csv);
    let limit = args.limit.unwrap_or(if is_export { usize::MAX } else { SHOWN });
    let mut all = audit::entries(&context.options.home)?.peekable();
    let is_empty = all.peek().is_none();
    let mut matching = all.filter(|entry| entry.as_ref().map_or(true, |entry| args.keeps(entry)));
    let entries: Vec<Entry> = matching.by_ref().take(limit).collect::<Result<_, _>>()?;
    if context.format != Format::Text {
        let rows: Vec<Vec<String>> = entries.iter().map(row).collect();
        let headers = ["time", "user", "run", "risk", "question", "sql", "result"];
        return output::print_listing(&entries, &headers, &rows, context);
    }
    let mut parts: Vec<String> = entries.iter().map(paragraph).collect();
    parts.extend(match (is_empty, matching.next()) {
        (true, _) => Some("No query has been run yet.".to_owned()),
        (_, Some(_)) => Some(format!("These are the newest {limit}. See more with --limit.")),
        _ => entries.is_empty().then(|| "No query in the log passes these filters.".to_owned()),
    });
    output::print(&parts.join("\n\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn row(entry: &Entry) -> Vec<String> {
    let result = match entry.result.outcome {
        Outcome::Unfinished => "did not finish".to_owned(),
        _ => entry.result.summary.clone(),
    };
    vec![
        entry.time.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S").to_string(),
        entry.user.clone(),
        entry.run.clone().unwrap_or_default(),
        entry.risk.name().to_owned(),
        entry.question.clone().unwrap_or_default(),
        entry.sql.clone(),
        result,
    ]
}

/// A query is too long for a table's cell, and an audit must show all of it.
fn paragraph(entry: &Entry) -> String {
    let cells = row(entry);
    let heading = [&cells[0], &cells[1], &cells[2], &format!("{} risk", cells[3])];
    let mut text =
        heading.iter().filter(|part| !part.is_empty()).map(|part| clean(part)).collect::<Vec<_>>().join("  ");
    for (label, cell) in ["question", "sql", "result"].into_iter().zip(&cells[4..]) {
        for (at, line) in cell.lines().enumerate() {
            text += &format!("\n  {:<8}  {}", if at == 0 { label } else { "" }, clean(line));
        }
    }
    text
}
