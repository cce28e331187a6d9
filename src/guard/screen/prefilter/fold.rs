//! Turns text into a code for each character that could be a letter.
//!
//! A code is a class of letters and some flags. It stands at the character's last byte, so that
//! folding only ever looks back.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::LANES;
use super::window::{WILD, class_of};
use crate::grammar::reference::{NUMBER_START, UNIT_START};
use crate::guard::screen::glyph::{BLANK_ESCAPES, Glyph, Kind, LIGATURE, letter};
use crate::unicode::class;

pub(super) const CLASS: u8 = 0x0F;
const PRESENT: u8 = 0x10;
pub(super) const WORD_START: u8 = 0x20;
/// It can also be passed over, but not at the start of a phrase.
pub(super) const LOOSE: u8 = 0x40;
/// It could be anything: an escape, a ligature, or a character beyond the basic plane.
pub(super) const UNKNOWN: u8 = 0x80;

/// The codes of 64 characters in a row, which in UTF-8 differ in the last byte only.
type Page = [u8; LANES];

static ASCII: [Page; 2] = {
    let mut pages = [[0; LANES]; 2];
    let mut byte = 0u8;
    while byte < 128 {
        if letter(byte) != 0 || byte == b'&' {
            let loose = if byte.is_ascii_alphanumeric() { 0 } else { LOOSE };
            let class = if byte == b'&' { 0 } else { class_of(letter(byte)) };
            pages[byte as usize / LANES][byte as usize % LANES] = PRESENT | loose | class;
        }
        byte += 1;
    }
    pages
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
        // Long runs share one class. The fullwidth forms are not read by their class.
        if std::ptr::eq(class(c), without_letters) && c < '！' {
            continue;
        }
        match Glyph::of(c) {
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
            Glyph { letters: LIGATURE.., .. } => PRESENT | UNKNOWN | WILD,
            Glyph { letters, kind: Kind::Word, .. } => PRESENT | class_of(letters),
            Glyph { letters, .. } => PRESENT | LOOSE | class_of(letters),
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
        self.previous = bytes;
        let none = u8x64::splat(simd, 0);

        let [low, high] = [u8x64::load_array_ref(simd, &ASCII[0]), u8x64::load_array_ref(simd, &ASCII[1])];
        let is_ascii = bytes.simd_lt(0x80);
        let mut codes = is_ascii.select(low.concat_swizzle_dyn(high, bytes & 0x7F), none);
        let is_hump = (back1 - b'a').max(bytes - b'A').simd_lt(26);
        let mut starts = !is_letter(back1) | is_hump | back2.simd_eq(b'\\');

        if codes.simd_ge(LOOSE).any_true() {
            codes =
                settle_symbols([back2, back1, bytes], text.get(offset + LANES).copied().unwrap_or(0), codes);
        }
        if !is_ascii.all_true() {
            codes = self.fold_beyond_ascii(text, offset, [back2, back1, bytes], codes);
            starts |= !is_ascii;
        }
        let (escaped, numeric) = (back1.simd_eq(b'\\'), is_pair(back1, bytes, NUMBER_START));
        if (escaped | numeric).any_true() {
            let [a, b, c] = BLANK_ESCAPES;
            let blank = escaped & (bytes.simd_eq(a) | bytes.simd_eq(b) | bytes.simd_eq(c));
            let reference = numeric | is_pair(back1, bytes, UNIT_START);
            let in_word = is_letter(back2) | is_digit(back2);
            codes = reference.select(u8x64::splat(simd, PRESENT | UNKNOWN | WILD), blank.select(none, codes));
            starts &= !(reference & in_word);
        }
        let kept = codes.simd_ne(0);
        (starts.select(codes | WORD_START, codes).compress(kept), kept.to_bitmask())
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
        let mut codes = last.simd_ge(0xF0).select(u8x64::splat(simd, PRESENT | UNKNOWN | WILD), codes);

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

/// Reads `|`, `@` and `$` by their neighbours, as [`Glyph::at`] does, and keeps only each `&` before a
/// name that ends in `;` or leaves the block.
#[inline(always)]
fn settle_symbols<S: Simd>([back2, back1, bytes]: [u8x64<S>; 3], next_byte: u8, codes: u8x64<S>) -> u8x64<S> {
    let (simd, letters) = (bytes.simd, is_letter(bytes).to_bitmask());
    let before_letter = letters >> 1 | u64::from(next_byte.is_ascii_alphabetic()) << 63;

    let mut names = letters | is_digit(bytes).to_bitmask();
    let mut ends = bytes.simd_eq(b';').to_bitmask() | names & 1 << 63;
    for step in [1, 2, 4, 8, 16] {
        ends |= names & ends >> step;
        names &= names >> step;
    }
    let before_name = mask8x64::from_bitmask(simd, before_letter & (ends >> 1 | 1 << 63));

    let after_letter = is_letter(back1) | is_symbol(back1) & is_letter(back2);
    let none = u8x64::splat(simd, 0);
    let alone = mask8x64::from_bitmask(simd, before_letter).select(codes & !LOOSE, none);
    let codes = (is_symbol(bytes) & !after_letter).select(alone, codes);
    (bytes.simd_eq(b'&') & !before_name).select(none, codes)
}

#[inline(always)]
fn is_pair<S: Simd>(first: u8x64<S>, second: u8x64<S>, pair: &str) -> mask8x64<S> {
    first.simd_eq(pair.as_bytes()[0]) & second.simd_eq(pair.as_bytes()[1])
}

#[inline(always)]
fn is_letter<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    ((bytes | 0x20) - b'a').simd_lt(26)
}

#[inline(always)]
fn is_digit<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    (bytes - b'0').simd_lt(10)
}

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

/// Where the character or escape starts whose code stands at `at`.
#[inline(always)]
pub(super) fn character_start(text: &str, at: usize) -> usize {
    let ends_start = |start: &str| text.as_bytes()[..=at].ends_with(start.as_bytes());
    if ends_start(UNIT_START) || ends_start(NUMBER_START) { at - 1 } else { text.floor_char_boundary(at) }
}
