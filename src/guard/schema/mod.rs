//! JSON Schema, for the gate's arguments and for typed actions.

mod closed;
mod dialect;
mod effort;
mod explain;
mod formats;
mod graph;
mod ignored;
mod keywords;
mod places;
mod reading;
mod remember;
mod validator;
mod view;

pub(super) use closed::ClosedSchema;
pub(super) use ignored::{Author, unknown_keyword};
pub(super) use keywords::field_names;
pub(super) use reading::{Checked, Schema};
pub use validator::SchemaError;
pub(super) use view::{Reach, View};
