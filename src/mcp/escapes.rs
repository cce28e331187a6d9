//! Remembers which escapes the model has been shown, and undoes those in what it writes back.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use crate::scan::{Rewrite, escapes};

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
        for (span, _) in escapes(shown) {
            if self.spellings.len() < MAX_SPELLINGS {
                self.spellings.insert(self.hasher.hash_one(&shown[span]));
            }
        }
    }

    /// `None` when `written` holds no escape that was handed out.
    pub fn restore(&self, written: &str) -> Option<String> {
        let mut restored = Rewrite::new(written);
        for (span, escape) in escapes(written) {
            if self.spellings.contains(&self.hasher.hash_one(&written[span.clone()])) {
                escape.decode_into(restored.replace(span));
            }
        }
        restored.finish()
    }
}
