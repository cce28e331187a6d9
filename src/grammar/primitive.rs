//! The parsers that the rules are built from.
//!
//! Rules that the encoder uses are *streaming*: they answer `Incomplete` while more text could change
//! their answer. That makes a verdict on a prefix final, whatever the chunks are.

use nom::{Err, IResult, Needed};

use crate::unicode::is_space;

pub(crate) type Parsed<'a, T> = IResult<&'a str, T, Mismatch>;

/// Why a rule has no answer: `Incomplete` if it needs more text, `Failure` if the text is [tangled].
pub(crate) type NoAnswer = Err<Mismatch>;

/// Where a rule failed, as the length of the text left, and what it wanted there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    pub left: usize,
    pub expected: &'static str,
}

impl nom::error::ParseError<&str> for Mismatch {
    fn from_error_kind(input: &str, _: nom::error::ErrorKind) -> Self {
        Self { left: input.len(), expected: "" }
    }

    fn append(_: &str, _: nom::error::ErrorKind, other: Self) -> Self {
        other
    }
}

/// Whether more text may follow the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Prefix,
    Whole,
}

impl Extent {
    /// In a whole text, a rule that wants more has failed.
    #[inline]
    pub fn settle<'a, T>(self, input: &'a str, result: Parsed<'a, T>) -> Parsed<'a, T> {
        match result {
            Err(Err::Incomplete(_)) if self == Self::Whole => miss(input, ""),
            other => other,
        }
    }

    /// For a rule that has read up to `rest`, and would read on if there were more.
    #[inline]
    pub fn needs_more(self, rest: &str) -> Result<(), NoAnswer> {
        if rest.is_empty() && self == Self::Prefix { Err(Err::Incomplete(Needed::Unknown)) } else { Ok(()) }
    }
}

#[inline]
pub(crate) fn miss<'a, T>(input: &str, expected: &'static str) -> Parsed<'a, T> {
    Err(Err::Error(Mismatch { left: input.len(), expected }))
}

#[inline]
pub(crate) fn undecided<'a, T>() -> Parsed<'a, T> {
    Err(Err::Incomplete(Needed::Unknown))
}

/// The text can be read in too many ways to follow. Like a candidate that outlasts the look-ahead, it is escaped.
pub(crate) fn tangled(input: &str) -> NoAnswer {
    Err::Failure(Mismatch { left: input.len(), expected: "text with fewer readings" })
}

/// None if the rule misses. Unlike nom's `opt`, it takes an answer and not a parser.
#[inline]
pub(crate) fn optional<T>(answer: Parsed<'_, T>) -> Result<Option<(&str, T)>, NoAnswer> {
    match answer {
        Err(Err::Error(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// Names what `parser` stands for, should it fail on a whole text.
#[inline(always)]
pub(crate) fn expect<'a, T>(
    expected: &'static str,
    mut parser: impl FnMut(&'a str) -> Parsed<'a, T>,
) -> impl FnMut(&'a str) -> Parsed<'a, T> {
    #[inline(always)]
    move |input| parser(input).or_else(|_| miss(input, expected))
}

#[inline(always)]
pub(crate) fn not_empty<'a>(
    parser: impl Fn(&'a str) -> Parsed<'a, &'a str>,
) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    #[inline(always)]
    move |input| match parser(input)? {
        (_, "") => miss(input, ""),
        found => Ok(found),
    }
}

/// `word` exactly. Streaming.
#[inline(always)]
pub(crate) fn literal<'a>(word: &str) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    #[inline(always)]
    move |input| prefix(input, word, |a, b| a == b)
}

/// `word` in any ASCII case. nom's `tag_no_case` would take the Kelvin sign for `k`. Streaming.
#[inline(always)]
pub(crate) fn any_case<'a>(word: &str) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    #[inline(always)]
    move |input| {
        prefix(
            input,
            word,
            #[inline(always)]
            |a, b| a == b || a.eq_ignore_ascii_case(b),
        )
    }
}

#[inline(always)]
fn prefix<'a>(input: &'a str, word: &str, same: impl Fn(&[u8], &[u8]) -> bool) -> Parsed<'a, &'a str> {
    let (text, word) = (input.as_bytes(), word.as_bytes());
    match text.get(..word.len()) {
        Some(head) if same(head, word) => Ok((&input[word.len()..], &input[..word.len()])),
        None if same(text, &word[..text.len()]) => undecided(),
        _ => miss(input, ""),
    }
}

/// The longest run of bytes that `member` accepts, which must hold all or none of those over 127.
#[inline(always)]
pub(crate) fn run<'a>(member: impl Fn(u8) -> bool) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    #[inline(always)]
    move |input| {
        let end = input.bytes().position(|byte| !member(byte));
        let (head, rest) = input.split_at(end.unwrap_or(input.len()));
        Ok((rest, head))
    }
}

/// Any number of these. A rule never ends with them, so the next parser reports the end of a prefix.
///
/// ```abnf
/// SPACE = %x09-0D / %x1C-20 / %x85 / %xA0 / %x1680 / %x2000-200A / %x2028-2029 / %x202F / %x205F / %x3000
/// ```
#[inline(always)]
pub(crate) fn space(input: &str) -> Parsed<'_, &str> {
    match input.as_bytes() {
        [] | [b'!'..=b'~', ..] => Ok((input, "")),
        [b' ', b'!'..=b'~', ..] => Ok((&input[1..], &input[..1])),
        _ => nom::bytes::complete::take_while(is_space)(input),
    }
}
