//! Marks the positions at which a rule may start, 64 at a time. It is the same code on every processor.
//!
//! ```text
//! first     the byte is one that some rule starts with             about as quick as a copy
//! pairs     and the next byte fits it                              for code, with its `[`, `]` and `&`
//! triples   and the next two fit it                                for CJK, whose `。` starts as `【` does
//! tags      and it is not `<`, a harmless name, and " " or ">"     for HTML
//! ```
//!
//! Each test marks every candidate, so any of them will do, and of two tests only the common marks are needed.
//! The cheapest that marks little is the best.
//!
//! Each test's loop is a function of its own, so that its tables stay in registers. It is compiled for the
//! processor's features only as far as all that it calls is inlined.

use fearless_simd::prelude::*;

use super::byte_set::{Buckets, Loaded};
use super::filters::{Filters, LEAST_FOLLOWER, NAME_ENDS};
use super::marks::{BLOCK, Mask, NO_MARKS};
use super::tally::{Stages, Tally};

/// The blocks that are marked at once.
pub(super) const BLOCKS: usize = 64;
/// The bytes after a position that the tests look at.
const FOLLOWERS: usize = 2;

/// Marks the first `len` positions of `text`, which fill at most [`BLOCKS`] blocks, and gives their masks.
#[inline(always)]
pub(super) fn mark<'m, S: Simd>(
    simd: S,
    firsts: &Buckets,
    further: Option<(&Filters, Stages)>,
    text: &[u8],
    len: usize,
    masks: &'m mut [Mask; BLOCKS],
) -> &'m [Mask] {
    let mut done = 0;
    if let Some((filters, stages)) = further.filter(|(_, stages)| *stages != Stages::NONE) {
        done = text.len().saturating_sub(FOLLOWERS).min(len) / BLOCK;
        mark_further(simd, firsts, filters, stages, text, &mut masks[..done]);
    }
    if done < len / BLOCK {
        first(simd, firsts, &text[done * BLOCK..len], &mut masks[done..]);
    }
    if !len.is_multiple_of(BLOCK) {
        masks[len / BLOCK] = (!last_marks(simd, firsts.load(simd), &text[..len])).to_le_bytes();
    }
    &masks[..len.div_ceil(BLOCK)]
}

#[inline(always)]
fn mark_further<S: Simd>(
    simd: S,
    firsts: &Buckets,
    filters: &Filters,
    stages: Stages,
    text: &[u8],
    masks: &mut [Mask],
) {
    if filters.is_narrow && stages.tags {
        return triples::<S, false>(simd, firsts, filters, text, masks);
    } else if stages.tags {
        tags(simd, firsts, filters, text, masks);
    } else if stages.triples {
        triples::<S, true>(simd, firsts, filters, text, masks);
    } else {
        return pairs(simd, filters, text, masks);
    }
    if stages.pairs || (stages.tags && stages.triples) {
        let others = &mut [NO_MARKS; BLOCKS][..masks.len()];
        if stages.tags && stages.triples {
            triples::<S, true>(simd, firsts, filters, text, others);
        } else {
            pairs(simd, filters, text, others);
        }
        // A mark is a zero, so this keeps those that both tests have made.
        for (byte, other) in masks.as_flattened_mut().iter_mut().zip(others.as_flattened()) {
            *byte |= other;
        }
    }
}

/// A bit for each first byte in each block of a short text.
#[inline(always)]
pub(super) fn sample<S: Simd, const N: usize>(simd: S, firsts: &Buckets, text: &[u8]) -> [u64; N] {
    let (firsts, mut marks) = (firsts.load(simd), [0; N]);
    for (index, marks) in marks.iter_mut().enumerate() {
        let rest = text.get(index * BLOCK..).unwrap_or_default();
        *marks = match rest.first_chunk() {
            Some(block) => first_bytes(simd, firsts, block),
            None if rest.is_empty() => 0,
            None => last_marks(simd, firsts, text),
        };
    }
    marks
}

/// Counts the `marks` of the whole blocks of `text` by their byte.
#[inline(always)]
pub(super) fn tally<S: Simd>(simd: S, text: &[u8], marks: &[u64]) -> Tally {
    let mut tally = Tally::default();
    for (block, marks) in blocks(text, 0).zip(marks) {
        let (mut openers, mut wide) = (0, 0);
        for at in (0..BLOCK).step_by(S::u8s::LEN) {
            openers |= load(simd, block, at).simd_eq(b'<').to_bitmask() << at;
            wide |= load(simd, block, at).simd_ge(0x80).to_bitmask() << at;
        }
        tally.add_bits([marks & openers, marks & !(openers | wide), marks & wide]);
    }
    tally
}

/// The first bytes after the last whole block. They are read with the bytes before them, or else with padding.
#[inline(always)]
fn last_marks<S: Simd>(simd: S, firsts: Loaded<S>, text: &[u8]) -> u64 {
    let marks = match text.last_chunk() {
        Some(last) => first_bytes(simd, firsts, last),
        None => {
            let mut padded = [0; BLOCK];
            padded[BLOCK - text.len()..].copy_from_slice(text);
            first_bytes(simd, firsts, &padded)
        }
    };
    marks >> (BLOCK - text.len() % BLOCK)
}

#[inline(always)]
fn first_bytes<S: Simd>(simd: S, firsts: Loaded<S>, block: &[u8; BLOCK]) -> u64 {
    let mut misses = 0;
    for at in (0..BLOCK).step_by(S::u8s::LEN) {
        misses |= firsts.of(load(simd, block, at)).simd_eq(0).to_bitmask() << at;
    }
    !misses
}

#[inline(never)]
fn first<S: Simd>(simd: S, firsts: &Buckets, text: &[u8], masks: &mut [Mask]) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let firsts = firsts.load(simd);
            for (block, mask) in blocks(text, 0).zip(masks) {
                for at in (0..BLOCK).step_by(S::u8s::LEN) {
                    store::<S>(firsts.of(load(simd, block, at)).simd_eq(0), at, mask);
                }
            }
        },
    );
}

#[inline(never)]
fn pairs<S: Simd>(simd: S, filters: &Filters, text: &[u8], masks: &mut [Mask]) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (first, second) = (filters.pairs[0].load(simd), filters.pairs[1].load(simd));
            for ((block, seconds), mask) in blocks(text, 0).zip(blocks(text, 1)).zip(masks) {
                for at in (0..BLOCK).step_by(S::u8s::LEN) {
                    let buckets = first.of(load(simd, block, at)) & second.of(load(simd, seconds, at));
                    store::<S>(buckets.simd_eq(0), at, mask);
                }
            }
        },
    );
}

/// Unless the rule is narrow, its first bytes share buckets, and must be `CONFIRMED`.
#[inline(never)]
fn triples<S: Simd, const CONFIRMED: bool>(
    simd: S,
    firsts: &Buckets,
    filters: &Filters,
    text: &[u8],
    masks: &mut [Mask],
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let [first, second, third] = &filters.triples;
            let (firsts, first, second, third) =
                (firsts.load(simd), first.load(simd), second.load(simd), third.load(simd));
            for (((block, seconds), thirds), mask) in
                blocks(text, 0).zip(blocks(text, 1)).zip(blocks(text, 2)).zip(masks)
            {
                for at in (0..BLOCK).step_by(S::u8s::LEN) {
                    let bytes = load(simd, block, at);
                    let buckets = first.of(bytes)
                        & second.by_low_half(load(simd, seconds, at))
                        & third.of(load(simd, thirds, at));
                    // The lesser of two bytes is zero unless neither is.
                    let buckets = if CONFIRMED { buckets.min(firsts.of(bytes)) } else { buckets };
                    store::<S>(buckets.simd_eq(0), at, mask);
                }
            }
        },
    );
}

/// A name is harmless if each of its bytes is, with the byte after it. Of the first bytes, only `<` can be.
#[inline(never)]
fn tags<S: Simd>(simd: S, firsts: &Buckets, filters: &Filters, text: &[u8], masks: &mut [Mask]) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (firsts, least) = (firsts.load(simd), S::i8s::splat(simd, LEAST_FOLLOWER as i8));
            let (harmless, follower) = (filters.harmless[0].load(simd), filters.harmless[1].load(simd));
            // For each block, the bytes that are not harmless and those before an end. One more follows the last.
            let mut names = [[[0; 8]; BLOCKS + 1]; 2];
            let [doubtful, ends] = &mut names;
            let outputs = masks.iter_mut().zip(doubtful.iter_mut().zip(ends.iter_mut()));
            for ((block, seconds), (mask, (doubtful, ends))) in
                blocks(text, 0).zip(blocks(text, 1)).zip(outputs)
            {
                for at in (0..BLOCK).step_by(S::u8s::LEN) {
                    let (bytes, next) = (load(simd, block, at), load(simd, seconds, at));
                    let folded = next.bitcast::<S::i8s>().max(least).bitcast();
                    store::<S>(firsts.of(bytes).simd_eq(0), at, mask);
                    store::<S>((harmless.of(bytes) & follower.by_low_half(folded)).simd_eq(0), at, doubtful);
                    store::<S>(next.simd_eq(NAME_ENDS[0]) | next.simd_eq(NAME_ENDS[1]), at, ends);
                }
            }
            let (doubtful, ends) = (doubtful.as_flattened(), ends.as_flattened());
            for (index, mask) in masks.iter_mut().enumerate().take(BLOCKS) {
                // A name that starts in a block's last eight positions is whole in the 64 that start eight later.
                let at = index * 8;
                let early = runs_to_an_end(!word(doubtful, at), word(ends, at));
                let late = runs_to_an_end(!word(doubtful, at + 1), word(ends, at + 1)) << 8;
                *mask = (u64::from_le_bytes(*mask) | early | late).to_le_bytes();
            }
        },
    );
}

/// The bits of `runs` from which up to eight set bits lead to one of `ends`.
///
/// Each round doubles the distance: `reaches` gains the bits that are `step` before one of its own with only
/// bits of `runs` between, and `spans` keeps those at which `2 * step` bits of `runs` start.
#[inline(always)]
fn runs_to_an_end(runs: u64, ends: u64) -> u64 {
    let (mut reaches, mut spans) = (runs & ends, runs);
    for step in [1, 2, 4] {
        reaches |= spans & reaches >> step;
        spans &= spans >> step;
    }
    reaches
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(*bytes[at..].first_chunk().expect("a mask follows the last"))
}

/// The whole blocks that start `skipped` bytes into `text`.
#[inline(always)]
fn blocks(text: &[u8], skipped: usize) -> std::slice::Iter<'_, [u8; BLOCK]> {
    text.get(skipped..).unwrap_or_default().as_chunks().0.iter()
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN])
}

/// Writes a vector's bits into the mask of the block, in which the vector starts at `at`.
#[inline(always)]
fn store<S: Simd>(bits: S::mask8s, at: usize, mask: &mut Mask) {
    let len = S::u8s::LEN / 8;
    mask[at / 8..][..len].copy_from_slice(&bits.to_bitmask().to_le_bytes()[..len]);
}
