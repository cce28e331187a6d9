//! Finds the places at which a rule may match. It may pass too much, and never too little.
//!
//! The [kernel](super::kernel) marks a stretch of text, and the [table](super::table) sifts the marks.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::Level;

use super::byte_set::Buckets;
use super::filters::Filters;
use super::kernel::{BLOCK, BLOCKS, Marks, Tests, mark};
use super::table::Table;
use crate::grammar::progress::Incremental;

/// The table takes about as long to build as the grammar does to turn down this many marks.
const MARKS_WORTH_A_TABLE: usize = 16 * 1024;
/// The first stretch is short, since it only has the first-byte test.
const FIRST_STRETCH: usize = 4 * BLOCK;
/// Further tests pay from one mark in this many bytes.
const DENSE: usize = 100;

pub(crate) struct Sieve {
    firsts: Buckets,
    level: Level,
    /// Until there is a table, every first byte passes. A program that wraps little never pays for one.
    table: OnceLock<(Table, Filters)>,
    marks_without_table: AtomicUsize,
    build_table: Box<dyn Fn() -> Table + Send + Sync + std::panic::RefUnwindSafe>,
}

impl Sieve {
    pub fn new(rule: impl Incremental + Send + Sync + std::panic::RefUnwindSafe + 'static) -> Self {
        let first_byte = |c: char| c.encode_utf8(&mut [0; 4]).as_bytes()[0];
        Self {
            firsts: Buckets::of(rule.firsts().into_iter().map(first_byte)),
            level: Level::new(),
            table: OnceLock::new(),
            marks_without_table: AtomicUsize::new(0),
            build_table: Box::new(move || Table::new(&rule)),
        }
    }

    /// Builds the table now.
    pub fn warm_up(&self) {
        self.table.get_or_init(|| {
            let table = (self.build_table)();
            let filters = Filters::new(&table);
            (table, filters)
        });
    }

    /// The offsets that pass, in order. Each is the start of a character.
    #[inline]
    pub fn candidates<'a>(&'a self, text: &'a str) -> Candidates<'a> {
        self.candidates_in(text, 0..text.len())
    }

    /// Those of the candidates that lie in `range`.
    #[inline]
    pub fn candidates_in<'a>(&'a self, text: &'a str, range: Range<usize>) -> Candidates<'a> {
        Candidates {
            sieve: self,
            text: text.as_bytes(),
            stretch: range.start..range.start,
            end: range.end,
            marks: Marks { blocks: 0, masks: [0; _] },
            tests: Tests::default(),
            missed: [0; 2],
            stretches: 0,
        }
    }
}

pub(crate) struct Candidates<'a> {
    sieve: &'a Sieve,
    text: &'a [u8],
    /// Where `marks` are from.
    stretch: Range<usize>,
    end: usize,
    marks: Marks,
    tests: Tests,
    /// How many of the stretch's marks the table has turned down: at other bytes, and at `<`.
    missed: [usize; 2],
    stretches: usize,
}

impl Candidates<'_> {
    /// Marks the next stretch, with the tests that would have spared the last one most of its marks.
    fn mark_next(&mut self) {
        let [others, openers] =
            std::mem::take(&mut self.missed).map(|count| count * DENSE > self.stretch.len());
        self.tests = Tests { triples: self.tests.triples || others, tags: self.tests.tags || openers };
        // The text may have changed its kind, which only the cheap test can tell.
        let starts_over = self.stretches.is_multiple_of(16);
        if starts_over {
            self.tests = Tests::default();
        }
        self.stretches += 1;
        let (start, most) = (self.stretch.end, if starts_over { FIRST_STRETCH } else { BLOCKS * BLOCK });
        self.stretch = start..self.end.min(start + most);
        let further = self.sieve.table.get().map(|(_, filters)| (filters, self.tests));
        mark(
            self.sieve.level,
            &self.sieve.firsts,
            further,
            &self.text[start..],
            self.stretch.len(),
            &mut self.marks,
        );
    }

    /// Takes the first mark. It has no branch, since the number of marks in a block cannot be predicted.
    #[inline(always)]
    fn take_mark(&mut self) -> usize {
        let Marks { blocks, masks } = &mut self.marks;
        let block = blocks.trailing_zeros() as usize % BLOCKS;
        let mask = masks[block];
        masks[block] = mask & mask.wrapping_sub(1);
        *blocks &= *blocks - u64::from(masks[block] == 0);
        self.stretch.start + block * BLOCK + mask.trailing_zeros() as usize
    }

    #[cold]
    fn next_without_table(&mut self) -> usize {
        if self.sieve.marks_without_table.fetch_add(1, Ordering::Relaxed) == MARKS_WORTH_A_TABLE {
            self.sieve.warm_up();
        }
        self.take_mark()
    }
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            while self.marks.blocks != 0 {
                let Some((table, _)) = self.sieve.table.get() else { return Some(self.next_without_table()) };
                let at = self.take_mark();
                if table.passes(&self.text[at..]) {
                    return Some(at);
                }
                self.missed[usize::from(self.text[at] == b'<')] += 1;
            }
            if self.stretch.end == self.end {
                return None;
            }
            self.mark_next();
        }
    }
}
