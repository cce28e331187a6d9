//! Terminal escape sequences, which hosts strip from a tool's output.
//!
//! Strippers disagree on where a sequence ends. These rules take in what ECMA-48 says and what the common
//! regular expressions do, and a command may be cut anywhere. Where even that is not enough, as when one
//! sequence stands inside another and a second pass would strip more, the answer is [`tangled`].

use super::primitive::{Extent, NoAnswer, Parsed, miss, optional, tangled};
use super::{Print, public_rule};
use crate::unicode::{is_cleanable, is_droppable};

pub(crate) const ESC: char = '\u{1B}';
/// `ESC [` as one character.
pub(crate) const CSI: char = '\u{9B}';
/// `ESC ]` as one character.
const OSC: char = '\u{9D}';
const BELL: &str = "\u{7}";
const TERMINATORS: [&str; 3] = [BELL, "\u{1B}\\", "\u{9C}"];
/// Three times the longest colour command.
const MAX_COMMAND: usize = 128;

/// A terminal escape sequence. It stands for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence<'a> {
    /// Such as `ESC [ 0 m`, or the start of one. Made by [`Sequence::command`].
    #[non_exhaustive]
    Command {
        /// ESC or U+009B.
        introducer: char,
        /// Its parameters and its final character.
        arguments: &'a str,
    },
    /// Such as a window title or a hyperlink. Made by [`Sequence::string`].
    #[non_exhaustive]
    String {
        /// Such as `ESC ]`.
        start: &'a str,
        /// What it carries.
        content: &'a str,
        /// BEL, `ESC \` or U+009C.
        terminator: &'a str,
    },
}

impl<'a> Sequence<'a> {
    /// None unless `arguments` are all or the start of what follows `introducer` in a command.
    #[must_use]
    pub fn command(introducer: char, arguments: &'a str) -> Option<Self> {
        Some(Self::Command { introducer, arguments }).filter(|node| node.is_read_by(command))
    }

    /// None unless the three make a string.
    #[must_use]
    pub fn string(start: &'a str, content: &'a str, terminator: &'a str) -> Option<Self> {
        Some(Self::String { start, content, terminator }).filter(|node| node.is_read_by(string))
    }

    fn is_read_by(&self, rule: fn(&str, Extent) -> Parsed<'_, Sequence<'_>>) -> bool {
        rule(&self.printed(), Extent::Whole).is_ok_and(|(_, read)| read == *self)
    }
}

/// ```abnf
/// introducer = ESC / %x90 / %x98 / %x9B / %x9D-9F
/// ESC        = %x1B
/// ```
#[inline]
pub(crate) fn is_introducer(c: char) -> bool {
    matches!(c, ESC | '\u{90}' | '\u{98}' | CSI | OSC..='\u{9F}')
}

/// ```abnf
/// sequence = string / command
/// ```
fn sequence(input: &str) -> Parsed<'_, Sequence<'_>> {
    optional(string(input, Extent::Whole))?.map_or_else(|| command(input, Extent::Whole), Ok)
}

/// The longest command. Each start of it is a command too.
///
/// ```abnf
/// command = standard / lenient / palette  ; or the start of one, of at most 128 bytes
/// ```
pub(crate) fn command(input: &str, extent: Extent) -> Parsed<'_, Sequence<'_>> {
    let Some(introducer @ (ESC | CSI)) = input.chars().next() else { return miss(input, "") };
    let text = &input[introducer.len_utf8()..];
    let window = &text[..text.ceil_char_boundary(MAX_COMMAND + 1)];
    let rests = [standard(introducer, window), lenient(window), palette(window)];
    let mut len = 0;
    for (rest, is_finished) in rests {
        len = len.max(window.len() - rest.len());
        if len > MAX_COMMAND {
            return Err(tangled(rest));
        }
        if !is_finished {
            extent.needs_more(rest)?;
        }
    }
    // Cleaning could take out or rewrite what stopped a rule, which would then go on.
    let [(rest, is_finished), (lenient_rest, is_lenient_finished), _] = rests;
    let is_rewritten = |c: char| !c.is_ascii() && is_cleanable(c);
    if (!is_finished && !rest.is_empty()) || (!is_lenient_finished && lenient_rest.starts_with(is_rewritten))
    {
        return Err(tangled(rest));
    }
    Ok((&text[len..], Sequence::Command { introducer, arguments: &text[..len] }))
}

/// What is left after a kind of command, and whether that had its final character.
type Rest<'a> = (&'a str, bool);

fn finished_by(text: &str, is_final: impl Fn(char) -> bool) -> Rest<'_> {
    text.strip_prefix(is_final).map_or((text, false), |rest| (rest, true))
}

/// What a terminal passes over in a command.
///
/// ```abnf
/// ignored = <an ASCII control but ESC, or a character outside ASCII that is not cleanable>
/// ```
fn is_ignored(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_control() && c != ESC } else { !is_cleanable(c) }
}

/// ```abnf
/// standard = (ESC *ignored "[" / %x9B) *(%x20-3F / ignored) %x40-7E
///          / ESC *(%x20-2F / ignored) %x30-7E
/// ```
fn standard(introducer: char, text: &str) -> Rest<'_> {
    let parameters =
        if introducer == CSI { Some(text) } else { text.trim_start_matches(is_ignored).strip_prefix('[') };
    let (text, first_final) = parameters.map_or((text, '0'), |parameters| (parameters, '@'));
    let rest = text.trim_start_matches(|c| (' '..first_final).contains(&c) || is_ignored(c));
    finished_by(rest, |c| (first_final..='~').contains(&c))
}

/// As the `ansi-regex` package read it before version 6.3, and Node.js still does.
///
/// ```abnf
/// lenient = (ESC / %x9B) *lead-in *(DIGIT / ";" / ":" / control) (ALPHA / "<" / "=" / ">" / "~")
/// lead-in = "[" / "]" / "(" / ")" / "#" / ";" / "?" / control
/// control = %x00-08 / %x0B-1A / %x1C-1F / %x7F
/// ```
fn lenient(text: &str) -> Rest<'_> {
    let rest = after_lead_in(text).trim_start_matches(|c| matches!(c, '0'..=';') || is_control(c));
    finished_by(rest, |c| c.is_ascii_alphabetic() || matches!(c, '<'..='>' | '~'))
}

fn after_lead_in(text: &str) -> &str {
    text.trim_start_matches(|c| matches!(c, '[' | ']' | '(' | ')' | '#' | ';' | '?') || is_control(c))
}

fn is_control(c: char) -> bool {
    c.is_ascii() && c != ESC && is_droppable(c)
}

/// The Linux console's, which starts like a string and has no terminator.
///
/// ```abnf
/// palette = ESC %s"]P" 7HEXDIG
/// ```
fn palette(text: &str) -> Rest<'_> {
    let Some(digits) = text.strip_prefix("]P") else { return (text, true) };
    let count = digits.bytes().take(7).take_while(u8::is_ascii_hexdigit).count();
    (&digits[count..], count == 7)
}

/// A string that strippers would end at different places is tangled, and so is one that holds an introducer.
///
/// ```abnf
/// string       = string-start *CHAR terminator
/// string-start = ESC *ignored ("]" / %s"P" / %s"X" / "^" / "_" / %s"k") / %x90 / %x98 / %x9D-9F
/// terminator   = %x07 / ESC "\" / %x9C
/// ```
pub(crate) fn string(input: &str, extent: Extent) -> Parsed<'_, Sequence<'_>> {
    let text = match input.strip_prefix(ESC).map(|rest| rest.trim_start_matches(is_ignored)) {
        Some(rest) => extent.needs_more(rest).map(|()| rest.strip_prefix([']', 'P', 'X', '^', '_', 'k']))?,
        None => input.strip_prefix(|c| c != CSI && is_introducer(c)),
    };
    let Some(text) = text else { return miss(input, "") };
    let start = &input[..input.len() - text.len()];
    let end = text.find(|c| is_introducer(c) || matches!(c, '\u{7}' | '\u{18}' | '\u{1A}' | '\u{9C}'));
    let (content, rest) = text.split_at(end.unwrap_or(text.len()));
    extent.needs_more(rest.strip_prefix(ESC).unwrap_or(rest))?;
    let ends_for_all = |terminator: &&str| match *terminator {
        BELL => start.ends_with([']', OSC]),
        "\u{9C}" => !start.starts_with(ESC),
        _ => true,
    };
    match terminator(rest).filter(ends_for_all) {
        Some(terminator) => Ok((&rest[terminator.len()..], Sequence::String { start, content, terminator })),
        None if rest.is_empty() => miss(rest, "a terminator"),
        None => Err(tangled(rest)),
    }
}

fn terminator(text: &str) -> Option<&'static str> {
    TERMINATORS.into_iter().find(|terminator| text.starts_with(terminator))
}

impl Print for Sequence<'_> {
    fn print(&self, out: &mut String) {
        match *self {
            Self::Command { introducer, arguments } => {
                out.extend([introducer].into_iter().chain(arguments.chars()))
            }
            Self::String { start, content, terminator } => out.extend([start, content, terminator]),
        }
    }
}

public_rule!(Sequence<'a>, "a terminal escape sequence", sequence);

/// The old regular expressions also strip a word between a command's start and a terminator. Gives the
/// text after that word, and whether it starts with a terminator.
///
/// ```abnf
/// terminated-word = (ESC / %x9B) *lead-in *(word-sign / cleanable) terminator
/// word-sign       = ALPHA / DIGIT / "-" / "/" / "#" / "&" / "." / ":" / ";" / "=" / "?" / "%" / "@" / "~" / "_"
/// ```
pub(crate) fn terminated_word(input: &str, extent: Extent) -> Result<(&str, bool), NoAnswer> {
    // Each introducer in the word reads the rest of it again.
    const MAX_INTRODUCERS: usize = 8;
    let mut chars = input.chars();
    chars.next();
    let (mut rest, mut introducers) = (after_lead_in(chars.as_str()), 0);
    loop {
        extent.needs_more(rest.strip_prefix(ESC).unwrap_or(rest))?;
        let is_terminated = terminator(rest).is_some();
        let in_word =
            |c: &char| c.is_ascii_alphanumeric() || "-/#&.:;=?%@~_".contains(*c) || is_cleanable(*c);
        let Some(c) = rest.chars().next().filter(|c| !is_terminated && in_word(c)) else {
            return Ok((rest, is_terminated));
        };
        introducers += usize::from(matches!(c, ESC | CSI));
        if introducers > MAX_INTRODUCERS {
            return Err(tangled(rest));
        }
        rest = &rest[c.len_utf8()..];
    }
}
