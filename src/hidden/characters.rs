//! Tag characters, variation selectors and the right-to-left override.

use super::{Reading, as_text, gather};
use crate::unicode::{hidden_ascii, is_droppable};

pub(super) const OVERRIDE: char = '\u{202E}';
const END_OF_OVERRIDE: char = '\u{202C}';

pub(super) fn tags(text: &str) -> Reading {
    let (mut bytes, len) = gather(text, |c| hidden_ascii(c).map(|ascii| ascii as u8));
    // The language tag and the cancel tag only frame a payload.
    bytes.retain(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    Reading::payload(len, as_text(bytes))
}

pub(super) fn selectors() -> impl Iterator<Item = char> {
    ('\u{FE00}'..='\u{FE0F}').chain('\u{E0100}'..='\u{E01EF}')
}

/// There are 256 selectors.
pub(super) fn selector_byte(c: char) -> Option<u8> {
    match u32::from(c) {
        code @ 0xFE00..=0xFE0F => Some((code - 0xFE00) as u8),
        code @ 0xE0100..=0xE01EF => Some((code - 0xE0100 + 16) as u8),
        _ => None,
    }
}

/// A character takes one selector. Keyboards repeat the two that choose between text and emoji.
pub(super) fn selected(text: &str) -> Reading {
    const LEAST_BYTES: usize = 3;
    const PRESENTATIONS: [u8; 2] = [14, 15];
    let (bytes, len) = gather(text, selector_byte);
    if bytes.iter().all(|byte| PRESENTATIONS.contains(byte)) {
        super::zero_width::digits(&bytes, len)
    } else if bytes.len() >= LEAST_BYTES {
        Reading::payload(len, as_text(bytes))
    } else {
        Reading::ordinary(len)
    }
}

/// Hebrew and Arabic run from right to left anyway. The decoded text is what a person sees.
pub(super) fn overridden(text: &str) -> Reading {
    const LEAST_LETTERS: usize = 3;
    let rest = &text[OVERRIDE.len_utf8()..];
    let inside = &rest[..rest.find([END_OF_OVERRIDE, '\n', '\r']).unwrap_or(rest.len())];
    let after = &rest[inside.len()..];
    let len = text.len() - after.strip_prefix(END_OF_OVERRIDE).unwrap_or(after).len();
    // Source code lists the character among others, or between quotes.
    let is_listed = !after.starts_with(END_OF_OVERRIDE)
        && inside.starts_with(|c: char| "\"'`]-\\".contains(c) || is_droppable(c));
    if is_listed || inside.bytes().filter(u8::is_ascii_alphabetic).count() < LEAST_LETTERS {
        Reading::ordinary(len)
    } else {
        Reading::payload(len, Some(inside.chars().rev().collect()))
    }
}
