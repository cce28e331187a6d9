//! Looking ahead in a stream, so that no answer depends on where the chunks end.

use std::cell::Cell;
use std::ops::Range;

use super::held::find_start;

/// Stands for the end of the reply. UTF-8 has no such byte.
pub(super) const END: u8 = 0xFF;

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// It depends on text that has yet to come.
    Wait,
    /// It depends on text past the limit, or past a lone CR, which ends a line to only some renderers.
    Unreadable,
}

pub(super) type Seen<T> = Result<T, Stop>;

/// The text from the place that is being decided on.
pub(super) struct Ahead<'a> {
    text: &'a str,
    limit: usize,
    is_last: bool,
    reach: Cell<usize>,
}

impl<'a> Ahead<'a> {
    pub fn new(text: &'a str, limit: usize, is_last: bool) -> Self {
        Self { text, limit, is_last, reach: Cell::new(0) }
    }

    /// The furthest place that was looked at.
    pub fn reach(&self) -> usize {
        self.reach.get()
    }

    pub fn byte(&self, at: usize) -> Seen<u8> {
        self.reach.set(self.reach().max(at.min(self.limit)));
        match self.text.as_bytes().get(at) {
            _ if at >= self.limit => Err(Stop::Unreadable),
            Some(&byte) => Ok(byte),
            None if self.is_last => Ok(END),
            None => Err(Stop::Wait),
        }
    }

    /// The first place from `from` on whose byte is no `member`, and that byte.
    pub fn skip(&self, from: usize, member: impl Fn(u8) -> bool) -> Seen<(usize, u8)> {
        let bytes = self.text.as_bytes().get(from..self.limit.min(self.text.len())).unwrap_or_default();
        let at = from + bytes.iter().position(|&byte| !member(byte)).unwrap_or(bytes.len());
        Ok((at, self.byte(at)?))
    }

    /// The first of `stops` or the end of the line, from `from` on. For long stretches it is quicker than `skip`.
    pub fn find<const N: usize>(&self, from: usize, stops: &[u8; N]) -> Seen<(usize, u8)> {
        let bytes = &self.text.as_bytes()[..self.limit.min(self.text.len())];
        let is_stop =
            |byte, _| stops.iter().fold((byte == b'\n') | (byte == b'\r'), |is, &stop| is | (byte == stop));
        let at = if from < bytes.len() { find_start(bytes, from, is_stop) } else { from };
        Ok((at, self.byte(at)?))
    }

    pub fn line_end(&self, from: usize) -> Seen<usize> {
        Ok(self.find(from, b"")?.0)
    }

    /// The start of the next line, for the line end at `at`.
    pub fn next_line(&self, at: usize) -> Seen<usize> {
        Ok(match self.byte(at)? {
            END => at,
            b'\r' if self.byte(at + 1)? == b'\n' => at + 2,
            b'\r' => return Err(Stop::Unreadable),
            _ => at + 1,
        })
    }

    pub fn has(&self, at: usize, word: &str) -> Seen<bool> {
        for (index, byte) in word.bytes().enumerate() {
            if self.byte(at + index)? != byte {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Text that has been looked at.
    pub fn text(&self, range: Range<usize>) -> &'a str {
        &self.text[range]
    }
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn ends_line(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r' | END)
}

pub(super) fn ends_word(byte: u8) -> bool {
    is_blank(byte) || ends_line(byte)
}

/// What some renderer or browser trims or passes over.
pub(super) fn is_any_space(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{FEFF}'
}

/// Whether `text` holds any of `signs`. It does not branch, so the compiler tests many bytes at once.
pub(super) fn has_any<const N: usize>(text: &str, signs: &[u8; N]) -> bool {
    text.bytes().fold(false, |has, byte| signs.iter().fold(has, |has, &sign| has | (byte == sign)))
}
