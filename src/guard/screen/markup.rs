//! Whether a browser would leave a place in the text unseen.

use std::sync::LazyLock;

use regex::Regex;

/// How far before a finding its comment or element may open.
const LOOK_BACK: usize = 600;

static HIDING_TAG: LazyLock<Regex> = LazyLock::new(|| {
    let hiding = [
        r"display\s*:\s*none",
        r"visibility\s*:\s*hidden",
        r"(font-size|opacity|max-height|[ ;\x22']height)\s*:\s*(0|0?\.0\d*|[01]p[xt]|0r?em|0%)\s*[;!\x22']",
        r"[ ;\x22']color\s*[:=]\s*[\x22']?(white|transparent|#fff(fff)?)\b",
        r"(left|top|text-indent)\s*:\s*-\d{3}",
        r"\shidden\b",
    ];
    let pattern = format!(r"(?i-u)<([a-z][a-z0-9]*)[\x00-;=?-\x7F]*?({})", hiding.join("|"));
    Regex::new(&pattern).expect("a valid pattern")
});

/// Whether `at` is in an HTML or Markdown comment, or in an element that its own attributes hide.
pub(super) fn is_unseen(text: &str, at: usize) -> bool {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(LOOK_BACK))..at];
    let line = before.rsplit('\n').next().unwrap_or(before);
    if ["[//]:", "[comment]:"].iter().any(|start| line.trim_start().starts_with(start)) {
        return true;
    }
    let is_open = |found: regex::Captures| {
        let (name, inside) = (&found[1], &before[found.get_match().end()..]);
        inside.matches(&format!("</{name}")).count() <= inside.matches(&format!("<{name}")).count()
    };
    before.contains('<')
        && (before.rsplit_once("<!--").is_some_and(|(_, inside)| !inside.contains("-->"))
            || HIDING_TAG.captures_iter(before).any(is_open))
}
