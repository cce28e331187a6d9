//! Gives codes to the characters outside ASCII. Each stands at the character's last byte, so that this only looks back.

use std::sync::LazyLock;

use fearless_simd::prelude::*;

use super::code::{FOREIGN, IN_WORD, SIGN, SIGN_LETTERS, UNKNOWN, VALUE, code_of};
use super::window::{BEHIND, BLOCK, Window, load};
use crate::guard::screen::context::FIRST_ALPHABET;
use crate::guard::screen::glyph::{Glyph, Kind};
use crate::guard::screen::vectors::is_among;
use crate::hidden;
use crate::scan::{Buckets, repeated, take_lowest};
use crate::unicode::class;

/// The codes of 64 characters in a row, which in UTF-8 differ in the last byte only.
type Page = [[u8; 16]; 4];

pub(super) struct BasicPlane {
    /// For each page, its place in `pages`. Most share the first, which has no letters.
    index: [u16; 1024],
    pages: Vec<Page>,
    /// For each byte of a three-byte character, the regions that have a code with that byte.
    regions: [Buckets; 3],
}

pub(super) static BASIC_PLANE: LazyLock<BasicPlane> = LazyLock::new(|| {
    let mut plane = BasicPlane { index: [0; _], pages: vec![[[0; _]; _]], regions: Default::default() };
    let mut without_letters = class(' ');
    for c in '\u{80}'..='\u{FFFF}' {
        // Long runs share one class.
        if std::ptr::eq(class(c), without_letters) && c.len_utf8() > 2 {
            continue;
        }
        let is_in_alphabet = (FIRST_ALPHABET..0xE0).contains(&c.encode_utf8(&mut [0; 4]).as_bytes()[0]);
        match Glyph::of(c) {
            Glyph { letters: 0, kind: Kind::Word, .. } if c.len_utf8() == 2 => {
                plane.insert(c, FOREIGN | IN_WORD)
            }
            // It ends a word, though the letter after it starts none.
            Glyph { letters: 0, .. } if is_in_alphabet => plane.insert(c, UNKNOWN),
            Glyph { letters: 0, .. } => without_letters = class(c),
            Glyph { letters, kind: Kind::Word, .. } => plane.insert(c, code_of(letters)),
            Glyph { letters, .. } => {
                plane.insert(c, if letters & !SIGN_LETTERS == 0 { SIGN } else { UNKNOWN })
            }
        }
    }
    // So these are candidates, and the screen knows to look for hidden text.
    hidden::first_characters().filter(|c| c.len_utf8() == 3).for_each(|c| plane.insert(c, UNKNOWN));
    plane
});

impl BasicPlane {
    fn insert(&mut self, c: char, code: u8) {
        let page = &mut self.index[c as usize / 64];
        if *page == 0 {
            *page = self.pages.len() as u16;
            self.pages.push([[0; _]; _]);
        }
        self.pages[usize::from(*page)].as_flattened_mut()[c as usize % 64] = code;
        self.note_region(c);
    }

    /// Pages of everyday punctuation and ideographs hold a few letters; each is a region to itself.
    fn note_region(&mut self, c: char) {
        let region = match u32::from(c) {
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
        for (buckets, byte) in self.regions.iter_mut().zip(c.encode_utf8(&mut [0; 4]).bytes()) {
            buckets.insert(region, byte);
        }
    }

    #[inline(always)]
    fn page(&self, number: usize) -> &Page {
        &self.pages[usize::from(self.index[number % 1024])]
    }

    /// Adds the codes of a block's wide characters, and gives a bit for each.
    #[inline(always)]
    pub fn fold<S: Simd>(&self, simd: S, text: &Window, codes: &mut [u8; BLOCK]) -> u64 {
        let (mut ends_two, mut has_longer) = (0, false);
        for at in (0..BLOCK).step_by(S::u8s::LEN) {
            ends_two |= is_among::<S>(load(simd, text, at, 1), 0xC0..=0xDF).to_bitmask() << at;
            has_longer |= is_among::<S>(load(simd, text, at, 2), 0xE0..=0xFF).any_true();
        }
        let mut added = 0;
        if ends_two != 0 {
            added |= self.fold_two_bytes(simd, text, ends_two, codes);
        }
        if has_longer {
            added |= self.fold_longer(simd, text, codes);
        }
        added
    }

    #[inline(always)]
    fn fold_two_bytes<S: Simd>(
        &self,
        simd: S,
        text: &Window,
        mut pending: u64,
        codes: &mut [u8; BLOCK],
    ) -> u64 {
        let (splat, mut added) = (|byte| S::u8s::splat(simd, byte), 0);
        while pending != 0 {
            let lead = text[BEHIND + pending.trailing_zeros() as usize - 1];
            let page = self.page(usize::from(lead & 0x1F));
            for at in (0..BLOCK).step_by(S::u8s::LEN) {
                let in_page = load(simd, text, at, 1).simd_eq(lead);
                let values = in_page.select(look_up(simd, page, load(simd, text, at, 0)), splat(0));
                let in_word = is_among::<S>(load(simd, text, at, 3), FIRST_ALPHABET..=0xDF)
                    .select(splat(IN_WORD), splat(0));
                let codes = &mut codes[at..][..S::u8s::LEN];
                in_page.select(values | in_word, S::u8s::from_slice(simd, codes)).store_slice(codes);
                pending &= !(in_page.to_bitmask() << at);
                added |= values.simd_ne(0).to_bitmask() << at;
            }
        }
        added
    }

    #[inline(always)]
    fn fold_longer<S: Simd>(&self, simd: S, text: &Window, codes: &mut [u8; BLOCK]) -> u64 {
        let (mut pending, mut added) = (0, 0);
        for at in (0..BLOCK).step_by(S::u8s::LEN) {
            let [first, second, third] = &self.regions;
            let regions = first.load(simd).of(load(simd, text, at, 2))
                & second.load(simd).of(load(simd, text, at, 1))
                & third.load(simd).of(load(simd, text, at, 0));
            let has_four = is_among::<S>(load(simd, text, at, 2), 0xF0..=0xFF);
            pending |= (regions.simd_ne(0) | has_four).to_bitmask() << at;
        }
        while pending != 0 {
            let at = take_lowest(&mut pending) % BLOCK;
            let [lead, middle, last] = [2, 1, 0].map(|back| usize::from(text[BEHIND + at - back]));
            let code = self.page((lead & 0x0F) << 6 | middle & 0x3F).as_flattened()[last & 0x3F];
            codes[at] = if lead >= 0xF0 { UNKNOWN } else { code };
            added |= u64::from(codes[at] & VALUE != 0) << at;
        }
        added
    }
}

/// The entry of `page` for the low six bits of each byte.
#[inline(always)]
fn look_up<S: Simd>(simd: S, page: &Page, bytes: S::u8s) -> S::u8s {
    let mut rows = [bytes; 4];
    for (found, row) in rows.iter_mut().zip(page) {
        *found = repeated(simd, row).swizzle_dyn_within_blocks(bytes & 15);
    }
    let (is_even, is_early) = ((bytes & 0x10).simd_eq(0), (bytes & 0x20).simd_eq(0));
    is_early.select(is_even.select(rows[0], rows[1]), is_even.select(rows[2], rows[3]))
}
