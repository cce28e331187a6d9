//! The values in a result that vouch.

use serde_json::Value;

use super::address::{canonical, number_text};
use super::links::links;
use super::rule::{Field, VouchRule};

/// Longer values are no destinations that anyone means to list, and are not kept.
const MAX_VALUE_BYTES: usize = 4096;

/// The fields of `rules` that apply to the results of `tool`, each once.
pub(in crate::guard) fn fields_of<'r>(rules: &'r [VouchRule], tool: &str) -> Vec<&'r Field> {
    let mut fields =
        Vec::from_iter(rules.iter().flat_map(|rule| &rule.fields).filter(|field| field.tools.contains(tool)));
    fields.sort_unstable_by_key(|field| &field.name);
    fields.dedup_by_key(|field| &field.name);
    fields
}

/// The strings and numbers among `values`, also inside arrays. An object's fields were not listed, so they are not.
pub(in crate::guard) fn scalars(mut values: Vec<&Value>) -> Vec<String> {
    let mut found = Vec::new();
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) if text.len() <= MAX_VALUE_BYTES => found.push(canonical(text).into()),
            Value::Number(number) => found.extend(number_text(number)),
            Value::Array(items) => values.extend(items),
            _ => {}
        }
    }
    found
}

/// The URLs that the strings of `result` spell out in full.
pub(in crate::guard) fn full_urls(result: &Value) -> Vec<String> {
    let (mut pending, mut found) = (vec![result], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => {
                let is_full = |link: &&str| link.contains("://") && link.len() <= MAX_VALUE_BYTES;
                found.extend(links(text).into_iter().filter(is_full).map(String::from));
            }
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    found
}
