//! The fast path. It only skips text where no rule can start; the grammar decides the rest.

pub(crate) mod byte_set;
mod decoder;
mod filters;
mod kernel;
mod rewrite;
mod scanner;
mod sieve;
mod table;

pub(crate) use decoder::{body_items, escapes};
pub(crate) use rewrite::{Rewrite, char_at};
pub use scanner::{Hazard, LOOK_AHEAD};
pub(crate) use scanner::{Scanner, Sequel, Waiting, decide};
pub(crate) use sieve::{Candidates, Sieve};
