//! Other people's ways to write a character: HTML references and JSON escapes.

use std::sync::LazyLock;

use htmlize::{ENTITIES, ENTITY_MAX_LENGTH};
use nom::Parser;
use nom::branch::alt;
use nom::character::streaming::anychar;
use nom::combinator::{map_opt, verify};
use nom::sequence::preceded;

use super::primitive::{Extent, Parsed, literal, miss, run, undecided};

/// The names that HTML also decodes without `;`, sorted. None is a prefix of another.
static LEGACY_NAMES: LazyLock<Vec<(&[u8], &[u8])>> = LazyLock::new(|| {
    let entries = ENTITIES.entries().map(|(&name, &text)| (name, text));
    let mut legacy: Vec<_> = entries.filter(|(name, _)| !name.ends_with(b";")).collect();
    legacy.sort_unstable();
    legacy
});

/// What an HTML character reference stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reference {
    /// U+FFFD if the number is no scalar value.
    Number(char),
    Name(&'static str),
    /// A name without its `;`.
    LegacyName(&'static str),
}

/// `reference = "&" ("#" (1*DIGIT / "x" 1*HEXDIG) [";"] / entity-name ";" / legacy-name)`
pub(crate) fn html_reference(input: &str, extent: Extent) -> Parsed<'_, Reference> {
    let (start, radix) = match input.as_bytes() {
        [b'&', b'#', b'x' | b'X', ..] => (3, 16),
        [b'&', b'#', ..] => (2, 10),
        [b'&', ..] => return named(input, extent),
        _ => return miss(input, ""),
    };
    let (rest, digits) = run(|byte| char::from(byte).is_digit(radix))(&input[start..])?;
    if rest.is_empty() && extent == Extent::Prefix {
        return undecided();
    }
    if digits.is_empty() {
        return miss(input, "");
    }
    let c = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
    Ok((rest.strip_prefix(';').unwrap_or(rest), Reference::Number(c.unwrap_or(char::REPLACEMENT_CHARACTER))))
}

fn named(input: &str, extent: Extent) -> Parsed<'_, Reference> {
    let bytes = input.as_bytes();
    let end =
        1 + bytes[1..].iter().take(ENTITY_MAX_LENGTH).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let text = |bytes| str::from_utf8(bytes).unwrap_or_default();
    match bytes.get(end) {
        None if extent == Extent::Prefix => return undecided(),
        Some(b';') if let Some(found) = ENTITIES.get(&bytes[..=end]) => {
            return Ok((&input[end + 1..], Reference::Name(text(found))));
        }
        _ => {}
    }
    let not_after = &LEGACY_NAMES[..LEGACY_NAMES.partition_point(|(name, _)| name.iter().le(&bytes[..end]))];
    match not_after.last() {
        Some((name, found)) if bytes.starts_with(name) => {
            Ok((&input[name.len()..], Reference::LegacyName(text(found))))
        }
        _ => miss(input, ""),
    }
}

/// `json-escape = "\" (DQUOTE / "\" / "/" / "b" / "f" / "n" / "r" / "t") / unit [unit]`
///
/// A lone surrogate stands for U+FFFD.
pub(crate) fn json_escape(input: &str, extent: Extent) -> Parsed<'_, char> {
    let short = map_opt(preceded(literal("\\"), anychar), |c| match c {
        '"' | '\\' | '/' => Some(c),
        'b' => Some('\u{8}'),
        'f' => Some('\u{C}'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        _ => None,
    });
    let scalar = |units: &[u16]| char::decode_utf16(units.iter().copied()).next()?.ok();
    let high = verify(unit, |unit| (0xD800..0xDC00).contains(unit));
    let pair = map_opt((high, |rest| extent.settle(rest, unit(rest))), |(high, low)| scalar(&[high, low]));
    let single = unit.map(|unit| scalar(&[unit]).unwrap_or(char::REPLACEMENT_CHARACTER));
    extent.settle(input, alt((short, pair, single)).parse(input))
}

/// `unit = "\u" 4HEXDIG`. Streaming.
fn unit(input: &str) -> Parsed<'_, u16> {
    let hex = || map_opt(anychar, |c| c.to_digit(16));
    let (rest, (a, b, c, d)) = preceded(literal("\\u"), (hex(), hex(), hex(), hex())).parse(input)?;
    Ok((rest, (a << 12 | b << 8 | c << 4 | d) as u16))
}
