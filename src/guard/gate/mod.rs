//! The tool gate: a policy, and the runs that it governs.
//!
//! A [`Run`] keeps one record of what was read and who vouched for what (`state`). The `verdict` on a call is a pure
//! function of the policy, that record and the call. `docs/gate.md` has the rules and their laws.

mod bounds;
mod builder;
mod call;
mod denial;
mod draft;
mod file;
mod guarded;
mod history;
mod names;
mod policy;
mod question;
mod remedy;
mod roles;
mod run;
mod state;
mod tool_set;
mod typos;
mod verdict;
pub(super) mod vouch;
mod write_back;
mod write_shaped;

pub use builder::PolicyBuilder;
pub use call::{Call, Tool};
pub use denial::{Denial, DenialReason};
pub use guarded::Guarded;
pub use history::{HISTORY_LIMIT, SourcedFinding};
#[cfg(feature = "mcp")]
pub(crate) use names::{is_misspelling, is_plain_name};
pub use policy::{Permission, Policy, PolicyError};
pub use question::{Doubt, Question, Unvouched};
#[cfg(feature = "mcp")]
pub(crate) use remedy::Remedy;
pub use run::Run;
#[cfg(feature = "mcp")]
pub(crate) use run::tool_source;
pub use state::RunError;
pub use vouch::Vouch;
#[cfg(feature = "mcp")]
pub(crate) use vouch::locality::{is_local, own_start};
pub use write_shaped::is_write_shaped;
