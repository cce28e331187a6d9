//! Where the format lets a terminal escape sequence end, and when its introducer may be escaped.

use super::characters::{decompositions, is_cleanable, is_droppable, is_mark, is_opener};
use super::{Bound, UNDECIDED_AFTER};

const ESC: char = '\x1B';
const CSI: char = '\u{9B}';
const LONGEST_COMMAND: usize = 128;
const LONGEST_LATE_STRING: usize = 512;
const LONGEST_CLOSE_TAG: usize = "</>".len() + 63;
const TERMINATORS: [&str; 3] = ["\x07", "\x1B\\", "\u{9C}"];

/// The readings of a sequence, in bytes from its start.
#[derive(Debug)]
pub(super) struct Sequence {
    /// The end of the longest command, or of the introducer if it starts none.
    command: usize,
    /// Where a string's terminator stands.
    terminator: Option<std::ops::Range<usize>>,
    /// It is unfinished or too long, strippers end its string differently, or cleaning lets it go on.
    pub(super) is_unsettled: bool,
}

impl Sequence {
    /// The sequence at the start of `text`.
    pub(super) fn at(text: &str) -> Option<Self> {
        let introducer = text.chars().next().filter(|&c| is_introducer(c))?;
        let mut sequence = Self { command: introducer.len_utf8(), terminator: None, is_unsettled: false };
        if matches!(introducer, ESC | CSI) {
            sequence.read_command(text, introducer);
        }
        sequence.read_string(text, introducer);
        Some(sequence)
    }

    /// Each place at which some stripper may end it.
    pub(super) fn ends(&self, text: &str) -> Vec<usize> {
        let cuts = (1..=self.command).filter(|&end| text.is_char_boundary(end));
        cuts.chain(self.terminator.as_ref().map(|terminator| terminator.end)).collect()
    }

    /// Where a second pass may end a command whose word holds sequences. None if that is too hard to tell.
    pub(super) fn late_ends(&self, text: &str) -> Option<Vec<usize>> {
        let is_colour = is_command_ending_in(text, &['m']);
        let (mut at, mut ends) = (self.command, Vec::new());
        while !is_colour && text.starts_with([ESC, CSI]) && self.terminator.is_none() {
            let Some(c) = text[at..].chars().next().filter(|_| at <= LONGEST_LATE_STRING) else {
                // The word goes on into the envelope's close tag, and after a string through it.
                return (at + LONGEST_CLOSE_TAG <= LONGEST_LATE_STRING && ends.is_empty()).then_some(ends);
            };
            if let Some(terminator) =
                TERMINATORS.iter().find(|terminator| text[at..].starts_with(**terminator))
            {
                at += terminator.len();
                ends.push(at);
            } else if let Some(inner) = Self::at(&text[at..]) {
                if inner.is_unsettled {
                    return None;
                }
                at += inner.terminator.map_or(inner.command, |terminator| terminator.start);
            } else if in_word(c) || c == '>' || is_opener(c, Bound::Possible) {
                at += c.len_utf8();
            } else {
                break;
            }
        }
        Some(ends)
    }

    fn read_command(&mut self, text: &str, introducer: char) {
        let after = &text[introducer.len_utf8()..];
        let parameters = match introducer {
            CSI => Some(after),
            _ => after.trim_start_matches(is_ignored).strip_prefix('['),
        };
        let standard = match parameters {
            Some(rest) => rest.trim_start_matches(|c| matches!(c, ' '..='?') || is_ignored(c)),
            None => after.trim_start_matches(|c| matches!(c, ' '..='/') || is_ignored(c)),
        };
        let lenient = after_lead_in(after)
            .trim_start_matches(|c: char| c.is_ascii_digit() || ";:".contains(c) || is_control(c));
        let after_standard = standard.strip_prefix(|c: char| c.is_ascii_graphic());
        let after_lenient = lenient.strip_prefix(|c: char| c.is_ascii_alphabetic() || "<=>~".contains(c));
        let digits = |rest: &str| rest.bytes().take(7).take_while(u8::is_ascii_hexdigit).count();
        let palette = after.strip_prefix("]P").map_or(after, |rest| &rest[digits(rest)..]);
        let rests = [after_standard.unwrap_or(standard), after_lenient.unwrap_or(lenient), palette];
        self.command = rests.iter().fold(0, |end, rest| end.max(text.len() - rest.len()));
        let ends_string = text.starts_with("\x1B]") && lenient.starts_with("\x1B\\");
        let is_palette = after.chars().filter(|&c| !is_control(c)).take(2).eq([']', 'P']);
        let is_cut = after.len() - palette.len() < "]P1234567".len() && palette.starts_with(is_cleanable);
        let is_terminated = TERMINATORS.iter().any(|terminator| palette.starts_with(terminator));
        self.is_unsettled = after_standard.is_none_or(may_fuse)
            || after_lenient.is_some_and(may_fuse)
            || (is_palette && may_fuse(palette))
            || (is_palette && (!after.starts_with("]P") || (is_cut && !is_terminated)))
            || (lenient.chars().next().is_none_or(is_cleanable) && !ends_string)
            || self.command > LONGEST_COMMAND;
    }

    fn read_string(&mut self, text: &str, introducer: char) {
        let after = &text[introducer.len_utf8()..];
        let content = match introducer {
            ESC => after.trim_start_matches(is_ignored).strip_prefix([']', 'P', 'X', '^', '_', 'k']),
            CSI => None,
            _ => Some(after),
        };
        let Some(content) = content else { return };
        let start = &text[..text.len() - content.len()];
        let rest = content.trim_start_matches(|c| !is_introducer(c) && !"\x07\x18\x1A\u{9C}".contains(c));
        let at = text.len() - rest.len();
        let terminator = TERMINATORS.into_iter().find(|terminator| rest.starts_with(terminator));
        self.terminator = terminator.map(|terminator| at..at + terminator.len());
        self.is_unsettled |= at >= UNDECIDED_AFTER
            || self.terminator.as_ref().is_some_and(|terminator| may_fuse(&text[terminator.end..]))
            || match terminator {
                Some("\x07") => start != "\x1B]",
                Some("\u{9C}") => introducer == ESC,
                // After any other start, some strippers take the terminator alone.
                Some(_) => !matches!(start, "\x1B]" | "\x1BP" | "\x1BX" | "\x1B^" | "\x1B_"),
                None => true,
            };
    }
}

/// Whether `text` starts with a sequence that is greedy, undecided or tangled. `is_hazard` gets offsets in it.
pub(super) fn may_be_greedy(text: &str, is_hazard: impl Fn(usize) -> bool) -> bool {
    let Some(sequence) = Sequence::at(text).filter(|_| text.starts_with([ESC, CSI])) else { return false };
    let is_hazard = |at: usize| at < text.len() && text.is_char_boundary(at) && is_hazard(at);
    let start = text.len() - after_lead_in(&text[text.ceil_char_boundary(1)..]).len();
    let terminates = |at: usize| TERMINATORS.iter().any(|terminator| text[at..].starts_with(terminator));
    let word = text[start..].char_indices().find(|&(at, c)| !in_word(c) || terminates(start + at));
    let end = word.map_or(text.len(), |(at, _)| start + at);
    sequence.is_unsettled
        || (1..sequence.command).chain(sequence.terminator.clone().unwrap_or_default()).any(is_hazard)
        || if terminates(end) { sequence.terminator.is_none() } else { is_hazard(end) }
        || end >= UNDECIDED_AFTER
        || text[start..end].matches([ESC, CSI]).count() > 8
}

/// Whether `text` starts with a command that only sets a colour or erases the line.
pub(super) fn is_colour(text: &str) -> bool {
    is_command_ending_in(text, &['m', 'K'])
}

fn is_command_ending_in(text: &str, finals: &[char]) -> bool {
    let after_numbers = |rest| str::trim_start_matches(rest, |c: char| c.is_ascii_digit() || c == ';');
    text.strip_prefix("\x1B[").is_some_and(|rest| after_numbers(rest).starts_with(finals))
}

/// Whether `c` starts a string with no ESC before it.
pub fn is_c1_string_start(c: char) -> bool {
    matches!(c, '\u{90}' | '\u{98}' | '\u{9D}'..='\u{9F}')
}

/// Whether a mark or a C1 string follows a sequence. NFKC could fuse a mark there with a command's final character.
fn may_fuse(rest: &str) -> bool {
    let becomes_mark = |c| decompositions(c).iter().any(|parts| parts.starts_with(is_mark));
    let after = rest.trim_start_matches(|c| !is_introducer(c) && is_droppable(c) && !becomes_mark(c));
    after.starts_with(|c| becomes_mark(c) || is_c1_string_start(c))
        || rest.len() - after.len() >= UNDECIDED_AFTER - LONGEST_COMMAND
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-/#&.:;=?%@~_".contains(c) || is_cleanable(c)
}

fn is_introducer(c: char) -> bool {
    matches!(c, ESC | CSI) || is_c1_string_start(c)
}

fn is_ignored(c: char) -> bool {
    (c.is_ascii_control() && c != ESC) || !(c.is_ascii() || is_cleanable(c))
}

fn is_control(c: char) -> bool {
    c.is_ascii() && c != ESC && is_droppable(c)
}

fn after_lead_in(text: &str) -> &str {
    text.trim_start_matches(|c| "[]()#;?".contains(c) || is_control(c))
}
