//! A sieve for a plain set of characters.

use super::Sieve;
use crate::grammar::progress::{Incremental, Outlook};

struct Characters(Vec<char>);

impl Incremental for Characters {
    type Progress = ();

    fn firsts(&self) -> Vec<char> {
        self.0.clone()
    }

    fn first(&self, c: char) -> Outlook<()> {
        if self.0.contains(&c) { Outlook::Ask } else { Outlook::Never }
    }

    fn next(&self, (): &(), _: char) -> Outlook<()> {
        Outlook::Ask
    }
}

impl Sieve {
    /// Passes each of `characters`, and may pass others that start with the same byte.
    pub fn of_characters(characters: Vec<char>) -> Self {
        Self::new(Characters(characters))
    }
}
