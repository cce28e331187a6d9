//! What the proxy hands to its caller.

use std::fmt;

use crate::Visible;

/// What to pass on. The proxy only appends; the caller empties it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Whole lines for the client.
    pub to_client: String,
    /// Whole lines for the server.
    pub to_server: String,
    /// What the person who runs the proxy should know.
    pub notices: Vec<Notice>,
}

/// An event for the person who runs the proxy. It displays as one line that is safe at a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notice {
    /// A call did not reach the server.
    Denied {
        /// The name that the client gave.
        tool: String,
        /// The reason's code, as in the audit log.
        reason: &'static str,
    },
    /// These tools were left out of a list, because the policy would deny them.
    Hidden(Vec<String>),
    /// A message from the client was not passed on, for this cause.
    DroppedFromClient(String),
    /// A message from the server was not passed on, for this cause.
    DroppedFromServer(String),
    /// The audit log cannot be written, for this cause.
    AuditFailed(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMES: usize = 20;
        match self {
            Self::Denied { tool, reason } => {
                write!(f, "denied a call to {} ({reason})", Visible(tool))
            }
            Self::Hidden(tools) => {
                let names = tools[..tools.len().min(MOST_NAMES)].join(", ");
                write!(f, "left out of the tool list: {}", Visible(&names))?;
                match tools.len().saturating_sub(MOST_NAMES) {
                    0 => Ok(()),
                    more => write!(f, " and {more} more"),
                }
            }
            Self::DroppedFromClient(cause) => {
                write!(f, "dropped a message from the client: {cause}")
            }
            Self::DroppedFromServer(cause) => {
                write!(f, "dropped a message from the server: {cause}")
            }
            Self::AuditFailed(cause) => {
                write!(f, "cannot write the audit log, so calls are denied: {}", Visible(cause))
            }
        }
    }
}
