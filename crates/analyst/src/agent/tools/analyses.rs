//! `test`, `drill_down` and `analyse`: the scan's statistics and the ready-made analyses, as the model calls them.

use itertools::Itertools;
use serde::Deserialize;
use vouch_evidence::{Claim, Finding, Step, StepKind};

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
    let tested = explore::test(session.inquiry, &table, measure.as_deref(), &by, &within, session.bench.tests)?;
    if tested.findings.is_empty() {
        let result = {
            let of = measure.as_deref().unwrap_or("the number of rows");
            let by = if by.is_empty() { "any column".into() } else { by.join(" and ") };
            let scope: String = within.iter().map(|(column, value)| format!(" where {column} is {value}")).collect();
            without_figures(
                &format!("Nothing holds for {of} by {by}{scope}: {}.", tested.reason),
                &session.inquiry.run.evidence,
            )
        };
        session.inquiry.step(Step::new(StepKind::Scan, &result));
        let columns = measure.into_iter().chain(by).chain(within.into_iter().map(|(column, _)| column)).collect();
        let refuted = (columns, tested.reason);
        // That a comparison fails is news, the first time.
        let known = session.bench.refuted.contains(&refuted);
        session.bench.refuted.push(refuted);
        return Ok(if known { Handled::Idle(result) } else { Handled::Progress(result) });
    }
    let words = tested.findings.iter().map(|finding| format!("This holds: {}", told(finding))).join("\n");
    let claims = tested.findings.iter().flat_map(|finding| &finding.claims).collect_vec();
    let handled = present(session, before, None, &claims, &words);
    session.bench.tested.extend(tested.findings);
    Ok(handled)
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
    let (before, own_reading) = (inquiry.run.evidence.iter().len(), inquiry.run.reading.clone());
    let analysed = match kind {
        Kind::Trend => analysis::trend(inquiry, &subject),
        Kind::Anomalies => analysis::anomalies(inquiry, &subject),
        Kind::Why => analysis::why(inquiry, &subject),
    };
    // The reading is of the model's words, not of the user's.
    inquiry.run.reading = own_reading;
    let answer = analysed?.map_err(|Unanswerable(why)| Error::Request(why))?;
    let sections = answer.sections.iter().map(|section| &section.statement);
    let words = [&answer.text].into_iter().chain(sections.clone().map(|statement| &statement.text)).join("\n");
    let claims = answer.claims.iter().chain(sections.flat_map(|statement| &statement.claims)).collect_vec();
    let handled = present(session, before, answer.table.as_deref(), &claims, &format!("Read as: {reading}\n{words}"));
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
