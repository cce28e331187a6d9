//! The tool gate: a policy, and the runs that it governs.

mod builder;
mod denial;
mod file;
mod policy;
mod run;
mod tool_set;
mod write_shaped;

pub use builder::{PolicyBuilder, PolicyError};
pub use denial::{Denial, DenialReason};
pub use policy::{Policy, Tool};
pub use run::{Guarded, HISTORY_LIMIT, Run, SourcedFinding};
pub use write_shaped::is_write_shaped;
