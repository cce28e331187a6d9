//! The angle form: fences, wrapping and unwrapping.

mod code_points;
mod content;
mod fence;
mod limit;
mod reserve;
mod unwrap;
mod wrap;
mod writer;

pub use code_points::CodePointEncoder;
pub use content::{ExternalContent, Provenance};
pub use fence::Fence;
pub use limit::LimitError;
pub(crate) use limit::fit;
pub use reserve::FenceError;
pub use unwrap::unescape;
pub(crate) use unwrap::{Decoded, read_open_tag};
pub use writer::Writer;
