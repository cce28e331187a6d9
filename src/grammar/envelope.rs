//! Whole envelopes.

use super::escape::escape;
use super::primitive::{Parsed, miss};
use super::tag::{close_tag, open_tag};
use super::{CloseTag, Escape, Form, OpenTag, Print, public_rule};

/// An envelope in the angle form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope<'a> {
    /// The open tag.
    pub open: OpenTag<'a>,
    /// No two pieces of text stand side by side.
    pub body: Vec<Piece<'a>>,
    /// The first close tag with the open tag's name.
    pub close: CloseTag<'a>,
}

/// A part of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// A run, not empty, that stands for itself.
    Text(&'a str),
    /// An escape.
    Escape(Escape<'a>),
}

/// ```abnf
/// envelope = open-tag body close-tag
/// ```
fn envelope(input: &str) -> Parsed<'_, Envelope<'_>> {
    let (rest, open) = open_tag(Form::Angle, input)?;
    let mut pieces = Vec::new();
    let candidates = memchr::memchr2_iter(b'&', b'<', rest.as_bytes());
    match body(open.name, rest, candidates, |piece| pieces.push(piece)) {
        (rest, Some(close)) => Ok((rest, Envelope { open, body: pieces, close })),
        (rest, None) => miss(rest, "a close tag"),
    }
}

/// Reads up to and with the first close tag named `name`, or to the end.
///
/// ```abnf
/// body = *(escape / CHAR)  ; up to the first close-tag
/// CHAR = %x0-D7FF / %xE000-10FFFF
/// ```
///
/// `candidates` holds, in order, at least every offset at which an escape or that tag starts.
#[inline(always)]
pub(crate) fn body<'a>(
    name: &str,
    input: &'a str,
    candidates: impl Iterator<Item = usize>,
    mut each: impl FnMut(Piece<'a>),
) -> (&'a str, Option<CloseTag<'a>>) {
    let mut done = 0;
    let mut end = (input.len(), "", None);
    for at in candidates {
        let candidate = &input[at..];
        if let Ok((rest, close)) = close_tag(Form::Angle, name, candidate) {
            end = (at, rest, Some(close));
            break;
        }
        if let Ok((rest, escape)) = escape(candidate) {
            if done < at {
                each(Piece::Text(&input[done..at]));
            }
            each(Piece::Escape(escape));
            done = input.len() - rest.len();
        }
    }
    let (at, rest, close) = end;
    if done < at {
        each(Piece::Text(&input[done..at]));
    }
    (rest, close)
}

impl Print for Envelope<'_> {
    fn print(&self, out: &mut String) {
        self.open.print(out);
        for piece in &self.body {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Escape(escape) => escape.print(out),
            }
        }
        self.close.print(out);
    }
}

public_rule!(Envelope<'a>, "an envelope", envelope);

/// An envelope in the bracket form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BracketEnvelope<'a> {
    /// The open tag.
    pub open: OpenTag<'a>,
    /// It has no escapes, and no ASCII square or angle bracket.
    pub body: &'a str,
    /// The close tag.
    pub close: CloseTag<'a>,
}

/// ```abnf
/// bracket-envelope = bracket-open-tag *CHAR bracket-close-tag  ; no "[", "]", "<" or ">" between the tags
/// ```
fn bracket_envelope(input: &str) -> Parsed<'_, BracketEnvelope<'_>> {
    let (rest, open) = open_tag(Form::Bracket, input)?;
    let (rest, body) = super::primitive::run(|byte| !matches!(byte, b'[' | b']' | b'<' | b'>'))(rest)?;
    let (rest, close) = close_tag(Form::Bracket, open.name, rest).or_else(|_| miss(rest, "a close tag"))?;
    Ok((rest, BracketEnvelope { open, body, close }))
}

impl Print for BracketEnvelope<'_> {
    fn print(&self, out: &mut String) {
        self.open.print(out);
        out.push_str(self.body);
        self.close.print(out);
    }
}

public_rule!(BracketEnvelope<'a>, "an envelope in the bracket form", bracket_envelope);
