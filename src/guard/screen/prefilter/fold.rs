//! Turns text into a code for each character that could be a letter.
//!
//! A code is a letter's number, or says that there is no telling. It stands at the character's last byte, so that
//! folding only ever looks back.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x16, u8x64};

use super::LANES;
use crate::guard::screen::context::FIRST_ALPHABET;
use crate::guard::screen::glyph::{Glyph, Kind, LIGATURE, Letters, letter};
use crate::unicode::class;

/// Set beside a code.
pub(super) const WORD_START: u8 = 0x80;
/// Set beside the code of an ASCII character that follows a letter and a space or an underscore.
pub(super) const IN_SENTENCE: u8 = 0x20;
pub(super) const FLAGS: u8 = WORD_START | IN_SENTENCE;
/// A letter that looks like no Latin one. Only those of two bytes have this code, and the others none.
const FOREIGN: u8 = 31;
/// It could be several letters, one of several, or none.
pub(super) const UNKNOWN: u8 = 0x40;
/// `<`, which may open a tag between two words.
pub(super) const MARKUP: u8 = UNKNOWN | 1;

/// The codes of 64 characters in a row, which in UTF-8 differ in the last byte only.
type Page = [u8; LANES];

pub(super) const fn code_of_letter(index: u8) -> u8 {
    index + 1
}

const fn code_of(letters: Letters) -> u8 {
    match letters {
        0 => 0,
        ..LIGATURE if letters.is_power_of_two() => code_of_letter(letters.ilog2() as u8),
        _ => UNKNOWN,
    }
}

/// The codes of the sixteen characters from `0` on.
const DIGIT_ROW: [u8; 16] = {
    let (mut row, mut digit) = ([0; 16], 0);
    while digit < 10 {
        row[digit as usize] = code_of(letter(b'0' + digit));
        digit += 1;
    }
    row[(b'<' - b'0') as usize] = MARKUP;
    row
};

struct BasicPlane {
    /// For each page, its place in `pages`. Most share the first, which has no letters.
    index: [u16; 1024],
    pages: Vec<Page>,
    /// For each byte of a three-byte character, the regions that have a letter with that byte.
    regions: [Page; 3],
}

static BASIC_PLANE: LazyLock<BasicPlane> = LazyLock::new(|| {
    let mut plane = BasicPlane { index: [0; _], pages: vec![[0; LANES]], regions: [[0; LANES]; 3] };
    let mut without_letters = class(' ');
    for c in '\u{80}'..='\u{FFFF}' {
        // Long runs share one class.
        if std::ptr::eq(class(c), without_letters) && c >= '\u{800}' {
            continue;
        }
        match Glyph::of(c) {
            glyph @ Glyph { kind: Kind::Word, .. } if c < '\u{800}' => plane.insert(c as usize, glyph),
            Glyph { letters: 0, .. } => without_letters = class(c),
            glyph => plane.insert(c as usize, glyph),
        }
    }
    plane
});

impl BasicPlane {
    fn insert(&mut self, scalar: usize, glyph: Glyph) {
        let page = &mut self.index[scalar / LANES];
        if *page == 0 {
            *page = self.pages.len() as u16;
            self.pages.push([0; LANES]);
        }
        self.pages[usize::from(*page)][scalar % LANES] = match glyph {
            Glyph { letters: 0, .. } => FOREIGN,
            Glyph { letters, kind: Kind::Word, .. } => code_of(letters),
            _ => UNKNOWN,
        };
        // Pages of everyday punctuation and ideographs hold a few letters; each is a region to itself.
        let region = match scalar {
            ..0x800 => return,
            0x2000..0x2040 => 0,
            0x3000..0x3040 => 1,
            0x4000..0xA000 => 2,
            0xFF00..0xFF40 => 3,
            0x800..0x2000 => 4,
            0x2040..0x3000 => 5,
            0x3040..0x4000 => 6,
            _ => 7,
        };
        for (table, byte) in self.regions.iter_mut().zip([0xE0 | scalar >> 12, scalar >> 6, scalar]) {
            table[byte % LANES] |= 1 << region;
        }
    }
}

pub(super) struct Folder<S: Simd> {
    simd: S,
    previous: u8x64<S>,
    /// The first bytes of the two-byte pages met last, which most alphabets fit in, and their codes.
    alphabet: [(u8, u8x64<S>); 2],
}

impl<S: Simd> Folder<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let none = u8x64::splat(simd, 0);
        Self { simd, previous: none, alphabet: [(0xC0, none); 2] }
    }

    /// The codes of the next block, which is at `offset` in `text`, and which of its bytes have one.
    #[inline(always)]
    pub fn fold(&mut self, text: &[u8], offset: usize, block: &[u8; LANES]) -> (u8x64<S>, u64) {
        let simd = self.simd;
        let bytes = u8x64::load_array_ref(simd, block);
        let (back1, back2) = (self.previous.slide::<63>(bytes), self.previous.slide::<62>(bytes));
        let splat = |byte| u8x64::splat(simd, byte);

        let lower = bytes | 0x20;
        let letters =
            lower.simd_eq(b'i').select(splat(code_of(letter(b'i'))), lower - (b'a' - code_of_letter(0)));
        let digits = u8x64::block_splat(u8x16::load_array_ref(simd, &DIGIT_ROW));
        let digits =
            (bytes & 0xF0).simd_eq(b'0').select(digits.swizzle_dyn_within_blocks(bytes & 15), splat(0));
        let mut codes =
            is_letter(bytes).select(letters, digits) | is_symbol(bytes).select(splat(UNKNOWN), splat(0));
        let is_hump = (back1 - b'a').max(bytes - b'A').simd_lt(26);
        let mut starts = (!is_letter(back1) | is_hump) & bytes.simd_ne(b'<');

        let is_ascii = bytes.simd_lt(0x80);
        if !is_ascii.all_true() {
            codes = self.fold_beyond_ascii(text, offset, [back2, back1, bytes], codes);
            let is_in_word =
                (self.previous.slide::<61>(bytes) - FIRST_ALPHABET).simd_lt(0xE0 - FIRST_ALPHABET);
            starts = (starts & is_ascii)
                | (!is_ascii & !(is_in_word & back1.simd_ge(0xC0)) & codes.simd_ne(FOREIGN));
        }
        self.previous = bytes;
        let kept = codes.simd_ne(0);
        let in_sentence = ((back1.simd_eq(b' ') | back1.simd_eq(b'_')) & is_letter(back2) & is_ascii)
            .select(splat(IN_SENTENCE), splat(0));
        ((codes | in_sentence | starts.select(splat(WORD_START), splat(0))).compress(kept), kept.to_bitmask())
    }

    #[inline(always)]
    fn fold_beyond_ascii(
        &mut self,
        text: &[u8],
        offset: usize,
        bytes: [u8x64<S>; 3],
        codes: u8x64<S>,
    ) -> u8x64<S> {
        let (simd, plane, [back2, back1, last]) = (self.simd, &*BASIC_PLANE, bytes);
        let mut codes = last.simd_ge(0xF0).select(u8x64::splat(simd, UNKNOWN), codes);

        let mut in_no_page = (back1 - 0xC0).simd_lt(0x20);
        for (lead, page) in self.alphabet {
            codes = back1.simd_eq(lead).select(page.swizzle_dyn(last & 0x3F), codes);
            in_no_page &= back1.simd_ne(lead);
        }
        let mut pending = in_no_page.to_bitmask();
        while pending != 0 {
            let lead = text[offset + pending.trailing_zeros() as usize - 1];
            let page = u8x64::load_array_ref(simd, plane.page(usize::from(lead & 0x1F)));
            self.alphabet = [(lead, page), self.alphabet[0]];
            codes = back1.simd_eq(lead).select(page.swizzle_dyn(last & 0x3F), codes);
            pending &= back1.simd_ne(lead).to_bitmask();
        }

        let ends_three_bytes = (back2 - 0xE0).simd_lt(0x10);
        if ends_three_bytes.any_true() {
            let [first, second, third] = &plane.regions;
            let regions =
                self.look_up(first, back2) & self.look_up(second, back1) & self.look_up(third, last);
            pending = (ends_three_bytes & regions.simd_ne(0)).to_bitmask();
        }
        while pending != 0 {
            let at = offset + pending.trailing_zeros() as usize;
            let (lead, middle) = (text[at - 2], text[at - 1]);
            let in_page = back2.simd_eq(lead) & back1.simd_eq(middle);
            let page = plane.page(usize::from(lead & 0x0F) << 6 | usize::from(middle & 0x3F));
            codes = in_page.select(self.look_up(page, last), codes);
            pending &= !in_page.to_bitmask();
        }
        codes
    }

    #[inline(always)]
    fn look_up(&self, page: &Page, bytes: u8x64<S>) -> u8x64<S> {
        u8x64::load_array_ref(self.simd, page).swizzle_dyn(bytes & 0x3F)
    }
}

#[inline(always)]
fn is_letter<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    ((bytes | 0x20) - b'a').simd_lt(26)
}

/// Those that stand for a letter or for nothing, by their neighbours.
#[inline(always)]
fn is_symbol<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    bytes.simd_eq(b'|') | bytes.simd_eq(b'@') | bytes.simd_eq(b'$')
}

impl BasicPlane {
    #[inline(always)]
    fn page(&self, number: usize) -> &Page {
        &self.pages[usize::from(self.index[number])]
    }
}
