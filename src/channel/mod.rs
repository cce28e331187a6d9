//! The bracket form, for channels that cannot carry angle brackets and whose client may decode references.

mod decode;

use std::borrow::Cow;
use std::sync::LazyLock;

use decode::decode_fully;

use crate::envelope::fit;
use crate::grammar::Form;
use crate::grammar::automaton::shortest;
use crate::grammar::bare_name::BareName;
use crate::grammar::primitive::Extent;
use crate::grammar::progress::streaming;
use crate::scan::{Hazard, Rewrite, Sieve, char_at};
use crate::unicode::{breaks_line, decompositions};
use crate::{Fence, LimitError, Provenance, Reason};

const BRACKETS: [char; 8] = ['<', '>', '＜', '＞', '[', ']', '［', '］'];

static BRACKET_SIEVE: LazyLock<Sieve> =
    LazyLock::new(|| Sieve::new(streaming(&BRACKETS, |text| Ok((text, ())))));

fn angle_stand_in(c: char) -> Option<char> {
    match c {
        '<' | '＜' => Some('‹'),
        '>' | '＞' => Some('›'),
        _ => None,
    }
}

fn bracket_stand_in(c: char) -> Option<char> {
    match c {
        '[' | '［' => Some('('),
        ']' | '］' => Some(')'),
        _ => angle_stand_in(c),
    }
}

/// Applies a step that answers only when it changes something.
fn then<'a>(text: Cow<'a, str>, step: impl FnOnce(&str) -> Option<String>) -> Cow<'a, str> {
    step(&text).map_or(text, Cow::Owned)
}

impl Fence {
    /// Puts `body` in the bracket form, `[name source="…"]body[/name]`. This cannot be reversed.
    ///
    /// However often a client decodes references in the result, the body and the attribute values hold no
    /// marker and no square or angle bracket.
    #[must_use]
    pub fn wrap_for_channel(&self, body: &str, from: &Provenance) -> String {
        self.bracket_envelope(&self.channel_body(body), from, false)
    }

    /// Like [`wrap_for_channel`](Self::wrap_for_channel), cut as [`wrap_within`](Self::wrap_within) cuts.
    ///
    /// # Errors
    ///
    /// If the tags alone do not fit.
    pub fn wrap_for_channel_within(
        &self,
        body: &str,
        from: &Provenance,
        max_bytes: usize,
    ) -> Result<String, LimitError> {
        let envelope = |body: &str, truncated| self.bracket_envelope(body, from, truncated);
        fit(&self.channel_body(body), max_bytes, envelope, |mut text, room| {
            // Cutting can expose half a flag or end a word where that makes a marker.
            loop {
                let safe = self.channel_body(text);
                if safe.len() <= room {
                    return safe;
                }
                text = &text[..text.floor_char_boundary(text.len().saturating_sub(safe.len() - room))];
            }
        })
    }

    /// Makes a plain field, such as a subject, safe for the same channels, and keeps its words.
    #[must_use]
    pub fn channel_safe_text(&self, text: &str) -> String {
        let text = then(decode_fully(text), |text| replace_brackets(text, angle_stand_in));
        then(text, |text| self.defuse(text, self.scanner().markers(text), '(')).into_owned()
    }

    fn bracket_envelope(&self, safe_body: &str, from: &Provenance, truncated: bool) -> String {
        let mut out = String::with_capacity(self.size_hint(safe_body, from));
        self.push_open_tag_with(&mut out, Form::Bracket, from, truncated, |fence, out, value| {
            out.push_str(&fence.channel_value(value))
        });
        out + safe_body + &self.edges(Form::Bracket).close_tag
    }

    fn channel_body<'a>(&self, body: &'a str) -> Cow<'a, str> {
        let (text, has_broken_tokens) = self.channel_steps(body);
        // U+FFFD is filler, so it joins the halves of a name that the character in its place kept apart.
        let has_joined_name =
            has_broken_tokens && self.respell_names(&text).is_some_and(|plain| plain != text);
        if has_joined_name { self.channel_steps(&text).0.into_owned().into() } else { text }
    }

    /// With the text comes whether its last step has changed it.
    fn channel_steps<'a>(&self, body: &'a str) -> (Cow<'a, str>, bool) {
        // A respelled name can complete a reference: `&l` before `ｔool_output`.
        let text = then(decode_fully(body), |text| {
            self.respell_names(text).map(|text| decode_fully(&text).into_owned())
        });
        let text = then(text, |text| replace_brackets(text, bracket_stand_in));
        if self.whole_body_hazards(Form::Bracket, &text).next().is_none() {
            return (text, false);
        }
        let text = then(text, |text| self.defuse(text, self.scanner().markers(text), '('));
        let broken = self.break_tokens(&text, self.whole_body_hazards(Form::Bracket, &text));
        broken.map_or((text, false), |broken| (broken.into(), true))
    }

    fn channel_value<'a>(&self, value: &'a str) -> Cow<'a, str> {
        if self.is_plain_value(value) && !value.contains(BRACKETS) {
            return Cow::Borrowed(value);
        }
        // A space, because closing the gap could form a reference: `&quo[]t;`.
        // NFKC must not bring out a quote or a bracket either.
        let is_edge = |c| c == '"' || BRACKETS.contains(&c);
        let ends_value = |c| breaks_line(c) || decompositions(c).any(|parts| parts.into_iter().any(is_edge));
        let text = Cow::Owned(decode_fully(value).replace(ends_value, " "));
        let text = then(text, |text| {
            let markers = self.value_hazards(text).filter(|hazard| hazard.reason != Reason::ControlToken);
            self.defuse(text, markers.map(|hazard| hazard.offset), '(')
        });
        then(text, |text| self.break_tokens(text, self.value_hazards(text)))
    }

    /// Writes each spelling of a name as its plain words.
    fn respell_names(&self, text: &str) -> Option<String> {
        let mut rewrite = Rewrite::new(text);
        for at in self.bare_names().candidates(text) {
            if at >= rewrite.done()
                && let Some((name, rest)) = self.phrases().find_map(|name| {
                    Some((name, shortest(&BareName(name), &text[at..], Extent::Whole).ok()?.0))
                })
            {
                let words = name
                    .text
                    .trim_end_matches(['_', '-'])
                    .chars()
                    .map(|c| if matches!(c, '_' | '-') { ' ' } else { c });
                rewrite.replace(at..text.len() - rest.len()).extend(words);
            }
        }
        rewrite.finish()
    }

    /// No token holds U+FFFD, and hosts do not drop it, so it cannot form a new one.
    fn break_tokens(&self, text: &str, hazards: impl Iterator<Item = Hazard>) -> Option<String> {
        self.defuse(text, hazards.map(|hazard| hazard.offset), char::REPLACEMENT_CHARACTER)
    }

    /// Replaces the characters at `offsets`, and the openers that this would turn into markers.
    fn defuse(&self, text: &str, offsets: impl Iterator<Item = usize>, stand_in: char) -> Option<String> {
        let mut rewrite = Rewrite::new(text);
        for at in self.scanner().with_earlier_openers(text, offsets) {
            rewrite.replace(at..at + char_at(text, at).len_utf8()).push(stand_in);
        }
        rewrite.finish()
    }
}

fn replace_brackets(text: &str, stand_in: impl Fn(char) -> Option<char>) -> Option<String> {
    let mut rewrite = Rewrite::new(text);
    for at in BRACKET_SIEVE.candidates(text) {
        let c = char_at(text, at);
        if let Some(stand_in) = stand_in(c) {
            rewrite.replace(at..at + c.len_utf8()).push(stand_in);
        }
    }
    rewrite.finish()
}
