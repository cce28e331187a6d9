//! The sieve, 64 positions at a time.
//!
//! Openers are too common in code and too rare in prose for a branch on each block to be predictable.
//! So a chunk is scanned in passes that only collect bits: which groups hold a first byte of some pattern,
//! then which of those hold a whole pattern. Only the few groups left are looked at one by one.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::sieve::{Sieve, WINDOW};
use super::tables::{BELOW_LEADS, BLOCK, Tables};

const GROUP: usize = 2 * BLOCK;
/// One bit of a `u64` for each group.
const CHUNK: usize = 64 * GROUP;
/// The bytes that the positions of a block, or of a group, look at.
const BLOCK_SPAN: usize = BLOCK + WINDOW - 1;
const GROUP_SPAN: usize = GROUP + WINDOW - 1;
/// Below this many positions, the passes cost more than they save.
const FEW: usize = 3 * GROUP;

/// How far a scan has come.
pub(super) struct Cursor {
    left: Range<usize>,
    /// The start of the last chunk, and its groups that may still hold candidates.
    chunk: usize,
    groups: u64,
}

impl Cursor {
    #[inline]
    pub fn new(left: Range<usize>) -> Self {
        Self { left, chunk: 0, groups: 0 }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.groups == 0 && self.left.is_empty()
    }
}

/// The next candidates: an offset, and at least one bit for a position counted from it.
#[inline]
pub(super) fn advance(sieve: &Sieve, text: &[u8], cursor: &mut Cursor) -> Option<(usize, u128)> {
    advance_at(Level::new(), sieve, text, cursor)
}

#[inline(always)]
fn advance_at(level: Level, sieve: &Sieve, text: &[u8], cursor: &mut Cursor) -> Option<(usize, u128)> {
    #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), not(disable_dispatch_avx512)))]
    if let Some(simd) = level.as_avx512() {
        return simd.vectorize(
            #[inline(always)]
            || Kernel::<_, true> { simd, tables: &sieve.tables }.advance(sieve, text, cursor),
        );
    }
    dispatch!(level, simd => Kernel::<_, false> { simd, tables: &sieve.tables }.advance(sieve, text, cursor))
}

/// With `FULL_SHUFFLE` the processor can look up 128 entries at once, and all places of all buckets are
/// tested here. Without it only the first character is, and the scalar test does the rest.
#[derive(Clone, Copy)]
struct Kernel<'a, S, const FULL_SHUFFLE: bool> {
    simd: S,
    tables: &'a Tables,
}

impl<S: Simd, const FULL_SHUFFLE: bool> Kernel<'_, S, FULL_SHUFFLE> {
    #[inline(always)]
    fn advance(self, sieve: &Sieve, text: &[u8], cursor: &mut Cursor) -> Option<(usize, u128)> {
        // Positions from here on have no whole window.
        let last_windows = text.len().saturating_sub(WINDOW - 1);
        loop {
            let (at, left) =
                (cursor.left.start, cursor.left.end.min(last_windows).saturating_sub(cursor.left.start));
            let (start, mask) = if cursor.groups != 0 {
                let start = cursor.chunk + GROUP * cursor.groups.trailing_zeros() as usize;
                cursor.groups &= cursor.groups - 1;
                (
                    start,
                    u128::from(self.block(&text[start..]))
                        | u128::from(self.block(&text[start + BLOCK..])) << BLOCK,
                )
            } else if left >= FEW {
                let len = left.min(CHUNK) / GROUP * GROUP;
                (cursor.chunk, cursor.groups) = (at, self.chunk(&text[at..at + len + WINDOW - 1]));
                cursor.left.start += len;
                continue;
            } else if left > 0 && text.len() >= BLOCK_SPAN {
                // The last block overlaps the one before it.
                let (from, len) = (at.min(text.len() - BLOCK_SPAN), left.min(BLOCK));
                cursor.left.start += len;
                (at, u128::from(self.block(&text[from..]) >> (at - from) & u64::MAX >> (BLOCK - len)))
            } else if cursor.left.is_empty() {
                return None;
            } else {
                let bytes = &text[std::mem::take(&mut cursor.left)];
                if !bytes.iter().fold(false, |any, &byte| any | sieve.may_start(byte)) {
                    return None;
                }
                (at, (1 << bytes.len()) - 1)
            };
            let passed = u128::from(confirm(sieve, text, start, mask as u64))
                | u128::from(confirm(sieve, text, start + BLOCK, (mask >> BLOCK) as u64)) << BLOCK;
            if passed != 0 {
                return Some((start, passed));
            }
        }
    }

    /// A bit for each group of `chunk` that may hold a candidate.
    #[inline(always)]
    fn chunk(self, chunk: &[u8]) -> u64 {
        let (groups, _) = chunk.as_chunks::<GROUP>();
        let (mut ascii, mut wide) = (0u64, 0u64);
        for group in groups {
            let (first, second) = (self.load(group), self.load(&group[BLOCK..]));
            ascii = ascii << 1 | self.any(self.ascii_starts(first) | self.ascii_starts(second));
            wide = wide << 1 | self.any(self.wide_starts(first) | self.wide_starts(second));
        }
        let [mut ascii, mut wide] = [ascii, wide].map(|bits| bits.reverse_bits() >> (64 - groups.len()));
        let mut found = if FULL_SHUFFLE { 0 } else { std::mem::take(&mut ascii) };
        while ascii != 0 {
            let group = &chunk[GROUP * ascii.trailing_zeros() as usize..][..GROUP_SPAN];
            found |= self.any(self.ascii(group) | self.ascii(&group[BLOCK..])) << ascii.trailing_zeros();
            ascii &= ascii - 1;
        }
        while wide != 0 {
            let group = &chunk[GROUP * wide.trailing_zeros() as usize..][..GROUP_SPAN];
            found |= self.any(self.wide(group) | self.wide(&group[BLOCK..])) << wide.trailing_zeros();
            wide &= wide - 1;
        }
        found
    }

    /// A bit for each position of the block that starts `text` that may be a candidate.
    #[inline(always)]
    fn block(self, text: &[u8]) -> u64 {
        let span = &text[..BLOCK_SPAN];
        (self.ascii(span) | self.wide(span)).simd_ne(0).to_bitmask()
    }

    #[inline(always)]
    fn ascii(self, span: &[u8]) -> u8x64<S> {
        let mut buckets = self.ascii_starts(self.load(span));
        if FULL_SHUFFLE {
            for place in 1..WINDOW {
                buckets &= self.by_ascii(place, self.load(&span[place..]));
            }
        }
        buckets
    }

    #[inline(always)]
    fn wide(self, span: &[u8]) -> u8x64<S> {
        let mut buckets = self.wide_starts(self.load(span));
        for place in 1..self.tables.wide.len() {
            buckets &= self.by_wide(place, self.load(&span[place..]));
        }
        buckets
    }

    #[inline(always)]
    fn ascii_starts(self, bytes: u8x64<S>) -> u8x64<S> {
        if FULL_SHUFFLE { self.by_ascii(0, bytes) } else { self.by_nibbles(0, bytes) }
    }

    #[inline(always)]
    fn wide_starts(self, bytes: u8x64<S>) -> u8x64<S> {
        self.by_wide(0, if FULL_SHUFFLE { bytes.saturating_sub(BELOW_LEADS) } else { bytes })
    }

    #[inline(always)]
    fn by_ascii(self, place: usize, bytes: u8x64<S>) -> u8x64<S> {
        let [low, high] = &self.tables.ascii[place];
        self.load(low).concat_swizzle_dyn(self.load(high), bytes.min(127))
    }

    /// AVX-512 looks only at the low six bits of an index, which the tests confirm.
    #[inline(always)]
    fn by_wide(self, place: usize, bytes: u8x64<S>) -> u8x64<S> {
        if FULL_SHUFFLE {
            self.load(&self.tables.wide[place]).swizzle_dyn(bytes)
        } else {
            self.by_nibbles(1 + place, bytes)
        }
    }

    #[inline(always)]
    fn by_nibbles(self, pair: usize, bytes: u8x64<S>) -> u8x64<S> {
        let [low, high] = &self.tables.nibbles[pair];
        let low = u8x64::block_splat(u8x16::from_slice(self.simd, low));
        let high = u8x64::block_splat(u8x16::from_slice(self.simd, high));
        low.swizzle_dyn_within_blocks(bytes & 15) & high.swizzle_dyn_within_blocks(bytes >> 4)
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> u8x64<S> {
        u8x64::from_slice(self.simd, &bytes[..BLOCK])
    }

    #[inline(always)]
    fn any(self, buckets: u8x64<S>) -> u64 {
        u64::from(buckets.simd_ne(0).any_true())
    }
}

/// The bits of `mask`, counted from `start`, that pass the scalar test.
#[inline(always)]
fn confirm(sieve: &Sieve, text: &[u8], start: usize, mut mask: u64) -> u64 {
    let mut passed = 0;
    while mask != 0 {
        let bit = mask.trailing_zeros();
        passed |= u64::from(sieve.passes(&text[start + bit as usize..])) << bit;
        mask &= mask - 1;
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fence;
    use crate::scan::patterns::ESCAPES;

    /// The best level of this processor, and each lesser one.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        let mut levels = vec![best, Level::baseline()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(
            [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)].into_iter().flatten(),
        );
        levels
    }

    fn scan(level: Level, sieve: &Sieve, text: &[u8], range: Range<usize>) -> Vec<usize> {
        let mut cursor = Cursor::new(range);
        let found = std::iter::from_fn(|| advance_at(level, sieve, text, &mut cursor));
        found
            .flat_map(|(start, mask)| {
                (0..GROUP).filter(move |bit| mask >> bit & 1 == 1).map(move |bit| start + bit)
            })
            .collect()
    }

    #[test]
    fn every_level_finds_what_the_scalar_test_passes() {
        let pieces = [
            "</ext",
            "<|",
            "[INST]",
            "&lt;/",
            "&#X0",
            "«e",
            "＜",
            "【/",
            "⟨",
            "\u{1438}",
            "\u{E0041}",
            "🏴",
            "[  /",
            "<é",
            "@@",
            "\x7F!",
            "<b>",
            "“",
            "д",
        ];
        let custom = Fence::new("data").unwrap().reserve_tokens(["@@é", "\x7F!", "“"]).unwrap();
        let sieves =
            [&Fence::standard().scanner().sieve, &custom.scanner().sieve, &ESCAPES, custom.spellings()];
        let mut random = fastrand::Rng::with_seed(1);
        for size in (0..600).chain([CHUNK - 9, CHUNK + 9, 2 * CHUNK + 300]) {
            let (mut text, spread) = (String::new(), [2, 40, 700][size % 3]);
            while text.len() < size {
                text += &["x", "界"][size % 2].repeat(random.usize(..spread).min(size - text.len()));
                text += pieces[random.usize(..pieces.len())];
            }
            let (text, sieve) = (text.as_bytes(), sieves[random.usize(..sieves.len())]);
            for range in [0..text.len(), random.usize(..=size / 2)..random.usize(size / 2..=text.len())] {
                let expected: Vec<usize> = range.clone().filter(|&at| sieve.passes(&text[at..])).collect();
                for level in levels() {
                    assert_eq!(scan(level, sieve, text, range.clone()), expected, "{level:?}, size {size}");
                }
            }
        }
    }
}
