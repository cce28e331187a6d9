//! Why a call did not run, for a program and for the model.

use std::fmt;
use std::sync::Arc;

use super::history::shortened;
use super::question::{Doubt, Question};
use crate::Fence;
use crate::guard::quote::quoted;
use crate::transcript::own_words::{DENIAL_GOES_ON, DENIAL_STARTS, advice};

/// A tool call that the gate refused, for good or until a person approves it.
///
/// It displays as a sentence to give the model in place of the tool's result. The tool's name and
/// arguments come from the model, so there they are quoted, shortened and escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Denial {
    /// The name that was called, cut to 200 bytes. It is not escaped.
    pub tool: String,
    /// Why the call was refused.
    pub reason: DenialReason,
    sentence: Box<str>,
    pub(super) question: Option<Arc<Question>>,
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
    /// The arguments break the tool's schema, or cannot be judged. Holds the cause and the place.
    Arguments(String),
    /// The tool's schema has a bound that cannot be checked. Holds that bound.
    UncheckedBound(String),
    /// An argument holds a tag of an envelope, or a whole envelope.
    CopiedTag,
    /// An argument holds what redaction put in place of some text.
    CopiedPlaceholder,
    /// A person must approve the call. [`Denial::question`] has what to ask.
    NeedsApproval(Doubt),
    /// A person has said no.
    Refused,
    /// The session file cannot be read or written. [`Run::sync`](super::Run::sync) gives the cause.
    Session,
    /// The audit log cannot be written. [`Run::sync`](super::Run::sync) gives the cause.
    AuditLog,
    /// The policy has a name that is close to a real one, and so may not say what was meant.
    MisspeltPolicy,
    /// The server did not list the tool.
    NotListed,
    /// The request is no well-formed call.
    Malformed,
    /// The caller took the call back before it was judged.
    Cancelled,
    /// The call could not be passed to its server.
    Undeliverable,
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
            Self::UncheckedBound(_) => "unchecked_bound",
            Self::CopiedTag => "envelope_in_arguments",
            Self::CopiedPlaceholder => "placeholder_in_arguments",
            Self::NeedsApproval(doubt) => doubt.code(),
            Self::Refused => "refused",
            Self::Session => "session",
            Self::AuditLog => "audit_log",
            Self::MisspeltPolicy => "misspelt_policy",
            Self::NotListed => "not_listed",
            Self::Malformed => "malformed",
            Self::Cancelled => "cancelled",
            Self::Undeliverable => "undeliverable",
        }
    }

    /// What the model should do about it.
    fn advice(&self) -> &'static str {
        match self {
            Self::CopiedTag => advice::SEND_THE_BODY,
            Self::CopiedPlaceholder => advice::SPARE_THE_PASSAGE,
            Self::NeedsApproval(_) | Self::Refused => advice::TELL_THE_USER,
            _ => advice::GO_ON,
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
            Self::UncheckedBound(bound) => {
                return write!(f, "the policy bounds its arguments by {bound}, which cannot be checked");
            }
            Self::CopiedTag => "an argument holds an envelope, or one of its tags",
            Self::CopiedPlaceholder => "an argument holds the placeholder of a removed passage",
            Self::NeedsApproval(doubt) => {
                return write!(f, "it needs a person's approval, since {}", doubt.clause());
            }
            Self::Refused => "the person who was asked did not approve it",
            Self::Session => "the session file cannot be used",
            Self::AuditLog => "the audit log cannot be written",
            Self::MisspeltPolicy => "the policy has a misspelt name, which its owner must mend",
            Self::NotListed => "the server did not list this tool",
            Self::Malformed => "a call needs a name, and an object for its arguments",
            Self::Cancelled => "it was cancelled",
            Self::Undeliverable => "it could not be passed to the server",
        })
    }
}

impl Denial {
    pub(crate) fn new(tool: &str, mut reason: DenialReason, fence: &Fence) -> Self {
        let sentence =
            format!("{DENIAL_STARTS}{}{DENIAL_GOES_ON}{reason}. {}", quoted(tool), reason.advice());
        if let DenialReason::Arguments(text) | DenialReason::UncheckedBound(text) = &mut reason {
            *text = fence.escape(text).into();
        }
        Self { tool: shortened(tool), sentence: fence.escape(&sentence).into(), reason, question: None }
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn asking(tool: &str, question: Question, fence: &Fence) -> Self {
        let denial = Self::new(tool, DenialReason::NeedsApproval(question.doubt()), fence);
        Self { question: Some(question.into()), ..denial }
    }

    /// What to ask a person, if their yes would let the call run. The denials in a run's history have none.
    pub fn question(&self) -> Option<&Question> {
        self.question.as_deref()
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

impl std::error::Error for Denial {}
