//! Compiling a schema.

use jsonschema::{ValidationOptions, Validator};
use serde_json::Value;

use super::formats::with_formats;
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
