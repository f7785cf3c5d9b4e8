//! Each provider's wire format, with the rules for which it refuses a request.
//!
//! Each answers a first request with two calls of `look`, and a second with the text of the results that it was sent.

use serde_json::{Value, json};

use crate::endpoint::Request;

pub const KEY: &str = "key-0123456789abcdef";
pub type Provider = fn(&Request) -> Result<Value, &'static str>;

fn rule(holds: bool, broken: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(broken)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn has_header(request: &Request, name: &str, value: &str) -> bool {
    request.headers.get(name).is_some_and(|sent| sent == value)
}

fn joined(results: &[Value], place: &str) -> String {
    results.iter().filter_map(|result| result.pointer(place)?.as_str()).collect::<Vec<_>>().join("+")
}

pub fn chat_completions(request: &Request) -> Result<Value, &'static str> {
    let (body, messages) = (&request.body, items(&request.body["messages"]));
    rule(request.path == "/chat/completions", "unknown path")?;
    rule(has_header(request, "authorization", &format!("Bearer {KEY}")), "no bearer token")?;
    rule(body["model"] == "big-max" && body["reasoning_effort"].is_null(), "the name was altered")?;
    rule(body["tools"][0]["function"]["parameters"]["type"] == "object", "parameters must be an object schema")?;
    let message = if let [_, _, assistant, results @ ..] = messages {
        let calls = items(&assistant["tool_calls"]);
        rule(calls.iter().all(|call| call["function"]["arguments"].is_string()), "arguments must be a string")?;
        rule(joined(calls, "/id") == joined(results, "/tool_call_id"), "each tool call needs a tool message")?;
        json!({"content": joined(results, "/content")})
    } else {
        let call =
            |id| json!({"id": id, "type": "function", "function": {"name": "look", "arguments": "{\"at\": \"x\"}"}});
        json!({"content": null, "tool_calls": [call("a"), call("b")]})
    };
    Ok(json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 30, "completion_tokens": 4}}))
}

pub fn responses(request: &Request) -> Result<Value, &'static str> {
    let (body, input) = (&request.body, items(&request.body["input"]));
    rule(request.path == "/responses", "unknown path")?;
    rule(has_header(request, "authorization", &format!("Bearer {KEY}")), "no bearer token")?;
    rule(body["temperature"].is_null(), "a reasoning model takes no sampling parameter")?;
    rule(body["store"] == false && body["include"][0] == "reasoning.encrypted_content", "reasoning would be lost")?;
    rule(body["tools"][0]["name"] == "look" && body["tools"][0]["strict"] == false, "schemas are strict by default")?;
    let output = if let [_, _, reasoning, rest @ ..] = input {
        rule(reasoning["encrypted_content"] == "sealed", "a call came without its reasoning item")?;
        let (calls, results) = rest.split_at(rest.len() / 2);
        rule(joined(calls, "/call_id") == joined(results, "/call_id"), "no output found for a call")?;
        json!([{"type": "message", "content": [{"type": "output_text", "text": joined(results, "/output")}]}])
    } else {
        let call = |id| json!({"type": "function_call", "call_id": id, "name": "look", "arguments": "{\"at\": \"x\"}"});
        json!([{"type": "reasoning", "encrypted_content": "sealed", "summary": []}, call("a"), call("b")])
    };
    let usage = json!({"input_tokens": 30, "output_tokens": 4, "total_tokens": 34});
    Ok(json!({"id": "r", "status": "completed", "model": "m", "error": null, "output": output, "usage": usage}))
}

pub fn anthropic(request: &Request) -> Result<Value, &'static str> {
    let (body, messages) = (&request.body, items(&request.body["messages"]));
    rule(request.path == "/v1/messages", "unknown path")?;
    rule(
        has_header(request, "x-api-key", KEY) && request.headers.contains_key("anthropic-version"),
        "a header is missing",
    )?;
    rule(body["max_tokens"].is_u64() && body["tools"][0]["input_schema"].is_object(), "a field is required")?;
    rule(messages.iter().all(|message| message["role"] != "system"), "system is not a role")?;
    rule((1..=4).contains(&body.to_string().matches("cache_control").count()), "at most 4 cache breakpoints")?;
    rule(body["temperature"].is_null(), "thinking takes no sampling parameter")?;
    let content = if let [_, assistant, user] = messages {
        let (blocks, results) = (items(&assistant["content"]), items(&user["content"]));
        rule(blocks[0]["signature"] == "signed", "the turn must start with its thinking block")?;
        rule(joined(blocks, "/id") == joined(results, "/tool_use_id"), "all results must be in the next message")?;
        json!([{"type": "text", "text": joined(results, "/content")}])
    } else {
        let call = |id| json!({"type": "tool_use", "id": id, "name": "look", "input": {"at": "x"}});
        json!([{"type": "thinking", "thinking": "Hm.", "signature": "signed"}, call("a"), call("b")])
    };
    Ok(json!({"content": content, "stop_reason": "end_turn", "usage": {"input_tokens": 30, "output_tokens": 4}}))
}

pub fn gemini(request: &Request) -> Result<Value, &'static str> {
    let (body, contents) = (&request.body, items(&request.body["contents"]));
    rule(request.path == "/v1beta/models/gemini-3-flash:generateContent", "unknown path")?;
    rule(has_header(request, "x-goog-api-key", KEY), "a header is missing")?;
    rule(body["tools"][0]["functionDeclarations"][0]["name"] == "look", "no declarations")?;
    rule(body["systemInstruction"].is_object(), "system is not a role")?;
    let parts = if let [_, model, user] = contents {
        let (calls, results) = (items(&model["parts"]), items(&user["parts"]));
        rule(calls[0]["thoughtSignature"] == "signed", "a call is missing its thought signature")?;
        let answered = joined(calls, "/functionCall/name") == joined(results, "/functionResponse/name");
        rule(answered, "response parts must equal call parts")?;
        json!([{"text": joined(results, "/functionResponse/response/content")}])
    } else {
        let call = json!({"name": "look", "args": {"at": "x"}});
        json!([{"functionCall": call, "thoughtSignature": "signed"}, {"functionCall": call}])
    };
    let usage = json!({"promptTokenCount": 30, "candidatesTokenCount": 4});
    Ok(json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}], "usageMetadata": usage}))
}

/// Its model `large` calls tools, and `small` can only be held to a schema.
pub fn ollama(request: &Request) -> Result<Value, &'static str> {
    let (body, messages) = (&request.body, items(&request.body["messages"]));
    let small = body["model"] == "small";
    if request.path == "/api/show" {
        let facts =
            json!({"general.parameter_count": if small { 1e9 } else { 3e10 } as u64, "llama.context_length": 8192});
        return Ok(json!({"capabilities": ["completion", "tools"], "model_info": facts}));
    }
    rule(request.path == "/api/chat" && body["stream"] == false, "replies stream by default")?;
    rule(body["options"]["num_ctx"] == 8192 && body["truncate"] == false, "the prompt would be cut silently")?;
    rule(body["format"].is_object() == small && body["tools"].is_null() == small, "the wrong mode for this model")?;
    let call = json!({"name": "look", "arguments": {"at": "x"}});
    let message = match messages {
        [_, _, assistant, results @ ..] => {
            let calls = items(&assistant["tool_calls"]);
            rule(calls.iter().all(|call| call["function"]["arguments"].is_object()), "arguments must be an object")?;
            json!({"content": joined(results, "/content")})
        }
        _ if small => json!({"content": call.to_string()}),
        _ => json!({"content": "", "tool_calls": [{"function": call}, {"function": call}]}),
    };
    Ok(json!({"message": message, "done_reason": "stop", "prompt_eval_count": 30, "eval_count": 4}))
}
