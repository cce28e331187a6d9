//! The ways for a phrase's first eight codes to go, as two hash tables that may pass too much and never too little.
//!
//! Eight codes fit in a `u64`. Some phrases are left to the matcher sooner, so the first four codes choose a slot that
//! says how many to compare, and that many then choose a bit. Nothing branches.

use super::automaton::{ASK, Automaton, NEVER, State};
use super::code::{CUT, FOREIGN, IN_SENTENCE, MARKUP, SIGN, UNKNOWN, VALUE};

/// The most codes that are compared.
const KEY: usize = 8;
/// How many of them choose the slot.
const PREFIX: usize = 4;
const SLOTS: usize = 1 << 14;
const BITS: usize = 1 << 18;
/// Optional parts multiply. Past this many keys the table would be too full, and shorter ones will do.
const MOST_KEYS: usize = BITS / 4;
/// All keys of such a slot have one of two bits, so words that start no phrase pass only by a rare accident.
const NO_PHRASE: u8 = 63;

#[derive(Clone, Copy)]
struct Key {
    codes: u64,
    len: usize,
}

impl Key {
    /// The zeros that follow a cut count as known.
    fn then(self, code: u8) -> Self {
        let len = if code & CUT == 0 { self.len + 1 } else { KEY };
        Self { codes: self.codes | u64::from(code) << (8 * self.len), len }
    }

    /// Adds each way to go on from `state`, up to `len` codes, unless there are too many.
    fn spell(self, automaton: &Automaton, state: State, len: usize, keys: &mut Vec<Self>) -> Option<()> {
        // Keys do not say where words start, so a word may end anywhere.
        let state = if automaton.step(state, 0) == ASK { ASK } else { state };
        if self.len >= len || (state == ASK && self.len >= PREFIX) {
            keys.push(self);
            return (len == PREFIX || keys.len() < MOST_KEYS).then_some(());
        }
        (0..=FOREIGN).chain([MARKUP, UNKNOWN, SIGN]).try_for_each(|code| match automaton.step(state, code) {
            NEVER => Some(()),
            next => self.then(code).spell(automaton, next, len, keys),
        })
    }
}

#[derive(Debug)]
pub(super) struct Keys {
    /// For each slot, how many bits of a key not to compare.
    ignored: [u8; SLOTS],
    bits: [u64; BITS / 64],
}

impl Keys {
    pub fn new(automaton: &Automaton) -> Box<Self> {
        let of_length = |len| {
            let mut keys = Vec::new();
            for flag in [0, IN_SENTENCE] {
                Key { codes: flag.into(), len: 0 }.spell(
                    automaton,
                    Automaton::start(flag),
                    len,
                    &mut keys,
                )?;
            }
            Some(keys)
        };
        let keys = (PREFIX..=KEY).rev().find_map(of_length).expect("the shortest keys have no limit");
        let mut table = Box::new(Self { ignored: [NO_PHRASE; _], bits: [0; _] });
        for key in &keys {
            let (ignored, beyond) = (&mut table.ignored[slot(key.codes)], 8 * (KEY - key.len) as u8);
            *ignored = if *ignored == NO_PHRASE { beyond } else { beyond.max(*ignored) };
        }
        for key in &keys {
            let bit = table.bit(key.codes);
            table.bits[bit / 64] |= 1 << (bit % 64);
        }
        table
    }

    /// Whether `codes` may start a phrase.
    #[inline]
    pub fn pass(&self, codes: [u8; KEY]) -> bool {
        const COMPARED: u64 = u64::from_le_bytes([VALUE | CUT; KEY]) | IN_SENTENCE as u64;
        let codes = u64::from_le_bytes(codes);
        // This keeps the bits up to the first cut, or all.
        let cuts = codes & u64::from_le_bytes([CUT; KEY]);
        let bit = self.bit(codes & COMPARED & (cuts ^ cuts.wrapping_sub(1)));
        self.bits[bit / 64] >> (bit % 64) & 1 == 1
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
