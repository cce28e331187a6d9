//! The angle form: fences, wrapping and unwrapping.

mod code_points;
mod content;
mod fence;
mod hazards;
mod limit;
mod open_tag;
mod reserve;
mod restore;
mod tokenizer;
mod unwrap;
mod wrap;
mod writer;

pub use code_points::CodePointEncoder;
pub use content::{ExternalContent, Provenance};
pub use fence::Fence;
pub use limit::LimitError;
pub(crate) use limit::fit;
pub use reserve::FenceError;
pub(crate) use unwrap::read_open_tag;
pub use unwrap::unescape;
pub use writer::Writer;
