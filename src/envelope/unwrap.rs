//! The decoder.

use std::borrow::Cow;
use std::collections::HashSet;

use super::fence::needs_source;
use super::{ExternalContent, Fence};
use crate::ParseError;
use crate::grammar::envelope::body;
use crate::grammar::escape::decode_value;
use crate::grammar::primitive::{Parsed, any_case, literal, miss, space};
use crate::grammar::tag::{is_name_byte, open_tag_rest};
use crate::grammar::timestamp::timestamp;
use crate::grammar::{Form, Piece};
use crate::scan::{Rewrite, escapes};

/// Reverses [`escape`](crate::escape), for any fence of any version.
#[must_use]
pub fn unescape(text: &str) -> Cow<'_, str> {
    let mut rewrite = Rewrite::new(text);
    escapes(text).for_each(|(span, escape)| escape.decode_into(rewrite.replace(span)));
    rewrite.finish().map_or(Cow::Borrowed(text), Cow::Owned)
}

/// A body, which stays borrowed until it has an escape.
struct Decoded<'a> {
    text: Cow<'a, str>,
    capacity: usize,
}

impl<'a> Decoded<'a> {
    fn new(capacity: usize) -> Self {
        Self { text: Cow::Borrowed(""), capacity }
    }

    #[inline(always)]
    fn push(&mut self, piece: Piece<'a>) {
        match (&mut self.text, piece) {
            (Cow::Borrowed(empty), Piece::Text(text)) => *empty = text,
            (Cow::Borrowed(text), Piece::Escape(escape)) => {
                let mut owned = String::with_capacity(self.capacity) + text;
                escape.decode_into(&mut owned);
                self.text = Cow::Owned(owned);
            }
            (Cow::Owned(out), Piece::Text(text)) => out.push_str(text),
            (Cow::Owned(out), Piece::Escape(escape)) => escape.decode_into(out),
        }
    }
}

impl Fence {
    /// Opens one envelope of this fence. White space around it, and a byte-order mark before it, are allowed.
    ///
    /// # Errors
    ///
    /// If the text is not exactly one envelope, a required `source` is missing, or an attribute is repeated.
    pub fn unwrap<'a>(&self, wrapped: &'a str) -> Result<ExternalContent<'a>, ParseError> {
        let name = self.name();
        let start = after_space(wrapped.strip_prefix('\u{FEFF}').unwrap_or(wrapped));
        let mut content = ExternalContent::default();
        let inside = match read_open_tag(Form::Angle, name, start, &mut content) {
            Err(nom::Err::Error(miss)) if miss.left == start.len() => {
                return Err(self.not_an_envelope(wrapped, start));
            }
            other => ParseError::finish(wrapped, "an open tag", other)?.1,
        };
        // The close tag is nearly always last, and saying so spares the scan its one sure candidate.
        let before_close = inside.strip_suffix(&self.edges(Form::Angle).close_tag);
        let scanned = &mut self.body_items().candidates(before_close.unwrap_or(inside));
        let candidates = scanned.chain(before_close.map(str::len));
        let mut decoded = Decoded::new(inside.len());
        let (rest, close) = body(
            name,
            inside,
            candidates,
            #[inline(always)]
            |piece| decoded.push(piece),
        );
        if close.is_none() {
            return Err(ParseError::new(wrapped, 0, format!("the close tag `</{name}>`")));
        }
        let rest = after_space(rest);
        if !rest.is_empty() {
            return Err(ParseError::new(
                wrapped,
                rest.len(),
                "nothing but white space after the first close tag",
            ));
        }
        Ok(ExternalContent { body: decoded.text, ..content })
    }

    #[cold]
    fn not_an_envelope(&self, wrapped: &str, start: &str) -> ParseError {
        let is_bracket =
            read_open_tag(Form::Bracket, self.name(), start, &mut ExternalContent::default()).is_ok();
        let hint = if is_bracket { "; the bracket form is one-way" } else { "" };
        ParseError::new(wrapped, start.len(), format!("the open tag `<{}`{hint}", self.name()))
    }
}

#[inline]
fn after_space(text: &str) -> &str {
    space(text).map_or(text, |(rest, _)| rest)
}

/// Reads an open tag named `name` into `content`.
#[inline(always)]
pub(crate) fn read_open_tag<'a>(
    form: Form,
    name: &str,
    input: &'a str,
    content: &mut ExternalContent<'a>,
) -> Parsed<'a, ()> {
    let attributes = match literal(form.brackets().0)(input).and_then(|(rest, _)| any_case(name)(rest)) {
        Ok((rest, _)) if !rest.bytes().next().is_some_and(is_name_byte) => rest,
        _ => return miss(input, ""),
    };
    let decode = |value| if form == Form::Angle { decode_value(value) } else { Cow::Borrowed(value) };
    let (mut seen_time, mut seen_truncated, mut seen_others) = (false, false, None);
    let mut repeated = None;
    let (rest, _) = open_tag_rest(
        form,
        attributes,
        #[inline(always)]
        |attribute, left| {
            let is = |known: &str| attribute.name.eq_ignore_ascii_case(known);
            let seen_before = if is("source") {
                content.source.replace(decode(attribute.value)).is_some()
            } else if is("sender") {
                content.sender.replace(decode(attribute.value)).is_some()
            } else if is("received_at") {
                let whole = timestamp(attribute.value).ok().filter(|(rest, _)| rest.is_empty());
                content.received_at = whole.and_then(|(_, time)| time.to_datetime());
                std::mem::replace(&mut seen_time, true)
            } else if is("truncated") {
                content.truncated = attribute.value.eq_ignore_ascii_case("true");
                std::mem::replace(&mut seen_truncated, true)
            } else {
                !seen_others.get_or_insert_with(HashSet::new).insert(attribute.name.to_ascii_lowercase())
            };
            if seen_before {
                repeated.get_or_insert(left);
            }
        },
    )?;
    if let Some(left) = repeated {
        return miss(&input[input.len() - left..], "each attribute once, but this one is repeated");
    }
    if content.source.is_none() && needs_source(name) {
        return miss(&input[input.len() - rest.len() - 1..], "a `source` attribute");
    }
    Ok((rest, ()))
}
