//! The escapes. They are frozen: every stored envelope depends on them.

use std::borrow::Cow;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::streaming::take_while_m_n;
use nom::combinator::value;

use super::primitive::{Parsed, any_case, literal, miss};
use super::tag::{close_between, print_close_between};
use super::{DEFAULT_NAME, Form, Print, public_rule};

const NUMERIC_START: &str = "&#X0";
const ESCAPED_BRACKETS: (&str, &str) = ("&lt;", "&gt;");

/// An escape in a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape<'a> {
    /// `&lt;/external_content&gt;`
    CloseTag {
        /// `external_content` in any ASCII case.
        name: &'a str,
        /// Before the slash, after the slash, and after the name.
        spaces: [&'a str; 3],
    },
    /// `&#X03C;`
    Numeric(char),
}

/// Streaming.
///
/// ```abnf
/// escape = %s"&lt;" *SPACE "/" *SPACE "external_content" *SPACE %s"&gt;" / numeric
/// ```
#[inline]
pub(crate) fn escape(input: &str) -> Parsed<'_, Escape<'_>> {
    let close_tag = |input| close_between(ESCAPED_BRACKETS, any_case(DEFAULT_NAME), input);
    alt((close_tag.map(|(spaces, name)| Escape::CloseTag { name, spaces }), numeric.map(Escape::Numeric)))
        .parse(input)
}

impl Print for Escape<'_> {
    #[inline]
    fn print(&self, out: &mut String) {
        match *self {
            Self::CloseTag { name, spaces } => print_close_between(out, ESCAPED_BRACKETS, spaces, name),
            Self::Numeric(c) => print_numeric(out, c),
        }
    }
}

impl Escape<'_> {
    /// Appends the text that the escape stands for.
    pub fn decode_into(&self, out: &mut String) {
        match *self {
            Self::CloseTag { name, spaces } => print_close_between(out, Form::Angle.brackets(), spaces, name),
            Self::Numeric(c) => out.push(c),
        }
    }
}

public_rule!(Escape<'a>, "an escape", escape);

/// Streaming.
///
/// ```abnf
/// numeric = %s"&#X0" ("0" / NONZERO *5HEX) ";"  ; a Unicode scalar value
/// HEX     = DIGIT / %x41-46
/// NONZERO = %x31-39 / %x41-46
/// ```
fn numeric(input: &str) -> Parsed<'_, char> {
    let hex = take_while_m_n(1, 6, |c| matches!(c, '0'..='9' | 'A'..='F'));
    let (rest, (_, digits, _)) = (literal(NUMERIC_START), hex, literal(";")).parse(input)?;
    match u32::from_str_radix(digits, 16).ok().and_then(char::from_u32) {
        Some(c) if digits == "0" || !digits.starts_with('0') => Ok((rest, c)),
        _ => miss(input, "a scalar value with no further leading zero"),
    }
}

#[inline]
fn print_numeric(out: &mut String, c: char) {
    let code = u32::from(c);
    out.push_str(NUMERIC_START);
    // From the digit that holds the highest bit. Zero has one digit too.
    for place in (0..=(code | 1).ilog2() / 4).rev() {
        out.push(char::from(b"0123456789ABCDEF"[(code >> (4 * place) & 0xF) as usize]));
    }
    out.push(';');
}

/// An escape in an attribute value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueEscape {
    /// `&amp;`
    Amp,
    /// `&lt;`
    Lt,
    /// `&gt;`
    Gt,
    /// `&quot;`
    Quot,
    /// `&#X0A;`
    Numeric(char),
}

/// ```abnf
/// value-escape = %s"&amp;" / %s"&lt;" / %s"&gt;" / %s"&quot;" / numeric
/// ```
fn value_escape(input: &str) -> Parsed<'_, ValueEscape> {
    alt((
        value(ValueEscape::Amp, literal("&amp;")),
        value(ValueEscape::Lt, literal("&lt;")),
        value(ValueEscape::Gt, literal("&gt;")),
        value(ValueEscape::Quot, literal("&quot;")),
        numeric.map(ValueEscape::Numeric),
    ))
    .parse(input)
}

impl Print for ValueEscape {
    fn print(&self, out: &mut String) {
        match *self {
            Self::Amp => out.push_str("&amp;"),
            Self::Lt => out.push_str("&lt;"),
            Self::Gt => out.push_str("&gt;"),
            Self::Quot => out.push_str("&quot;"),
            Self::Numeric(c) => print_numeric(out, c),
        }
    }
}

impl ValueEscape {
    /// The escape that the encoder writes for `c`.
    #[must_use]
    pub fn of(c: char) -> Self {
        match c {
            '&' => Self::Amp,
            '<' => Self::Lt,
            '>' => Self::Gt,
            '"' => Self::Quot,
            _ => Self::Numeric(c),
        }
    }

    /// The character that the escape stands for.
    #[must_use]
    pub fn decoded(self) -> char {
        match self {
            Self::Amp => '&',
            Self::Lt => '<',
            Self::Gt => '>',
            Self::Quot => '"',
            Self::Numeric(c) => c,
        }
    }
}

public_rule!(ValueEscape, "an attribute value's escape", value_escape);

/// Decodes an attribute value of the angle form, in one pass.
#[inline]
pub(crate) fn decode_value(mut text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte == b'&') {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    while let Some(at) = text.find('&') {
        let (rest, escape) = value_escape(&text[at..]).unwrap_or((&text[at + 1..], ValueEscape::Amp));
        out.push_str(&text[..at]);
        out.push(escape.decoded());
        text = rest;
    }
    Cow::Owned(out + text)
}

/// What follows the `&` in the escapes that we write. Streaming.
///
/// ```abnf
/// own-spelling = %s"lt;" / %s"gt;" / %s"amp;" / %s"quot;" / %s"#X0"
/// ```
pub(super) fn own_spelling(input: &str) -> Parsed<'_, &str> {
    alt((literal("lt;"), literal("gt;"), literal("amp;"), literal("quot;"), literal("#X0"))).parse(input)
}
