//! JSON-RPC 2.0: kinds of message, ids, and the replies that the proxy makes itself.

use serde_json::{Value, json};

use super::json::Json;
use super::method::Method;
use crate::guard::gate::is_misspelling;

pub(super) const PARSE_ERROR: i64 = -32700;
pub(super) const INVALID_REQUEST: i64 = -32600;
pub(super) const METHOD_NOT_FOUND: i64 = -32601;
pub(super) const INVALID_PARAMS: i64 = -32602;
pub(super) const INTERNAL_ERROR: i64 = -32603;

pub(super) const MEMBERS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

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
    pub fn named(name: String) -> Self {
        Self { spelling: Value::from(&*name).to_string(), key: Key::String(name) }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Key::String(text) = &self.key { Some(text) } else { None }
    }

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
    Request(Id, Method),
    Notification(Method),
    /// An error may come without an id.
    Reply(Option<Id>),
}

pub(super) struct Message<'a> {
    pub kind: Kind,
    pub json: Json<'a>,
    /// Its line, unless it came in a batch.
    pub original: &'a str,
}

impl<'a> Message<'a> {
    /// The error gives `json` back, and says why it is nothing that a peer could be given.
    pub fn new(mut json: Json<'a>, original: &'a str) -> Result<Self, (Json<'a>, &'static str)> {
        match classify(&mut json) {
            Ok(kind) => Ok(Self { kind, json, original }),
            Err(cause) => Err((json, cause)),
        }
    }
}

fn classify(message: &mut Json<'_>) -> Result<Kind, &'static str> {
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
        (Some(Json::String(method)), None, None) => match id {
            Some(id) => id
                .map(|id| Kind::Request(id, Method::named(method)))
                .ok_or("its id is neither a string nor a number"),
            None => Ok(Kind::Notification(Method::named(method))),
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

/// `message` as a line: the `original` one if nothing but its spacing would differ.
///
/// A carriage return is not kept as spacing. Python's text streams end a line there, so it could
/// set off a nested object as a message of its own.
pub(super) fn line_of(message: &Json<'_>, original: &str) -> String {
    let mut line = String::with_capacity(original.len() + 256);
    message.print(&mut line);
    if line.len() < original.len() && only_adds_spacing(original.as_bytes(), line.as_bytes()) {
        original.clone_into(&mut line);
    }
    line + "\n"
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

pub(super) fn send_result(id: &Id, result: &Value, out: &mut String) {
    send_reply(Some(id), "result", result, out);
}

fn send_reply(id: Option<&Id>, member: &str, value: &Value, out: &mut String) {
    let id = id.map(|id| format!("\"id\":{},", id.spelling)).unwrap_or_default();
    out.push_str(&format!("{{\"jsonrpc\":\"2.0\",{id}\"{member}\":{value}}}\n"));
}

/// With no id it is a notification.
pub(super) fn send_request(id: Option<&str>, method: &Method, params: Value, out: &mut String) {
    let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method.name(), "params": params});
    request.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    out.push_str(&format!("{request}\n"));
}
