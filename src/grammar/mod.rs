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
//! Printers do not escape. To put outside text into an envelope, use a [`Fence`](crate::Fence).

pub(crate) mod envelope;
mod error;
pub(crate) mod escape;
pub(crate) mod hazard;
pub(crate) mod marker;
mod position;
pub(crate) mod primitive;
pub(crate) mod reading;
pub(crate) mod reference;
pub(crate) mod tag;
pub(crate) mod timestamp;
pub(crate) mod token;

pub use envelope::{BracketEnvelope, Envelope, Piece};
pub use error::ParseError;
pub use escape::{Escape, ValueEscape};
pub use marker::{Marker, MarkerKind};
pub use position::Position;
pub use tag::{Attribute, CloseTag, Form, OpenTag};
pub use timestamp::{Offset, Timestamp};

/// The tag name that every fence escapes, and the only one that the decoder knows.
pub(crate) const DEFAULT_NAME: &str = "external_content";

/// The exact inverse of a rule's parser.
pub(crate) trait Print {
    fn print(&self, out: &mut String);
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
                let mut text = String::new();
                $crate::grammar::Print::print(self, &mut text);
                f.write_str(&text)
            }
        }
    };
}
use public_rule;
