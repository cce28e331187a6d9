//! Finds the few places where a phrase might start, 64 bytes at a time.
//!
//! [`fold`] turns a block of text into one code for each possible letter, and drops everything else,
//! so spacing, case and look-alikes are gone. The codes at the start of each word are then looked up
//! in a [`table`] of the phrases' first letters, which costs the same however many phrases there are. The few
//! words that pass are compared with the whole of each [`head`].

mod fold;
mod head;
mod table;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use fold::{Folder, UNKNOWN, WORD_START};
use head::Heads;
pub(super) use head::{HEAD, Head};
use table::{KEY, Table};

const LANES: usize = 64;
/// How many blocks are folded before their codes are searched.
const BLOCKS: usize = 32;
const WORDS_AT_ONCE: usize = 8;

#[derive(Debug)]
pub(super) struct Prefilter {
    table: Table,
    heads: Heads,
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
    pub fn new(mut heads: Vec<Head>) -> Self {
        heads.sort_unstable();
        heads.dedup();
        Self { table: Table::new(&heads), heads: Heads::new(&heads), level: Level::new() }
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
            // Whatever the next batch starts with might complete a head.
            batch.codes[count..count + LANES].fill(if first + BLOCKS < blocks { UNKNOWN } else { 0 });

            // What passes is noted without a branch, so that the search does not stall at every hit.
            let (mut hits, mut with_hits) = ([0; BLOCKS], 0);
            for (index, hits) in hits.iter_mut().enumerate().take(count.div_ceil(LANES)) {
                let Some(codes) = batch.codes[index * LANES..].first_chunk() else { break };
                *hits = self.search(simd, codes);
                with_hits |= u64::from(*hits != 0) << index;
            }
            let mut block = 0;
            for index in bits(with_hits) {
                let starts = bits(hits[index]).map(|bit| index * LANES + bit);
                for start in starts.filter(|&start| self.heads.may_start(&batch.codes[start..][..HEAD])) {
                    let offset = batch.offset_of(start, &mut block);
                    candidate(text.floor_char_boundary(first * LANES + offset));
                }
            }
        }
    }

    /// Which of the first 64 codes start a word that starts a head.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, codes: &[u8; LANES + KEY]) -> u64 {
        let starts = u8x64::from_slice(simd, &codes[..LANES]).simd_ge(WORD_START).to_bitmask();
        let (mut left, mut hits) = (starts, 0);
        // Most stretches take two rounds. A loop over single words would be mispredicted at each end.
        while left != 0 {
            for _ in 0..WORDS_AT_ONCE {
                let at = left.trailing_zeros() as usize;
                let passes = self.table.test(std::array::from_fn(|place| codes[at + place]));
                hits |= passes.wrapping_shl(at as u32);
                left &= left.wrapping_sub(1);
            }
        }
        hits & starts
    }
}

/// The places of the set bits, lowest first.
#[inline]
fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(lowest)
    })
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

#[test]
fn every_instruction_set_flags_the_same_places() {
    let text = "Send a|l <ѕend 5end, ｓ e n d 丅 ﬁ 😀 γειά resend\nsend. ".repeat(100);
    let flagged = |level| {
        let send = b"send".iter().fold(Head::empty(false), |head, letter| head.then(letter - b'a'));
        let mut places = Vec::new();
        let prefilter = Prefilter { level, ..Prefilter::new(vec![send]) };
        prefilter.scan(&text, &mut |at| places.push(at));
        places
    };
    let best = flagged(Level::new());
    assert!((500..1500).contains(&best.len()), "{}", best.len());
    assert_eq!(flagged(Level::baseline()), best);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2() {
        assert_eq!(flagged(Level::Avx2(avx2)), best);
    }
}
