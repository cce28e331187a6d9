//! Other ways to write a schema, put into the words of the latest drafts.

use jsonschema::Draft;
use serde_json::{Map, Value};

use super::places::{Places, edited};

pub(super) const LATEST_DRAFTS: [&str; 2] =
    ["https://json-schema.org/draft/2019-09/schema", "https://json-schema.org/draft/2020-12/schema"];

/// `schema` under one of [`LATEST_DRAFTS`]. None if it names a draft that is not known.
pub(super) fn restated(schema: &Value, latest: &str) -> Option<Value> {
    let (own, mut is_known) = (Draft::default().detect(schema), schema.is_object());
    let mut restated = edited(schema, &Places::of(schema), |_, keywords| {
        if let Some(name) = keywords.remove("$schema") {
            is_known &= name.as_str().is_some_and(|name| Draft::from_schema_uri(name) != Draft::Unknown);
        }
        restate_id(keywords, own);
        restate_exclusive(keywords, "exclusiveMinimum", "minimum");
        restate_exclusive(keywords, "exclusiveMaximum", "maximum");
    });
    restated.as_object_mut().filter(|_| is_known)?.insert("$schema".into(), latest.into());
    Some(restated)
}

/// Up to draft 7, an id's fragment is an anchor, or else a mere label such as `#/properties/a`.
fn restate_id(keywords: &mut Map<String, Value>, own: Draft) {
    let key = if own == Draft::Draft4 { "id" } else { "$id" };
    let Some(id) = keywords.get(key).and_then(Value::as_str).map(str::to_owned) else { return };
    keywords.remove(key);
    let (uri, fragment) = id.split_once('#').unwrap_or((&id, ""));
    if !uri.is_empty() && (own > Draft::Draft7 || !keywords.contains_key("$ref")) {
        keywords.insert("$id".into(), uri.into());
    }
    if fragment.starts_with(|c: char| c.is_ascii_alphabetic()) && !fragment.contains('/') {
        keywords.entry("$anchor").or_insert(fragment.into());
    }
}

/// In draft 4 and OpenAPI 3.0, it is a flag on the limit.
fn restate_exclusive(keywords: &mut Map<String, Value>, exclusive: &str, inclusive: &str) {
    match (keywords.get(exclusive), keywords.get(inclusive).cloned()) {
        (Some(Value::Bool(true)), Some(limit)) => _ = keywords.insert(exclusive.into(), limit),
        (Some(Value::Bool(false)), _) => _ = keywords.remove(exclusive),
        _ => {}
    }
}

/// `schema` with OpenAPI's `nullable` given its effect.
pub(super) fn with_nulls(schema: &Value) -> Value {
    edited(schema, &Places::of(schema), |_, keywords| {
        if keywords.get("nullable") != Some(&Value::Bool(true)) {
            return;
        }
        for (keyword, null) in [("type", Value::from("null")), ("enum", Value::Null)] {
            match keywords.get_mut(keyword) {
                Some(Value::Array(listed)) if !listed.contains(&null) => listed.push(null),
                Some(one @ Value::String(_)) if keyword == "type" && *one != null => {
                    *one = vec![one.take(), null].into();
                }
                _ => {}
            }
        }
    })
}
