//! A report's summary and recommendations.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use vouch_evidence::verify::Proposed;
use vouch_evidence::{Recommendation, Report, Run, Statement, Step, StepKind};

use crate::agent::judge::{Case, judge};
use crate::agent::session::{Handled, Session, Task, parse};
use crate::agent::{preview, prompts, tools};
use crate::inquiry::Inquiry;
use crate::{Error, Result};

/// In bytes, for the evidence that the report cites.
const EVIDENCE_ROOM: usize = 8_000;

#[derive(Deserialize)]
struct Written {
    summary: String,
    #[serde(default)]
    recommendations: Vec<Advice>,
    #[serde(default)]
    claims: Vec<Proposed>,
}

#[derive(Deserialize)]
struct Advice {
    text: String,
    finding: usize,
}

#[derive(Default)]
struct Writing {
    summary: Statement,
    recommendations: Vec<Recommendation>,
}

/// Has the model rewrite the summary and the recommendations of the run's report. What fails its checks stays as it was.
pub(crate) fn write_report(inquiry: &mut Inquiry) -> Result<()> {
    let Some(report) = inquiry.run.report.clone() else { return Ok(()) };
    let tables =
        inquiry.run.evidence.iter().flat_map(|evidence| evidence.analysis.tables.clone()).unique().collect_vec();
    let mut session = Session::begin(inquiry)?;
    let (data, room) = (session.brief(&report.title, &tables)?, EVIDENCE_ROOM.min(session.caller.room() / 2));
    let mut task = Writing::default();
    let opening = format!("{data}\n\n{}", told(&report, &session.inquiry.run, room));
    if let Some(stop) = session.converse(&mut task, opening)? {
        session
            .inquiry
            .run
            .notes
            .push(format!("The summary and the recommendations are vouch's own. {}", stop.message()));
        return Ok(());
    }
    let Writing { mut summary, mut recommendations } = task;
    let advice = recommendations.iter_mut().flat_map(|advice| &mut advice.statement.claims);
    let question = format!("Sum up the report \"{}\", and recommend what to do.", report.title);
    let judged = judge(
        &mut session,
        Case { question: &question, claims: summary.claims.iter_mut().chain(advice).collect(), table: None },
    )?;
    judged.withhold(&mut session);
    let stands = |statement: &Statement| !judged.objects_to(&statement.text);
    recommendations.retain(|advice| stands(&advice.statement));
    inquiry.run.report = Some(Report {
        summary: if stands(&summary) { summary } else { report.summary },
        recommendations: if recommendations.is_empty() { report.recommendations } else { recommendations },
        ..report
    });
    Ok(())
}

fn told(report: &Report, run: &Run, room: usize) -> String {
    let mut lines = vec![format!("Report: {}", report.title)];
    lines.extend(report.period.iter().map(|period| format!("Period: {period}")));
    lines.extend(report.key_numbers.iter().map(|key| {
        format!("{}: {}", key.name, [&key.value].into_iter().chain(&key.changes).map(|claim| claim.text()).join(", "))
    }));
    let sections = report.trend.iter().chain(&report.outliers);
    lines.extend(sections.map(|section| format!("{}: {}", section.title, section.statement.text)));
    lines.extend(
        run.findings.iter().enumerate().map(|(at, finding)| format!("Finding {}: {}", at + 1, tools::told(finding))),
    );
    let evidence = preview::cited(run.claims(), &run.evidence).into_iter();
    let evidence =
        evidence.map(|evidence| format!("{}\n({})", preview::of(evidence, preview::BRIEF / 2), evidence.purpose));
    format!("{}\n\n{}", lines.join("\n"), preview::within(evidence, room).join("\n\n"))
}

impl Task for Writing {
    const PROMPTS: [&str; 2] = [prompts::REPORT; 2];
    const GATHERING: &[&str] = &["run_sql"];
    const OWN: &[&str] = &["write_report"];
    const CONCLUDE: &str = "Call write_report.";

    fn handle(&mut self, session: &mut Session, _: &str, arguments: Value) -> Result<Handled> {
        let Written { summary, recommendations, claims } = parse(arguments)?;
        let findings = 1..=session.inquiry.run.findings.len();
        if summary.trim().is_empty() || recommendations.iter().any(|advice| !findings.contains(&advice.finding)) {
            return Err(Error::Request(
                "Give a summary, and only recommendations that name one of the findings.".into(),
            ));
        }
        let texts = [&summary].into_iter().chain(recommendations.iter().map(|advice| &advice.text));
        let mut statements = match session.verify(&texts.map(String::as_str).collect_vec(), &claims) {
            Ok(statements) => statements,
            Err(faults) => return Ok(Handled::Idle(faults)),
        };
        self.summary = statements.remove(0);
        let tie = |(statement, advice): (Statement, &Advice)| Recommendation { statement, finding: advice.finding - 1 };
        self.recommendations = statements.into_iter().zip(&recommendations).map(tie).collect();
        session.inquiry.step(Step::new(StepKind::Accepted, "The summary and the recommendations"));
        Ok(Handled::Finished)
    }
}
