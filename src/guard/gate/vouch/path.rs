//! Paths, judged by their text alone.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use wildmatch::WildMatch;

use crate::unicode::is_droppable;

/// More than any chain of servers decodes.
const MAX_DECODINGS: usize = 4;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// `value`, and what each round of percent-decoding makes of it.
pub(super) fn decodings(value: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let decode = |text: &Cow<str>| match percent_decode_str(text).decode_utf8_lossy() {
        Cow::Owned(decoded) => Some(decoded.into()),
        Cow::Borrowed(_) => None,
    };
    std::iter::successors(Some(value.into()), decode).take(1 + MAX_DECODINGS)
}

/// Whether a path or URL has a segment that some program reads as `..`.
pub(in crate::guard) fn climbs(value: &str) -> bool {
    let is_up = |segment: &str| {
        // URL parsers drop tabs and line breaks, servlets cut at `;`, and Windows drops trailing spaces.
        let name = segment.split(['?', '#', ';', '\0']).next().unwrap_or_default();
        name.chars().filter(|&c| !c.is_ascii_control() && c != ' ').eq(['.'; 2])
    };
    decodings(value).any(|text| text.split(SEPARATORS).any(is_up))
}

/// What a file system that ignores case could take a part of a path for. macOS also ignores some invisible
/// characters, and Windows a stream's name and trailing dots and spaces.
fn folded(part: &str) -> String {
    let name = part.split(':').next().unwrap_or_default();
    let letters =
        name.nfkd().filter(|&c| !is_droppable(c)).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    String::from_iter(letters).trim_end_matches(['.', ' ']).into()
}

/// The paths under some roots, less those with a part that an exception matches.
#[derive(Clone, Debug, Default)]
pub(super) struct Subtrees {
    /// With no separator at the end.
    roots: Vec<String>,
    exceptions: Vec<WildMatch>,
}

impl Subtrees {
    /// The error is the entry that cannot be used, and why.
    pub fn new<'a>(roots: &'a [String], exceptions: &'a [String]) -> Result<Self, (&'a str, &'static str)> {
        let is_absolute =
            |root: &str| matches!(root.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
        if let Some(root) = roots.iter().find(|root| !is_absolute(root) || climbs(root)) {
            return Err((root, "is not an absolute path without `..`"));
        }
        for exception in exceptions {
            if roots.is_empty() {
                return Err((exception, "is an exception, but there is no `under`"));
            }
            if exception.contains(['/', '\\', ':', '[', '{', '|', ',']) || folded(exception).is_empty() {
                return Err((exception, "is not one part of a path; the wildcards are * and ?"));
            }
        }
        Ok(Self {
            roots: roots.iter().map(|root| root.trim_end_matches(SEPARATORS).into()).collect(),
            exceptions: exceptions.iter().map(|exception| WildMatch::new(&folded(exception))).collect(),
        })
    }

    pub fn contains(&self, value: &str) -> bool {
        self.roots.iter().any(|root| {
            let Some(below) = value.strip_prefix(root) else { return false };
            // On Unix, a backslash is part of a name.
            let is_unix = root.is_empty() || root.starts_with('/');
            let is_inside = below.starts_with(|c| c == '/' || (c == '\\' && !is_unix)) || below.is_empty();
            is_inside
                && !value.is_empty()
                && !below.contains(char::is_control)
                && !climbs(below)
                && !self.excepts(below)
        })
    }

    fn excepts(&self, below: &str) -> bool {
        let is_excepted = |part: &str| self.exceptions.iter().any(|exception| may_name(part, exception));
        !self.exceptions.is_empty() && decodings(below).any(|path| path.split(SEPARATORS).any(is_excepted))
    }
}

/// Whether some tool could take `part` for a name that `exception` matches. It may expand a wildcard into that name.
fn may_name(part: &str, exception: &WildMatch) -> bool {
    // Windows knows `.git` also as `GIT~1`.
    let is_short_name = part.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if part.contains(['*', '?', '{', '}']) || is_short_name || exception.matches(&folded(part)) {
        return true;
    }
    // Web projects have names such as `[id].tsx`, so one pair of brackets is read as the one character that it expands to.
    let Some((before, rest)) = part.split_once('[') else { return false };
    let Some((_, after)) = rest.split_once(']') else { return false };
    let mut characters = exception.pattern_chars().iter().chain(&['x']);
    after.contains(['[', ']'])
        || characters.any(|c| exception.matches(&folded(&format!("{before}{c}{after}"))))
}
