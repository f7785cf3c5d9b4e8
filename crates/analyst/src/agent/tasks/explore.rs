//! Findings beyond the scan's, each resting on something new, and an outcome for each hypothesis.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use vouch_evidence::verify::Proposed;
use vouch_evidence::{Finding, Hypothesis, Kind, Origin, Outcome, Run, Statement, Step, StepKind};

use super::footing;
use crate::agent::judge::{Case, judge};
use crate::agent::session::{Handled, Session, Task, parse};
use crate::agent::{chart, preview, prompts, tools};
use crate::inquiry::Inquiry;
use crate::{Error, Explore, Result};

/// With fewer findings than these from the model, the scan's best other leads follow.
const FEWEST_FINDINGS: usize = 3;
/// In bytes, for the leads and their evidence.
const LEADS_ROOM: usize = 4_500;
const LEAD_EVIDENCE_ROOM: usize = 450;
const OPEN_QUESTION: &str = "What is most worth knowing in this data?";

#[derive(Deserialize)]
struct Proposal {
    headline: String,
    #[serde(default)]
    explanation: String,
    #[serde(default)]
    why_it_matters: String,
    #[serde(default)]
    claims: Vec<Proposed>,
    /// A kind that vouch does not know is no reason to refuse a finding.
    #[serde(default)]
    kind: Value,
    hypothesis: Option<usize>,
    chart: Option<chart::Spec>,
}

#[derive(Deserialize)]
struct Finish {
    #[serde(default)]
    outcomes: Vec<Conclusion>,
    /// The findings' numbers, the most important first.
    #[serde(default)]
    order: Vec<usize>,
}

#[derive(Deserialize)]
struct Conclusion {
    hypothesis: usize,
    outcome: Outcome,
    #[serde(default)]
    evidence: Vec<String>,
}

struct Exploring {
    most: usize,
}

/// Has the model explore `tables`, starting from the scan's leads, the best first. It sets the run's findings.
pub(crate) fn explore(inquiry: &mut Inquiry, request: &Explore, tables: &[String], leads: Vec<Finding>) -> Result<()> {
    let masked = |text: &Option<String>| text.as_ref().map(|text| inquiry.connection.mask_text(text));
    let request = Explore { goal: masked(&request.goal), hypothesis: masked(&request.hypothesis), ..request.clone() };
    let users = request.hypothesis.clone().map(|statement| Hypothesis { statement, ..Hypothesis::default() });
    let scans = std::mem::replace(&mut inquiry.run.hypotheses, Vec::from_iter(users));
    let outcome = investigate(inquiry, &request, tables, &leads);

    // Whatever became of the model, the scan's work is kept. Its hypotheses stand in only where there are no others.
    let Run { findings, hypotheses, data_quality, message, .. } = &mut inquiry.run;
    let is_planned = !hypotheses.is_empty();
    if !is_planned {
        *hypotheses = scans;
    }
    for lead in leads {
        let is_told = findings.iter().any(|told| told.origin == Origin::Model && footing::repeats(told, &lead));
        if findings.len() < FEWEST_FINDINGS.min(request.top) && !is_told {
            findings.push(Finding { hypothesis: lead.hypothesis.filter(|_| !is_planned), ..lead });
        }
    }
    if is_planned {
        data_quality.iter_mut().for_each(|fault| fault.hypothesis = None);
    }
    if findings.is_empty() {
        message.get_or_insert_with(|| "No findings. Nothing that the scan or the model tried held up.".into());
    }
    outcome
}

fn investigate(inquiry: &mut Inquiry, request: &Explore, tables: &[String], leads: &[Finding]) -> Result<()> {
    let wishes = [
        ("The user's goal", &request.goal),
        ("Hypothesis 0 is the user's, so test it first and give its outcome", &request.hypothesis),
    ];
    let wishes = wishes.iter().filter_map(|(what, text)| Some(format!("{what}: {}", text.as_ref()?))).join("\n");
    let question = if wishes.is_empty() { OPEN_QUESTION } else { &wishes };
    let mut session = Session::begin(inquiry)?;
    session.bench.tested = leads.to_vec();
    let (data, leads) = (session.brief(&wishes, tables)?, told_leads(leads, &session.inquiry.run));
    let opening = format!("{data}\n\n{leads}\n\n{question}\nGive at most {} findings.", request.top);
    if let Some(stop) = session.converse(&mut Exploring { most: request.top }, opening)? {
        session.mark_incomplete(stop);
    }
    review(&mut session, question)
}

fn told_leads(leads: &[Finding], run: &Run) -> String {
    if leads.is_empty() {
        return "The scan found nothing that holds. It is fine to finish with no finding.".into();
    }
    let told = |lead: &Finding| {
        let cited = preview::cited(&lead.claims, &run.evidence);
        let rows = cited.first().map(|evidence| preview::of(evidence, LEAD_EVIDENCE_ROOM));
        format!("Lead: {}\n{}", tools::told(lead), rows.unwrap_or_default())
    };
    format!("The scan's leads, all tested:\n\n{}", preview::within(leads.iter().map(told), LEADS_ROOM).join("\n\n"))
}

/// One call judges all the findings. One with an incorrect claim is withdrawn.
fn review(session: &mut Session, question: &str) -> Result<()> {
    let mut findings = session.inquiry.run.findings.clone();
    let claims = findings.iter_mut().flat_map(|finding| &mut finding.claims).collect();
    let judged = judge(session, Case { question, claims, table: None })?;
    judged.withhold(session);
    findings.retain(|finding| !finding.claims.iter().any(|claim| judged.objects_to(claim.text())));
    session.inquiry.run.findings = findings;
    session.inquiry.run.notes.extend(judged.left_out.map(|what| format!("Not looked into: {what}")));
    Ok(())
}

impl Task for Exploring {
    const PROMPTS: [&str; 2] = [prompts::EXPLORE, prompts::SMALL_EXPLORE];
    const GATHERING: &[&str] = tools::ALL;
    const OWN: &[&str] = &["propose_finding", "finish"];
    const CONCLUDE: &str = "Propose the findings that you have, and call finish.";

    fn handle(&mut self, session: &mut Session, tool: &str, arguments: Value) -> Result<Handled> {
        if tool == "propose_finding" {
            self.propose(session, parse(arguments)?)
        } else {
            finish(session, parse(arguments)?)
        }
    }

    fn prose(&mut self, session: &mut Session, _: &str) -> Result<Handled> {
        // A model that has found something and then only talks has finished.
        let has_findings = !session.inquiry.run.findings.is_empty();
        Ok(if has_findings {
            Handled::Finished
        } else {
            Handled::Idle(format!("Text alone reaches nobody. {}", Self::CONCLUDE))
        })
    }
}

impl Exploring {
    fn propose(&self, session: &mut Session, proposal: Proposal) -> Result<Handled> {
        if session.inquiry.run.findings.len() >= self.most {
            return Ok(Handled::Idle("The user asked for no more findings than you have. Call finish.".into()));
        }
        let texts = [&proposal.headline, &proposal.explanation, &proposal.why_it_matters].map(String::as_str);
        let parts = match session.verify(&texts, &proposal.claims) {
            Ok(parts) => parts,
            Err(faults) => return Ok(Handled::Idle(faults)),
        };
        let finding = grounded(session, parts, proposal)?;
        let run = &mut session.inquiry.run;
        if let Some(at) = run.findings.iter().position(|earlier| footing::repeats(earlier, &finding)) {
            let columns = finding.columns.join(", ");
            return Err(Error::Request(format!(
                "It rests on the same comparison as finding {} ({columns}). Look elsewhere.",
                at + 1
            )));
        }
        if let Some(hypothesis) = finding.hypothesis.and_then(|place| run.hypotheses.get_mut(place)) {
            tools::looked_into(hypothesis, footing::headline_figures(&finding).map(|figure| figure.evidence.clone()));
        }
        let caveat = if finding.untested { ", and marked as untested" } else { "" };
        let (step, result) = (
            Step::new(StepKind::Accepted, &finding.headline),
            format!("Accepted as finding {}{caveat}.", run.findings.len() + 1),
        );
        run.findings.push(finding);
        session.inquiry.step(step);
        Ok(Handled::Progress(result))
    }
}

/// The finding, with what it rests on, its chart, and the test that backs it.
fn grounded(session: &Session, parts: Vec<Statement>, proposal: Proposal) -> Result<Finding> {
    let (ledger, bench) = (&session.inquiry.run.evidence, &session.bench);
    let [headline, explanation, why_it_matters] = [0, 1, 2].map(|at| parts[at].text.clone());
    let claims = parts.into_iter().flat_map(|part| part.claims).unique_by(|claim| claim.text().to_owned()).collect();
    let mut finding = Finding {
        kind: serde_json::from_value(proposal.kind).unwrap_or(Kind::Gap),
        origin: Origin::Model,
        headline,
        explanation,
        why_it_matters,
        claims,
        untested: true,
        hypothesis: proposal.hypothesis.and_then(|number| bench.agenda.place(number)),
        ..Finding::default()
    };
    let quoted = footing::headline_figures(&finding).find_map(|figure| ledger.get(&figure.evidence));
    let quoted = quoted.ok_or_else(|| Error::Request("The headline needs a figure from the evidence.".into()))?;
    footing::derive(&mut finding, ledger);
    let requested = proposal.chart.and_then(|spec| chart::requested(spec, quoted, ledger).ok());
    if let Some(tested) = bench.tested.iter().find(|tested| footing::backs(tested, &finding)).cloned() {
        let Finding { kind, columns, values, chart, test, action, follow_ups, .. } = tested;
        return Ok(Finding {
            kind,
            columns,
            values,
            chart: requested.or(chart),
            test,
            action,
            follow_ups,
            untested: false,
            ..finding
        });
    }
    // A group can hold most of a total without differing from the others.
    let is_share = matches!(finding.kind, Kind::Concentration | Kind::Loss);
    let refuted = bench.refuted.iter().find(|(columns, _)| footing::same_columns(columns, &finding.columns));
    if let Some((_, why)) = refuted.filter(|_| !is_share) {
        return Err(Error::Request(format!("This comparison failed its test, so it is not a finding: {why}.")));
    }
    let ready_made = || bench.charts.iter().find(|chart| chart.evidence == quoted.id).cloned();
    let chart = requested.or_else(ready_made).or_else(|| chart::fitting(quoted));
    Ok(Finding {
        chart: chart.map(|chart| vouch_evidence::Chart { highlight: finding.values.clone(), ..chart }),
        ..finding
    })
}

fn finish(session: &mut Session, Finish { outcomes, order }: Finish) -> Result<Handled> {
    let run = &mut session.inquiry.run;
    for Conclusion { hypothesis, outcome, mut evidence } in outcomes {
        let place = session.bench.agenda.place(hypothesis);
        let Some(hypothesis) = place.and_then(|place| run.hypotheses.get_mut(place)) else { continue };
        evidence.retain(|id| run.evidence.get(id).is_some());
        // An outcome that rests on nothing is only an opinion.
        if hypothesis.outcome != Outcome::Untested || !evidence.is_empty() {
            tools::looked_into(hypothesis, evidence);
            hypothesis.outcome = outcome;
        }
    }
    if (session.turn.refused || session.turn.gathers) && session.replies_left() > 0 {
        return Ok(Handled::Idle(
            "The outcomes are recorded. Read the results above first, then call finish again.".into(),
        ));
    }
    let findings = &mut session.inquiry.run.findings;
    let rank = |(number, _): &(usize, Finding)| order.iter().position(|ranked| ranked == number).unwrap_or(usize::MAX);
    *findings = (1..).zip(std::mem::take(findings)).sorted_by_key(rank).map(|(_, finding)| finding).collect();
    Ok(Handled::Finished)
}
