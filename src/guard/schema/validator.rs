//! Compiling a schema.

use std::borrow::Cow;

use jsonschema::{Draft, ValidationOptions, Validator};
use serde_json::{Value, json};

use super::formats::with_formats;
use super::places::{Places, edited};
use crate::Visible;

/// A JSON Schema that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid JSON Schema: {0}")]
pub struct SchemaError(pub(in crate::guard) String);

impl SchemaError {
    pub(super) fn at(place: &str, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self(match place {
            "" => Visible(&cause).to_string(),
            place => format!("at {}, {}", Visible(place), Visible(&cause)),
        })
    }
}

/// References to other documents are errors, never fetched.
pub(super) fn options<'a>() -> ValidationOptions<'a> {
    // The validator would ask for padding, which zod leaves out. The format of that name checks the rest.
    with_formats(jsonschema::options().offline()).without_content_encoding_support("base64url")
}

pub(super) fn build(options: &ValidationOptions, schema: &Value) -> Result<Validator, SchemaError> {
    options.build(schema).map_err(|error| SchemaError::at(error.instance_path().as_str(), &error))
}

/// `schema` with the same meaning, and with each subschema that has an `unevaluated` keyword behind a reference.
///
/// Such a keyword checks its neighbours again, which under a recursive schema doubles the time with each level of
/// the value. The validator remembers only the verdicts of references.
pub(super) fn remembering(schema: &Value) -> Cow<'_, Value> {
    let places = Places::of(schema);
    let mut moved = Vec::new();
    for (place, keywords) in &places.schemas {
        let checks_again =
            ["unevaluatedProperties", "unevaluatedItems"].iter().any(|key| keywords.contains_key(*key));
        if checks_again && !place.is_empty() && !places.is_pointed_into(place) {
            moved.push(place.as_str());
        }
    }
    if moved.is_empty() || Draft::default().detect(schema) <= Draft::Draft7 {
        return Cow::Borrowed(schema);
    }
    Cow::Owned(edited(schema, &places, |place, keywords| {
        if let Ok(index) = moved.binary_search(&place) {
            let (anchor, own) = (format!("xpia-remembered-{index}"), std::mem::take(keywords));
            keywords.insert("$ref".into(), format!("#{anchor}").into());
            keywords.insert("$defs".into(), json!({ "remembered": { "$anchor": anchor, "allOf": [own] } }));
        }
    }))
}
