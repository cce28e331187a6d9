//! Markers: whatever a lenient reader could take for one of our tags.

use std::sync::LazyLock;

use nom::Parser;
use nom::character::streaming::anychar;
use nom::combinator::{opt, verify};

use super::escape::own_spelling;
use super::primitive::{Extent, Miss, Parsed, miss, undecided};
use super::reading::{Name, Outcome, Readings};
use super::reference::{Reference, html_reference, json_escape};
use super::{DEFAULT_NAME, Print, public_rule};
use crate::unicode::{class, symbol};

pub(crate) static DEFAULT: LazyLock<Name> =
    LazyLock::new(|| Name::new(DEFAULT_NAME).expect("the default name is short"));

/// Which tag a marker passes for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerKind {
    /// Such as `<ExternalContent source=`.
    Open,
    /// Such as `＜ / EXTERNAL.CONTENT`.
    Close,
}

/// The shortest text that reads as an `external_content` tag. It needs no closing bracket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker<'a> {
    /// Which tag it passes for.
    pub kind: MarkerKind,
    /// `<`, `[` or a look-alike.
    pub opener: char,
    /// Up to the first character that could be a letter of the name. A close marker's slash is here.
    pub gap: &'a str,
    /// The name as it is spelled, and the `word=` or `>` after it where an open marker needs one.
    pub spelling: &'a str,
}

/// ```text
/// marker       = opener (close-marker / open-marker)
/// close-marker = *gap slash *(*gap letter)
/// open-marker  = *(*filler letter) [1*filler word *filler "="]
/// ```
#[inline]
pub(crate) fn marker<'a>(name: &Name, input: &'a str, extent: Extent) -> Parsed<'a, Marker<'a>> {
    let opener = verify(anychar, |&c| class(c).is_opener()).parse(input);
    let (text, opener) = extent.settle(input, opener)?;
    let mut gap = None;
    let judge = |readings: Readings, last: usize, rest: &str| {
        if gap.is_none() && readings.in_name() {
            gap = Some(last);
        }
        let (kind, unless_letter) = match readings.outcome(name) {
            Outcome::Nothing => return None,
            Outcome::Close => (MarkerKind::Close, false),
            Outcome::Open => (MarkerKind::Open, false),
            Outcome::CloseUnlessLetterFollows => (MarkerKind::Close, true),
            Outcome::OpenUnlessLetterFollows => (MarkerKind::Open, true),
        };
        let may_be_letter =
            rest.bytes().next().map_or(extent == Extent::Prefix, |byte| byte.is_ascii_alphabetic());
        (!(unless_letter && may_be_letter)).then_some(kind)
    };
    let (rest, kind) = read(name, Readings::after_opener(opener, name), text, extent, judge)?;
    let (gap, spelling) = text[..text.len() - rest.len()].split_at(gap.unwrap_or(0));
    Ok((rest, Marker { kind, opener, gap, spelling }))
}

impl Print for Marker<'_> {
    fn print(&self, out: &mut String) {
        out.push(self.opener);
        out.push_str(self.gap);
        out.push_str(self.spelling);
    }
}

public_rule!(Marker<'a>, "a marker", |text| marker(&DEFAULT, text, Extent::Whole));

/// `spelling = letter *(*filler letter)`: the name without an opener.
#[inline]
pub(crate) fn spelling<'a>(name: &Name, input: &'a str) -> Parsed<'a, ()> {
    let mut chars = input.chars();
    let (first, second) = (chars.next().unwrap_or(' '), chars.next().unwrap_or(' '));
    // Some marks also read as letters. Starting at each of a long run of them would be quadratic.
    if !name.may_be_spelled(first, second)
        || symbol::is_filler(class(first).symbol())
        || !Readings::bare().step(class(first), name).in_name()
    {
        return miss(input, "");
    }
    read(name, Readings::bare(), input, Extent::Whole, |readings, _, _| readings.spells(name).then_some(()))
}

/// Advances `readings` through `text` until `judge` accepts them or none is left.
///
/// `judge` also gets the offset of the last character or reference read, and the text after it.
#[inline(always)]
fn read<'a, T>(
    name: &Name,
    mut readings: Readings,
    text: &'a str,
    extent: Extent,
    mut judge: impl FnMut(Readings, usize, &str) -> Option<T>,
) -> Parsed<'a, T> {
    // Readings that took a reference wait for the literal ones to reach its end.
    let mut ahead: Vec<Jump> = Vec::new();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let mut last = at;
        if matches!(c, '&' | '\\') && !readings.is_empty() {
            ahead.extend(through_reference(name, readings, text, at, extent)?);
        }
        at += c.len_utf8();
        let before = readings;
        readings = step(name, before, c, &text[at..], extent)?;
        if c == ' ' && readings == before && ahead.is_empty() {
            // More spaces would change nothing either.
            at = text.len() - text[at..].trim_start_matches(' ').len();
        }
        if !ahead.is_empty() {
            for jump in ahead.extract_if(.., |jump| jump.end == at) {
                readings = readings | jump.readings;
                last = jump.start;
            }
        } else if readings.is_empty() {
            return miss(text, "");
        }
        if let Some(found) = judge(readings, last, &text[at..]) {
            return Ok((&text[at..], found));
        }
    }
    if readings.is_empty() { miss(text, "") } else { extent.settle(text, undecided()) }
}

struct Jump {
    start: usize,
    end: usize,
    readings: Readings,
}

fn through_reference(
    name: &Name,
    before: Readings,
    text: &str,
    start: usize,
    extent: Extent,
) -> Result<Option<Jump>, nom::Err<Miss>> {
    let html = |input| html_reference(input, extent);
    let json = |input| json_escape(input, extent);
    let (rest, Some(reference)) = opt(html.or(json.map(Reference::Number))).parse(&text[start..])? else {
        return Ok(None);
    };
    let readings = match reference {
        Reference::Number(c) => step(name, before, c, rest, extent)?,
        Reference::Name(decoded) | Reference::LegacyName(decoded) => {
            decoded.chars().try_fold(before, |readings, c| step(name, readings, c, rest, extent))?
        }
    };
    Ok((!readings.is_empty()).then_some(Jump { start, end: text.len() - rest.len(), readings }))
}

/// The letters of our own escapes are not letters of a name. Otherwise escaping the second opener of
/// `</inbo</inbox>` would complete the first with the `X` of `&#X0`.
#[inline(always)]
fn step(
    name: &Name,
    readings: Readings,
    c: char,
    rest: &str,
    extent: Extent,
) -> Result<Readings, nom::Err<Miss>> {
    if c == '&' && opt(|rest| extent.settle(rest, own_spelling(rest))).parse(rest)?.1.is_some() {
        return Ok(Readings::default());
    }
    Ok(readings.step(class(c), name))
}
