//! Walks a text with the vector kernel for this processor.

use fearless_simd::{Level, Simd, dispatch};

use super::kernel::{BLOCKS, GROUP, Kernel, SPAN};
use super::sieve::{Sieve, WINDOW};
use super::tables::BLOCK;

/// An offset, and a bit for each candidate among the 64 positions from there.
pub(super) type Found = (usize, u64);

/// Scans the positions `from..to` up to the first block with candidates. No bits means that there are none.
#[inline(always)]
pub(super) fn find(sieve: &Sieve, text: &[u8], from: usize, to: usize) -> Found {
    find_at(Level::new(), sieve, text, from, to)
}

/// Where to scan on from: after the last candidate, or at the end if there was none.
#[inline]
pub(super) fn resume_after((start, mask): Found) -> usize {
    start + (u64::BITS - mask.leading_zeros()) as usize
}

#[inline(always)]
fn find_at(level: Level, sieve: &Sieve, text: &[u8], from: usize, to: usize) -> Found {
    if text.len() < SPAN {
        return find_bytewise(sieve, text, from, to);
    }
    #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), not(disable_dispatch_avx512)))]
    if let Some(simd) = level.as_avx512() {
        return simd.vectorize(
            #[inline(always)]
            move || find_with::<_, true>(simd, sieve, text, from, to),
        );
    }
    dispatch!(level, simd => find_with::<_, false>(simd, sieve, text, from, to))
}

#[inline(always)]
fn find_with<S: Simd, const FULL_SHUFFLE: bool>(
    simd: S,
    sieve: &Sieve,
    text: &[u8],
    mut at: usize,
    to: usize,
) -> Found {
    let kernel = Kernel::<S, FULL_SHUFFLE>::new(simd, &sieve.tables);
    // Positions from here on have no whole window.
    let end = to.min(text.len() - (WINDOW - 1));
    let mut rest = text.get(at..end + WINDOW - 1).unwrap_or_default();
    while rest.len() >= GROUP + WINDOW - 1 {
        let starts = [0, BLOCK, 2 * BLOCK, 3 * BLOCK];
        if let Some(masks) = kernel.group(spans(rest, starts))
            && let Some(found) = confirm_group(sieve, text, at, masks)
        {
            return found;
        }
        (at, rest) = (at + GROUP, &rest[GROUP..]);
    }
    if at < end {
        // Blocks that would run past the end overlap those before them instead.
        let wanted: [usize; BLOCKS] = std::array::from_fn(|block| at + block * BLOCK);
        let starts = wanted.map(|start| start.min(text.len() - SPAN));
        if let Some(masks) = kernel.group(spans(text, starts)) {
            let shifted = |block: usize| masks[block].unbounded_shr((wanted[block] - starts[block]) as u32);
            let masks =
                std::array::from_fn(|block| shifted(block) & low_bits(end.saturating_sub(wanted[block])));
            if let Some(found) = confirm_group(sieve, text, at, masks) {
                return found;
            }
        }
        at = end;
    }
    // The last four bytes seldom start anything, and an unrolled look at them is nearly free.
    match text.last_chunk::<{ WINDOW - 1 }>() {
        Some(last) if sieve.any_starts(last) => find_bytewise(sieve, text, at, to),
        _ => (to, 0),
    }
}

#[inline(always)]
fn spans(text: &[u8], starts: [usize; BLOCKS]) -> [&[u8; SPAN]; BLOCKS] {
    let span = |block: usize| text[starts[block]..].first_chunk().expect("the caller has checked the length");
    [span(0), span(1), span(2), span(3)]
}

#[inline(always)]
fn low_bits(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count.min(BLOCK) as u32)
}

/// For a short text, and for the last bytes of a long one.
fn find_bytewise(sieve: &Sieve, text: &[u8], from: usize, to: usize) -> Found {
    let Some(skipped) = text[from..to].iter().position(|&byte| sieve.may_start(byte)) else { return (to, 0) };
    let at = from + skipped;
    match confirm(sieve, text, at, low_bits(to - at)) {
        0 => find_bytewise(sieve, text, to.min(at + BLOCK), to),
        passed => (at, passed),
    }
}

#[inline(always)]
fn confirm_group(sieve: &Sieve, text: &[u8], at: usize, masks: [u64; BLOCKS]) -> Option<Found> {
    // One loop over the blocks with bits, rather than an unpredictable branch on each.
    let mut blocks = masks.iter().rev().fold(0u32, |blocks, &mask| blocks << 1 | u32::from(mask != 0));
    while blocks != 0 {
        let block = blocks.trailing_zeros() as usize % BLOCKS;
        let passed = confirm(sieve, text, at + block * BLOCK, masks[block]);
        if passed != 0 {
            return Some((at + block * BLOCK, passed));
        }
        blocks &= blocks - 1;
    }
    None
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
    use std::ops::Range;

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

    fn scan(level: Level, sieve: &Sieve, text: &[u8], Range { mut start, end }: Range<usize>) -> Vec<usize> {
        let mut found = Vec::new();
        while start < end {
            let (at, mask) = find_at(level, sieve, text, start, end);
            found.extend((0..BLOCK).filter(|bit| mask >> bit & 1 == 1).map(|bit| at + bit));
            start = resume_after((at, mask));
        }
        found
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
        for size in (0..600).chain([4096, 9000]) {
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
