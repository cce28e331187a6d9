//! Other people's ways to write a character: HTML references and JSON escapes.

use std::sync::LazyLock;

use htmlize::{ENTITIES, ENTITY_MAX_LENGTH};
use nom::Parser;
use nom::branch::alt;
use nom::character::streaming::{anychar, satisfy};
use nom::combinator::{map_opt, recognize, verify};
use nom::sequence::preceded;

use super::primitive::{Extent, Parsed, literal, miss, run, undecided};
use super::{Print, public_rule};

pub(crate) const NUMBER_START: &str = "&#";
pub(crate) const UNIT_START: &str = "\\u";

/// An HTML character reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    /// `&#60;` or `&#x3C`. Made by [`Reference::number`].
    #[non_exhaustive]
    Number {
        /// The `x` or `X` before hexadecimal digits.
        hex: Option<char>,
        /// With their leading zeros, and in their case.
        digits: &'a str,
        /// Whether `;` ends it.
        semicolon: bool,
    },
    /// `&lt;` or `&lt`. Made by [`Reference::name`].
    #[non_exhaustive]
    Name {
        /// One of HTML's names.
        name: &'a str,
        /// Whether `;` ends it. Only the oldest names can do without.
        semicolon: bool,
        /// The one or two characters that it stands for.
        text: &'static str,
    },
}

impl<'a> Reference<'a> {
    /// None unless `hex` is `x`, `X` or none, and `digits` are one or more digits of that base.
    #[must_use]
    pub fn number(hex: Option<char>, digits: &'a str, semicolon: bool) -> Option<Self> {
        let are_digits = !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix(hex)));
        (are_digits && matches!(hex, None | Some('x' | 'X'))).then_some(Self::Number {
            hex,
            digits,
            semicolon,
        })
    }

    /// None unless HTML knows `name`, with or without its `;` as given.
    #[must_use]
    pub fn name(name: &'a str, semicolon: bool) -> Option<Self> {
        let written = Self::Name { name, semicolon, text: "" }.printed();
        let text = entity(&written).filter(|_| !name.ends_with(';'))?;
        Some(Self::Name { name, semicolon, text })
    }

    /// What it stands for. A number that is no scalar value gives U+FFFD.
    pub fn characters(self) -> impl Iterator<Item = char> + use<> {
        let (number, text) = match self {
            Self::Number { hex, digits, .. } => {
                let c = u32::from_str_radix(digits, radix(hex)).ok().and_then(char::from_u32);
                (Some(c.unwrap_or(char::REPLACEMENT_CHARACTER)), "")
            }
            Self::Name { text, .. } => (None, text),
        };
        number.into_iter().chain(text.chars())
    }
}

fn radix(hex: Option<char>) -> u32 {
    if hex.is_some() { 16 } else { 10 }
}

fn entity(written: &str) -> Option<&'static str> {
    str::from_utf8(ENTITIES.get(written.as_bytes())?).ok()
}

/// ```abnf
/// reference   = "&#" (1*DIGIT / "x" 1*HEXDIG) [";"] / "&" entity-name ";" / "&" legacy-name
/// entity-name = <a name that HTML lists with ";">
/// legacy-name = <a name that HTML also lists without ";">
/// ```
pub(crate) fn reference(input: &str, extent: Extent) -> Parsed<'_, Reference<'_>> {
    let Some(number) = input.strip_prefix(NUMBER_START) else {
        return if input.starts_with('&') { named(input, extent) } else { miss(input, "") };
    };
    let hex = number.chars().next().filter(|x| matches!(x, 'x' | 'X'));
    let (rest, digits) =
        run(|byte| char::from(byte).is_digit(radix(hex)))(&number[usize::from(hex.is_some())..])?;
    extent.needs_more(rest)?;
    if digits.is_empty() {
        return miss(input, "");
    }
    let semicolon = rest.starts_with(';');
    Ok((&rest[usize::from(semicolon)..], Reference::Number { hex, digits, semicolon }))
}

fn named(input: &str, extent: Extent) -> Parsed<'_, Reference<'_>> {
    static ALL: LazyLock<Vec<&[u8]>> = LazyLock::new(|| sorted_names(|_| true));
    // None of them is a prefix of another, so only the last that sorts before a text can start it.
    static LEGACY: LazyLock<Vec<&[u8]>> = LazyLock::new(|| sorted_names(|name| !name.ends_with(b";")));

    let bytes = input.as_bytes();
    let end =
        1 + bytes[1..].iter().take(ENTITY_MAX_LENGTH).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let found = |end: usize, semicolon: bool| {
        let (written, rest) = input.split_at(end + usize::from(semicolon));
        Some((rest, Reference::Name { name: &input[1..end], semicolon, text: entity(written)? }))
    };
    let not_after = |names: &[&[u8]]| names.partition_point(|&name| name.iter().le(&bytes[..end]));
    match bytes.get(end) {
        Some(b';') if let Some(found) = found(end, true) => return Ok(found),
        None if extent == Extent::Prefix
            && (end == 1 || ALL.get(not_after(&ALL)).is_some_and(|name| name.starts_with(bytes))) =>
        {
            return undecided();
        }
        _ => {}
    }
    let legacy = LEGACY[..not_after(&LEGACY)].last().filter(|name| bytes.starts_with(name));
    legacy.and_then(|name| found(name.len(), false)).map_or_else(|| miss(input, ""), Ok)
}

fn sorted_names(wanted: fn(&[u8]) -> bool) -> Vec<&'static [u8]> {
    let mut names: Vec<&[u8]> = ENTITIES.keys().copied().filter(|name| wanted(name)).collect();
    names.sort_unstable();
    names
}

impl Print for Reference<'_> {
    fn print(&self, out: &mut String) {
        out.push('&');
        let (Self::Number { semicolon, .. } | Self::Name { semicolon, .. }) = *self;
        match *self {
            Self::Number { hex, digits, .. } => {
                out.extend(['#'].into_iter().chain(hex).chain(digits.chars()))
            }
            Self::Name { name, .. } => out.push_str(name),
        }
        out.extend(semicolon.then_some(';'));
    }
}

public_rule!(Reference<'a>, "an HTML character reference", |text| reference(text, Extent::Whole));

/// An escape of a JSON string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonEscape<'a> {
    /// `\n`. Made by [`JsonEscape::short`].
    #[non_exhaustive]
    Short {
        /// What follows the backslash.
        letter: char,
    },
    /// `\u003c`, or a surrogate pair. Made by [`JsonEscape::units`].
    #[non_exhaustive]
    Units {
        /// Four hexadecimal digits, in their case.
        first: &'a str,
        /// Those of the low surrogate, in a pair.
        second: Option<&'a str>,
    },
}

const SHORT_ESCAPES: [(char, char); 8] = [
    ('"', '"'),
    ('\\', '\\'),
    ('/', '/'),
    ('b', '\u{8}'),
    ('f', '\u{C}'),
    ('n', '\n'),
    ('r', '\r'),
    ('t', '\t'),
];

impl<'a> JsonEscape<'a> {
    /// None unless `letter` is one of `"\/bfnrt`.
    #[must_use]
    pub fn short(letter: char) -> Option<Self> {
        SHORT_ESCAPES.iter().any(|short| short.0 == letter).then_some(Self::Short { letter })
    }

    /// None unless each is four hexadecimal digits, and two make a surrogate pair.
    #[must_use]
    pub fn units(first: &'a str, second: Option<&'a str>) -> Option<Self> {
        let is_unit = |digits: &str| digits.len() == 4 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        let escape = Self::Units { first, second };
        let is_pair = |second| is_unit(second) && escape.character().len_utf16() == 2;
        (is_unit(first) && second.is_none_or(is_pair)).then_some(escape)
    }

    /// What it stands for. A lone surrogate gives U+FFFD.
    #[must_use]
    pub fn character(self) -> char {
        let decoded = match self {
            Self::Short { letter } => {
                SHORT_ESCAPES.iter().find(|short| short.0 == letter).map(|short| short.1)
            }
            Self::Units { first, second } => {
                char::decode_utf16([first].into_iter().chain(second).map(code_unit))
                    .next()
                    .and_then(Result::ok)
            }
        };
        decoded.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

fn code_unit(digits: &str) -> u16 {
    u16::from_str_radix(digits, 16).unwrap_or_default()
}

/// ```abnf
/// json-escape = "\" (DQUOTE / "\" / "/" / %s"b" / %s"f" / %s"n" / %s"r" / %s"t")
///             / unit [unit]  ; two if they are a surrogate pair
/// unit        = %s"\u" 4HEXDIG
/// ```
pub(crate) fn json_escape(input: &str, extent: Extent) -> Parsed<'_, JsonEscape<'_>> {
    let digit = || satisfy(|c| c.is_ascii_hexdigit());
    let unit =
        |input| preceded(literal(UNIT_START), recognize((digit(), digit(), digit(), digit()))).parse(input);
    let short = map_opt(preceded(literal("\\"), anychar), JsonEscape::short);
    let high = verify(unit, |digits: &str| (0xD800..0xDC00).contains(&code_unit(digits)));
    let low = |rest| extent.settle(rest, unit(rest));
    let pair = map_opt((high, low), |(high, low)| JsonEscape::units(high, Some(low)));
    let single = unit.map(|first| JsonEscape::Units { first, second: None });
    extent.settle(input, alt((short, pair, single)).parse(input))
}

impl Print for JsonEscape<'_> {
    fn print(&self, out: &mut String) {
        match *self {
            Self::Short { letter } => out.extend(['\\', letter]),
            Self::Units { first, second } => {
                out.extend([first].into_iter().chain(second).flat_map(|digits| [UNIT_START, digits]));
            }
        }
    }
}

/// Writes `c` as one or two units, in lower case.
pub(crate) fn print_json_units(c: char, out: &mut String) {
    for &mut unit in c.encode_utf16(&mut [0; 2]) {
        let digits = [12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 0xF)]);
        JsonEscape::Units { first: str::from_utf8(&digits).unwrap_or_default(), second: None }.print(out);
    }
}

public_rule!(JsonEscape<'a>, "a JSON escape", |text| json_escape(text, Extent::Whole));
