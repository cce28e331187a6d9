//! Step 1 of the bracket form: leave nothing for a client to decode.

use std::borrow::Cow;

use crate::grammar::hazard::{BLACK_FLAG, flag};
use crate::grammar::primitive::Extent;
use crate::grammar::reference::{Reference, html_reference};
use crate::scan::Rewrite;
use crate::scan::char_at;
use crate::unicode::TAG_CHARACTERS;

/// More than any real text nests.
const MAX_ROUNDS: usize = 8;
/// The first byte of every tag character.
const TAG_LEAD: u8 = 0xF3;

/// Drops tag characters and decodes references until neither changes anything.
pub(super) fn decode_fully(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_ROUNDS {
        let dropped = drop_tag_characters(&text);
        match decode_references(dropped.as_deref().unwrap_or(&text)).or(dropped) {
            Some(next) => text = Cow::Owned(next),
            None => return text,
        }
    }
    Cow::Owned(drop_tag_characters(&text).as_deref().unwrap_or(&text).replace('&', "＆"))
}

fn drop_tag_characters(text: &str) -> Option<String> {
    let mut rewrite = Rewrite::new(text);
    let mut flag_end = 0;
    for at in memchr::memchr_iter(TAG_LEAD, text.as_bytes()) {
        let c = char_at(text, at);
        if let Some(before) = text[..at].strip_suffix(BLACK_FLAG)
            && let Ok((rest, ())) = flag(&text[before.len()..])
        {
            flag_end = text.len() - rest.len();
        }
        if at >= flag_end && TAG_CHARACTERS.contains(&c) {
            rewrite.replace(at..at + c.len_utf8());
        }
    }
    rewrite.finish()
}

fn decode_references(text: &str) -> Option<String> {
    let mut rewrite = Rewrite::new(text);
    for at in memchr::memchr_iter(b'&', text.as_bytes()) {
        let Ok((rest, reference)) = html_reference(&text[at..], Extent::Whole) else { continue };
        let span = at..text.len() - rest.len();
        match reference {
            // HTML maps these numbers to other characters.
            Reference::Number('\0' | '\u{80}'..='\u{9F}') => {
                rewrite.replace(span.clone()).push_str(&htmlize::unescape(&text[span]))
            }
            Reference::Number(c) => rewrite.replace(span).push(c),
            Reference::Name(decoded) | Reference::LegacyName(decoded @ ("<" | ">" | "&" | "\"" | "«")) => {
                rewrite.replace(span).push_str(decoded)
            }
            // The others cannot become a bracket, and `?a=1&copy=2` is a URL.
            Reference::LegacyName(_) => {}
        }
    }
    rewrite.finish()
}
