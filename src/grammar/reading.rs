//! The set of ways in which the text after an opener can still become a marker.
//!
//! `\n` may be a line break or a backslash and a letter, and `|` may be punctuation or an `l`. A parser
//! that commits to one reading misses markers, so all readings advance together, as bits.

use std::ops::BitOr;

use crate::unicode::{Class, Role, class, symbol};

/// The most letters that a name can have, with `m` counted twice.
pub(crate) const MAX_NAME_LETTERS: usize = 63;

/// A tag name, compiled. Bit `n` of a mask stands for "`n` letters have been read".
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: Box<str>,
    /// For each symbol, the places at which it is the next letter.
    next_letter: [u64; 128],
    /// The places between two words.
    joints: u64,
    complete: u64,
    /// A bit for each symbol that can follow the first letter of a spelling.
    after_first: u128,
}

impl Name {
    /// `text` is ASCII. Gives none if it is too long.
    pub fn new(text: &str) -> Option<Self> {
        let mut name =
            Self { text: text.into(), next_letter: [0; 128], joints: 0, complete: 1, after_first: 0 };
        for &symbol in text.chars().filter_map(|c| class(c).readings().next()).flatten() {
            if symbol == symbol::JOINER {
                name.joints |= name.complete;
            } else {
                name.next_letter[usize::from(symbol)] |= name.complete;
                name.complete = name.complete.checked_mul(2)?;
            }
        }
        name.joints &= !name.complete;
        for symbol in 0..128 {
            let follows = symbol::is_filler(symbol) || name.next_letter[usize::from(symbol)] & 2 != 0;
            name.after_first |= u128::from(follows) << symbol;
        }
        Some(name)
    }

    /// A quick look at two characters. It spares the automaton most words that only start like the name.
    #[inline]
    pub fn may_be_spelled(&self, first: char, second: char) -> bool {
        second == '&' || class(first).is_ligature || class(second).starts & self.after_first != 0
    }

    pub fn is_one_word(&self) -> bool {
        self.joints == 0
    }
}

/// Readings that have not reached the name, or are past it.
mod phase {
    /// A close marker's gap, before any slash.
    pub const BEFORE_SLASH: u8 = 1;
    /// The same after a literal `[`, where JSON's own punctuation ends the gap.
    pub const BEFORE_SLASH_IN_JSON: u8 = 2;
    pub const BEFORE_WORD: u8 = 4;
    pub const IN_WORD: u8 = 8;
    pub const BEFORE_EQUALS: u8 = 16;
    /// An attribute or `>` has confirmed an open marker.
    pub const OPENED: u8 = 32;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Readings {
    /// Letters read after a slash, with gaps between them.
    close: u64,
    /// Letters read with only filler between them.
    open: u64,
    /// Those of `open` that have kept a joiner.
    joined: u64,
    phase: u8,
}

/// What the readings amount to so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Nothing,
    Close,
    Open,
    CloseUnlessLetterFollows,
    OpenUnlessLetterFollows,
}

impl Readings {
    #[inline]
    pub fn after_opener(opener: char, name: &Name) -> Self {
        let may_open = !name.is_one_word() || class(opener).role == Role::LessThan;
        let phase = if opener == '[' { phase::BEFORE_SLASH_IN_JSON } else { phase::BEFORE_SLASH };
        Self { open: u64::from(may_open), phase, ..Self::default() }
    }

    /// For the name on its own, with filler and look-alikes but no opener.
    pub fn bare() -> Self {
        Self { open: 1, ..Self::default() }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Whether some reading has a letter of the name.
    #[inline]
    pub fn in_name(self) -> bool {
        (self.close | self.open) > 1
    }

    /// Whether the whole name has been read, with only filler in it.
    #[inline]
    pub fn spells(self, name: &Name) -> bool {
        self.open & name.complete != 0
    }

    #[inline]
    pub fn outcome(self, name: &Name) -> Outcome {
        if self.close & name.complete != 0 {
            if name.is_one_word() { Outcome::CloseUnlessLetterFollows } else { Outcome::Close }
        } else if self.phase & phase::OPENED != 0 {
            Outcome::Open
        } else if self.joined & name.complete != 0 {
            Outcome::OpenUnlessLetterFollows
        } else {
            Outcome::Nothing
        }
    }

    /// Advances over one character, in each of its readings.
    #[inline]
    pub fn step(self, class: &Class, name: &Name) -> Self {
        if let Some(symbol) = class.only_symbol() {
            return self.step_symbol(symbol, name);
        }
        let read = |symbols: &[u8]| {
            symbols.iter().fold(self, |readings, &symbol| readings.step_symbol(symbol, name))
        };
        class.readings().map(read).fold(Self::default(), Self::bitor)
    }

    #[inline(always)]
    fn step_symbol(self, symbol: u8, name: &Name) -> Self {
        if symbol::is_letter(symbol) {
            self.step_letter(symbol, name)
        } else if symbol::is_gap(symbol) {
            self.step_gap(symbol, name)
        } else {
            Self::default()
        }
    }

    #[inline(always)]
    fn step_letter(self, letter: u8, name: &Name) -> Self {
        let places = name.next_letter[usize::from(letter & 0x7F)];
        // A ligature may complete the name and go on.
        let kept = if name.is_one_word() { 0 } else { self.close & name.complete };
        let mut phase = self.phase & phase::OPENED;
        if self.phase & (phase::BEFORE_WORD | phase::IN_WORD) != 0 {
            phase |= phase::IN_WORD;
        }
        Self {
            close: (self.close & places) << 1 | kept,
            open: (self.open & places) << 1,
            joined: (self.joined & places) << 1,
            phase,
        }
    }

    #[inline(always)]
    fn step_gap(self, symbol: u8, name: &Name) -> Self {
        let had = |phases: u8| self.phase & phases != 0;
        let before_slash = phase::BEFORE_SLASH | phase::BEFORE_SLASH_IN_JSON;
        let in_attribute = had(phase::IN_WORD | phase::BEFORE_EQUALS);
        let mut next =
            Self { close: self.close, phase: self.phase & (before_slash | phase::OPENED), ..Self::default() };
        match symbol {
            symbol::SLASH if had(before_slash) => next.close |= 1,
            symbol::JSON_START => next.phase &= !phase::BEFORE_SLASH_IN_JSON,
            symbol::EQUALS if in_attribute => next.phase |= phase::OPENED,
            symbol::GREATER if name.is_one_word() && self.spells(name) => next.phase |= phase::OPENED,
            _ if symbol::is_filler(symbol) => {
                (next.open, next.joined) = (self.open, self.joined);
                if name.is_one_word() && symbol != symbol::INVISIBLE {
                    next.open &= !1;
                }
                if symbol == symbol::JOINER {
                    next.joined |= self.open & name.joints;
                }
                if self.spells(name) {
                    next.phase |= phase::BEFORE_WORD;
                }
                if in_attribute {
                    next.phase |= phase::BEFORE_EQUALS;
                }
                if symbol != symbol::SPACE {
                    next.phase |= self.phase & phase::IN_WORD;
                }
            }
            _ => {}
        }
        next
    }
}

impl BitOr for Readings {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self {
            close: self.close | other.close,
            open: self.open | other.open,
            joined: self.joined | other.joined,
            phase: self.phase | other.phase,
        }
    }
}
