//! The instructions and the tools, from the files in `prompts/`. Nothing in them varies between runs, so that providers
//! can cache them.

use std::sync::LazyLock;

use serde_json::Value;
use vouch_model::Tool;

pub const RULES: &str = include_str!("prompts/rules.txt");
pub const ASK: &str = include_str!("prompts/ask.txt");
pub const EXPLORE: &str = include_str!("prompts/explore.txt");
pub const REPORT: &str = include_str!("prompts/report.txt");
pub const CHECK: &str = include_str!("prompts/check.txt");
pub const JUDGE: &str = include_str!("prompts/judge.txt");
/// For models that are held to a schema, which lose their way in long instructions.
pub const SMALL_RULES: &str = include_str!("prompts/small_rules.txt");
pub const SMALL_ASK: &str = include_str!("prompts/small_ask.txt");
pub const SMALL_EXPLORE: &str = include_str!("prompts/small_explore.txt");

/// An argument that several tools share is named in `tools.json` and spelled out in `arguments.json`, as not every
/// provider follows a schema's references.
static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let shared: Value = serde_json::from_str(include_str!("prompts/arguments.json")).expect("valid arguments.json");
    let mut tools: Vec<Tool> = serde_json::from_str(include_str!("prompts/tools.json")).expect("valid tools.json");
    let arguments = tools.iter_mut().filter_map(|tool| tool.parameters["properties"].as_object_mut()).flatten();
    for (_, argument) in arguments {
        if let Some(name) = argument.as_str() {
            *argument = shared[name].clone();
        }
    }
    tools
});

pub fn tools(names: &[&str]) -> Vec<Tool> {
    TOOLS.iter().filter(|tool| names.contains(&tool.name.as_str())).cloned().collect()
}

/// Asked for a query's purpose, a small model writes the query twice.
pub fn small_gathering() -> Vec<Tool> {
    let mut tools = tools(&["run_sql"]);
    tools.iter_mut().for_each(|tool| tool.parameters["required"] = ["sql"].into());
    tools
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_plain(schema: &Value) -> bool {
        let properties = schema["properties"].as_object().into_iter().flatten();
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        schema["type"].is_string()
            && required.all(|name| schema["properties"].get(name).is_some())
            && properties.map(|(_, inner)| inner).chain(schema.get("items")).all(is_plain)
    }

    #[test]
    fn every_schema_is_one_that_all_providers_take() {
        for tool in TOOLS.iter() {
            assert!(is_plain(&tool.parameters), "{}", tool.name);
        }
    }
}
