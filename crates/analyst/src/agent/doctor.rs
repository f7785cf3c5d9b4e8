//! What works on this machine, and how to mend the rest.

use std::time::Instant;

use serde::Serialize;
use vouch_model::{Conversation, Error as ModelError, Exchange, Patience, Target};

use super::{caller, prompts};
use crate::{Analyst, Options, Watch, python};

const PROBE: &str = "Call run_sql with the query: SELECT count(*) FROM visits";
const PROBE_RESULT: &str = "E1 has 1 row.\ncount\n7\nNow call answer, and say how many visits there are.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    pub part: &'static str,
    pub state: State,
    /// What was found, and for any state but `Works` what to do.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Works,
    /// An optional part that is not set up.
    Off,
    Broken,
}

impl Check {
    fn new(part: &'static str, outcome: Result<String, impl ToString>) -> Self {
        let state = if outcome.is_ok() { State::Works } else { State::Broken };
        Self { part, state, detail: outcome.unwrap_or_else(|fault| fault.to_string()) }
    }
}

/// A named model is sent two short requests, which hold nothing of the user's.
pub fn examine(options: &Options, watch: &Watch) -> Vec<Check> {
    let mut checks = vec![Check::new("home folder", home(options, watch))];
    watch.working("Trying the sandbox");
    let ran = python::probe(options).map(|path| format!("{} ran a step in the sandbox.", path.display()));
    let python = Check::new("python", ran);
    let is_optional = python.state == State::Broken && options.python.is_none();
    checks.push(if is_optional { Check { state: State::Off, ..python } } else { python });
    match caller::target(options) {
        Err(_) if options.model.is_none() => {
            let detail = "None is named, so nothing leaves this machine. For open questions, give --model PROVIDER:NAME \
                          or set VOUCH_MODEL.";
            checks.push(Check { part: "model", state: State::Off, detail: detail.into() });
        }
        Err(fault) => checks.push(Check::new("model", Err(fault))),
        Ok(target) => checks.extend(model(target, options, watch)),
    }
    checks
}

/// Opening the sample creates what a run needs there, and starts the engine.
fn home(options: &Options, watch: &Watch) -> Result<String, String> {
    let folder = options.home.display();
    let plain = Options { notes_file: None, ..options.clone() };
    Analyst::open(&["sample:shop".into()], plain, watch).map_err(|fault| fault.to_string())?;
    let written = tempfile::tempfile_in(&options.home);
    written.map_err(|cause| format!("cannot write to {folder}: {cause}. Set VOUCH_HOME to a folder of your own."))?;
    Ok(format!("{folder} can be written to, and the engine starts."))
}

fn model(target: Target, options: &Options, watch: &Watch) -> Vec<Check> {
    let (name, place, key) = (options.model.as_deref().unwrap_or_default(), target.place(), target.key_source());
    watch.working(format!("Waiting for {name}"));
    let patience = Patience { time: options.time(), is_cancelled: &|| watch.cancel.is_cancelled() };
    let (system, tools) = (prompts::SMALL_RULES.into(), prompts::tools(&["run_sql", "answer"]));
    let mut conversation = Conversation { system, tools, opening: PROBE.into(), ..Conversation::default() };
    let started = Instant::now();
    let first = vouch_model::connect(target, &patience)
        .and_then(|mut model| Ok((model.reply(&conversation, &patience)?, model)));
    let (reply, mut model) = match first {
        Ok(first) => first,
        Err(fault @ ModelError::Key(_)) => return vec![Check::new("key", Err(fault))],
        Err(fault) => return vec![Check::new("model", Err(fault))],
    };
    let replied = format!("{name} at {place} replied in {:.1} s.", started.elapsed().as_secs_f64());
    let key = key.map_or("The server wants none.".into(), |variable| format!("The server took the key in {variable}."));

    let called = reply.calls.iter().any(|call| call.arguments.as_ref().is_ok_and(|given| given.contains_key("sql")));
    let tool_calls = if called {
        let results = vec![PROBE_RESULT.to_owned(); reply.calls.len()];
        conversation.exchanges.push(Exchange { reply, results });
        let manner = if model.is_held() { "held to a schema" } else { "of its own" };
        let second =
            model.reply(&conversation, &patience).map_err(|fault| format!("its result was not taken: {fault}"));
        second.map(|_| format!("It made a call, {manner}, and took its result."))
    } else if model.is_held() {
        Err("it made no usable call even when held to a schema. Try a larger model.".into())
    } else {
        Err("it made no usable call. For a local model, set VOUCH_TOOL_CALLS=schema; or try another model.".into())
    };
    let works = |part, detail| Check { part, state: State::Works, detail };
    vec![works("model", replied), works("key", key), Check::new("tool calls", tool_calls)]
}
