//! The latest findings and denials of a run.

use std::collections::VecDeque;

use crate::guard::Finding;

/// How many findings, and how many denials, a run keeps. Older ones are counted and dropped.
pub const HISTORY_LIMIT: usize = 1000;

const MAX_NAME_BYTES: usize = 200;

/// A finding, and the content that it was found in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcedFinding {
    /// The content's source, such as `tool:read_ticket`, cut to 200 bytes.
    pub source: String,
    /// The rule and the span.
    pub finding: Finding,
}

pub(super) fn shortened(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
}

#[derive(Debug)]
pub(super) struct History<T> {
    pub latest: VecDeque<T>,
    pub total: u64,
}

impl<T> History<T> {
    pub fn new() -> Self {
        Self { latest: VecDeque::new(), total: 0 }
    }

    pub fn record<Event>(&mut self, events: &[Event], entry: impl Fn(&Event) -> T) {
        let kept = &events[events.len().saturating_sub(HISTORY_LIMIT)..];
        self.latest.drain(..(self.latest.len() + kept.len()).saturating_sub(HISTORY_LIMIT));
        self.latest.extend(kept.iter().map(entry));
        self.total += events.len() as u64;
    }
}
