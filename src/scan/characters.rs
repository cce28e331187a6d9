//! A sieve for a plain set of characters.

use super::Sieve;
use crate::grammar::progress::{Incremental, Verdict};

struct Characters(Vec<char>);

impl Incremental for Characters {
    type Progress = ();

    fn firsts(&self) -> Vec<char> {
        self.0.clone()
    }

    fn first(&self, c: char) -> Verdict<()> {
        if self.0.contains(&c) { Verdict::Ask } else { Verdict::Miss }
    }

    fn next(&self, (): &(), _: char) -> Verdict<()> {
        Verdict::Ask
    }
}

impl Sieve {
    /// Passes each of `characters`, and may pass others that start with the same byte.
    pub fn of_characters(characters: Vec<char>) -> Self {
        Self::new(Characters(characters))
    }
}
