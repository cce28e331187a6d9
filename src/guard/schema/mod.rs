//! JSON Schema, for the gate's arguments and for typed actions.

mod explain;
mod ignored;
mod keywords;
mod view;

use std::sync::Arc;

use jsonschema::{Draft, ValidationOptions, Validator};
use serde_json::Value;

use ignored::ignored_bound;
pub(super) use keywords::{field_names, unknown_keyword};
pub(super) use view::{Reach, View};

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

/// How much of a schema can be checked.
#[derive(Clone, Debug)]
pub(super) enum Checked {
    Wholly(Schema),
    /// This bound cannot be.
    Except(String),
}

const LATER_DRAFTS: [(Draft, &str); 2] = [
    (Draft::Draft201909, "https://json-schema.org/draft/2019-09/schema"),
    (Draft::Draft202012, "https://json-schema.org/draft/2020-12/schema"),
];

/// References to other documents are errors, never fetched.
fn options() -> ValidationOptions<'static> {
    // No draft has this format, but many schemas do.
    let is_url = |text: &str| {
        fluent_uri::Iri::parse(text)
            .is_ok_and(|url| url.authority().is_some_and(|found| !found.host().is_empty()))
    };
    jsonschema::options().offline().should_validate_formats(true).with_format("url", is_url)
}

impl Schema {
    /// The schema under its own draft, or else under the first later one in which all its keywords have effect.
    pub fn in_full(schema: &Value) -> Result<Checked, SchemaError> {
        let (as_written, draft) = (Self::new(schema)?, Draft::default().detect(schema));
        let Some(bound) = ignored_bound(schema, draft, &options()) else {
            return Ok(Checked::Wholly(as_written));
        };
        let under_later =
            LATER_DRAFTS.into_iter().filter(|(later, _)| *later > draft).find_map(|(later, name)| {
                let mut schema = schema.clone();
                schema["$schema"] = name.into();
                Self::new(&schema).ok().filter(|_| ignored_bound(&schema, later, &options()).is_none())
            });
        Ok(under_later.map_or(Checked::Except(bound), Checked::Wholly))
    }

    fn new(schema: &Value) -> Result<Self, SchemaError> {
        let built = options().build(schema);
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
            schema["$schema"] = LATER_DRAFTS[0].1.into();
        }
        keywords::close(&mut schema);
        Self::new(&schema)
    }

    /// Says what is wrong with `value`, with outside text quoted. It also repeats parts of the schema, so escape it.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        if self.validator.is_valid(value) {
            return Ok(());
        }
        Err(explain::why_invalid(&self.validator, value, self.fan_in))
    }
}
