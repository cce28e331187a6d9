//! A test on vectors of the processor's own width.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;

/// Processors compare signed bytes, so the range is moved to start at the least of those.
#[inline(always)]
pub(super) fn is_among<S: Simd>(bytes: S::u8s, range: RangeInclusive<u8>) -> S::mask8s {
    let moved = (bytes + 0x80u8.wrapping_sub(*range.start())).bitcast::<S::i8s>();
    moved.simd_lt(i8::MIN + 1 + (range.end() - range.start()) as i8)
}
