//! `test`, `drill_down` and `analyse`: the scan's statistics and the ready-made analyses, as the model calls them.

use itertools::Itertools;
use serde::Deserialize;
use vouch_evidence::{Claim, Finding, Step, StepKind};
use vouch_query::Subject;

use super::comparison::Comparison;
use crate::agent::preview;
use crate::agent::session::{Handled, Session};
use crate::agent::wording::without_figures;
use crate::analysis::{self, Unanswerable};
use crate::profile::table_named;
use crate::{Error, Result, explore};

/// In bytes, for all the evidence of one call.
const ROOM: usize = 6_000;

#[derive(Deserialize)]
pub struct Test {
    table: String,
    measure: Option<String>,
    /// With none, every column is tried.
    #[serde(default)]
    by: Vec<String>,
    #[serde(default)]
    within: Vec<String>,
}

#[derive(Deserialize)]
pub struct Analysis {
    kind: Kind,
    subject: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Trend,
    Anomalies,
    Why,
}

pub fn test(session: &mut Session, Test { table, measure, by, within }: Test) -> Result<Handled> {
    let condition = |text: &String| {
        let (column, value) = text.split_once('=')?;
        Some((column.trim().trim_matches('"').to_owned(), value.trim().trim_matches('\'').to_owned()))
    };
    let within: Option<Vec<_>> = within.iter().map(condition).collect();
    let within = within.ok_or_else(|| Error::Request("Write each item of within as column=value.".into()))?;
    let table = table_named(&session.inquiry.analyst.database.catalog(), &table)?;
    let measure = measure.filter(|measure| !measure.is_empty());
    session.bench.spend_query()?;
    session.bench.tests += 1;
    let before = session.inquiry.run.evidence.iter().len();
    let mut tested = explore::test(session.inquiry, &table, measure.as_deref(), &by, &within, session.bench.tests)?;
    let comparison = Comparison { table, measure, by, within };
    let subject = comparison.subject(&session.inquiry.analyst.database.catalog());
    if let Some((subject, time)) = subject.as_ref().and_then(|subject| Some((subject, subject.time.as_ref()?))) {
        // That groups differ says nothing of how they move.
        tested.findings.retain(|finding| finding.columns.contains(&time.column));
        // A total can move while its rows stay alike, which only the trend analysis looks at.
        if tested.findings.is_empty() {
            return run_analysis(session, Kind::Trend, subject, "");
        }
    }
    if tested.findings.is_empty() {
        return failed_test(session, before, comparison, subject, tested.reason);
    }
    let words = tested.findings.iter().map(|finding| format!("This holds: {}", told(finding))).join("\n");
    let claims = tested.findings.iter().flat_map(|finding| &finding.claims).collect_vec();
    let handled = present(session, before, None, &claims, &words);
    session.bench.tested.extend(tested.findings);
    Ok(handled)
}

/// Says that nothing holds, with the plain figures, so that the model can still say "14% against 14%".
fn failed_test(
    session: &mut Session,
    before: usize,
    comparison: Comparison,
    subject: Option<Subject>,
    reason: String,
) -> Result<Handled> {
    let catalog = session.inquiry.analyst.database.catalog();
    let words = format!("Nothing holds for {}: {reason}.", comparison.name());
    let words = without_figures(&words, &session.inquiry.run.evidence);
    session.inquiry.step(Step::new(StepKind::Scan, &words));
    let plan = subject.and_then(|subject| comparison.breakdown(&subject, &catalog));
    let purpose = without_figures(&format!("Compare {}", comparison.name()), &session.inquiry.run.evidence);
    let figures = plan.map(|plan| session.inquiry.run_plan(&purpose, &plan)).transpose()?;
    let refuted = (comparison.columns(), reason);
    let is_news = !session.bench.refuted.contains(&refuted);
    session.bench.refuted.push(refuted);
    Ok(match figures {
        Some(figures) => present(session, before, Some(&figures.id), &[], &words),
        None if is_news => Handled::Progress(words),
        None => Handled::Idle(words),
    })
}

/// A tested finding in a line, with the ids that it cites.
pub fn told(finding: &Finding) -> String {
    let ids = finding.claims.iter().flat_map(Claim::figures).map(|figure| &figure.evidence).unique().join(", ");
    format!("{} {} [{ids}]", finding.headline, finding.explanation)
}

pub fn analyse(session: &mut Session, Analysis { kind, subject }: Analysis) -> Result<Handled> {
    session.bench.spend_query()?;
    let inquiry = &mut *session.inquiry;
    let catalog = inquiry.profile(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), &subject))?;
    let read = vouch_language::about(&catalog, &subject, inquiry.analyst.options.today);
    let (subject, reading) = read.map_err(|declined| {
        Error::Request(format!("The subject was not understood, so reword it or use run_sql. {}", declined.message))
    })?;
    run_analysis(session, kind, &subject, &format!("Read as: {reading}\n"))
}

fn run_analysis(session: &mut Session, kind: Kind, subject: &Subject, preface: &str) -> Result<Handled> {
    let inquiry = &mut *session.inquiry;
    let (before, own_reading) = (inquiry.run.evidence.iter().len(), inquiry.run.reading.clone());
    let analysed = match kind {
        Kind::Trend => analysis::trend(inquiry, subject),
        Kind::Anomalies => analysis::anomalies(inquiry, subject),
        Kind::Why => analysis::why(inquiry, subject),
    };
    // The reading is of the model's words, not of the user's.
    inquiry.run.reading = own_reading;
    let answer = analysed?.map_err(|Unanswerable(why)| Error::Request(why))?;
    let sections = answer.sections.iter().map(|section| &section.statement);
    let words = [&answer.text].into_iter().chain(sections.clone().map(|statement| &statement.text)).join("\n");
    let claims = answer.claims.iter().chain(sections.flat_map(|statement| &statement.claims)).collect_vec();
    let handled = present(session, before, answer.table.as_deref(), &claims, &format!("{preface}{words}"));
    session.bench.charts.extend(answer.chart.into_iter().chain(answer.sections.into_iter().filter_map(|s| s.chart)));
    Ok(handled)
}

/// Verified words with their evidence. `before` is how much evidence there was before the call.
fn present(session: &mut Session, before: usize, table: Option<&str>, claims: &[&Claim], words: &str) -> Handled {
    let ledger = &session.inquiry.run.evidence;
    let table = table.and_then(|id| ledger.get(id)).map(AsRef::as_ref);
    let cited =
        table.into_iter().chain(preview::cited(claims.iter().copied(), ledger)).unique_by(|e| &e.id).collect_vec();
    let previews =
        cited.iter().map(|evidence| format!("{}\n({})", preview::of(evidence, preview::BRIEF), evidence.purpose));
    let previews = preview::within(previews, ROOM).join("\n\n");
    if let Some(first) = cited.first() {
        session.bench.newest = Some(first.id.clone());
    }
    if ledger.iter().len() > before {
        Handled::Progress(format!("{previews}\n\n{words}").trim_start().into())
    } else {
        Handled::Idle(format!("This needed no new evidence. {words}\n\n{previews}"))
    }
}
