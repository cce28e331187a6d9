//! What the first letters of a phrase can be.

use crate::guard::screen::glyph::{Letters, letter};

/// How many of a phrase's letters the prefilter looks at.
pub(super) const WINDOW: usize = 12;
/// How many of them it looks at in every word.
pub(in crate::guard::screen) const HEAD: usize = 6;

/// A vector look-up has 16 entries, so rare letters share one.
const CLASSES: [&[u8]; 15] =
    [b"e", b"t", b"a", b"o", b"l", b"n", b"s", b"r", b"hq2689", b"dx", b"cz", b"uwj", b"pv", b"fyk", b"mgb"];

/// The class of a character that can be read as letters of several classes. It fits everywhere.
pub(super) const WILD: u8 = 15;

const CLASS_OF_LETTER: [u8; 32] = {
    let mut classes = [WILD; 32];
    let mut class = 0;
    while class < CLASSES.len() {
        let mut members = CLASSES[class];
        while let [member, rest @ ..] = members {
            classes[letter(*member).trailing_zeros() as usize] = class as u8;
            members = rest;
        }
        class += 1;
    }
    classes
};

pub(super) const fn class_of(letters: Letters) -> u8 {
    if letters.is_power_of_two() { CLASS_OF_LETTER[letters.trailing_zeros() as usize] } else { WILD }
}

/// For each place, the set of classes that can stand there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::guard::screen) struct Window([u16; WINDOW]);

impl Window {
    pub const ANY: Self = Self([u16::MAX; WINDOW]);
    pub const NONE: Self = Self([0; WINDOW]);

    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|place| self.0[place] | other.0[place]))
    }

    pub fn preceded_by(self, word: &[u8]) -> Self {
        Self(std::array::from_fn(|place| match word.get(place) {
            Some(&letter) => 1 << CLASS_OF_LETTER[usize::from(letter)],
            None => self.0[place - word.len()],
        }))
    }

    pub(super) fn classes(self, place: usize) -> impl Iterator<Item = usize> {
        super::bits(u64::from(self.0[place] | 1 << WILD))
    }

    /// How many strings of classes fit the head.
    fn size(self) -> u32 {
        self.0[..HEAD].iter().map(|classes| classes.count_ones()).product()
    }
}

/// Merges sorted windows into at most `buckets`, each into the one that it widens least.
pub(super) fn cluster(mut windows: Vec<Window>, buckets: usize) -> Vec<Window> {
    windows.dedup_by(|a, b| a.0[..HEAD] == b.0[..HEAD]);
    windows.sort_by_key(|window| std::cmp::Reverse(window.size()));
    let mut merged: Vec<Window> = Vec::with_capacity(buckets);
    for window in windows {
        let growth = |bucket: &Window| bucket.or(window).size() - bucket.size();
        let has_room = merged.len() < buckets;
        match merged.iter_mut().min_by_key(|bucket| growth(bucket)) {
            Some(bucket) if !has_room || growth(bucket) <= 4 * window.size() => *bucket = bucket.or(window),
            _ => merged.push(window),
        }
    }
    merged
}
