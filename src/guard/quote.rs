//! Outside text in our own sentences, which a model reads outside any envelope.

use crate::Visible;
use crate::grammar::trie::BUILT_IN;
use crate::unicode::class;

const MAX_CHARS: usize = 80;

/// `text` in double quotes: short, on one line, and without anything that could end the quotation
/// or start a marker or control token.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(MAX_CHARS).collect();
    let mut out = String::from('"');
    for c in Visible(&shown.replace('\\', r"\\")).to_string().chars() {
        if class(c).is_opener() || class(c).is_delimiter() || BUILT_IN.firsts().contains(&c) {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }
    out + if shown.len() < text.len() { "…\"" } else { "\"" }
}
