//! One function for each fuzz target. It takes any bytes, and panics if the library breaks a law.

#[cfg(feature = "agent")]
mod action;
mod angle;
mod bracket;
mod dense;
#[cfg(feature = "agent")]
mod gate;
mod grammar;
#[cfg(feature = "agent")]
mod guard;
mod json;
mod log;
mod plain;
#[cfg(feature = "agent")]
mod proxy;
mod reading;
#[cfg(feature = "agent")]
mod reply;
#[cfg(feature = "agent")]
mod screen;
mod stream;

#[cfg(feature = "agent")]
pub use action::action;
pub use angle::{attributes, body, fences, size_limit};
pub use bracket::bracket_form;
#[cfg(feature = "agent")]
pub use gate::gate;
pub use grammar::{grammar_text, grammar_tree};
#[cfg(feature = "agent")]
pub use guard::policy;
pub use json::json;
pub use log::log;
pub use plain::plain_grammar;
#[cfg(feature = "agent")]
pub use proxy::proxy;
pub use reading::{any_input, side_by_side};
#[cfg(feature = "agent")]
pub use reply::reply;
#[cfg(feature = "agent")]
pub use screen::screen;
pub use stream::{fast_path, streaming};
