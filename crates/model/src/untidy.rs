//! Recovers the calls that a model meant from the replies that models really send.

use serde_json::{Map, Value};

use crate::{Call, Reply, Target, Tool};

/// A search for JSON starts again at each brace, so a reply with more than these is read no further.
const MOST_BRACES: usize = 200;
const NAME_KEYS: [&str; 4] = ["name", "tool", "function", "action"];
const ARGUMENT_KEYS: [&str; 5] = ["arguments", "parameters", "args", "input", "action_input"];
const BROKEN: &str = "The arguments are not complete, valid JSON, so the call was not run. Send it again, and shorter.";
const ECHOED: &str = "The arguments repeat the tool's schema, so the call was not run. Send values in its place.";

impl Call {
    pub(crate) fn new(id: &str, name: &str, arguments: &Value) -> Self {
        Self { id: id.into(), name: name.into(), arguments: object_in(arguments).ok_or_else(|| BROKEN.to_owned()) }
    }
}

pub(crate) fn tidy(mut reply: Reply, tools: &[Tool], target: &Target) -> Reply {
    reply.text = target.without_secrets(after_reasoning(&reply.text).trim());
    if reply.calls.is_empty() {
        reply.calls = calls_in(&reply.text, tools);
        reply.written_out = true;
    }
    for call in &mut reply.calls {
        let Some(tool) = tool_named(&call.name, tools) else { continue };
        call.name.clone_from(&tool.name);
        call.arguments = call.arguments.clone().and_then(|arguments| fitted(arguments, &tool.parameters));
    }
    reply
}

/// Some templates open the reasoning themselves, so only its closing tag is sure to be there. Reasoning that never
/// closes was cut off, and leaves nothing.
fn after_reasoning(text: &str) -> &str {
    let text = text.rsplit_once("</think>").map_or(text, |(_, after)| after);
    text.split_once("<think>").map_or(text, |(before, _)| before)
}

/// Models put a namespace before a name, as in `functions.run_sql`.
fn tool_named<'a>(name: &str, tools: &'a [Tool]) -> Option<&'a Tool> {
    let name = name.rsplit(['.', ':']).next().unwrap_or(name).trim();
    tools.iter().find(|tool| tool.name.eq_ignore_ascii_case(name))
}

fn object_in(value: &Value) -> Option<Map<String, Value>> {
    match value {
        Value::Object(object) => Some(object.clone()),
        Value::Null => Some(Map::new()),
        Value::String(text) if text.trim().is_empty() => Some(Map::new()),
        Value::String(text) => match json_at(&text[text.find('{')?..])? {
            (Value::Object(object), _) => Some(object),
            _ => None,
        },
        _ => None,
    }
}

/// The JSON value that `text` starts with, and the text after it.
fn json_at(text: &str) -> Option<(Value, &str)> {
    // SQL and code come with raw line breaks inside their strings. Marking those with a letter of equal length keeps
    // the offsets true.
    const MARKS: [(char, char); 3] = [('\n', '\u{7f}'), ('\r', ' '), ('\t', ' ')];
    let (mut quoted, mut escaped) = (false, false);
    let marked: String = (text.chars())
        .map(|c| {
            (quoted, escaped) = (quoted ^ (c == '"' && !escaped), quoted && c == '\\' && !escaped);
            MARKS.iter().find(|(raw, _)| quoted && *raw == c).map_or(c, |(_, mark)| *mark)
        })
        .collect();
    let mut values = serde_json::Deserializer::from_str(&marked).into_iter::<serde::de::IgnoredAny>();
    values.next()?.ok()?;
    let end = values.byte_offset();
    Some((serde_json::from_str(&marked[..end].replace('\u{7f}', "\\n")).ok()?, &text[end..]))
}

/// Calls written as text: bare, fenced or tagged JSON, or `<function=NAME>` tags.
fn calls_in(text: &str, tools: &[Tool]) -> Vec<Call> {
    let tagged: Vec<Call> = text.split("<function=").skip(1).filter_map(tagged_call).collect();
    if !tagged.is_empty() {
        return tagged;
    }
    let (mut calls, mut rest) = (Vec::new(), text);
    for _ in 0..MOST_BRACES {
        let Some(start) = rest.find('{') else { break };
        let (before, from) = rest.split_at(start);
        match json_at(from) {
            Some((value, after)) => {
                let items = value["tool_calls"].as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
                let named = items.iter().filter_map(|item| call_in(item, tools)).collect::<Vec<_>>();
                calls.extend(if named.is_empty() { Vec::from_iter(bare_call(before, &value, tools)) } else { named });
                rest = after;
            }
            None if let Some(tool) = tool_opened_by(from, tools) => {
                calls.push(Call { id: String::new(), name: tool.name.clone(), arguments: Err(BROKEN.into()) });
                break;
            }
            None => rest = &from[1..],
        }
    }
    calls
}

/// The tool that the start of a broken call names.
fn tool_opened_by<'a>(text: &str, tools: &'a [Tool]) -> Option<&'a Tool> {
    let mut quoted = text[1..].trim_start().strip_prefix('"')?.split('"').step_by(2);
    quoted.next().filter(|key| NAME_KEYS.contains(key))?;
    tool_named(quoted.next()?, tools)
}

fn call_in(value: &Value, tools: &[Tool]) -> Option<Call> {
    let value = value.get("function").filter(|inner| inner.is_object()).unwrap_or(value);
    let name = NAME_KEYS.iter().find_map(|key| value[key].as_str())?;
    match ARGUMENT_KEYS.iter().find_map(|key| value.get(key)) {
        Some(arguments) => Some(Call::new("", name, arguments)),
        None => tool_named(name, tools).map(|_| Call::new("", name, value)),
    }
}

/// Arguments alone: after the tool's name, under it, or such that only one tool takes them.
fn bare_call(before: &str, value: &Value, tools: &[Tool]) -> Option<Call> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let last_word = before.trim_end_matches(|c| !is_word(c)).rsplit(|c| !is_word(c)).next().unwrap_or_default();
    if let Some(tool) = tools.iter().find(|tool| tool.name == last_word) {
        return Some(Call::new("", &tool.name, value));
    }
    if let Some(tool) = tools.iter().find(|tool| value[&tool.name].is_object()) {
        return Some(Call::new("", &tool.name, &value[&tool.name]));
    }
    let given = value.as_object().filter(|given| !given.is_empty())?;
    let mut fitting =
        tools.iter().filter(|tool| given.keys().all(|key| tool.parameters["properties"].get(key).is_some()));
    fitting.next().filter(|_| fitting.next().is_none()).map(|tool| Call::new("", &tool.name, value))
}

/// What follows `<function=`: the name, and then JSON or `<parameter=NAME>` tags.
fn tagged_call(text: &str) -> Option<Call> {
    let (name, body) = text.split_once('>')?;
    if body.trim_start().starts_with('{') {
        return Some(Call::new("", name, &body.into()));
    }
    let parameter = |text: &str| {
        let (name, rest) = text.split_once('>')?;
        Some((name.to_owned(), Value::from(rest.split_once("</parameter>")?.0.trim())))
    };
    let arguments = body.split("<parameter=").skip(1).map(parameter).collect::<Option<_>>();
    Some(Call { id: String::new(), name: name.into(), arguments: arguments.ok_or_else(|| BROKEN.to_owned()) })
}

fn fitted(mut arguments: Map<String, Value>, schema: &Value) -> Result<Map<String, Value>, String> {
    // A model that echoes the schema often fills its values in under `properties`.
    for wrapper in ARGUMENT_KEYS.iter().chain(&["properties"]) {
        if let Some(Value::Object(inner)) = arguments.get(*wrapper).filter(|_| schema["properties"][wrapper].is_null())
        {
            arguments = inner.clone();
        }
    }
    let is_schema = |(name, value): (&String, &Value)| {
        value["type"].is_string() && value["type"] == schema["properties"][name]["type"]
    };
    match conformed(Value::Object(arguments), schema) {
        Value::Object(arguments) if !arguments.iter().any(is_schema) => Ok(arguments),
        _ => Err(ECHOED.into()),
    }
}

/// Gives a value the type that its schema asks for, wherever the meaning is plain.
fn conformed(value: Value, schema: &Value) -> Value {
    match (schema["type"].as_str().unwrap_or_default(), value) {
        ("array" | "object", Value::String(text))
            if let Some((parsed @ (Value::Array(_) | Value::Object(_)), _)) = json_at(text.trim()) =>
        {
            conformed(parsed, schema)
        }
        ("array", Value::Array(items)) => items.into_iter().map(|item| conformed(item, &schema["items"])).collect(),
        ("array", Value::String(text)) if text.is_empty() => Value::Array(Vec::new()),
        ("array", item) => Value::Array(vec![conformed(item, &schema["items"])]),
        ("object", Value::Object(fields)) => Value::Object(
            (fields.into_iter().filter(|(_, value)| !value.is_null()))
                .map(|(name, value)| {
                    let value = conformed(value, &schema["properties"][&name]);
                    (name, value)
                })
                .collect(),
        ),
        ("object", Value::String(text)) if let Some(first) = schema["required"][0].as_str() => {
            Value::Object(Map::from_iter([(first.into(), text.into())]))
        }
        ("integer", Value::String(text)) => {
            text.trim_start_matches(char::is_alphabetic).trim().parse::<u64>().map_or(Value::String(text), Value::from)
        }
        ("string", scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string().into(),
        (_, value) => value,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn tidied(text: &str) -> Reply {
        let tool = |name: &str, properties| Tool {
            name: name.into(),
            description: String::new(),
            parameters: json!({"type": "object", "properties": properties}),
        };
        let claim = json!({"type": "object", "required": ["text"], "properties": {"ids": {"type": "array"}}});
        let tools = [
            tool("run", json!({"sql": {"type": "string"}})),
            tool("say", json!({"claims": {"type": "array", "items": claim}, "n": {"type": "integer"}})),
        ];
        let target = Target::new("ollama:m", None, |_| None).unwrap();
        tidy(Reply { text: text.into(), ..Reply::default() }, &tools, &target)
    }

    fn calls(text: &str) -> Vec<(String, Result<Value, String>)> {
        tidied(text).calls.into_iter().map(|call| (call.name, call.arguments.map(Value::Object))).collect()
    }

    #[test]
    fn a_call_is_found_however_it_is_written() {
        for text in [
            "Here:\n```json\n{\"name\": \"run\", \"arguments\": {\"sql\": \"a\\nb\"}}\n```",
            "<tool_call>{\"name\": \"run\", \"arguments\": \"{\\\"sql\\\": \\\"a\\\\nb\\\"}\"}</tool_call>",
            "Maybe {\"name\": \"say\"}.</think>{\"name\": \"functions.run\", \"parameters\": {\"sql\": \"a\nb\"}}",
            "[TOOL_CALLS][{\"type\": \"function\", \"function\": {\"name\": \"run\", \"arguments\": {\"sql\": \"a\\nb\"}}}]",
            "<function=run>\n<parameter=sql>\na\nb\n</parameter>\n</function>",
            "<function=run>{\"sql\": \"a\\nb\"}</function>",
            "For {these} rows: run({\"sql\": \"a\\nb\"})",
            "{\"sql\": \"a\\nb\"}",
            "{\"name\": \"run\", \"arguments\": {\"type\": \"object\", \"properties\": {\"sql\": \"a\\nb\"}}}",
        ] {
            assert_eq!(calls(text), [("run".into(), Ok(json!({"sql": "a\nb"})))], "{text}");
        }
    }

    #[test]
    fn a_broken_call_is_reported_and_never_guessed() {
        assert_eq!(calls(r#"{"name": "run", "arguments": {"sql": "SELECT dev"#), [("run".into(), Err(BROKEN.into()))]);
        let echoed = r#"{"name": "run", "arguments": {"properties": {"sql": {"type": "string"}}}}"#;
        assert_eq!(calls(echoed), [("run".into(), Err(ECHOED.into()))]);
    }

    #[test]
    fn arguments_take_the_types_of_the_schema() {
        let loose = r#"{"name": "say", "arguments": {"claims": "[\"a\", {\"ids\": \"E1\", \"x\": null}]", "n": "H2"}}"#;
        assert_eq!(calls(loose)[0].1, Ok(json!({"claims": [{"text": "a"}, {"ids": ["E1"]}], "n": 2})));
    }

    #[test]
    fn prose_and_reasoning_are_not_calls() {
        assert_eq!(calls(r#"The top row is {"name": "Ann"}."#), []);
        let unfinished = tidied(r#"<think>I could send {"name": "run", "arguments": {}}"#);
        assert_eq!((unfinished.text.as_str(), unfinished.calls.len()), ("", 0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_survives_as_an_argument(sql in "[^\u{7f}<]{0,40}", before in "[a-z{}\" é\n]{0,12}") {
            let call = json!({"name": "run", "arguments": {"sql": sql}});
            prop_assert_eq!(calls(&call.to_string()), [("run".to_owned(), Ok(json!({"sql": sql})))]);
            let after_noise = calls(&format!("{before} {call}"));
            prop_assert!(after_noise.iter().any(|(_, arguments)| *arguments == Ok(call["arguments"].clone())));
        }
    }
}
