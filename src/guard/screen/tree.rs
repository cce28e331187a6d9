//! A set of phrases as a tree, so that those with the same start are matched together.

use std::borrow::Cow;

use super::cue::{Cue, Test};
use super::element::Element;
use super::glyph::Letters;

const MAX_ELEMENTS: usize = 32;
/// A slip is forgiven after this many letters of a phrase, which the prefilter needs to find it by.
const LETTERS_BEFORE_A_SLIP: usize = 5;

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

/// What stands before a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opening {
    Any,
    /// Not a word and a space.
    SetOff,
    /// `<` or `</`.
    Tag,
}

#[derive(Debug)]
pub(super) struct Ending {
    pub rule: Cow<'static, str>,
    pub strength: Strength,
    /// It is no match unless all of them hold.
    pub cues: Vec<Test>,
}

#[derive(Debug)]
pub(super) struct Node {
    element: usize,
    /// The letters that must come next for it to match, if there are such.
    pub first_letters: Option<Letters>,
    pub opening: Opening,
    pub forgives_slip: bool,
    pub children: Vec<usize>,
    pub endings: Vec<Ending>,
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// Each distinct element once, with its source.
    elements: Vec<(Cow<'static, str>, Element)>,
    pub nodes: Vec<Node>,
    pub roots: Vec<usize>,
    forgives_slips: bool,
}

impl Tree {
    /// One whose long words also match with a slip, in phrases that need no cues.
    pub fn forgiving() -> Self {
        Self { forgives_slips: true, ..Self::default() }
    }

    pub fn add(
        &mut self,
        rule: Cow<'static, str>,
        strength: Strength,
        cues: &[Cue],
        tokens: impl IntoIterator<Item = Cow<'static, str>>,
    ) -> Result<(), String> {
        let mut tokens = tokens.into_iter().peekable();
        let opening = match tokens.next_if(|token| token == "<") {
            Some(_) => Opening::Tag,
            None if cues.iter().any(|cue| matches!(cue, Cue::First | Cue::Framed)) => Opening::SetOff,
            None => Opening::Any,
        };
        let (mut parent, mut depth) = (None::<usize>, 0);
        for (count, token) in tokens.enumerate() {
            let element = self.element(token)?;
            let letters = self.elements[element].1.least_letters();
            if count == MAX_ELEMENTS {
                return Err(format!("a phrase has at most {MAX_ELEMENTS} parts"));
            } else if count == 0 && letters == 0 {
                break;
            }
            let siblings = parent.map_or(&self.roots, |parent| &self.nodes[parent].children);
            let known = siblings
                .iter()
                .copied()
                .find(|&node| (self.nodes[node].element, self.nodes[node].opening) == (element, opening));
            parent = known.or_else(|| {
                let node = self.nodes.len();
                self.nodes.push(Node {
                    element,
                    first_letters: self.elements[element].1.first_letters(),
                    opening,
                    forgives_slip: self.forgives_slips && cues.is_empty() && depth >= LETTERS_BEFORE_A_SLIP,
                    children: Vec::new(),
                    endings: Vec::new(),
                });
                parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(node);
                Some(node)
            });
            depth += letters;
        }
        let last = parent.ok_or("a phrase starts with a word that is not optional")?;
        self.nodes[last].endings.push(Ending { rule, strength, cues: cues.iter().map(Test::new).collect() });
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

    pub fn element_of(&self, node: usize) -> &Element {
        &self.elements[self.nodes[node].element].1
    }
}
