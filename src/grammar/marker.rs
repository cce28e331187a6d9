//! Markers: whatever a lenient reader could take for one of our tags.
//!
//! The rules here read a *reading* of the text, in the alphabet of [`symbol`]. The automaton in
//! [`name`](super::name) picks that reading.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::streaming::{take_till, take_while, take_while1};
use nom::character::streaming::{char, satisfy};
use nom::combinator::value;

use super::automaton::{Automaton, pick, shortest_alone};
use super::name::{DEFAULT, Name};
use super::primitive::{Parsed, miss};
use super::spelling::joined;
use super::{Print, Spelling, Written, public_rule};
use crate::unicode::symbol::{self, is_filler, is_gap, is_letter};

/// Which tag a marker passes for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerKind {
    /// Such as `<ExternalContent source=`.
    Open,
    /// Such as `＜ / EXTERNAL.CONTENT`.
    Close,
}

/// The shortest text that reads as an `external_content` tag. It needs no closing bracket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker<'a> {
    kind: MarkerKind,
    opener: char,
    parts: Vec<Written<'a>>,
}

impl<'a> Marker<'a> {
    /// The marker that is written so. None if it is no marker, goes on past one, or would be read as other
    /// spellings, as a backslash and an `n` would be.
    #[must_use]
    pub fn new(opener: char, spellings: impl IntoIterator<Item = Spelling<'a>>) -> Option<Self> {
        let spellings: Vec<Spelling> = spellings.into_iter().collect();
        let text: String = [opener.into()].into_iter().chain(spellings.iter().map(Print::printed)).collect();
        let (_, Marker { kind, parts, .. }) = marker(&text).ok()?;
        Some(Self { kind, opener, parts: Written::adopt(spellings, parts)? })
    }

    /// Which tag it passes for.
    #[must_use]
    pub fn kind(&self) -> MarkerKind {
        self.kind
    }

    /// `<`, `[` or a look-alike.
    #[must_use]
    pub fn opener(&self) -> char {
        self.opener
    }

    /// The characters after the opener.
    #[must_use]
    pub fn parts(&self) -> &[Written<'a>] {
        &self.parts
    }
}

/// ```abnf
/// marker = opener (close-marker / open-marker)  ; after the opener, as read from lenient-spelling
/// opener = <"<", "[" or a look-alike, written as itself>
/// ```
fn marker(input: &str) -> Parsed<'_, Marker<'_>> {
    let name = &*DEFAULT;
    let (rest, _) = shortest_alone(name, input)?;
    let (text, opener) = nom::character::complete::anychar(input)?;
    let tree = pick(name, name.start(opener), text, rest.len()).and_then(|parts| {
        let (_, (kind, _)) = after_opener(name, opener, &joined(&parts)).ok()?;
        Some(Marker { kind, opener, parts })
    });
    tree.map_or_else(|| miss(input, ""), |marker| Ok((rest, marker)))
}

impl Print for Marker<'_> {
    fn print(&self, out: &mut String) {
        out.push(self.opener);
        self.parts.iter().for_each(|part| part.spelling.print(out));
    }
}

public_rule!(Marker<'a>, "a marker", marker);

/// Whether a marker holds whatever follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Always,
    UnlessWordGoesOn,
}

/// The marker at the start of `reading`. Streaming.
pub(super) fn after_opener<'a>(
    name: &Name,
    opener: char,
    reading: &'a str,
) -> Parsed<'a, (MarkerKind, Holds)> {
    let close = |reading| close_marker(name, opener, reading);
    let open = |reading| open_marker(name, opener, reading);
    match (close(reading), open(reading)) {
        (Ok((rest, holds)), _) => Ok((rest, (MarkerKind::Close, holds))),
        (_, Ok((rest, holds))) => Ok((rest, (MarkerKind::Open, holds))),
        (Err(nom::Err::Error(_)), Err(answer)) | (Err(answer), Err(_)) => Err(answer),
    }
}

/// ```abnf
/// close-marker = *gap slash 1*(*gap letter)  ; the letters of the name
/// gap          = <anything but an opener, a visible letter or a digit>
/// slash        = <"/" or a look-alike>
/// letter       = <a letter or digit, or a look-alike>
/// ```
fn close_marker<'a>(name: &Name, opener: char, reading: &'a str) -> Parsed<'a, Holds> {
    let ends_gap = |s| s == symbol::SLASH || !is_gap(s) || (opener == '[' && s == symbol::JSON_START);
    let (mut rest, _) = (take_till(is(ends_gap)), char('/')).parse(reading)?;
    for (letter, _) in name.letters() {
        (rest, _) = (take_while(is(is_gap)), char(letter)).parse(rest)?;
    }
    Ok((rest, if name.is_one_word() { Holds::UnlessWordGoesOn } else { Holds::Always }))
}

/// ```abnf
/// open-marker = 1*(*filler letter) [attribute-start / *filler ">"]  ; the letters of the name
/// filler      = <white space, a backslash, a dash, an underscore, U+FFFD or a droppable character>
/// ```
///
/// What is in square brackets is needed unless the name has kept a joiner.
fn open_marker<'a>(name: &Name, opener: char, reading: &'a str) -> Parsed<'a, Holds> {
    if !name.may_open_with(opener) {
        return miss(reading, "");
    }
    let (mut rest, mut has_joiner) = (reading, false);
    for (place, (letter, starts_word)) in name.letters().enumerate() {
        let may_fill =
            |s| if place == 0 && name.is_one_word() { s == symbol::INVISIBLE } else { is_filler(s) };
        let filler;
        (rest, (filler, _)) = (take_while(is(may_fill)), char(letter)).parse(rest)?;
        has_joiner |= starts_word && filler.contains(is(|s| s == symbol::JOINER));
    }
    if has_joiner {
        return Ok((rest, Holds::UnlessWordGoesOn));
    }
    let tag_end = (take_while(is(is_filler)), satisfy(|s| s == '>' && name.is_one_word()));
    value(Holds::Always, alt((tag_end.map(drop), attribute_start))).parse(rest)
}

/// ```abnf
/// attribute-start = 1*filler letter *(letter / filler) "="  ; no letter after white space
/// ```
fn attribute_start(reading: &str) -> Parsed<'_, ()> {
    let in_word = |s| is_letter(s) || (is_filler(s) && s != symbol::SPACE);
    let word = (satisfy(is(is_letter)), take_while(is(in_word)));
    value((), (take_while1(is(is_filler)), word, take_while(is(is_filler)), char('='))).parse(reading)
}

/// A reading is ASCII, so its characters are its symbols.
fn is(kind: impl Fn(u8) -> bool) -> impl Fn(char) -> bool {
    move |c| kind(c as u8)
}
