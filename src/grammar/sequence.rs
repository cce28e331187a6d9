//! Terminal escape sequences, which hosts strip from a tool's output.
//!
//! Strippers disagree on where a sequence ends. These rules take in what ECMA-48 says and what the common
//! regular expressions do, and a command may be cut anywhere. Where even that is not enough, as when one
//! sequence stands inside another and a second pass would strip more, the answer is [`tangled`].

use super::primitive::{Extent, NoAnswer, Parsed, miss, optional, tangled};
use super::{Print, public_rule};
use crate::unicode::{decompositions, is_cleanable, is_droppable, is_reorderable};

pub(crate) const ESC: char = '\u{1B}';
/// `ESC [` as one character.
pub(crate) const CSI: char = '\u{9B}';
const BELL: &str = "\u{7}";
const TERMINATORS: [&str; 3] = [BELL, "\u{1B}\\", "\u{9C}"];
/// Three times the longest colour command.
pub(crate) const MAX_COMMAND: usize = 128;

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
    matches!(c, ESC | '\u{90}' | '\u{98}' | CSI | '\u{9D}'..='\u{9F}')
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
    match command_or_start(input, extent)? {
        (rest, (command, None)) => Ok((rest, command)),
        (_, (_, Some(interruption))) => Err(tangled(interruption)),
    }
}

/// With the command comes the text from the ESC that interrupts it, if it is whole only by the standard, as
/// `ESC 7` is. Once that later sequence is stripped, a [`lenient`] stripper reads on.
pub(crate) fn command_or_start(input: &str, extent: Extent) -> Parsed<'_, (Sequence<'_>, Option<&str>)> {
    let Some(introducer @ (ESC | CSI)) = input.chars().next() else { return miss(input, "") };
    let text = &input[introducer.len_utf8()..];
    let window = &text[..text.ceil_char_boundary(MAX_COMMAND + 1)];
    let kinds = [standard(introducer, window), lenient(window), palette(window)];
    let kinds = kinds.map(|(rest, is_finished)| (&text[window.len() - rest.len()..], is_finished));
    let len = kinds.iter().map(|(rest, _)| text.len() - rest.len()).max().unwrap_or(0);
    if len > MAX_COMMAND {
        return Err(tangled(input));
    }
    for (rest, _) in kinds.iter().filter(|(_, is_finished)| !is_finished) {
        extent.needs_more(rest.strip_prefix(ESC).unwrap_or(rest))?;
    }
    // Cleaning could take out or rewrite what stopped a rule, which would then go on.
    let [(rest, is_finished), (lenient_rest, is_lenient_finished), _] = kinds;
    let lenient_rest = if is_lenient_finished { "" } else { lenient_rest };
    if (!is_finished && !rest.is_empty())
        || lenient_rest.starts_with(|c: char| !c.is_ascii() && is_cleanable(c))
        || is_interrupted_palette(window)
    {
        return Err(tangled(rest));
    }
    kinds
        .iter()
        .filter(|(_, is_finished)| *is_finished)
        .try_for_each(|(rest, _)| no_mark_follows(rest, extent))?;
    let is_empty_string = input.starts_with("\u{1B}]") && terminator(lenient_rest).is_some();
    let interruption = Some(lenient_rest).filter(|rest| rest.starts_with(ESC) && !is_empty_string);
    Ok((&text[len..], (Sequence::Command { introducer, arguments: &text[..len] }, interruption)))
}

/// NFKC would fuse such a mark with the final character of a command, which is then unfinished. That may also be an
/// earlier command, with only stripped sequences between.
fn no_mark_follows(text: &str, extent: Extent) -> Result<(), NoAnswer> {
    let is_mark = |c: char| !c.is_ascii() && decompositions(c).any(|parts| is_reorderable(parts[0]));
    let rest = text.trim_start_matches(|c| is_droppable(c) && !is_introducer(c) && !is_mark(c));
    extent.needs_more(rest)?;
    // What follows a C1 string is not looked at when the string is, since it is never escaped.
    let starts_c1_string = |c| is_introducer(c) && !matches!(c, ESC | CSI);
    if rest.starts_with(|c| is_mark(c) || starts_c1_string(c)) { Err(tangled(rest)) } else { Ok(()) }
}

/// Whether what interrupts a command leads, once stripped, to text that ends a [`lenient`] one at once. That text
/// must not be in the last `own_tail` bytes.
pub(crate) fn ends_after_interruption(
    mut text: &str,
    extent: Extent,
    own_tail: usize,
) -> Result<bool, NoAnswer> {
    const MAX_SEQUENCES: usize = 8;
    // Each interrupted command takes a final character of its own.
    let mut waiting = 1;
    for _ in 0..=MAX_SEQUENCES {
        text = text.trim_start_matches(is_control);
        extent.needs_more(text)?;
        let Some((rest, (_, interruption))) = optional(command_or_start(text, extent))? else {
            let (rest, is_finished) = lenient(&text[..text.ceil_char_boundary(MAX_COMMAND)]);
            let is_stopped = is_finished || rest.starts_with(|c| !is_cleanable(c));
            let read = text.ceil_char_boundary(MAX_COMMAND) - rest.len();
            if !is_finished {
                extent.needs_more(&text[read..])?;
            } else if waiting > 1 {
                (text, waiting) = (&text[read..], waiting - 1);
                continue;
            }
            return Ok(is_stopped && text.len() - read >= own_tail);
        };
        waiting += usize::from(interruption.is_some());
        let rest = interruption.unwrap_or(rest);
        text = optional(string(text, extent))?.map_or(rest, |(rest, _)| rest);
    }
    Ok(false)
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

/// As versions 5 and 6.1 of the `ansi-regex` package read it.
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

pub(super) fn after_lead_in(text: &str) -> &str {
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

/// Whether cleaning could make a longer [`palette`] of it. A terminator ends it for every stripper.
fn is_interrupted_palette(text: &str) -> bool {
    let after = |text, c| str::trim_start_matches(text, |c| c != '\u{7}' && is_control(c)).strip_prefix(c);
    let (rest, is_finished) = palette(text);
    after(text, ']').and_then(|rest| after(rest, 'P')).is_some()
        && (!text.starts_with("]P")
            || (!is_finished && rest.starts_with(is_cleanable) && terminator(rest).is_none()))
}

/// A string that strippers would end at different places is tangled, and so is one that holds an introducer.
///
/// ```abnf
/// string       = string-start *CHAR terminator
/// string-start = ESC *ignored ("]" / %s"P" / %s"X" / "^" / "_" / %s"k") / %x90 / %x98 / %x9D-9F
/// terminator   = %x07 / ESC "\" / %x9C
/// ```
pub(crate) fn string(input: &str, extent: Extent) -> Parsed<'_, Sequence<'_>> {
    let Some(text) = after_string_start(input, extent)? else { return miss(input, "") };
    let start = &input[..input.len() - text.len()];
    let end = text.find(|c| is_introducer(c) || matches!(c, '\u{7}' | '\u{18}' | '\u{1A}' | '\u{9C}'));
    let (content, rest) = text.split_at(end.unwrap_or(text.len()));
    extent.needs_more(rest.strip_prefix(ESC).unwrap_or(rest))?;
    // Some strippers know the terminator and not the start, or drop BEL before another looks for it.
    let ends_for_all = |terminator: &&str| match *terminator {
        BELL => start == "\u{1B}]",
        "\u{9C}" => !start.starts_with(ESC),
        _ => matches!(start.as_bytes(), [0x1B, b']' | b'P' | b'X' | b'^' | b'_']),
    };
    match terminator(rest).filter(ends_for_all) {
        Some(terminator) => {
            let rest = &rest[terminator.len()..];
            no_mark_follows(rest, extent).map(|()| (rest, Sequence::String { start, content, terminator }))
        }
        None if rest.is_empty() => miss(rest, "a terminator"),
        None => Err(tangled(rest)),
    }
}

pub(super) fn after_string_start(input: &str, extent: Extent) -> Result<Option<&str>, NoAnswer> {
    match input.strip_prefix(ESC).map(|rest| rest.trim_start_matches(is_ignored)) {
        Some(rest) => extent.needs_more(rest).map(|()| rest.strip_prefix([']', 'P', 'X', '^', '_', 'k'])),
        None => Ok(input.strip_prefix(|c| c != CSI && is_introducer(c))),
    }
}

pub(super) fn terminator(text: &str) -> Option<&'static str> {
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
