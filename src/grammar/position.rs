use std::fmt;

use nom::Input;
use nom_locate::LocatedSpan;

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// In bytes, from 0.
    pub offset: usize,
    /// From 1. A line ends with LF or CRLF.
    pub line: usize,
    /// In characters, from 1. A byte-order mark at the start of the text takes no column.
    pub column: usize,
}

impl Position {
    pub(crate) const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// The place of byte `offset` of `text`, or of the character that holds it.
    #[must_use]
    pub fn of(text: &str, offset: usize) -> Self {
        Self::START.advance(text, offset)
    }

    /// Like [`of`](Self::of), counting on from this place, so that a walk through a text stays linear.
    #[must_use]
    pub fn advance(self, text: &str, offset: usize) -> Self {
        let offset = text.floor_char_boundary(offset);
        let Some(mut between) = text.get(self.offset..offset) else { return Self::of(text, offset) };
        if self.offset == 0 {
            between = between.strip_prefix('\u{FEFF}').unwrap_or(between);
        }
        let end = LocatedSpan::new(between).take_from(between.len());
        let lines = end.location_line() as usize - 1;
        let before = if lines == 0 { self.column.saturating_sub(1) } else { 0 };
        Self { offset, line: self.line + lines, column: before + end.get_utf8_column() }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
