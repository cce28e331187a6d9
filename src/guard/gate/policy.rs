use std::sync::Arc;

use serde_json::{Map, Value};

use super::tool_set::ToolSet;
use super::{DenialReason, PolicyBuilder, PolicyError, Run, is_write_shaped};
use crate::Fence;
use crate::guard::Screen;
use crate::guard::schema::Schema;

/// What a run may do. It cannot be changed once it is built; clones are cheap.
///
/// ```
/// let policy = xpia::guard::Policy::from_toml(r#"
///     goal = "Answer support tickets"
///     allow = ["read_*"]
/// "#)?;
/// assert!(policy.lists("read_ticket"));
/// assert!(!policy.lists("send_email"));
/// # Ok::<(), xpia::guard::PolicyError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Policy(pub(super) Arc<Terms>);

#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    pub goal: String,
    pub allowed: ToolSet,
    pub allowed_until_untrusted: ToolSet,
    pub allow_read_only: bool,
    pub trusted: ToolSet,
    pub typed_results: ToolSet,
    pub bounds: Vec<(ToolSet, Schema)>,
    pub notice: bool,
    pub redact: bool,
    pub screen: Screen,
    pub fence: Option<Fence>,
}

/// A tool as the gate sees it. A plain name converts into one that is not marked.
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

impl Policy {
    /// Starts a policy that allows nothing and trusts nothing. The goal describes it to people.
    pub fn builder(goal: impl Into<String>) -> PolicyBuilder {
        PolicyBuilder::new(goal.into())
    }

    /// Reads a policy from TOML. An unknown key is an error with its line.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        PolicyBuilder::from_toml(text)?.build()
    }

    /// Allows only the tools that are marked read-only and whose names are not write-shaped.
    pub fn read_only() -> Self {
        Self(Arc::new(Terms { allow_read_only: true, ..Terms::default() }))
    }

    /// Starts a run, which has read nothing yet.
    pub fn start(&self) -> Run {
        Run::new(self.clone())
    }

    /// What the run is for.
    pub fn goal(&self) -> &str {
        &self.0.goal
    }

    /// The fence that untrusted results are wrapped in.
    pub fn fence(&self) -> &Fence {
        self.0.fence.as_ref().unwrap_or_else(|| Fence::standard())
    }

    /// The screen that untrusted results go through.
    pub fn screen(&self) -> &Screen {
        &self.0.screen
    }

    /// Whether any call of the tool could be allowed, so that it is worth showing to the model.
    pub fn lists<'a>(&self, tool: impl Into<Tool<'a>>) -> bool {
        self.admit(tool.into(), false).is_ok()
    }

    /// Whether the tool's results pass unscreened and unwrapped.
    pub fn trusts(&self, tool: &str) -> bool {
        self.0.trusted.contains(tool)
    }

    /// Whether a proxy leaves the tool's structured results typed.
    pub fn keeps_typed_results(&self, tool: &str) -> bool {
        self.0.typed_results.contains(tool)
    }

    /// Whether any schema applies to the tool's arguments. If none does, the gate does not read them.
    pub fn binds_arguments(&self, tool: &str) -> bool {
        self.0.bounds.iter().any(|(tools, _)| tools.contains(tool))
    }

    /// Whether [`Tool::marked_read_only`] makes any difference.
    pub fn allows_read_only(&self) -> bool {
        self.0.allow_read_only
    }

    pub(super) fn admit(&self, tool: Tool<'_>, has_read_untrusted: bool) -> Result<(), DenialReason> {
        let terms = &*self.0;
        if terms.allowed_until_untrusted.contains(tool.name) {
            if has_read_untrusted { Err(DenialReason::AfterUntrustedContent) } else { Ok(()) }
        } else if terms.allowed.contains(tool.name) {
            Ok(())
        } else if !terms.allow_read_only {
            Err(DenialReason::NotAllowed)
        } else if !tool.marked_read_only {
            Err(DenialReason::NotMarkedReadOnly)
        } else if is_write_shaped(tool.name) {
            Err(DenialReason::WriteShaped)
        } else {
            Ok(())
        }
    }

    pub(super) fn check_arguments(&self, tool: &str, arguments: &Value) -> Result<(), DenialReason> {
        let mut schemas = self.0.bounds.iter().filter(|(tools, _)| tools.contains(tool));
        let checked = schemas.try_for_each(|(_, schema)| match arguments {
            Value::Object(_) => schema.check(arguments),
            Value::Null => schema.check(&Map::new().into()),
            // `properties` and `required` say nothing about other types, so these would slip through.
            _ => Err("they are not a JSON object".into()),
        });
        checked.map_err(DenialReason::Arguments)
    }
}
