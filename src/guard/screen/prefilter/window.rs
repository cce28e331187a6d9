//! A block of text, with the bytes before it that folding looks at.

use fearless_simd::prelude::*;

pub(super) const BLOCK: usize = 64;
pub(super) const BEHIND: usize = 3;

pub(super) type Window = [u8; BEHIND + BLOCK];

/// The bytes that stand `back` before those from `at` in the block.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, text: &Window, at: usize, back: usize) -> S::u8s {
    S::u8s::from_slice(simd, &text[BEHIND + at - back..][..S::u8s::LEN])
}

/// The block at `at`, from the text itself where that has all of it.
#[inline(always)]
pub(super) fn window<'a>(text: &'a [u8], at: usize, padded: &'a mut Window) -> &'a Window {
    if at >= BEHIND && at + BLOCK <= text.len() {
        return text[at - BEHIND..at + BLOCK].try_into().expect("the length is the type's");
    }
    pad(text, at, padded)
}

#[cold]
fn pad<'a>(text: &[u8], at: usize, padded: &'a mut Window) -> &'a Window {
    let part = &text[at.saturating_sub(BEHIND)..text.len().min(at + BLOCK)];
    *padded = [b' '; _];
    padded[BEHIND.saturating_sub(at)..][..part.len()].copy_from_slice(part);
    padded
}
