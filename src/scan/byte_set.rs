//! Sets of bytes that a vector instruction can look up.
//!
//! A byte shuffle is a look-up in a table of 16 entries. So a byte is looked up by its low and by its high
//! four bits, and the two results are ANDed. Each bit of the result is a *bucket*, which holds every byte whose
//! two halves have been put in it: with `[` (5B) and `&` (26) in one bucket, `V` (56) is in it too.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

/// Eight buckets of bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Buckets {
    low: [u8; 16],
    high: [u8; 16],
}

impl Buckets {
    /// Buckets that together hold `bytes`, and nothing else if those have at most eight different high halves.
    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let (mut buckets, mut unused) = (Self::default(), (0..8).cycle());
        for byte in bytes {
            let bucket = match buckets.high[usize::from(byte >> 4)] {
                0 => unused.next().unwrap_or_default(),
                known => known.trailing_zeros() as u8,
            };
            buckets.insert(bucket, byte);
        }
        buckets
    }

    pub fn insert(&mut self, bucket: u8, byte: u8) {
        self.low[usize::from(byte & 15)] |= 1 << bucket;
        self.high[usize::from(byte >> 4)] |= 1 << bucket;
    }

    /// In vectors of the processor's own width.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Loaded<S> {
        Loaded { low: repeated(simd, &self.low), high: repeated(simd, &self.high) }
    }

    /// The buckets of each of 64 bytes.
    #[inline(always)]
    pub fn of_block<S: Simd>(&self, bytes: u8x64<S>) -> u8x64<S> {
        let table = |half: &[u8; 16]| u8x64::block_splat(u8x16::from_slice(bytes.simd, half));
        table(&self.low).swizzle_dyn_within_blocks(bytes & 15)
            & table(&self.high).swizzle_dyn_within_blocks(bytes >> 4)
    }
}

#[inline(always)]
pub(crate) fn repeated<S: Simd>(simd: S, table: &[u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, table))
}

/// [`Buckets`] in registers. Every index is below 16, so the result is the same on all processors.
#[derive(Clone, Copy)]
pub(crate) struct Loaded<S: Simd> {
    low: S::u8s,
    high: S::u8s,
}

impl<S: Simd> Loaded<S> {
    /// The buckets of each byte.
    #[inline(always)]
    pub fn of(self, bytes: S::u8s) -> S::u8s {
        self.by_low_half(bytes) & self.high.swizzle_dyn_within_blocks(bytes >> 4)
    }

    /// Those and some more, for half the work.
    #[inline(always)]
    pub fn by_low_half(self, bytes: S::u8s) -> S::u8s {
        self.low.swizzle_dyn_within_blocks(bytes & 15)
    }
}
