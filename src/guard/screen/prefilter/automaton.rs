//! Follows all phrases at once from the start of a word, by one look-up for each code.
//!
//! A state is the set of places in the phrases that the codes so far can have led to. At a gap, a slip or a tag between
//! two words it would have to count or to look around, and there it leaves the rest to the matcher.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::code::{FOREIGN, IN_SENTENCE, IN_WORD, MARKUP, SIGN, SIGN_LETTERS, UNKNOWN, VALUE, code_of};
use crate::guard::screen::element::Element;
use crate::guard::screen::glyph::Letters;
use crate::guard::screen::tree::{Opening, Tree};
use crate::guard::screen::trie::ROOT;
use crate::scan::take_lowest;

pub(super) type State = u16;

/// No phrase starts so. It leads only to itself.
pub(super) const NEVER: State = 0;
/// The matcher must decide. It leads only to itself.
pub(super) const ASK: State = 1;
const SET_OFF: State = 2;
const AFTER_WORD: State = 3;
const FIRST_OTHER: usize = 4;

/// States are made breadth first. What lies beyond these is left to the matcher.
const STATES: usize = 1 << 12;
/// One for each value, in a word and at its start.
const COLUMNS: usize = (VALUE | IN_WORD) as usize + 1;

#[derive(Debug)]
pub(super) struct Automaton(Box<[[State; COLUMNS]; STATES]>);

/// A node of the tree, and a place in the trie of its words.
type Place = (u32, u32);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Places {
    within_words: SmallVec<[Place; 2]>,
    asks: Asks,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Asks {
    #[default]
    No,
    IfTheWordEnds,
    Yes,
}

impl Automaton {
    pub fn new(tree: &Tree) -> Self {
        let start = |is_set_off: bool| {
            let roots =
                tree.roots.iter().filter(|&&root| is_set_off || tree.nodes[root].opening == Opening::Any);
            Places { within_words: roots.map(|&root| (root as u32, ROOT)).collect(), asks: Asks::No }
        };
        // Those of the states from `FIRST_OTHER` on.
        let mut others = IndexSet::<Places, RandomState>::default();
        let mut rows = vec![[NEVER; COLUMNS]; STATES];
        rows[usize::from(ASK)] = [ASK; COLUMNS];
        let mut next: [Places; VALUE as usize + 1] = Default::default();
        for (state, row) in rows.iter_mut().enumerate().skip(SET_OFF.into()) {
            let is_start = state < FIRST_OTHER;
            let from = if is_start {
                Some(start(state == usize::from(SET_OFF)))
            } else {
                others.get_index(state - FIRST_OTHER).cloned()
            };
            let Some(from) = from else { break };
            (row[column(UNKNOWN)], row[column(SIGN)]) = (ASK, ASK);
            row[column(MARKUP)] = if !is_start && from.is_between_words() { ASK } else { NEVER };
            let mut values = from.steps(tree, is_start, &mut next);
            while values != 0 {
                let value = take_lowest(&mut values);
                let mut places = std::mem::take(&mut next[value]);
                places.within_words.sort_unstable();
                places.within_words.dedup();
                let number = (places.asks != Asks::Yes).then(|| FIRST_OTHER + others.insert_full(places).0);
                row[value] = number.filter(|&number| number < STATES).map_or(ASK, |number| number as State);
            }
            row.copy_within(..column(IN_WORD), column(IN_WORD));
            if from.asks == Asks::IfTheWordEnds {
                row[..column(IN_WORD)].fill(ASK);
                row[column(FOREIGN | IN_WORD)] = ASK;
            }
        }
        Self(rows.try_into().expect("the length is the type's"))
    }

    /// The state before a word's first code.
    #[inline]
    pub fn start(first: u8) -> State {
        if first & IN_SENTENCE == 0 { SET_OFF } else { AFTER_WORD }
    }

    /// Whether a phrase may start with `codes`.
    #[inline(always)]
    pub fn passes(&self, codes: &[u8]) -> bool {
        codes.iter().fold(Self::start(codes[0]), |state, &code| self.step(state, code)) != NEVER
    }

    #[inline]
    pub fn step(&self, state: State, code: u8) -> State {
        self.0[usize::from(state) % STATES][column(code)]
    }
}

#[inline]
fn column(code: u8) -> usize {
    usize::from(code & (VALUE | IN_WORD))
}

impl Places {
    fn is_between_words(&self) -> bool {
        self.asks != Asks::No || self.within_words.iter().any(|&(_, place)| place == ROOT)
    }

    /// Adds to `next` where each value leads, and gives a bit for each that leads anywhere.
    fn steps(&self, tree: &Tree, is_start: bool, next: &mut [Self]) -> u64 {
        let mut values = 0;
        for &(node, place) in &self.within_words {
            let Element::Words { trie, .. } = tree.element_of(node as usize) else { continue };
            for (letter, child) in trie.children(place) {
                // A phrase starts with a letter, so there a sign is one.
                let sign = (is_start && letter & SIGN_LETTERS != 0).then_some(SIGN);
                for value in sign.into_iter().chain([code_of(letter)]).map(column) {
                    values |= 1 << value;
                    next[value].reach(tree, (node, child), (place == ROOT).then_some(letter));
                }
            }
        }
        values
    }

    fn reach(&mut self, tree: &Tree, (node, place): Place, first_letter: Option<Letters>) {
        let element = tree.element_of(node as usize);
        let Element::Words { trie, most, .. } = element else { return };
        if tree.nodes[node as usize].forgives_slip
            && first_letter.is_some_and(|first| element.may_slip_after(first))
        {
            self.asks = Asks::Yes;
        }
        if trie.children(place).next().is_some() {
            self.within_words.push((node, place));
        }
        if !trie.words(place).is_empty() {
            if *most > 1 {
                self.within_words.push((node, ROOT));
            }
            self.leave(tree, node as usize);
        }
    }

    fn leave(&mut self, tree: &Tree, node: usize) {
        if !tree.nodes[node].endings.is_empty() {
            let waits = tree.element_of(node).ends_only_with_a_word();
            self.asks = self.asks.max(if waits { Asks::IfTheWordEnds } else { Asks::Yes });
        }
        for &child in &tree.nodes[node].children {
            let element = tree.element_of(child);
            match element {
                Element::Words { .. } => self.within_words.push((child as u32, ROOT)),
                Element::Not(_) | Element::Colon | Element::SentenceEnd => {}
                Element::Gap(_) | Element::TagEnd | Element::Email | Element::Url => {
                    self.asks = self.asks.max(Asks::IfTheWordEnds);
                }
            }
            if element.may_have_no_letters() {
                self.leave(tree, child);
            }
        }
    }
}
