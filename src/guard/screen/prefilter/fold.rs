//! Turns ASCII into codes, a vector at a time.

use fearless_simd::prelude::*;

use super::code::{IN_SENTENCE, IN_WORD, MARKUP, SIGN, VALUE, code_of};
use super::window::{BLOCK, Window, load};
use crate::guard::screen::glyph::letter;
use crate::guard::screen::vectors::is_among;
use crate::scan::repeated;

/// The codes of the sixteen characters from `0` on.
const DIGIT_ROW: [u8; 16] = {
    let (mut row, mut digit) = ([0; 16], 0);
    while digit < 10 {
        row[digit as usize] = code_of(letter(b'0' + digit));
        digit += 1;
    }
    row[(b'<' - b'0') as usize] = MARKUP | IN_WORD;
    row
};

/// Those that stand for a letter or for nothing, by their neighbours. Each is at the place of its low half, as no
/// space is.
const SIGNS: [u8; 16] = *b"@   $       |   ";

/// Writes the codes of a block. Gives a bit for each byte that has none, and whether all are ASCII.
#[inline(always)]
pub(super) fn fold<S: Simd>(simd: S, text: &Window, codes: &mut [u8; BLOCK]) -> (u64, bool) {
    let splat = |byte| S::u8s::splat(simd, byte);
    let (mut without_code, mut signs, mut all) = (0, 0, splat(0));
    for at in (0..BLOCK).step_by(S::u8s::LEN) {
        let [bytes, back1, back2] =
            [load(simd, text, at, 0), load(simd, text, at, 1), load(simd, text, at, 2)];
        let (lower, low_half) = (bytes | 0x20, bytes & 15);
        let letters = (bytes & VALUE) + lower.simd_eq(b'i').select(splat(b'l' - b'i'), splat(0));
        let digits = repeated(simd, &DIGIT_ROW).swizzle_dyn_within_blocks(low_half);
        let is_sign = repeated(simd, &SIGNS).swizzle_dyn_within_blocks(low_half).simd_eq(bytes);
        let values = is_among::<S>(lower, b'a'..=b'z').select(letters, splat(0))
            | (bytes & 0xF0).simd_eq(b'0').select(digits, splat(0))
            | is_sign.select(splat(SIGN), splat(0));
        // A capital after a small letter starts a word.
        let in_word = is_among::<S>(back1 | 0x20, b'a'..=b'z').select((bytes | !back1) & IN_WORD, splat(0));
        let in_sentence =
            (back1.simd_eq(b' ') & is_among::<S>(back2, b'a'..=b'z')).select(splat(IN_SENTENCE), splat(0));
        (values | in_word | in_sentence).store_slice(&mut codes[at..][..S::u8s::LEN]);
        without_code |= values.simd_eq(0).to_bitmask() << at;
        signs |= is_sign.to_bitmask() << at;
        all |= bytes;
    }
    (without_code | lone(signs, !(without_code | signs)), all.simd_lt(0x80).all_true())
}

/// The signs that rule a table or the like, since they touch no word. At the block's edges there is no telling.
#[inline]
fn lone(signs: u64, words: u64) -> u64 {
    const EDGES: u64 = 0b11 | 1 << 63;
    signs & !(words << 1 | (words << 2 & signs << 1) | words >> 1 | EDGES)
}
