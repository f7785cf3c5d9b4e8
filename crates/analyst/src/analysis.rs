//! Trends, anomalies and the reasons for a change, for the parser, the model and the report alike.

use vouch_evidence::Answer;
use vouch_query::Subject;

use crate::Result;
use crate::inquiry::Inquiry;

/// Why the data cannot say, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unanswerable(pub String);

pub(crate) fn trend(_inquiry: &mut Inquiry, _subject: &Subject) -> Result<Result<Answer, Unanswerable>> {
    todo!()
}

pub(crate) fn anomalies(_inquiry: &mut Inquiry, _subject: &Subject) -> Result<Result<Answer, Unanswerable>> {
    todo!()
}

pub(crate) fn why(_inquiry: &mut Inquiry, _subject: &Subject) -> Result<Result<Answer, Unanswerable>> {
    todo!()
}
