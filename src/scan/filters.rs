//! The tests that the kernel can make beyond the first byte, read off a [`Table`].

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::byte_set::Buckets;
use super::table::{NEVER, Row, START, Table};
use crate::grammar::progress::{Incremental, Outlook};

/// The bytes that end a tag's name.
pub(super) const NAME_ENDS: [u8; 2] = [b' ', b'>'];
/// The test for tags takes each lesser byte after a name's byte for this one, and each byte outside ASCII too.
/// Their low halves would be those of common letters, and this one's is that of `j` and `z`.
pub(super) const LEAST_FOLLOWER: u8 = b'*';

#[derive(Clone, Copy, Debug)]
pub(super) struct Filters {
    /// A candidate's first two bytes are in one bucket of each.
    pub pairs: [Buckets; 2],
    /// The same for its first three.
    pub triples: [Buckets; 3],
    /// A byte that is in one bucket of the first, before one whose low half is in that of the second, is harmless.
    /// `<` and other harmless bytes, then one of [`NAME_ENDS`], is no candidate.
    pub harmless: [Buckets; 2],
    /// Only a few ASCII signs start the rule, so that `triples` alone is the best test for any text.
    pub is_narrow: bool,
}

impl Filters {
    pub fn new(rule: &impl Incremental, table: &Table) -> Self {
        let is_narrow =
            followers(table, START, b' ').all(|first| first.is_ascii() && !first.is_ascii_alphabetic());
        Self { pairs: pairs(table), triples: triples(table, is_narrow), harmless: harmless(rule), is_narrow }
    }
}

/// The bytes after `byte` that lead on from `row`.
fn followers(table: &Table, row: Row, byte: u8) -> impl Iterator<Item = u8> {
    // In UTF-8, a continuation byte follows each lead byte and no ASCII.
    let may_follow = move |next| matches!(byte, 0x80..0xC0) || matches!(next, 0x80..0xC0) != byte.is_ascii();
    (0..=u8::MAX).filter(move |&next| may_follow(next) && table.next(row, next) != NEVER)
}

/// Starts that share a bucket let each other's halves pass. These choices keep out what code is full of, such as
/// `&mut`, `[cfg` and `]` before a line feed. Any other choice would be as correct.
fn pairs(table: &Table) -> [Buckets; 2] {
    let mut pairs = [Buckets::default(); 2];
    for first in followers(table, START, b' ') {
        for second in followers(table, table.next(START, first), first) {
            let bucket = match (first, second >> 4) {
                (b'<', _) => 0,
                (..b' ' | 0x80.., _) => 1,
                (_, 1 | 8..) => 2,
                (b'[' | b']', 3 | 7) => 3,
                (b'[', 6) => 4,
                (b'[', _) => 5,
                (b']', _) => 6,
                _ => 7,
            };
            pairs[0].insert(bucket, first);
            pairs[1].insert(bucket, second);
        }
    }
    pairs
}

/// A bucket's number means nothing. These choices keep out quotes, dashes and the punctuation of CJK, and for a narrow rule the tags of HTML.
fn triples(table: &Table, is_narrow: bool) -> [Buckets; 3] {
    let mut triples = [Buckets::default(); 3];
    for first in followers(table, START, b' ') {
        let row = table.next(START, first);
        for second in followers(table, row, first) {
            for third in followers(table, table.next(row, second), second) {
                let bucket = match (first, second) {
                    (b'&', ..0x80) if third.is_ascii() => 0,
                    (b'<', b'/') if is_narrow && third.is_ascii_alphabetic() => 2,
                    (b'<', ..0x80) if is_narrow && third.is_ascii() => 3,
                    (..0x80 | 0xF0.., _) => 1,
                    (..0xE0, _) => 2,
                    (0xE2, ..=0x81) => 3,
                    (0xE2, _) => 4,
                    (0xE3, _) => 5,
                    (0xEF, 0xBC..) => 6,
                    _ => 7,
                };
                triples
                    .iter_mut()
                    .zip([first, second, third])
                    .for_each(|(buckets, byte)| buckets.insert(bucket, byte));
            }
        }
    }
    triples
}

/// For each byte, a bit for each low half of a follower before which it is harmless.
type Harmless = [u16; 128];

/// As signed numbers, the bytes outside ASCII are less than [`LEAST_FOLLOWER`] too.
fn follower_bit(byte: u8) -> u16 {
    1 << ((byte as i8).max(LEAST_FOLLOWER as i8) & 15)
}

/// Starts with all that the names of HTML are made of, and takes out a pair of each name that is not harmless.
fn harmless(rule: &impl Incremental) -> [Buckets; 2] {
    let mut harmless: Harmless = [0; 128];
    for byte in (b'a'..=b'z').chain(b'1'..=b'6').chain(*b"</") {
        let is_other_first = byte != b'<' && rule.first(byte.into()) != Outlook::Never;
        harmless[usize::from(byte)] = if is_other_first { 0 } else { u16::MAX };
    }
    // These are in the default name and the built-in tokens, but in few tags. The search would find worse ones.
    for byte in *b"</" {
        harmless[usize::from(byte)] &= !b"e >".map(follower_bit).iter().fold(0, |all, one| all | one);
    }
    // `think`, `bos` and `eos`, `sop` and `eop`.
    for [byte, next] in [*b"nk", *b"os", *b"op"] {
        harmless[usize::from(byte)] &= !follower_bit(next);
    }
    while let Some([byte, next]) = culprit(rule, &harmless) {
        harmless[usize::from(byte)] &= !follower_bit(next);
    }
    let (mut buckets, mut kinds) = ([Buckets::default(); 2], BTreeMap::new());
    for (byte, &followers) in (0..).zip(&harmless).filter(|(_, followers)| **followers != 0) {
        let count = kinds.len() as u8;
        // With one high half, a bucket holds only what is put in it.
        let bucket = *kinds.entry((byte >> 4, followers)).or_insert(count);
        if bucket < 8 {
            buckets[0].insert(bucket, byte);
            (0..16)
                .filter(|half| followers >> half & 1 == 1)
                .for_each(|half| buckets[1].insert(bucket, half));
        }
    }
    buckets
}

/// A pair from a name that passes as harmless, though the rule does not turn it down: its first letter with
/// the byte before it, or else its last two bytes.
fn culprit(rule: &impl Incremental, harmless: &Harmless) -> Option<[u8; 2]> {
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from([(rule.first('<'), b'<', None)]);
    while let Some((outlook, last, first_letter)) = pending.pop_front() {
        let goes_on = |byte: &u8| harmless[usize::from(*byte)] != 0 || NAME_ENDS.contains(byte);
        for byte in
            (0..0x80).filter(goes_on).filter(|&byte| harmless[usize::from(last)] & follower_bit(byte) != 0)
        {
            let next = match &outlook {
                Outlook::Open(progress) => rule.next(progress, byte.into()),
                decided => decided.clone(),
            };
            if next != Outlook::Never && NAME_ENDS.contains(&byte) {
                return Some(first_letter.unwrap_or([last, byte]));
            }
            if next != Outlook::Never && seen.insert((next.clone(), harmless[usize::from(byte)])) {
                pending.push_back((
                    next,
                    byte,
                    first_letter.or(byte.is_ascii_alphabetic().then_some([last, byte])),
                ));
            }
        }
    }
    None
}
