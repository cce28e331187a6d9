//! Spells out what the first letters of the phrases can be, for the prefilter.

use super::element::Element;
use super::prefilter::{HEAD, Head};
use super::slip::LONG_WORD;
use super::tree::{Opening, Tree};

/// A head goes on to three letters of its second word, and further until it has this many.
const ENOUGH: usize = 8;
/// Optional parts multiply. Where a phrase's would take more steps than this, shorter heads will do.
const MAX_STEPS: usize = 2000;

/// Every match of a phrase starts with one of these.
pub(super) fn heads(tree: &Tree) -> Vec<Head> {
    let of_root = |root: usize| {
        [HEAD, 8, 6, 4, 1].into_iter().find_map(|length| {
            let steps = if length == 1 { usize::MAX } else { MAX_STEPS };
            let mut walk = Walk { tree, length, steps, heads: Vec::new() };
            walk.enter(root, Head::empty(tree.nodes[root].opening != Opening::Any))?;
            Some(walk.heads)
        })
    };
    tree.roots.iter().copied().filter_map(of_root).flatten().collect()
}

struct Walk<'a> {
    tree: &'a Tree,
    length: usize,
    steps: usize,
    heads: Vec<Head>,
}

impl Walk<'_> {
    fn enter(&mut self, node: usize, head: Head) -> Option<()> {
        match self.tree.element_of(node) {
            Element::Words { optional, most, .. } => {
                if *optional {
                    self.leave(node, head)?;
                }
                self.spell(node, head, *most)
            }
            // They take no letters.
            Element::Not(_) | Element::Colon | Element::SentenceEnd => self.leave(node, head),
            Element::Gap(_) | Element::TagEnd | Element::Email | Element::Url => self.end(head),
        }
    }

    /// Adds each of the node's words, up to `repeats` times.
    fn spell(&mut self, node: usize, before: Head, repeats: u8) -> Option<()> {
        let Element::Words { words, .. } = self.tree.element_of(node) else { return Some(()) };
        let length =
            if before.len() == 0 { self.length } else { self.length.min(ENOUGH.max(before.len() + 3)) };
        let is_open = self.is_open(node);
        for word in words {
            let may_slip = self.tree.nodes[node].forgives_slip && word.len() >= LONG_WORD;
            let sure = &word[..if may_slip { 1 } else { word.len().min(length - before.len()) }];
            let head = sure.iter().fold(before, |head, &letter| head.then(letter));
            if may_slip || is_open || head.len() == length || (before.len() > 0 && head.len() >= ENOUGH) {
                self.end(head)?;
                continue;
            }
            self.end(head.then_markup())?;
            self.leave(node, head)?;
            if repeats > 1 {
                self.spell(node, head, repeats - 1)?;
            }
        }
        Some(())
    }

    fn leave(&mut self, node: usize, head: Head) -> Option<()> {
        let tree = self.tree;
        self.steps = self.steps.checked_sub(1)?;
        if self.is_open(node) {
            self.end(head)
        } else {
            tree.nodes[node].children.iter().try_for_each(|&child| self.enter(child, head))
        }
    }

    /// Whether any letters may follow the node.
    fn is_open(&self, node: usize) -> bool {
        let lets_anything_follow = |&child: &usize| match self.tree.element_of(child) {
            Element::Words { optional, .. } => *optional && self.is_open(child),
            Element::Not(_) | Element::Colon | Element::SentenceEnd => self.is_open(child),
            Element::Gap(_) | Element::TagEnd | Element::Email | Element::Url => true,
        };
        let node = &self.tree.nodes[node];
        !node.endings.is_empty() || node.children.iter().any(lets_anything_follow)
    }

    fn end(&mut self, head: Head) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        self.heads.push(head);
        Some(())
    }
}
