//! Keeps some items of a row and drops the others, with no branch on any one of them.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u16x8, u64x2};

use super::code::IN_WORD;
use super::window::BLOCK;
use crate::scan::take_lowest;

/// The most codes in a row.
pub(super) const ROOM: usize = 64 * BLOCK;
/// These are longer than any index of their type reaches, which spares the bounds checks. The rest is never touched.
pub(super) type Codes = [u8; u16::MAX as usize + BLOCK];
pub(super) type Starts = [u16; ROOM + 8 * 256];

/// The places of the bits that are set in `byte`, lowest first.
const fn set_bits(byte: usize) -> [u8; 8] {
    let (mut places, mut bit, mut count) = ([0; 8], 0, 0);
    while bit < 8 {
        places[count] = bit;
        count += byte >> bit & 1;
        bit += 1;
    }
    places
}

struct Choices {
    /// For the first and for the second half of sixteen bytes.
    bytes: [[u64; 256]; 2],
    words: [[u16; 8]; 256],
    counts: [u8; 256],
}

/// Each is looked up by the bits of what is dropped.
static CHOICES: Choices = {
    let (mut choices, mut dropped) = (Choices { bytes: [[0; _]; _], words: [[0; _]; _], counts: [0; _] }, 0);
    while dropped < 256 {
        let (places, mut at) = (set_bits(!dropped), 0);
        choices.bytes[0][dropped] = u64::from_ne_bytes(places);
        choices.bytes[1][dropped] = u64::from_ne_bytes(places) | u64::from_ne_bytes([8; 8]);
        choices.counts[dropped] = 8 - dropped.count_ones() as u8;
        while at < 8 {
            choices.words[dropped][at] = places[at] as u16;
            at += 1;
        }
        dropped += 1;
    }
    choices
};

/// Appends the codes of a block that are not `dropped` to the `len` of `packed`, and gives the new length.
#[inline(always)]
pub(super) fn pack<S: Simd>(
    simd: S,
    codes: &[u8; BLOCK],
    dropped: &[u8; 8],
    packed: &mut Codes,
    len: usize,
) -> usize {
    let (out, mut count) = (&mut packed[len % ROOM..], 0);
    for (codes, &[low, high]) in codes.as_chunks::<16>().0.iter().zip(dropped.as_chunks().0) {
        let places = u64x2::load_array(
            simd,
            [CHOICES.bytes[0][usize::from(low)], CHOICES.bytes[1][usize::from(high)]],
        );
        let kept: u64x2<S> = u8x16::load_array_ref(simd, codes)
            .swizzle_dyn_within_blocks(places.bitcast::<u8x16<S>>())
            .bitcast();
        for (kept, dropped) in kept.to_array().into_iter().zip([low, high]) {
            out[count..][..8].copy_from_slice(&kept.to_ne_bytes());
            count += usize::from(CHOICES.counts[usize::from(dropped)]);
        }
    }
    len + count
}

/// Lists the places among the first `len` codes at which a word starts, and gives their number.
#[inline(always)]
pub(super) fn list_starts<S: Simd>(simd: S, codes: &Codes, len: usize, starts: &mut Starts) -> usize {
    let (mut count, mut base) = (0, u16x8::splat(simd, 0));
    for (index, block) in codes.as_chunks::<BLOCK>().0[..len.div_ceil(BLOCK)].iter().enumerate() {
        let mut in_word = u64::MAX.checked_shl((len - index * BLOCK) as u32).unwrap_or(0);
        for at in (0..BLOCK).step_by(S::u8s::LEN) {
            in_word |= (S::u8s::from_slice(simd, &block[at..][..S::u8s::LEN]) & IN_WORD)
                .simd_eq(IN_WORD)
                .to_bitmask()
                << at;
        }
        let (out, mut added) = (&mut starts[count % ROOM..], 0);
        for in_word in in_word.to_le_bytes().map(usize::from) {
            (base + u16x8::load_array_ref(simd, &CHOICES.words[in_word])).store_slice(&mut out[added..][..8]);
            added += usize::from(CHOICES.counts[in_word]);
            base += 8;
        }
        count += added;
    }
    count
}

/// Keeps those of the first `len` starts that pass, and gives their number.
#[inline(always)]
pub(super) fn retain(starts: &mut Starts, len: usize, passes: impl Fn(u16) -> bool) -> usize {
    let mut kept = 0;
    for first in (0..len).step_by(64) {
        let mut passed = 0;
        for &start in starts[first..len.min(first + 64)].iter().rev() {
            passed = 2 * passed + u64::from(passes(start));
        }
        while passed != 0 {
            starts[kept] = starts[first + take_lowest(&mut passed)];
            kept += 1;
        }
    }
    kept
}
