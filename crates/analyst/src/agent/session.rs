//! The loop: ask the model, carry out its calls, hand back the results and its mistakes.

use std::collections::HashMap;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vouch_data::Error as DataError;
use vouch_evidence::verify::{self, Proposed};
use vouch_evidence::{Claim, Statement, Status, Step, StepKind, Verdict};
use vouch_model::{Call, Conversation, Error as ModelError, Exchange, Reply};

use super::caller::Caller;
use super::prompts;
use super::tools::{self, Workbench};
use crate::inquiry::Inquiry;
use crate::{Error, Result};

/// Replies in a row that may add nothing before the run ends.
const MOST_IDLE_REPLIES: u32 = 3;
/// With this many replies or queries left, or a quarter of the time, the model is told to conclude.
const NEARLY_SPENT: u32 = 2;
/// No honest reply makes more calls than a draft has sentences.
const MOST_CALLS_IN_A_REPLY: usize = 50;

/// What one kind of run asks of the model.
pub trait Task {
    /// The instructions for a capable model, and for a small one.
    const PROMPTS: [&str; 2];
    /// The tools that gather evidence.
    const GATHERING: &[&str];
    /// The task's own tools. The first puts words to the evidence.
    const OWN: &[&str];
    /// What to do when the budget runs low.
    const CONCLUDE: &str;

    /// Carries out a call of one of its own tools. [`Error::Request`] goes back to the model.
    fn handle(&mut self, session: &mut Session, tool: &str, arguments: Value) -> Result<Handled>;

    /// Takes a reply that holds no call.
    fn prose(&mut self, _session: &mut Session, _text: &str) -> Result<Handled> {
        Ok(Handled::Idle(format!("Text alone reaches nobody. {}", Self::CONCLUDE)))
    }
}

/// What a call came to, with the result for the model.
pub enum Handled {
    /// It added evidence, a hypothesis or accepted text.
    Progress(String),
    Idle(String),
    Finished,
}

/// Why the loop ended before its task did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    OutOfCalls,
    OutOfTime,
    NoProgress,
    CutOff,
}

impl Stop {
    pub fn message(self) -> &'static str {
        match self {
            Self::OutOfCalls => "The model used all its calls before it finished. Try a larger --budget.",
            Self::OutOfTime => {
                "The time ran out before the model finished. Raise --time-limit, or try a larger --budget."
            }
            Self::NoProgress => "The model stopped making progress. Reword the request, or try a more capable model.",
            Self::CutOff => {
                "The model's replies were cut off at its output limit. Raise that limit, or try another model."
            }
        }
    }
}

/// What has happened so far in carrying out one reply.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    /// The reply gathers evidence, so whatever else it says was written without seeing that.
    pub gathers: bool,
    pub refused: bool,
}

pub struct Session<'i, 'a> {
    pub inquiry: &'i mut Inquiry<'a>,
    pub caller: Caller,
    pub bench: Workbench,
    pub turn: Turn,
    /// Whether each claim that the model has proposed held.
    held: HashMap<String, bool>,
}

impl<'i, 'a> Session<'i, 'a> {
    pub fn begin(inquiry: &'i mut Inquiry<'a>) -> Result<Self> {
        let (caller, bench) = (Caller::connect(inquiry)?, Workbench::new(inquiry));
        Ok(Self { inquiry, caller, bench, turn: Turn::default(), held: HashMap::new() })
    }

    /// None when the task was finished.
    pub fn converse<T: Task>(&mut self, task: &mut T, opening: String) -> Result<Option<Stop>> {
        let mut conversation = self.conversation::<T>(opening);
        let mut idle = 0;
        while self.replies_left() > 0 {
            let has_evidence = !self.inquiry.run.evidence.is_empty();
            conversation.premature = if has_evidence { Vec::new() } else { vec![T::OWN[0].into()] };
            self.bench.prepare(has_evidence);
            let reply = match self.caller.call(self.inquiry, &mut conversation) {
                // A model that has never replied is at fault, not slow.
                Err(ModelError::TimedOut { .. }) if self.calls() > 0 => return Ok(Some(Stop::OutOfTime)),
                outcome => outcome?,
            };
            let Some((mut results, progressed)) = self.carry_out(task, &reply, &conversation)? else { return Ok(None) };
            idle = if progressed { 0 } else { idle + 1 };
            if idle == MOST_IDLE_REPLIES {
                return Ok(Some(if reply.cut_off { Stop::CutOff } else { Stop::NoProgress }));
            }
            if let (Some(last), Some(nudge)) = (results.last_mut(), self.nudge(idle, reply.cut_off)) {
                *last += &format!("\n\n{nudge} {}", T::CONCLUDE);
            }
            conversation.exchanges.push(Exchange { reply, results });
        }
        Ok(Some(Stop::OutOfCalls))
    }

    fn conversation<T: Task>(&mut self, opening: String) -> Conversation {
        let small = self.caller.is_small();
        let rules = if small { prompts::SMALL_RULES } else { prompts::RULES };
        let mut tools = match small {
            true => prompts::small_gathering(),
            false => prompts::tools(&self.bench.usable(T::GATHERING, self.inquiry)),
        };
        tools.extend(prompts::tools(T::OWN));
        let system = format!("{rules}\n{}", T::PROMPTS[usize::from(small)]);
        Conversation { system, tools, opening, ..Conversation::default() }
    }

    /// The result of each call, and whether any made progress. None once the task is finished.
    fn carry_out<T: Task>(
        &mut self,
        task: &mut T,
        reply: &Reply,
        conversation: &Conversation,
    ) -> Result<Option<(Vec<String>, bool)>> {
        let gathers = reply.calls.iter().any(|call| call.name != "plan" && T::GATHERING.contains(&call.name.as_str()));
        self.turn = Turn { gathers, refused: false };
        let (mut results, mut progressed) = (Vec::new(), false);
        for at in 0..reply.calls.len().max(1) {
            let handled = match reply.calls.get(at) {
                Some(_) if at >= MOST_CALLS_IN_A_REPLY => Ok(Handled::Idle("Too many calls in one reply.".into())),
                Some(call) => self.dispatch(task, call, conversation),
                None if reply.cut_off || reply.text.is_empty() => Ok(Handled::Idle("Your reply held no call.".into())),
                None => task.prose(self, &reply.text),
            };
            match self.recover(handled)? {
                Handled::Finished => return Ok(None),
                Handled::Idle(result) => results.push(result),
                Handled::Progress(result) => {
                    results.push(result);
                    progressed = true;
                }
            }
        }
        Ok(Some((results, progressed)))
    }

    fn dispatch<T: Task>(&mut self, task: &mut T, call: &Call, conversation: &Conversation) -> Result<Handled> {
        self.inquiry.watch.cancel.check()?;
        let name = call.name.as_str();
        let mut offered = conversation.tools.iter().map(|tool| &tool.name);
        if !offered.clone().any(|tool| tool == name) {
            return Err(Error::Request(format!("There is no such tool. The tools are {}.", offered.join(", "))));
        }
        let arguments = Value::Object(call.arguments.clone().map_err(Error::Request)?);
        if T::OWN.contains(&name) { task.handle(self, name, arguments) } else { tools::handle(self, name, arguments) }
    }

    /// Turns a mistake that the model can mend into a result for it.
    fn recover(&mut self, handled: Result<Handled>) -> Result<Handled> {
        let mistake = match handled.map_err(|error| self.inquiry.cause_of(error)) {
            Err(Error::Request(mistake)) => mistake,
            Err(Error::Data(error)) if is_mendable(&error) => error.to_string(),
            Err(error @ Error::Unverified(_)) => error.to_string(),
            other => return other,
        };
        self.turn.refused = true;
        let step = Step::new(StepKind::Failed, "The model's call was sent back");
        self.inquiry.step(Step { detail: Some(mistake.clone()), ..step });
        Ok(Handled::Idle(format!("Not done: {mistake}")))
    }

    fn nudge(&self, idle: u32, cut_off: bool) -> Option<String> {
        let (replies, queries) = (self.replies_left(), self.bench.queries_left());
        if replies <= NEARLY_SPENT {
            Some(format!("Replies left: {replies}."))
        } else if queries <= NEARLY_SPENT {
            Some(format!("Queries left: {queries}."))
        } else if self.inquiry.time_left() < self.inquiry.analyst.options.time() / 4 {
            Some("Time is running out.".into())
        } else if cut_off {
            Some("Your reply was cut off, so keep the next one short.".into())
        } else {
            (idle + 1 == MOST_IDLE_REPLIES).then(|| "One more reply that adds nothing ends the run.".into())
        }
    }

    fn calls(&self) -> u32 {
        self.inquiry.run.usage.as_ref().map_or(0, |usage| usage.calls)
    }

    /// One call of the budget is kept for the judge.
    pub fn replies_left(&self) -> u32 {
        let options = &self.inquiry.analyst.options;
        options.budget.model_calls.saturating_sub(self.calls() + u32::from(options.judge))
    }

    pub fn mark_incomplete(&mut self, stop: Stop) {
        (self.inquiry.run.status, self.inquiry.run.message) = (Status::Incomplete, Some(stop.message().into()));
    }

    /// Verifies texts that stand or fall together. The error is the result for the model.
    pub fn verify(&mut self, texts: &[&str], claims: &[Proposed]) -> Result<Vec<Statement>, String> {
        // They are read as one, since "they" in an explanation means what the headline named.
        let rejected = match verify::prose(&texts.join("\n"), claims, &self.inquiry.run.evidence) {
            Ok(Statement { claims, .. }) => {
                claims.iter().for_each(|claim| self.count(claim));
                let within = |text: &str| claims.iter().filter(|claim| text.contains(claim.text())).cloned().collect();
                return Ok(texts
                    .iter()
                    .map(|text| Statement { text: text.trim().into(), claims: within(text) })
                    .collect());
            }
            Err(rejected) => rejected.into_iter().unique_by(|claim| claim.text.clone()).collect_vec(),
        };
        for claim in &rejected {
            self.reject(&claim.text, &claim.reason);
        }
        let faults = rejected.iter().join("\n");
        Err(format!(
            "Not accepted.\n{faults}\nMend or drop those sentences, or query the figures, and send it all again."
        ))
    }

    /// Counts a claim towards the run's correctness, unless it holds nothing to check.
    pub fn count(&mut self, claim: &Claim) {
        if claim.verdict() == Verdict::Correct || !claim.figures().is_empty() {
            self.tally(claim.text(), claim.verdict() == Verdict::Correct);
        }
    }

    pub fn reject(&mut self, text: &str, reason: &str) {
        self.turn.refused = true;
        self.tally(text, false);
        let step = Step::new(StepKind::Rejected, "An incorrect claim was withheld");
        self.inquiry.step(Step { detail: Some(format!("\"{text}\": {reason}")), ..step });
    }

    fn tally(&mut self, text: &str, held: bool) {
        self.held.insert(text.into(), held);
        let share = self.held.values().filter(|held| **held).count() as f64 / self.held.len() as f64;
        self.inquiry.run.correctness = Some(share);
    }
}

/// Whether another query might succeed.
pub fn is_mendable(error: &DataError) -> bool {
    matches!(error, DataError::Refused(_) | DataError::Query(_) | DataError::Plan(_) | DataError::TimedOut(_))
}

pub fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments)
        .map_err(|cause| Error::Request(format!("The arguments do not fit the tool: {cause}.")))
}
