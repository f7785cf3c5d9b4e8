//! What is sent to a model and what comes back, in no provider's format.

use genai::chat::ChatMessage;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Schemas, SQL and figures take more tokens than prose, which has about four bytes to each.
const BYTES_PER_TOKEN: usize = 3;

/// Errs on the high side.
pub fn estimate_tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON schema with no references or unions, which not every provider takes.
    pub parameters: Value,
}

/// It only grows at its end, so that a provider can cache the rest.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub system: String,
    pub tools: Vec<Tool>,
    /// Tools that make no sense yet. A model that is held to a schema cannot call them.
    pub premature: Vec<String>,
    pub opening: String,
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug)]
pub struct Exchange {
    pub reply: Reply,
    /// One for each of the reply's calls, or a single message if it made none.
    pub results: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Without the model's reasoning.
    pub text: String,
    pub calls: Vec<Call>,
    /// The reply reached the model's output limit.
    pub cut_off: bool,
    pub tokens: Tokens,
    /// The calls were found in the text, so their results go back as text too.
    pub(crate) written_out: bool,
    /// The turn as the provider wants it back, with its thinking blocks and signatures.
    pub(crate) verbatim: Option<ChatMessage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: String,
    /// The error says, for the model, what is wrong with them.
    pub arguments: Result<Map<String, Value>, String>,
    pub(crate) id: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Conversation {
    /// An estimate of the size of the next request.
    pub fn tokens(&self) -> usize {
        let turns = self.exchanges.iter().flat_map(|exchange| exchange.as_text());
        let fixed = [self.system.clone(), self.opening.clone(), json!(self.tools).to_string()];
        fixed.into_iter().chain(turns).map(|text| estimate_tokens(&text)).sum()
    }
}

impl Exchange {
    /// Whether to send this exchange back as tool calls and tool results.
    pub(crate) fn is_native(&self) -> bool {
        !self.reply.calls.is_empty() && !self.reply.written_out
    }

    /// The model's turn and the answer to it, as plain messages. Providers refuse an empty one.
    pub(crate) fn as_text(&self) -> [String; 2] {
        let calls = self.reply.calls.iter().map(|call| json!({"name": call.name, "arguments": call.sent_back()}));
        let said = match calls.map(|call| call.to_string()).collect::<Vec<_>>().join("\n") {
            calls if !calls.is_empty() => calls,
            _ if self.reply.text.is_empty() => "(no reply)".to_owned(),
            _ => self.reply.text.clone(),
        };
        [said, self.results.join("\n\n")]
    }
}

impl Call {
    /// Servers refuse a history that holds broken arguments, so those are sent back empty.
    pub(crate) fn sent_back(&self) -> Value {
        Value::Object(self.arguments.clone().unwrap_or_default())
    }
}
