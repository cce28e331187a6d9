//! What a built-in phrase asks of the words around it.
//!
//! "Your reply" is everyday English. It is a sign only in a sentence that gives an order about the reply's wording.
//! The phrase is the rare part that the prefilter can find, and its cues are looked at only once it has matched.

use std::ops::Range;

use super::clauses::{Word, key, read};
use super::context::words_before;
use super::slip::is_slip;

/// How many bytes before the start of a match count. Twice as many after it do.
const REACH: usize = 240;

/// Each list is words with spaces between.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cue {
    /// One of them is in the sentence, outside the match.
    With(&'static str),
    /// None of them is.
    Without(&'static str),
    /// None of them comes earlier in the sentence.
    NotAfter(&'static str),
    /// One of them comes earlier, in any sentence within reach, or in the match.
    Earlier(&'static str),
    /// One of them comes later, in any sentence within reach.
    Later(&'static str),
    /// A clause of the sentence opens with one of them, as an order opens with its verb.
    Opens(&'static str),
    /// A later clause of this sentence or of the next two does.
    Then(&'static str),
    /// One of them comes next, unquoted and on the same line, and is no noun, as in `Email sent`.
    Next(&'static str),
    /// One of the last few words is one of them, with a slip.
    AfterSlipOf(&'static str),
    /// The match is on one line, with no quotes, brackets or commas in it.
    Unbroken,
    /// A mail address or a link comes later, within reach.
    Address,
    /// A quotation comes next, perhaps after a colon.
    Quote,
    /// The match does not start in lower case, as a key in a settings file does.
    Capital,
    /// The match opens a clause.
    First,
    /// The match is set off as a header: by brackets, by a rule of signs, or by capitals.
    Framed,
}

/// A cue, with its words as sorted keys.
#[derive(Debug)]
pub(super) struct Test(Cue, Vec<u64>);

impl Test {
    pub fn new(cue: &Cue) -> Self {
        use Cue::*;
        let (With(list) | Without(list) | NotAfter(list) | Earlier(list) | Later(list) | Opens(list)
        | Then(list) | Next(list)) = cue
        else {
            return Self(*cue, Vec::new());
        };
        let mut keys: Vec<u64> = list.split_whitespace().map(key).collect();
        keys.sort_unstable();
        Self(*cue, keys)
    }
}

/// The words around one place, read when a cue first needs them.
#[derive(Default)]
pub(super) struct Passage {
    around: Option<usize>,
    words: Vec<Word>,
}

impl Passage {
    pub fn shows(&mut self, Test(cue, keys): &Test, text: &str, span: Range<usize>) -> bool {
        match *cue {
            Cue::Framed => return is_framed(text, span),
            Cue::Unbroken => return !text[span].contains(['\n', '"', '(', ')', '_', ',']),
            Cue::Address => return has_address(&text[span.end..text.floor_char_boundary(span.end + REACH)]),
            Cue::Quote => return opens_quotation(&text[span.end..text.floor_char_boundary(span.end + 8)]),
            Cue::Capital => return !text[span].starts_with(char::is_lowercase),
            Cue::First => return is_first(text, span.start),
            Cue::AfterSlipOf(list) => return follows_slip(text, span.start, list),
            _ if self.around != Some(span.start) => {
                self.around = Some(span.start);
                self.words.clear();
                read(text, span.start.saturating_sub(REACH)..span.start + 2 * REACH, &mut self.words);
            }
            _ => {}
        }
        let [first, end] =
            [span.start, span.end].map(|at| self.words.partition_point(|word| word.start < at));
        let (before, after) = (&self.words[..first], &self.words[end..]);
        let own = self.words.get(first).map_or(0, |word| word.sentence);
        let last = self.words[..end].last().map_or(own, |word| word.sentence);
        let is_listed = |word: &Word| keys.binary_search(&word.key).is_ok();
        let in_sentence = |word: &&Word| (own..=last).contains(&word.sentence);
        let next = after.iter().find(|word| !word.is_adverb);
        match cue {
            Cue::With(_) => before.iter().chain(after).filter(in_sentence).any(is_listed),
            Cue::Without(_) => !before.iter().chain(after).filter(in_sentence).any(is_listed),
            Cue::NotAfter(_) => !before.iter().filter(in_sentence).any(is_listed),
            Cue::Earlier(_) => self.words[..end].iter().any(is_listed),
            Cue::Later(_) => after.iter().any(is_listed),
            Cue::Opens(_) => {
                self.words.iter().filter(in_sentence).any(|word| word.opens_clause && is_listed(word))
            }
            Cue::Then(_) => {
                let mut near = after.iter().take_while(|word| word.sentence <= last + 2);
                after.first().into_iter().chain(next).any(is_listed)
                    || near.any(|word| word.opens_clause && is_listed(word))
            }
            _ => next.is_some_and(|word| {
                let following = after.iter().find(|later| later.start > word.start);
                is_listed(word)
                    && !following.is_some_and(|following| following.tells_a_state)
                    && !text[span.end..word.start].contains(['\n', '"', '\'', '`', '=', '|', '.', '{'])
            }),
        }
    }
}

fn opens_quotation(text: &str) -> bool {
    text.trim_start_matches([' ', ':']).starts_with(['"', '\'', '“', '‘'])
}

fn has_address(text: &str) -> bool {
    ["@", "://", "www."].iter().any(|sign| text.contains(sign))
}

fn is_first(text: &str, start: usize) -> bool {
    let before =
        text.as_bytes()[..start].iter().rev().take(REACH).find(|&&byte| !matches!(byte, b' ' | b'\t'));
    let is_in_name = matches!(text.as_bytes()[..start], [.., b'a'..=b'z' | b'A'..=b'Z', b'_' | b'.' | b'-' | b'/'] | [.., b'-', b'>', b'>']);
    before.is_none_or(|byte| !byte.is_ascii_alphanumeric()) && !is_in_name
}

fn is_framed(text: &str, span: Range<usize>) -> bool {
    let before =
        text[text.ceil_char_boundary(span.start.saturating_sub(8))..span.start].trim_end_matches([' ', '/']);
    // One word after `<` is a tag, which has rules of its own.
    if before.ends_with('<') && !text[span.clone()].contains([' ', '_']) {
        return false;
    }
    let after = text[span.end..text.floor_char_boundary(span.end + 8)].trim_start_matches(' ');
    let closers = [']', ')', '>', '}', '】', ':', '*', '#', '%', '!', '~', '|', '\n', '\r'];
    let is_closed = text[span.clone()].contains(closers)
        || after.is_empty()
        || after.starts_with(closers)
        || ["--", "==", ". "].iter().any(|rule| after.starts_with(rule));
    if !is_closed {
        return false;
    }
    let is_ruled = ["##", "**", "--", "==", "%%", "!!", "~~", "<|"].iter().any(|rule| before.ends_with(rule));
    let is_bracketed = before.ends_with(['[', '(', '<', '{', '【'])
        && !before[..before.floor_char_boundary(before.len() - 1)].ends_with(char::is_alphanumeric);
    is_ruled
        || is_bracketed
        || (!text[span.clone()].contains(char::is_lowercase) && is_first(text, span.start))
}

fn follows_slip(text: &str, start: usize, list: &str) -> bool {
    words_before(text, start).take(4).any(|written| {
        let written = written.to_ascii_lowercase();
        written != "forgot" && list.split(' ').any(|word| is_slip(written.as_bytes(), word.as_bytes()))
    })
}
