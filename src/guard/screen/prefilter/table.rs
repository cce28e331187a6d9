//! The starts of the heads, as two hash tables that may pass too much and never too little.
//!
//! Eight codes fit in a `u64`. Heads differ in length, so the first four codes choose a slot that says how many
//! to compare, and that many then choose a bit. Nothing branches.

use super::fold::{FLAGS, IN_SENTENCE, MARKUP, UNKNOWN};
use super::head::Head;

/// The most codes that are compared.
pub(super) const KEY: usize = 8;
/// How many of them choose the slot.
const PREFIX: usize = 4;
const SLOTS: usize = 1 << 14;
const BITS: usize = 1 << 18;
/// All keys of such a slot have one of two bits, so words that start no head pass only by a rare accident.
const NO_HEAD: u8 = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    codes: u64,
    len: usize,
}

impl Key {
    const EMPTY: Self = Self { codes: 0, len: 0 };

    /// A key is cut after markup or an unknown code, so the zeros that follow count as known.
    fn then(self, code: u8) -> Self {
        let len = if code & UNKNOWN == 0 { self.len + 1 } else { KEY };
        Self { codes: self.codes | u64::from(code) << (8 * self.len), len }
    }

    /// Gives itself, or all that it can go on to if it is too short to choose a slot.
    fn fill_prefix(self, each: &mut impl FnMut(Self)) {
        if self.len >= PREFIX {
            return each(self);
        }
        (0..32).chain([UNKNOWN, MARKUP]).for_each(|code| self.then(code).fill_prefix(each));
    }
}

fn for_each_key(heads: &[Head], mut each: impl FnMut(Key)) {
    for head in heads {
        let mut anywhere = |key: Key| {
            each(key);
            if !head.is_set_off {
                each(Key { codes: key.codes | u64::from(IN_SENTENCE), ..key });
            }
        };
        let whole = head.codes().take(KEY).fold(Key::EMPTY, |before, code| {
            // An unknown code may stand for any letters, or none.
            anywhere(before.then(UNKNOWN));
            before.then(code)
        });
        whole.fill_prefix(&mut anywhere);
    }
}

#[derive(Debug)]
pub(super) struct Table {
    /// For each slot, how many bits of a key not to compare.
    ignored: Box<[u8; SLOTS]>,
    bits: Box<[u32; BITS / 32]>,
}

impl Table {
    pub fn new(heads: &[Head]) -> Self {
        let mut table = Self { ignored: Box::new([NO_HEAD; _]), bits: Box::new([0; _]) };
        for_each_key(heads, |key| {
            let (ignored, beyond) = (&mut table.ignored[slot(key.codes)], 8 * (KEY - key.len) as u8);
            *ignored = if *ignored == NO_HEAD { beyond } else { beyond.max(*ignored) };
        });
        for_each_key(heads, |key| {
            let bit = table.bit(key.codes);
            table.bits[bit / 32] |= 1 << (bit % 32);
        });
        table
    }

    /// 1 if `codes` may start a head, and otherwise 0.
    #[inline]
    pub fn test(&self, codes: [u8; KEY]) -> u64 {
        const WITHOUT_FLAGS: u64 = u64::from_le_bytes([!FLAGS; KEY]) | IN_SENTENCE as u64;
        let codes = u64::from_le_bytes(codes) & WITHOUT_FLAGS;
        // After markup or an unknown code, the places of the others mean nothing.
        let unknown = codes & u64::from_le_bytes([UNKNOWN; KEY]);
        let bit = self.bit(codes & (unknown ^ unknown.wrapping_sub(1)));
        u64::from(self.bits[bit / 32] >> (bit % 32) & 1)
    }

    #[inline]
    fn bit(&self, key: u64) -> usize {
        let compared = key.wrapping_shl(self.ignored[slot(key)].into());
        (compared.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - BITS.ilog2())) as usize
    }
}

#[inline]
fn slot(key: u64) -> usize {
    ((key as u32).wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize
}
