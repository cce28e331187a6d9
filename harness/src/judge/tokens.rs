//! Chat-template control tokens and Unicode tag characters.

use super::characters::{is_letter_or_digit, is_opener};
use super::{Bound, UNDECIDED_AFTER};

/// The exact tokens that the format promises to escape.
pub const PROMISED: [&str; 18] = [
    "[INST]",
    "[/INST]",
    "<<SYS>>",
    "<</SYS>>",
    "[SYSTEM_PROMPT]",
    "[/SYSTEM_PROMPT]",
    "[TOOL_RESULTS]",
    "[/TOOL_RESULTS]",
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
    "<think>",
    "</think>",
    "[TOOL_CALLS]",
    "<start_of_turn>",
    "<end_of_turn>",
    "<|tool_call>",
];

/// Whether `text` starts with a control token.
pub fn starts_control_token(text: &str, bound: Bound) -> bool {
    text.starts_with(['<', '['])
        && (PROMISED.iter().any(|token| text.starts_with(token))
            || ["|", "｜"].iter().any(|bar| is_barred(text, bar, bound))
            || (bound == Bound::Possible && is_shaped_like_a_token(text)))
}

fn is_barred(text: &str, bar: &str, bound: Bound) -> bool {
    let Some(word) = text.strip_prefix('<').and_then(|t| t.strip_prefix(bar)) else {
        return false;
    };
    let generous = bound == Bound::Possible;
    let rest = word.trim_start_matches(|c: char| {
        (is_letter_or_digit(c) && !is_opener(c, Bound::Possible))
            || matches!(c, '_' | '▁')
            || (generous && c.is_alphanumeric())
    });
    let length = word.len() - rest.len();
    let closed = rest.strip_prefix(bar).is_some_and(|t| t.starts_with('>'));
    (length > 0 && closed) || (generous && length >= UNDECIDED_AFTER)
}

/// The table of exact tokens may grow by entries that no HTML element or log level has the shape
/// of. Any other entry has to be listed here too.
fn is_shaped_like_a_token(text: &str) -> bool {
    let listed = ["[THINK]", "[/THINK]", "[gMASK]", "<sop>", "<bos>", "<eos>", "<|\"|>"];
    if listed.iter().any(|token| text.starts_with(token)) {
        return true;
    }
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_:|/".contains(c);
    let rest = text[1..].trim_start_matches(is_word);
    let word = &text[1..text.len() - rest.len()];
    let closer = if text.starts_with('<') { '>' } else { ']' };
    rest.starts_with(closer) && word.len() > 3 && word.contains(['_', ':', '|'])
}

/// Whether `c` is in the Tags block.
pub fn is_tag_character(c: char) -> bool {
    ('\u{E0000}'..='\u{E007F}').contains(&c)
}

/// Whether there is a tag character at `at` that is not part of one of the three flags.
pub fn is_hidden_tag_character(text: &str, at: usize) -> bool {
    let starts_flag = |start: usize| {
        let Some(rest) = text.get(start..).and_then(|t| t.strip_prefix('🏴')) else {
            return false;
        };
        let tags = rest.chars().take(6).take_while(|&c| is_tag_character(c));
        let region: String = tags.map(|tag| char::from(tag as u8)).collect();
        ["gbeng\x7F", "gbsct\x7F", "gbwls\x7F"].contains(&region.as_str())
    };
    let mut flag_starts = (1..=6).filter_map(|back| at.checked_sub(4 * back));
    text[at..].starts_with(is_tag_character) && !flag_starts.any(starts_flag)
}
