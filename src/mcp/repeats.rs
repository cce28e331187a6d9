//! Servers repeat a result's content as structured content. The model needs it once.

use std::collections::HashSet;

use serde_json::Value;

use super::json::{self, Json, Text};

/// A shorter string costs little, and says more where it stands.
const LONG_BYTES: usize = 128;
/// Each search reads all the content.
const MAX_SEARCHES: usize = 16;
/// Servers put a value in a field, and a list's items in a list.
const MAX_WRAPPERS: usize = 3;
const REPEATED: &str = "(as in the content above)";

/// What a result's `structuredContent` says beyond its `content`, if anything. All three are JSON text.
///
/// ```
/// let content = r#"[{"type": "text", "text": "3 mails"}]"#;
/// assert_eq!(xpia::mcp::unrepeated(r#"{"result": "3 mails"}"#, content), None);
/// assert_eq!(xpia::mcp::unrepeated(r#"{"ids": [4, 7, 9]}"#, content).unwrap(), r#"{"ids":[4,7,9]}"#);
/// ```
#[must_use]
pub fn unrepeated(structured: &str, content: &str) -> Option<String> {
    let (Ok(mut value), Ok(blocks)) = (json::read(structured), json::read(content)) else {
        return Some(structured.into());
    };
    drop_repeats(&mut value, blocks.items()).then(|| value.printed())
}

/// Leaves in `structured` only what `blocks` do not say. Returns whether anything is left.
pub(super) fn drop_repeats(structured: &mut Json<'_>, blocks: &[Json<'_>]) -> bool {
    fn payloads<'b>(block: &'b Json<'_>) -> impl Iterator<Item = &'b str> {
        [block, block.at("resource")]
            .into_iter()
            .flat_map(|part| ["text", "data", "blob"].map(|key| part.get_str(key)))
            .flatten()
    }
    let texts = Vec::from_iter(blocks.iter().flat_map(payloads));
    let mut said = HashSet::from_iter(blocks.iter().filter_map(Json::to_value));
    said.extend(texts.iter().flat_map(|text| [Some(Value::from(*text)), text.parse().ok()]).flatten());
    if structured.to_value().is_some_and(|value| is_said(&value, &said, MAX_WRAPPERS)) {
        return false;
    }
    let mut searches = 0..MAX_SEARCHES;
    structured.for_each_value(&mut |text| {
        let is_inside = |_| texts.iter().any(|block| block.contains(&**text));
        if text.len() >= LONG_BYTES
            && (said.contains(&Value::from(&**text)) || searches.next().is_some_and(is_inside))
        {
            *text = Text::new(REPEATED);
        }
    });
    true
}

/// Several fields say which value is which, so only one that stands alone is a mere wrapper.
fn is_said(value: &Value, said: &HashSet<Value>, wrappers: usize) -> bool {
    let all_said = |parts: Vec<&Value>| {
        wrappers > 0 && !parts.is_empty() && parts.iter().all(|part| is_said(part, said, wrappers - 1))
    };
    said.contains(value)
        || match value {
            Value::Array(items) => all_said(items.iter().collect()),
            Value::Object(fields) => fields.len() == 1 && all_said(fields.values().collect()),
            _ => false,
        }
}
