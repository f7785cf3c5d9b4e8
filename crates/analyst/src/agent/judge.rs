//! A second opinion from a fresh context, on whether the queries were the right ones. It can only lower a verdict.

use itertools::Itertools;
use serde::Deserialize;
use vouch_evidence::{Claim, Evidence, Method, Step, StepKind, Verdict};
use vouch_model::{Conversation, Error as ModelError};

use super::briefing::{self, Topic};
use super::session::{Session, parse};
use super::{preview, prompts, wording};
use crate::Result;

/// In bytes, for the tables that the queries read.
const SCHEMA_ROOM: usize = 6_000;

#[derive(Deserialize)]
struct Ruling {
    claims: Vec<ClaimRuling>,
    #[serde(default)]
    left_out: String,
    completeness: Option<f64>,
}

#[derive(Deserialize)]
struct ClaimRuling {
    claim: usize,
    verdict: Verdict,
    #[serde(default)]
    reason: String,
}

/// What is put to the judge.
pub struct Case<'a> {
    pub question: &'a str,
    pub claims: Vec<&'a mut Claim>,
    /// The id of the result that the reader sees beside the claims.
    pub table: Option<&'a str>,
}

#[derive(Default)]
pub struct Judged {
    /// The text of each claim that was ruled incorrect, and why. The claims themselves are now uncertain.
    pub objections: Vec<(String, String)>,
    pub left_out: Option<String>,
}

impl Judged {
    /// Puts each claim that was ruled incorrect in the trail, as one that was withheld.
    pub fn withhold(&self, session: &mut Session) {
        for (claim, reason) in &self.objections {
            session.reject(claim, &wording::without_figures(reason, &session.inquiry.run.evidence));
        }
    }

    pub fn objects_to(&self, text: &str) -> bool {
        self.objections.iter().any(|(claim, _)| text.contains(claim))
    }
}

/// Work that the verifier has passed is not lost when the judge fails: a note says that it was not judged.
pub fn judge(session: &mut Session, mut case: Case) -> Result<Judged> {
    if !session.inquiry.analyst.options.judge || case.claims.is_empty() {
        return Ok(Judged::default());
    }
    let (system, tools, opening) = (prompts::JUDGE.into(), prompts::tools(&["rule"]), file(session, &case));
    let mut conversation = Conversation { system, tools, opening, ..Conversation::default() };
    let ruling = match session.caller.call(session.inquiry, &mut conversation) {
        Err(ModelError::Cancelled) => return Err(ModelError::Cancelled.into()),
        Err(error) => Err(error.to_string()),
        Ok(reply) => (reply.calls.into_iter().filter(|call| call.name == "rule"))
            .find_map(|call| parse::<Ruling>(call.arguments.ok()?.into()).ok())
            .ok_or_else(|| "it gave no ruling.".to_owned()),
    };
    match ruling {
        Ok(ruling) => Ok(apply(session, &mut case, ruling)),
        Err(why) => {
            session
                .inquiry
                .run
                .notes
                .push(format!("The figures are verified, but the judge did not review the queries: {why}"));
            Ok(Judged::default())
        }
    }
}

fn apply(session: &mut Session, case: &mut Case, ruling: Ruling) -> Judged {
    let (mut judged, mut lines, mut doubts) = (Judged::default(), Vec::new(), 0);
    for ClaimRuling { claim: number, verdict, reason } in ruling.claims {
        let Some(claim) = number.checked_sub(1).and_then(|at| case.claims.get_mut(at)) else { continue };
        let shown = wording::without_figures(&reason, &session.inquiry.run.evidence);
        if verdict < Verdict::Correct {
            claim.doubt(format!("The judge doubts this. {shown}").trim_end());
            session.count(claim);
            doubts += 1;
        }
        if verdict == Verdict::Incorrect {
            judged.objections.push((claim.text().to_owned(), reason));
        }
        lines.push(format!("Claim {number}: {shown}"));
    }
    let left_out = wording::without_figures(&ruling.left_out, &session.inquiry.run.evidence);
    let nothing = ["", "none", "nothing", "n/a"].contains(&left_out.to_lowercase().trim_end_matches('.'));
    let completeness = ruling.completeness.filter(|share| (0.0..=1.0).contains(share));
    judged.left_out = (!nothing && completeness != Some(1.0)).then_some(left_out);
    session.inquiry.run.completeness = completeness;
    let summary = if doubts == 0 { "No objection".into() } else { format!("Doubts {doubts} of {}", case.claims.len()) };
    session.inquiry.step(Step { detail: Some(lines.join(" ")), ..Step::new(StepKind::Judge, summary) });
    judged
}

/// All that the judge reads. The first model's reasoning is not in it.
fn file(session: &Session, case: &Case) -> String {
    let (ledger, catalog) = (&session.inquiry.run.evidence, session.inquiry.analyst.database.catalog());
    let by_id = |id: &str| ledger.get(id).map(AsRef::as_ref);
    let mut evidence: Vec<&Evidence> = case.table.and_then(by_id).into_iter().collect();
    evidence.extend(preview::cited(case.claims.iter().map(|claim| &**claim), ledger));
    let inputs = evidence.iter().flat_map(|evidence| match &evidence.method {
        Method::Python { inputs, .. } => inputs.as_slice(),
        Method::Sql { .. } => &[],
    });
    let evidence = evidence.iter().copied().chain(inputs.filter_map(|id| by_id(id))).unique_by(|e| &e.id).collect_vec();
    let tables = evidence.iter().flat_map(|evidence| &evidence.analysis.tables).unique();
    let tables = tables.filter_map(|name| catalog.table(name)).collect_vec();
    let (topic, room) = (Topic::new(case.question), session.caller.room());
    let claim = |(at, claim): (usize, &&mut Claim)| {
        let ids = claim.figures().iter().map(|figure| &figure.evidence).unique().join(", ");
        format!("{}. {} {}", at + 1, claim.text(), if ids.is_empty() { ids } else { format!("[{ids}]") })
    };
    let mut parts = vec![briefing::setting(session.inquiry)];
    parts.extend(
        briefing::describe(&catalog, &tables, &topic, SCHEMA_ROOM.min(room / 2)).into_iter().map(|(_, text)| text),
    );
    parts.push(briefing::notes(&catalog, &topic, SCHEMA_ROOM / 3));
    parts.push(format!("Question: {}", case.question));
    parts.extend(preview::within(
        evidence.iter().map(|evidence| preview::with_method(evidence, 2 * preview::BRIEF)),
        room,
    ));
    parts.extend(case.table.map(|id| format!("The reader sees all of {id} as a table under the claims.")));
    parts.push(format!("Claims:\n{}", case.claims.iter().enumerate().map(claim).join("\n")));
    parts.into_iter().filter(|part| !part.is_empty()).join("\n\n")
}
