//! Proves leads in the order of their worth, until enough of them hold.

use std::sync::Arc;

use itertools::Itertools;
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

/// A finding, with what it was made from.
struct Shown {
    study: Arc<Study>,
    lead: Lead,
    draft: FindingDraft,
    finding: Finding,
}

pub(super) fn best(inquiry: &mut Inquiry, mut ranking: Ranking, most: usize) -> Result<Vec<Finding>> {
    let (mut shown, mut dropped) = (Vec::new(), 0);
    while shown.len() < most && dropped < MOST_DROPPED {
        let Some((study, lead)) = ranking.pick() else { break };
        if inquiry.time_left().is_zero() && !shown.is_empty() {
            inquiry
                .run
                .notes
                .push("Time ran out, so the weaker leads were not proved. --time-limit allows more.".into());
            break;
        }
        match prove(inquiry, &study, &lead)? {
            Some((draft, finding)) => {
                ranking.show(&study, &lead);
                shown.push(Shown { study, lead, draft, finding });
            }
            None => dropped += 1,
        }
    }
    add_companions(inquiry, ranking, &mut shown)?;
    Ok(shown.into_iter().map(|it| it.finding).collect())
}

/// None when the lead does not hold, which the trail then says.
fn prove(inquiry: &mut Inquiry, study: &Study, lead: &Lead) -> Result<Option<(FindingDraft, Finding)>> {
    let Some((writeup, asked)) = borne_out(inquiry, study, lead, |questions| lead.prove(study, questions))? else {
        return Ok(None);
    };
    let hypothesis = Hypothesis { statement: writeup.hypothesis, outcome: Outcome::Supported, ..asked };
    Ok(accept(inquiry, writeup.draft.clone(), hypothesis).map(|finding| (writeup.draft, finding)))
}

/// Gives each finding at most one of the leads that are left, to tell in a second clause.
fn add_companions(inquiry: &mut Inquiry, mut ranking: Ranking, shown: &mut [Shown]) -> Result<()> {
    let mut hosts = shown.iter_mut().collect_vec();
    while !inquiry.time_left().is_zero()
        && let Some((at, lead)) = ranking.pick_companion(&hosts.iter().map(|it| (&it.study, &it.lead)).collect_vec())
    {
        let Shown { study, lead: host, draft, finding } = hosts.remove(at);
        let proof = |questions: &mut Questions| lead.prove_beside((host, draft), study, questions);
        if let Some((both, asked)) = borne_out(inquiry, study, &lead, proof)?
            && let Some(both) = verified(inquiry, both)
            && let Some(hypothesis) = finding.hypothesis.and_then(|at| inquiry.run.hypotheses.get_mut(at))
        {
            hypothesis.questions.extend(asked.questions);
            hypothesis.evidence.extend(asked.evidence);
            *finding = Finding { hypothesis: finding.hypothesis, ..both };
            ranking.show(study, &lead);
        }
    }
    Ok(())
}

/// What a proof gives, with the questions that it asked.
fn borne_out<T>(
    inquiry: &mut Inquiry,
    study: &Study,
    lead: &Lead,
    proof: impl FnOnce(&mut Questions) -> Result<Option<T>, QueryFailed>,
) -> Result<Option<(T, Hypothesis)>> {
    let dropped = format!("Dropped a lead on {}", lead.columns(study).join(", "));
    let mut questions = Questions::new(inquiry);
    let proved = proof(&mut questions);
    let asked = questions.into_hypothesis();
    let Some(proved) = unless_failed(inquiry, proved, &dropped)? else { return Ok(None) };
    if proved.is_none() {
        let detail = Some("The figures over all rows do not bear it out.".into());
        inquiry.step(Step { detail, ..Step::new(StepKind::Rejected, dropped) });
    }
    Ok(proved.map(|proved| (proved, asked)))
}

/// Verifies a draft, and records the hypothesis behind it.
pub(super) fn accept(inquiry: &mut Inquiry, draft: FindingDraft, hypothesis: Hypothesis) -> Option<Finding> {
    let finding = verified(inquiry, draft)?;
    inquiry.run.hypotheses.push(hypothesis);
    Some(Finding { hypothesis: Some(inquiry.run.hypotheses.len() - 1), ..finding })
}

fn verified(inquiry: &mut Inquiry, draft: FindingDraft) -> Option<Finding> {
    match draft.verify(&inquiry.run.evidence) {
        Ok(finding) => {
            inquiry.step(Step::new(StepKind::Accepted, &finding.headline));
            Some(finding)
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
