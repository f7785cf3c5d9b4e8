//! A scripted model behind a Chat Completions endpoint.

use serde_json::{Value, json};

use crate::endpoint::{Endpoint, Response};

pub fn call(tool: &str, arguments: Value) -> Response {
    calls(&[(tool, arguments)])
}

pub fn calls(calls: &[(&str, Value)]) -> Response {
    let call = |(at, (tool, arguments)): (usize, &(&str, Value))| json!({"id": format!("c{at}"), "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}});
    reply(json!({"tool_calls": calls.iter().enumerate().map(call).collect::<Value>()}), "tool_calls")
}

pub fn sql(sql: &str) -> Response {
    call("run_sql", json!({"purpose": "Look", "sql": sql}))
}

pub fn answer(text: &str) -> Response {
    call("answer", json!({"text": text}))
}

pub fn reply(message: Value, finish_reason: &str) -> Response {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
    Response::json(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}))
}

/// The last reply repeats. `{E}` in a reply stands for the id that the newest result to start with one gave.
pub fn playing(mut script: Vec<Response>) -> Endpoint {
    let mut evidence = String::new();
    Endpoint::start(move |request| {
        let newest = request.body["messages"].as_array().and_then(|messages| messages.last()?["content"].as_str());
        let first_word = newest.and_then(|text| text.split(' ').next());
        if let Some(id) = first_word.filter(|word| word.strip_prefix('E').is_some_and(|n| n.parse::<u32>().is_ok())) {
            evidence = id.into();
        }
        match if script.len() > 1 { script.remove(0) } else { script[0].clone() } {
            Response::Json { status, header, body } => {
                Response::Json { status, header, body: body.to_string().replace("{E}", &evidence).parse().unwrap() }
            }
            other => other,
        }
    })
}
