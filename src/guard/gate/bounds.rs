//! The schemas under `[arguments]`, and the ways around them that JSON Schema leaves open.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::names::{KeyKind, folded, is_misspelling};
use super::tool_set::ToolSet;
use super::vouch::path::climbs;
use crate::guard::quote::quoted;
use crate::guard::schema::{Author, Checked, Reach, Schema, View, unknown_keyword};

#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub tools: ToolSet,
    pub schema: Value,
    checked: Checked,
}

pub(super) enum Breach {
    /// The cause and the place.
    Arguments(String),
    /// The bound that cannot be checked.
    Unchecked(String),
}

impl Bound {
    pub fn new(tool: &str, schema: Value, line: Option<usize>) -> Result<Self, String> {
        let tools = ToolSet::of(tool, line)?;
        if let Some(key) = unknown_keyword(&schema) {
            return Err(format!("unknown key {} in the schema for {}", quoted(key), quoted(tool)));
        }
        let checked = Schema::in_full(&schema, Author::Policy)
            .map_err(|error| format!("the arguments of {}: {error}", quoted(tool)))?;
        Ok(Self { tools, schema, checked })
    }

    pub fn check(&self, arguments: &Value) -> Result<(), Breach> {
        let schema = match &self.checked {
            Checked::Wholly(schema) => schema,
            Checked::Except { bound, .. } => return Err(Breach::Unchecked(bound.clone())),
        };
        let no_arguments = Value::Object(Map::new());
        let arguments = match arguments {
            Value::Object(_) => arguments,
            Value::Null => &no_arguments,
            // `properties` and `required` say nothing about other types, so these would slip through.
            _ => return Err(Breach::Arguments("they are not a JSON object".into())),
        };
        let view = View::of(&self.schema, Reach::Everything);
        schema.check(arguments).and_then(|()| check_evasions(&view, "", arguments)).map_err(Breach::Arguments)
    }
}

/// `value` stands under `key`, where `view` bounds it.
fn check_evasions(view: &View, key: &str, value: &Value) -> Result<(), String> {
    if view.is_empty() {
        return Ok(());
    }
    if let Some(meant) = evaded_type(view, value) {
        return Err(format!("{} is not {meant}, so its bound would not apply", quoted(key)));
    }
    match value {
        Value::Object(fields) => {
            let mut seen = HashSet::new();
            fields.iter().try_for_each(|(key, value)| {
                let is_declared = view.keys().any(|declared| declared == key);
                if let Some(declared) =
                    view.keys().find(|declared| !is_declared && is_misspelling(key, declared))
                {
                    return Err(format!("{} is spelled {}", quoted(key), quoted(declared)));
                }
                if !is_declared
                    && view.all("patternProperties").next().is_some()
                    && !seen.insert(String::from_iter(folded(key)))
                {
                    return Err(format!("{} differs from another key only in case", quoted(key)));
                }
                check_evasions(&view.field(key), key, value)
            })
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| check_evasions(&view.item(index), key, item)),
        Value::String(text) if bounds_a_place(view, key) && climbs(text) => {
            Err(format!("{} has a `..` segment", quoted(key)))
        }
        _ => Ok(()),
    }
}

fn bounds_a_place(view: &View, key: &str) -> bool {
    let is_place = || {
        matches!(KeyKind::of(key), KeyKind::Path | KeyKind::Url) || view.strings("format").any(is_url_format)
    };
    view.strings("pattern").any(|pattern| pattern.contains('/') || pattern.contains(r"\\") || is_place())
}

pub(super) fn is_url_format(format: &str) -> bool {
    matches!(
        format,
        "url"
            | "uri"
            | "iri"
            | "uri-reference"
            | "iri-reference"
            | "uri-template"
            | "hostname"
            | "idn-hostname"
    )
}

/// With no `type`, a `pattern` passes every array and a `maximum` every string. Gives the type that was meant.
fn evaded_type(view: &View, value: &Value) -> Option<&'static str> {
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| view.all(keyword).next().is_some());
    let bounded = [
        ("a string", value.is_string(), has(&["pattern", "minLength", "maxLength", "format"])),
        (
            "a number",
            value.is_number(),
            has(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
        ),
        ("an array", value.is_array(), has(&["items", "prefixItems", "minItems", "maxItems"])),
        (
            "an object",
            value.is_object(),
            has(&["properties", "required", "additionalProperties", "patternProperties"]),
        ),
    ];
    let is_meant = value.is_null()
        || has(&["type"])
        || view.lists(value)
        || bounded.iter().any(|&(_, is, has)| is && has);
    bounded.iter().find(|&&(_, _, has)| has && !is_meant).map(|&(name, ..)| name)
}
