//! Matches a text against a list of token shapes, as it stands or as a host could clean it.

use std::collections::BTreeSet;

use super::characters::{decompositions, is_droppable, is_letter_or_digit, is_mark, is_opener};
use super::spellings::{self, Rivals, Tangled};
use super::{Bound, UNDECIDED_AFTER, offsets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Sign(char),
    /// One or more characters, of the kind that the letter after `%` names.
    Run(char),
}

impl Piece {
    fn takes(self, c: char, bound: Bound) -> bool {
        match self {
            Self::Sign(sign) => sign == c,
            Self::Run('d') => c.is_ascii_digit(),
            Self::Run('p') => c.is_ascii_digit() || c.is_ascii_lowercase(),
            Self::Run('c') => c.is_ascii_uppercase() || c == '_',
            Self::Run('q') if ":.-".contains(c) => true,
            Self::Run(_) if "_▁".contains(c) => true,
            Self::Run(_) => {
                is_letter_or_digit(c) && (bound == Bound::Possible || !is_opener(c, Bound::Possible))
            }
        }
    }
}

/// The shapes from `first` up to `end`, which all start with the `matched` pieces that have been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    first: usize,
    end: usize,
    matched: usize,
}

/// A sorted list of shapes.
#[derive(Clone, Debug)]
pub(super) struct Shapes {
    list: Vec<Vec<Piece>>,
    is_built_in: bool,
}

impl Shapes {
    /// From the notation of [`promised`](super::promised).
    pub(super) fn with_runs(templates: &[String]) -> Self {
        let pieces = |template: &String| {
            let mut chars = template.chars();
            let next = || match chars.next()? {
                '%' => chars.next().map(Piece::Run),
                sign => Some(Piece::Sign(sign)),
            };
            std::iter::from_fn(next).collect()
        };
        Self::sorted(templates.iter().map(pieces), true)
    }

    /// From tokens that stand for themselves. Normalisation reorders marks, so only the first of each run counts.
    pub(super) fn exact(tokens: &[String]) -> Self {
        let pieces = |token: &String| {
            let decomposed: String = token.chars().map(|c| decompositions(c).swap_remove(0)).collect();
            let mut signs = Vec::from_iter(decomposed.chars());
            signs.dedup_by(|next, kept| is_mark(*next) && is_mark(*kept));
            signs.into_iter().map(Piece::Sign).collect()
        };
        Self::sorted(tokens.iter().map(pieces), false)
    }

    fn sorted(shapes: impl Iterator<Item = Vec<Piece>>, is_built_in: bool) -> Self {
        Self { list: BTreeSet::from_iter(shapes).into_iter().collect(), is_built_in }
    }

    /// Whether `text`, as it stands, starts with a token.
    pub(super) fn starts(&self, text: &str) -> bool {
        let mut matches = vec![self.all()];
        for c in text.chars() {
            matches = self.read(&matches, c, Bound::Certain);
            if matches.is_empty() || matches.iter().any(|&found| self.is_whole(found)) {
                break;
            }
        }
        matches.iter().any(|&found| self.is_whole(found))
    }

    /// Whether a token can start in `c`.
    pub(super) fn could_start_in(&self, c: char) -> bool {
        let starts = |part| !self.read(&[self.all()], part, Bound::Certain).is_empty();
        decompositions(c).concat().chars().any(starts)
    }

    /// Whether cleaning could bring out a token that starts in the first character, or that is hard to rule out.
    /// If `goes_on`, text that is not known follows.
    pub(super) fn could_start(&self, text: &str, goes_on: bool) -> bool {
        self.could_start_among(self, text, goes_on)
    }

    /// The same where the tokens of `others` can be rivals.
    pub(super) fn could_start_among(&self, others: &Self, text: &str, goes_on: bool) -> bool {
        let first = text.chars().next().filter(|&c| self.could_start_in(c));
        first.is_some_and(|first| self.search(others, first, text, goes_on).unwrap_or(true))
    }

    fn search(&self, others: &Self, first: char, text: &str, goes_on: bool) -> Result<bool, Tangled> {
        let (mut pending, mut rivals) = (BTreeSet::new(), Rivals::default());
        for reading in decompositions(first) {
            for at in offsets(&reading) {
                let matches = self.read_all(self.all(), &reading[at..]);
                pending.extend(matches.into_iter().map(|found| (first.len_utf8(), found)));
            }
        }
        while let Some((at, found)) = pending.pop_first() {
            if self.is_whole(found) || at >= UNDECIDED_AFTER || (goes_on && at == text.len()) {
                return Ok(true);
            }
            rivals.pass(text, at, self.is_built_in)?;
            if text[at..].starts_with(|c| is_droppable(c) && others.could_start_in(c)) {
                rivals.pass_other(at)?;
            }
            for (length, reading) in spellings::by_host(&text[at..])? {
                pending.extend(self.read_all(found, &reading).into_iter().map(|next| (at + length, next)));
            }
        }
        Ok(false)
    }

    /// A token may end inside `reading`, and what is droppable in it may go.
    fn read_all(&self, start: Match, reading: &str) -> Vec<Match> {
        reading.chars().fold(vec![start], |matches, c| {
            let stays = |found: &Match| self.is_whole(*found) || (found.matched > 0 && is_droppable(c));
            let next = self.read(&matches, c, Bound::Possible);
            matches.into_iter().filter(stays).chain(next).collect()
        })
    }

    fn read(&self, matches: &[Match], c: char, bound: Bound) -> Vec<Match> {
        let pieces = [Piece::Sign(c)].into_iter().chain("dpwqc".chars().map(Piece::Run));
        let mut next = Vec::new();
        for piece in pieces.filter(|piece| piece.takes(c, bound)) {
            for &found @ Match { first, end, matched } in matches {
                let shapes = &self.list[first..end];
                let before = shapes.partition_point(|shape| shape.get(matched) < Some(&piece));
                let through = shapes.partition_point(|shape| shape.get(matched) <= Some(&piece));
                if before < through {
                    next.push(Match { first: first + before, end: first + through, matched: matched + 1 });
                }
                if matches!(piece, Piece::Run(_)) && matched > 0 && shapes[0][matched - 1] == piece {
                    next.push(found);
                }
            }
        }
        next
    }

    fn all(&self) -> Match {
        Match { first: 0, end: self.list.len(), matched: 0 }
    }

    fn is_whole(&self, found: Match) -> bool {
        found.matched > 0 && self.list[found.first].len() == found.matched
    }
}
