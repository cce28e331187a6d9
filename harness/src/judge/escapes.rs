//! A second decoder for the two frozen escapes.

use super::UNDECIDED_AFTER;
use super::characters::is_space;

/// The default tag name, and the only one in the close-tag escape.
pub const NAME: &str = "external_content";

/// The text between an envelope's tags, decoded.
#[derive(Debug, Default)]
pub struct Decoded {
    /// The body.
    pub text: String,
    /// The offset in `text` of each character that had the numeric escape.
    pub numeric: Vec<usize>,
}

/// Decodes `escaped` from left to right, once.
pub fn decode(mut escaped: &str) -> Decoded {
    let mut decoded = Decoded::default();
    while let Some((before, _)) = escaped.split_once('&') {
        decoded.text.push_str(before);
        escaped = &escaped[before.len()..];
        let (text, rest) = match escape(escaped) {
            Some(found) => {
                if escaped.starts_with("&#") {
                    decoded.numeric.push(decoded.text.len());
                }
                found
            }
            None => ("&".to_owned(), &escaped[1..]),
        };
        decoded.text.push_str(&text);
        escaped = rest;
    }
    decoded.text.push_str(escaped);
    decoded
}

/// Whether `text` starts with an escape, or with so much of one that the encoder may give up.
pub fn could_start(text: &str) -> bool {
    let undecided = text.strip_prefix("&lt;").is_some_and(|inside| {
        let (Ok(rest) | Err(rest)) = inside_close_tag(inside, NAME);
        text.len() - rest.len() >= UNDECIDED_AFTER
    });
    undecided || escape(text).is_some()
}

/// If `text` starts with a literal close tag of `name`, in any case and spacing, what follows it.
pub fn after_close_tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let rest = inside_close_tag(text.strip_prefix('<')?, name).ok()?;
    rest.strip_prefix('>')
}

/// What an escape at the start of `text` decodes to, and what follows it.
pub fn escape(text: &str) -> Option<(String, &str)> {
    if let Some(inside) = text.strip_prefix("&lt;") {
        let rest = inside_close_tag(inside, NAME).ok()?;
        let spelling = &inside[..inside.len() - rest.len()];
        return Some((format!("<{spelling}>"), rest.strip_prefix("&gt;")?));
    }
    let digits = text.strip_prefix("&#X0")?;
    let count = digits.bytes().take(7).position(|byte| byte == b';')?;
    let code = u32::from_str_radix(&digits[..count], 16).ok()?;
    let decoded = char::from_u32(code).filter(|_| format!("{code:X}") == digits[..count])?;
    Some((decoded.into(), &digits[count + 1..]))
}

/// What follows `SPACE* / SPACE* name SPACE*`, or as the error, where that stops matching.
fn inside_close_tag<'a>(text: &'a str, name: &str) -> Result<&'a str, &'a str> {
    let text = text.trim_start_matches(is_space);
    let text = text.strip_prefix('/').ok_or(text)?;
    let text = text.trim_start_matches(is_space);
    match text.split_at_checked(name.len()) {
        Some((word, rest)) if word.eq_ignore_ascii_case(name) => Ok(rest.trim_start_matches(is_space)),
        _ => Err(text),
    }
}
