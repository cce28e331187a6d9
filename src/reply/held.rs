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

/// The pairs of bytes with which something can start. Each of up to eight classes has a bit.
pub(super) struct Starts {
    first: [u8; 256],
    second: [u8; 256],
}

impl Starts {
    /// Each class is the first bytes, and the second bytes that go with them. No second bytes means any.
    pub const fn new(classes: &[(&[u8], &[u8])]) -> Self {
        let (mut starts, mut class) = (Self { first: [0; 256], second: [0; 256] }, 0);
        while class < classes.len() {
            let ((firsts, seconds), mut at) = (classes[class], 0);
            while at < 256 {
                if at < firsts.len() {
                    starts.first[firsts[at] as usize] |= 1 << class;
                }
                if seconds.is_empty() {
                    starts.second[at] |= 1 << class;
                } else if at < seconds.len() {
                    starts.second[seconds[at] as usize] |= 1 << class;
                }
                at += 1;
            }
            class += 1;
        }
        starts
    }

    /// The next start from `from` on, or the end. A last byte counts if any second byte would make it one.
    pub fn find(&self, text: &str, from: usize) -> usize {
        let bytes = &text.as_bytes()[from..];
        let is_start =
            |pair: &[u8]| self.first[usize::from(pair[0])] & self.second[usize::from(pair[1])] != 0;
        let ends_with_first = || bytes.last().is_some_and(|&last| self.first[usize::from(last)] != 0);
        from + bytes
            .windows(2)
            .position(is_start)
            .unwrap_or_else(|| bytes.len() - usize::from(ends_with_first()))
    }
}
