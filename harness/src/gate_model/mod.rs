//! A slow and obvious model of the tool gate, written from `docs/gate.md`. It uses nothing of the library.
//!
//! It parses nothing. Each [value](words) and [name](names) that a case can use is labelled with what it
//! means, so a mistake in one of the gate's parsers cannot be repeated here.

pub mod bounds;
pub mod call;
pub mod names;
pub mod policy;
pub mod roles;
pub mod run;
pub mod texts;
pub mod words;
