//! From a place in a text to its place in the file that the text was read from.

use std::ops::Range;

use crate::grammar::Position;
use crate::json::written_len;

/// How a text stands in its file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source<'a> {
    written: &'a str,
    start: Position,
    /// Then `written` has its quotes and escapes.
    is_json_string: bool,
}

impl<'a> Source<'a> {
    pub fn plain(written: &'a str, start: Position) -> Self {
        Self { written, start, is_json_string: false }
    }

    pub fn json_string(written: &'a str, start: Position) -> Self {
        Self { written, start, is_json_string: true }
    }

    pub fn cursor(self) -> Cursor<'a> {
        let quote = usize::from(self.is_json_string);
        self.resumed(
            0,
            Position { offset: self.start.offset + quote, column: self.start.column + quote, ..self.start },
        )
    }

    /// A cursor at byte `offset` of the text, which is known to stand at `position`.
    pub fn resumed(self, offset: usize, position: Position) -> Cursor<'a> {
        Cursor { source: self, offset, position }
    }
}

/// Moves only forwards, so that a walk through a text stays linear.
pub(super) struct Cursor<'a> {
    source: Source<'a>,
    offset: usize,
    position: Position,
}

impl Cursor<'_> {
    /// Moves to byte `offset` of the text.
    pub fn advance(&mut self, offset: usize) -> Position {
        let Source { written, start, .. } = self.source;
        let end = self.span_to(offset).end;
        let within = Position { offset: self.position.offset - start.offset, ..self.position };
        self.position = Position { offset: end, ..within.advance(written, end - start.offset) };
        self.offset = offset;
        self.position
    }

    /// The bytes of the file from here to byte `offset` of the text.
    pub fn span_to(&self, offset: usize) -> Range<usize> {
        let (Source { written, start, is_json_string }, here) = (self.source, self.position.offset);
        let len = offset - self.offset;
        here..here + if is_json_string { written_len(&written[here - start.offset..], len) } else { len }
    }
}
