//! What the proxy says on standard error.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};

use xpia::mcp::Notice;

// Some hosts never read standard error, and writing to a full pipe would stall the proxy. So
// each notice is said once, and all of them together fit in a pipe.
const MOST_BYTES_ON_DROPS: usize = 8 << 10;
const MOST_BYTES_ON_OTHERS: usize = 40 << 10;

pub fn say(text: impl Display) {
    _ = io::stderr().write_all(format!("xpia proxy: {text}\n").as_bytes());
}

pub struct Notices {
    is_default_policy: bool,
    said: HashSet<Notice>,
    left_for_drops: usize,
    left_for_others: usize,
}

impl Notices {
    pub fn new(is_default_policy: bool) -> Self {
        Self {
            is_default_policy,
            said: HashSet::new(),
            left_for_drops: MOST_BYTES_ON_DROPS,
            left_for_others: MOST_BYTES_ON_OTHERS,
        }
    }

    pub fn report(&mut self, notice: Notice) {
        if self.said.contains(&notice) {
            return;
        }
        let text = match notice.advice(self.is_default_policy) {
            Some(advice) => format!("{notice}; {advice}"),
            None => notice.to_string(),
        };
        let left = match notice {
            Notice::DroppedFromClient(_) | Notice::DroppedFromServer(_) => &mut self.left_for_drops,
            _ => &mut self.left_for_others,
        };
        if *left > 0 {
            *left = left.saturating_sub(text.len());
            say(text + if *left == 0 { " (no more notices of this kind follow)" } else { "" });
            self.said.insert(notice);
        }
    }
}
