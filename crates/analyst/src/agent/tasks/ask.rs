//! An answer to a question, a refusal, or a question back.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use vouch_evidence::verify::Proposed;
use vouch_evidence::{Answer, Claim, Evidence, Run, Status, Step, StepKind};

use super::footing;
use crate::agent::judge::{Case, judge};
use crate::agent::session::{Handled, Session, Task, parse};
use crate::agent::{chart, history, preview, prompts, tools, wording};
use crate::inquiry::Inquiry;
use crate::{Error, Result};

/// In bytes, for the conversation before a follow-up.
const HISTORY_ROOM: usize = 12_000;
/// A query, the answer and the judge again.
const REPLIES_TO_MEND: u32 = 2;
const UNWORDED: &str =
    "Its words did not match its evidence, so only its table is shown. Check that query before you use it.";

#[derive(Default, Deserialize)]
struct Submitted {
    #[serde(alias = "answer")]
    text: String,
    #[serde(default)]
    claims: Vec<Proposed>,
    table: Option<String>,
    chart: Option<chart::Spec>,
}

#[derive(Default)]
struct Asking {
    /// The model has been told that an answer needs a query.
    reminded: bool,
    /// The judge has sent an answer back, which it may do once.
    overruled: bool,
    /// The table of an answer whose words were refused.
    unworded: Option<Answer>,
}

/// Has the model answer the run's question. With `earlier`, that run's questions and evidence stay usable.
pub(crate) fn ask(inquiry: &mut Inquiry, earlier: Option<&Run>) -> Result<()> {
    let question = inquiry.run.question.clone().unwrap_or_default();
    let mut session = Session::begin(inquiry)?;
    let answered_from = earlier.iter().flat_map(|run| run.evidence.iter().rev());
    let tables = answered_from.flat_map(|evidence| evidence.analysis.tables.clone()).unique().collect_vec();
    let mut parts = vec![session.brief(&question, &tables)?];
    let room = HISTORY_ROOM.min(session.caller.room() / 2);
    parts.extend(earlier.map(|earlier| history::recall(session.inquiry, earlier, room)));
    parts.push(format!("Question: {question}"));
    let mut task = Asking::default();
    if let Some(stop) = session.converse(&mut task, parts.join("\n\n"))? {
        session.mark_incomplete(stop);
        // An answer that the judge sent back is still there, with its doubts marked.
        let run = &mut session.inquiry.run;
        if run.answer.is_none() && task.unworded.is_some() {
            (run.answer, run.message) = (task.unworded, Some(format!("{} {UNWORDED}", stop.message())));
        }
    }
    Ok(())
}

impl Task for Asking {
    const PROMPTS: [&str; 2] = [prompts::ASK, prompts::SMALL_ASK];
    const GATHERING: &[&str] = tools::ALL;
    const OWN: &[&str] = &["answer", "decline", "clarify"];
    const CONCLUDE: &str = "Call answer with what you have, or decline.";

    fn handle(&mut self, session: &mut Session, tool: &str, arguments: Value) -> Result<Handled> {
        if session.turn.gathers {
            return Err(Error::Request(
                "This was written before its results came back. Read them, and call again.".into(),
            ));
        }
        let (status, words, otherwise) = match tool {
            "answer" => return self.answer(session, parse(arguments)?),
            // A small model declines when its own query fails, which says nothing of the data.
            "decline" if session.caller.is_small() && session.bench.has_only_failed(session.inquiry) => (
                Status::Incomplete,
                &Value::Null,
                "The model could not write a query that runs. Try a more capable one.",
            ),
            "decline" => (Status::Unanswerable, &arguments["reason"], "The data cannot answer this."),
            _ => (Status::NeedsClarification, &arguments["question"], "What exactly should be measured?"),
        };
        let run = &mut session.inquiry.run;
        let words = words.as_str().filter(|words| !words.trim().is_empty()).unwrap_or(otherwise);
        (run.status, run.message, run.answer) = (status, Some(wording::without_figures(words, &run.evidence)), None);
        Ok(Handled::Finished)
    }

    fn prose(&mut self, session: &mut Session, text: &str) -> Result<Handled> {
        // Words before any query are a model thinking aloud, or refusing, and not an answer.
        if session.inquiry.run.evidence.is_empty() {
            return Ok(Handled::Idle(
                "Text alone reaches nobody. Call run_sql, or decline if the data cannot say.".into(),
            ));
        }
        self.answer(session, Submitted { text: text.into(), ..Submitted::default() })
    }
}

impl Asking {
    fn answer(&mut self, session: &mut Session, submitted: Submitted) -> Result<Handled> {
        if submitted.text.trim().is_empty() {
            return Err(Error::Request("The answer has no text.".into()));
        }
        // A question about the tables themselves needs no query, so a model that insists is heard.
        if session.inquiry.run.evidence.is_empty() && !std::mem::replace(&mut self.reminded, true) {
            return Err(Error::Request(
                "An answer about the data must rest on a result. Call run_sql, or decline.".into(),
            ));
        }
        let verified = session.verify(&[&submitted.text], &submitted.claims).map(|mut verified| verified.remove(0));
        let table = table_of(session, &submitted, verified.as_ref().map_or(&[], |statement| &statement.claims))?;
        let mut answer = Answer::default();
        if let Some(table) = &table {
            let ledger = &session.inquiry.run.evidence;
            let ready_made = || session.bench.charts.iter().find(|chart| chart.evidence == table.id).cloned();
            let requested = submitted.chart.map(|spec| chart::requested(spec, table, ledger)).transpose()?;
            answer.chart = requested.or_else(ready_made).or_else(|| chart::fitting(table));
            answer.columns = footing::source_columns(table, ledger);
            answer.table = Some(table.id.clone());
        }
        match verified {
            Ok(statement) => self.review(session, Answer { text: statement.text, claims: statement.claims, ..answer }),
            Err(faults) => {
                self.unworded = table.map(|_| answer);
                Ok(Handled::Idle(faults))
            }
        }
    }

    fn review(&mut self, session: &mut Session, mut answer: Answer) -> Result<Handled> {
        let question = history::question_in_context(session.inquiry);
        // It is stored first, so that an interruption of the judge does not lose it.
        session.inquiry.run.answer = Some(answer.clone());
        let case =
            Case { question: &question, claims: answer.claims.iter_mut().collect(), table: answer.table.as_deref() };
        let judged = judge(session, case)?;
        session.inquiry.run.answer = Some(Answer { left_out: judged.left_out.clone(), ..answer });
        let may_mend = !self.overruled && !session.caller.is_small() && session.replies_left() >= REPLIES_TO_MEND;
        if judged.objections.is_empty() || !may_mend {
            session.inquiry.step(Step::new(StepKind::Accepted, "The answer"));
            return Ok(Handled::Finished);
        }
        self.overruled = true;
        judged.withhold(session);
        let objections = judged.objections.iter().map(|(claim, reason)| format!("\"{claim}\": {reason}")).join("\n");
        Ok(Handled::Progress(format!(
            "A reviewer objects.\n{objections}\nIf that is right, mend the query and answer again. If not, answer again and say how you read the question."
        )))
    }
}

/// The result to show under the answer. Its cells reach the reader too, so it must hold no typed or inflated number.
fn table_of(session: &Session, submitted: &Submitted, claims: &[Claim]) -> Result<Option<Arc<Evidence>>> {
    let ledger = &session.inquiry.run.evidence;
    let named = submitted.table.as_ref().filter(|id| !id.is_empty());
    let cited = submitted.claims.iter().flat_map(|claim| &claim.evidence).rfind(|id| ledger.get(id).is_some());
    let quoted = preview::cited(claims, ledger).into_iter().map(|evidence| &evidence.id).collect_vec();
    let newest = session.bench.newest.as_ref().filter(|id| quoted.is_empty() || quoted.contains(id));
    let Some(id) = named.or(cited).or(newest).or(quoted.last().copied()) else { return Ok(None) };
    let table =
        ledger.get(id).ok_or_else(|| Error::Request(format!("There is no evidence {id}. Give an id as the table.")))?;
    if let Some((column, why)) = preview::unsound(table).next() {
        return Err(Error::Request(format!("{id} cannot be shown, because of its column {column}. {why}")));
    }
    Ok(Some(Arc::clone(table)))
}
