//! The fast path. It only skips text where no rule can match; the grammar decides the rest.
//!
//! A [`Sieve`] is built from a rule, by asking it. Its `kernel` marks the places whose first bytes could start
//! the rule, its `table` turns down the marks that the rule has turned down before, and the [`Scanner`] runs the
//! rule at those that are left.

mod byte_set;
mod characters;
mod decoder;
mod filters;
mod kernel;
mod marks;
mod rewrite;
mod scanner;
mod sieve;
mod table;
mod tally;

pub(crate) use byte_set::Buckets;
pub(crate) use decoder::{body_items, escapes};
pub(crate) use rewrite::{Rewrite, char_at};
pub(crate) use scanner::{Following, Scanner, Waiting, decide};
pub use scanner::{Hazard, LOOK_AHEAD};
pub(crate) use sieve::Sieve;
#[cfg(feature = "guard")]
pub(crate) use {byte_set::repeated, marks::take_lowest};
