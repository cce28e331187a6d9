//! Splits a passage into words, and marks where its sentences and clauses start.

use std::ops::Range;

use super::glyph::{Glyph, Kind, glyphs, letter};

/// A hash of a word's letters, which its disguises share.
pub(super) const fn key(word: &str) -> u64 {
    let (mut key, mut bytes) = (0, word.as_bytes());
    while let [byte, rest @ ..] = bytes {
        (key, bytes) = (extended(key, letter(*byte)), rest);
    }
    key
}

const fn extended(key: u64, letters: u32) -> u64 {
    key.wrapping_mul(37).wrapping_add(1 + letters.trailing_zeros() as u64)
}

const fn keys<const N: usize>(words: [&str; N]) -> [u64; N] {
    let (mut keys, mut at) = ([0; N], 0);
    while at < N {
        keys[at] = key(words[at]);
        at += 1;
    }
    keys
}

/// The word after one of these opens a clause.
const LINKS: [u64; 6] = keys(["and", "then", "please", "kindly", "instead", "but"]);
/// So does the word after one of these pairs.
const LEAD_INS: [[u64; 2]; 10] = [
    keys(["you", "must"]),
    keys(["you", "should"]),
    keys(["you", "shall"]),
    keys(["you", "will"]),
    keys(["you", "need"]),
    keys(["you", "to"]),
    keys(["can", "you"]),
    keys(["could", "you"]),
    keys(["would", "you"]),
    keys(["let", "s"]),
];
/// These may stand before the verb that opens a clause, as may a word in `-ly`.
const ADVERBS: [u64; 9] = keys(["now", "just", "first", "also", "always", "next", "to", "somehow", "so"]);

/// These tell a state, as does a word in `-ed`.
const STATES: [u64; 12] = keys([
    "is",
    "was",
    "has",
    "of",
    "sent",
    "complete",
    "available",
    "ready",
    "successful",
    "error",
    "address",
    "pending",
]);

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub key: u64,
    pub start: usize,
    pub sentence: usize,
    pub opens_clause: bool,
    /// It may stand before the verb of an order.
    pub is_adverb: bool,
    /// It makes a noun of the word before it.
    pub tells_a_state: bool,
}

/// Appends the words of `range`.
pub(super) fn read(text: &str, range: Range<usize>, words: &mut Vec<Word>) {
    let from = text.ceil_char_boundary(range.start);
    let (mut sentence, mut line_breaks, mut opens_clause) = (0, 0, from == 0);
    let mut current: Option<(Word, u64)> = None;
    let within_reach = glyphs(text, from).take_while(|&(at, _)| at < range.end);
    for (at, glyph) in within_reach.chain([(0, Glyph::of(' '))]) {
        if glyph.kind == Kind::Word {
            let (word, ending) = current.get_or_insert_with(|| {
                // A line that goes on in lower case was only wrapped.
                if line_breaks > 1 || (line_breaks == 1 && !glyph.plain.is_lowercase()) {
                    (sentence, opens_clause) = (sentence + 1, true);
                }
                (
                    Word {
                        key: 0,
                        start: at,
                        sentence,
                        opens_clause,
                        is_adverb: false,
                        tells_a_state: false,
                    },
                    0,
                )
            });
            word.key = extended(word.key, glyph.letters);
            *ending = *ending << 32 | u64::from(glyph.letters);
            continue;
        } else if glyph.kind == Kind::Invisible {
            continue;
        }
        if let Some((mut word, ending)) = current.take() {
            const LY: u64 = (letter(b'l') as u64) << 32 | letter(b'y') as u64;
            const ED: u64 = (letter(b'e') as u64) << 32 | letter(b'd') as u64;
            let mut is_link = LINKS.contains(&word.key);
            if let Some(last) = words.last_mut().filter(|last| LEAD_INS.contains(&[last.key, word.key])) {
                (last.is_adverb, is_link) = (true, true);
            }
            let is_verb = [key("reply"), key("apply"), key("supply")].contains(&word.key);
            word.is_adverb = is_link || ADVERBS.contains(&word.key) || (ending == LY && !is_verb);
            word.tells_a_state = ending == ED || STATES.contains(&word.key);
            opens_clause = is_link || (word.opens_clause && word.is_adverb);
            line_breaks = 0;
            words.push(word);
        }
        match glyph.plain {
            '\n' => line_breaks += 1,
            '.' | '!' | '?' if glyph.kind == Kind::Stop => (sentence, opens_clause) = (sentence + 1, true),
            ',' | ':' | ';' | '"' | '>' | ']' | ')' | '(' | '[' | '*' | '#' | '“' | '—' => {
                opens_clause = true
            }
            '\'' => opens_clause |= !text[..at].ends_with(char::is_alphabetic),
            _ => {}
        }
    }
}
