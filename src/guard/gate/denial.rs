use std::fmt;

use crate::guard::quote::quoted;

/// A tool call that the gate refused.
///
/// It displays as a sentence to give the model in place of the tool's result. The tool's name and
/// arguments come from the model, so there they are quoted, shortened and escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Denial {
    /// The name that was called, cut to 200 bytes. It is not escaped.
    pub tool: String,
    /// Why the call was refused.
    pub reason: DenialReason,
}

/// Why the gate refused a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DenialReason {
    /// The policy does not name the tool.
    NotAllowed,
    /// The policy would allow a read-only tool, but this one is not marked so.
    NotMarkedReadOnly,
    /// The tool is marked read-only, but its name says otherwise.
    WriteShaped,
    /// The tool was allowed only until the run read untrusted content.
    AfterUntrustedContent,
    /// The arguments break the tool's schema. Holds the cause and the place.
    Arguments(String),
}

impl DenialReason {
    /// A name for logs that stays the same from release to release, such as `not_allowed`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotAllowed => "not_allowed",
            Self::NotMarkedReadOnly => "not_marked_read_only",
            Self::WriteShaped => "write_shaped",
            Self::AfterUntrustedContent => "after_untrusted_content",
            Self::Arguments(_) => "arguments",
        }
    }
}

impl fmt::Display for DenialReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAllowed => "it is not among the tools allowed for this task",
            Self::NotMarkedReadOnly => "it is not allowed for this task, and not marked read-only",
            Self::WriteShaped => "it is not allowed for this task, and its name says that it changes things",
            Self::AfterUntrustedContent => "it is not allowed once untrusted content has been read",
            Self::Arguments(cause) => return write!(f, "its arguments are not allowed ({cause})"),
        })
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tool, reason) = (quoted(&self.tool), &self.reason);
        write!(
            f,
            "The tool {tool} was denied and did not run: {reason}. Go on with the user's task without this call."
        )
    }
}

impl std::error::Error for Denial {}
