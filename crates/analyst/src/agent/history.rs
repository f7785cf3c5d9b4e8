//! What a follow-up keeps of the conversation before it.

use std::collections::HashSet;

use itertools::Itertools;
use vouch_evidence::{Evidence, Ledger, Method, Run};

use super::{preview, wording};
use crate::Store;
use crate::inquiry::Inquiry;

/// Older questions rarely bear on a new one, and each is a file to read.
const MOST_TURNS: usize = 12;
const JUDGED_TURNS: usize = 3;
/// Besides what the last run cites. Each run stores its own copy, so the number is kept small.
const RECENT_EVIDENCE: usize = 6;
/// In characters.
const LONGEST_PART: usize = 700;

/// Brings the earlier evidence into the run, and tells the conversation in about `room` bytes.
pub fn recall(inquiry: &mut Inquiry, earlier: &Run, room: usize) -> String {
    let run = &mut inquiry.run;
    run.follows = Some(earlier.id.clone());
    // Evidence from other data, or from before other masks, must not pass for this run's.
    let same_data = run.sources == earlier.sources && run.notes_file == earlier.notes_file;
    let mut carried = Vec::new();
    if same_data && run.evidence.is_empty() {
        run.evidence = worth_keeping(earlier);
        let newest_first = run.evidence.iter().rev().map(|evidence| preview::with_method(evidence, preview::BRIEF));
        carried = preview::within(newest_first, room / 2);
    }
    let turns = [turn(earlier)].into_iter().chain(turns_before(earlier, &inquiry.analyst.store));
    let turns = preview::within(turns.take(MOST_TURNS), room / 2);
    let mut text = format!("The conversation so far:\n\n{}", turns.iter().rev().join("\n\n"));
    if !carried.is_empty() {
        text +=
            &format!("\n\nEarlier evidence, which you may cite or build on:\n\n{}", carried.iter().rev().join("\n\n"));
    }
    text
}

/// The run's question, after the ones before it, without which "and last year?" means nothing.
pub fn question_in_context(inquiry: &Inquiry) -> String {
    let question = inquiry.run.question.clone().unwrap_or_default();
    let earlier = turns_before(&inquiry.run, &inquiry.analyst.store).take(JUDGED_TURNS).collect_vec();
    if earlier.is_empty() {
        question
    } else {
        format!("{question}\nIt follows on from:\n{}", earlier.iter().rev().join("\n"))
    }
}

/// Keeps its ids, as Python steps name their inputs by them.
fn worth_keeping(earlier: &Run) -> Ledger {
    let cited = preview::cited(earlier.claims(), &earlier.evidence).into_iter().map(|evidence| &evidence.id);
    let recent = earlier.evidence.iter().rev().take(RECENT_EVIDENCE).map(|evidence| &evidence.id);
    let table = earlier.answer.iter().filter_map(|answer| answer.table.as_ref());
    let mut kept: HashSet<&String> = cited.chain(recent).chain(table).collect();
    for evidence in earlier.evidence.iter().rev() {
        if let Method::Python { inputs, .. } = &evidence.method
            && kept.contains(&evidence.id)
        {
            kept.extend(inputs);
        }
    }
    let kept = earlier.evidence.iter().filter(|evidence| kept.contains(&evidence.id));
    kept.map(|evidence| Evidence::clone(evidence)).collect_vec().into()
}

/// The newest first.
fn turns_before(run: &Run, store: &Store) -> impl Iterator<Item = String> {
    let before = |run: &Run| store.load(run.follows.as_ref()?).ok();
    std::iter::successors(before(run), before).map(|run| turn(&run))
}

fn turn(run: &Run) -> String {
    let asked = run.question.clone().unwrap_or_else(|| format!("({})", run.command.name()));
    let findings = run.findings.iter().enumerate().map(|(at, finding)| format!("{}. {}", at + 1, finding.headline));
    let said = run.answer.iter().map(|answer| answer.text.clone()).chain(findings).chain(run.message.clone()).join(" ");
    let sql = run.answer_table().and_then(|evidence| match &evidence.method {
        Method::Sql { sql } => Some(sql.split_whitespace().join(" ")),
        Method::Python { .. } => None,
    });
    let parts = [("User", Some(asked)), ("Answer", Some(said)), ("Its query", sql)].into_iter();
    parts.filter_map(|(who, text)| Some(format!("{who}: {}", wording::shortened(&text?, LONGEST_PART)))).join("\n")
}
