//! JSON Schema, for the gate's arguments and for typed actions.

mod explain;
mod keywords;

use std::sync::Arc;

use jsonschema::{Draft, Validator};
use serde_json::Value;

pub(super) use keywords::unknown_keyword;

use crate::Visible;

/// A JSON Schema that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid JSON Schema: {0}")]
pub struct SchemaError(pub(super) String);

#[derive(Clone, Debug)]
pub(super) struct Schema {
    validator: Arc<Validator>,
    /// How many subschemas may lead to the same one.
    fan_in: usize,
}

impl Schema {
    /// The schema as it is written. References to other documents are errors, never fetched.
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        let built = jsonschema::options().offline().should_validate_formats(true).build(schema);
        built
            .map(|validator| Self { validator: Arc::new(validator), fan_in: explain::fan_in(schema) })
            .map_err(|error| {
                let message = error.to_string();
                SchemaError(match error.instance_path().as_str() {
                    "" => Visible(&message).to_string(),
                    place => format!("at {}, {}", Visible(place), Visible(&message)),
                })
            })
    }

    /// The schema, with objects holding only the fields that it declares for them.
    pub fn closed(schema: &Value) -> Result<Self, SchemaError> {
        let mut schema = schema.clone();
        // Closing needs `unevaluatedProperties`, and 2019-09 is the draft nearest to those that lack it.
        if matches!(Draft::default().detect(&schema), Draft::Draft4 | Draft::Draft6 | Draft::Draft7) {
            schema["$schema"] = "https://json-schema.org/draft/2019-09/schema".into();
        }
        keywords::close(&mut schema);
        Self::new(&schema)
    }

    /// Says what is wrong with `value`, in words that are safe to show to a model.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        if self.validator.is_valid(value) {
            return Ok(());
        }
        Err(explain::why_invalid(&self.validator, value, self.fan_in))
    }
}
