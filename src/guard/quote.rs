//! Outside text in our own sentences, which a model or a person reads outside any envelope.

use crate::Visible;
use crate::grammar::trie::BUILT_IN;
use crate::unicode::{class, symbol};

const MAX_CHARS: usize = 80;

/// What is spelled out, beside invisible characters and brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Readable,
    /// Also what looks like ASCII, and in an address all that is not ASCII.
    Exact,
}

/// `text` in double quotes: short, on one line, and without anything that could end the quotation
/// or start a marker or control token.
pub(crate) fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(at, _)| at);
    let mut out = quoted_whole(&text[..end], Spelling::Readable);
    if end < text.len() {
        out.insert(out.len() - 1, '…');
    }
    out
}

/// The same for all of `text`.
pub(super) fn quoted_whole(text: &str, spelling: Spelling) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\<>[]".contains(&byte)) {
        return ["\"", text, "\""].concat();
    }
    let is_address = text.contains('@') || text.contains("://");
    let may_mislead =
        |c: char| !c.is_ascii() && (is_address || class(c).only_symbol() != Some(symbol::FOREIGN));
    let mut out = String::from('"');
    for c in Visible(&text.replace('\\', r"\\")).to_string().chars() {
        let is_bracket = class(c).is_opener() || class(c).is_delimiter() || BUILT_IN.firsts().contains(&c);
        if is_bracket || (spelling == Spelling::Exact && may_mislead(c)) {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }
    out + "\""
}
