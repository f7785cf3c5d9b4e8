//! Trends, anomalies and the reasons for a change, for the parser, the model and the report alike.

use std::sync::Arc;

use vouch_evidence::{Answer, Querier, Section, Statement};
use vouch_query::Subject;
use vouch_scan::analysis::{self, Account, Failure, Passage};
use vouch_scan::{Focus, Study};

use crate::inquiry::Inquiry;
use crate::{Result, explore};

/// Why the data cannot say, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unanswerable(pub String);

type Analysis = fn(&Study, &Subject, &mut dyn Querier) -> analysis::Result<Account>;

pub(crate) fn trend(inquiry: &mut Inquiry, subject: &Subject) -> Result<Result<Answer, Unanswerable>> {
    answer(inquiry, subject, analysis::trend)
}

pub(crate) fn anomalies(inquiry: &mut Inquiry, subject: &Subject) -> Result<Result<Answer, Unanswerable>> {
    answer(inquiry, subject, analysis::anomalies)
}

pub(crate) fn why(inquiry: &mut Inquiry, subject: &Subject) -> Result<Result<Answer, Unanswerable>> {
    answer(inquiry, subject, analysis::why)
}

fn answer(inquiry: &mut Inquiry, subject: &Subject, analyse: Analysis) -> Result<Result<Answer, Unanswerable>> {
    let Some(study) = study(inquiry, subject)? else {
        return Ok(Err(Unanswerable(format!("There is no table named {}.", subject.table))));
    };
    let Account { answer, details, columns } = match sort_out(analyse(&study, subject, inquiry))? {
        Ok(account) => account,
        Err(unanswerable) => return Ok(Err(unanswerable)),
    };
    let Section { statement, table, chart, .. } = section(inquiry, answer)?;
    let sections = details.into_iter().map(|passage| section(inquiry, passage)).collect::<Result<_>>()?;
    Ok(Ok(Answer { text: statement.text, claims: statement.claims, table, columns, chart, sections, left_out: None }))
}

/// All rows of the subject's table, whatever its filters, as they set the periods and the peers.
pub(crate) fn study(inquiry: &mut Inquiry, subject: &Subject) -> Result<Option<Arc<Study>>> {
    explore::study(inquiry, Some(&subject.table), &focus(subject))
}

pub(crate) fn focus(subject: &Subject) -> Focus {
    Focus { via: subject.via.clone(), time: subject.time.clone(), ..Focus::default() }
}

/// Tells a failed query, which ends the run, from a question that the data cannot answer.
pub(crate) fn sort_out<T>(outcome: analysis::Result<T>) -> Result<Result<T, Unanswerable>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(Failure::Unanswerable(message)) => Ok(Err(Unanswerable(message))),
        Err(Failure::Query(failed)) => Err(failed.into()),
    }
}

pub(crate) fn section(inquiry: &Inquiry, passage: Passage) -> Result<Section> {
    let Passage { title, sentences, table, chart } = passage;
    Ok(Section { title, statement: Statement::verify(&sentences, &inquiry.run.evidence)?, table, chart })
}
