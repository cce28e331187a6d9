//! A set of words, matched in place on the original text.

use std::ops::Range;

use super::glyph::{Glyph, LIGATURE, Letters, spellings};

/// How many characters that could have been letters may be passed over before each letter.
/// Without a bound, each of a run of them would search the whole run.
const MAX_PASSED_OVER: u8 = 2;

/// A word's letters, each as its index in [`Letters`].
pub(super) type Spelling = Vec<u8>;

/// Takes the words that match, as a range of the sorted ones, and where they end.
type Found<'a> = &'a mut dyn FnMut(Range<usize>, usize);

/// The place before any letter.
pub(super) const ROOT: u32 = 0;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The letters that lead to children, which stand in that order from `first_child` on.
    letters: Letters,
    first_child: u32,
    /// The words that end here, as the first and the number of them.
    first_word: u32,
    words: u32,
}

#[derive(Debug)]
pub(super) struct Trie {
    nodes: Vec<Node>,
}

impl Trie {
    /// `words` must be sorted.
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

    /// The words that end at `place`.
    pub fn words(&self, place: u32) -> Range<usize> {
        let Node { first_word, words, .. } = self.nodes[place as usize];
        first_word as usize..(first_word + words) as usize
    }

    /// Each letter that can come after `place`, and where it leads.
    pub fn children(&self, place: u32) -> impl Iterator<Item = (Letters, u32)> {
        let Node { letters, first_child, .. } = self.nodes[place as usize];
        let rests = std::iter::successors(Some(letters), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| 1 << rest.trailing_zeros()).zip(first_child..)
    }

    /// Reports each word whose first letter is at `at`, and where it ends.
    pub fn starting_at(&self, text: &str, at: usize, found: Found) {
        if let Some(glyph) = Glyph::at(text, at) {
            self.branch(ROOT, glyph, text, at, found);
        }
    }

    /// Reports each word that comes next from `at`, and where it ends.
    pub fn following(&self, text: &str, mut at: usize, found: Found) {
        let mut allowance = MAX_PASSED_OVER;
        while let Some(glyph) = Glyph::at(text, at) {
            self.branch(ROOT, glyph, text, at, found);
            if !pass_over(glyph, &mut allowance) {
                return;
            }
            at += usize::from(glyph.len);
        }
    }

    /// Reports the place that each reading of `glyph` leads to.
    #[inline]
    fn after(&self, place: u32, glyph: Glyph, each: &mut impl FnMut(u32)) {
        let mut fitting = glyph.letters & self.nodes[place as usize].letters;
        while fitting != 0 {
            self.child(place, 1 << fitting.trailing_zeros()).into_iter().for_each(&mut *each);
            fitting &= fitting - 1;
        }
        if glyph.letters & LIGATURE != 0 {
            for spelling in spellings(glyph.plain) {
                let mut count = 0;
                let child = spelling
                    .inspect(|_| count += 1)
                    .try_fold(place, |place, letter| self.child(place, letter));
                child.filter(|_| count > 1).into_iter().for_each(&mut *each);
            }
        }
    }

    #[inline]
    fn child(&self, place: u32, letter: Letters) -> Option<u32> {
        let Node { letters, first_child, .. } = self.nodes[place as usize];
        (letters & letter != 0).then(|| first_child + (letters & (letter - 1)).count_ones())
    }

    #[inline]
    fn branch(&self, place: u32, glyph: Glyph, text: &str, at: usize, found: Found) {
        self.after(place, glyph, &mut |child| self.descend(child, text, at + usize::from(glyph.len), found));
    }

    /// Goes on from `place`, whose letter ended at `at`. Any separators may stand between letters.
    fn descend(&self, mut place: u32, text: &str, mut at: usize, found: Found) {
        'letters: loop {
            let node = self.nodes[place as usize];
            if node.words > 0 {
                found(self.words(place), at);
            }
            let mut allowance = MAX_PASSED_OVER;
            while let Some(glyph) = Glyph::at(text, at).filter(|_| node.letters != 0) {
                let fitting = glyph.letters & (node.letters | LIGATURE);
                if fitting.is_power_of_two()
                    && let Some(child) = self.child(place, fitting)
                {
                    (place, at) = (child, at + usize::from(glyph.len));
                    continue 'letters;
                } else if fitting != 0 {
                    return self.branch(place, glyph, text, at, found);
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
    glyph.is_passed_over()
        && (glyph.letters == 0 || allowance.checked_sub(1).map(|left| *allowance = left).is_some())
}
