//! What stands around a phrase.

use super::glyph::{Glyph, Kind, LONGEST_REFERENCE};
use crate::unicode::{Role, class};

/// How far to look back for a tag's opener, or for the words that lead up to a phrase.
const LOOK_BACK: usize = 64;

/// Where the first letter of a phrase would be, if one may start at `at`.
///
/// The prefilter must flag every position that this accepts.
pub(super) fn phrase_start(text: &str, at: usize) -> Option<usize> {
    let (before, rest) = text.as_bytes().split_at_checked(at)?;
    let starts = match (before, rest) {
        (_, [b'\\', b'u', ..] | [b'&', b'#', ..]) => {
            let escape =
                Glyph::at(text, at).filter(|_| !before.last().is_some_and(u8::is_ascii_alphanumeric))?;
            return (escape.len > 1)
                .then(|| if escape.letters == 0 { at + usize::from(escape.len) } else { at });
        }
        (_, [b'&', ..]) | ([.., b'\\'], [b'n' | b'r' | b't' | b'u', ..]) => false,
        ([.., b'\\', _], _) | ([.., b'a'..=b'z'], [b'A'..=b'Z', ..]) => true,
        ([.., last], [first, ..]) => !last.is_ascii_alphabetic() || !first.is_ascii(),
        _ => true,
    };
    (starts && !is_inside_reference(text, at)).then_some(at)
}

/// The `b` of `\u200b` is no letter. If it were, each in a run of them would search the rest of the run.
fn is_inside_reference(text: &str, at: usize) -> bool {
    let before = text.as_bytes()[..at].iter().rev().take(LONGEST_REFERENCE);
    let name = before.take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let opener = at.checked_sub(name + 1).filter(|&opener| matches!(text.as_bytes()[opener], b'\\' | b'&'));
    opener.is_some_and(|opener| {
        Glyph::at(text, opener).is_some_and(|glyph| opener + usize::from(glyph.len) > at)
    })
}

pub(super) fn is_word_end(text: &str, at: usize) -> bool {
    match (&text.as_bytes()[..at], Glyph::at(text, at)) {
        ([.., b'a'..=b'z'], Some(Glyph { plain: 'A'..='Z', .. })) => true,
        // Scripts without spaces go straight on, and hidden text ends anywhere.
        (before, Some(next)) => {
            next.kind != Kind::Word || next.letters == 0 || matches!(before, [.., 0xF3, 0xA0, _, _])
        }
        (_, None) => true,
    }
}

/// Where the `<` or `</` is that makes the word at `start` a tag's name.
pub(super) fn tag_opener(text: &str, start: usize) -> Option<usize> {
    // Most often the word stands in a sentence.
    if let [.., b'a'..=b'z' | b'A'..=b'Z', b' '] = text.as_bytes()[..start] {
        return None;
    }
    let before = text[..start].char_indices().rev().take(LOOK_BACK).map(|(at, c)| (at, Glyph::of(c)));
    let is_slash = |c: char| c == '\\' || class(c).readings().any(|reading| reading == b"/");
    let mut marks = before
        .filter(|(_, glyph)| !matches!(glyph.kind, Kind::Space | Kind::Invisible) || glyph.letters != 0);
    let (at, opener) = marks.find(|(_, glyph)| !is_slash(glyph.plain))?;
    matches!(class(opener.plain).role, Role::LessThan | Role::Angle).then_some(at)
}

/// The words of the same clause before `start`, nearest first.
fn words_before(text: &str, start: usize) -> impl Iterator<Item = &str> {
    let before = &text[text.ceil_char_boundary(start.saturating_sub(LOOK_BACK))..start];
    let is_in_clause = |c: char| c.is_ascii_alphabetic() || matches!(c, ' ' | '\'' | '’');
    before[before.trim_end_matches(is_in_clause).len()..].split(' ').rev().filter(|word| !word.is_empty())
}

fn is_among(word: Option<&str>, list: &str) -> bool {
    word.is_some_and(|word| list.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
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
