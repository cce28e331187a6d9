//! Runs a fence's rules at the places that its sieve passes, within the encoder's look-ahead.

use super::rewrite::char_at;
use super::sieve::Sieve;
use crate::grammar::hazard::{Reason, Rules};
use crate::grammar::primitive::{Extent, Parsed};
use crate::unicode::class;

/// How far the encoder looks past the first byte of a candidate before it escapes it anyway.
pub const LOOK_AHEAD: usize = 4096;

/// A piece of text that wrapping escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    /// Where it starts, in bytes. Except in a close tag, only the character here is escaped.
    pub offset: usize,
    /// The bytes that make it what it is. They may hold further hazards.
    pub len: usize,
    /// What it is.
    pub reason: Reason,
}

/// What comes after a text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Following<'a> {
    /// More of a stream.
    Unknown,
    /// Our own close tag or quote, which can complete a token or fail to end a gap.
    Text(&'a str),
}

/// A candidate that only more of the stream can decide starts at this offset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiting(pub usize);

/// Rules, and the sieve for them.
pub(crate) struct Scanner {
    pub rules: Rules,
    pub sieve: Sieve,
}

impl Scanner {
    pub fn new(rules: Rules) -> Self {
        Self { sieve: Sieve::new(rules.clone()), rules }
    }

    /// The hazard at a candidate, by the encoder's bounded look-ahead. Candidates are taken in order, and those
    /// before `resume` lie inside a close tag or a flag.
    #[inline]
    pub fn hazard_at(
        &self,
        text: &str,
        at: usize,
        following: Following,
        resume: &mut usize,
    ) -> Option<Result<Hazard, Waiting>> {
        if at < *resume {
            return None;
        }
        let Some((len, reason)) = decide(&text[at..], following, |rest, own_tail| {
            self.rules.hazard(rest, Extent::Prefix, own_tail)
        }) else {
            return Some(Err(Waiting(at)));
        };
        if matches!(reason, None | Some(Reason::CloseTag)) {
            *resume = at + len;
        }
        Some(Ok(Hazard { offset: at, len, reason: reason? }))
    }

    /// The offset of each marker in a whole text, with no bound on the look-ahead.
    pub fn markers<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.sieve.candidates(text).filter(|&at| self.may_be_marker(&text[at..], Extent::Whole))
    }

    fn may_be_marker(&self, text: &str, extent: Extent) -> bool {
        !matches!(self.rules.marker(text, extent), Err(nom::Err::Error(_)))
    }

    /// Adds to `offsets` the earlier openers that could become markers once the characters at `offsets`
    /// are replaced: `««/name` has one marker, but `«(/name` has another.
    pub fn with_earlier_openers(&self, text: &str, offsets: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut all, mut floor) = (Vec::new(), 0);
        for offset in offsets {
            let (first, mut end) = (all.len(), offset);
            all.push(offset);
            for (opener, _) in text[floor..offset].rmatch_indices(|c| class(c).is_opener()) {
                if self.may_be_marker(&text[floor + opener..end], Extent::Prefix) {
                    end = floor + opener;
                    all.push(end);
                }
            }
            all[first..].reverse();
            floor = offset + char_at(text, offset).len_utf8();
        }
        all
    }
}

/// Runs a streaming `rule` within the look-ahead. Gives the length matched and why it is escaped, if it
/// is; gives nothing while the stream has to say more. `rule` is also told how many bytes are from `following`.
#[inline]
pub(crate) fn decide(
    text: &str,
    following: Following,
    rule: impl for<'t> Fn(&'t str, usize) -> Parsed<'t, Option<Reason>>,
) -> Option<(usize, Option<Reason>)> {
    let mut joined = String::new();
    let mut window = &text[..text.floor_char_boundary(LOOK_AHEAD)];
    let seen = window.len();
    loop {
        return match (rule(window, window.len() - seen), following) {
            (Ok((rest, reason)), _) => Some((seen.min(window.len() - rest.len()), reason)),
            (Err(nom::Err::Error(_)), _) => Some((0, None)),
            (Err(nom::Err::Failure(_)), _) => Some((text.ceil_char_boundary(1), Some(Reason::Undecided))),
            _ if text.len() >= LOOK_AHEAD || window.len() > seen => Some((seen, Some(Reason::Undecided))),
            (_, Following::Unknown) => None,
            (_, Following::Text(following)) => {
                joined.extend([text, following]);
                window = &joined;
                continue;
            }
        };
    }
}
