//! JSON-RPC 2.0: kinds of message, ids, and the replies that the proxy makes itself.

use serde_json::{Value, json};

use super::json::Json;
use crate::guard::gate::is_misspelling;

pub(super) const PARSE_ERROR: i64 = -32700;
pub(super) const INVALID_REQUEST: i64 = -32600;
pub(super) const METHOD_NOT_FOUND: i64 = -32601;
pub(super) const INVALID_PARAMS: i64 = -32602;
pub(super) const INTERNAL_ERROR: i64 = -32603;

pub(super) const MEMBERS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// Set in `_meta` on every request from 2026-07-28 on.
pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// What makes two ids the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Integer(i64),
    /// Any other number, as it was written.
    Number(String),
    String(String),
}

impl Key {
    fn number(text: &str) -> Self {
        const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        match text.trim().parse::<f64>() {
            Ok(number) if number.abs() < EXACT_INTEGERS && number.fract() == 0.0 => {
                Self::Integer(number as i64)
            }
            _ => Self::Number(text.to_owned()),
        }
    }

    /// The id of the other type that a lenient peer takes for this one: `"3"` and `3`.
    pub fn twin(&self) -> Self {
        match self {
            Self::Integer(number) => Self::String(number.to_string()),
            Self::Number(text) => Self::String(text.clone()),
            Self::String(text) => Self::number(text),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Id {
    pub key: Key,
    /// The id as JSON, the way its sender wrote it.
    pub spelling: String,
}

impl Id {
    pub fn of(value: &Json<'_>) -> Option<Self> {
        let key = match value {
            Json::Literal("null" | "true" | "false") | Json::Array(_) | Json::Object(_) => {
                return None;
            }
            Json::Literal(number) => Key::number(number),
            Json::String(text) => Key::String(text.to_string()),
        };
        Some(Self { key, spelling: value.printed() })
    }
}

pub(super) enum Kind {
    Request(Id),
    Notification,
    /// An error may come without an id.
    Reply(Option<Id>),
}

/// Tells what `message` is, or why it is nothing that a peer could be given.
pub(super) fn classify(message: &mut Json<'_>) -> Result<Kind, &'static str> {
    if message.get_str("jsonrpc") != Some("2.0") {
        return Err("it is not a JSON-RPC 2.0 message");
    }
    if has_misspelled_member(message, &MEMBERS) {
        return Err("a member's name is in the wrong case");
    }
    // Some serialisers write the unused one of the two as null.
    for (unused, used) in [("error", "result"), ("result", "error")] {
        if message.has(unused, "null") && message.get(used).is_some() {
            message.remove(unused);
        }
    }
    let id = message.get("id").map(Id::of);
    match (message.get("method"), message.get("result"), message.get("error")) {
        (Some(Json::String(_)), None, None) => match id {
            Some(id) => id.map(Kind::Request).ok_or("its id is neither a string nor a number"),
            None => Ok(Kind::Notification),
        },
        (None, Some(_), None) => Ok(Kind::Reply(id.flatten())),
        (None, None, Some(error)) => match (error_code(error), error.get_str("message")) {
            (Some(_), Some(_)) => Ok(Kind::Reply(id.flatten())),
            _ => Err("its error lacks an integer code or a message"),
        },
        _ => Err("it needs exactly one of a method name, a result and an error"),
    }
}

pub(super) fn error_code(error: &Json<'_>) -> Option<i64> {
    error.get("code")?.as_integer()
}

pub(super) fn has_misspelled_member(object: &Json<'_>, names: &[&str]) -> bool {
    let mut others = object.members().iter().filter(|(key, _)| !names.contains(&&**key));
    others.any(|(key, _)| names.iter().any(|name| is_misspelling(key, name)))
}

/// Appends `message` as a line: the `original` one if nothing but its spacing would differ.
///
/// A carriage return is not kept as spacing. Python's text streams end a line there, so it could
/// set off a nested object as a message of its own.
pub(super) fn send(message: &Json<'_>, original: &str, out: &mut String) {
    let start = out.len();
    message.print(out);
    let printed = &out.as_bytes()[start..];
    if printed.len() < original.len() && only_adds_spacing(original.as_bytes(), printed) {
        out.truncate(start);
        out.push_str(original);
    }
    out.push('\n');
}

fn only_adds_spacing(original: &[u8], printed: &[u8]) -> bool {
    let mut printed = printed.iter().peekable();
    original.iter().all(|byte| printed.next_if_eq(&byte).is_some() || matches!(byte, b' ' | b'\t'))
        && printed.next().is_none()
}

pub(super) fn send_error(id: Option<&Id>, code: i64, text: &str, out: &mut String) {
    let error = json!({"code": code, "message": format!("xpia proxy: {text}")});
    send_reply(id, "error", &error, out);
}

/// A tool result that tells the model why it got no other.
pub(super) fn send_tool_error(id: &Id, text: &str, with_result_type: bool, out: &mut String) {
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true});
    if with_result_type {
        result["resultType"] = "complete".into();
    }
    send_reply(Some(id), "result", &result, out);
}

fn send_reply(id: Option<&Id>, member: &str, value: &Value, out: &mut String) {
    let id = id.map_or("null", |id| &id.spelling);
    out.push_str(&format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"{member}\":{value}}}\n"));
}
