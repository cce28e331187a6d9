//! What a server says about one of its tools.

use serde_json::Value;

use super::json::Json;
use crate::guard::Call;

/// A tool in a server's list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedTool {
    /// The server's text, not escaped.
    pub name: String,
    /// Its `readOnlyHint` is true.
    pub is_read_only: bool,
    /// Its `destructiveHint` is true.
    pub is_destructive: bool,
    /// Its `inputSchema`.
    pub schema: Value,
    /// It belongs to an MCP App, whose page gets its structured results.
    pub has_app: bool,
}

impl ListedTool {
    pub(super) fn read(tool: &Json<'_>) -> Option<Self> {
        let (hints, meta) = (tool.at("annotations"), tool.at("_meta"));
        Some(Self {
            name: tool.get_str("name")?.into(),
            is_read_only: hints.has("readOnlyHint", "true"),
            is_destructive: hints.has("destructiveHint", "true"),
            schema: tool.at("inputSchema").to_value().unwrap_or_default(),
            has_app: meta.at("ui").is_object() || meta.get_str("ui/resourceUri").is_some(),
        })
    }

    pub(super) fn on_page(page: &Json<'_>) -> impl Iterator<Item = Self> {
        page.at("tools").items().iter().filter_map(Self::read)
    }

    /// `call`, with what this says about its tool.
    pub(super) fn describe<'a>(&'a self, call: Call<'a>) -> Call<'a> {
        call.read_only(self.is_read_only).destructive(self.is_destructive).schema(&self.schema)
    }
}

impl<'a> From<&'a ListedTool> for Call<'a> {
    fn from(tool: &'a ListedTool) -> Self {
        tool.describe(Self::new(&tool.name))
    }
}
