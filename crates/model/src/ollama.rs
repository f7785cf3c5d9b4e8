//! Ollama's own API. genai's adapter can send neither a context size nor a schema, and Ollama's default context
//! silently drops the start of a long conversation.

use serde_json::{Value, json};

use crate::transport::{Fault, Transport};
use crate::{Call, Conversation, Error, Model, Patience, Reply, Result, Target, Tokens, held, untidy};

/// Memory grows with the context, and Ollama reloads the model whenever its size changes, so one size is kept to.
const LARGEST_CONTEXT: u64 = 16_384;
/// For a model that does not state its own.
const ASSUMED_CONTEXT: u64 = 8_192;
/// Below this many parameters, a model's own tool calls are unreliable.
const SMALL_MODEL: u64 = 7_000_000_000;
/// One call is far shorter, and a small model that starts to repeat itself never stops.
const LONGEST_HELD_REPLY: u64 = 600;

pub(crate) struct Ollama {
    transport: Transport,
    context: u64,
    held: bool,
    thinks: bool,
}

impl Ollama {
    pub fn connect(target: Target, patience: &Patience) -> Result<Self> {
        let transport = Transport::new(target)?;
        let shown = post(&transport, "api/show", &json!({"model": transport.target.name}), patience)?;
        let fact =
            |ending: &str| shown["model_info"].as_object()?.iter().find(|(name, _)| name.ends_with(ending))?.1.as_u64();
        let can = |skill: &str| shown["capabilities"].as_array().is_some_and(|skills| skills.contains(&skill.into()));
        let is_small = fact(".parameter_count").is_some_and(|parameters| parameters < SMALL_MODEL);
        Ok(Self {
            context: fact(".context_length").unwrap_or(ASSUMED_CONTEXT).min(LARGEST_CONTEXT),
            held: transport.target.held.unwrap_or(is_small || !can("tools")),
            thinks: can("thinking"),
            transport,
        })
    }

    fn longest_reply(&self) -> u64 {
        if self.held { LONGEST_HELD_REPLY } else { self.context / 4 }
    }

    fn messages(&self, conversation: &Conversation) -> Vec<Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let system = if self.held { held::system(conversation) } else { conversation.system.clone() };
        let mut messages = vec![message("system", &system), message("user", &conversation.opening)];
        for exchange in &conversation.exchanges {
            if exchange.is_native() {
                let Reply { text, calls, .. } = &exchange.reply;
                let made =
                    calls.iter().map(|call| json!({"function": {"name": call.name, "arguments": call.sent_back()}}));
                messages.push(json!({"role": "assistant", "content": text, "tool_calls": made.collect::<Value>()}));
                let results = calls.iter().zip(&exchange.results);
                messages.extend(
                    results.map(|(call, text)| json!({"role": "tool", "tool_name": call.name, "content": text})),
                );
            } else {
                let [said, results] = exchange.as_text();
                messages.extend([message("assistant", &said), message("user", &results)]);
            }
        }
        messages
    }
}

impl Model for Ollama {
    fn reply(&mut self, conversation: &Conversation, patience: &Patience) -> Result<Reply> {
        let target = &self.transport.target;
        // Older servers ignore `truncate`, so the size is checked here as well.
        if conversation.tokens() > self.room() {
            return Err(Error::ContextOverflow { model: target.name.clone() });
        }
        let mut request = json!({
            "model": target.name,
            "messages": self.messages(conversation),
            "stream": false,
            "truncate": false,
            "options": {"num_ctx": self.context, "num_predict": self.longest_reply()},
        });
        if self.held {
            request["format"] = held::schema(conversation);
        } else {
            request["tools"] =
                conversation.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
        }
        match (self.thinks, self.held) {
            (true, true) => request["think"] = false.into(),
            // A thinking model tends to loop at a temperature of zero.
            (true, false) => {}
            (false, _) => request["options"]["temperature"] = 0.into(),
        }
        let body = post(&self.transport, "api/chat", &request, patience)?;
        let calls = body["message"]["tool_calls"].as_array().into_iter().flatten().map(|call| &call["function"]);
        let count = |name: &str| body[name].as_u64().unwrap_or(0);
        let reply = Reply {
            text: body["message"]["content"].as_str().unwrap_or_default().into(),
            calls: calls.filter_map(|call| Some(Call::new("", call["name"].as_str()?, &call["arguments"]))).collect(),
            cut_off: body["done_reason"] == "length",
            tokens: Tokens { input: count("prompt_eval_count"), output: count("eval_count") },
            ..Reply::default()
        };
        Ok(untidy::tidy(reply, &conversation.tools, target))
    }

    fn room(&self) -> usize {
        self.context.saturating_sub(self.longest_reply()) as usize
    }

    fn is_held(&self) -> bool {
        self.held
    }
}

fn post(transport: &Transport, path: &str, body: &Value, patience: &Patience) -> Result<Value> {
    let mut url = transport.target.url.clone();
    url.set_path(&format!("{}{path}", url.path()));
    transport.send(patience, async || {
        let mut request = transport.http.post(url.clone()).json(body);
        if let Some(key) = &transport.target.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(Fault::Network)?;
        let (status, headers) = (response.status(), Box::new(response.headers().clone()));
        let body = response.text().await.map_err(Fault::Network)?;
        if !status.is_success() {
            return Err(Fault::Status { status, headers, body });
        }
        serde_json::from_str(&body).map_err(|_| Fault::Shape("it sent no JSON".into()))
    })
}
