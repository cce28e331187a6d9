//! A second look at openers whose gap is longer than the sieve's window, as after each `[` of indented JSON.

use crate::grammar::reading::{Name, Outcome, Readings};
use crate::unicode::class;

/// Longer gaps go to the grammar, which knows the limit of the look-ahead.
const MAX_GAP: usize = 256;

/// Whether the meaning of `byte` depends on the bytes after it.
pub(super) fn is_unknown(byte: u8) -> bool {
    !byte.is_ascii() || matches!(byte, b'&' | b'\\')
}

/// What a byte does to all readings at one stage of a marker. The stronger effect is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Ends,
    Waits,
    Advances,
    /// Only the grammar can tell.
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Gaps {
    /// The buckets that hold nothing but markers and `<|`.
    buckets: u16,
    /// After `[`, and after any other opener: before the first letter of a name, and before the second.
    effects: [[[Effect; 256]; 2]; 2],
}

impl Gaps {
    pub const NONE: Self = Self { buckets: 0, effects: [[[Effect::Unknown; 256]; 2]; 2] };

    pub fn new(buckets: u16, names: &[Name]) -> Self {
        let mut effects = [[[Effect::Ends; 256]; 2]; 2];
        for name in names {
            // `bare` lets a transcript find `[name` when the name is one word.
            let [square, other] =
                ['[', '<'].map(|opener| Readings::after_opener(opener, name) | Readings::bare());
            for (stages, mut waiting) in
                effects.iter_mut().zip([square, other | other.step(class('/'), name)])
            {
                for effects in stages {
                    let mut advanced = Readings::default();
                    for (byte, effect) in (0..=u8::MAX).zip(effects) {
                        let (own, next) = effect_of(byte, waiting, name);
                        *effect = own.max(*effect);
                        advanced = advanced | next;
                    }
                    waiting = advanced;
                }
            }
        }
        Self { buckets, effects }
    }

    /// Whether `text`, which passed in `buckets`, starts with an opener whose gap leads to no name.
    #[inline(always)]
    pub fn rule_out(&self, buckets: u16, text: &[u8]) -> bool {
        if buckets & !self.buckets != 0 {
            return false;
        }
        let mut at = text[0].leading_ones().max(1) as usize;
        for effects in &self.effects[usize::from(text[0] != b'[')] {
            loop {
                let Some(&byte) = text.get(at).filter(|_| at < MAX_GAP) else { return false };
                at += 1;
                match effects[usize::from(byte)] {
                    Effect::Ends => return true,
                    Effect::Waits => at += leading_spaces(&text[at..]),
                    Effect::Advances => break,
                    // A backslash is filler, and so is the control that it may stand for with a letter.
                    Effect::Unknown if byte == b'\\' => match text.get(at) {
                        None | Some(b'u') => return false,
                        Some(&letter @ (b'b' | b'f' | b'n' | b'r' | b't')) => {
                            if effects[usize::from(letter)] != Effect::Ends {
                                return false;
                            }
                            at += 1;
                        }
                        Some(_) => {}
                    },
                    Effect::Unknown => return false,
                }
            }
        }
        false
    }
}

/// Up to 16 of them, without a loop whose length is hard to predict.
#[inline(always)]
fn leading_spaces(text: &[u8]) -> usize {
    let others = |bytes: &[u8; 16]| u128::from_le_bytes(*bytes) ^ u128::from_le_bytes([b' '; 16]);
    text.first_chunk().map_or(0, |bytes| others(bytes).trailing_zeros() as usize / 8)
}

/// The effect of `byte`, and the readings after it.
fn effect_of(byte: u8, waiting: Readings, name: &Name) -> (Effect, Readings) {
    if is_unknown(byte) || byte == b'|' {
        return (Effect::Unknown, Readings::default());
    }
    let next = waiting.step(class(byte.into()), name);
    let effect = if next.outcome(name) != Outcome::Nothing || next.spells(name) {
        Effect::Unknown
    } else if next.is_empty() {
        Effect::Ends
    } else if next | waiting == waiting {
        Effect::Waits
    } else {
        Effect::Advances
    };
    (effect, next)
}
