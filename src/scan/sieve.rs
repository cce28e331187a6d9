//! A filter on the first few bytes at each position. It may pass too much, and never too little.

use super::vector::{self, BLOCK, Queue, Tables};

/// Bytes tested at each position.
pub(crate) const WINDOW: usize = 5;
/// Bytes tested where the first is not ASCII.
pub(super) const WIDE_WINDOW: usize = 3;

/// Patterns, sorted into buckets. A position passes if, for some bucket, each of its bytes is allowed
/// in its place. The low eight buckets are for patterns that start with ASCII, the high eight for the rest.
#[derive(Clone, Debug)]
pub(crate) struct Patterns(pub(super) [[u16; 256]; WINDOW]);

impl Default for Patterns {
    fn default() -> Self {
        Self([[0; 256]; WINDOW])
    }
}

impl Patterns {
    /// Allows the bytes that `member` accepts, at one place of a bucket from 0 to 7.
    pub fn allow(&mut self, bucket: usize, place: usize, member: impl Fn(u8) -> bool) {
        for (byte, buckets) in (0..=u8::MAX).zip(&mut self.0[place]) {
            *buckets |= u16::from(member(byte)) << bucket;
        }
    }

    /// Allows every byte from `place` on.
    pub fn allow_rest(&mut self, bucket: usize, place: usize) {
        for place in self.0.iter_mut().skip(place) {
            place.iter_mut().for_each(|buckets| *buckets |= 1 << bucket);
        }
    }

    /// Allows whatever starts with `prefix`. If that is not ASCII, the bucket is chosen here.
    pub fn allow_prefix(&mut self, bucket: usize, prefix: &[u8]) {
        let bucket = match prefix {
            [..0x80, ..] | [] => bucket,
            [..0xE0, ..] => 8,
            // Quotes and dashes start with these two bytes, and would pass in a bucket with other endings.
            [0xE2, 0x80, ..] => 9,
            [0xE2, ..] => 10,
            [0xE3, ..] => 11,
            [0xEF, ..] => 12,
            [0xF0, ..] => 13,
            [0xF1..=0xFF, ..] => 14,
            _ => 15,
        };
        for (place, &byte) in self.0.iter_mut().zip(prefix) {
            place[usize::from(byte)] |= 1 << bucket;
        }
        self.allow_rest(bucket, prefix.len());
    }

    /// Allows whatever starts with `c`.
    pub fn allow_char(&mut self, bucket: usize, c: char) {
        self.allow_prefix(bucket, c.encode_utf8(&mut [0; 4]).as_bytes());
    }
}

/// [`Patterns`], ready to search with.
#[derive(Clone, Debug)]
pub(crate) struct Sieve {
    patterns: Patterns,
    tables: Tables,
}

impl Sieve {
    pub fn new(patterns: Patterns) -> Self {
        Self { tables: Tables::new(&patterns), patterns }
    }

    /// Whether some pattern starts with `byte`.
    #[inline]
    pub fn may_start(&self, byte: u8) -> bool {
        self.patterns.0[0][usize::from(byte)] != 0
    }

    /// Bytes past the end count as allowed, since the text may go on.
    #[inline]
    fn passes(&self, text: &[u8]) -> bool {
        let allowed = |buckets, (place, &byte): (&[u16; 256], &u8)| buckets & place[usize::from(byte)];
        match text.first_chunk::<WINDOW>() {
            Some(window) => self.patterns.0.iter().zip(window).fold(!0, allowed) != 0,
            None => self.patterns.0.iter().zip(text).fold(!0, allowed) != 0,
        }
    }

    /// The offsets that pass, in order. Each is the start of a character.
    #[inline]
    pub fn candidates<'a>(&'a self, text: &'a str) -> Candidates<'a> {
        Candidates {
            sieve: self,
            text: text.as_bytes(),
            scanned: 0,
            queue: Queue::default(),
            block: 0,
            mask: 0,
        }
    }
}

pub(crate) struct Candidates<'a> {
    sieve: &'a Sieve,
    text: &'a [u8],
    scanned: usize,
    queue: Queue,
    /// The start of the block being handed out, and its positions that are left.
    block: usize,
    mask: u64,
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            while self.mask != 0 {
                let at = self.block + self.mask.trailing_zeros() as usize;
                self.mask &= self.mask - 1;
                if self.sieve.passes(&self.text[at..]) {
                    return Some(at);
                }
            }
            if let Some(next) = self.queue.pop() {
                (self.block, self.mask) = next;
            } else if self.text.len() >= BLOCK + WINDOW && self.scanned + WINDOW <= self.text.len() {
                self.scanned = vector::fill(&self.sieve.tables, self.text, self.scanned, &mut self.queue);
            } else {
                // A short text, or the last bytes of a long one.
                let Some(skipped) =
                    self.text[self.scanned..].iter().position(|&byte| self.sieve.may_start(byte))
                else {
                    self.scanned = self.text.len();
                    return None;
                };
                (self.block, self.mask) = (self.scanned + skipped, 1);
                self.scanned = self.block + 1;
            }
        }
    }
}
