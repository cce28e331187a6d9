//! A second look at openers whose gap is longer than the sieve's window, as after each `[` of indented JSON.

use crate::grammar::reading::{Name, Readings};
use crate::unicode::class;

/// Longer gaps go to the grammar, which knows the limit of the look-ahead.
const MAX_GAP: usize = 256;

/// Whether the meaning of `byte` depends on the bytes after it.
pub(super) fn is_unknown(byte: u8) -> bool {
    !byte.is_ascii() || matches!(byte, b'&' | b'\\')
}

/// What a byte does to all readings that have not reached a name. The stronger effect is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Ends,
    Waits,
    Advances,
}

#[derive(Clone, Debug)]
pub(super) struct Gaps {
    /// The buckets that hold nothing but markers and `<|`.
    buckets: u16,
    /// After `[`, and after any other opener.
    effects: [[Effect; 256]; 2],
}

impl Gaps {
    pub const NONE: Self = Self { buckets: 0, effects: [[Effect::Advances; 256]; 2] };

    pub fn new(buckets: u16, names: &[Name]) -> Self {
        let mut effects = [[Effect::Ends; 256]; 2];
        for name in names {
            // `bare` lets a transcript find `[name` when the name is one word.
            let [square, other] =
                ['[', '<'].map(|opener| Readings::after_opener(opener, name) | Readings::bare());
            for (effects, waiting) in effects.iter_mut().zip([square, other | other.step(class('/'), name)]) {
                for (byte, effect) in (0..=u8::MAX).zip(effects) {
                    *effect = effect_of(byte, waiting, name).max(*effect);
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
        let effects = &self.effects[usize::from(text[0] != b'[')];
        let gap = text.iter().skip(text[0].leading_ones().max(1) as usize).take(MAX_GAP);
        gap.map(|&byte| effects[usize::from(byte)]).find(|&effect| effect != Effect::Waits)
            == Some(Effect::Ends)
    }
}

fn effect_of(byte: u8, waiting: Readings, name: &Name) -> Effect {
    if is_unknown(byte) || byte == b'|' {
        return Effect::Advances;
    }
    match waiting.step(class(byte.into()), name) {
        next if next.is_empty() => Effect::Ends,
        next if next | waiting == waiting => Effect::Waits,
        _ => Effect::Advances,
    }
}
