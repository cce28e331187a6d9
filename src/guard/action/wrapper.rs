//! The objects in which model providers' APIs carry a schema.

use serde_json::Value;

/// OpenAI's response formats and functions, Anthropic's output format and tools, and MCP's tools.
const HOLDERS: [&str; 8] = [
    "response_format",
    "format",
    "json_schema",
    "schema",
    "function",
    "parameters",
    "input_schema",
    "inputSchema",
];
/// What stands beside a holder, and says nothing about the value.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "name", "title", "description", "strict", "cache_control", "defer_loading", "input_examples", "allowed_callers",
    "eager_input_streaming", "output_schema", "verbosity", "effort", "annotations", "outputSchema", "execution", "icons",
    "_meta",
];

/// The schema in `value`, or `value` if it is no wrapper. No schema is one, since no holder is a keyword
/// whose value is an object.
pub(super) fn unwrapped(mut value: &Value) -> &Value {
    while let Some(inner) = held(value) {
        value = inner;
    }
    value
}

fn held(wrapper: &Value) -> Option<&Value> {
    let is_label = |key: &str, value: &Value| {
        LABELS.contains(&key)
            || (key == "type" && matches!(value.as_str(), Some("json_schema" | "function" | "custom")))
    };
    let mut rest = wrapper.as_object()?.iter().filter(|(key, value)| !is_label(key, value));
    let (key, inner) = rest.next()?;
    (HOLDERS.contains(&key.as_str()) && inner.is_object() && rest.next().is_none()).then_some(inner)
}
