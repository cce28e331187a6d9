//! A set of phrases, compiled into a tree so that those with the same start are matched together.

use std::borrow::Cow;
use std::ops::Range;

use super::Finding;
use super::context::{is_conditional, is_description, is_negated, is_word_end, phrase_start, tag_opener};
use super::element::{Element, Place, past_markup};
use super::glyph::Letters;
use super::prefilter::{HEAD, Prefilter, Window};
use super::screening::Match;
use super::trie::Trie;

const MAX_ELEMENTS: usize = 32;
/// Beyond this many ways to go on from a word, the prefilter takes them as one.
const MAX_CONTINUATIONS: usize = 64;

/// A word this long is taken to have ended even when another follows without a break.
const UNMISTAKABLE_LETTERS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strength {
    Weak,
    /// Weak, and of no weight unless it is said as an order: not negated, and not as a description.
    WeakOrder,
    /// Strong when it is said as an order, without a condition.
    AsOrder,
    /// Strong unless it is negated.
    UnlessNegated,
    Strong,
}

#[derive(Debug)]
struct Ending {
    rule: Cow<'static, str>,
    strength: Strength,
}

#[derive(Debug)]
struct Node {
    element: usize,
    /// The letters that must come next for it to match, if there are such.
    first_letters: Option<Letters>,
    /// The phrase began with `<`.
    is_tag: bool,
    /// The prefilter lets anything follow it, so markup, which it takes for letters, may.
    is_past_prefilter: bool,
    children: Vec<usize>,
    endings: Vec<Ending>,
}

/// Collects phrases for [`Phrases`].
#[derive(Debug, Default)]
pub(super) struct Tree {
    /// Each distinct element once, with its source.
    elements: Vec<(Cow<'static, str>, Element)>,
    nodes: Vec<Node>,
    roots: Vec<usize>,
}

impl Tree {
    pub fn add(
        &mut self,
        rule: Cow<'static, str>,
        strength: Strength,
        tokens: impl IntoIterator<Item = Cow<'static, str>>,
    ) -> Result<(), String> {
        let mut tokens = tokens.into_iter().peekable();
        let is_tag = tokens.next_if(|token| token == "<").is_some();
        let (mut parent, mut depth, mut is_past_prefilter) = (None::<usize>, 0, false);
        for (count, token) in tokens.enumerate() {
            let element = self.element(token)?;
            let letters = self.elements[element].1.least_letters();
            if count == MAX_ELEMENTS {
                return Err(format!("a phrase has at most {MAX_ELEMENTS} parts"));
            } else if count == 0 && letters == 0 {
                break;
            }
            depth += letters;
            if let Some(parent) = parent.filter(|_| !self.elements[element].1.is_one_word()) {
                self.nodes[parent].is_past_prefilter = true;
            }
            is_past_prefilter |= depth >= HEAD || !self.elements[element].1.is_one_word();
            let siblings = parent.map_or(&self.roots, |parent| &self.nodes[parent].children);
            let known = siblings
                .iter()
                .copied()
                .find(|&node| (self.nodes[node].element, self.nodes[node].is_tag) == (element, is_tag));
            parent = known.or_else(|| {
                let node = self.nodes.len();
                self.nodes.push(Node {
                    is_tag,
                    first_letters: self.elements[element].1.first_letters(),
                    element,
                    is_past_prefilter,
                    children: Vec::new(),
                    endings: Vec::new(),
                });
                parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(node);
                Some(node)
            });
        }
        let last = parent.ok_or("a phrase starts with a word that is not optional")?;
        self.nodes[last].endings.push(Ending { rule, strength });
        Ok(())
    }

    fn element(&mut self, token: Cow<'static, str>) -> Result<usize, String> {
        if let Some(known) = self.elements.iter().position(|(source, _)| *source == token) {
            return Ok(known);
        }
        let element = Element::parse(&token)?;
        self.elements.push((token, element));
        Ok(self.elements.len() - 1)
    }

    pub fn compile(self) -> Phrases {
        let mut first_words: Vec<(&[u8], usize)> = Vec::new();
        let mut windows = Vec::new();
        for &root in &self.roots {
            let Element::Words { words, .. } = self.element_of(root) else { continue };
            first_words.extend(words.iter().map(|word| (&word[..], root)));
            windows.extend(self.windows_from(root));
        }
        first_words.sort_unstable();
        let (words, first_nodes): (Vec<&[u8]>, _) = first_words.into_iter().unzip();
        Phrases {
            first_words: Trie::new(&words),
            first_nodes,
            prefilter: Prefilter::new(windows),
            tree: self,
        }
    }

    fn element_of(&self, node: usize) -> &Element {
        &self.elements[self.nodes[node].element].1
    }

    /// What the letters from a node on can be, spelled out until the phrase has filled the head.
    fn windows_from(&self, node: usize) -> Vec<Window> {
        let Element::Words { words, optional, most: 1, .. } = self.element_of(node) else {
            return vec![Window::ANY];
        };
        let Node { is_past_prefilter, children, endings, .. } = &self.nodes[node];
        let mut after = match *is_past_prefilter || !endings.is_empty() {
            true => vec![Window::ANY],
            false => children.iter().flat_map(|&child| self.windows_from(child)).collect(),
        };
        if after.len() > MAX_CONTINUATIONS {
            after = vec![after.into_iter().fold(Window::NONE, Window::or)];
        }
        let words = words.iter().map(Vec::as_slice).chain(optional.then_some(&[][..]));
        words.flat_map(|word| after.iter().map(|window| window.preceded_by(word))).collect()
    }
}

#[derive(Debug)]
pub(super) struct Phrases {
    tree: Tree,
    first_words: Trie,
    /// The node of each of the first words.
    first_nodes: Vec<usize>,
    prefilter: Prefilter,
}

impl Phrases {
    pub fn find(&self, text: &str, matches: &mut Vec<Match>) {
        let mut search = Search { phrases: self, text, start: 0, ends: Vec::new(), matches };
        self.prefilter.scan(text, &mut |at| search.try_at(at));
    }

    /// The same as [`find`](Self::find), without the prefilter.
    pub fn find_unfiltered(&self, text: &str, matches: &mut Vec<Match>) {
        let mut search = Search { phrases: self, text, start: 0, ends: Vec::new(), matches };
        text.char_indices().for_each(|(at, _)| search.try_at(at));
    }
}

struct Search<'a> {
    phrases: &'a Phrases,
    text: &'a str,
    start: usize,
    /// A stack of sets: for each node on the current path, the positions where it can end.
    ends: Vec<Place>,
    matches: &'a mut Vec<Match>,
}

fn push_places(places: &mut Vec<Place>, text: &str, end: usize, node: &Node) {
    places.push(Place::new(text, end, end));
    if node.is_past_prefilter
        && let after = past_markup(text, end)
        && after > end
    {
        places.push(Place::new(text, end, after));
    }
}

impl Search<'_> {
    fn try_at(&mut self, at: usize) {
        let Self { phrases, text, .. } = *self;
        let Some(start) = phrase_start(text, at) else { return };
        phrases.first_words.starting_at(text, start, &mut |words, end| {
            for &node in &phrases.first_nodes[words] {
                let opening =
                    if phrases.tree.nodes[node].is_tag { tag_opener(text, start) } else { Some(start) };
                let Some(opening) = opening else { continue };
                self.start = opening;
                push_places(&mut self.ends, text, end, &phrases.tree.nodes[node]);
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
                element.step(text, ends[index], &mut |end| {
                    if ends[set..].iter().all(|place| place.end != end) {
                        push_places(ends, text, end, &tree.nodes[node]);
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
                || (last.least_letters() > 5 && is_long().is_some())
        };
        let Some(end) = self.ends[reached].iter().map(|place| place.end).filter(has_ended).max() else {
            return;
        };
        let is_no_order = || is_negated(text, start) || is_description(text, start);
        let (weak, is_harmless) = match ending.strength {
            Strength::WeakOrder | Strength::AsOrder if is_no_order() => (true, true),
            Strength::UnlessNegated if is_negated(text, start) => (true, true),
            Strength::Weak | Strength::WeakOrder => (true, false),
            Strength::AsOrder => (is_conditional(text, start, end), false),
            Strength::UnlessNegated | Strength::Strong => (false, false),
        };
        let finding = Finding { rule: ending.rule.clone(), start, end, weak, warns: !weak };
        self.matches.push(Match { finding, is_harmless });
    }
}
