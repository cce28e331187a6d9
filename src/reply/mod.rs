//! The reply filter: a model's reply, made fit to show to a person.
//!
//! [`Tidier`] takes out what is ours. That can join text into a link, so [`Defuser`] reads what is left, and nothing
//! changes the text after it. Who vouches for a target is the [`Voucher`]'s business.

mod ahead;
mod bare;
mod blocks;
mod code_guess;
mod cursor;
mod defuse;
mod held;
mod html;
mod html_block;
mod inline;
mod link;
mod markers;
mod report;
mod target;
mod tidy;

pub(crate) use defuse::Defuser;
pub use report::{Defused, DefusedKind, REPORT_LIMIT};
pub(crate) use target::{Use, Voucher};
pub(crate) use tidy::{NOTICE, Tidier, WARNING};
