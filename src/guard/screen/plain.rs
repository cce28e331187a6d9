//! The text with its other spellings resolved by the grammar's reader, and the way back to the original.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use crate::grammar::primitive::Extent;
use crate::grammar::progress::{Incremental, Outlook};
use crate::grammar::sequence::{CSI, ESC};
use crate::grammar::spelling::{Reader, encoded};
use crate::grammar::{JsonEscape, Reference, Sequence, Spelling};
use crate::scan::{Sieve, char_at};
use crate::unicode::is_cleanable;

/// JSON in JSON, with a reference in it.
const MAX_DECODINGS: usize = 3;

static OTHER_SPELLINGS: LazyLock<Sieve> = LazyLock::new(|| Sieve::new(Respelling));

/// Asks the grammar about the first two characters of a spelling, so that `a & b` and `\d` are passed over.
struct Respelling;

impl Incremental for Respelling {
    type Progress = char;

    fn firsts(&self) -> Vec<char> {
        ('\0'..='\u{FFFF}').filter(|&c| Reader::Lenient.may_spell_otherwise(c)).collect()
    }

    fn first(&self, c: char) -> Outlook<char> {
        match encoded(c.encode_utf8(&mut [0; 4]), Extent::Prefix) {
            Err(nom::Err::Incomplete(_)) => Outlook::Open(c),
            _ if Reader::Lenient.may_spell_otherwise(c) => Outlook::Ask,
            _ => Outlook::Never,
        }
    }

    fn next(&self, &first: &char, c: char) -> Outlook<char> {
        match encoded(&String::from_iter([first, c]), Extent::Prefix) {
            Ok((_, spelling)) if !is_surely_encoded(&spelling) => Outlook::Never,
            Err(nom::Err::Error(_)) if !is_cleanable(c) => Outlook::Never,
            _ => Outlook::Ask,
        }
    }
}

/// A spelling that was replaced.
struct Edit {
    new: Range<usize>,
    old_end: usize,
}

pub(super) struct Plain<'a> {
    pub text: Cow<'a, str>,
    /// Whether a terminal sequence may start in it.
    pub has_sequences: bool,
    /// Whether a `\n` or the like was decoded, whose letter a model may also read as a letter.
    pub has_short_escapes: bool,
    /// Those of each pass over the text.
    edits: Vec<Vec<Edit>>,
}

impl<'a> Plain<'a> {
    /// Decodes references and JSON escapes. Terminal sequences stay.
    pub fn decoded(text: &'a str) -> Self {
        let mut plain =
            Self { text: text.into(), has_sequences: false, has_short_escapes: false, edits: Vec::new() };
        for _ in 0..MAX_DECODINGS {
            if !plain.respell(is_surely_encoded) {
                break;
            }
        }
        plain
    }

    /// Drops colours and the like.
    pub fn strip_commands(&mut self) {
        if self.has_sequences {
            self.respell(is_surely_a_command);
        }
    }

    /// Where `span` of the text was written.
    pub fn original(&self, span: Range<usize>) -> Range<usize> {
        self.edits.iter().rev().fold(span, |Range { start, end }, edits| {
            let after = |count: usize, at: usize| match edits[..count].last() {
                Some(edit) => edit.old_end + at.saturating_sub(edit.new.end),
                None => at,
            };
            let before_start = edits.partition_point(|edit| edit.new.end <= start);
            // A reference may stand for two characters.
            let start = edits.get(before_start).map_or(start, |edit| start.min(edit.new.start));
            after(before_start, start)..after(edits.partition_point(|edit| edit.new.start < end), end)
        })
    }

    /// Replaces each spelling that is `wanted` by its characters. Says whether those may start further ones.
    fn respell(&mut self, wanted: fn(&Spelling) -> bool) -> bool {
        let (text, mut new, mut edits) = (&*self.text, String::new(), Vec::new());
        let (mut done, mut may_go_on) = (0, false);
        for at in OTHER_SPELLINGS.candidates(text) {
            let first = char_at(text, at);
            if at < done || !Reader::Lenient.may_spell_otherwise(first) {
                continue;
            }
            let is_command = matches!(first, ESC | CSI);
            self.has_sequences |= is_command;
            // Strings stay, since a model reads what they carry.
            if !is_command && Reader::Host.may_spell_otherwise(first) {
                continue;
            }
            let Some((rest, spelling)) = first_spelling(&text[at..], wanted) else { continue };
            if edits.is_empty() {
                new.reserve(text.len());
            }
            new.push_str(&text[done..at]);
            let start = new.len();
            self.has_short_escapes |=
                matches!(spelling, Spelling::JsonEscape(JsonEscape::Short { letter: 'a'..='z' }));
            for c in spelling.characters() {
                new.push(c);
                self.has_sequences |= matches!(c, ESC | CSI);
                may_go_on |= Reader::Lenient.may_spell_otherwise(c) && !rest.starts_with(' ');
            }
            done = text.len() - rest.len();
            edits.push(Edit { new: start..new.len(), old_end: done });
        }
        if !edits.is_empty() {
            new.push_str(&text[done..]);
            self.text = new.into();
            self.edits.push(edits);
        }
        may_go_on
    }
}

fn first_spelling(text: &str, wanted: fn(&Spelling) -> bool) -> Option<(&str, Spelling<'_>)> {
    // No spelling that matters is longer, and an unfinished one is then not followed to the end of the text.
    const LONGEST: usize = 64;
    let (window, mut first) = (&text[..text.floor_char_boundary(LONGEST)], None);
    // What is tangled stays as it is written.
    _ = Reader::Lenient.other_spellings(window, Extent::Whole, &mut |rest, spelling| {
        if first.is_none() && wanted(&spelling) {
            first = Some((&text[window.len() - rest.len()..], spelling));
        }
    });
    first
}

/// With one reading to choose, `\before` and `&copy=1` are likelier to mean what they say.
fn is_surely_encoded(spelling: &Spelling) -> bool {
    match spelling {
        Spelling::JsonEscape(JsonEscape::Short { .. }) => {
            spelling.characters().all(|c| matches!(c, '\n' | '\r' | '\t' | ' '..))
        }
        Spelling::Reference(Reference::Name { semicolon, .. }) => *semicolon,
        Spelling::Interrupted { parts } => parts.last().is_some_and(|last| last.reading == ";"),
        Spelling::Sequence(_) => false,
        _ => true,
    }
}

/// In `ESC [ ignore`, a model reads the `i` that a terminal would take.
fn is_surely_a_command(spelling: &Spelling) -> bool {
    let Spelling::Sequence(Sequence::Command { arguments, .. }) = spelling else { return false };
    let has_parameter = arguments.contains(|c: char| c.is_ascii_digit() || c == '(');
    arguments.ends_with(['m', 'K'])
        || (has_parameter && arguments.ends_with(|c: char| c.is_ascii_alphabetic()))
}
