//! Where each rule can start. The markers' patterns come from running their own automaton.

use std::sync::LazyLock;

use super::gaps::{Gaps, is_unknown};
use super::sieve::{Patterns, Sieve, WIDE_WINDOW, WINDOW, wide_bucket};
use crate::grammar::hazard::{BLACK_FLAG, Rules};
use crate::grammar::reading::{Name, Outcome, Readings};
use crate::unicode::{self, OPENERS, TAG_CHARACTERS, class, is_space, symbol};

/// Buckets 0 to 2 hold the readings of a name, by the place of their first unknown byte.
const KNOWN_PLACES: usize = 3;
const ESCAPED_CLOSE_TAG: usize = 3;
const NUMERIC: usize = 4;
const ANGLE_TOKENS: usize = 5;
const CLOSING_TOKENS: usize = 6;
const OTHER_TOKENS: usize = 7;

/// For the encoder.
pub(super) fn hazards(rules: &Rules) -> Sieve {
    let mut patterns = Patterns::default();
    allow_escapes(&mut patterns);
    for name in &rules.names {
        let start = Readings::after_opener('<', name) | Readings::after_opener('[', name);
        allow_readings(&mut patterns, name, |byte| matches!(byte, b'<' | b'['), start);
    }
    OPENERS.iter().filter(|c| !c.is_ascii()).for_each(|&c| patterns.allow_char(0, c));
    patterns.allow_prefix(0, b"<|");

    let mut only_markers: u16 = 0xFF00 | ((1 << KNOWN_PLACES) - 1);
    let mut allow_other = |bucket, prefix: &[u8]| {
        patterns.allow_prefix(bucket, prefix);
        only_markers &= !(1 << wide_bucket(prefix).unwrap_or(bucket));
    };
    for c in TAG_CHARACTERS.step_by(64).chain([BLACK_FLAG]) {
        allow_other(OTHER_TOKENS, &c.encode_utf8(&mut [0; 4]).as_bytes()[..WIDE_WINDOW]);
    }
    for token in rules.tokens.iter() {
        match token.as_bytes() {
            [b'<', b'|', ..] => {}
            token @ [b'<', b'/', ..] => allow_other(CLOSING_TOKENS, token),
            token @ [b'<', ..] => allow_other(ANGLE_TOKENS, token),
            token => allow_other(OTHER_TOKENS, token),
        }
    }
    Sieve::with_gaps(patterns, Gaps::new(only_markers, &rules.names))
}

/// For the decoder: escapes, and the close tag named `name`.
pub(crate) fn body_items(name: Option<&str>) -> Sieve {
    let mut patterns = Patterns::default();
    allow_escapes(&mut patterns);
    let Some(name) = name else { return Sieve::new(patterns) };
    // With spaces, each byte of the tag can stand at its own place or at any later one.
    let tag = format!("/{name}>");
    patterns.allow(0, 0, |byte| byte == b'<');
    for (place, count) in (1..WINDOW).zip(1..=tag.len()) {
        let so_far = &tag.as_bytes()[..count];
        patterns.allow(0, place, |byte| may_be_space(byte) || so_far.contains(&byte.to_ascii_lowercase()));
    }
    patterns.allow_rest(0, tag.len() + 1);
    Sieve::new(patterns)
}

pub(crate) static ESCAPES: LazyLock<Sieve> = LazyLock::new(|| body_items(None));

/// For the bracket form: the names without an opener. No spelling starts with filler.
pub(crate) fn spellings<'a>(names: impl Iterator<Item = &'a Name>) -> Sieve {
    let mut patterns = Patterns::default();
    for name in names {
        let after = |class: &unicode::Class| Readings::bare().step(class, name);
        let starts = |class: &unicode::Class| !symbol::is_filler(class.symbol()) && after(class).in_name();
        let starts_ascii = |byte: u8| byte.is_ascii() && starts(class(byte.into()));
        let start = (0..0x80).filter(|&byte| starts_ascii(byte)).map(|byte| after(class(byte.into())));
        allow_readings(
            &mut patterns,
            name,
            starts_ascii,
            start.fold(Readings::default(), |all, one| all | one),
        );
        unicode::characters(starts).for_each(|c| patterns.allow_char(0, c));
    }
    Sieve::new(patterns)
}

fn may_be_space(byte: u8) -> bool {
    !byte.is_ascii() || is_space(byte.into())
}

fn allow_escapes(patterns: &mut Patterns) {
    patterns.allow_prefix(ESCAPED_CLOSE_TAG, b"&lt;/");
    patterns.allow(ESCAPED_CLOSE_TAG, 4, may_be_space);
    patterns.allow_prefix(NUMERIC, b"&#X0");
}

/// Allows a first byte and then whatever keeps `readings` alive, up to a byte whose meaning depends
/// on those after it.
fn allow_readings(patterns: &mut Patterns, name: &Name, first: impl Fn(u8) -> bool, mut readings: Readings) {
    for bucket in 0..KNOWN_PLACES {
        patterns.allow(bucket, 0, &first);
    }
    for place in 1..=KNOWN_PLACES {
        let decided = readings.outcome(name) != Outcome::Nothing || readings.spells(name);
        let next: [Readings; 128] =
            std::array::from_fn(|byte| readings.step(class(char::from(byte as u8)), name));
        patterns.allow(place - 1, place, |byte| decided || is_unknown(byte));
        patterns.allow_rest(place - 1, place + 1);
        for bucket in place.min(KNOWN_PLACES - 1)..KNOWN_PLACES {
            patterns.allow(bucket, place, |byte| {
                next.get(usize::from(byte)).is_some_and(|next| !next.is_empty())
            });
        }
        readings = next.into_iter().fold(Readings::default(), |all, one| all | one);
    }
}
