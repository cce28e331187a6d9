//! Typed actions: a model's reply becomes one of a fixed set of values, or is rejected.

mod strict;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use strict::{MAX_DEPTH, parse_strict_json};

use super::quote::quoted;
use super::schema::{Schema, SchemaError};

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
    schema: Schema,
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
            Self::Schema(_) => "schema",
            Self::Type(_) => "type",
        }
    }
}

impl Actions {
    /// Compiles the schema. One that refers to another document is an error: nothing is fetched.
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        Schema::closed(schema).map(|schema| Self { schema })
    }

    /// Compiles a schema from its JSON text.
    pub fn from_json(schema: &str) -> Result<Self, SchemaError> {
        Self::new(&parse_strict_json(schema).map_err(|error| SchemaError(error.to_string()))?)
    }

    /// Reads a reply: one JSON value that the schema allows, in one Markdown code fence or none.
    pub fn parse(&self, reply: &str) -> Result<Value, Rejection> {
        if reply.len() > MAX_REPLY_BYTES {
            return Err(Rejection::TooLarge);
        }
        let action = parse_strict_json(inside_code_fence(reply).unwrap_or(reply))?;
        self.schema.check(&action).map_err(|cause| Rejection::Schema(crate::escape(&cause).into()))?;
        Ok(action)
    }

    /// Reads a reply as [`parse`](Self::parse) does, then deserialises it.
    pub fn parse_as<T: DeserializeOwned>(&self, reply: &str) -> Result<T, Rejection> {
        serde_json::from_value(self.parse(reply)?).map_err(|error| Rejection::Type(error.to_string()))
    }
}

fn inside_code_fence(reply: &str) -> Option<&str> {
    let reply = reply.trim_start_matches('\u{FEFF}').trim();
    let mark = reply.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, rest) = reply.split_at(reply.len() - reply.trim_start_matches(mark).len());
    let inside = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?.trim_end_matches(mark);
    // The language, if any, is a word that starts with a letter.
    let inside = inside.trim_start_matches([' ', '\t']);
    let has_language = inside.starts_with(|c: char| c.is_ascii_alphabetic());
    Some(inside.trim_start_matches(|c: char| has_language && c.is_ascii_alphanumeric()))
}
