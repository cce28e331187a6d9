//! The sieve, 64 positions at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::sieve::{Patterns, WIDE_WINDOW, WINDOW};

pub(super) const BLOCK: usize = 64;
/// The bytes that the positions of one block look at.
const SPAN: usize = BLOCK + WINDOW - 1;
const QUEUE_SIZE: usize = 16;

/// The patterns, in the shapes that byte shuffles can look up.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Tables {
    /// The ASCII buckets of each byte. The last entry also stands for all bytes above it.
    ascii: [[[u8; BLOCK]; 2]; WINDOW],
    /// The other buckets, by the low six bits of a lead or continuation byte.
    wide: [[u8; BLOCK]; WIDE_WINDOW],
    /// For processors that shuffle only 16 bytes: by the low and the high half of a byte.
    /// The first pair gives the ASCII first bytes exactly; the others give the wide buckets.
    nibbles: [[[u8; 16]; 2]; 1 + WIDE_WINDOW],
    has_wide: bool,
}

impl Tables {
    pub fn new(Patterns(places): &Patterns) -> Self {
        let mut tables = Self {
            ascii: [[[0; BLOCK]; 2]; WINDOW],
            wide: [[0; BLOCK]; WIDE_WINDOW],
            nibbles: [[[0; 16]; 2]; 1 + WIDE_WINDOW],
            has_wide: places[0].iter().any(|buckets| buckets >> 8 != 0),
        };
        for (place, table) in places.iter().enumerate() {
            for (byte, buckets) in table.iter().enumerate() {
                let [ascii, wide] = buckets.to_le_bytes();
                let (low, high) = (byte & 15, byte >> 4);
                tables.ascii[place].as_flattened_mut()[byte.min(127)] |= ascii;
                if place == 0 && ascii != 0 {
                    tables.nibbles[0][0][low] |= 1 << high;
                    tables.nibbles[0][1][high] = 1 << high;
                }
                if place < WIDE_WINDOW {
                    tables.wide[place][byte % BLOCK] |= wide;
                    tables.nibbles[1 + place][0][low] |= wide;
                    tables.nibbles[1 + place][1][high] |= wide;
                }
            }
        }
        tables
    }
}

/// Blocks that hold candidates. Collecting several keeps the scan loop free of branches on the text.
#[derive(Default)]
pub(super) struct Queue {
    starts: [usize; QUEUE_SIZE],
    masks: [u64; QUEUE_SIZE],
    taken: usize,
    len: usize,
}

impl Queue {
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(usize, u64)> {
        let index = self.taken % QUEUE_SIZE;
        (self.taken < self.len).then(|| {
            self.taken += 1;
            (self.starts[index], self.masks[index])
        })
    }
}

/// Scans from `from` until `queue` is full or a whole window no longer fits. Returns where it stopped.
pub(super) fn fill(tables: &Tables, text: &[u8], from: usize, queue: &mut Queue) -> usize {
    fill_at(Level::new(), tables, text, from, queue)
}

#[inline(always)]
fn fill_at(level: Level, tables: &Tables, text: &[u8], from: usize, queue: &mut Queue) -> usize {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(simd) = level.as_avx512().filter(|_| cfg!(not(disable_dispatch_avx512))) {
        return simd.vectorize(
            #[inline(always)]
            || {
                blocks(
                    text,
                    from,
                    queue,
                    #[inline(always)]
                    |span| by_table(simd, tables, span),
                )
            },
        );
    }
    dispatch!(level, simd => blocks(text, from, queue, #[inline(always)] |span| by_nibble(simd, tables, span)))
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    u8x64::from_slice(simd, &bytes[..BLOCK])
}

/// Tests all places of all buckets. It needs shuffles across a whole vector to be quick.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[inline(always)]
fn by_table<S: Simd>(simd: S, tables: &Tables, span: &[u8; SPAN]) -> u64 {
    let zero = u8x64::splat(simd, 0);
    let mut passed = !zero;
    for (place, [low, high]) in tables.ascii.iter().enumerate() {
        let index = load(simd, &span[place..]).min(u8x64::splat(simd, 127));
        passed &= load(simd, low).concat_swizzle_dyn(load(simd, high), index);
    }
    if tables.has_wide {
        let mut wide = !zero;
        for (place, table) in tables.wide.iter().enumerate() {
            wide &= load(simd, table).swizzle_dyn(load(simd, &span[place..]));
        }
        passed = load(simd, span).simd_ge(u8x64::splat(simd, 0xC0)).select(wide, passed);
    }
    passed.simd_ne(zero).to_bitmask()
}

/// Tests the first character only, and leaves the other places to the scalar check.
#[inline(always)]
fn by_nibble<S: Simd>(simd: S, tables: &Tables, span: &[u8; SPAN]) -> u64 {
    let (zero, first) = (u8x64::splat(simd, 0), load(simd, span));
    let mut passed = look_up_nibbles(&tables.nibbles[0], first);
    if tables.has_wide && first.simd_ge(u8x64::splat(simd, 0x80)).any_true() {
        let mut wide = !zero;
        for (place, pair) in tables.nibbles[1..].iter().enumerate() {
            wide &= look_up_nibbles(pair, load(simd, &span[place..]));
        }
        passed |= wide;
    }
    passed.simd_ne(zero).to_bitmask()
}

#[inline(always)]
fn look_up_nibbles<S: Simd>(tables: &[[u8; 16]; 2], bytes: u8x64<S>) -> u8x64<S> {
    let low = u8x64::block_splat(u8x16::from_slice(bytes.simd, &tables[0]));
    let high = u8x64::block_splat(u8x16::from_slice(bytes.simd, &tables[1]));
    low.swizzle_dyn_within_blocks(bytes & 15) & high.swizzle_dyn_within_blocks(bytes >> 4)
}

#[inline(always)]
fn blocks(text: &[u8], mut at: usize, queue: &mut Queue, block: impl Fn(&[u8; SPAN]) -> u64) -> usize {
    let mut len = 0;
    let mut rest = &text[at..];
    while len < QUEUE_SIZE {
        let Some(span) = rest.first_chunk() else {
            // The last block overlaps the one before it.
            if let Some(span) = text.last_chunk().filter(|_| rest.len() >= WINDOW) {
                (queue.starts[len], queue.masks[len]) = (at, block(span) >> (SPAN - rest.len()));
                len += 1;
                at = text.len() - (WINDOW - 1);
            }
            break;
        };
        let mask = block(span);
        (queue.starts[len], queue.masks[len]) = (at, mask);
        len += usize::from(mask != 0);
        at += BLOCK;
        rest = &rest[BLOCK..];
    }
    (queue.taken, queue.len) = (0, len);
    at
}
