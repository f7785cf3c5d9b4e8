//! The mode for small models: the server holds each reply to a schema that allows one well-formed call and no more.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::{Conversation, Tool};

/// The instructions, with the tools listed in words. Shown a schema, a small model echoes it.
pub(crate) fn system(conversation: &Conversation) -> String {
    let mut text = format!("{}\n\nReply with exactly one of these calls, as JSON:", conversation.system.trim_end());
    for tool in &conversation.tools {
        let call = json!({"name": tool.name, "arguments": outline(&tool.parameters)});
        let _ = write!(text, "\n{call}\n  {}", tool.description);
    }
    text
}

pub(crate) fn schema(conversation: &Conversation) -> Value {
    let call = |tool: &Tool| {
        let properties =
            json!({"name": {"type": "string", "enum": [tool.name]}, "arguments": closed(&tool.parameters)});
        json!({"type": "object", "properties": properties, "required": ["name", "arguments"], "additionalProperties": false})
    };
    let ready = conversation.tools.iter().filter(|tool| !conversation.premature.contains(&tool.name));
    json!({"anyOf": ready.map(call).collect::<Value>()})
}

/// Optional arguments are left out: each is one more way to go wrong.
fn required(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    names.map(|name| (name, &schema["properties"][name]))
}

fn closed(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("object") => {
            let properties: Map<_, _> = required(schema).map(|(name, inner)| (name.into(), closed(inner))).collect();
            let names: Vec<_> = properties.keys().collect();
            json!({"type": "object", "properties": properties, "required": names, "additionalProperties": false})
        }
        Some("array") => json!({"type": "array", "items": closed(&schema["items"])}),
        _ if schema["enum"].is_array() => json!({"type": schema["type"], "enum": schema["enum"]}),
        _ => json!({"type": schema["type"]}),
    }
}

fn outline(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("object") => Value::Object(required(schema).map(|(name, inner)| (name.into(), outline(inner))).collect()),
        Some("array") => json!([outline(&schema["items"])]),
        Some("integer" | "number") => 1.into(),
        _ => "...".into(),
    }
}
