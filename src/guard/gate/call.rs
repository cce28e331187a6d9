//! What a front knows about a tool call, apart from its arguments.

use serde_json::Value;

use super::write_shaped::is_delete_shaped;

/// A tool's name and read-only mark. A plain name converts into one that is not marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tool<'a> {
    /// The name that the model calls.
    pub name: &'a str,
    /// Whether its provider says that it changes nothing, as MCP's `readOnlyHint` does.
    pub marked_read_only: bool,
}

impl<'a, Name: AsRef<str> + ?Sized> From<&'a Name> for Tool<'a> {
    fn from(name: &'a Name) -> Self {
        Self { name: name.as_ref(), marked_read_only: false }
    }
}

/// A call of a tool. A plain name or a [`Tool`] converts into one.
///
/// ```
/// let schema = serde_json::json!({ "properties": { "url": { "type": "string" } } });
/// let call = xpia::guard::Call::new("fetch").read_only(true).schema(&schema).id("call_7");
/// assert!(xpia::guard::Policy::read_only().lists(call));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Call<'a> {
    pub(crate) tool: &'a str,
    pub(crate) is_read_only: bool,
    pub(crate) is_destructive: bool,
    pub(crate) schema: Option<&'a Value>,
    pub(crate) id: Option<&'a str>,
    pub(crate) server: Option<&'a str>,
    /// The arguments as the tool gets them, where the front keeps a spelling of its own.
    pub(crate) printed_arguments: Option<&'a str>,
    /// The model was shown no envelopes, so tags and escapes in the arguments are the data's own.
    pub(crate) is_verbatim: bool,
    /// The same call was allowed, and its tool has interrupted it to ask for input.
    pub(crate) is_continuation: bool,
    /// It is a request about resources, named after its method. It is a read, whatever the policy says of tools.
    pub(crate) is_for_resources: bool,
}

impl<'a> Call<'a> {
    /// A call of the tool with this name.
    pub fn new(tool: &'a str) -> Self {
        Self {
            tool,
            is_read_only: false,
            is_destructive: false,
            schema: None,
            id: None,
            server: None,
            printed_arguments: None,
            is_verbatim: false,
            is_continuation: false,
            is_for_resources: false,
        }
    }

    /// Whether the tool's provider says that it changes nothing.
    pub fn read_only(self, is_read_only: bool) -> Self {
        Self { is_read_only, ..self }
    }

    /// Whether the tool's provider says that it destroys things.
    pub fn destructive(self, is_destructive: bool) -> Self {
        Self { is_destructive, ..self }
    }

    /// The JSON Schema of the tool's arguments. It tells the gate their roles, and is not checked.
    pub fn schema(self, schema: impl Into<Option<&'a Value>>) -> Self {
        Self { schema: schema.into(), ..self }
    }

    /// The caller's id for the call. It goes in the audit log, and pairs the call with its result.
    pub fn id(self, id: impl Into<Option<&'a str>>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Whose tool it is. It goes in the audit log, and a yes for one server's tool is none for another's.
    pub fn server(self, server: impl Into<Option<&'a str>>) -> Self {
        Self { server: server.into(), ..self }
    }

    /// By its provider's word, or by its name.
    pub(super) fn destroys(self) -> bool {
        self.is_destructive || is_delete_shaped(self.tool)
    }
}

impl<'a, Named: Into<Tool<'a>>> From<Named> for Call<'a> {
    fn from(tool: Named) -> Self {
        let tool = tool.into();
        Self::new(tool.name).read_only(tool.marked_read_only)
    }
}
