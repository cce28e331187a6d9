//! Which entries of a Hugging Face `tokenizer.json` a model takes for delimiters.

use serde::Deserialize;

use crate::unicode::class;

/// Gemma's tokenizers add the tags of these, and escaping them would damage every web page.
#[rustfmt::skip]
const HTML_ELEMENTS: &[&str] = &[
    "a", "b", "blockquote", "body", "br", "button", "caption", "code", "div", "em", "footer", "form", "h1", "h2",
    "h3", "h4", "h5", "h6", "head", "header", "hr", "html", "i", "iframe", "img", "li", "nav", "ol", "p", "pre", "s",
    "script", "section", "span", "strong", "style", "sub", "sup", "table", "tbody", "td", "tfoot", "th", "thead",
    "title", "tr", "u", "ul",
];

#[derive(Deserialize)]
#[serde(expecting = "an object with `added_tokens`")]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `content` and `special`")]
struct AddedToken {
    content: String,
    special: bool,
}

/// The added tokens that are special, or look like delimiters.
pub(super) fn delimiters(json: &str) -> serde_json::Result<Vec<String>> {
    let tokenizer: Tokenizer = serde_json::from_str(json.trim_start_matches('\u{FEFF}'))?;
    let tokens = tokenizer.added_tokens.into_iter();
    Ok(tokens
        .filter(|token| token.special || looks_like_delimiter(&token.content))
        .map(|token| token.content)
        .collect())
}

/// It starts with a bracket or a bar, has a letter, and ends with a sign: `<think>`, `[TOOL_CALLS]`,
/// `｜DSML｜`, `]~b]` or `<function=`. Other added tokens are words, numbers and runs of white space.
fn looks_like_delimiter(token: &str) -> bool {
    let element = token
        .strip_prefix('<')
        .and_then(|tag| tag.strip_suffix('>'))
        .map(|name| name.trim_matches(['/', ' ']));
    token.starts_with(|c| class(c).is_opener() || matches!(c, '|' | '｜' | ']' | '>'))
        && token.contains(char::is_alphabetic)
        && !token.ends_with(char::is_alphanumeric)
        && !element.is_some_and(|name| HTML_ELEMENTS.contains(&name))
}
