//! OpenAI, Anthropic, Gemini and compatible servers, through genai.

use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatResponse, ReasoningEffort, StopReason, ToolCall,
    ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::target::Provider;
use crate::transport::{Fault, Transport};
use crate::{Call, Conversation, Error, Exchange, Model, Patience, Reply, Result, Target, Tokens, held, untidy};

/// Every hosted model of note takes this much. A server that takes less says so, and the caller then sends less.
const ROOM: usize = 60_000;
/// What a small model behind a compatible server can be expected to take.
const HELD_ROOM: usize = 7_000;

pub(crate) struct Hosted {
    transport: Transport,
    client: genai::Client,
    held: bool,
    takes_temperature: bool,
}

impl Hosted {
    pub fn new(target: Target) -> Result<Self> {
        let held = target.provider == Provider::ChatCompletions && target.held == Some(true);
        let takes_temperature = match target.provider {
            Provider::ChatCompletions | Provider::Responses => !reasons(&target.name),
            // Their thinking models refuse it, or are documented to loop at zero.
            _ => false,
        };
        let transport = Transport::new(target)?;
        let client = genai::Client::builder().with_reqwest(transport.http.clone()).build();
        let client = client.map_err(|error| Error::Setup(format!("cannot start the model client: {error}")))?;
        Ok(Self { transport, client, held, takes_temperature })
    }

    /// genai would otherwise guess the provider from the model's name.
    fn service(&self) -> ServiceTarget {
        let target = &self.transport.target;
        let adapter = match target.provider {
            Provider::Responses => AdapterKind::OpenAIResp,
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::Gemini => AdapterKind::Gemini,
            Provider::ChatCompletions | Provider::Ollama => AdapterKind::OpenAI,
        };
        ServiceTarget {
            endpoint: Endpoint::from_owned(target.url.as_str()),
            auth: AuthData::from_single(target.key.as_deref().unwrap_or("none")),
            model: ModelIden::new(adapter, target.name.as_str()),
        }
    }

    fn options(&self, conversation: &Conversation) -> ChatOptions {
        let target = &self.transport.target;
        let mut options = ChatOptions::default().with_capture_raw_body(true);
        if self.takes_temperature {
            options = options.with_temperature(0.0);
        }
        if target.provider == Provider::ChatCompletions {
            // genai would cut `-max` or `-medium` from the name as an effort. A budget stops that, and is not sent.
            options = options.with_reasoning_effort(ReasoningEffort::Budget(0));
        }
        if self.held {
            let schema = json!({"name": "call", "schema": held::schema(conversation)});
            options.with_extra_body(json!({"response_format": {"type": "json_schema", "json_schema": schema}}))
        } else if target.provider == Provider::Responses && reasons(&target.name) {
            // Nothing is stored at OpenAI, so the reasoning has to travel with the conversation.
            options.with_extra_body(json!({"include": ["reasoning.encrypted_content"]}))
        } else {
            options
        }
    }

    fn request(&self, conversation: &Conversation) -> ChatRequest {
        let system = if self.held { held::system(conversation) } else { conversation.system.clone() };
        let mut messages = vec![ChatMessage::system(system), ChatMessage::user(&conversation.opening)];
        for exchange in &conversation.exchanges {
            if exchange.is_native() && !self.held {
                messages.extend(native_turns(exchange));
            } else {
                let [said, results] = exchange.as_text();
                messages.extend([ChatMessage::assistant(said), ChatMessage::user(results)]);
            }
        }
        // The instructions serve every run, the opening every call of this one, and the end the next call.
        for at in [0, 1, messages.len() - 1] {
            messages[at].options = Some(CacheControl::Ephemeral.into());
        }
        let tools = conversation.tools.iter().map(|tool| {
            let declared = genai::chat::Tool::new(tool.name.as_str()).with_description(&tool.description);
            // Responses is strict unless told otherwise, which would make every optional argument a required one.
            let strict = (self.transport.target.provider == Provider::Responses).then_some(false);
            genai::chat::Tool { strict, ..declared.with_schema(tool.parameters.clone()) }
        });
        ChatRequest { tools: (!self.held).then(|| tools.collect()), ..ChatRequest::new(messages) }
    }

    fn send(&self, conversation: &Conversation, patience: &Patience) -> Result<Reply> {
        let options = self.options(conversation);
        self.transport.send(patience, async || {
            match self.client.exec_chat(self.service(), self.request(conversation), Some(&options)).await {
                Ok(response) => self.reply_in(response),
                // This error also holds the whole request, so it is never printed.
                Err(genai::Error::ChatResponseGeneration { response_body, .. }) => salvage(&response_body),
                Err(genai::Error::WebModelCall { webc_error, .. }) => Err(fault_in(webc_error)),
                Err(other) => Err(Fault::Shape(other.to_string())),
            }
        })
    }

    fn reply_in(&self, response: ChatResponse) -> Result<Reply, Fault> {
        let body = response.captured_raw_body.as_ref().unwrap_or(&Value::Null);
        if !body["error"].is_null()
            || self.transport.target.provider == Provider::ChatCompletions && body["choices"].is_null()
        {
            return Err(fault_despite_success(body));
        }
        if let Some(StopReason::ContentFilter(reason)) = &response.stop_reason {
            return Err(filtered(reason));
        }
        let count = |tokens: Option<i32>| tokens.and_then(|tokens| u64::try_from(tokens).ok()).unwrap_or(0);
        let call = |call: &ToolCall| Call::new(&call.call_id, &call.fn_name, &call.fn_arguments);
        Ok(Reply {
            text: response.texts().join("\n"),
            calls: response.tool_calls().into_iter().map(call).collect(),
            cut_off: response.stop_reason.as_ref().is_some_and(StopReason::is_max_tokens),
            tokens: Tokens {
                input: count(response.usage.prompt_tokens),
                output: count(response.usage.completion_tokens),
            },
            written_out: false,
            verbatim: response.into_assistant_message_for_tool_use(),
        })
    }
}

impl Model for Hosted {
    fn reply(&mut self, conversation: &Conversation, patience: &Patience) -> Result<Reply> {
        let target = &self.transport.target;
        let may_hold = target.provider == Provider::ChatCompletions && target.held.is_none() && !self.held;
        match self.send(conversation, patience) {
            Ok(reply) => return Ok(untidy::tidy(reply, &conversation.tools, target)),
            Err(error) if self.takes_temperature && error.refuses("temperature") => self.takes_temperature = false,
            Err(error) if may_hold && conversation.exchanges.is_empty() && error.refuses("tool") => self.held = true,
            Err(error) => return Err(error),
        }
        self.reply(conversation, patience)
    }

    fn room(&self) -> usize {
        if self.held { HELD_ROOM } else { ROOM }
    }

    fn is_held(&self) -> bool {
        self.held
    }
}

/// OpenAI's reasoning models: the o series, and GPT from 5 on.
fn reasons(name: &str) -> bool {
    let first_digit = |prefix: &str| name.strip_prefix(prefix)?.chars().next()?.to_digit(10);
    first_digit("o").is_some() || first_digit("gpt-").is_some_and(|version| version >= 5)
}

fn native_turns(exchange: &Exchange) -> [ChatMessage; 2] {
    let calls = &exchange.reply.calls;
    let rebuilt = || {
        let rebuild = |call: &Call| ToolCall {
            call_id: call.id.clone(),
            fn_name: call.name.clone(),
            fn_arguments: call.sent_back(),
            thought_signatures: None,
        };
        ChatMessage::from(calls.iter().map(rebuild).collect::<Vec<_>>())
    };
    let results = calls.iter().zip(&exchange.results);
    let results = results.map(|(call, result)| ToolResponse::new(&call.id, result).with_fn_name(&call.name));
    [exchange.reply.verbatim.clone().unwrap_or_else(rebuilt), results.collect::<Vec<_>>().into()]
}

fn fault_in(error: webc::Error) -> Fault {
    match error {
        webc::Error::ResponseFailedStatus { status, body, headers } => Fault::Status { status, headers, body },
        webc::Error::Reqwest(error) => Fault::Network(error),
        webc::Error::ResponseFailedNotJson { content_type, .. } => Fault::Shape(format!("it sent {content_type}")),
        _ => Fault::Shape("it sent broken JSON".into()),
    }
}

/// Gateways report the failure of the model behind them in the body of a successful response.
fn fault_despite_success(body: &Value) -> Fault {
    if body["error"].is_null() {
        return Fault::Shape("its response holds no reply".into());
    }
    let code = body["error"]["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
    Fault::Status { status: code.unwrap_or(StatusCode::BAD_REQUEST), headers: Box::default(), body: body.to_string() }
}

fn filtered(reason: &str) -> Fault {
    let message =
        format!("its content filter stopped the reply ({reason}). Reword the question, or use another model.");
    fault_despite_success(&json!({"error": {"message": message}}))
}

/// Reads a response that genai gave up on, which it does when one call's arguments are not valid JSON.
fn salvage(body: &Value) -> Result<Reply, Fault> {
    if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
        return Err(filtered(reason));
    }
    let choice = &body["choices"][0];
    let items = choice["message"]["tool_calls"].as_array().or(body["output"].as_array());
    let calls = items.ok_or_else(|| fault_despite_success(body))?.iter().enumerate().filter_map(|(at, item)| {
        let function = item.get("function").unwrap_or(item);
        let id = item["call_id"].as_str().or(item["id"].as_str()).map_or_else(|| format!("call_{at}"), str::to_owned);
        Some(Call::new(&id, function["name"].as_str()?, &function["arguments"]))
    });
    let count = |names: [&str; 2]| names.iter().find_map(|name| body["usage"][name].as_u64()).unwrap_or(0);
    Ok(Reply {
        calls: calls.collect(),
        cut_off: choice["finish_reason"] == "length" || body["status"] == "incomplete",
        tokens: Tokens {
            input: count(["prompt_tokens", "input_tokens"]),
            output: count(["completion_tokens", "output_tokens"]),
        },
        ..Reply::default()
    })
}
