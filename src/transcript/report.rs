//! What `inspect` finds.

use std::fmt;
use std::ops::Range;

use crate::grammar::{Form, Position};
use crate::hidden::{Kind, Payload, payloads};
use crate::{ExternalContent, Reason};

/// The envelopes of a prompt or log, and what is wrong with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transcript<'a> {
    /// The outermost whole envelopes, in order.
    pub envelopes: Vec<FoundEnvelope<'a>>,
    /// In order. None means that every marker is a tag of one of the envelopes.
    pub problems: Vec<Problem<'a>>,
}

/// A whole envelope in a transcript.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundEnvelope<'a> {
    /// The tag name.
    pub name: String,
    /// Its brackets.
    pub form: Form,
    /// Where the open tag starts.
    pub position: Position,
    /// Its bytes, with both tags.
    pub span: Range<usize>,
    /// Its provenance and its decoded body.
    pub content: ExternalContent<'a>,
    /// What was escaped in its body, in order.
    pub escapes: Vec<FoundEscape>,
    /// Where it starts in the inspected text. In a log, that is not `span.start`.
    pub(super) offset: usize,
}

impl FoundEnvelope<'_> {
    /// The hidden text in its body, with spans in the decoded body. Tag characters in the angle form are among
    /// the escapes, and in the bracket form among the problems.
    pub fn hidden(&self) -> impl Iterator<Item = Payload> {
        payloads(&self.content.body).filter(|payload| payload.kind != Kind::TagCharacters)
    }
}

/// An escape in a body, or a run of escaped tag characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundEscape {
    /// Where it stands in the transcript.
    pub position: Position,
    /// None if the inspecting fence would not have escaped it, as with a token that only the writer reserved.
    pub reason: Option<Reason>,
    /// The bytes of the decoded body that caused it.
    pub span: Range<usize>,
}

/// Something that a text made of our envelopes and trusted text would not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// What it is.
    pub kind: ProblemKind,
    /// Where it starts.
    pub position: Position,
    /// Its bytes. In a JSON string, they spell `text` with escapes.
    pub span: Range<usize>,
    /// The tag, marker, token, hidden text, tool result or broken record.
    pub text: &'a str,
    /// What hidden text says, if it decodes.
    pub decoded: Option<String>,
}

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// An open tag without its close tag: the envelope was cut, or a forged open tag nested in it took that.
    UnclosedEnvelope,
    /// A marker outside all envelopes.
    StrayMarker,
    /// A marker inside an envelope.
    NestedMarker,
    /// A control token inside an envelope. Outside, they belong to the chat template.
    ControlToken,
    /// Unicode tag characters, which a person cannot see.
    HiddenTagCharacters,
    /// Text that is [hidden](crate::hidden) in another way, outside all envelopes.
    HiddenText,
    /// In a log, text that a tool gave the model with no envelope.
    UnwrappedToolResult,
    /// In a log, a record that is cut, invalid, or nested over 256 deep. Only its start is inspected.
    UnreadableRecord,
}

impl ProblemKind {
    /// Its name for programs, which stays the same from release to release, such as `stray_marker`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::UnclosedEnvelope => "unclosed_envelope",
            Self::StrayMarker => "stray_marker",
            Self::NestedMarker => "nested_marker",
            Self::ControlToken => "control_token",
            Self::HiddenTagCharacters => "hidden_tag_characters",
            Self::HiddenText => "hidden_text",
            Self::UnwrappedToolResult => "unwrapped_tool_result",
            Self::UnreadableRecord => "unreadable_record",
        }
    }
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code().replace('_', " "))
    }
}
