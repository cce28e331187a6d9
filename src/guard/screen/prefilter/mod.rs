//! Finds the few places where a phrase might start, 64 bytes at a time.
//!
//! [`fold`] turns a block of text into one code for each possible letter, and drops everything else,
//! so spacing, case and look-alikes are gone. The codes at the start of each word are then compared
//! with the phrases' first [`WINDOW`] letters, by table look-ups in the manner of Hyperscan's Teddy.

mod fold;
mod window;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use fold::{CLASS, Folder, LOOSE, UNKNOWN, WORD_START};
pub(super) use window::{WINDOW, Window};

const LANES: usize = 64;
/// How many blocks are folded before their codes are searched.
const BLOCKS: usize = 32;
/// Each group is eight buckets of windows, one for each bit of a byte.
const GROUPS: usize = 4;

#[derive(Debug)]
pub(super) struct Prefilter {
    /// For each place in the window, group and class of letter: the buckets that accept it.
    buckets: [[[u8; 16]; GROUPS]; WINDOW],
    level: Level,
}

/// The codes of up to [`BLOCKS`] blocks, and where they came from.
struct Batch {
    codes: [u8; (BLOCKS + 2) * LANES],
    /// For each block, which bytes have a code, and the number of codes up to its end.
    kept: [u64; BLOCKS],
    counts: [u16; BLOCKS],
}

impl Prefilter {
    pub fn new(windows: Vec<Window>) -> Self {
        let mut buckets = [[[0; 16]; GROUPS]; WINDOW];
        for (bucket, window) in window::cluster(windows, 8 * GROUPS).iter().enumerate() {
            for (place, tables) in buckets.iter_mut().enumerate() {
                for class in window.classes(place) {
                    tables[bucket / 8][class] |= 1 << (bucket % 8);
                }
            }
        }
        Self { buckets, level: Level::new() }
    }

    /// Reports, in order, every position where a phrase starts, and some others.
    pub fn scan(&self, text: &str, candidate: &mut dyn FnMut(usize)) {
        dispatch!(self.level, simd => self.scan_with(simd, text, candidate));
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&self, simd: S, text: &str, candidate: &mut dyn FnMut(usize)) {
        let (whole, rest) = text.as_bytes().as_chunks::<LANES>();
        let mut last = [0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        let blocks = text.len().div_ceil(LANES);

        let mut folder = Folder::new(simd);
        let mut batch = Batch { codes: [0; _], kept: [0; _], counts: [0; _] };
        for first in (0..blocks).step_by(BLOCKS) {
            let mut count = 0;
            for index in 0..BLOCKS.min(blocks - first) {
                let block = whole.get(first + index).unwrap_or(&last);
                let (codes, kept) = folder.fold(text.as_bytes(), (first + index) * LANES, block);
                codes.store_slice(&mut batch.codes[count..count + LANES]);
                count += kept.count_ones() as usize;
                (batch.kept[index], batch.counts[index]) = (kept, count as u16);
            }
            // Whatever the next batch starts with might complete a window.
            batch.codes[count..count + LANES].fill(if first + BLOCKS < blocks { LOOSE } else { 0 });

            let mut block = 0;
            for at in (0..count).step_by(LANES) {
                let mut hits = self.search(simd, &batch.codes[at..at + LANES + WINDOW]);
                while hits != 0 {
                    let offset = batch.offset_of(at + hits.trailing_zeros() as usize, &mut block);
                    candidate(fold::character_start(text, first * LANES + offset));
                    hits &= hits - 1;
                }
            }
        }
    }

    /// Which of the first 64 codes start a word that fits a bucket.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, codes: &[u8]) -> u64 {
        let first = u8x64::from_slice(simd, &codes[..LANES]);
        let (none, all) = (u8x64::splat(simd, 0), u8x64::splat(simd, 0xFF));
        let mut fitting = [all; GROUPS];
        // Once a code might be no letter, or several, the places of those after it are unknown.
        let mut highest = first & UNKNOWN;
        for (place, tables) in self.buckets.iter().enumerate() {
            let code = u8x64::from_slice(simd, &codes[place..place + LANES]);
            if place > 0 {
                highest = highest.max(code);
            }
            let anything = highest.simd_ge(LOOSE).select(all, none);
            for (fitting, table) in fitting.iter_mut().zip(tables) {
                let table = u8x64::block_splat(u8x16::load_array_ref(simd, table));
                *fitting &= table.swizzle_dyn_within_blocks(code & CLASS) | anything;
            }
        }
        let mut any = none;
        for group in fitting {
            any |= group;
        }
        (any.simd_ne(0) & (first & WORD_START).simd_ne(0)).to_bitmask()
    }
}

impl Batch {
    /// The offset in the batch's text of the code at `index`, which is in `block` or a later one.
    #[inline(always)]
    fn offset_of(&self, index: usize, block: &mut usize) -> usize {
        while usize::from(self.counts[*block]) <= index {
            *block += 1;
        }
        // The code is the `rank`th of its block from the end. Halve the range of bits, without branches.
        let rank = u32::from(self.counts[*block]) - index as u32;
        let mut bit = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            bit += step * usize::from((self.kept[*block] >> (bit + step)).count_ones() >= rank);
        }
        *block * LANES + bit
    }
}
