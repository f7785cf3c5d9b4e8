//! Runs an earlier run's evidence again, and says what moved.

use std::collections::HashMap;

use itertools::Itertools;
use vouch_data::Error as DataError;
use vouch_evidence::{Change, Claim, Command, Evidence, Method, Replayed, Run, Step, StepKind, Verdict, verify};
use vouch_query::plan::quote_name;

use crate::inquiry::Inquiry;
use crate::python::{Python, StepError};
use crate::{Analyst, Error, Result, Watch};

/// Why each piece of evidence that did not run did not, by its id.
type Failures = HashMap<String, String>;

impl Analyst {
    /// Calls no model. Each piece of evidence keeps its id.
    pub fn replay(&self, earlier: &Run, watch: &Watch) -> Result<Run> {
        // A sentence that nothing confirmed then has nothing to move.
        let is_checked = |claim: &&Claim| claim.verdict() == Verdict::Correct || !claim.figures().is_empty();
        let claims = earlier.claims().into_iter().filter(is_checked).map(|claim| (labelled(claim, earlier), claim));
        let claims = claims.unique_by(|(text, _)| text.clone()).collect_vec();
        let table = earlier.answer_table();
        if claims.is_empty() && table.is_none() {
            return Err(Error::Request(match (earlier.command, &earlier.follows) {
                (Command::Replay, Some(first)) => {
                    format!("run {} is itself a replay. Try: vouch replay {first}", earlier.id)
                }
                _ => format!("run {} has no claim and no result to replay. `vouch runs` lists the others.", earlier.id),
            }));
        }
        self.inquire(Command::Replay, earlier.question.as_deref(), watch, |inquiry| {
            inquiry.run.follows = Some(earlier.id.clone());
            let failures = run_again(inquiry, earlier)?;
            let now = &inquiry.run.evidence;
            let unavailable = |text: &str, id: &String| {
                let reason = format!("{id} did not run: {}", failures.get(id)?);
                Some(Replayed {
                    text: text.into(),
                    change: Change::Unavailable,
                    reason: Some(reason),
                    moved: Vec::new(),
                })
            };
            let of_claim = |(text, claim): &(String, &Claim)| {
                let cited = claim.figures().iter().map(|figure| &figure.evidence);
                let possible =
                    earlier.evidence.iter().map(|evidence| &evidence.id).filter(|_| claim.figures().is_empty());
                let failed = cited.chain(possible).find_map(|id| unavailable(text, id));
                failed
                    .unwrap_or_else(|| Replayed { text: text.clone(), ..verify::again(claim, &earlier.evidence, now) })
            };
            let of_table = table.filter(|_| claims.is_empty()).and_then(|was| {
                let text = format!("The rows of {}", was.id);
                unavailable(&text, &was.id).or_else(|| Some(compare_rows(text, was, now.get(&was.id)?)))
            });
            inquiry.run.replayed = claims.iter().map(of_claim).chain(of_table).collect();
            Ok(())
        })
    }
}

/// A report's key number, such as "up 4% on November", means nothing without its name.
fn labelled(claim: &Claim, run: &Run) -> String {
    let mut keys = run.report.iter().flat_map(|report| &report.key_numbers);
    let key = keys.find(|key| [&key.value].into_iter().chain(&key.changes).any(|own| std::ptr::eq(own, claim)));
    key.map_or_else(|| claim.text().into(), |key| format!("{}: {}", key.name, claim.text()))
}

fn run_again(inquiry: &mut Inquiry, earlier: &Run) -> Result<Failures> {
    let alias = alias(inquiry, earlier);
    let has_python = earlier.evidence.iter().any(|evidence| matches!(evidence.method, Method::Python { .. }));
    let mut python = Python::new(&inquiry.analyst.options);
    python.iter_mut().filter(|_| has_python).for_each(Python::warm);
    let (mut done, mut failures): (Vec<Evidence>, _) = (Vec::new(), Failures::new());
    for old in earlier.evidence.iter() {
        let (kind, outcome) = match &old.method {
            Method::Sql { sql } => {
                let sql = alias.as_deref().map_or_else(|| sql.clone(), |alias| with_alias(alias, sql));
                (StepKind::Query, query_again(inquiry, old, &sql)?)
            }
            Method::Python { code, inputs, .. } => {
                inquiry.run.evidence = done.clone().into();
                let outcome = match (&mut python, inputs.iter().find_map(|id| failures.get(id))) {
                    (_, Some(why)) => Err(why.clone()),
                    (Err(why), _) => Err(why.to_string()),
                    (Ok(python), None) => match python.run(inquiry, &old.purpose, code, inputs) {
                        Err(StepError::Cancelled) => return Err(DataError::Cancelled.into()),
                        outcome => outcome.map_err(|error| error.to_string()),
                    },
                };
                (StepKind::Python, outcome)
            }
        };
        let step = Step::new(kind, &old.purpose);
        match outcome {
            Ok(new) => {
                inquiry.step(Step { evidence: Some(old.id.clone()), millis: new.millis, ..step });
                let units = new.columns.iter().map(|column| old.unit(column).clone()).collect();
                done.push(Evidence { id: old.id.clone(), question: old.question.clone(), units, ..new });
            }
            Err(why) => {
                inquiry.step(Step { kind: StepKind::Failed, detail: Some(why.clone()), ..step });
                failures.insert(old.id.clone(), why);
            }
        }
    }
    inquiry.run.evidence = done.into();
    Ok(failures)
}

/// A query that no longer runs ends only its own claims.
fn query_again(inquiry: &mut Inquiry, old: &Evidence, sql: &str) -> Result<Result<Evidence, String>> {
    match inquiry.fetch(&old.purpose, sql) {
        Ok(evidence) => Ok(Ok(evidence)),
        Err(DataError::Refused(refusal)) => Ok(Err(refusal.to_string())),
        Err(error @ (DataError::Query(_) | DataError::TimedOut(_))) => Ok(Err(error.to_string())),
        Err(error) => Err(error.into()),
    }
}

/// Newer data often comes in a file with a newer name. Where one table is gone and one is new, the new one stands in.
fn alias(inquiry: &mut Inquiry, earlier: &Run) -> Option<String> {
    let catalog = inquiry.analyst.database.catalog();
    let used = earlier.evidence.iter().flat_map(|evidence| &evidence.analysis.tables).unique().collect_vec();
    let gone =
        used.iter().filter(|name| catalog.tables.iter().all(|table| table.name != ***name)).exactly_one().ok()?;
    let new = catalog.tables.iter().filter(|table| !used.contains(&&table.name)).exactly_one().ok()?;
    inquiry.run.notes.push(format!("The table {} stands in for {gone}.", new.name));
    Some(format!("{} AS (SELECT * FROM {})", quote_name(gone), quote_name(&new.name)))
}

fn with_alias(alias: &str, sql: &str) -> String {
    let after = |sql: &'_ str, word: &str| {
        sql.trim_start()
            .split_at_checked(word.len())
            .filter(|(head, _)| head.eq_ignore_ascii_case(word))
            .map(|(_, rest)| rest.to_owned())
    };
    match after(sql, "WITH") {
        Some(rest) => match after(&rest, "RECURSIVE") {
            Some(rest) => format!("WITH RECURSIVE {alias},{rest}"),
            None => format!("WITH {alias},{rest}"),
        },
        None => format!("WITH {alias}\n{sql}"),
    }
}

/// For a result about which nothing was claimed. Rows may come in any order, and sums in floating point differ in
/// their last digits from one run to the next.
fn compare_rows(text: String, was: &Evidence, now: &Evidence) -> Replayed {
    let rows = |evidence: &Evidence| {
        let spelled = |cell: &vouch_query::Value| match cell {
            vouch_query::Value::Float(number) => format!("{number:.9e}"),
            other => other.to_string(),
        };
        evidence.rows.iter().map(|row| row.iter().map(spelled).collect_vec()).counts()
    };
    let (old, new) = (rows(was), rows(now));
    let differing: usize =
        old.iter().map(|(row, count)| count.saturating_sub(new.get(row).copied().unwrap_or(0))).sum();
    let reason = match differing {
        _ if was.row_count != now.row_count => {
            Some(format!("There were {} rows, and are {}.", was.row_count, now.row_count))
        }
        0 => None,
        _ => Some(format!("{differing} of {} differ.", was.rows.len())),
    };
    Replayed { text, change: if reason.is_some() { Change::Moved } else { Change::Holds }, reason, moved: Vec::new() }
}
