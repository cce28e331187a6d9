//! Finds the places at which a rule may match. It may pass too much, and never too little.
//!
//! The [kernel](super::kernel) marks a stretch of text, and the [table](super::table) sifts the marks.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{Level, Simd, dispatch};

use super::byte_set::Buckets;
use super::filters::Filters;
use super::kernel::{BLOCKS, mark, sample, tally};
use super::marks::{BATCH, BLOCK, Batch, NO_MARKS, take_lowest};
use super::table::Table;
use super::tally::{Stages, Tally};
use crate::grammar::progress::Incremental;

/// The table takes about as long to build as the grammar does to turn down this many marks.
const MARKS_WORTH_A_TABLE: usize = 64 * 1024;
/// The most text whose marks are sifted together. It is still in the nearest cache when it is copied.
const STRETCH: usize = 12 * 1024;
/// So much text is marked by first bytes alone, to choose the tests for the rest.
const SAMPLE: usize = 4 * BLOCK;
/// A text may change its kind, which only a new sample can tell.
const SAMPLE_EVERY: usize = 32 * 1024;

pub(crate) struct Sieve {
    firsts: Buckets,
    level: Level,
    /// Until there is a table, every first byte passes. A program that wraps little never pays for one.
    table: OnceLock<(Table, Filters)>,
    marks_without_table: AtomicUsize,
    build_table: Box<dyn Fn() -> (Table, Filters) + Send + Sync + std::panic::RefUnwindSafe>,
}

impl Sieve {
    pub fn new(rule: impl Incremental + Send + Sync + std::panic::RefUnwindSafe + 'static) -> Self {
        let first_byte = |c: char| c.encode_utf8(&mut [0; 4]).as_bytes()[0];
        Self {
            firsts: Buckets::of(rule.firsts().into_iter().map(first_byte)),
            level: Level::new(),
            table: OnceLock::new(),
            marks_without_table: AtomicUsize::new(0),
            build_table: Box::new(move || {
                let table = Table::new(&rule);
                let filters = Filters::new(&rule, &table);
                (table, filters)
            }),
        }
    }

    /// Builds the table now.
    pub fn warm_up(&self) {
        self.table.get_or_init(&self.build_table);
    }

    #[inline]
    fn is_narrow(&self) -> bool {
        self.table.get().is_some_and(|(_, filters)| filters.is_narrow)
    }

    /// A bit for each of `marks`.
    #[cold]
    fn pass_all(&self, marks: usize) -> u64 {
        if self.marks_without_table.fetch_add(marks, Ordering::Relaxed) > MARKS_WORTH_A_TABLE {
            self.warm_up();
        }
        u64::MAX >> (BATCH - marks)
    }

    /// The offsets that pass, in order. Each is the start of a character.
    #[inline]
    pub fn candidates<'a>(&'a self, text: &'a str) -> Candidates<'a> {
        let text = text.as_bytes();
        Candidates {
            sieve: self,
            text,
            then: None,
            start: 0,
            end: 0,
            batch: Batch::EMPTY,
            passed: 0,
            stages: Stages::NONE,
            next_sample: 0,
            reach: BLOCKS * BLOCK,
        }
    }
}

pub(crate) struct Candidates<'a> {
    sieve: &'a Sieve,
    text: &'a [u8],
    /// The byte after the text, if that is known.
    then: Option<u8>,
    /// Those of the stretch that `batch` is from.
    start: usize,
    end: usize,
    batch: Batch,
    /// A bit for each offset of `batch` that has passed, and has yet to be handed out.
    passed: u64,
    stages: Stages,
    next_sample: usize,
    /// How much to mark at once. What does not fit in the batch is marked again, so dense text takes less.
    reach: usize,
}

impl Candidates<'_> {
    /// Says what follows the text, which turns down most candidates that it ends in.
    #[inline]
    pub fn before(&mut self, following: &str) {
        self.then = following.bytes().next();
    }

    /// Finds the candidates of the next stretch, and gives its end.
    #[inline]
    pub fn next_stretch(&mut self) -> Option<usize> {
        if self.end == self.text.len() {
            return None;
        }
        self.search_at(self.sieve.level);
        Some(self.end)
    }

    /// The next candidate of the stretch.
    #[inline]
    pub fn next_in_stretch(&mut self) -> Option<usize> {
        (self.passed != 0).then(|| self.start + self.batch.offset(take_lowest(&mut self.passed)))
    }

    fn search_at(&mut self, level: Level) {
        dispatch!(level, simd => self.search(simd));
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S) {
        self.start = self.end;
        let (text, table) = (&self.text[self.start..], self.sieve.table.get());
        self.batch.clear();
        let mut len = if self.start >= self.next_sample { self.sample(simd, text) } else { 0 };
        if len < text.len() {
            let (mut masks, further) = ([NO_MARKS; BLOCKS], table.map(|(_, filters)| (filters, self.stages)));
            while len < text.len().min(STRETCH) && self.batch.offsets().len() < BATCH / 2 {
                let part = self.reach.min(text.len() - len);
                let masks = mark(simd, &self.sieve.firsts, further, &text[len..], part, &mut masks);
                let end = self.batch.extend(masks, len).unwrap_or(len + part);
                self.reach = (2 * (end - len)).next_multiple_of(BLOCK).clamp(SAMPLE, BLOCKS * BLOCK);
                len = end;
            }
        }
        self.end = self.start + len;
        let (marks, mut tally) = (self.batch.offsets().len(), Tally::default());
        if marks > 0 {
            self.passed = match table {
                Some((table, _)) => table.sift(text, self.then, &self.batch, &mut tally),
                None => self.sieve.pass_all(marks),
            };
            self.stages = self.stages.after(tally, len, self.sieve.is_narrow());
        }
    }

    /// Chooses the tests anew by the start of `text`, and gives the length whose marks it has put in the batch.
    #[inline(always)]
    fn sample<S: Simd>(&mut self, simd: S, text: &[u8]) -> usize {
        (self.stages, self.next_sample) = (Stages::NONE, self.start + SAMPLE_EVERY);
        let text = &text[..text.len().min(SAMPLE)];
        let marks: [u64; SAMPLE / BLOCK] = sample(simd, &self.sieve.firsts, text);
        match marks.iter().map(|marks| marks.count_ones()).sum() {
            0 => return text.len(),
            1 | 2 => {}
            _ => self.stages = Stages::NONE.after(tally(simd, text, &marks), SAMPLE, self.sieve.is_narrow()),
        }
        // Marking it again costs less than sifting its marks.
        if self.stages != Stages::NONE {
            return 0;
        }
        self.batch.extend(&marks.map(|marks| (!marks).to_le_bytes()), 0).unwrap_or(text.len())
    }
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(at) = self.next_in_stretch() {
                return Some(at);
            }
            self.next_stretch()?;
        }
    }
}

#[cfg(test)]
mod tests;
