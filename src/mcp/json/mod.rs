//! A JSON tree that remembers how its numbers and strings were spelled.
//!
//! `serde_json::Value` respells both and refuses lone surrogates, so it cannot pass a message on.

mod read;
mod specials;

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::{Deref, Range};

use serde_json::Value;

pub(super) use read::read;
use specials::plain_len;

#[derive(Clone, Debug)]
pub(super) enum Json<'a> {
    /// Prints as it is: `null`, `true`, `false`, a number, or JSON that the proxy printed earlier.
    Literal(&'a str),
    String(Text<'a>),
    Array(Vec<Json<'a>>),
    /// In the order written. No key occurs twice.
    Object(Vec<(Text<'a>, Json<'a>)>),
}

#[derive(Clone, Debug)]
pub(super) struct Text<'a> {
    value: Cow<'a, str>,
    /// The part of the value that is still as it was read, and how that was spelled.
    kept: Range<usize>,
    spelling: &'a str,
}

impl<'a> Text<'a> {
    pub fn new(value: impl Into<Cow<'a, str>>) -> Self {
        Self { value: value.into(), kept: 0..0, spelling: "" }
    }

    fn spelled(value: impl Into<Cow<'a, str>>, spelling: &'a str) -> Self {
        let value = value.into();
        Self { kept: 0..value.len(), value, spelling }
    }

    /// Replaces the value. Where `value` holds the old one from `at` on, that keeps its spelling.
    pub fn replace(&mut self, value: String, at: usize) {
        if value.get(at..).is_some_and(|rest| rest.starts_with(&*self.value)) {
            self.kept = self.kept.start + at..self.kept.end + at;
            self.value = value.into();
        } else {
            *self = Self::new(value);
        }
    }

    fn print(&self, out: &mut String) {
        out.push('"');
        print_escaped(&self.value[..self.kept.start], out);
        out.push_str(self.spelling);
        print_escaped(&self.value[self.kept.end..], out);
        out.push('"');
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl<'a> Json<'a> {
    pub fn string(value: impl Into<Cow<'a, str>>) -> Self {
        Self::String(Text::new(value))
    }

    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (Text::new(key), value)).collect())
    }

    pub fn members(&self) -> &[(Text<'a>, Self)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(members) = self else { return None };
        members.iter_mut().find(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Whether the member `key` is the literal `literal`, such as `true`.
    pub fn has(&self, key: &str, literal: &str) -> bool {
        matches!(self.get(key), Some(Self::Literal(found)) if *found == literal)
    }

    pub fn set(&mut self, key: &'a str, value: Self) {
        if let Some(old) = self.get_mut(key) {
            *old = value;
        } else if let Self::Object(members) = self {
            members.push((Text::new(key), value));
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Self::Object(members) = self else { return None };
        let at = members.iter().position(|(name, _)| **name == *key)?;
        Some(members.remove(at).1)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Literal(literal) => literal.parse().ok(),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Literal("null"))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// Visits every string, keys too.
    pub fn for_each_text(&mut self, visit: &mut impl FnMut(&mut Text<'a>)) {
        match self {
            Self::Literal(_) => {}
            Self::String(text) => visit(text),
            Self::Array(items) => items.iter_mut().for_each(|item| item.for_each_text(visit)),
            Self::Object(members) => {
                for (key, value) in members {
                    visit(key);
                    value.for_each_text(visit);
                }
            }
        }
    }

    /// Makes every string print with no escape that JSON does not require.
    pub fn forget_spellings(&mut self) {
        self.for_each_text(&mut |text| (text.kept, text.spelling) = (0..0, ""));
    }

    /// `None` when a number is beyond the range of `f64`.
    pub fn to_value(&self) -> Option<Value> {
        Some(match self {
            Self::Literal(literal) => literal.parse().ok()?,
            Self::String(text) => Value::from(&**text),
            Self::Array(items) => items.iter().map(Self::to_value).collect::<Option<_>>()?,
            Self::Object(members) => {
                members.iter().map(|(key, value)| Some((&**key, value.to_value()?))).collect::<Option<_>>()?
            }
        })
    }

    /// Prints with no white space between tokens.
    pub fn print(&self, out: &mut String) {
        match self {
            Self::Literal(literal) => out.push_str(literal),
            Self::String(text) => text.print(out),
            Self::Array(items) => print_list(['[', ']'], items, out, Self::print),
            Self::Object(members) => print_list(['{', '}'], members, out, |(key, value), out| {
                key.print(out);
                out.push(':');
                value.print(out);
            }),
        }
    }

    pub fn printed(&self) -> String {
        let mut out = String::new();
        self.print(&mut out);
        out
    }
}

fn print_list<T>(ends: [char; 2], items: &[T], out: &mut String, print: impl Fn(&T, &mut String)) {
    out.push(ends[0]);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        print(item, out);
    }
    out.push(ends[1]);
}

fn print_escaped(mut text: &str, out: &mut String) {
    while !text.is_empty() {
        let (plain, rest) = text.split_at(plain_len(text.as_bytes()));
        out.push_str(plain);
        match rest.bytes().next() {
            None => return,
            Some(b'"') => out.push_str("\\\""),
            Some(b'\\') => out.push_str("\\\\"),
            Some(b'\n') => out.push_str("\\n"),
            Some(b'\r') => out.push_str("\\r"),
            Some(b'\t') => out.push_str("\\t"),
            Some(control) => _ = write!(out, "\\u{control:04x}"),
        }
        text = &rest[1..];
    }
}
