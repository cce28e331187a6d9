use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use super::Position;
use super::primitive::Parsed;
use crate::unicode::Visible;

/// Characters shown on each side of the place in [`ParseError::render`].
const EXCERPT: usize = 32;

/// Where a text departs from the format, and what was expected there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: expected {expected}")]
pub struct ParseError {
    position: Position,
    expected: Cow<'static, str>,
}

impl ParseError {
    /// An error `left` bytes before the end of `text`.
    #[cold]
    pub(crate) fn new(text: &str, left: usize, expected: impl Into<Cow<'static, str>>) -> Self {
        Self { position: Position::of(text, text.len() - left), expected: expected.into() }
    }

    /// Turns nom's answer on the end of `text` into ours. `rule` stands in for a miss without a name.
    #[inline]
    pub(crate) fn finish<'a, T>(
        text: &str,
        rule: &'static str,
        result: Parsed<'a, T>,
    ) -> Result<(T, &'a str), Self> {
        match result {
            Ok((rest, node)) => Ok((node, rest)),
            Err(nom::Err::Incomplete(_)) => Err(Self::new(text, 0, format!("the rest of {rule}"))),
            Err(nom::Err::Error(miss) | nom::Err::Failure(miss)) => {
                let expected = if miss.expected.is_empty() { rule } else { miss.expected };
                Err(Self::new(text, miss.left, expected))
            }
        }
    }

    /// The line, from 1.
    #[must_use]
    pub fn line(&self) -> usize {
        self.position.line
    }

    /// The column in characters, from 1.
    #[must_use]
    pub fn column(&self) -> usize {
        self.position.column
    }

    /// The offset in bytes, from 0.
    #[must_use]
    pub fn offset(&self) -> usize {
        self.position.offset
    }

    /// What should have stood there.
    #[must_use]
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// The message, then a short excerpt of `text` with a caret under the place. Safe for a terminal.
    #[must_use]
    pub fn render(&self, text: &str) -> String {
        let (before, after) = text.split_at(text.floor_char_boundary(self.offset()));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.split_inclusive('\n').next().unwrap_or_default();
        let start = before.char_indices().nth_back(EXCERPT - 1).map_or(0, |(at, _)| at);
        let end = after.char_indices().nth(EXCERPT).map_or(after.len(), |(at, _)| at);
        let ellipsis = |cut| if cut { "…" } else { "" };
        let before = format!("{}{}", ellipsis(start > 0), Visible(&before[start..]));
        let after = format!("{}{}", Visible(&after[..end]), ellipsis(end < after.len()));
        format!("{self}\n  {before}{after}\n  {}^", " ".repeat(before.width()))
    }
}
