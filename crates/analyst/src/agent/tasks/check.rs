//! Queries for the sentences of someone else's draft, written without sight of its figures.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::prompts;
use crate::agent::session::{Handled, Session, Task, parse};
use crate::inquiry::Inquiry;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Assigned {
    sentences: Vec<Assignment>,
}

#[derive(Deserialize)]
struct Assignment {
    sentence: usize,
    #[serde(default)]
    evidence: Vec<String>,
}

struct Checking {
    evidence: Vec<Vec<String>>,
}

/// Has the model query what each sentence speaks of, and gives the ids of each one's evidence. The caller has blanked
/// the sentences' figures.
pub(crate) fn evidence_for(inquiry: &mut Inquiry, sentences: &[String]) -> Result<Vec<Vec<String>>> {
    let mut session = Session::begin(inquiry)?;
    let draft = sentences.iter().enumerate().map(|(at, sentence)| format!("{}. {sentence}", at + 1)).join("\n");
    let (data, queries) = (session.brief(&draft, &[])?, session.bench.queries_left());
    let mut task = Checking { evidence: vec![Vec::new(); sentences.len()] };
    if let Some(stop) =
        session.converse(&mut task, format!("{data}\n\nThe draft:\n{draft}\n\nYou have {queries} queries."))?
    {
        session.mark_incomplete(stop);
    }
    Ok(task.evidence)
}

impl Task for Checking {
    const PROMPTS: [&str; 2] = [prompts::CHECK; 2];
    const GATHERING: &[&str] = &["run_sql", "look_up_tables", "look_up_values"];
    const OWN: &[&str] = &["assign_evidence"];
    const CONCLUDE: &str = "Call assign_evidence with what you have.";

    fn handle(&mut self, session: &mut Session, _: &str, arguments: Value) -> Result<Handled> {
        if session.turn.gathers {
            return Err(Error::Request("This was written before the results had their ids. Call it again.".into()));
        }
        for Assignment { sentence, evidence } in parse::<Assigned>(arguments)?.sentences {
            if let Some(unknown) = evidence.iter().find(|id| session.inquiry.run.evidence.get(id).is_none()) {
                return Err(Error::Request(format!("There is no evidence {unknown}.")));
            }
            let place = sentence.checked_sub(1).and_then(|at| self.evidence.get_mut(at));
            *place.ok_or_else(|| Error::Request(format!("There is no sentence {sentence}.")))? = evidence;
        }
        Ok(Handled::Finished)
    }
}
