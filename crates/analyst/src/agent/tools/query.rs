//! `run_sql` and `run_python`.

use itertools::Itertools;
use serde::Deserialize;
use vouch_data::Error as DataError;
use vouch_evidence::{Evidence, Ledger, Step, StepKind};
use vouch_query::{Catalog, Role, Type, Unit, names};

use crate::Result;
use crate::agent::preview;
use crate::agent::session::{Handled, Session, is_mendable};
use crate::agent::wording::{has_figures, unfenced, without_figures};
use crate::python::StepError;

const UNSTATED_PURPOSE: &str = "Look at the data";

#[derive(Deserialize)]
pub struct Sql {
    #[serde(default)]
    purpose: String,
    #[serde(alias = "query")]
    sql: String,
}

#[derive(Deserialize)]
pub struct Code {
    #[serde(default)]
    purpose: String,
    code: String,
    #[serde(default)]
    inputs: Vec<String>,
}

pub fn run_sql(session: &mut Session, Sql { purpose, sql }: Sql, question: Option<u64>) -> Result<Handled> {
    let sql = &unfenced(&sql);
    let written = sql.split_whitespace().join(" ");
    if let Some(again) = repeated(session, &written) {
        return Ok(again);
    }
    session.bench.spend_query()?;
    let shown = shown_purpose(&purpose, &session.inquiry.run.evidence);
    let evidence = match session.inquiry.fetch(&shown, sql) {
        Err(error) if is_mendable(&error) => {
            let masked = session.inquiry.connection.mask_sql(sql);
            return Ok(failed(session, shown, &masked, &error.to_string()));
        }
        outcome => outcome?,
    };
    // The gate spells every query one way, so a repeat in other spacing or case shows only now.
    let same = |(_, id): &&(String, String)| {
        session.inquiry.run.evidence.get(id).is_some_and(|old| old.method == evidence.method)
    };
    let earlier = session.bench.steps.iter().find(same).map(|(earlier, _)| earlier.clone());
    if let Some(again) = earlier.and_then(|earlier| repeated(session, &earlier)) {
        return Ok(again);
    }
    let units = units(&evidence, &session.inquiry.analyst.database.catalog());
    Ok(record(session, Evidence { units, ..evidence }, &purpose, written, question))
}

pub fn run_python(session: &mut Session, step: Code, question: Option<u64>) -> Result<Handled> {
    let Code { purpose, code, mut inputs } = step;
    if inputs.is_empty() {
        // An analysis records more evidence than it shows, and a follow-up starts with that of the run before.
        let last = || session.inquiry.run.evidence.iter().next_back().map(|evidence| evidence.id.clone());
        inputs.extend(session.bench.newest.clone().or_else(last));
    }
    let code = unfenced(&code);
    let written = format!("{inputs:?} {code}");
    if let Some(again) = repeated(session, &written) {
        return Ok(again);
    }
    session.bench.spend_query()?;
    let shown = shown_purpose(&purpose, &session.inquiry.run.evidence);
    let Some(python) = &mut session.bench.python else { return Ok(Handled::Idle("Python is not set up.".into())) };
    match python.run(session.inquiry, &shown, &code, &inputs) {
        Ok(evidence) => Ok(record(session, evidence, &purpose, written, question)),
        Err(StepError::Failed(why)) => {
            let masked = session.inquiry.connection.mask_text(&code);
            Ok(failed(session, shown, &masked, &why))
        }
        Err(StepError::Cancelled) => Err(DataError::Cancelled.into()),
    }
}

fn shown_purpose(purpose: &str, ledger: &Ledger) -> String {
    without_figures(if purpose.trim().is_empty() { UNSTATED_PURPOSE } else { purpose }, ledger)
}

fn repeated(session: &mut Session, written: &str) -> Option<Handled> {
    let (_, id) = session.bench.steps.iter().find(|(earlier, _)| earlier == written)?;
    let shown = preview::of(session.inquiry.run.evidence.get(id)?, preview::FULL);
    session.bench.newest = Some(id.clone());
    Some(Handled::Idle(format!("You have run this already, so use its result.\n{shown}")))
}

fn failed(session: &mut Session, purpose: String, written: &str, why: &str) -> Handled {
    session.turn.refused = true;
    let detail = format!("{why}\n{written}");
    session.inquiry.step(Step { detail: Some(detail), ..Step::new(StepKind::Failed, purpose) });
    Handled::Idle(format!("No result: {why}"))
}

fn record(
    session: &mut Session,
    mut evidence: Evidence,
    purpose: &str,
    written: String,
    question: Option<u64>,
) -> Handled {
    let question = session.bench.agenda.question(question).map(|(_, text)| text.as_str());
    // The step's own limits and thresholds are labels, as in "the top 5".
    let mut ledger = session.inquiry.run.evidence.clone();
    if question.into_iter().chain([purpose]).any(|text| has_figures(text, &ledger)) {
        ledger.record(evidence.clone());
    }
    evidence.purpose = shown_purpose(purpose, &ledger);
    evidence.question = question.map(|text| without_figures(text, &ledger));
    let evidence = session.inquiry.record(evidence);
    session.bench.steps.push((written, evidence.id.clone()));
    session.bench.newest = Some(evidence.id.clone());
    let room = if session.caller.is_small() { preview::BRIEF } else { preview::FULL };
    Handled::Progress(preview::of(&evidence, room))
}

/// How to write each column, where its name and its sources leave no doubt.
fn units(evidence: &Evidence, catalog: &Catalog) -> Vec<Unit> {
    let unit = |(at, name): (usize, &String)| {
        let Some(output) = evidence.analysis.outputs.get(at) else { return Unit::Plain };
        let sources = output.sources.iter().filter_map(|source| catalog.column(source)).collect_vec();
        let words = names::words(name);
        let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let mut cells = evidence.rows.iter().filter_map(|row| row[at].as_f64());
        let counts_cases = sources.iter().all(|source| !matches!(source.role, Role::Amount | Role::Level));
        match (evidence.types[at], &sources[..]) {
            (_, [source]) if !output.aggregated && source.name == *name => match source.role {
                Role::Identifier | Role::Entity | Role::TimePart => Unit::Label,
                _ => source.unit.clone(),
            },
            (Type::Integer, _) if !output.aggregated && has(&["year", "id"]) => Unit::Label,
            _ if has(&["pct", "percent", "percentage"]) => Unit::Plain,
            (Type::Decimal, _) if has(&["share"]) || counts_cases && has(&["rate"]) => {
                if output.aggregated && cells.all(|cell| (0.0..=1.0).contains(&cell)) {
                    Unit::Share
                } else {
                    Unit::Plain
                }
            }
            _ => Unit::Plain,
        }
    };
    evidence.columns.iter().enumerate().map(unit).collect()
}
