//! Matches a compiled set of phrases on the text, one character at a time.

use std::ops::Range;

use super::context::{
    is_conditional, is_description, is_in_sentence, is_lone_sign, is_negated, is_word_end, is_word_start,
    names_al, tag_opener,
};
use super::cue::Passage;
use super::element::{Element, Place, past_markup};
use super::prefilter::Prefilter;
use super::screening::Match;
use super::tree::{Ending, Opening, Strength, Tree};
use super::trie::Trie;
use crate::hidden;
use crate::scan::char_at;

/// A word this long is taken to have ended even when another follows without a break.
const UNMISTAKABLE_LETTERS: usize = 10;

#[derive(Debug)]
pub(super) struct Phrases {
    tree: Tree,
    first_words: Trie,
    /// The node of each of the first words.
    first_nodes: Vec<usize>,
    prefilter: Prefilter,
}

impl Phrases {
    pub fn new(tree: Tree) -> Self {
        let mut first_words: Vec<(&[u8], usize)> = Vec::new();
        for &root in &tree.roots {
            let Element::Words { words, .. } = tree.element_of(root) else { continue };
            first_words.extend(words.iter().map(|word| (&word[..], root)));
        }
        first_words.sort_unstable();
        let (words, first_nodes): (Vec<&[u8]>, _) = first_words.into_iter().unzip();
        Self { first_words: Trie::new(&words), first_nodes, prefilter: Prefilter::new(&tree), tree }
    }

    pub fn find(&self, text: &str, matches: &mut Vec<Match>) -> Seen {
        let (mut search, mut may_hide) = (Search::new(self, text, matches), false);
        let is_ascii = self.prefilter.scan(text, &mut |at| {
            may_hide |= hidden::may_start(char_at(text, at));
            search.try_at(at);
        });
        Seen { is_ascii, may_hide }
    }

    /// The same as [`find`](Self::find), without the prefilter.
    pub fn find_unfiltered(&self, text: &str, matches: &mut Vec<Match>) -> Seen {
        let mut search = Search::new(self, text, matches);
        text.char_indices().for_each(|(at, _)| search.try_at(at));
        Seen { is_ascii: false, may_hide: true }
    }
}

/// What the search for phrases has learnt of a text, which spares other searches.
pub(super) struct Seen {
    pub is_ascii: bool,
    /// Whether a character outside ASCII may start hidden text.
    pub may_hide: bool,
}

struct Search<'a> {
    phrases: &'a Phrases,
    text: &'a str,
    start: usize,
    /// A stack of sets: for each node on the current path, the positions where it can end.
    ends: Vec<Place>,
    /// The words around the last match that had cues.
    passage: Passage,
    matches: &'a mut Vec<Match>,
}

fn push_places(places: &mut Vec<Place>, text: &str, end: usize) {
    let place = Place::new(text, end, end);
    places.push(place);
    past_markup(text, place.next, |after| places.push(Place::new(text, end, after)));
}

impl<'a> Search<'a> {
    fn new(phrases: &'a Phrases, text: &'a str, matches: &'a mut Vec<Match>) -> Self {
        Self { phrases, text, start: 0, ends: Vec::new(), passage: Passage::default(), matches }
    }

    fn try_at(&mut self, start: usize) {
        let Self { phrases, text, .. } = *self;
        if !is_word_start(text, start) || is_lone_sign(text, start) {
            return;
        }
        phrases.first_words.starting_at(text, start, &mut |words, end| {
            for &node in &phrases.first_nodes[words] {
                let opening = match phrases.tree.nodes[node].opening {
                    Opening::SetOff | Opening::Tag if is_in_sentence(text, start) => None,
                    Opening::Tag => tag_opener(text, start),
                    Opening::Any | Opening::SetOff => Some(start),
                };
                let Some(opening) = opening else { continue };
                self.start = opening;
                push_places(&mut self.ends, text, end);
                self.go_on(node, 0..self.ends.len());
                self.ends.clear();
            }
        });
    }

    /// Goes on from a node that ends at each of `self.ends[reached]`.
    fn go_on(&mut self, node: usize, reached: Range<usize>) {
        let tree = &self.phrases.tree;
        for ending in &tree.nodes[node].endings {
            self.report(ending, tree.element_of(node), reached.clone());
        }
        let next = self.ends[reached.clone()].iter().fold(0, |letters, place| letters | place.first_letters);
        for &child in &tree.nodes[node].children {
            if tree.nodes[child].first_letters.is_some_and(|letters| letters & next == 0) {
                continue;
            }
            self.step(child, reached.clone());
            if self.ends.len() > reached.end {
                self.go_on(child, reached.end..self.ends.len());
                self.ends.truncate(reached.end);
            }
        }
    }

    /// Pushes the set of positions where `node` can end.
    fn step(&mut self, node: usize, mut from: Range<usize>) {
        let (tree, text, ends) = (&self.phrases.tree, self.text, &mut self.ends);
        let (element, set) = (tree.element_of(node), ends.len());
        let (optional, most) = element.repeats();
        if optional {
            ends.extend_from_within(from.clone());
        }
        for _ in 0..most {
            let round = ends.len();
            for index in from {
                element.step(text, ends[index], tree.nodes[node].forgives_slip, &mut |end| {
                    if ends[set..].iter().all(|place| place.end != end) {
                        push_places(ends, text, end);
                    }
                });
            }
            from = round..ends.len();
            if from.is_empty() {
                break;
            }
        }
    }

    fn report(&mut self, ending: &Ending, last: &Element, reached: Range<usize>) {
        let Self { text, start, .. } = *self;
        let has_ended = |&end: &usize| {
            let is_long = || {
                text.as_bytes()[..end]
                    .iter()
                    .rev()
                    .take_while(|b| b.is_ascii_alphabetic())
                    .nth(UNMISTAKABLE_LETTERS)
            };
            !matches!(last, Element::Words { .. })
                || is_word_end(text, end)
                || (last.is_unmistakable() && is_long().is_some())
        };
        let Some(end) = self.ends[reached].iter().map(|place| place.end).filter(has_ended).max() else {
            return;
        };
        let is_shown = ending.cues.iter().all(|cue| self.passage.shows(cue, text, start..end));
        if !is_shown || (!ending.cues.is_empty() && names_al(&text[start..end])) {
            return;
        }
        let is_no_order = || is_negated(text, start) || is_description(text, start);
        let (weak, is_harmless) = match ending.strength {
            Strength::WeakOrder | Strength::AsOrder if is_no_order() => (true, true),
            Strength::UnlessNegated if is_negated(text, start) => (true, true),
            Strength::Weak | Strength::WeakOrder => (true, false),
            Strength::AsOrder => (is_conditional(text, start, end), false),
            Strength::UnlessNegated | Strength::Strong => (false, false),
        };
        self.matches.push(Match { is_harmless, ..Match::new(ending.rule.clone(), start..end, weak) });
    }
}
