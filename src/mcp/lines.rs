//! Cuts a byte stream into lines, keeping no more of one than the size limit.

use std::mem::take;

use super::skim::{Skimmed, Skimmer};

/// The size of the largest message that a [`Proxy`](super::Proxy) passes on, unless told otherwise: 64 MiB.
pub const DEFAULT_MAX_MESSAGE_BYTES: usize = 64 << 20;

pub(super) enum Line<'a> {
    Whole(&'a [u8]),
    TooLarge(Vec<Skimmed>),
}

#[derive(Debug, Default)]
pub(super) struct Lines {
    partial: Vec<u8>,
    /// Takes the place of `partial` once the line is over the limit.
    overflow: Option<Skimmer>,
}

impl Lines {
    /// Calls `each` with every line that `bytes` completes, except blank ones.
    pub fn feed(&mut self, mut bytes: &[u8], limit: usize, mut each: impl FnMut(Line<'_>)) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            let last_piece = &bytes[..end];
            bytes = &bytes[end + 1..];
            if self.partial.is_empty() && self.overflow.is_none() && end <= limit {
                whole(last_piece, &mut each);
                continue;
            }
            self.append(last_piece, limit);
            match self.overflow.take() {
                Some(skimmer) => each(Line::TooLarge(skimmer.finish())),
                None => whole(&take(&mut self.partial), &mut each),
            }
        }
        self.append(bytes, limit);
    }

    fn append(&mut self, bytes: &[u8], limit: usize) {
        if self.overflow.is_none() && self.partial.len() + bytes.len() <= limit {
            self.partial.extend_from_slice(bytes);
        } else {
            let skimmer = self.overflow.get_or_insert_default();
            skimmer.feed(&take(&mut self.partial));
            skimmer.feed(bytes);
        }
    }
}

fn whole(line: &[u8], each: &mut impl FnMut(Line<'_>)) {
    let line = trimmed(line);
    if !line.is_empty() {
        each(Line::Whole(line));
    }
}

/// Without a byte-order mark and the white space around it.
pub(super) fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii()
}
