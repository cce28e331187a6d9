//! What both stages need to read a stream: the text that is held back, and a way to skip plain text.

/// Up to this size, held text is read again for each chunk.
const SHORT: usize = 256;

/// The end of the stream so far, on which only more text can decide.
#[derive(Debug, Default)]
pub(super) struct Held {
    text: String,
    /// Long text is read again only when it has grown by a quarter, so that small chunks take linear time.
    retry_at: usize,
}

impl Held {
    /// Gives `read` the held text and `chunk`, and holds on to all after the length that it returns.
    pub fn feed(&mut self, chunk: &str, is_last: bool, read: impl FnOnce(&str) -> usize) {
        if self.text.is_empty() {
            self.text.push_str(&chunk[read(chunk)..]);
        } else {
            self.text.push_str(chunk);
            if self.text.len() < self.retry_at && !is_last {
                return;
            }
            self.text.drain(..read(&self.text));
        }
        let len = self.text.len();
        self.retry_at = if len > SHORT { len + len / 4 } else { 0 };
    }
}

/// The next place from `from` on whose two bytes are a start, or the end. A last byte is asked about with no second.
///
/// `is_start` should not branch, so that the compiler can test a block at once.
pub(super) fn find_start(bytes: &[u8], from: usize, is_start: impl Fn(u8, Option<u8>) -> bool) -> usize {
    const BLOCK: usize = 16;
    let mut at = from;
    while let Some(block) = bytes[at..].first_chunk::<{ BLOCK + 1 }>() {
        let mut marks = [0; BLOCK];
        for index in 0..BLOCK {
            marks[index] = 0u8.wrapping_sub(is_start(block[index], Some(block[index + 1])).into());
        }
        match u128::from_le_bytes(marks) {
            0 => at += BLOCK,
            marks => return at + marks.trailing_zeros() as usize / 8,
        }
    }
    (at..bytes.len()).find(|&at| is_start(bytes[at], bytes.get(at + 1).copied())).unwrap_or(bytes.len())
}
