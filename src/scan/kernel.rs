//! Marks the positions at which a rule may start, 64 at a time. It is the same code on every processor.
//!
//! ```text
//! marks = the byte is one that some rule starts with                    always
//! marks &= the next two bytes fit it too                                with `triples`
//! marks &= not ("<", harmless bytes, a letter, and then " " or ">")     with `tags`
//! ```
//!
//! The first line is about as quick as copying the text. Each of the others more than doubles the cost, and is
//! worth it where the first marks too much: in CJK, whose punctuation starts as its brackets do, and in HTML.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::byte_set::{Buckets, Loaded};
use super::filters::{Filters, NAME_ENDS};

/// The positions that one mask has bits for.
pub(super) const BLOCK: usize = 64;
/// The bytes that the tests of a block look at.
const SPAN: usize = BLOCK + 2;
pub(super) const BLOCKS: usize = 64;

/// Which further tests to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tests {
    pub triples: bool,
    pub tags: bool,
}

/// The marks of up to [`BLOCKS`] blocks in a row.
pub(super) struct Marks {
    /// A bit for each mask that is not zero. The others hold anything.
    pub blocks: u64,
    pub masks: [u64; BLOCKS],
}

/// Marks the first `len` positions of `text`, of which there are at most [`BLOCKS`] blocks.
#[inline]
pub(super) fn mark(
    level: Level,
    firsts: &Buckets,
    further: Option<(&Filters, Tests)>,
    text: &[u8],
    len: usize,
    marks: &mut Marks,
) {
    dispatch!(level, simd => {
        let firsts = firsts.load(simd);
        marks.blocks = 0;
        let done = match further {
            Some((filters, Tests { triples: true, tags: true })) => mark_further::<_, true, true>(simd, firsts, filters, text, len, marks),
            Some((filters, Tests { triples: true, tags: false })) => mark_further::<_, true, false>(simd, firsts, filters, text, len, marks),
            Some((filters, Tests { triples: false, tags: true })) => mark_further::<_, false, true>(simd, firsts, filters, text, len, marks),
            _ => 0,
        };
        mark_first_bytes(simd, firsts, &text[..len], done, marks);
    });
}

impl Marks {
    #[inline(always)]
    fn set(&mut self, block: usize, mask: u64) {
        self.masks[block % BLOCKS] = mask;
        self.blocks |= u64::from(mask != 0) << (block % BLOCKS);
    }
}

/// Marks the blocks from `done` on.
#[inline(always)]
fn mark_first_bytes<S: Simd>(simd: S, firsts: Loaded<S>, text: &[u8], done: usize, marks: &mut Marks) {
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate().skip(done) {
        marks.set(index, first_bytes(simd, firsts, block));
    }
    if rest.is_empty() {
        return;
    }
    // The last block overlaps the one before it, or else is padded in front.
    let mut padded = [0; BLOCK];
    let last = match text.last_chunk() {
        Some(last) => last,
        None => {
            padded[BLOCK - rest.len()..].copy_from_slice(rest);
            &padded
        }
    };
    marks.set(blocks.len(), first_bytes(simd, firsts, last) >> (BLOCK - rest.len()));
}

#[inline(always)]
fn first_bytes<S: Simd>(simd: S, firsts: Loaded<S>, block: &[u8; BLOCK]) -> u64 {
    let mut misses = 0;
    for at in (0..BLOCK).step_by(S::u8s::LEN) {
        misses |= firsts.of(load(simd, block, at)).simd_eq(0).to_bitmask() << at;
    }
    !misses
}

/// Marks the blocks that have a whole span, and gives their number.
///
/// There are no closures here, because they would not be compiled for the processor's features.
#[inline(always)]
fn mark_further<S: Simd, const TRIPLES: bool, const TAGS: bool>(
    simd: S,
    firsts: Loaded<S>,
    filters: &Filters,
    text: &[u8],
    len: usize,
    marks: &mut Marks,
) -> usize {
    let [a, b, c] = &filters.triples;
    let (triples, harmless) =
        ([a.load(simd), b.load(simd), c.load(simd)], filters.harmless_in_names.load(simd));
    let mut done = 0;
    for span in text[..text.len().min(len + 2)].array_windows::<SPAN>().step_by(BLOCK) {
        let (mut misses, mut openers, mut outside_names, mut name_ends) = (0, 0, 0, 0);
        for at in (0..BLOCK).step_by(S::u8s::LEN) {
            let (first, second) = (load(simd, span, at), load(simd, span, at + 1));
            let mut buckets = firsts.of(first);
            if TRIPLES {
                let third = load(simd, span, at + 2);
                buckets =
                    buckets.min(triples[0].of(first) & triples[1].by_low_half(second) & triples[2].of(third));
            }
            misses |= buckets.simd_eq(0).to_bitmask() << at;
            if TAGS {
                openers |= first.simd_eq(b'<').to_bitmask() << at;
                outside_names |= harmless.of(first).simd_eq(0).to_bitmask() << at;
                let is_last = second.simd_eq(NAME_ENDS[0]) | second.simd_eq(NAME_ENDS[1]);
                name_ends |= (is_last & !first.simd_eq(b'/')).to_bitmask() << at;
            }
        }
        marks.set(done, !(misses | openers & starts_of_runs(!outside_names, name_ends) >> 1));
        done += 1;
    }
    done
}

/// The bits of `runs` from which set bits lead to one of `ends`, up to eight bits on.
///
/// Each round doubles the distance: `reaches` gains the bits that are `step` before one of its own with only
/// bits of `runs` between, and `spans` keeps those at which `2 * step` bits of `runs` start.
#[inline(always)]
fn starts_of_runs(runs: u64, ends: u64) -> u64 {
    let (mut reaches, mut spans) = (runs & ends, runs);
    for step in [1, 2, 4] {
        reaches |= spans & reaches >> step;
        spans &= spans >> step;
    }
    reaches
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN])
}
