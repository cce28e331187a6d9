//! One function for each fuzz target. It takes any bytes, and panics if the library breaks a law.

mod angle;
mod bracket;
mod grammar;
mod json;
mod reading;
mod stream;

pub use angle::{attributes, body, fences, size_limit};
pub use bracket::bracket_form;
pub use grammar::{grammar_text, grammar_tree};
pub use json::json;
pub use reading::{any_input, side_by_side};
pub use stream::{fast_path, streaming};
