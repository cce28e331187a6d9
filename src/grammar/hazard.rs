//! Everything that must not stand in a body as it is.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::automaton::shortest;
use super::command_word::command_word;
use super::escape::escape;
use super::flag::{BLACK_FLAG, flag};
use super::name::Name;
use super::primitive::{Extent, NoAnswer, Parsed, miss, optional};
use super::sequence::{CSI, ESC, command_or_start, ends_after_interruption, string};
use super::tag::close_tag;
use super::trie::Tokens;
use super::{DEFAULT_NAME, Form, Sequence};
use crate::unicode::{OPENERS, TAG_CHARACTERS, is_droppable};

/// Why a piece of text is escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// `</external_content>`, in any ASCII case and spacing.
    CloseTag,
    /// Something else that reads as a close tag.
    CloseMarker,
    /// Something that reads as an open tag.
    OpenMarker,
    /// A chat template's control token, or one that the caller reserved.
    ControlToken,
    /// A Unicode tag character outside the three flags.
    TagCharacter,
    /// Text that the decoder would take for one of our escapes.
    Escape,
    /// U+0338 at the start, which NFC would fuse with the open tag's `>`.
    LeadingMark,
    /// A candidate that the look-ahead was too short to decide, or that has too many readings.
    Undecided,
    /// A terminal escape sequence that would take a tag, an escape or other text with it when it is stripped.
    TerminalSequence,
}

impl Reason {
    /// Its name for programs, which stays the same from release to release, such as `close_tag`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::CloseTag => "close_tag",
            Self::CloseMarker => "close_marker",
            Self::OpenMarker => "open_marker",
            Self::ControlToken => "control_token",
            Self::TagCharacter => "tag_character",
            Self::Escape => "literal_escape",
            Self::LeadingMark => "leading_combining_mark",
            Self::Undecided => "undecided_candidate",
            Self::TerminalSequence => "terminal_sequence",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code().replace('_', " "))
    }
}

/// The names and tokens that a fence keeps out of its bodies.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub names: Vec<Name>,
    pub tokens: Arc<Tokens>,
}

impl Rules {
    /// The characters at which [`hazard`](Self::hazard) can match. Some come twice.
    pub fn first_characters(&self) -> impl Iterator<Item = char> {
        let automata = OPENERS.iter().chain(self.tokens.firsts()).copied();
        automata.chain(Self::OTHER_FIRSTS).chain(TAG_CHARACTERS)
    }

    /// Where the rules start that are neither markers nor tokens, besides the tag characters.
    pub const OTHER_FIRSTS: [char; 4] = ['&', ESC, CSI, BLACK_FLAG];

    /// A hazard, or a flag, which has no reason. The last `own_tail` bytes of `input` are our own tag or quote.
    ///
    /// ```abnf
    /// hazard = close-tag / token / escape / tag-character / marker / greedy-sequence
    /// tag-character = %xE0000-E007F  ; outside a flag
    /// ```
    #[inline]
    pub fn hazard<'a>(&self, input: &'a str, extent: Extent, own_tail: usize) -> Parsed<'a, Option<Reason>> {
        match self.text_hazard(input, extent) {
            Err(nom::Err::Error(_)) if input.starts_with([ESC, CSI]) => {
                let (rest, ()) = self.greedy_sequence(input, extent, own_tail)?;
                Ok((rest, Some(Reason::TerminalSequence)))
            }
            answer => answer,
        }
    }

    /// Any hazard but a sequence, or a flag.
    #[inline]
    pub fn text_hazard<'a>(&self, input: &'a str, extent: Extent) -> Parsed<'a, Option<Reason>> {
        let Some(first) = input.chars().next() else { return miss(input, "") };
        if let Some((rest, _)) = optional(extent.settle(input, close_tag(Form::Angle, DEFAULT_NAME, input)))?
        {
            return Ok((rest, Some(Reason::CloseTag)));
        }
        if let Some((rest, _)) = optional(shortest(&*self.tokens, input, extent))? {
            return Ok((rest, Some(Reason::ControlToken)));
        }
        match first {
            '&' => extent.settle(input, escape(input)).map(|(rest, _)| (rest, Some(Reason::Escape))),
            BLACK_FLAG => extent.settle(input, flag(input)).map(|(rest, _)| (rest, None)),
            _ if TAG_CHARACTERS.contains(&first) => {
                Ok((&input[first.len_utf8()..], Some(Reason::TagCharacter)))
            }
            _ => self.marker(input, extent).map(|(rest, reason)| (rest, Some(reason))),
        }
    }

    /// A marker of any of the names.
    #[inline]
    pub fn marker<'a>(&self, input: &'a str, extent: Extent) -> Parsed<'a, Reason> {
        for name in &self.names {
            if let Some((rest, readings)) = optional(shortest(name, input, extent))? {
                return Ok((
                    rest,
                    if readings.closes(name) { Reason::CloseMarker } else { Reason::OpenMarker },
                ));
            }
        }
        miss(input, "")
    }

    /// A host that strips such a sequence would cut into our close tag or one of our escapes, or join the text
    /// around a word. With its introducer escaped, it is no sequence.
    ///
    /// ```abnf
    /// greedy-sequence = command          ; that runs into another hazard or our close tag, also past an interruption
    ///                 / string           ; that runs into our close tag, or whose terminator is a hazard
    ///                 / command-word     ; before a hazard, or before a terminator where it is no string
    /// ```
    fn greedy_sequence<'a>(&self, input: &'a str, extent: Extent, own_tail: usize) -> Parsed<'a, ()> {
        let string = optional(string(input, extent))?;
        let (after_command, (_, interruption)) = command_or_start(input, extent)?;
        let reads_past =
            |interruption| ends_after_interruption(interruption, extent, own_tail).map(|ends| !ends);
        if interruption.map_or(Ok(false), reads_past)?
            || after_command.len() < own_tail
            || self.has_hazard_between(&input[input.ceil_char_boundary(1)..], after_command, extent)?
        {
            return Ok((after_command, ()));
        }
        let (after_word, is_terminated) = command_word(input, extent)?;
        if !is_terminated && after_word.len() > own_tail && self.starts_with_hazard(after_word, extent)? {
            return Ok((after_word, ()));
        }
        if let Some((rest, Sequence::String { terminator, .. })) = string {
            let from_terminator = &input[input.len() - rest.len() - terminator.len()..];
            return if self.has_hazard_between(from_terminator, rest, extent)? {
                Ok((rest, ()))
            } else {
                miss(input, "")
            };
        }
        // What a stripper of words would take beyond the command. The word may also end inside the command.
        let beyond = &after_command[..after_command.len().saturating_sub(after_word.len())];
        if is_terminated && !beyond.chars().all(is_droppable) {
            Ok((after_word, ()))
        } else {
            miss(input, "")
        }
    }

    fn starts_with_hazard(&self, text: &str, extent: Extent) -> Result<bool, NoAnswer> {
        Ok(matches!(optional(self.text_hazard(text, extent))?, Some((_, Some(_)))))
    }

    /// Whether one starts in `text` before its end `rest`.
    fn has_hazard_between(&self, text: &str, rest: &str, extent: Extent) -> Result<bool, NoAnswer> {
        let mut inside = text[..text.len() - rest.len()].char_indices();
        inside.try_fold(false, |found, (at, _)| Ok(found || self.starts_with_hazard(&text[at..], extent)?))
    }
}

/// The open tag's `>`, and the mark that NFC would fuse with it. It is read as a token is, since NFC moves the
/// mark in front of others, and a host may drop what stands before it.
///
/// ```abnf
/// leading-mark = *(droppable / sequence) %x338
/// ```
pub(crate) static LEADING_MARK: LazyLock<Tokens> = LazyLock::new(|| Tokens::none().with([">\u{338}"]));
