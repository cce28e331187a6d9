//! A rule's answers on the first bytes of a candidate, remembered as a table.
//!
//! Each row is a state of the rule, and each entry says which row the next byte leads to. The rows are found
//! by asking the rule about every ASCII character, breadth first. Whatever has no row leads to [`ASK`], so the
//! table can only say no where the rule has.

use std::collections::{HashMap, VecDeque};

use crate::grammar::progress::{Incremental, Verdict};

pub(super) type Row = u8;
/// No text that starts so matches. It leads only to itself.
pub(super) const MISS: Row = 0;
/// The grammar must decide. It leads only to itself.
pub(super) const ASK: Row = 1;
/// Before the first byte.
pub(super) const START: Row = 2;

/// Bytes that are looked up with no test between them. Nearly all candidates miss within so many.
const STRIDE: usize = 8;
/// Longer candidates go to the grammar, which knows the limit of the look-ahead.
const LONGEST: usize = 256;

pub(super) struct Table(Box<[[Row; 256]; 256]>);

impl Table {
    pub fn new<Rule: Incremental>(rule: &Rule) -> Self {
        let mut rows = Rows {
            entries: vec![[MISS; 256], [ASK; 256], [MISS; 256]],
            known: HashMap::new(),
            unfilled: VecDeque::new(),
        };
        let mut firsts = rule.firsts();
        firsts.sort_unstable();
        for first in firsts {
            rows.add_first(first, rule.first(first));
        }
        while let Some((row, progress)) = rows.unfilled.pop_front() {
            for byte in 0..0x80 {
                rows.entries[usize::from(row)][usize::from(byte)] =
                    rows.of(rule.next(&progress, char::from(byte)));
            }
        }
        // With a row for every value of a byte, no look-up needs a bounds check.
        rows.entries.resize(256, [ASK; 256]);
        Self(rows.entries.try_into().expect("there are 256 rows"))
    }

    #[inline(always)]
    pub fn next(&self, row: Row, byte: u8) -> Row {
        self.0[usize::from(row)][usize::from(byte)]
    }

    /// Whether the rule may match at the start of `text`, which may go on.
    ///
    /// A test after each byte would be mispredicted once for each candidate, which costs more than the stride.
    #[inline(always)]
    pub fn passes(&self, text: &[u8]) -> bool {
        let (row, rest) = match text.split_first_chunk::<STRIDE>() {
            Some((stride, rest)) => (stride.iter().fold(START, |row, &byte| self.next(row, byte)), rest),
            None => (START, text),
        };
        row != MISS && self.passes_from(row, rest)
    }

    fn passes_from(&self, mut row: Row, text: &[u8]) -> bool {
        for stride in text[..text.len().min(LONGEST)].chunks(STRIDE) {
            if row <= ASK {
                break;
            }
            row = stride.iter().fold(row, |row, &byte| self.next(row, byte));
        }
        row != MISS
    }
}

struct Rows<Progress> {
    entries: Vec<[Row; 256]>,
    known: HashMap<Progress, Row>,
    unfilled: VecDeque<(Row, Progress)>,
}

impl<Progress: Clone + Eq + std::hash::Hash> Rows<Progress> {
    /// A new row in which every byte leads to `to`, while there is room.
    fn push(&mut self, to: Row) -> Row {
        let Ok(row) = Row::try_from(self.entries.len()) else { return ASK };
        self.entries.push([to; 256]);
        row
    }

    fn of(&mut self, verdict: Verdict<Progress>) -> Row {
        match verdict {
            Verdict::Miss => MISS,
            Verdict::Ask => ASK,
            Verdict::Open(progress) if let Some(&row) = self.known.get(&progress) => row,
            Verdict::Open(progress) => {
                let row = self.push(ASK);
                if row != ASK {
                    self.known.insert(progress.clone(), row);
                    self.unfilled.push_back((row, progress));
                }
                row
            }
        }
    }

    /// A first character may have several bytes, and has a row after each.
    fn add_first(&mut self, first: char, verdict: Verdict<Progress>) {
        let (mut row, mut bytes) =
            (START, first.to_string().into_bytes().into_iter().map(usize::from).peekable());
        while let Some(byte) = bytes.next().filter(|_| row != ASK) {
            if bytes.peek().is_none() {
                self.entries[usize::from(row)][byte] = self.of(verdict);
                return;
            }
            if self.entries[usize::from(row)][byte] == MISS {
                self.entries[usize::from(row)][byte] = self.push(MISS);
            }
            row = self.entries[usize::from(row)][byte];
        }
    }
}
