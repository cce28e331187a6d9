//! The syntax tree of the format: a parser and an exact printer for each rule.
//!
//! `T::parse` reads one node from the start of a text and returns the rest. `Display` prints
//! exactly the text that was read, so the tree keeps spacing, case and attribute order.
//!
//! ```
//! use xpia::grammar::CloseTag;
//!
//! let (tag, rest) = CloseTag::parse("< / EXTERNAL_CONTENT >after")?;
//! assert_eq!((tag.name, rest), ("EXTERNAL_CONTENT", "after"));
//! assert_eq!(tag.to_string(), "< / EXTERNAL_CONTENT >");
//! # Ok::<(), xpia::ParseError>(())
//! ```
//!
//! A [`Marker`] or a [`Token`] can be disguised in endless ways. Its tree is a list of [`Written`]
//! characters, each with its [`Spelling`] and what it stands for.
//!
//! ```
//! use xpia::grammar::{Marker, Spelling};
//!
//! let (marker, rest) = Marker::parse("＜/&#101;xternal_content> after")?;
//! let e = &marker.parts()[1];
//! assert!(matches!(e.spelling, Spelling::Reference(_)));
//! assert_eq!((&*e.reading, rest), ("e", "> after"));
//! # Ok::<(), xpia::ParseError>(())
//! ```
//!
//! Printers do not escape. To put outside text into an envelope, use a [`Fence`](crate::Fence).

pub(crate) mod automaton;
pub(crate) mod bare_name;
mod command_word;
pub(crate) mod envelope;
mod error;
pub(crate) mod escape;
pub(crate) mod flag;
pub(crate) mod hazard;
mod hazard_progress;
pub(crate) mod marker;
pub(crate) mod name;
#[cfg(feature = "arbitrary")]
pub(crate) mod plain;
mod position;
pub(crate) mod primitive;
pub(crate) mod progress;
pub(crate) mod reference;
pub(crate) mod sequence;
pub(crate) mod shape;
pub(crate) mod spelling;
pub(crate) mod tag;
pub(crate) mod timestamp;
pub(crate) mod token;
pub(crate) mod trie;

pub use envelope::{BracketEnvelope, Envelope, Piece};
pub use error::ParseError;
pub use escape::{Escape, ValueEscape};
pub use flag::Flag;
pub use marker::{Marker, MarkerKind};
pub use position::Position;
pub use reference::{JsonEscape, Reference};
pub use sequence::Sequence;
pub use spelling::{Spelling, Written};
pub use tag::{Attribute, CloseTag, Form, OpenTag};
pub use timestamp::{Offset, Timestamp};
pub use token::Token;

/// The tag name that every fence escapes, and the only one that the decoder knows.
pub(crate) const DEFAULT_NAME: &str = "external_content";

/// The exact inverse of a rule's parser.
pub(crate) trait Print {
    fn print(&self, out: &mut String);

    fn printed(&self) -> String {
        let mut text = String::new();
        self.print(&mut text);
        text
    }
}

/// Gives a node its public `parse` and `Display`, which keep nom's types out of the API.
macro_rules! public_rule {
    ($node:ty, $expected:literal, $parser:expr) => {
        impl<'a> $node {
            #[doc = concat!("Reads ", $expected, " from the start of `text`, and returns it with the rest.")]
            ///
            /// # Errors
            ///
            /// Says where `text` departs from the rule.
            pub fn parse(text: &'a str) -> Result<(Self, &'a str), $crate::ParseError> {
                $crate::ParseError::finish(text, $expected, $parser(text))
            }
        }

        #[allow(clippy::extra_unused_lifetimes, reason = "not every node borrows")]
        impl<'a> std::fmt::Display for $node {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&$crate::grammar::Print::printed(self))
            }
        }
    };
}
use public_rule;
