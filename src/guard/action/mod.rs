//! Typed actions: a model's reply becomes one of a fixed set of values, or is rejected.

mod framing;
mod numbers;
mod strict;
mod wrapper;

use serde::de::DeserializeOwned;
use serde_json::Value;

use framing::{after_reasoning, inside_code_fence};
pub use strict::{MAX_DEPTH, parse_strict_json};

use super::quote::quoted;
use super::schema::{ClosedSchema, SchemaError};

/// The longest reply that [`Actions::parse`] reads: 1 MiB.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

/// The actions that a model may choose from, given as a JSON Schema.
///
/// Objects are closed: a field that the schema does not declare is rejected, unless the schema says
/// otherwise with `additionalProperties` or `unevaluatedProperties`.
///
/// ```
/// use xpia::guard::Actions;
///
/// let actions = Actions::from_json(r#"{ "type": "object", "required": ["action"],
///     "properties": { "action": { "enum": ["approve", "escalate"] } } }"#)?;
///
/// assert_eq!(actions.parse(r#"{"action": "approve"}"#)?["action"], "approve");
/// assert!(actions.parse(r#"{"action": "approve", "run": "rm -rf /"}"#).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Actions {
    schema: ClosedSchema,
}

/// Why a reply is not an action. The message is safe to show to the model, so that it can try again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// Longer than [`MAX_REPLY_BYTES`].
    #[error("the reply is longer than {MAX_REPLY_BYTES} bytes")]
    TooLarge,
    /// Nested more than [`MAX_DEPTH`] deep.
    #[error("the JSON is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// Not JSON. Holds the cause and the place.
    #[error("expected one JSON value and nothing else: {0}")]
    Syntax(String),
    /// An object has this key twice.
    #[error("the key {} appears twice in one object", quoted(.0))]
    RepeatedKey(String),
    /// Another value, or other text, follows the first.
    #[error("expected one JSON value and nothing else, but more follows it")]
    SecondValue,
    /// This number has more digits than a 64-bit integer or a double keeps.
    #[error("the number {} has too many digits to be kept exactly", quoted(.0))]
    InexactNumber(String),
    /// The schema does not allow it. Holds the cause and the place.
    #[error("not an allowed action: {0}")]
    Schema(String),
    /// The schema allows it, but the caller's type does not.
    #[error("the action does not fit its type: {}", quoted(.0))]
    Type(String),
}

impl Rejection {
    /// A name for logs that stays the same from release to release, such as `repeated_key`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooLarge => "too_large",
            Self::TooDeep => "too_deep",
            Self::Syntax(_) => "syntax",
            Self::RepeatedKey(_) => "repeated_key",
            Self::SecondValue => "second_value",
            Self::InexactNumber(_) => "inexact_number",
            Self::Schema(_) => "schema",
            Self::Type(_) => "type",
        }
    }
}

impl Actions {
    /// Compiles the schema, which may stand in a provider's wrapper such as `{"name", "strict", "schema"}`.
    ///
    /// # Errors
    ///
    /// If it is invalid, has a keyword or a format that would not be checked, or refers to another document.
    /// Nothing is fetched.
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        ClosedSchema::new(wrapper::unwrapped(schema)).map(|schema| Self { schema })
    }

    /// Compiles a schema from its JSON text.
    pub fn from_json(schema: &str) -> Result<Self, SchemaError> {
        Self::new(&parse_strict_json(schema).map_err(|error| SchemaError(error.to_string()))?)
    }

    /// Reads a reply: one JSON value that the schema allows, in one Markdown code fence or none.
    ///
    /// A leading block of reasoning, such as `<think>…</think>`, is skipped.
    pub fn parse(&self, reply: &str) -> Result<Value, Rejection> {
        if reply.len() > MAX_REPLY_BYTES {
            return Err(Rejection::TooLarge);
        }
        // A whole value comes first, since a string in it may hold a close tag.
        let action = exact_value(reply)
            .or_else(|rejection| after_reasoning(reply).map_or(Err(rejection), exact_value))?;
        self.schema.check(action).map_err(|cause| Rejection::Schema(crate::escape(&cause).into()))
    }

    /// Reads a reply as [`parse`](Self::parse) does, then deserialises it.
    pub fn parse_as<T: DeserializeOwned>(&self, reply: &str) -> Result<T, Rejection> {
        serde_json::from_value(self.parse(reply)?).map_err(|error| Rejection::Type(error.to_string()))
    }
}

fn exact_value(answer: &str) -> Result<Value, Rejection> {
    let json = inside_code_fence(answer).unwrap_or(answer);
    let value = parse_strict_json(json)?;
    numbers::first_inexact(json).map_or(Ok(value), |number| Err(Rejection::InexactNumber(number.into())))
}
