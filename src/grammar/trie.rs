//! The automaton for tokens: the shapes and the reserved tokens in one trie, read as a host cleans text.

use std::sync::{Arc, LazyLock};

use tinyvec::TinyVec;

use super::automaton::Automaton;
use super::primitive::{Extent, NoAnswer};
use super::shape::{Part, Set, shapes};
use super::spelling::Reader;
use crate::unicode::{decompositions, is_reorderable, wholes};

pub(crate) static BUILT_IN: LazyLock<Arc<Tokens>> = LazyLock::new(|| {
    let mut tokens = Tokens::none();
    for shape in shapes() {
        for end in tokens.insert(vec![ROOT], shape) {
            tokens.nodes[end as usize].ends_token = true;
        }
    }
    Arc::new(tokens.with_firsts())
});

type NodeId = u32;
const ROOT: NodeId = 0;
/// The root is nobody's child or sibling.
const NONE: NodeId = ROOT;

/// A set of tokens.
#[derive(Clone, Debug)]
pub(crate) struct Tokens {
    nodes: Vec<Node>,
    /// The characters at which a token can start, sorted.
    firsts: Vec<char>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// What leads here.
    edge: Edge,
    first_child: NodeId,
    next_sibling: NodeId,
    ends_token: bool,
}

impl Node {
    fn new(edge: Edge, next_sibling: NodeId) -> Self {
        Self { edge, first_child: NONE, next_sibling, ends_token: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Edge {
    Char(char),
    /// It also leads from its node to itself.
    Run(Set),
}

/// The nodes that some reading has reached, sorted.
pub(crate) type Nodes = TinyVec<[NodeId; 5]>;

/// `token` as the trie holds it: in NFD, and with only the first of marks that normalisation may reorder.
pub(crate) fn normal_form(token: &str) -> String {
    let mut form: Vec<char> =
        token.chars().flat_map(|c| decompositions(c).take(1)).collect::<String>().chars().collect();
    form.dedup_by(|next, kept| is_reorderable(*next) && is_reorderable(*kept));
    form.into_iter().collect()
}

impl Tokens {
    pub fn none() -> Self {
        Self { nodes: vec![Node::new(Edge::Char('\0'), NONE)], firsts: Vec::new() }
    }

    /// These tokens and `more`, none of which is empty.
    pub fn with<'a>(&self, more: impl IntoIterator<Item = &'a str>) -> Self {
        let mut tokens = self.clone();
        for token in more {
            let end = tokens.insert_text(ROOT, &normal_form(token));
            tokens.nodes[end as usize].ends_token = true;
        }
        tokens.with_firsts()
    }

    /// Adds `parts` below each of `ends`, and gives the nodes at which they end.
    fn insert(&mut self, ends: Vec<NodeId>, parts: &[Part]) -> Vec<NodeId> {
        parts.iter().fold(ends, |ends, part| match *part {
            Part::Text(text) => ends.iter().map(|&end| self.insert_text(end, text)).collect(),
            Part::OneOf(texts) => {
                texts.iter().flat_map(|text| self.insert(ends.clone(), &[Part::Text(text)])).collect()
            }
            Part::Run(set) => ends.iter().map(|&end| self.child(end, Edge::Run(set))).collect(),
            Part::Maybe(parts) => [self.insert(ends.clone(), parts), ends].concat(),
        })
    }

    fn insert_text(&mut self, from: NodeId, text: &str) -> NodeId {
        text.chars().fold(from, |node, c| self.child(node, Edge::Char(c)))
    }

    fn child(&mut self, parent: NodeId, edge: Edge) -> NodeId {
        if let Some((known, _)) = self.children(parent).find(|(_, child)| child.edge == edge) {
            return known;
        }
        let new = self.nodes.len() as NodeId;
        let sibling = std::mem::replace(&mut self.nodes[parent as usize].first_child, new);
        self.nodes.push(Node::new(edge, sibling));
        new
    }

    #[inline]
    fn children(&self, parent: NodeId) -> impl Iterator<Item = (NodeId, &Node)> {
        let node = |id: NodeId| (id != NONE).then(|| (id, &self.nodes[id as usize]));
        std::iter::successors(node(self.nodes[parent as usize].first_child), move |(_, child)| {
            node(child.next_sibling)
        })
    }

    fn with_firsts(self) -> Self {
        let mut firsts = Vec::new();
        for (_, child) in self.children(ROOT) {
            if let Edge::Char(c) = child.edge {
                firsts.extend(wholes(c).chain([c]));
            }
        }
        firsts.sort_unstable();
        firsts.dedup();
        Self { firsts, ..self }
    }

    /// The characters at which a token can start.
    pub fn firsts(&self) -> &[char] {
        &self.firsts
    }

    /// Moves over one character of cleaned text. A finished token stays finished.
    #[inline]
    fn read_char(&self, state: &[NodeId], c: char) -> Nodes {
        let mut next = Nodes::new();
        for &id in state {
            let node = &self.nodes[id as usize];
            if node.ends_token || is_reorderable(c) || matches!(node.edge, Edge::Run(set) if set.holds(c)) {
                add(&mut next, id);
            }
            for (id, child) in self.children(id) {
                if child.edge == Edge::Char(c) || matches!(child.edge, Edge::Run(set) if set.holds(c)) {
                    add(&mut next, id);
                }
            }
        }
        next
    }
}

#[inline]
fn add(nodes: &mut Nodes, id: NodeId) {
    if id != ROOT
        && let Err(place) = nodes.binary_search(&id)
    {
        nodes.insert(place, id);
    }
}

impl Automaton for Tokens {
    type State = Nodes;
    const READER: Reader = Reader::Host;

    /// A token may start anywhere in a decomposition, as `)` does in that of `⑴`.
    #[inline]
    fn start(&self, c: char) -> Nodes {
        let mut state = Nodes::new();
        if c.is_ascii() {
            return self.read_char(&[ROOT], c);
        }
        if self.firsts.binary_search(&c).is_ok() {
            for reading in decompositions(c) {
                let read = |state: Nodes, c| self.read_char(&[&[ROOT], &*state].concat(), c);
                Self::join(&mut state, &reading.chars().fold(Nodes::new(), read));
            }
        }
        state
    }

    fn read(&self, state: &Nodes, reading: &[u8]) -> Nodes {
        String::from_utf8_lossy(reading).chars().fold(state.clone(), |state, c| self.read_char(&state, c))
    }

    #[inline]
    fn step(&self, state: &Nodes, c: char) -> Nodes {
        if matches!(c, ' '..='~') {
            return self.read_char(state, c);
        }
        let mut next = Nodes::new();
        for reading in Self::READER.readings(c) {
            Self::join(&mut next, &self.read(state, reading.as_bytes()));
        }
        next
    }

    fn join(state: &mut Nodes, other: &Nodes) {
        other.iter().for_each(|&id| add(state, id));
    }

    #[inline]
    fn is_empty(state: &Nodes) -> bool {
        state.is_empty()
    }

    #[inline]
    fn is_complete(&self, state: &Nodes, _: &str, _: Extent) -> Result<bool, NoAnswer> {
        Ok(state.iter().any(|&id| self.nodes[id as usize].ends_token))
    }
}
