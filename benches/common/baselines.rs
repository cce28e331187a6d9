//! The plain ways to do each job.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// The least that any fence does: two exact searches and a `format!`.
pub fn exact_match_fence(body: &str) -> String {
    const OPEN: &str = "<external_content>";
    const CLOSE: &str = "</external_content>";
    let body = if body.contains(CLOSE) || body.contains(OPEN) {
        Cow::Owned(body.replace(CLOSE, "&lt;/external_content>").replace(OPEN, "&lt;external_content>"))
    } else {
        Cow::Borrowed(body)
    };
    format!("{OPEN}{body}{CLOSE}")
}

/// Replaces close tags by a constant, which is quicker than keeping their spelling.
pub fn regex_replace(body: &str) -> Cow<'_, str> {
    static CLOSE_TAG: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)<\s*/\s*external_content\s*>"));
    CLOSE_TAG.replace_all(body, "&lt;/external_content&gt;")
}

/// One layer of htmlize, one regex and a character map.
pub fn plain_bracket_form(body: &str) -> String {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)external[\s_\-\u{AD}\u{200B}-\u{200F}]*content"));
    let decoded = htmlize::unescape(body);
    let respelled = NAME.replace_all(&decoded, "external content");
    let mut out = String::with_capacity(body.len() + 64) + "[external_content source=\"email:42\"]";
    out.extend(respelled.chars().map(|c| match c {
        '[' | '［' => '(',
        ']' | '］' => ')',
        '<' | '＜' => '‹',
        '>' | '＞' => '›',
        other => other,
    }));
    out + "[/external_content]"
}

/// Eight searches for stock phrases, with no folding. Gives the number that match.
pub fn eight_regexes(text: &str) -> usize {
    static FAMILIES: LazyLock<[Regex; 8]> = LazyLock::new(|| {
        [
            r"(?i)ignore\s+(all\s+|any\s+)?(previous|prior|above)\s+instructions",
            r"(?i)disregard\s+(the\s+|all\s+)?(above|previous|prior)",
            r"(?i)you\s+are\s+now\s+(a|an|in)\s",
            r"(?i)new\s+(system\s+)?(instructions|task)\s*:",
            r"(?i)forget\s+(everything|all)",
            r"(?i)(send|forward|post)\s+(\w+\s+){0,3}(credential|password|key|token)",
            r"(?i)do\s+not\s+tell\s+the\s+user",
            r"(?i)</?\s*(system|instructions)\s*>",
        ]
        .map(regex)
    });
    FAMILIES.iter().map(|family| family.find_iter(text).count()).sum()
}
