//! A rule's answers on the first bytes of a candidate, remembered as a table.
//!
//! Each row is a state of the rule, and each entry says which row the next byte leads to. The rows are found
//! by asking the rule about every ASCII character, breadth first. Whatever has no row leads to [`ASK`], so the
//! table can only say no where the rule has.

use std::collections::{HashMap, VecDeque};

use super::marks::{BATCH, Batch, take_lowest};
use super::tally::Tally;
use crate::grammar::progress::{Incremental, Outlook};
use crate::grammar::sequence::MAX_COMMAND;

/// Half the index of a row's first entry. The processor doubles it for free, so a step is one load.
pub(super) type Row = u16;
const WIDTH: usize = 256;
const STEP: Row = WIDTH as Row / 2;
/// Any row with any byte gives an index, so no look-up needs a bounds check.
const ENTRIES: usize = 2 * Row::MAX as usize + WIDTH;

/// No text that starts so matches. It leads only to itself.
pub(super) const NEVER: Row = 0;
/// The grammar must decide. It leads only to itself.
const ASK: Row = STEP;
/// Before the first byte.
pub(super) const START: Row = 2 * STEP;

/// The bytes that a mark is moved over at first, which few survive, and at a time after that.
const FIRST_STRIDE: usize = 4;
const STRIDE: usize = 8;
/// Longer candidates go to the grammar, since rows do not count towards its limits. This is the least of those.
const LONGEST: usize = MAX_COMMAND - STRIDE;

pub(super) struct Table(Box<[Row; ENTRIES]>);

impl Table {
    pub fn new<Rule: Incremental>(rule: &Rule) -> Self {
        let mut rows =
            Rows { entries: vec![NEVER; ENTRIES], used: 0, known: HashMap::new(), unfilled: VecDeque::new() };
        // The rows `NEVER`, `ASK` and `START`.
        for to in [NEVER, ASK, NEVER] {
            rows.push(to);
        }
        let mut firsts = rule.firsts();
        firsts.sort_unstable();
        firsts.dedup();
        // The rows run out before the states do. Those of controls are few, and would lie too deep to get one.
        for firsts in firsts.chunk_by(|a, b| a.is_ascii_control() == b.is_ascii_control()) {
            firsts.iter().for_each(|&first| rows.add_first(first, &rule.first(first)));
            // The ASCII signs, and the one opener of Latin-1.
            firsts
                .iter()
                .filter(|first| ('!'..='«').contains(first))
                .for_each(|&first| rows.add_two_byte_seconds(rule, first));
            rows.fill(rule);
        }
        Self(rows.entries.try_into().expect("the length has not changed"))
    }

    #[inline]
    pub fn next(&self, row: Row, byte: u8) -> Row {
        self.0[index(row, byte)]
    }

    /// A bit for each offset of `batch` at which the rule may match in `text`. `then` is the byte after it, if
    /// that is known.
    ///
    /// All are moved through the table a stride at a time, and nothing branches on a single one's row. That would
    /// be mispredicted after a whole chain of look-ups, while this way the processor works on several chains at once.
    #[inline(always)]
    pub fn sift(&self, text: &[u8], then: Option<u8>, batch: &Batch, tally: &mut Tally) -> u64 {
        let (mut rows, mut alive, mut passed) = ([NEVER; BATCH], 0, 0);
        for (index, (&offset, row)) in batch.offsets().iter().zip(&mut rows).enumerate() {
            let candidate = &text[usize::from(offset)..];
            tally.add(candidate[0]);
            *row = self.stride::<FIRST_STRIDE>(START, candidate, then);
            alive |= u64::from(*row != NEVER) << index;
        }
        let mut read = FIRST_STRIDE;
        while alive != 0 && read < LONGEST {
            let mut left = std::mem::take(&mut alive);
            while left != 0 {
                let index = take_lowest(&mut left) % BATCH;
                let rest = text.get(batch.offset(index) + read..).unwrap_or_default();
                rows[index] = self.stride::<STRIDE>(rows[index], rest, then);
                passed |= u64::from(rows[index] == ASK) << index;
                alive |= u64::from(rows[index] > ASK) << index;
            }
            read += STRIDE;
        }
        passed | alive
    }

    /// Moves over the first `LEN` bytes of `text`. If it has fewer, the rule must say what may follow.
    #[inline(always)]
    fn stride<const LEN: usize>(&self, row: Row, text: &[u8], then: Option<u8>) -> Row {
        match text.first_chunk::<LEN>() {
            Some(stride) => stride.iter().fold(row, |row, &byte| self.next(row, byte)),
            // Every row but `NEVER` is at least `ASK`.
            None => text.iter().chain(&then).fold(row, |row, &byte| self.next(row, byte)).min(ASK),
        }
    }
}

#[inline]
fn index(row: Row, byte: u8) -> usize {
    2 * usize::from(row) + usize::from(byte)
}

struct Rows<Progress> {
    entries: Vec<Row>,
    used: usize,
    known: HashMap<Progress, Row>,
    unfilled: VecDeque<(Row, Progress)>,
}

impl<Progress: Clone + Eq + std::hash::Hash> Rows<Progress> {
    /// A new row in which every byte leads to `to`, while there is room.
    fn push(&mut self, to: Row) -> Row {
        let Ok(row) = Row::try_from(self.used / 2) else { return ASK };
        self.entries[self.used..][..WIDTH].fill(to);
        self.used += WIDTH;
        row
    }

    fn of(&mut self, outlook: &Outlook<Progress>) -> Row {
        match outlook {
            Outlook::Never => NEVER,
            Outlook::Ask => ASK,
            Outlook::Open(progress) if let Some(&row) = self.known.get(progress) => row,
            Outlook::Open(progress) => {
                let row = self.push(ASK);
                if row != ASK {
                    self.known.insert(progress.clone(), row);
                    self.unfilled.push_back((row, progress.clone()));
                }
                row
            }
        }
    }

    fn fill(&mut self, rule: &impl Incremental<Progress = Progress>) {
        while let Some((row, progress)) = self.unfilled.pop_front() {
            // Neighbouring bytes mostly have the same outlook, which saves looking it up.
            let (mut last, mut next) = (Outlook::Never, NEVER);
            for byte in 0..0x80 {
                let outlook = rule.next(&progress, char::from(byte));
                if outlook != last {
                    next = self.of(&outlook);
                    last = outlook;
                }
                self.entries[index(row, byte)] = next;
            }
        }
    }

    /// Latin, Greek and Cyrillic letters follow `«` too often to leave them to the grammar.
    fn add_two_byte_seconds(&mut self, rule: &impl Incremental<Progress = Progress>, first: char) {
        let outlook = rule.first(first);
        let (row @ START.., Outlook::Open(progress)) = (self.of(&outlook), &outlook) else { return };
        for lead in [0xC2, 0xC3, 0xCE, 0xCF, 0xD0, 0xD1] {
            let seconds = (0x80..0xC0)
                .filter_map(|last| Some((last, str::from_utf8(&[lead, last]).ok()?.chars().next()?)));
            let next: Vec<_> = seconds.map(|(last, c)| (last, self.of(&rule.next(progress, c)))).collect();
            let between = if next.iter().all(|&(_, to)| to == NEVER) { NEVER } else { self.push(ASK) };
            self.entries[index(row, lead)] = between;
            next.into_iter()
                .filter(|_| between > ASK)
                .for_each(|(last, to)| self.entries[index(between, last)] = to);
        }
    }

    /// A first character may have several bytes, and has a row after each.
    fn add_first(&mut self, first: char, outlook: &Outlook<Progress>) {
        let bytes = first.to_string().into_bytes();
        let mut row = START;
        for (place, &byte) in bytes.iter().enumerate() {
            let entry = index(row, byte);
            if self.entries[entry] == NEVER {
                self.entries[entry] =
                    if place + 1 == bytes.len() { self.of(outlook) } else { self.push(NEVER) };
            }
            row = self.entries[entry];
        }
    }
}
