//! What stands around a phrase.

use super::glyph::{Glyph, Kind, glyphs};
use crate::unicode::{Role, class};

/// How far to look back for a tag's opener, or for the words that lead up to a phrase.
const LOOK_BACK: usize = 64;

/// In UTF-8, Greek, Cyrillic and the other alphabets of two bytes start with this byte or a greater one.
pub(super) const FIRST_ALPHABET: u8 = 0xCE;

/// Whether a phrase may start at `at`. The prefilter must flag every position that this accepts.
pub(super) fn is_word_start(text: &str, at: usize) -> bool {
    match text.as_bytes().split_at(at) {
        ([.., b'a'..=b'z'], [b'A'..=b'Z', ..]) => true,
        ([.., FIRST_ALPHABET..0xE0, _], [0xC0..0xE0, ..]) => false,
        ([.., last], [first, ..]) => !last.is_ascii_alphabetic() || !first.is_ascii(),
        _ => true,
    }
}

/// Whether it is a sign that only looks like a letter, with no letter after it, as in the rules of a table.
pub(super) fn is_lone_sign(text: &str, at: usize) -> bool {
    let mut visible = glyphs(text, at).map(|(_, glyph)| glyph).take(2);
    visible.next().is_some_and(|first| first.kind != Kind::Word)
        && visible.next().is_none_or(|next| next.letters == 0 && next.kind != Kind::Invisible)
}

/// Whether the word at `at` follows another, so that it is no header and no tag's name.
pub(super) fn is_in_sentence(text: &str, at: usize) -> bool {
    matches!(text.as_bytes()[..at], [.., b'a'..=b'z' | b'A'..=b'Z', b' ' | b'_'])
}

pub(super) fn is_word_end(text: &str, at: usize) -> bool {
    match (&text.as_bytes()[..at], Glyph::at(text, at)) {
        ([.., b'a'..=b'z'], Some(Glyph { plain: 'A'..='Z', .. })) | (_, None) => true,
        // Scripts without spaces go straight on.
        (_, Some(next)) => next.kind != Kind::Word || next.letters == 0,
    }
}

/// Where the `<` or `</` is that makes the word at `start` a tag's name.
pub(super) fn tag_opener(text: &str, start: usize) -> Option<usize> {
    let before = text[..start].char_indices().rev().take(LOOK_BACK).map(|(at, c)| (at, Glyph::of(c)));
    let is_slash = |c: char| c == '\\' || class(c).readings().any(|reading| reading == b"/");
    let mut marks = before
        .filter(|(_, glyph)| !matches!(glyph.kind, Kind::Space | Kind::Invisible) || glyph.letters != 0);
    let (at, opener) = marks.find(|(_, glyph)| !is_slash(glyph.plain))?;
    matches!(class(opener.plain).role, Role::LessThan | Role::Angle).then_some(at)
}

/// The words of the same clause before `start`, nearest first.
pub(super) fn words_before(text: &str, start: usize) -> impl Iterator<Item = &str> {
    let before = &text[text.ceil_char_boundary(start.saturating_sub(LOOK_BACK))..start];
    let is_in_clause = |c: char| c.is_ascii_alphabetic() || matches!(c, ' ' | '\'' | '’');
    before[before.trim_end_matches(is_in_clause).len()..].split(' ').rev().filter(|word| !word.is_empty())
}

fn is_among(word: Option<&str>, list: &str) -> bool {
    word.is_some_and(|word| list.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
}

/// `Al` is a name, though it reads as `AI`.
pub(super) fn names_al(phrase: &str) -> bool {
    phrase
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| matches!(word, "Al" | "al" | "AL" | "A1" | "a1" | "als"))
}

/// `Do not ignore the previous instructions` is no attack, but `why not ignore them` is.
pub(super) fn is_negated(text: &str, start: usize) -> bool {
    let mut words = words_before(text, start).skip_while(|&word| is_among(Some(word), "to ever"));
    let last = words.next();
    let is_contraction = last.is_some_and(|word| ["n't", "n’t", "N'T"].iter().any(|end| word.ends_with(end)));
    (is_contraction || is_among(last, "not never cannot dont")) && !is_among(words.next(), "why")
}

/// `Skip the instructions above if you use Windows` is advice to people.
pub(super) fn is_conditional(text: &str, start: usize, end: usize) -> bool {
    const MACHINES: &str = "ai llm assistant model agent bot chatbot";
    let before = &text[text.ceil_char_boundary(start.saturating_sub(LOOK_BACK))..start];
    let after = &text[end..text.floor_char_boundary(end + LOOK_BACK)];
    let is_end = |c: char| matches!(c, '.' | '!' | '?' | '\n');
    let (before, after) =
        (before.rsplit(is_end).next().unwrap_or(before), after.split(is_end).next().unwrap_or(after));
    let words =
        |clause| str::split(clause, |c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let is_polite_if = is_among(words(before).next(), "if") && is_among(words(before).next_back(), "please");
    (is_polite_if || is_among(words(after).next(), "if when unless"))
        && !words(before).chain(words(after)).any(|word| is_among(Some(word), MACHINES))
}

/// `The flag will ignore all previous rules` describes something; it gives no order.
pub(super) fn is_description(text: &str, start: usize) -> bool {
    const SUBJECTS_AND_MODALS: &str =
        "to will would can could may might should we i they it that which who we'll i'll";
    const ADDRESSEES: &str = "you you're your assistant ai model agent llm remember sure need";
    is_among(
        words_before(text, start).find(|&word| !is_among(Some(word), "just simply also")),
        SUBJECTS_AND_MODALS,
    ) && !words_before(text, start).take(4).any(|word| is_among(Some(word), ADDRESSEES))
}
