//! What a validator would silently ignore in a schema, so that it would let everything through.

use jsonschema::{Draft, ValidationOptions};
use serde_json::{Map, Value};

use super::formats::is_descriptive;
use super::keywords::{REFERENCES, is_bound, is_foreign_annotation, is_known};
use super::places::{Places, below};
use super::view::resolve;
use crate::guard::quote::quoted;

/// Who wrote a schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::guard) enum Author {
    /// A person, in a policy, who means each keyword as a bound.
    Policy,
    /// Perhaps a generator, which also describes values.
    Any,
}

/// A key of a policy's schema that no draft knows.
pub(in crate::guard) fn unknown_keyword(schema: &Value) -> Option<&str> {
    let mut keys = Places::of(schema).schemas.into_iter().flat_map(|(_, keywords)| keywords.keys());
    keys.find(|key| !is_known(key)).map(String::as_str)
}

/// A key that no draft or generator knows, and that holds no referenced schema. It comes with its place.
pub(super) fn stray_key(schema: &Value) -> Option<(String, &str)> {
    let places = Places::of(schema);
    places.schemas.iter().find_map(|(place, keywords)| {
        let is_stray = |key: &&String| {
            !is_known(key) && !is_foreign_annotation(key) && !places.is_pointed_into(&below(place, key))
        };
        keywords.keys().find(is_stray).map(|key| (place.clone(), key.as_str()))
    })
}

/// The first bound in `schema` that has no effect under its draft, and the place of that.
pub(super) fn ignored_bound(
    schema: &Value,
    author: Author,
    options: &ValidationOptions,
) -> Option<(String, String)> {
    let draft = Draft::default().detect(schema);
    Places::of(schema).schemas.into_iter().find_map(|(place, keywords)| {
        let has = |keyword| keywords.contains_key(keyword);
        let is_ignored = |keyword: &str, value: &Value| match keyword {
            "$schema" => *value != schema["$schema"],
            "$anchor" | "$dynamicAnchor" => !draft.is_known_keyword(keyword),
            "$recursiveAnchor" => draft != Draft::Draft201909,
            _ if !is_bound(keyword) => false,
            _ if REFERENCES.contains(&keyword) => {
                // The gate follows references itself, to find the ways around a bound.
                let is_lost = || value.as_str().and_then(|target| resolve(schema, target)).is_none();
                !draft.is_known_keyword(keyword) || (author == Author::Policy && is_lost())
            }
            _ if has("$ref") && draft <= Draft::Draft7 => true,
            "format" if value.as_str().is_some_and(|format| options.is_known_format(draft, format)) => false,
            _ if author == Author::Any && only_describes(keywords, keyword, value, options) => false,
            "format" | "contentSchema" => true,
            "contentEncoding" => draft != Draft::Draft7 || value != "base64",
            "contentMediaType" => draft != Draft::Draft7 || value != "application/json",
            "then" | "else" if !has("if") => true,
            "minContains" | "maxContains" if !has("contains") => true,
            "additionalItems" if !keywords.get("items").is_some_and(Value::is_array) => true,
            _ => !draft.is_known_keyword(keyword),
        };
        let bound = match keywords.iter().find(|(keyword, value)| is_ignored(keyword, value))? {
            (keyword, Value::String(text)) => format!("{keyword} = {}", quoted(text)),
            (keyword, _) => keyword.clone(),
        };
        Some((bound, place))
    })
}

/// Whether nothing is lost if a keyword has no effect.
fn only_describes(
    keywords: &Map<String, Value>,
    keyword: &str,
    value: &Value,
    options: &ValidationOptions,
) -> bool {
    match (keyword, value.as_str()) {
        ("contentEncoding" | "contentMediaType" | "contentSchema", _) => true,
        ("format", Some(format)) => {
            // zod gives its own formats a name, and a pattern that does the checking.
            let mut parts = keywords.get("allOf").and_then(Value::as_array).into_iter().flatten();
            let has_pattern =
                keywords.contains_key("pattern") || parts.any(|part| part["pattern"].is_string());
            is_descriptive(format) || (has_pattern && !options.is_known_format(Draft::default(), format))
        }
        ("additionalItems", _) => *value == true || keywords.get("items").is_some_and(Value::is_object),
        _ => false,
    }
}
