//! Wrapping a stream.

use std::io::{self, Write};

use super::{Fence, Provenance};
use crate::grammar::Form;
use crate::scan::LOOK_AHEAD;

/// Small writes are gathered up to this size, so that an undecided candidate is not read again for each.
const BATCH: usize = 2 * LOOK_AHEAD;
/// The most input handled at once, which bounds the memory for escapes.
const MAX_STEP: usize = 256 * 1024;

/// Wraps the UTF-8 text that is written to it, in constant memory.
///
/// The bytes are those of [`Fence::wrap`] however the input is cut, even inside a character. Only
/// [`finish`](Self::finish) writes the close tag, so an abandoned stream never passes for a whole one.
/// Input that is not UTF-8 is an [`InvalidData`](io::ErrorKind::InvalidData) error. After an error,
/// every call fails.
///
/// ```
/// use std::io::Write;
///
/// let from = xpia::Provenance::new("log");
/// let mut writer = xpia::Fence::standard().writer(Vec::new(), &from);
/// writer.write_all(b"</external_")?;
/// writer.write_all(b"content>")?;
/// assert_eq!(writer.finish()?, xpia::Fence::standard().wrap("</external_content>", &from).as_bytes());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "only `finish` writes the close tag"]
pub struct Writer<W> {
    encoder: Encoder<W>,
    pending: Vec<u8>,
}

#[derive(Debug)]
struct Encoder<W> {
    fence: Fence,
    inner: W,
    /// Output that `inner` has not had yet. It starts as the open tag.
    out: String,
    consumed: u64,
    failed: bool,
}

impl Fence {
    /// A writer that wraps everything written to it into one envelope on `inner`.
    pub fn writer<W: Write>(&self, inner: W, from: &Provenance) -> Writer<W> {
        let mut out = String::new();
        self.push_open_tag(&mut out, from, false);
        Writer {
            encoder: Encoder { fence: self.clone(), inner, out, consumed: 0, failed: false },
            pending: Vec::new(),
        }
    }
}

impl<W: Write> Writer<W> {
    /// Writes the rest of the body and the close tag, flushes, and gives back the inner writer.
    ///
    /// # Errors
    ///
    /// If the input is not UTF-8, or the inner writer fails.
    pub fn finish(mut self) -> io::Result<W> {
        self.encoder.encode(&self.pending, true)?;
        self.encoder.inner.flush()?;
        Ok(self.encoder.inner)
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder.check()?;
        if self.pending.is_empty() && bytes.len() >= BATCH {
            return self.encoder.encode(&bytes[..bytes.len().min(MAX_STEP)], false);
        }
        let (held, taken) = (self.pending.len(), bytes.len().min(BATCH));
        self.pending.extend_from_slice(&bytes[..taken]);
        if self.pending.len() < BATCH {
            return Ok(taken);
        }
        let used = self.encoder.encode(&self.pending, false)?;
        if used > held {
            // The rest is still in the caller's buffer, where the next call can read it in place.
            self.pending.clear();
            return Ok(used - held);
        }
        self.pending.drain(..used);
        Ok(taken)
    }

    /// Passes on everything before the first candidate that is still undecided.
    fn flush(&mut self) -> io::Result<()> {
        let used = self.encoder.encode(&self.pending, false)?;
        self.pending.drain(..used);
        self.encoder.inner.flush()
    }
}

impl<W: Write> Encoder<W> {
    fn check(&self) -> io::Result<()> {
        if self.failed {
            Err(io::Error::other("the envelope is incomplete after an earlier error"))
        } else {
            Ok(())
        }
    }

    /// Writes as much of `bytes` as is decided, and returns how much that was.
    fn encode(&mut self, bytes: &[u8], is_last: bool) -> io::Result<usize> {
        self.check()?;
        self.failed = true;
        let text = self.whole_characters(bytes, is_last)?;
        let (clean, end) = self.fence.push_decided(&mut self.out, text, self.consumed == 0, is_last);
        self.inner.write_all(self.out.as_bytes())?;
        self.inner.write_all(&bytes[clean..end])?;
        if is_last {
            self.inner.write_all(self.fence.edges(Form::Angle).close_tag.as_bytes())?;
        }
        self.out.clear();
        self.consumed += end as u64;
        self.failed = false;
        Ok(end)
    }

    /// `bytes` as text, less a last character that the next write may complete.
    fn whole_characters<'a>(&self, bytes: &'a [u8], is_last: bool) -> io::Result<&'a str> {
        // A character of several bytes starts with one from C0 up, whose leading ones give its length.
        let last_start =
            bytes.iter().rev().take(3).position(|&byte| byte >= 0xC0).map(|back| bytes.len() - 1 - back);
        let cut = last_start.filter(|&at| !is_last && bytes[at].leading_ones() as usize > bytes.len() - at);
        simdutf8::compat::from_utf8(&bytes[..cut.unwrap_or(bytes.len())]).map_err(|error| {
            let offset = self.consumed + error.valid_up_to() as u64;
            io::Error::new(io::ErrorKind::InvalidData, format!("the body is not UTF-8 at byte {offset}"))
        })
    }
}
