//! The codes of a stretch of text, and the way back to its bytes.

use fearless_simd::prelude::*;

use super::code::UNKNOWN;
use super::fold::fold;
use super::pack::{Codes, ROOM, Starts, list_starts, pack};
use super::wide::BASIC_PLANE;
use super::window::{BLOCK, window};
use crate::scan::take_lowest;

const BLOCKS: usize = ROOM / BLOCK;
/// Where the text goes on, a batch's last block only completes the words before it, and starts the next batch.
pub(super) const STRIDE: usize = ROOM - BLOCK;

pub(super) struct Batch {
    blocks: usize,
    /// The code of each byte, and a bit for each byte that has none.
    folded: [[u8; BLOCK]; BLOCKS],
    dropped: [[u8; 8]; BLOCKS],
    /// The codes in a row, and their number up to the end of each block.
    pub packed: Box<Codes>,
    counts: [u16; BLOCKS],
    pub starts: Starts,
}

impl Batch {
    pub fn new() -> Box<Self> {
        let packed = vec![0; size_of::<Codes>()].try_into().expect("the length is the type's");
        Box::new(Self {
            blocks: 0,
            folded: [[0; _]; _],
            dropped: [[0; _]; _],
            packed,
            counts: [0; _],
            starts: [0; _],
        })
    }

    /// Folds as much as fits from `start` on, and gives whether that is ASCII.
    #[inline(never)]
    pub fn fold<S: Simd>(&mut self, simd: S, text: &[u8], start: usize) -> bool {
        self.blocks = (text.len() - start).min(ROOM).div_ceil(BLOCK);
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut padded, mut wide) = ([0; _], 0);
                for index in 0..self.blocks.min(BLOCKS) {
                    let text = window(text, start + index * BLOCK, &mut padded);
                    let (without_code, is_ascii) = fold(simd, text, &mut self.folded[index]);
                    self.dropped[index] = without_code.to_le_bytes();
                    wide |= u64::from(!is_ascii) << index;
                }
                let is_ascii = wide == 0;
                while wide != 0 {
                    let index = take_lowest(&mut wide) % BLOCKS;
                    let text = window(text, start + index * BLOCK, &mut padded);
                    let added = BASIC_PLANE.fold(simd, text, &mut self.folded[index]);
                    self.dropped[index] = (u64::from_le_bytes(self.dropped[index]) & !added).to_le_bytes();
                }
                is_ascii
            },
        )
    }

    /// Packs the codes, lists the starts of the batch's own words, and gives their number.
    #[inline(never)]
    pub fn pack<S: Simd>(&mut self, simd: S, is_last: bool) -> usize {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut len = 0;
                self.counts = [u16::MAX; _];
                for index in 0..self.blocks.min(BLOCKS) {
                    len = pack(simd, &self.folded[index], &self.dropped[index], &mut self.packed, len);
                    self.counts[index] = len as u16;
                }
                // Whatever comes after the batch might complete a phrase.
                self.packed[len..][..BLOCK].fill(if is_last { 0 } else { UNKNOWN });
                let own = if is_last { len } else { self.counts[BLOCKS - 2].into() };
                list_starts(simd, &self.packed, own, &mut self.starts)
            },
        )
    }

    /// The offset in the batch's text of the code at `index`.
    #[inline(always)]
    pub fn offset_of(&self, index: u16) -> u16 {
        let block = usize::from(self.counts.iter().map(|&count| u16::from(count <= index)).sum::<u16>());
        // The code is the `rank`th of its block from the end. Halve the range of bits, without branches.
        let (kept, rank) = (!u64::from_le_bytes(self.dropped[block]), u32::from(self.counts[block] - index));
        let mut bit = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            bit += step * usize::from((kept >> (bit + step)).count_ones() >= rank);
        }
        (block * BLOCK + bit) as u16
    }
}
