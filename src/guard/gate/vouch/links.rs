//! Finding links and mail addresses in text.

use linkify::{LinkFinder, LinkKind};

use super::super::names::is_one_of;

/// The finder is quadratic in a word. A longer one with a dot in it counts as one link.
const MAX_WORD_BYTES: usize = 2048;

/// The URLs and mail addresses of `text`.
pub(in crate::guard) fn links(text: &str) -> Vec<&str> {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    let (mut found, mut done) = (Vec::new(), 0);
    let ends_word = |c: char| c.is_whitespace() || matches!(c, '"' | '<' | '>');
    for at in memchr::memchr3_iter(b'.', b':', b'@', text.as_bytes()) {
        // Punctuation before a space is the most common by far, and starts nothing.
        if at < done || text[at + 1..].chars().next().is_none_or(ends_word) {
            continue;
        }
        let start = done + text[done..at].trim_end_matches(|c| !ends_word(c)).len();
        done = text[at..].find(ends_word).map_or(text.len(), |len| at + len);
        let word = &text[start..done];
        if word.len() > MAX_WORD_BYTES {
            found.extend(Some(word).filter(|word| word.contains('.') || word.contains("://")));
            continue;
        }
        for span in finder.spans(word) {
            match span.kind() {
                Some(LinkKind::Url) if !is_link(span.as_str()) => {}
                // A browser opens more than the finder takes, such as a host with `_` in it.
                None if span.as_str().contains("://")
                    || has_host_first(span.as_str().trim_start_matches(|c| c != '/')) =>
                {
                    found.push(word)
                }
                None => {}
                Some(_) => found.push(span.as_str()),
            }
        }
    }
    found
}

/// `notes.md` is shaped like a host too.
fn is_link(found: &str) -> bool {
    let host = found.split(':').next().unwrap_or_default();
    is_surely_link(found) || host.rsplit('.').next().is_some_and(|end| is_one_of(end, &["com", "net", "org"]))
}

fn is_surely_link(found: &str) -> bool {
    found.contains(['/', '?']) || found.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www."))
}

/// `//host.tld`, which takes its scheme from the page.
fn has_host_first(word: &str) -> bool {
    word.strip_prefix("//").and_then(|rest| rest.split('/').next()).is_some_and(|host| host.contains('.'))
}

/// Whether a tool that takes a URL could take `value` for one.
pub(in crate::guard) fn is_url(value: &str, is_under_path_key: bool) -> bool {
    // URL parsers drop tabs and line breaks, and take backslashes for slashes.
    let chars = value.trim_start_matches(|c: char| c <= ' ' || c.is_whitespace()).chars();
    let first_word =
        chars.filter(|c| !c.is_ascii_control()).take_while(|&c| c != ' ').take(MAX_WORD_BYTES / 4);
    let word = String::from_iter(first_word.map(|c| if c == '\\' { '/' } else { c }));
    let has_web_scheme = word.split_once(':').is_some_and(|(scheme, rest)| {
        is_one_of(scheme, &["http", "https", "ftp", "ws", "wss"]) && !rest.is_empty()
    });
    let starts_with_link = || {
        let first = links(&word).into_iter().next();
        first.is_some_and(|link| word.starts_with(link) && is_surely_link(link))
    };
    word.contains("://")
        || has_web_scheme
        || has_host_first(&word)
        || (!is_under_path_key && starts_with_link())
}
