//! HTML character references, by html5ever's tables.

use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};

/// The characters that a reference at the start of `text` stands for, and its length.
///
/// HTML has other characters stand in for NUL and the C1 controls; a `naive` reader does not.
pub(super) fn html(text: &str, naive: bool) -> Option<(String, usize)> {
    let rest = text.strip_prefix('&')?;
    let (decoded, rest) = match rest.strip_prefix('#') {
        Some(number) => numeric(number, naive)?,
        None => named(rest)?,
    };
    Some((decoded, text.len() - rest.len()))
}

fn numeric(text: &str, naive: bool) -> Option<(String, &str)> {
    let (radix, text) = text.strip_prefix(['x', 'X']).map_or((10, text), |t| (16, t));
    let rest = text.trim_start_matches(|c: char| c.is_digit(radix));
    let digits = &text[..text.len() - rest.len()];
    let decoded = match u32::from_str_radix(digits, radix) {
        _ if digits.is_empty() => return None,
        Ok(code) if naive => char::from_u32(code),
        Ok(code @ 0x80..=0x9F) => C1_REPLACEMENTS[code as usize - 0x80].or(char::from_u32(code)),
        Ok(code @ 1..) => char::from_u32(code),
        _ => None,
    };
    let decoded = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((decoded.into(), rest.strip_prefix(';').unwrap_or(rest)))
}

/// The table holds every prefix of a name too, with a code point of zero.
fn named(text: &str) -> Option<(String, &str)> {
    let (end, &(first, second)) = (1..=text.len())
        .map_while(|end| Some((end, NAMED_ENTITIES.get(text.get(..end)?)?)))
        .filter(|(_, (first, _))| *first != 0)
        .last()?;
    let codes = [first, second].into_iter().filter(|&code| code != 0);
    Some((codes.filter_map(char::from_u32).collect(), &text[end..]))
}

/// Whether more text could make all of `text` part of one reference.
pub(super) fn is_unfinished(text: &str) -> bool {
    let Some(name) = text.strip_prefix('&') else { return false };
    match name.strip_prefix('#') {
        Some(number) => {
            let (radix, digits) = number.strip_prefix(['x', 'X']).map_or((10, number), |rest| (16, rest));
            digits.chars().all(|c| c.is_digit(radix))
        }
        None => name.is_empty() || (!name.ends_with(';') && NAMED_ENTITIES.contains_key(name)),
    }
}
