//! What the proxy hands to its caller.

use std::fmt;

use super::advice;
use crate::Visible;
use crate::guard::{Question, RunError};

/// What to pass on. The proxy only appends; the caller empties it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    /// The session file cannot be used. Holds its path and the cause.
    SessionFailed(String),
    /// The policy has a name that is close to one of the server's, so calls are denied.
    Typo(String),
    /// A call needed a person, and the host could not ask one.
    Unasked {
        /// The name that the client gave.
        tool: String,
        /// The option or policy line that would let such a call run.
        advice: String,
    },
}

impl Notice {
    /// The option of `xpia proxy`, or the change to its policy, that would allow what was denied or hidden.
    ///
    /// `--allow` ends the default policy, so under that the advice also keeps the read-only tools.
    #[must_use]
    pub fn advice(&self, is_default_policy: bool) -> Option<String> {
        let keep_reads = if is_default_policy { " --allow-read-only" } else { "" };
        match self {
            Self::Hidden(_) => Some(format!(
                "to be asked about one, add: --ask TOOL; to allow it, add: --allow TOOL{keep_reads}"
            )),
            Self::Denied { tool, reason } => {
                advice::for_denial(tool, reason, keep_reads).map(|step| format!("to allow it, {step}"))
            }
            _ => None,
        }
    }

    pub(super) fn unasked(tool: &str, question: &Question) -> Self {
        Self::Unasked { tool: tool.into(), advice: advice::for_question(tool, question) }
    }
}

impl From<RunError> for Notice {
    fn from(fault: RunError) -> Self {
        match fault {
            RunError::Audit(cause) => Self::AuditFailed(cause),
            RunError::Session(cause) => Self::SessionFailed(cause),
            other => Self::SessionFailed(other.to_string()),
        }
    }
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
            Self::SessionFailed(cause) => {
                write!(f, "calls are denied, since the session file cannot be used: {}", Visible(cause))
            }
            Self::Typo(typo) => write!(f, "calls are denied until this is mended: {typo}"),
            Self::Unasked { tool, advice } => {
                write!(
                    f,
                    "denied a call to {}, since the host cannot ask for approval; to allow it, {advice}",
                    Visible(tool)
                )
            }
            Self::AuditFailed(cause) => {
                write!(f, "cannot write the audit log, so calls are denied: {}", Visible(cause))
            }
        }
    }
}
