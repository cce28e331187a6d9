//! Remembers which escapes the model has been shown, and undoes those in what it writes back.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use crate::grammar::Escape;
use crate::unescape;

/// A close tag has endless spellings, so a hostile server could otherwise fill the memory.
const MAX_SPELLINGS: usize = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct HandedOut {
    /// Hashes, since one spelling may be kilobytes long.
    spellings: HashSet<u64>,
    hasher: RandomState,
}

impl HandedOut {
    pub fn note(&mut self, shown: &str) {
        for (_, escape) in escapes(shown) {
            if self.spellings.len() < MAX_SPELLINGS {
                self.spellings.insert(self.hasher.hash_one(escape));
            }
        }
    }

    /// `None` when `written` holds no escape that was handed out.
    pub fn restore(&self, written: &str) -> Option<String> {
        let mut restored = String::new();
        let mut copied = 0;
        for (at, escape) in escapes(written) {
            if self.spellings.contains(&self.hasher.hash_one(escape)) {
                restored.push_str(&written[copied..at]);
                restored.push_str(&unescape(escape));
                copied = at + escape.len();
            }
        }
        (copied > 0).then(|| restored + &written[copied..])
    }
}

/// Each escape with its offset. They cannot overlap: a second `&` in one is its `&gt;`.
fn escapes(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr::memchr_iter(b'&', text.as_bytes()).filter_map(|at| {
        let candidate = &text[at..];
        if !candidate.starts_with("&#X0") && !candidate.starts_with("&lt;") {
            return None;
        }
        let (_, rest) = Escape::parse(candidate).ok()?;
        Some((at, &candidate[..candidate.len() - rest.len()]))
    })
}
