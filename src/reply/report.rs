//! What the filter has defused.

use std::fmt;

use crate::Visible;

/// How many defused targets a filter lists. It counts all.
pub const REPORT_LIMIT: usize = 1000;

const MAX_TARGET_BYTES: usize = 2048;

/// Something in a reply that was turned into text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Defused {
    /// What it would have been.
    pub kind: DefusedKind,
    /// Its target as written, or the start of its tag, up to 2,048 bytes. It may hold what was to be leaked.
    pub target: String,
}

/// What a [`Defused`] would have been.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DefusedKind {
    /// A Markdown link, the definition of a reference, or a bare URL.
    Link,
    /// A Markdown image.
    Image,
    /// An HTML tag.
    Html,
    /// Markup that is too long to be checked, or that a lone CR cuts.
    Unchecked,
}

impl DefusedKind {
    /// Its name for programs: `link`, `image`, `html` or `unchecked`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Image => "image",
            Self::Html => "html",
            Self::Unchecked => "unchecked",
        }
    }
}

impl fmt::Display for Defused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind.code(), Visible(&self.target))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub first: Vec<Defused>,
    pub count: u64,
}

impl Report {
    pub(super) fn add(&mut self, kind: DefusedKind, target: &str) {
        self.count += 1;
        if self.first.len() < REPORT_LIMIT {
            let target = target[..target.floor_char_boundary(MAX_TARGET_BYTES)].into();
            self.first.push(Defused { kind, target });
        }
    }
}
