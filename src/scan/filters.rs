//! The tests that the kernel can make beyond the first byte, read off a [`Table`].

use std::collections::BTreeMap;

use super::byte_set::Buckets;
use super::table::{ASK, MISS, Row, START, Table};

/// The bytes that end a tag's name.
pub(super) const NAME_ENDS: [u8; 2] = [b' ', b'>'];
/// What the commonest tags of HTML are made of. Those with `e`, `k` or `o` could be markers or tokens.
const COMMON_IN_NAMES: &[u8] = b"/abdghilmnprstuv";

#[derive(Clone, Copy, Debug)]
pub(super) struct Filters {
    /// A candidate's first three bytes are in one bucket of each.
    pub triples: [Buckets; 3],
    /// `<`, then only these bytes up to a letter, and then one of [`NAME_ENDS`], is no candidate.
    pub harmless_in_names: Buckets,
}

impl Filters {
    pub fn new(table: &Table) -> Self {
        Self { triples: triples(table), harmless_in_names: Buckets::of(harmless_in_names(table)) }
    }
}

/// Starts that share a bucket let each other's endings pass, so unlike ones are kept apart.
fn triples(table: &Table) -> [Buckets; 3] {
    let alive = |row: Row| (0..=u8::MAX).filter(move |&byte| table.next(row, byte) != MISS);
    let ascii_buckets = if alive(START).all(|first| first.is_ascii()) { 8 } else { 2 };
    let (mut triples, mut kinds) = ([Buckets::default(); 3], BTreeMap::new());
    for first in alive(START) {
        let row = table.next(START, first);
        for second in alive(row).filter(|&second| may_follow(first, second)) {
            let thirds =
                Vec::from_iter(alive(table.next(row, second)).filter(|&third| may_follow(second, third)));
            let count = kinds.len();
            let bucket = match (first, second) {
                (..0x80, _) if ascii_buckets == 2 => u8::from(first == b'<' || first == b'['),
                (..0x80, _) => *kinds.entry((first, thirds.clone())).or_insert((count % ascii_buckets) as u8),
                (..0xE0, _) => 2,
                // Quotes and dashes start with these two bytes, and the punctuation of CJK with E3 and EF.
                (0xE2, 0x80) => 3,
                (0xE3, _) => 4,
                (0xEF, _) => 5,
                (..0xF0, _) => 6,
                (0xF0.., _) => 7,
            };
            triples[0].insert(bucket, first);
            triples[1].insert(bucket, second);
            thirds.into_iter().for_each(|third| triples[2].insert(bucket, third));
        }
    }
    triples
}

/// In UTF-8, a continuation byte follows each lead byte and no ASCII.
fn may_follow(byte: u8, next: u8) -> bool {
    let continues = matches!(next, 0x80..0xC0);
    matches!(byte, 0x80..0xC0) || continues != byte.is_ascii()
}

/// [`COMMON_IN_NAMES`], less the first letter of each name that the rule could match or the table cannot tell.
fn harmless_in_names(table: &Table) -> Vec<u8> {
    let mut harmless = COMMON_IN_NAMES.to_vec();
    while let Some(culprit) = culprit(table, &harmless) {
        harmless.retain(|&byte| byte != culprit);
    }
    harmless
}

fn culprit(table: &Table, bytes: &[u8]) -> Option<u8> {
    let mut is_seen = [false; 256];
    let mut pending = vec![(table.next(START, b'<'), None)];
    while let Some((row, first_letter)) = pending.pop() {
        for &byte in bytes {
            let next = table.next(row, byte);
            let is_letter = byte.is_ascii_alphabetic();
            let first_letter = first_letter.or(is_letter.then_some(byte));
            if next == ASK || (is_letter && NAME_ENDS.iter().any(|&end| table.next(next, end) != MISS)) {
                return first_letter.or(Some(byte));
            }
            if !std::mem::replace(&mut is_seen[usize::from(next)], true) {
                pending.push((next, first_letter));
            }
        }
    }
    None
}
