//! The first letters of the phrases, as an exact set.

use super::fold::{FLAGS, IN_SENTENCE, MARKUP, UNKNOWN, code_of_letter};
use crate::guard::screen::trie::Trie;

/// The most letters of a head.
pub(in crate::guard::screen) const HEAD: usize = 16;
/// Stands among a head's letters for a `<`, and ends it.
const MARKUP_LETTER: u8 = 31;

/// How a phrase starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::guard::screen) struct Head {
    /// Big-endian, so that heads sort as their letters do.
    letters: u128,
    len: usize,
    /// It does not follow a word and a space.
    pub is_set_off: bool,
}

impl Head {
    pub fn empty(is_set_off: bool) -> Self {
        Self { letters: 0, len: 0, is_set_off }
    }

    pub fn len(self) -> usize {
        self.len
    }

    pub fn then(self, letter: u8) -> Self {
        Self {
            letters: self.letters | u128::from(letter) << (8 * (HEAD - 1 - self.len)),
            len: self.len + 1,
            ..self
        }
    }

    pub fn then_markup(self) -> Self {
        self.then(MARKUP_LETTER)
    }

    pub(super) fn codes(self) -> impl Iterator<Item = u8> {
        let code = |letter| if letter == MARKUP_LETTER { MARKUP } else { code_of_letter(letter) };
        self.letters.to_be_bytes().into_iter().take(self.len).map(code)
    }
}

#[derive(Debug)]
pub(super) struct Heads {
    trie: Trie,
    are_set_off: Vec<bool>,
}

impl Heads {
    /// `heads` must be sorted.
    pub fn new(heads: &[Head]) -> Self {
        let letters: Vec<[u8; HEAD]> = heads.iter().map(|head| head.letters.to_be_bytes()).collect();
        let words: Vec<&[u8]> =
            letters.iter().zip(heads).map(|(letters, head)| &letters[..head.len]).collect();
        Self { trie: Trie::new(&words), are_set_off: heads.iter().map(|head| head.is_set_off).collect() }
    }

    /// Whether `codes` start with a head, or with part of one and an unknown code.
    #[inline]
    pub fn may_start(&self, codes: &[u8]) -> bool {
        let (mut node, is_set_off) = (self.trie.root(), codes[0] & IN_SENTENCE == 0);
        for code in codes.iter().map(|code| code & !FLAGS) {
            let letter = match code {
                0 => break,
                UNKNOWN => return true,
                MARKUP => MARKUP_LETTER,
                _ => code - code_of_letter(0),
            };
            let Some(child) = self.trie.child(node, 1 << letter) else { break };
            node = child;
            // Of two heads with the same letters, the one that may stand anywhere sorts first.
            if node.words().next().is_some_and(|head| is_set_off || !self.are_set_off[head]) {
                return true;
            }
        }
        false
    }
}
