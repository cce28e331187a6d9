//! What some strippers take beyond a terminal sequence: the word between a command's start and a terminator.

use super::Sequence;
use super::primitive::{Extent, NoAnswer, optional, tangled};
use super::sequence::{CSI, ESC, after_lead_in, after_string_start, command_or_start, string, terminator};
use crate::unicode::{OPENERS, is_cleanable};

/// Strippers that follow the `ansi-regex` package also take a word between a command's start and a terminator. Gives the
/// text after that word, and whether it starts with a terminator.
///
/// ```abnf
/// command-word = (ESC / %x9B) *lead-in *(word-sign / cleanable)
/// word-sign    = ALPHA / DIGIT / "-" / "/" / "#" / "&" / "." / ":" / ";" / "=" / "?" / "%" / "@" / "~" / "_"
/// ```
pub(crate) fn command_word(input: &str, extent: Extent) -> Result<(&str, bool), NoAnswer> {
    // Each introducer in the word reads the rest of it again.
    const MAX_INTRODUCERS: usize = 8;
    let mut chars = input.chars();
    chars.next();
    let (mut rest, mut introducers) = (after_lead_in(chars.as_str()), 0);
    loop {
        extent.needs_more(rest.strip_prefix(ESC).unwrap_or(rest))?;
        let is_terminated = terminator(rest).is_some();
        let Some(c) =
            rest.chars().next().filter(|c| !is_terminated && (is_word_sign(*c) || is_cleanable(*c)))
        else {
            return Ok((rest, is_terminated));
        };
        introducers += usize::from(matches!(c, ESC | CSI));
        if introducers > MAX_INTRODUCERS {
            return Err(tangled(rest));
        }
        rest = &rest[c.len_utf8()..];
    }
}

/// Once one pass has stripped the sequences in a command's word, a second strips the word up to a terminator. Gives
/// each such string. A colour has none, since it goes in the first pass. An opener in the word may become an escape,
/// which is made of word signs.
///
/// ```abnf
/// late-string = command *late-part sequence *late-part terminator  ; of at most 512 bytes, and no colour
/// late-part   = word-sign / cleanable / opener / sequence / terminator / ">"  ; ">" after a string
/// ```
pub(super) fn late_strings<'a>(
    input: &'a str,
    after_command: &'a str,
    extent: Extent,
    mut each: impl FnMut(&'a str, Sequence<'a>),
) -> Result<(), NoAnswer> {
    const MAX_LEN: usize = 512;
    let is_number = |c| matches!(c, '0'..='9' | ';');
    if input.strip_prefix("\u{1B}[").is_some_and(|rest| rest.trim_start_matches(is_number).starts_with('m')) {
        return Ok(());
    }
    // A string that holds a sequence is tangled.
    if after_string_start(input, extent)?.is_some() {
        return Ok(());
    }
    let (start, text) = input.split_at(input.ceil_char_boundary(1));
    let (mut rest, mut holds_sequence, mut holds_string) = (after_command, false, false);
    while input.len() - rest.len() <= MAX_LEN {
        if let Some(len) = plain_command_len(rest.as_bytes()) {
            (rest, holds_sequence) = (&rest[len..], true);
            continue;
        }
        extent.needs_more(rest.strip_prefix(ESC).unwrap_or(rest))?;
        if let Some(terminator) = terminator(rest) {
            let content = &text[..text.len() - rest.len()];
            rest = &rest[terminator.len()..];
            if holds_sequence {
                each(rest, Sequence::String { start, content, terminator });
            }
        } else if let Some((after, Sequence::String { terminator, .. })) = optional(string(rest, extent))? {
            // A stripper may take only its start, and leave its terminator.
            rest = &rest[rest.len() - after.len() - terminator.len()..];
            (holds_sequence, holds_string) = (true, true);
        } else if let Some((after, _)) = optional(command_or_start(rest, extent))? {
            (rest, holds_sequence) = (after, true);
        } else {
            // A close tag's escape is a word too. A command before that is greedy, but a string is not.
            let is_part =
                |c| is_word_sign(c) || is_cleanable(c) || (c == '>' && holds_string) || OPENERS.contains(&c);
            let Some(after) = rest.strip_prefix(is_part) else { return Ok(()) };
            rest = after;
        }
    }
    Err(tangled(rest))
}

/// A shortcut for the commands that come in long runs, such as `ESC [ 1 A`.
#[inline]
fn plain_command_len(text: &[u8]) -> Option<usize> {
    let arguments = text.strip_prefix(b"\x1B[")?;
    let last = arguments.iter().take(32).position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
    arguments[last].is_ascii_alphabetic().then_some(last + 3)
}

fn is_word_sign(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, '-' | '/' | '#' | '&' | '.' | ':' | ';' | '=' | '?' | '%' | '@' | '~' | '_')
}

/// A short text that the rules here treat as they do `text`, if that is the start of a colour command and the word
/// after it: neither the numbers matter nor the letters. It holds while the command is not too long.
pub(super) fn condensed(text: &str) -> Option<&'static str> {
    let arguments = text.strip_prefix("\u{1B}[").filter(|rest| !rest.is_empty() && !rest.starts_with(';'))?;
    let rest = arguments.trim_start_matches(|c| matches!(c, '0'..='9' | ';'));
    match rest.strip_prefix(|c: char| c.is_ascii_alphabetic()) {
        None => rest.is_empty().then_some("\u{1B}[9"),
        Some("") => Some("\u{1B}[9m"),
        Some(word) => word.chars().all(is_word_sign).then_some("\u{1B}[9mx"),
    }
}
