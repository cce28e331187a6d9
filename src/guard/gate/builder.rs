//! Putting a policy together, in code or from a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::bounds::Bound;
use super::call::Call;
use super::policy::{Policy, PolicyError, Terms};
use super::tool_set::{ToolSet, is_glob};
use super::vouch::{Vouch, VouchRule, host_pattern};
use crate::guard::Rule;
use crate::guard::quote::quoted;
use crate::{Fence, FenceError, Visible};

/// Several times the largest known.
const MAX_TOKENIZER_BYTES: u64 = 256 << 20;
/// How the names start under which a proxy puts requests about resources to the gate. No list has to allow them.
const METHODS_WITH_URIS: [&str; 3] = ["resources/", "subscriptions/", "completion/"];

impl Policy {
    /// Starts a policy that allows nothing and trusts nothing. The goal describes it to people.
    pub fn builder(goal: impl Into<String>) -> PolicyBuilder {
        let terms = Terms { goal: goal.into(), ..Terms::default() };
        let (tokens, tokenizers, directory) = Default::default();
        PolicyBuilder { terms, tokens, tokenizers, directory, first_error: None, line: None }
    }
}

/// Collects the terms of a [`Policy`].
///
/// Tools are given by exact name, or by a glob with `*` and `?`. Letter case counts.
#[derive(Clone, Debug)]
#[must_use]
pub struct PolicyBuilder {
    terms: Terms,
    /// Each with its line. They go into the fence last, since that may yet be replaced.
    tokens: Vec<(String, Option<usize>)>,
    tokenizers: Vec<(PathBuf, Option<usize>)>,
    directory: PathBuf,
    first_error: Option<PolicyError>,
    /// The line that is being read, while the terms come from a file.
    pub(super) line: Option<usize>,
}

impl PolicyBuilder {
    /// Allows tools.
    pub fn allow(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.allowed)
    }

    /// Allows tools until the run has read untrusted content, and denies them from then on, even if
    /// something else allows them.
    pub fn allow_until_untrusted(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.allowed_until_untrusted)
    }

    /// Allows tools. Once the run has read untrusted content, a call asks unless its destinations are vouched for.
    pub fn allow_vouched(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.allowed_vouched)
    }

    /// Allows tools, but each call only when a person approves it. This wins over the other lists.
    pub fn ask(self, tools: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(tools, |terms| &mut terms.asked)
    }

    /// Says what vouches for one argument of a tool or glob, however that tool is allowed.
    pub fn vouch(mut self, tool: impl AsRef<str>, argument: impl AsRef<str>, vouch: Vouch) -> Self {
        match VouchRule::new(tool.as_ref(), argument.as_ref(), &vouch, self.line) {
            Ok(rule) => self.terms.vouch_rules.push(rule),
            Err(fault) => {
                self.fail(format!("{} of {}: {fault}", quoted(argument.as_ref()), quoted(tool.as_ref())))
            }
        }
        self
    }

    /// Vouches for `http(s)` URLs on these hosts, in any argument of any tool.
    pub fn allow_hosts(mut self, hosts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        for host in hosts {
            match host_pattern(host.as_ref()) {
                Ok(pattern) => self.terms.allowed_hosts.push(pattern),
                Err(message) => self.fail(message),
            }
        }
        self
    }

    /// Tells [`Policy::check_tools`] that these names belong to other servers, and are no typos.
    pub fn elsewhere(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(names, |terms| &mut terms.elsewhere)
    }

    /// Also escapes these exact tokens, in results, denials and questions.
    pub fn reserve(mut self, tokens: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.tokens.extend(tokens.into_iter().map(|token| (token.as_ref().into(), self.line)));
        self
    }

    /// Also escapes the delimiters of a Hugging Face `tokenizer.json`, which [`build`](Self::build) reads.
    pub fn tokenizer(mut self, path: impl Into<PathBuf>) -> Self {
        self.tokenizers.push((path.into(), self.line));
        self
    }

    /// Where a tokenizer's relative path starts: the policy file's folder. The default is the current directory.
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = directory.into();
        self
    }

    /// Also allows any tool that is marked read-only and whose name is not write-shaped.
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
    pub fn bind_arguments(mut self, tool: impl AsRef<str>, schema: Value) -> Self {
        match Bound::new(tool.as_ref(), schema, self.line) {
            Ok(bound) => self.terms.bounds.push(bound),
            Err(message) => self.fail(message),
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
    /// When a glob, a schema, a rule or a token is not valid, or arguments are bound or vouched for a tool that
    /// nothing allows: such a name is usually misspelt, which would leave the real tool unguarded.
    pub fn build(mut self) -> Result<Policy, PolicyError> {
        if let Some(error) = self.first_error {
            return Err(error);
        }
        self.terms.fence = self.reserving_fence()?;
        self.terms.screen = self.terms.screen.with_fence(self.terms.fence.clone().unwrap_or_default());
        let policy = Policy(Arc::new(self.terms));
        let bound = policy.0.bounds.iter().map(|bound| (&bound.tools, "bound"));
        for (tools, verb) in bound.chain(policy.0.vouch_rules.iter().map(|rule| (&rule.tools, "vouched"))) {
            let is_unlisted =
                |(name, _): &(&str, _)| !is_glob(name) && !policy.lists(Call::new(name).read_only(true));
            let is_tool = |(name, _): &(&str, _)| {
                verb == "bound" || !METHODS_WITH_URIS.iter().any(|start| name.starts_with(start))
            };
            if let Some((name, line)) = tools.patterns().filter(is_tool).find(is_unlisted) {
                let message =
                    format!("arguments are {verb} for {}, but that tool is not allowed", quoted(name));
                return Err(PolicyError { message, line });
            }
        }
        Ok(policy)
    }

    fn reserving_fence(&self) -> Result<Option<Fence>, PolicyError> {
        let mut fence = self.terms.fence.clone();
        if !self.tokens.is_empty() {
            let reserved =
                fence.unwrap_or_default().reserve_tokens(self.tokens.iter().map(|(token, _)| token));
            fence = Some(reserved.map_err(|error| {
                let refused = if let FenceError::Token { token, .. } = &error { Some(token) } else { None };
                let entry = self.tokens.iter().find(|(token, _)| Some(token) == refused);
                PolicyError { message: error.to_string(), line: entry.and_then(|(_, line)| *line) }
            })?);
        }
        for (path, line) in &self.tokenizers {
            let path = self.directory.join(path);
            let fault = |cause: String| PolicyError {
                message: format!("{}: {cause}", Visible(&path.to_string_lossy())),
                line: *line,
            };
            let json = read_tokenizer(&path).map_err(|error| fault(error.to_string()))?;
            fence = Some(
                fence
                    .unwrap_or_default()
                    .reserve_tokenizer(&json)
                    .map_err(|error| fault(error.to_string()))?,
            );
        }
        Ok(fence)
    }

    fn add(
        mut self,
        tools: impl IntoIterator<Item: AsRef<str>>,
        set: fn(&mut Terms) -> &mut ToolSet,
    ) -> Self {
        if let Err(message) =
            tools.into_iter().try_for_each(|tool| set(&mut self.terms).insert(tool.as_ref(), self.line))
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

fn read_tokenizer(path: &Path) -> io::Result<String> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_TOKENIZER_BYTES {
        return Err(io::Error::other(format!("not a file of at most {} MiB", MAX_TOKENIZER_BYTES >> 20)));
    }
    io::read_to_string(File::open(path)?.take(MAX_TOKENIZER_BYTES))
}
