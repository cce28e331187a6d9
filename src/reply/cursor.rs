//! A place among the markers at the start of a line, in bytes and in columns.

use super::ahead::{Ahead, Seen, is_blank};

/// The first character after the markers read so far.
#[derive(Default)]
pub(super) struct Cursor {
    pub at: usize,
    pub byte: u8,
    pub column: usize,
    /// The column at which the innermost container's content starts.
    pub margin: usize,
}

impl Cursor {
    /// Passes a marker of `len` bytes, and the blanks after it.
    pub fn pass(&mut self, ahead: &Ahead, len: usize) -> Seen<()> {
        let from = self.at + len;
        (self.at, self.byte) = ahead.skip(from, is_blank)?;
        let next = |column: usize, byte| if byte == b'\t' { column / 4 * 4 + 4 } else { column + 1 };
        self.column = ahead.text(from..self.at).bytes().fold(self.column + len, next);
        Ok(())
    }

    /// Passes a `>`. False if a tab follows, whose width renderers differ on.
    pub fn pass_quote(&mut self, ahead: &Ahead) -> Seen<bool> {
        let (from, column) = (self.at, self.column + 1);
        self.pass(ahead, 1)?;
        self.margin = self.column.min(column + 1);
        Ok(!ahead.text(from..self.at).contains('\t'))
    }

    pub fn indent(&self) -> usize {
        self.column.saturating_sub(self.margin)
    }
}
