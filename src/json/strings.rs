//! Finding one's way in the text of JSON.

use std::borrow::Cow;
use std::ops::Range;

use crate::grammar::primitive::Extent;
use crate::grammar::reference::json_escape;

/// The inside of each string, without its quotes.
pub(super) fn strings(json: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = json.as_bytes();
    let is_escaped = |at: usize| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    let mut quotes = memchr::memchr_iter(b'"', bytes).filter(move |&at| !is_escaped(at));
    std::iter::from_fn(move || Some(quotes.next()? + 1..quotes.next()?))
}

/// The length with its quotes of the string that `text` starts with, if that ends and its escapes are valid.
pub(super) fn string_len(text: &str) -> Option<usize> {
    let mut rest = &text[1..];
    loop {
        rest = &rest[memchr::memchr2(b'"', b'\\', rest.as_bytes())?..];
        if rest.starts_with('"') {
            return Some(text.len() - rest.len() + 1);
        }
        rest = json_escape(rest, Extent::Whole).ok()?.0;
    }
}

/// What a string with its quotes stands for. A lone surrogate gives U+FFFD.
pub(crate) fn decoded(string: &str) -> Cow<'_, str> {
    let inside = string[1..].strip_suffix('"').unwrap_or(&string[1..]);
    if !inside.contains('\\') {
        return inside.into();
    }
    let mut text = String::with_capacity(inside.len());
    parts(inside, 0..inside.len()).for_each(|part| part.decode_into(inside, &mut text));
    text.into()
}

/// How many bytes at the start of `inside` stand for `decoded_len` bytes.
pub(crate) fn written_len(inside: &str, mut decoded_len: usize) -> usize {
    let mut rest = inside;
    while let Some(run) = memchr::memchr(b'\\', &rest.as_bytes()[..decoded_len.min(rest.len())])
        && let Ok((after, escape)) = json_escape(&rest[run..], Extent::Whole)
    {
        (rest, decoded_len) = (after, decoded_len.saturating_sub(run + escape.character().len_utf8()));
    }
    inside.len() - rest.len() + decoded_len
}

/// The text of each number.
#[cfg(feature = "guard")]
pub(crate) fn numbers(json: &str) -> impl Iterator<Item = &str> {
    let mut done = 0;
    let between = strings(json).chain(std::iter::once(json.len()..json.len()));
    between
        .map(move |inside| &json[std::mem::replace(&mut done, inside.end)..inside.start])
        .flat_map(|text| text.split(|c| !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')))
        .filter(|word| word.ends_with(|c: char| c.is_ascii_digit()))
}

/// A run of a string that stands for itself, or one escape.
pub(super) struct Part {
    pub span: Range<usize>,
    /// What the escape stands for, if this is one.
    pub escaped: Option<char>,
}

/// The parts of the string at `inside`.
pub(super) fn parts(json: &str, inside: Range<usize>) -> impl Iterator<Item = Part> {
    let mut rest = &json[inside.clone()];
    std::iter::from_fn(move || {
        let start = inside.end - rest.len();
        let escaped = match memchr::memchr(b'\\', rest.as_bytes()).unwrap_or(rest.len()) {
            0 => {
                let (after, escape) = json_escape(rest, Extent::Whole).ok()?;
                rest = after;
                Some(escape.character())
            }
            run => {
                rest = &rest[run..];
                None
            }
        };
        Some(Part { span: start..inside.end - rest.len(), escaped })
    })
}

impl Part {
    pub fn decoded_len(&self) -> usize {
        self.escaped.map_or(self.span.len(), char::len_utf8)
    }

    pub fn decode_into(&self, json: &str, out: &mut String) {
        match self.escaped {
            Some(c) => out.push(c),
            None => out.push_str(&json[self.span.clone()]),
        }
    }
}

/// `json` without the white space between its tokens.
pub(super) fn compact(json: &str) -> String {
    let (mut out, mut done) = (String::with_capacity(json.len()), 0);
    for inside in strings(json).chain(std::iter::once(json.len()..json.len())) {
        out.extend(json[done..inside.start].split_ascii_whitespace());
        done = inside.end;
        out.push_str(&json[inside]);
    }
    out
}
