//! The sieve, 64 positions at a time.
//!
//! A group of blocks is first tested for the first bytes of the patterns, which most prose does not hold.
//! Only then are the other places tested, for ASCII and for wider first characters apart.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use super::sieve::{WIDE_WINDOW, WINDOW};
use super::tables::{BELOW_LEADS, BLOCK, Tables};

pub(super) const BLOCKS: usize = 4;
pub(super) const GROUP: usize = BLOCKS * BLOCK;
/// The bytes that the positions of a block look at.
pub(super) const SPAN: usize = BLOCK + WINDOW - 1;

/// [`Tables`] in registers.
///
/// With `FULL_SHUFFLE` the processor can look up 128 entries at once, and all places of all buckets are
/// tested here. Without it only the first character is, and the scalar test does the rest.
pub(super) struct Kernel<S: Simd, const FULL_SHUFFLE: bool> {
    simd: S,
    has_wide: bool,
    ascii: [[u8x64<S>; 2]; WINDOW],
    wide: [u8x64<S>; WIDE_WINDOW],
    nibbles: [[u8x64<S>; 2]; 1 + WIDE_WINDOW],
}

impl<S: Simd, const FULL_SHUFFLE: bool> Kernel<S, FULL_SHUFFLE> {
    /// Plain loops, because a closure would not be compiled for the processor's features.
    #[inline(always)]
    pub fn new(simd: S, tables: &Tables) -> Self {
        let zero = u8x64::splat(simd, 0);
        let mut kernel = Self {
            simd,
            has_wide: tables.has_wide,
            ascii: [[zero; 2]; _],
            wide: [zero; _],
            nibbles: [[zero; 2]; _],
        };
        for half in 0..2 {
            for place in 0..WINDOW {
                kernel.ascii[place][half] = kernel.load(&tables.ascii[place][half]);
            }
            for pair in 0..1 + WIDE_WINDOW {
                kernel.nibbles[pair][half] =
                    u8x64::block_splat(u8x16::from_slice(simd, &tables.nibbles[pair][half]));
            }
        }
        for place in 0..WIDE_WINDOW {
            kernel.wide[place] = kernel.load(&tables.wide[place]);
        }
        kernel
    }

    /// For each of the blocks that start `spans`, a bit for each position that may be a candidate.
    #[inline(always)]
    pub fn group(&self, spans: [&[u8; SPAN]; BLOCKS]) -> Option<[u64; BLOCKS]> {
        let zero = u8x64::splat(self.simd, 0);
        let (mut ascii, mut wide) = (zero, zero);
        for span in spans {
            ascii |= self.ascii_starts(self.load(span));
            if self.has_wide {
                wide |= self.wide_starts(self.load(span));
            }
        }
        if !any(ascii | wide) {
            return None;
        }
        let mut found = [zero; BLOCKS];
        if any(ascii) {
            for block in 0..BLOCKS {
                found[block] = self.ascii(spans[block]);
            }
        }
        if any(wide) {
            for block in 0..BLOCKS {
                found[block] |= self.wide(spans[block]);
            }
        }
        let [a, b, c, d] = found;
        if any(a | b | c | d) { Some([bits(a), bits(b), bits(c), bits(d)]) } else { None }
    }

    #[inline(always)]
    fn ascii(&self, span: &[u8]) -> u8x64<S> {
        let mut buckets = self.ascii_starts(self.load(span));
        if FULL_SHUFFLE {
            for place in 1..WINDOW {
                buckets &= self.by_ascii(place, self.load(&span[place..]));
            }
        }
        buckets
    }

    #[inline(always)]
    fn wide(&self, span: &[u8]) -> u8x64<S> {
        let mut buckets = self.wide_starts(self.load(span));
        for place in 1..WIDE_WINDOW {
            buckets &= self.by_wide(place, self.load(&span[place..]));
        }
        buckets
    }

    #[inline(always)]
    fn ascii_starts(&self, bytes: u8x64<S>) -> u8x64<S> {
        if FULL_SHUFFLE { self.by_ascii(0, bytes) } else { self.by_nibbles(0, bytes) }
    }

    #[inline(always)]
    fn wide_starts(&self, bytes: u8x64<S>) -> u8x64<S> {
        self.by_wide(0, if FULL_SHUFFLE { bytes.saturating_sub(BELOW_LEADS) } else { bytes })
    }

    #[inline(always)]
    fn by_ascii(&self, place: usize, bytes: u8x64<S>) -> u8x64<S> {
        let [low, high] = self.ascii[place];
        low.concat_swizzle_dyn(high, bytes.min(127))
    }

    /// AVX-512 looks only at the low six bits of an index, which the tests confirm.
    #[inline(always)]
    fn by_wide(&self, place: usize, bytes: u8x64<S>) -> u8x64<S> {
        if FULL_SHUFFLE { self.wide[place].swizzle_dyn(bytes) } else { self.by_nibbles(1 + place, bytes) }
    }

    #[inline(always)]
    fn by_nibbles(&self, pair: usize, bytes: u8x64<S>) -> u8x64<S> {
        let [low, high] = self.nibbles[pair];
        low.swizzle_dyn_within_blocks(bytes & 15) & high.swizzle_dyn_within_blocks(bytes >> 4)
    }

    #[inline(always)]
    fn load(&self, bytes: &[u8]) -> u8x64<S> {
        u8x64::from_slice(self.simd, &bytes[..BLOCK])
    }
}

#[inline(always)]
fn any<S: Simd>(buckets: u8x64<S>) -> bool {
    buckets.simd_ne(0).any_true()
}

#[inline(always)]
fn bits<S: Simd>(buckets: u8x64<S>) -> u64 {
    buckets.simd_ne(0).to_bitmask()
}
