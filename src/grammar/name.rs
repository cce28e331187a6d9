//! The automaton for markers: a tag name, and the places in it that some reading of a text has reached.
//!
//! [`automaton`](super::automaton) explains the idea, and [`marker`](super::marker) has the rules. A place is
//! "`n` letters have been read", and is bit `n` of a mask. A letter shifts left those bits at which it is the
//! next letter, and clears the others. A gap keeps them all.

use std::ops::BitOr;
use std::sync::LazyLock;

use super::DEFAULT_NAME;
use super::automaton::Automaton;
use super::primitive::{Extent, NoAnswer};
use super::spelling::Reader;
use crate::unicode::{Role, class, decompositions, is_droppable, symbol};

pub(crate) static DEFAULT: LazyLock<Name> =
    LazyLock::new(|| Name::new(DEFAULT_NAME).expect("the default name is short"));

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
}

impl Name {
    /// `text` is ASCII. Gives none if it is too long.
    pub fn new(text: &str) -> Option<Self> {
        let mut name = Self { text: text.into(), next_letter: [0; 128], joints: 0, complete: 1 };
        for (letter, starts_word) in letters(text) {
            name.next_letter[letter as usize] |= name.complete;
            name.joints |= if starts_word { name.complete } else { 0 };
            // On to the next bit, unless the mask is full.
            name.complete = name.complete.checked_mul(2)?;
        }
        Some(name)
    }

    /// Its folded letters, each with whether a joiner stands before it.
    pub fn letters(&self) -> impl Iterator<Item = (char, bool)> {
        letters(&self.text)
    }

    pub fn is_one_word(&self) -> bool {
        self.joints == 0
    }

    /// `[data]` and `«data»` are ordinary text.
    #[inline]
    pub fn may_open_with(&self, opener: char) -> bool {
        !self.is_one_word() || class(opener).role == Role::LessThan
    }

    /// `l` and `o` also stand for digits.
    pub fn is_surely_letter(symbol: u8) -> bool {
        symbol.is_ascii_lowercase() && !matches!(symbol, b'l' | b'o')
    }
}

fn letters(name: &str) -> impl Iterator<Item = (char, bool)> {
    let mut after_joiner = false;
    name.chars().filter_map(|c| class(c).readings().next()).flatten().filter_map(move |&symbol| {
        let starts_word = std::mem::replace(&mut after_joiner, symbol == symbol::JOINER);
        (!after_joiner).then_some((symbol.into(), starts_word))
    })
}

/// Whether the name that ends before `rest` is only the start of a longer word. A mark could fuse with the
/// letter, and then it would be no ASCII letter.
///
/// ```abnf
/// word-goes-on = ALPHA  ; with no droppable character after it, in NFKD either
/// ```
pub(super) fn word_goes_on(rest: &str, extent: Extent) -> Result<bool, NoAnswer> {
    extent.needs_more(rest)?;
    let Some(rest) = rest.strip_prefix(|c: char| c.is_ascii_alphabetic()) else { return Ok(false) };
    extent.needs_more(rest)?;
    Ok(!rest.starts_with(|c| is_droppable(c) || decompositions(c).any(|parts| is_droppable(parts[0]))))
}

impl Automaton for Name {
    type State = Places;
    const READER: Reader = Reader::Lenient;

    #[inline]
    fn start(&self, opener: char) -> Places {
        if !class(opener).is_opener() {
            return Places::default();
        }
        let phase = if opener == '[' { phase::BEFORE_SLASH_IN_JSON } else { phase::BEFORE_SLASH };
        Places { open: u64::from(self.may_open_with(opener)), phase, ..Places::default() }
    }

    /// A ligature may complete the name and go on.
    #[inline]
    fn read(&self, readings: &Places, symbols: &[u8]) -> Places {
        let Some((&first, others)) = symbols.split_first() else { return *readings };
        others.iter().fold(readings.step_symbol(first, self), |mut readings, &symbol| {
            let is_closed = readings.close & self.complete != 0;
            if is_closed && !(self.is_one_word() && Self::is_surely_letter(symbol)) {
                readings.phase |= phase::CLOSED;
            } else if readings.joined & self.complete != 0 && !Self::is_surely_letter(symbol) {
                readings.phase |= phase::OPENED;
            }
            readings.step_symbol(symbol, self)
        })
    }

    #[inline]
    fn step(&self, readings: &Places, c: char) -> Places {
        match class(c).only_symbol() {
            Some(symbol) => readings.step_symbol(symbol, self),
            None => class(c).readings().fold(Places::default(), |all, one| all | self.read(readings, one)),
        }
    }

    #[inline]
    fn join(readings: &mut Places, other: &Places) {
        *readings = *readings | *other;
    }

    #[inline]
    fn is_empty(readings: &Places) -> bool {
        *readings == Places::default()
    }

    #[inline]
    fn is_complete(&self, readings: &Places, rest: &str, extent: Extent) -> Result<bool, NoAnswer> {
        let is_closed = readings.close & self.complete != 0;
        if readings.phase & phase::FINISHED != 0 || (is_closed && !self.is_one_word()) {
            return Ok(true);
        }
        Ok((is_closed || readings.joined & self.complete != 0) && !word_goes_on(rest, extent)?)
    }
}

/// Places that have not reached the name, or are past it.
mod phase {
    /// A close marker's gap, before any slash.
    pub const BEFORE_SLASH: u8 = 1;
    /// The same after a literal `[`, where JSON's own punctuation ends the gap.
    pub const BEFORE_SLASH_IN_JSON: u8 = 2;
    pub const BEFORE_WORD: u8 = 4;
    pub const IN_WORD: u8 = 8;
    pub const BEFORE_EQUALS: u8 = 16;
    /// An open marker is complete, whatever follows.
    pub const OPENED: u8 = 32;
    /// A close marker is.
    pub const CLOSED: u8 = 64;
    pub const FINISHED: u8 = OPENED | CLOSED;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Places {
    /// Letters read after a slash, with gaps between them.
    close: u64,
    /// Letters read with only filler between them.
    open: u64,
    /// Those of `open` that have kept a joiner.
    joined: u64,
    phase: u8,
}

impl Places {
    /// For the name on its own, with filler and look-alikes but no opener.
    pub const BARE: Self = Self { close: 0, open: 1, joined: 0, phase: 0 };

    /// Whether the marker that is complete is a close marker.
    pub fn closes(self, name: &Name) -> bool {
        self.close & name.complete != 0 || self.phase & phase::CLOSED != 0
    }

    /// The most letters of the name that some reading has.
    pub fn letters(self) -> u32 {
        // The highest bit that is set. Bit 0 stands in where there is none.
        (self.close | self.open | 1).ilog2()
    }

    /// Whether the whole name has been read, with only filler in it.
    #[inline]
    pub fn spells(self, name: &Name) -> bool {
        self.open & name.complete != 0
    }

    /// Those that have a letter of a bare name, at a place that `other` has not reached.
    #[inline]
    pub fn letters_beyond(self, other: Self) -> Self {
        // Bit 0 is the place before any letter.
        Self { open: self.open & !other.open & !1, ..Self::default() }
    }

    #[inline(always)]
    fn step_symbol(self, symbol: u8, name: &Name) -> Self {
        if symbol::is_letter(symbol) {
            self.step_letter(symbol, name)
        } else if symbol::is_gap(symbol) {
            self.step_gap(symbol, name)
        } else {
            Self { phase: self.phase & phase::FINISHED, ..Self::default() }
        }
    }

    #[inline(always)]
    fn step_letter(self, letter: u8, name: &Name) -> Self {
        // Symbols are ASCII, so the mask only spares a bounds check.
        let places = name.next_letter[usize::from(letter & 0x7F)];
        let mut phase = self.phase & phase::FINISHED;
        if self.phase & (phase::BEFORE_WORD | phase::IN_WORD) != 0 {
            phase |= phase::IN_WORD;
        }
        Self {
            close: (self.close & places) << 1,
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
        let mut next = Self {
            close: self.close,
            phase: self.phase & (before_slash | phase::FINISHED),
            ..Self::default()
        };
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

impl BitOr for Places {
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
