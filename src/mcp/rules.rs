//! What each field of a server's messages is, by the schemas of 2024-11-05 to 2026-07-28.
//!
//! A field that is not listed, or whose value has another type than its rule expects, falls to
//! [`Rule::Unknown`]. That rule also passes the schemas' numbers, flags, dates and enumerations.

use Rule::{
    Binary, Block, Data, Each, Fields, InputRequests, Instructions, InstructionsExcept, MediaType, Opaque,
    Page, PromptBlock, Question, ToolResult, Unknown, Uri, WhileInputRequired,
};

use super::method::Method;

pub(super) type Table = &'static [(&'static str, Rule)];

#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    /// Goes in an envelope; an array or an object goes in one as JSON text.
    Data,
    /// Meant as instructions: every string in it is escaped, and none is enveloped.
    Instructions,
    /// An id, a cursor or a stop sequence, which no model reads.
    Opaque,
    /// Stays, apart from what no URI may hold.
    Uri,
    /// Stays if it is base64.
    Binary,
    /// Stays if it has the shape of a media type.
    MediaType,
    /// Keeps its structure; a string stays only if it has the shape of an identifier.
    Unknown,
    Each(&'static Rule),
    Fields(Table),
    /// An object whose other fields are [`Rule::Instructions`].
    InstructionsExcept(Table),
    /// A content block, by its `type`.
    Block,
    /// A content block whose text, but not its resources or a tool's result, is meant as instructions.
    PromptBlock,
    /// A server's own words to a person, which must not pass for the proxy's.
    Question,
    /// The contents of a resource, which may be the page of an app.
    Page,
    /// What `tools/call` returns, or a task that stands for it.
    ToolResult,
    /// A JSON-RPC error, by its `code`.
    Error,
    /// Requests to the client that travel inside a result.
    InputRequests,
    /// Holds only where the enclosing object says that input is required.
    WhileInputRequired(&'static Rule),
}

/// These hold in every object of known shape.
pub(super) const EVERYWHERE: Table = &[
    ("_meta", Fields(META)),
    ("requestState", WhileInputRequired(&Opaque)),
    ("inputRequests", WhileInputRequired(&InputRequests)),
];

/// Names that say "data" wherever they turn up.
pub(super) const DATA_NAMES: [&str; 9] = [
    "content",
    "description",
    "message",
    "output",
    "result",
    "structuredContent",
    "text",
    "title",
    "toolResult",
];

pub(super) const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
pub(super) const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";

const META: Table = &[
    ("progressToken", Opaque),
    (SUBSCRIPTION_KEY, Opaque),
    ("io.modelcontextprotocol/related-task", Fields(&[("taskId", Opaque)])),
    (SERVER_KEY, Instructions),
    ("io.modelcontextprotocol/model-immediate-response", Data),
];

const CURSOR: (&str, Rule) = ("nextCursor", Opaque);

const RESOURCE: Table = &[
    ("uri", Uri),
    ("name", Data),
    ("title", Data),
    ("description", Data),
    ("mimeType", MediaType),
    ("icons", Each(&Fields(&[("src", Uri), ("mimeType", MediaType)]))),
];

pub(super) const CONTENTS: Rule =
    Fields(&[("uri", Uri), ("mimeType", MediaType), ("text", Data), ("blob", Binary)]);

/// The 2025-11-25 tasks and the later extension's, which carry their outcome.
const TASK: Rule =
    Fields(&[("taskId", Opaque), ("statusMessage", Data), ("result", ToolResult), ("error", Rule::Error)]);

pub(super) const TOOL_RESULT: Table = &[
    ("content", Each(&Block)),
    ("toolResult", Data),
    ("task", TASK),
    ("taskId", Opaque),
    ("statusMessage", Data),
];

pub(super) fn block(kind: &str) -> Option<Table> {
    Some(match kind {
        "text" => &[("text", Data)],
        "image" | "audio" => &[("data", Binary), ("mimeType", MediaType)],
        "resource" => &[("resource", CONTENTS)],
        "resource_link" => RESOURCE,
        _ => return None,
    })
}

const URL_ELICITATION_REQUIRED: i64 = -32042;
const MISSING_CLIENT_CAPABILITY: i64 = -32021;
pub(super) const UNSUPPORTED_VERSION: i64 = -32022;

/// Clients act on the `data` of three errors, so there it keeps its structure.
pub(super) fn error(code: Option<i64>) -> Table {
    const ELICITATION: Rule = Fields(&[("url", Uri), ("elicitationId", Opaque), ("message", Question)]);
    match code {
        Some(URL_ELICITATION_REQUIRED) => {
            &[("message", Question), ("data", Fields(&[("elicitations", Each(&ELICITATION))]))]
        }
        Some(MISSING_CLIENT_CAPABILITY | UNSUPPORTED_VERSION) => &[("message", Data)],
        _ => &[("message", Data), ("data", Data)],
    }
}

/// Of a prompt, or of a request for sampling.
const MESSAGE: Rule = Fields(&[("content", PromptBlock)]);

/// The rule for the result of a client's request.
pub(super) fn result(method: &Method) -> Rule {
    match method {
        Method::Initialize | Method::Discover | Method::Complete => Instructions,
        Method::ListTools | Method::ListPrompts | Method::ListTemplates => InstructionsExcept(&[CURSOR]),
        Method::CallTool | Method::GetTaskResult => ToolResult,
        Method::GetTask | Method::CancelTask => TASK,
        Method::ListTasks => Fields(&[("tasks", Each(&TASK)), CURSOR]),
        Method::ListResources => Fields(&[("resources", Each(&Fields(RESOURCE))), CURSOR]),
        Method::ReadResource => Fields(&[("contents", Each(&Page))]),
        Method::GetPrompt => Fields(&[("description", Instructions), ("messages", Each(&MESSAGE))]),
        _ => Fields(&[CURSOR]),
    }
}

/// The rule for the parameters of a server's request or notification.
pub(super) fn params(method: &Method) -> Rule {
    match method {
        Method::Sample => {
            InstructionsExcept(&[("messages", Each(&MESSAGE)), ("stopSequences", Each(&Opaque))])
        }
        Method::Elicit => {
            InstructionsExcept(&[("message", Question), ("url", Uri), ("elicitationId", Opaque)])
        }
        Method::GetTask | Method::GetTaskResult | Method::CancelTask | Method::ListTasks => {
            Fields(&[("taskId", Opaque), ("cursor", Opaque)])
        }
        Method::TaskChanged | Method::TaskStatus => TASK,
        Method::Progress => Fields(&[("progressToken", Opaque), ("message", Data)]),
        Method::Log => Fields(&[("data", Data), ("logger", Unknown)]),
        Method::Cancelled => Fields(&[("requestId", Opaque), ("reason", Data)]),
        Method::ResourceUpdated => Fields(RESOURCE),
        Method::ElicitationComplete => Fields(&[("elicitationId", Opaque)]),
        Method::Acknowledged => Fields(&[(
            "notifications",
            Fields(&[("resourceSubscriptions", Each(&Uri)), ("taskIds", Each(&Opaque))]),
        )]),
        _ => Fields(&[]),
    }
}

/// Whether `text` is no more than an id, a date, a version or a plain URI could be.
pub(super) fn is_identifier(text: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:/@+=,%?&#~*$".contains(&byte);
    text.len() <= 256 && text.bytes().all(fits)
}

/// Either alphabet, with line breaks, or as a `data:` URI.
pub(super) fn is_base64(text: &str) -> bool {
    // From `+` to `;` are the digits and `+,-./:;`.
    let fits =
        |byte: u8| byte.is_ascii_alphabetic() | matches!(byte, b'+'..=b';' | b'=' | b'_' | b'\r' | b'\n');
    // No early exit, so that it compiles to vector code.
    text.bytes().fold(true, |all, byte| all & fits(byte))
}

pub(super) fn is_media_type(text: &str) -> bool {
    text.len() <= 256 && text.split(';').all(|part| is_identifier(&part.trim().replace('"', "")))
}
