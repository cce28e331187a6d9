//! What the prefilter makes of a character that could be a letter: a byte with a value and flags.

use crate::guard::screen::glyph::{LIGATURE, Letters, letter};

pub(super) const VALUE: u8 = 0x1F;
/// No word starts here. It is the bit that makes an ASCII letter lower case.
pub(super) const IN_WORD: u8 = 0x20;
/// The places of the codes after this one mean nothing.
pub(super) const CUT: u8 = 0x40;
/// It follows a word and a space.
pub(super) const IN_SENTENCE: u8 = 0x80;

/// The value of the digits that stand for no letter. Those below are `a` to `z`, from 1.
pub(super) const DIGIT: u8 = 27;
/// A letter that looks like no Latin one. Only those of two bytes have this code, and the others none.
pub(super) const FOREIGN: u8 = 28;
/// `<`, which may open a tag between two words.
pub(super) const MARKUP: u8 = 29 | CUT;
/// It could be several letters, one of several, or none.
pub(super) const UNKNOWN: u8 = 30 | CUT;

/// It could be one of [`SIGN_LETTERS`] or none, as `@`, `|` and `$` could.
pub(super) const SIGN: u8 = 31 | CUT;
pub(super) const SIGN_LETTERS: Letters = letter(b'@') | letter(b'|') | letter(b'$');

/// Zero if there are none.
pub(super) const fn code_of(letters: Letters) -> u8 {
    match letters {
        0 => 0,
        ..LIGATURE if letters.is_power_of_two() && letters.ilog2() < 26 => letters.ilog2() as u8 + 1,
        ..LIGATURE if letters.trailing_zeros() >= 26 => DIGIT,
        _ => UNKNOWN,
    }
}
