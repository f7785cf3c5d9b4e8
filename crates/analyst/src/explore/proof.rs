//! Proves leads in the order of their worth, until enough of them hold.

use std::sync::Arc;

use vouch_evidence::{Evidence, Finding, FindingDraft, Hypothesis, Outcome, Querier, QueryFailed, Step, StepKind};
use vouch_query::Plan;
use vouch_scan::{Lead, Ranking, Study};

use crate::inquiry::Inquiry;
use crate::{DataError, Error, Result};

/// After this many leads have failed, the rest are likely to fail the same way.
const MOST_DROPPED: usize = 8;

/// Notes each question that one hypothesis asks, and its evidence.
pub(super) struct Questions<'a, 'b> {
    inquiry: &'a mut Inquiry<'b>,
    asked: Hypothesis,
}

impl<'a, 'b> Questions<'a, 'b> {
    pub fn new(inquiry: &'a mut Inquiry<'b>) -> Self {
        Self { inquiry, asked: Hypothesis::default() }
    }

    pub fn into_hypothesis(self) -> Hypothesis {
        self.asked
    }
}

impl Querier for Questions<'_, '_> {
    fn query(&mut self, question: &str, plan: &Plan) -> Result<Arc<Evidence>, QueryFailed> {
        let evidence = self.inquiry.query(question, plan)?;
        self.asked.questions.push(question.to_owned());
        self.asked.evidence.push(evidence.id.clone());
        Ok(evidence)
    }
}

pub(super) fn best(inquiry: &mut Inquiry, mut ranking: Ranking, most: usize) -> Result<Vec<Finding>> {
    let (mut findings, mut dropped) = (Vec::new(), 0);
    while findings.len() < most && dropped < MOST_DROPPED {
        let Some((study, lead)) = ranking.pick() else { break };
        if inquiry.time_left().is_zero() && !findings.is_empty() {
            inquiry
                .run
                .notes
                .push("Time ran out, so the weaker leads were not proved. --time-limit allows more.".into());
            break;
        }
        match prove(inquiry, &study, &lead)? {
            Some(finding) => {
                ranking.show(&study, &lead);
                findings.push(finding);
            }
            None => dropped += 1,
        }
    }
    Ok(findings)
}

/// None when the lead does not hold, which the trail then says.
fn prove(inquiry: &mut Inquiry, study: &Study, lead: &Lead) -> Result<Option<Finding>> {
    let dropped = format!("Dropped a lead on {}", lead.columns(study).join(", "));
    let mut questions = Questions::new(inquiry);
    let proved = lead.prove(study, &mut questions);
    let asked = questions.into_hypothesis();
    let Some(proved) = unless_failed(inquiry, proved, &dropped)? else { return Ok(None) };
    let Some(writeup) = proved else {
        let detail = Some("The figures over all rows do not bear it out.".into());
        inquiry.step(Step { detail, ..Step::new(StepKind::Rejected, dropped) });
        return Ok(None);
    };
    Ok(accept(
        inquiry,
        writeup.draft,
        Hypothesis { statement: writeup.hypothesis, outcome: Outcome::Supported, ..asked },
    ))
}

/// Verifies a draft, and records the hypothesis behind it.
pub(super) fn accept(inquiry: &mut Inquiry, draft: FindingDraft, hypothesis: Hypothesis) -> Option<Finding> {
    match draft.verify(&inquiry.run.evidence) {
        Ok(finding) => {
            inquiry.step(Step::new(StepKind::Accepted, &finding.headline));
            inquiry.run.hypotheses.push(hypothesis);
            Some(Finding { hypothesis: Some(inquiry.run.hypotheses.len() - 1), ..finding })
        }
        Err(rejected) => {
            inquiry.step(Step { detail: Some(rejected.reason), ..Step::new(StepKind::Rejected, rejected.text) });
            None
        }
    }
}

/// A query that fails goes into the trail, and the run goes on unless it was interrupted.
pub(super) fn unless_failed<T>(
    inquiry: &mut Inquiry,
    result: Result<T, QueryFailed>,
    summary: &str,
) -> Result<Option<T>> {
    match result.map_err(|failed| inquiry.cause_of(failed.into())) {
        Ok(value) => Ok(Some(value)),
        Err(interrupted @ Error::Data(DataError::Cancelled)) => Err(interrupted),
        Err(error) => {
            inquiry.step(Step { detail: Some(error.to_string()), ..Step::new(StepKind::Failed, summary) });
            Ok(None)
        }
    }
}
