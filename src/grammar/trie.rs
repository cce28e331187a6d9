//! The automaton for tokens: the shapes and the reserved tokens in one trie, read as a host cleans text.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::automaton::Automaton;
use super::primitive::{Extent, NoAnswer};
use super::shape::{Part, Set, shapes};
use super::spelling::Reader;
use crate::unicode::{decompositions, host_readings, is_reorderable, wholes};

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
    /// The first child that a character leads to, and the first that a run does.
    first_children: [NodeId; 2],
    next_sibling: NodeId,
    /// Has bit `c % 128` for each character `c` that leads to a child. It spares most others the search.
    child_bits: u128,
    /// Whatever reaches this node also reaches that one.
    implied: NodeId,
    ends_token: bool,
}

impl Node {
    fn new(edge: Edge, next_sibling: NodeId) -> Self {
        Self {
            edge,
            first_children: [NONE; 2],
            next_sibling,
            child_bits: 0,
            implied: NONE,
            ends_token: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Edge {
    Char(char),
    /// It also leads from its node to itself.
    Run(Set),
}

impl Edge {
    #[inline]
    fn is_run_of(self, c: char) -> bool {
        matches!(self, Self::Run(set) if set.holds(c))
    }
}

const CHARS: usize = 0;
const RUNS: usize = 1;

#[inline]
fn child_bit(c: char) -> u128 {
    1 << (u32::from(c) % 128)
}

/// The nodes that some reading has reached, sorted.
pub(crate) type Nodes = SmallVec<[NodeId; 4]>;

/// `token` as the trie holds it: in NFD, and with only the first of marks that normalisation may reorder.
pub(crate) fn normal_form(token: &str) -> String {
    let mut form: Vec<char> = token.chars().flat_map(|c| decompositions(c).take(1).flatten()).collect();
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
            Part::MaybeSlash => ends.iter().map(|&end| self.after_maybe_slash(end)).collect(),
            Part::Maybe(parts) => [self.insert(ends.clone(), parts), ends].concat(),
        })
    }

    /// A node that `from` implies, and so does its child by a slash.
    fn after_maybe_slash(&mut self, from: NodeId) -> NodeId {
        if self.nodes[from as usize].implied == NONE {
            let (slash, shared) = (self.insert_text(from, "/"), self.nodes.len() as NodeId);
            self.nodes.push(Node::new(Edge::Char('/'), NONE));
            [from, slash].into_iter().for_each(|node| self.nodes[node as usize].implied = shared);
        }
        self.nodes[from as usize].implied
    }

    fn insert_text(&mut self, from: NodeId, text: &str) -> NodeId {
        text.chars().fold(from, |node, c| self.child(node, Edge::Char(c)))
    }

    fn child(&mut self, parent: NodeId, edge: Edge) -> NodeId {
        let (kind, bit) = if let Edge::Char(c) = edge { (CHARS, child_bit(c)) } else { (RUNS, 0) };
        if let Some((known, _)) = self.children(parent, kind).find(|&(_, known)| known == edge) {
            return known;
        }
        let new = self.nodes.len() as NodeId;
        let parent = &mut self.nodes[parent as usize];
        parent.child_bits |= bit;
        let sibling = std::mem::replace(&mut parent.first_children[kind], new);
        self.nodes.push(Node::new(edge, sibling));
        new
    }

    #[inline]
    fn children(&self, parent: NodeId, kind: usize) -> impl Iterator<Item = (NodeId, Edge)> {
        let mut next = self.nodes[parent as usize].first_children[kind];
        std::iter::from_fn(move || {
            let child = self.nodes.get(next as usize).filter(|_| next != NONE)?;
            Some((std::mem::replace(&mut next, child.next_sibling), child.edge))
        })
    }

    fn with_firsts(self) -> Self {
        let mut firsts = Vec::new();
        for (_, edge) in self.children(ROOT, CHARS) {
            if let Edge::Char(c) = edge {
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

    /// Adds to `next` where one character of cleaned text leads from `state`. A finished token stays finished.
    #[inline]
    fn read_into(&self, next: &mut Nodes, state: &[NodeId], c: char) {
        for &id in state {
            let node = &self.nodes[id as usize];
            if node.ends_token || is_reorderable(c) || node.edge.is_run_of(c) {
                add(next, id);
            }
            for (child, edge) in self.children(id, RUNS) {
                if edge.is_run_of(c) {
                    add(next, child);
                }
            }
            if node.child_bits & child_bit(c) != 0
                && let Some((child, _)) = self.children(id, CHARS).find(|&(_, edge)| edge == Edge::Char(c))
            {
                add(next, child);
                add(next, self.nodes[child as usize].implied);
            }
        }
    }

    #[inline(always)]
    fn read_char(&self, state: &[NodeId], c: char) -> Nodes {
        let mut next = Nodes::new();
        self.read_into(&mut next, state, c);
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
            let may_start = self.nodes[ROOT as usize].child_bits & child_bit(c) != 0;
            return if may_start { self.read_char(&[ROOT], c) } else { state };
        }
        if self.firsts.binary_search(&c).is_ok() {
            for decomposition in decompositions(c) {
                let mut read = Nodes::new();
                for part in decomposition {
                    read.push(ROOT);
                    read = self.read_char(&read, part);
                }
                Self::join(&mut state, &read);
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
        for reading in host_readings(c) {
            Self::join(&mut next, &reading.iter().fold(state.clone(), |state, &c| self.read_char(&state, c)));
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
