//! URLs with no markup around them, which GFM makes links of.

use std::borrow::Cow;
use std::ops::Range;

use super::ahead::{Ahead, Seen, has_any};
use super::target::{Use, Voucher, is_on_site};

/// What GFM leaves out at the end of a link.
const TRAILING: [char; 12] = ['?', '!', '.', ',', ':', ';', '*', '_', '~', '\'', '"', ')'];

/// How a bare URL starts.
pub(super) struct Start {
    /// The `:` of its scheme, or the `.` of `www.`, as written.
    pub sign: Range<usize>,
    pub len: usize,
    is_www: bool,
}

/// A quick test of the third byte, which most words fail.
pub(super) fn may_start(ahead: &Ahead) -> Seen<bool> {
    Ok(matches!(ahead.byte(2)?.to_ascii_lowercase(), b't' | b'p' | b'w' | b'x' | b'&' | b'#' | b'0'..=b'9'))
}

/// Some renderers look for URLs in decoded text, so the start is read through escapes and references.
pub(super) fn start(ahead: &Ahead) -> Seen<Option<Start>> {
    if ahead.has(0, "https://")? {
        return Ok(Some(Start { sign: 5..6, len: 8, is_www: false }));
    }
    'patterns: for pattern in ["https://", "http://", "www.", "ftp://"] {
        let (mut len, mut sign) = (0, 0..0);
        for wanted in pattern.bytes() {
            let (byte, end) = decoded(ahead, len)?;
            if byte.to_ascii_lowercase() != wanted {
                continue 'patterns;
            }
            if matches!(wanted, b':' | b'.') {
                sign = len..end;
            }
            len = end;
        }
        return Ok(Some(Start { sign, len, is_www: pattern == "www." }));
    }
    Ok(None)
}

/// The first byte of the character that is written at `at`, and where its spelling ends.
fn decoded(ahead: &Ahead, at: usize) -> Seen<(u8, usize)> {
    match ahead.byte(at)? {
        b'\\' if ahead.byte(at + 1)?.is_ascii_punctuation() => Ok((ahead.byte(at + 1)?, at + 2)),
        b'&' => match ahead.skip(at + 1, |byte| byte.is_ascii_alphanumeric() || byte == b'#')? {
            (end, b';') => Ok((htmlize::unescape(ahead.text(at..end + 1)).as_bytes()[0], end + 1)),
            _ => Ok((b'&', at + 1)),
        },
        byte => Ok((byte, at + 1)),
    }
}

impl Start {
    /// The most that a renderer takes for the link.
    pub fn word<'a>(&self, ahead: &Ahead<'a>) -> Seen<&'a str> {
        Ok(ahead.text(0..ahead.find(self.len, b" \t<")?.0))
    }

    /// Whether `word` may stay, wherever in it a renderer ends the link.
    pub fn may_stay(&self, voucher: &dyn Voucher, word: &str) -> bool {
        let rest = &word[self.len..];
        let full = |len: usize| match self.is_www {
            true => Cow::Owned(["http://", &word[..len]].concat()),
            false => Cow::Borrowed(&word[..len]),
        };
        let url = trimmed(rest);
        let authority = &url[..url.bytes().position(|byte| byte == b'/').unwrap_or(url.len())];
        // A link that ends before one of these has the host before it, and any other has no host at all.
        let cut = authority.bytes().position(|byte| matches!(byte, b'[' | b']' | b'>' | b'|'));
        let host = cut.map_or(authority, |cut| trimmed(&authority[..cut]));
        url.is_empty()
            || (!has_any(authority, b"@") && is_on_site(voucher, &full(self.len + host.len())))
            || voucher.has_url(&full(self.len + url.len()), Use::Link)
    }

    /// How much of `word` is surely part of its link, so that no other starts there. `before` is the byte before it.
    pub fn sure_len(&self, word: &str, before: u8) -> usize {
        let is_linked = match before {
            b'(' | b'*' | b' ' | b'\t' | b'\n' => word.starts_with("http") || word.starts_with("www."),
            _ => matches!(before, b'[' | b'"' | b'\'') && word.starts_with("http"),
        };
        let bytes = word.as_bytes();
        let goes_on = |at: &usize| match bytes[*at] {
            b'/' | b':' | b'=' | b'&' | b'%' | b'#' | b'+' | b'-' => true,
            b'.' | b'_' | b'?' | b',' => bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
            byte => byte.is_ascii_alphanumeric(),
        };
        // The `www.` of `https://www.` is never the start of another link.
        let least = if word[self.len..].starts_with("www.") { self.len + 1 } else { 1 };
        let len = (0..bytes.len()).take_while(goes_on).count();
        let has_path =
            len > self.len && word[self.len..len].split_once('/').is_some_and(|(host, _)| host.contains('.'));
        if is_linked && has_path { len } else { least }
    }

    /// The dots between the labels of its host, by which some programs know a link that has no scheme.
    pub fn dots(&self, word: &str) -> impl Iterator<Item = Range<usize>> {
        let host = word[self.len..].split(|c: char| !c.is_alphanumeric() && c != '.' && c != '-').next();
        let dots = host.unwrap_or_default().trim_end_matches('.').match_indices('.');
        dots.map(|(at, _)| self.len + at..self.len + at + 1)
    }
}

/// Without the punctuation of the sentence. A `)` that has its `(` is not that.
pub(super) fn trimmed(url: &str) -> &str {
    let mut len = url.trim_end_matches(TRAILING).len();
    if !url[len..].contains(')') {
        return &url[..len];
    }
    let open = url.matches('(').count().saturating_sub(url[..len].matches(')').count());
    if let Some((at, _)) = url[len..].match_indices(')').take(open).last() {
        len += at + 1;
    }
    &url[..len]
}
