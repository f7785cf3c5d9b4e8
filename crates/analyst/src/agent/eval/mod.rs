//! Scores a model on questions whose answers are known, by comparing its results with those of gold SQL.

mod cases;
mod compare;
mod gold;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;
use vouch_data::Error as DataError;
use vouch_evidence::{Command, Run, Status};

use super::caller;
use crate::{Analyst, Error, Options, Result, Watch};
use cases::Case;

/// In `--on`, this stands for each question's `db_name`.
const DATABASE: &str = "{db}";
/// A model that fails this often in a row is not going to be scored.
const MOST_FAILURES_IN_A_ROW: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Exam {
    /// A CSV file with the columns `question` and `query`, and optionally `db_name`, `db_type`, `instructions` and
    /// `query_category`.
    pub file: PathBuf,
    /// With none, each question's data is the file or folder named `db_name` beside the questions.
    pub sources: Vec<String>,
    /// Only the questions of these databases.
    pub databases: Vec<String>,
    /// At most this many questions, spread evenly over the file.
    pub most: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// The gold rows, or a refusal of a question that the data cannot answer.
    Right,
    Wrong,
    /// A refusal of, or a question back to, a question that has an answer.
    Declined,
    /// The budget ran out, or the model failed.
    Unfinished,
    /// No gold query ran, so the model was not asked.
    Unscored,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marked {
    /// Counted from 1, without the header.
    pub row: usize,
    pub question: String,
    pub mark: Mark,
    pub reason: Option<String>,
    /// The id of the stored run.
    pub run: Option<String>,
    pub calls: u32,
    pub tokens: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Score {
    pub right: usize,
    pub wrong: usize,
    pub declined: usize,
    pub unfinished: usize,
    pub unscored: usize,
    pub calls: u64,
    pub median_calls: u32,
    pub tokens: u64,
    /// Why some questions were not reached.
    pub stopped: Option<String>,
    pub questions: Vec<Marked>,
}

/// Every question goes to the model, the plain ones too. `on_marked` hears of each as it is scored.
pub fn evaluate(exam: &Exam, options: &Options, watch: &Watch, mut on_marked: impl FnMut(&Marked)) -> Result<Score> {
    caller::target(options)?;
    let (mut questions, mut open, mut failures) = (Vec::new(), None::<(Vec<String>, Analyst)>, 0);
    for case in chosen(exam)? {
        let sources = sources_of(&case, exam)?;
        let analyst = match open.take().filter(|(opened, _)| *opened == sources) {
            Some((_, analyst)) => analyst,
            None => Analyst::open(&sources, options.clone(), watch)?,
        };
        let marked = match sit(&case, &open.insert((sources, analyst)).1, watch) {
            _ if watch.cancel.is_cancelled() => return Ok(score(questions, Some("Interrupted.".into()))),
            Err(Error::Model(fault)) if !questions.is_empty() => {
                failures += 1;
                if failures == MOST_FAILURES_IN_A_ROW {
                    return Ok(score(questions, Some(fault)));
                }
                unmarked(&case, Mark::Unfinished, fault)
            }
            outcome => outcome.inspect(|_| failures = 0)?,
        };
        on_marked(&marked);
        questions.push(marked);
    }
    Ok(score(questions, None))
}

fn chosen(exam: &Exam) -> Result<Vec<Case>> {
    let mut cases = cases::read(&exam.file)?;
    cases.retain(|case| exam.databases.is_empty() || exam.databases.contains(&case.db_name));
    if cases.is_empty() {
        return Err(Error::Request(format!("{} holds no such question.", exam.file.display())));
    }
    let (all, most) = (cases.len(), exam.most.unwrap_or(usize::MAX).min(cases.len()));
    Ok((0..most).map(|at| cases[at * all / most].clone()).collect())
}

fn sources_of(case: &Case, exam: &Exam) -> Result<Vec<String>> {
    if !exam.sources.is_empty() {
        return Ok(exam.sources.iter().map(|source| source.replace(DATABASE, &case.db_name)).collect());
    }
    let folder = exam.file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = folder.read_dir().map_err(DataError::io(format!("cannot read {}", folder.display())))?;
    let paths = entries.flatten().map(|entry| entry.path()).filter(|path| path.file_name() != exam.file.file_name());
    let named = paths.filter(|path| path.file_stem().is_some_and(|stem| *stem == *case.db_name));
    let found = named.sorted().min_by_key(|path| !gold::is_sqlite(path));
    found.map(|path| vec![path.display().to_string()]).ok_or_else(|| {
        let (row, name) = (case.row, &case.db_name);
        Error::Request(format!(
            "question {row}: there is no data named \"{name}\" in {}. Name it with --on.",
            folder.display()
        ))
    })
}

fn sit(case: &Case, analyst: &Analyst, watch: &Watch) -> Result<Marked> {
    let gold = match gold::compute(case, analyst, watch) {
        Ok(gold) => gold,
        Err(fault) => return Ok(unmarked(case, Mark::Unscored, fault)),
    };
    let run = analyst.inquire(Command::Ask, Some(&case.asked()), watch, |inquiry| super::ask(inquiry, None))?;
    let (mark, reason) = match (run.status, gold) {
        (Status::Incomplete, _) => (Mark::Unfinished, run.message.clone()),
        (Status::Done, None) => (Mark::Wrong, Some("The data cannot answer this.".into())),
        (Status::Done, Some(gold)) => match gold.fault_in(&run, case, analyst, watch) {
            None => (Mark::Right, None),
            fault => (Mark::Wrong, fault),
        },
        (_, None) => (Mark::Right, None),
        (_, Some(_)) => (Mark::Declined, run.message.clone()),
    };
    let Run { id, usage, .. } = run;
    let usage = usage.unwrap_or_default();
    let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
    Ok(Marked {
        row: case.row,
        question: case.question.clone(),
        mark,
        reason,
        run: Some(id),
        calls: usage.calls,
        tokens,
    })
}

fn unmarked(case: &Case, mark: Mark, reason: String) -> Marked {
    Marked {
        row: case.row,
        question: case.question.clone(),
        mark,
        reason: Some(reason),
        run: None,
        calls: 0,
        tokens: 0,
    }
}

fn score(questions: Vec<Marked>, stopped: Option<String>) -> Score {
    let count = |mark| questions.iter().filter(|marked| marked.mark == mark).count();
    let calls =
        questions.iter().filter(|marked| marked.run.is_some()).map(|marked| marked.calls).sorted().collect_vec();
    Score {
        right: count(Mark::Right),
        wrong: count(Mark::Wrong),
        declined: count(Mark::Declined),
        unfinished: count(Mark::Unfinished),
        unscored: count(Mark::Unscored),
        calls: calls.iter().copied().map(u64::from).sum(),
        median_calls: calls.get(calls.len() / 2).copied().unwrap_or(0),
        tokens: questions.iter().fold(0, |sum, marked| sum.saturating_add(marked.tokens)),
        stopped,
        questions,
    }
}
