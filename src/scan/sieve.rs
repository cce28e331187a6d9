//! A filter on the first few bytes at each position. It may pass too much, and never too little.

use std::ops::Range;

use super::gaps::Gaps;
use super::tables::Tables;
use super::vector;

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
        let bucket = wide_bucket(prefix).unwrap_or(bucket);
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

/// The bucket of a pattern that does not start with ASCII.
pub(super) fn wide_bucket(prefix: &[u8]) -> Option<usize> {
    Some(match prefix {
        [0..0x80, ..] | [] => return None,
        // Most Russian letters would pass in a bucket with the Latin and Greek endings.
        [0xD0, ..] => 13,
        [0xD1, ..] => 14,
        [0..0xE0, ..] => 8,
        // Quotes and dashes start with these two bytes, and would pass in a bucket with other endings.
        [0xE2, 0x80, ..] => 9,
        [0xE2, ..] => 10,
        [0xE3, ..] => 11,
        [0xEF, ..] => 12,
        [0xF0, ..] => 13,
        [0xF1..=0xFF, ..] => 14,
        _ => 15,
    })
}

/// [`Patterns`], ready to search with.
#[derive(Clone, Debug)]
pub(crate) struct Sieve {
    patterns: Patterns,
    gaps: Gaps,
    pub(super) tables: Tables,
}

impl Sieve {
    pub fn new(patterns: Patterns) -> Self {
        Self::with_gaps(patterns, Gaps::NONE)
    }

    pub(super) fn with_gaps(patterns: Patterns, gaps: Gaps) -> Self {
        Self { tables: Tables::new(&patterns), patterns, gaps }
    }

    /// Whether some pattern starts with `byte`.
    #[inline]
    pub fn may_start(&self, byte: u8) -> bool {
        self.patterns.0[0][usize::from(byte)] != 0
    }

    #[inline(always)]
    pub(super) fn any_starts(&self, bytes: &[u8]) -> bool {
        bytes.iter().fold(0, |buckets, &byte| buckets | self.patterns.0[0][usize::from(byte)]) != 0
    }

    /// The test itself, which the vector code only anticipates. Bytes past the end count as allowed,
    /// since the text may go on.
    #[inline(always)]
    pub(super) fn passes(&self, text: &[u8]) -> bool {
        let allowed = |buckets, (place, &byte): (&[u16; 256], &u8)| buckets & place[usize::from(byte)];
        let buckets = match text.first_chunk::<WINDOW>() {
            Some(window) => self.patterns.0.iter().zip(window).fold(!0, allowed),
            None => self.patterns.0.iter().zip(text).fold(!0, allowed),
        };
        buckets != 0 && !self.gaps.rule_out(buckets, text)
    }

    /// The offsets that pass, in order. Each is the start of a character.
    #[inline]
    pub fn candidates<'a>(&'a self, text: &'a str) -> Candidates<'a> {
        self.candidates_in(text, 0..text.len())
    }

    /// Those of the candidates that lie in `range`.
    #[inline]
    pub fn candidates_in<'a>(&'a self, text: &'a str, range: Range<usize>) -> Candidates<'a> {
        Candidates { sieve: self, text: text.as_bytes(), left: range, start: 0, mask: 0 }
    }
}

pub(crate) struct Candidates<'a> {
    sieve: &'a Sieve,
    text: &'a [u8],
    left: Range<usize>,
    /// The candidates found and not yet handed out, as bits counted from `start`.
    start: usize,
    mask: u64,
}

impl Candidates<'_> {
    /// Whether none is left. It scans as far as it must to tell.
    #[inline(always)]
    pub fn is_empty(&mut self) -> bool {
        if self.mask == 0 && !self.left.is_empty() {
            (self.start, self.mask) = vector::find(self.sieve, self.text, self.left.start, self.left.end);
            self.left.start = vector::resume_after((self.start, self.mask));
        }
        self.mask == 0
    }
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let at = self.start + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(at)
    }
}
