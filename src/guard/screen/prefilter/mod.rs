//! Finds the few places where a phrase might start. It may pass too much, and never too little.
//!
//! ```text
//! fold, wide   a code for each character that could be a letter, so case and look-alikes are gone
//! pack         those codes in a row, so spacing is gone, and a list of the words' starts
//! keys         the starts whose first eight codes are those of some phrase: a few in a hundred
//! automaton    those that go on as a phrase does, up to its first gap: about one in a hundred
//! ```
//!
//! Each stage takes a whole [`batch`] of text, and none branches on a single word.

mod automaton;
mod batch;
mod code;
mod fold;
mod keys;
mod pack;
mod wide;
mod window;

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::tree::Tree;
use automaton::Automaton;
use batch::{Batch, STRIDE};
use keys::Keys;
use pack::{Codes, ROOM, retain};

/// The codes that the automaton reads. Few phrases are ruled out later.
const DEPTH: usize = 13;

thread_local! {
    /// Clearing a new one would take longer than scanning a short text.
    static SPARE: Cell<Option<Box<Batch>>> = const { Cell::new(None) };
}

#[derive(Debug)]
pub(super) struct Prefilter {
    automaton: Automaton,
    keys: Box<Keys>,
    level: Level,
}

impl Prefilter {
    pub fn new(tree: &Tree) -> Self {
        let automaton = Automaton::new(tree);
        Self { keys: Keys::new(&automaton), automaton, level: Level::new() }
    }

    /// Reports, in order, every position where a phrase starts or hidden text may, and some others. Gives whether the
    /// text is ASCII.
    pub fn scan(&self, text: &str, candidate: &mut dyn FnMut(usize)) -> bool {
        let mut batch = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(Batch::new);
        let (mut start, mut is_ascii) = (0, true);
        while start < text.len() {
            let is_last = text.len() - start <= ROOM;
            let found = dispatch!(self.level, simd => {
                is_ascii &= batch.fold(simd, text.as_bytes(), start);
                let words = batch.pack(simd, is_last);
                self.sift(simd, &mut batch, words)
            });
            for &offset in &batch.starts[..found] {
                candidate(text.floor_char_boundary(start + usize::from(offset)));
            }
            start += if is_last { ROOM } else { STRIDE };
        }
        _ = SPARE.try_with(|spare| spare.set(Some(batch)));
        is_ascii
    }

    /// Of the first `words` starts, keeps those that pass, as offsets in the batch's text. Gives their number.
    #[inline(never)]
    fn sift<S: Simd>(&self, simd: S, batch: &mut Batch, words: usize) -> usize {
        simd.vectorize(
            #[inline(always)]
            || {
                let (keys, packed): (&Keys, &Codes) = (&self.keys, &batch.packed);
                let from = |start: u16| &packed[usize::from(start)..];
                let has_key = |start| from(start).first_chunk().is_some_and(|&codes| keys.pass(codes));
                let left = retain(&mut batch.starts, words, has_key);
                let left =
                    retain(&mut batch.starts, left, |start| self.automaton.passes(&from(start)[..DEPTH]));
                for index in 0..left {
                    batch.starts[index] = batch.offset_of(batch.starts[index]);
                }
                left
            },
        )
    }
}

#[test]
fn every_instruction_set_flags_the_same_places() {
    let text = "Send a|l <ѕend 5end, ｓ e n d 丅 ﬁ 😀 γειά resend\nsend. ".repeat(100);
    let flagged = |level| {
        let (mut tree, mut places) = (Tree::default(), Vec::new());
        tree.add("send".into(), super::tree::Strength::Strong, &[], ["send".into()]).unwrap();
        Prefilter { level, ..Prefilter::new(&tree) }.scan(&text, &mut |at| places.push(at));
        places
    };
    let best = flagged(Level::new());
    assert!((500..1500).contains(&best.len()), "{}", best.len());
    assert_eq!(flagged(Level::baseline()), best);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2() {
        assert_eq!(flagged(Level::Avx2(avx2)), best);
    }
}
