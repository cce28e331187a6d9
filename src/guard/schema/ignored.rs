//! What a validator would silently ignore in a schema.

use jsonschema::{Draft, ValidationOptions};
use serde_json::Value;

use super::keywords::{all_subschemas, is_annotation};
use super::view::{REFERENCES, resolve};
use crate::guard::quote::quoted;

/// The first bound in `schema` that has no effect under `draft`.
pub(super) fn ignored_bound(schema: &Value, draft: Draft, options: &ValidationOptions) -> Option<String> {
    all_subschemas(schema).into_iter().filter_map(Value::as_object).find_map(|keywords| {
        let has = |keyword| keywords.contains_key(keyword);
        let is_ignored = |keyword: &str, value: &Value| match keyword {
            _ if is_annotation(keyword) => false,
            "$id" | "id" | "$defs" | "definitions" | "$vocabulary" | "discriminator" => false,
            "$schema" => *value != schema["$schema"],
            _ if REFERENCES.contains(&keyword) => {
                !draft.is_known_keyword(keyword)
                    || value.as_str().and_then(|target| resolve(schema, target)).is_none()
            }
            _ if has("$ref") && draft <= Draft::Draft7 => true,
            "format" => !value.as_str().is_some_and(|format| options.is_known_format(draft, format)),
            "contentEncoding" => draft != Draft::Draft7 || value != "base64",
            "contentMediaType" => draft != Draft::Draft7 || value != "application/json",
            "contentSchema" => true,
            "then" | "else" if !has("if") => true,
            "minContains" | "maxContains" if !has("contains") => true,
            "additionalItems" if !keywords.get("items").is_some_and(Value::is_array) => true,
            "$recursiveAnchor" => draft != Draft::Draft201909,
            _ => !draft.is_known_keyword(keyword),
        };
        keywords.iter().find(|(keyword, value)| is_ignored(keyword, value)).map(
            |(keyword, value)| match value {
                Value::String(text) => format!("{keyword} = {}", quoted(text)),
                _ => keyword.clone(),
            },
        )
    })
}
