//! The plain ways to do what the library does quickly. They are public only so that it can be fuzzed against them.

use crate::grammar::name::Name;
use crate::grammar::plain;
pub use crate::grammar::plain::GaveUp;

/// The length of the shortest marker of the tag `name` at the start of `text`, by the grammar's rules and
/// without their automaton.
///
/// # Errors
///
/// If the text has too many readings to try them all.
pub fn marker(name: &str, text: &str) -> Result<Option<usize>, GaveUp> {
    plain::marker(&Name::new(name).ok_or(GaveUp)?, text)
}

/// The same for a built-in token.
///
/// # Errors
///
/// As [`marker`].
pub fn token(text: &str) -> Result<Option<usize>, GaveUp> {
    plain::token(text)
}
