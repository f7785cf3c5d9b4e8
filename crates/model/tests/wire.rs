//! Every wire format and every fault, against servers on loopback.

#[path = "support/endpoint.rs"]
mod endpoint;
#[path = "support/providers.rs"]
mod providers;

use std::time::Duration;

use endpoint::{Endpoint, Response};
use providers::KEY;
use serde_json::{Value, json};
use vouch_model::{Conversation, Error, Exchange, Model, Patience, Reply, Target, Tokens, Tool, connect};

const PATIENT: Patience = Patience { time: Duration::from_secs(60), is_cancelled: &|| false };

fn conversation() -> Conversation {
    let properties = json!({"at": {"type": "string"}, "closely": {"type": "boolean"}});
    let parameters = json!({"type": "object", "properties": properties, "required": ["at"]});
    let tools = vec![Tool { name: "look".into(), description: "Looks.".into(), parameters }];
    Conversation { system: "Be brief.".into(), opening: "Look twice.".into(), tools, ..Conversation::default() }
}

fn model(name: &str, endpoint: &Endpoint) -> Box<dyn Model> {
    let key = |variable: &str| variable.ends_with("_API_KEY").then(|| KEY.to_owned());
    connect(Target::new(name, Some(&endpoint.url), key).unwrap(), &PATIENT).unwrap()
}

fn strict(provider: providers::Provider) -> Endpoint {
    Endpoint::start(move |request| {
        provider(request).map_or_else(|rule| failure(400, rule), |body| Response::json(200, body))
    })
}

/// The last response repeats.
fn scripted(mut script: Vec<Response>) -> Endpoint {
    Endpoint::start(move |_| if script.len() > 1 { script.remove(0) } else { script[0].clone() })
}

fn failure(status: u16, message: &str) -> Response {
    Response::Json { status, header: Some("Retry-After: 0".into()), body: json!({"error": {"message": message}}) }
}

fn saying(message: Value) -> Response {
    Response::json(200, json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
}

fn first_reply(name: &str, script: Vec<Response>) -> (Result<Reply, Error>, Vec<Value>) {
    let endpoint = scripted(script);
    let reply = model(name, &endpoint).reply(&conversation(), &PATIENT);
    (reply, endpoint.requests().into_iter().map(|request| request.body).collect())
}

#[test]
fn each_provider_accepts_a_turn_of_two_calls() {
    let cases: [(&str, providers::Provider); 5] = [
        ("openai:big-max", providers::chat_completions),
        ("openai-responses:gpt-5", providers::responses),
        ("anthropic:claude-opus-5", providers::anthropic),
        ("gemini:gemini-3-flash", providers::gemini),
        ("ollama:large", providers::ollama),
    ];
    for (name, provider) in cases {
        let (mut model, mut conversation) = (model(name, &strict(provider)), conversation());
        let reply = model.reply(&conversation, &PATIENT).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!((reply.calls.len(), reply.tokens), (2, Tokens { input: 30, output: 4 }), "{name}");
        assert_eq!(reply.calls[1].arguments.as_ref().unwrap()["at"], "x", "{name}");
        conversation.exchanges.push(Exchange { reply, results: vec!["one".into(), "two".into()] });
        assert_eq!(model.reply(&conversation, &PATIENT).map(|reply| reply.text), Ok("one+two".into()), "{name}");
    }
}

#[test]
fn a_small_model_is_held_to_the_required_arguments() {
    let endpoint = strict(providers::ollama);
    let (mut model, mut conversation) = (model("ollama:small", &endpoint), conversation());
    let reply = model.reply(&conversation, &PATIENT).unwrap();
    assert!(model.is_held() && reply.calls[0].name == "look");
    let arguments = &endpoint.requests()[1].body["format"]["anyOf"][0]["properties"]["arguments"];
    assert_eq!(arguments["properties"], json!({"at": {"type": "string"}}));

    conversation.exchanges.push(Exchange { reply, results: vec!["word ".repeat(8000)] });
    assert!(matches!(model.reply(&conversation, &PATIENT), Err(Error::ContextOverflow { .. })));
    assert_eq!(endpoint.requests().len(), 2, "a prompt that would be cut is not sent");
}

#[test]
fn what_a_server_refuses_is_left_out() {
    let call = json!({"content": r#"{"name": "look", "arguments": {"at": "x"}}"#});
    let script =
        vec![failure(400, "Unsupported: 'temperature'"), failure(400, "m does not support tools"), saying(call)];
    let (reply, sent) = first_reply("openai:m", script);
    assert_eq!(reply.unwrap().calls[0].name, "look");
    assert!(sent[0]["temperature"] == 0.0 && sent[2]["temperature"].is_null());
    assert!(sent[2]["tools"].is_null() && sent[2]["response_format"]["type"] == "json_schema");
}

#[test]
fn passing_faults_are_retried() {
    let script =
        vec![failure(429, "slow down"), Response::Drop, failure(529, "overloaded"), saying(json!({"content": "Hi"}))];
    let (reply, sent) = first_reply("openai:m", script);
    assert_eq!((reply.unwrap().text.as_str(), sent.len()), ("Hi", 4));
}

#[test]
fn a_wait_longer_than_the_time_left_ends_the_call() {
    let later = Response::Json { status: 429, header: Some("Retry-After: 3600".into()), body: json!({}) };
    let (reply, sent) = first_reply("openai:m", vec![later]);
    assert!(matches!(reply, Err(Error::Busy { status: 429, .. })) && sent.len() == 1);
}

#[test]
fn lasting_faults_name_their_cure_and_never_the_key() {
    let quoting = format!("Bad header {KEY}");
    for (name, response, attempts, expected) in [
        ("openai:m", failure(401, &quoting), 1, "refused the key in OPENAI_API_KEY"),
        ("gemini:m", failure(400, "API key not valid"), 1, "refused the key in GEMINI_API_KEY"),
        ("anthropic:m", failure(404, "model: m"), 1, "knows no model m"),
        ("anthropic:m", failure(400, "prompt is too long: 9 tokens"), 1, "no longer fits"),
        ("openai:m", failure(429, "insufficient_quota"), 1, "refused the request"),
        ("openai:m", failure(500, &quoting), 5, "Bad header [REDACTED]"),
        ("openai:m", failure(200, "no credit"), 1, "no credit"),
        ("openai:m", Response::json(200, json!({"hello": 1})), 1, "Check --base-url"),
        ("gemini:m", Response::json(200, json!({"promptFeedback": {"blockReason": "OTHER"}})), 1, "content filter"),
    ] {
        let (reply, sent) = first_reply(name, vec![response]);
        let message = reply.unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains(KEY) && !message.contains("Look twice"), "{message}");
        assert_eq!(sent.len(), attempts, "{message}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = scripted(vec![saying(json!({"content": "Hi"}))]);
    let moved = Response::Json { status: 307, header: Some(format!("Location: {}", elsewhere.url)), body: json!({}) };
    assert!(matches!(first_reply("anthropic:m", vec![moved]).0, Err(Error::Refused { .. })));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_hung_server_is_left_on_time_out_or_interruption() {
    let endpoint = scripted(vec![Response::Hang]);
    let interrupted = Patience { is_cancelled: &|| !endpoint.requests().is_empty(), ..PATIENT };
    assert_eq!(model("openai:m", &endpoint).reply(&conversation(), &interrupted).unwrap_err(), Error::Cancelled);
    let hurried = Patience { time: Duration::from_millis(50), ..PATIENT };
    assert!(matches!(model("openai:m", &endpoint).reply(&conversation(), &hurried), Err(Error::TimedOut { .. })));
}

#[test]
fn one_broken_call_does_not_lose_the_others() {
    let call =
        |id, arguments| json!({"id": id, "type": "function", "function": {"name": "look", "arguments": arguments}});
    let endpoint =
        scripted(vec![saying(json!({"tool_calls": [call("a", "{\"at\": \"x\"}"), call("b", "{\"at\": \"y")]}))]);
    let (mut model, mut conversation) = (model("openai:m", &endpoint), conversation());
    let reply = model.reply(&conversation, &PATIENT).unwrap();
    assert!(reply.calls[0].arguments.is_ok() && reply.calls[1].arguments.is_err());

    conversation.exchanges.push(Exchange { reply, results: vec!["one".into(), "two".into()] });
    model.reply(&conversation, &PATIENT).unwrap();
    let sent = &endpoint.requests()[1].body["messages"];
    assert!(sent[2]["tool_calls"][1]["function"]["arguments"] == "{}" && sent[4]["tool_call_id"] == "b");
}

#[test]
fn an_empty_turn_is_never_sent_back_empty() {
    let endpoint = scripted(vec![Response::json(200, json!({"candidates": [{"finishReason": "MAX_TOKENS"}]}))]);
    let (mut model, mut conversation) = (model("gemini:m", &endpoint), conversation());
    let reply = model.reply(&conversation, &PATIENT).unwrap();
    assert!(reply.cut_off && reply.text.is_empty() && reply.calls.is_empty());

    conversation.exchanges.push(Exchange { reply, results: vec!["Go on.".into()] });
    model.reply(&conversation, &PATIENT).unwrap();
    assert_eq!(endpoint.requests()[1].body["contents"][1]["parts"][0]["text"], "(no reply)");
}
