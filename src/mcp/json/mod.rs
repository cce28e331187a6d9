//! A JSON tree that remembers how its numbers and strings were spelled.
//!
//! `serde_json::Value` rounds large numbers and refuses lone surrogates, so it cannot pass a message on.

mod read;
mod tree;

pub(super) use read::read;
pub(super) use tree::{Json, Text};
