use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::policy::Terms;
use super::tool_set::{ToolSet, is_glob};
use super::{Policy, Tool};
use crate::Fence;
use crate::guard::Rule;
use crate::guard::quote::quoted;
use crate::guard::schema::{Schema, unknown_keyword};

/// A policy that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyError {
    pub(super) message: String,
    pub(super) line: Option<usize>,
}

impl PolicyError {
    /// The line of the TOML text, counted from 1, if the fault is there.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "invalid policy, line {line}: {}", self.message),
            None => write!(f, "invalid policy: {}", self.message),
        }
    }
}

impl std::error::Error for PolicyError {}

/// Collects the terms of a [`Policy`].
///
/// Tools are given by exact name, or by a glob with `*` and `?`. Letter case counts.
#[derive(Clone, Debug)]
#[must_use]
pub struct PolicyBuilder {
    terms: Terms,
    /// Tools whose arguments are bound by exact name, and the line where that was said.
    bound_names: Vec<(String, Option<usize>)>,
    first_error: Option<PolicyError>,
    /// The line that is being read, while the terms come from a file.
    pub(super) line: Option<usize>,
}

impl PolicyBuilder {
    pub(super) fn new(goal: String) -> Self {
        Self {
            terms: Terms { goal, ..Terms::default() },
            bound_names: Vec::new(),
            first_error: None,
            line: None,
        }
    }

    /// Allows tools.
    pub fn allow(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.allowed)
    }

    /// Allows tools until the run has read untrusted content, and denies them from then on, even if
    /// something else allows them.
    pub fn allow_until_untrusted(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.allowed_until_untrusted)
    }

    /// Also allows any [`Tool`] that is marked read-only and whose name is not write-shaped.
    pub fn allow_read_only(mut self, allow: bool) -> Self {
        self.terms.allow_read_only = allow;
        self
    }

    /// Lets the results of tools pass unscreened and unwrapped. It does not allow the tools.
    pub fn trust(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.trusted)
    }

    /// Tells a proxy to leave the structured results of tools typed. They still count as untrusted.
    pub fn typed_results(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.typed_results)
    }

    /// Allows only the calls of a tool whose arguments match a JSON Schema. It does not allow the tool.
    ///
    /// Every schema that is bound to a tool must hold. Fields that the schema does not mention are
    /// free, unless it sets `additionalProperties` to `false`.
    pub fn bind_arguments(mut self, tool: impl AsRef<str>, mut schema: Value) -> Self {
        let (tool, mut tools) = (tool.as_ref(), ToolSet::default());
        let compiled = tools.insert(tool).and_then(|()| match unknown_keyword(&mut schema) {
            Some(key) => Err(format!("unknown key {} in the schema for {}", quoted(&key), quoted(tool))),
            None => {
                Schema::new(&schema).map_err(|error| format!("the arguments of {}: {error}", quoted(tool)))
            }
        });
        match compiled {
            Ok(schema) => self.terms.bounds.push((tools, schema)),
            Err(message) => self.fail(message),
        }
        if !is_glob(tool) {
            self.bound_names.push((tool.into(), self.line));
        }
        self
    }

    /// Says after each envelope that it carries no authority.
    pub fn notice(mut self, notice: bool) -> Self {
        self.terms.notice = notice;
        self
    }

    /// Replaces the spans that the screen warns about, before wrapping.
    pub fn redact(mut self, redact: bool) -> Self {
        self.terms.redact = redact;
        self
    }

    /// Adds a rule to the screen.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.terms.screen = self.terms.screen.with_rule(rule);
        self
    }

    /// Wraps results in this fence instead of the standard one.
    pub fn fence(mut self, fence: Fence) -> Self {
        self.terms.fence = Some(fence);
        self
    }

    /// Fixes the policy.
    ///
    /// # Errors
    ///
    /// When a glob or a schema is not valid, or arguments are bound for a tool that nothing allows:
    /// such a name is usually misspelt, which would leave the real tool unbound.
    pub fn build(self) -> Result<Policy, PolicyError> {
        if let Some(error) = self.first_error {
            return Err(error);
        }
        let policy = Policy(Arc::new(self.terms));
        match self.bound_names.iter().find(|(name, _)| !policy.lists(Tool { name, marked_read_only: true })) {
            Some((name, line)) => {
                let message =
                    format!("arguments are bound for {}, but that tool is not allowed", quoted(name));
                Err(PolicyError { message, line: *line })
            }
            None => Ok(policy),
        }
    }

    fn add(
        mut self,
        tools: impl IntoIterator<Item: AsRef<str>>,
        set: fn(&mut Terms) -> &mut ToolSet,
    ) -> Self {
        if let Err(message) =
            tools.into_iter().try_for_each(|tool| set(&mut self.terms).insert(tool.as_ref()))
        {
            self.fail(message);
        }
        self
    }

    pub(super) fn fail(&mut self, message: String) {
        self.first_error.get_or_insert(PolicyError { message, line: self.line });
    }

    /// Ends the reading of a file.
    pub(super) fn checked(mut self) -> Result<Self, PolicyError> {
        self.line = None;
        self.first_error.take().map_or(Ok(self), Err)
    }
}
