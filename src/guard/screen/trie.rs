//! A set of words, matched in place on the original text.

use std::ops::Range;

use super::glyph::{Glyph, Kind, LIGATURE, Letters, spellings};

/// How many characters that could have been letters may be passed over before each letter.
/// Without a bound, each of a run of them would search the whole run.
const MAX_PASSED_OVER: u8 = 2;

/// A word's letters, each as its index in [`Letters`].
pub(super) type Spelling = Vec<u8>;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    /// The letters that lead to children, which stand in that order from `first_child` on.
    letters: Letters,
    first_child: u32,
    /// The words that end here, as the first and the number of them.
    first_word: u32,
    words: u32,
}

impl Node {
    /// Those that end here.
    pub fn words(self) -> Range<usize> {
        self.first_word as usize..(self.first_word + self.words) as usize
    }
}

#[derive(Debug)]
pub(super) struct Trie {
    nodes: Vec<Node>,
}

impl Trie {
    /// `words` must be sorted. Matches are reported as ranges of it.
    pub fn new(words: &[&[u8]]) -> Self {
        let mut pending = vec![(0..words.len(), 0)];
        let mut nodes = Vec::new();
        while let Some((range, depth)) = pending.get(nodes.len()).cloned() {
            let ended = words[range.clone()].iter().take_while(|word| word.len() == depth).count();
            let (first_child, first_word) = (pending.len() as u32, range.start as u32);
            let (mut letters, mut start) = (0, range.start + ended);
            for group in words[start..range.end].chunk_by(|a, b| a[depth] == b[depth]) {
                letters |= 1 << group[0][depth];
                pending.push((start..start + group.len(), depth + 1));
                start += group.len();
            }
            nodes.push(Node { letters, first_child, first_word, words: ended as u32 });
        }
        Self { nodes }
    }

    pub fn first_letters(&self) -> Letters {
        self.nodes[0].letters
    }

    /// Reports each word whose first letter is at `at`, and where it ends.
    pub fn starting_at(&self, text: &str, at: usize, found: &mut impl FnMut(Range<usize>, usize)) {
        if let Some(glyph) = Glyph::at(text, at) {
            self.branch(self.nodes[0], glyph, text, at, found);
        }
    }

    /// Reports each word that comes next from `at`, and where it ends.
    pub fn following(&self, text: &str, mut at: usize, found: &mut impl FnMut(Range<usize>, usize)) {
        let mut allowance = MAX_PASSED_OVER;
        while let Some(glyph) = Glyph::at(text, at) {
            self.branch(self.nodes[0], glyph, text, at, found);
            if !pass_over(glyph, &mut allowance) {
                return;
            }
            at += usize::from(glyph.len);
        }
    }

    pub fn root(&self) -> Node {
        self.nodes[0]
    }

    #[inline]
    pub fn child(&self, node: Node, letter: Letters) -> Option<Node> {
        let before = node.letters & (letter - 1);
        let index = node.first_child + before.count_ones();
        (node.letters & letter != 0).then(|| self.nodes[index as usize])
    }

    /// Follows every reading of `glyph` that leads on from `node`.
    #[inline(always)]
    fn branch(
        &self,
        node: Node,
        glyph: Glyph,
        text: &str,
        at: usize,
        found: &mut impl FnMut(Range<usize>, usize),
    ) {
        let end = at + usize::from(glyph.len);
        let mut fitting = glyph.letters & node.letters;
        while fitting != 0 {
            if let Some(child) = self.child(node, 1 << fitting.trailing_zeros()) {
                self.descend(child, text, end, found);
            }
            fitting &= fitting - 1;
        }
        if glyph.letters & LIGATURE != 0 {
            for spelling in spellings(glyph.plain) {
                let mut count = 0;
                let child =
                    spelling.inspect(|_| count += 1).try_fold(node, |node, letter| self.child(node, letter));
                if let Some(child) = child.filter(|_| count > 1) {
                    self.descend(child, text, end, found);
                }
            }
        }
    }

    /// Goes on from `node`, whose letter ended at `at`. Any separators may stand between letters.
    fn descend(
        &self,
        mut node: Node,
        text: &str,
        mut at: usize,
        found: &mut impl FnMut(Range<usize>, usize),
    ) {
        'letters: loop {
            if node.words > 0 {
                found(node.words(), at);
            }
            let mut allowance = MAX_PASSED_OVER;
            while let Some(glyph) = Glyph::at(text, at).filter(|_| node.letters != 0) {
                let fitting = glyph.letters & (node.letters | LIGATURE);
                if fitting.is_power_of_two()
                    && let Some(child) = self.child(node, fitting)
                {
                    (node, at) = (child, at + usize::from(glyph.len));
                    continue 'letters;
                } else if fitting != 0 {
                    return self.branch(node, glyph, text, at, found);
                } else if !pass_over(glyph, &mut allowance) {
                    return;
                }
                at += usize::from(glyph.len);
            }
            return;
        }
    }
}

fn pass_over(glyph: Glyph, allowance: &mut u8) -> bool {
    match glyph.kind {
        Kind::Word | Kind::Stop => false,
        _ if glyph.letters == 0 => true,
        _ => allowance.checked_sub(1).map(|left| *allowance = left).is_some(),
    }
}
