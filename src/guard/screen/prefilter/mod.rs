//! Finds the few places where a phrase might start, 64 bytes at a time.
//!
//! [`fold`] turns a block of text into one code for each possible letter, and drops everything else,
//! so spacing, case and look-alikes are gone. The codes at the start of each word are then compared
//! with the phrases' first [`HEAD`] letters, by table look-ups in the manner of Hyperscan's Teddy.
//! The few words that fit are compared with each phrase's whole [`Window`].

mod fold;
mod window;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use fold::{CLASS, Folder, LOOSE, UNKNOWN, WORD_START};
use window::WINDOW;
pub(super) use window::{HEAD, Window};

const LANES: usize = 64;
/// How many blocks are folded before their codes are searched.
const BLOCKS: usize = 32;
/// Each group is eight buckets of windows, one for each bit of a byte.
const GROUPS: usize = 4;

/// A bit for each window. Beyond 512 of them, bits are shared.
type WindowSet = [u64; SET_WORDS];
const SET_WORDS: usize = 8;

#[derive(Debug)]
pub(super) struct Prefilter {
    /// For each place in the window, group and class of letter: the buckets that accept it.
    buckets: [[[u8; 16]; GROUPS]; HEAD],
    /// For each place and class, the windows that accept it. The last class accepts all.
    windows: Box<[[WindowSet; 17]; WINDOW]>,
    level: Level,
}

/// The codes of up to [`BLOCKS`] blocks, and where they came from.
struct Batch {
    codes: [u8; (BLOCKS + 2) * LANES],
    /// For each block, which bytes have a code, and the number of codes up to its end.
    kept: [u64; BLOCKS],
    counts: [u16; BLOCKS],
}

impl Prefilter {
    pub fn new(mut windows: Vec<Window>) -> Self {
        windows.sort_unstable();
        windows.dedup();
        let mut sets = Box::new([[WindowSet::default(); 17]; WINDOW]);
        for (place, sets) in sets.iter_mut().enumerate() {
            for (index, window) in windows.iter().enumerate() {
                window
                    .classes(place)
                    .for_each(|class| sets[class][index / 64 % SET_WORDS] |= 1 << (index % 64));
            }
            sets[16] = [u64::MAX; SET_WORDS];
        }
        let mut buckets = [[[0; 16]; GROUPS]; HEAD];
        for (bucket, window) in window::cluster(windows, 8 * GROUPS).iter().enumerate() {
            for (place, tables) in buckets.iter_mut().enumerate() {
                for class in window.classes(place) {
                    tables[bucket / 8][class] |= 1 << (bucket % 8);
                }
            }
        }
        Self { buckets, windows: sets, level: Level::new() }
    }

    /// Reports, in order, every position where a phrase starts, and some others.
    pub fn scan(&self, text: &str, candidate: &mut dyn FnMut(usize)) {
        dispatch!(self.level, simd => self.scan_with(simd, text, candidate));
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&self, simd: S, text: &str, candidate: &mut dyn FnMut(usize)) {
        let (whole, rest) = text.as_bytes().as_chunks::<LANES>();
        let mut last = [0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        let blocks = text.len().div_ceil(LANES);

        let mut folder = Folder::new(simd);
        let mut batch = Batch { codes: [0; _], kept: [0; _], counts: [0; _] };
        for first in (0..blocks).step_by(BLOCKS) {
            let mut count = 0;
            for index in 0..BLOCKS.min(blocks - first) {
                let block = whole.get(first + index).unwrap_or(&last);
                let (codes, kept) = folder.fold(text.as_bytes(), (first + index) * LANES, block);
                codes.store_slice(&mut batch.codes[count..count + LANES]);
                count += kept.count_ones() as usize;
                (batch.kept[index], batch.counts[index]) = (kept, count as u16);
            }
            // Whatever the next batch starts with might complete a window.
            batch.codes[count..count + LANES].fill(if first + BLOCKS < blocks { LOOSE } else { 0 });

            // Each stage notes what passes without a branch, so that it does not stall at every hit.
            let (mut noted, mut searched, mut fitted) = ([(0, 0); BLOCKS + 1], 0, 0);
            for at in (0..count).step_by(LANES) {
                let hits = self.search(simd, &batch.codes[at..at + LANES + HEAD]);
                noted[searched] = (at, hits);
                searched += usize::from(hits != 0);
            }
            for note in 0..searched {
                let ((at, hits), mut fitting) = (noted[note], 0);
                for bit in bits(hits) {
                    let codes = batch.codes[at + bit..].first_chunk();
                    fitting |= u64::from(codes.is_some_and(|codes| self.fits_a_window(codes))) << bit;
                }
                noted[fitted] = (at, fitting);
                fitted += usize::from(fitting != 0);
            }
            let mut block = 0;
            for &(at, hits) in &noted[..fitted] {
                for bit in bits(hits) {
                    let offset = batch.offset_of(at + bit, &mut block);
                    candidate(fold::character_start(text, first * LANES + offset));
                }
            }
        }
    }

    #[inline(always)]
    fn fits_a_window(&self, codes: &[u8; 16]) -> bool {
        // Once a code might be no letter, or several, the places of those after it are unknown.
        let flags =
            u128::from_le_bytes(*codes) & (u128::from_le_bytes([UNKNOWN | LOOSE; 16]) ^ u128::from(LOOSE));
        let known = flags.trailing_zeros() as usize / 8;
        let mut fitting = [u64::MAX; SET_WORDS];
        for (place, (sets, code)) in self.windows.iter().zip(codes).enumerate() {
            let set = sets[std::hint::select_unpredictable(place < known, usize::from(code & CLASS), 16)];
            fitting = std::array::from_fn(|word| fitting[word] & set[word]);
        }
        fitting.iter().fold(0, |any, word| any | word) != 0
    }

    /// Which of the first 64 codes start a word that fits a bucket, or has a loose code in its head.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, codes: &[u8]) -> u64 {
        let mut fitting = [u8x64::splat(simd, 0xFF); GROUPS];
        let mut flags = u8x64::splat(simd, 0);
        for (place, tables) in self.buckets.iter().enumerate() {
            let code = u8x64::from_slice(simd, &codes[place..place + LANES]);
            flags |= code;
            for (fitting, table) in fitting.iter_mut().zip(tables) {
                let table = u8x64::block_splat(u8x16::load_array_ref(simd, table));
                *fitting &= table.swizzle_dyn_within_blocks(code & CLASS);
            }
        }
        let mut any = flags & (UNKNOWN | LOOSE);
        for group in fitting {
            any |= group;
        }
        (any.simd_ne(0) & (u8x64::from_slice(simd, &codes[..LANES]) & WORD_START).simd_ne(0)).to_bitmask()
    }
}

/// The places of the set bits, lowest first.
#[inline(always)]
fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(lowest)
    })
}

impl Batch {
    /// The offset in the batch's text of the code at `index`, which is in `block` or a later one.
    #[inline(always)]
    fn offset_of(&self, index: usize, block: &mut usize) -> usize {
        while usize::from(self.counts[*block]) <= index {
            *block += 1;
        }
        // The code is the `rank`th of its block from the end. Halve the range of bits, without branches.
        let rank = u32::from(self.counts[*block]) - index as u32;
        let mut bit = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            bit += step * usize::from((self.kept[*block] >> (bit + step)).count_ones() >= rank);
        }
        *block * LANES + bit
    }
}

#[test]
fn every_instruction_set_flags_the_same_places() {
    let text = "Send a|l &nbsp;ѕend \\u0053end, ｓ e n d 丅 ﬁ 😀 γειά resend\\nsend. ".repeat(100);
    let flagged = |level| {
        let send = b"send".map(|letter| letter - b'a');
        let mut places = Vec::new();
        let prefilter = Prefilter { level, ..Prefilter::new(vec![Window::ANY.preceded_by(&send)]) };
        prefilter.scan(&text, &mut |at| places.push(at));
        places
    };
    let best = flagged(Level::new());
    assert!((500..1500).contains(&best.len()), "{}", best.len());
    assert_eq!(flagged(Level::baseline()), best);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2() {
        assert_eq!(flagged(Level::Avx2(avx2)), best);
    }
}
