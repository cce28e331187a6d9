//! The rules under `[vouch]`, and the shapes of the values that they are about.

pub(in crate::guard) mod address;
pub(super) mod links;
#[cfg(feature = "mcp")]
pub(super) mod locality;
pub(super) mod path;
pub(super) mod results;
mod rule;

pub use rule::Vouch;
pub(super) use rule::VouchRule;
pub(in crate::guard) use rule::host_pattern;
