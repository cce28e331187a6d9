//! Step 1 of the bracket form: leave nothing for a client to decode.

use std::borrow::Cow;

use crate::grammar::flag::{BLACK_FLAG, flag};
use crate::grammar::primitive::Extent;
use crate::grammar::reference::{Reference, reference};
use crate::scan::{Rewrite, char_at};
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
            && let Ok((rest, _)) = flag(&text[before.len()..])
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
        let Ok((rest, reference)) = reference(&text[at..], Extent::Whole) else { continue };
        let span = at..text.len() - rest.len();
        let is_remapped = |c| matches!(c, '\0' | '\u{80}'..='\u{9F}');
        match reference {
            // These cannot become a bracket, and `?a=1&copy=2` is a URL.
            Reference::Name { semicolon: false, text, .. }
                if !matches!(text, "<" | ">" | "&" | "\"" | "«") => {}
            // HTML maps these numbers to other characters.
            _ if reference.characters().any(is_remapped) => {
                rewrite.replace(span.clone()).push_str(&htmlize::unescape(&text[span]));
            }
            _ => rewrite.replace(span).extend(reference.characters()),
        }
    }
    rewrite.finish()
}
