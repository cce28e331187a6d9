//! A policy, and on what terms it lets each tool run.

use std::fmt;
use std::sync::Arc;

use super::bounds::Bound;
use super::call::Call;
use super::denial::DenialReason;
use super::tool_set::ToolSet;
use super::vouch::VouchRule;
use super::vouch::address::HostPattern;
use super::write_shaped::is_write_shaped;
use crate::Fence;
use crate::guard::Screen;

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
    pub asked: ToolSet,
    pub allowed_until_untrusted: ToolSet,
    pub allowed_vouched: ToolSet,
    pub allowed: ToolSet,
    pub allow_read_only: bool,
    pub allowed_hosts: Vec<HostPattern>,
    pub vouch_rules: Vec<VouchRule>,
    pub bounds: Vec<Bound>,
    pub trusted: ToolSet,
    pub typed_results: ToolSet,
    pub elsewhere: ToolSet,
    pub notice: bool,
    pub redact: bool,
    pub screen: Screen,
    pub fence: Option<Fence>,
}

/// On what terms a policy lets a tool run. Its bounds, and the arguments that `[vouch]` names, count under each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// Each call needs a person.
    Ask,
    /// Only until untrusted content has been read.
    UntilUntrusted,
    /// From then on, each destination must be vouched for.
    Vouched,
    /// From then on, URLs and places to save to must be vouched for.
    Read,
    /// Always.
    Allowed,
}

impl Permission {
    /// A name that stays the same from release to release.
    pub fn code(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::UntilUntrusted => "until_untrusted",
            Self::Vouched => "vouched",
            Self::Read => "read",
            Self::Allowed => "allowed",
        }
    }
}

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

impl Policy {
    /// Allows only the tools that are marked read-only and whose names are not write-shaped.
    pub fn read_only() -> Self {
        Self(Arc::new(Terms { allow_read_only: true, ..Terms::default() }))
    }

    /// What the run is for.
    pub fn goal(&self) -> &str {
        &self.0.goal
    }

    /// The fence that untrusted results are wrapped in, with the tokens that the policy reserves.
    pub fn fence(&self) -> &Fence {
        self.0.fence.as_ref().unwrap_or_else(|| Fence::standard())
    }

    /// The screen that untrusted results go through.
    pub fn screen(&self) -> &Screen {
        &self.0.screen
    }

    /// Whether any call of the tool could be allowed, so that it is worth showing to the model.
    pub fn lists<'a>(&self, tool: impl Into<Call<'a>>) -> bool {
        self.permission(tool).is_ok()
    }

    /// On what terms the tool may run.
    ///
    /// # Errors
    ///
    /// If no call of it may.
    pub fn permission<'a>(&self, tool: impl Into<Call<'a>>) -> Result<Permission, DenialReason> {
        let (terms, Call { tool, is_read_only, .. }) = (&*self.0, tool.into());
        let only_reads = || is_read_only && !is_write_shaped(tool);
        if terms.asked.contains(tool) {
            Ok(Permission::Ask)
        } else if terms.allowed_until_untrusted.contains(tool) {
            Ok(Permission::UntilUntrusted)
        } else if terms.allowed_vouched.contains(tool) {
            Ok(if !terms.allowed.contains(tool) && only_reads() {
                Permission::Read
            } else {
                Permission::Vouched
            })
        } else if terms.allowed.contains(tool) {
            Ok(Permission::Allowed)
        } else if !terms.allow_read_only {
            Err(DenialReason::NotAllowed)
        } else if only_reads() {
            Ok(Permission::Read)
        } else {
            Err(if is_read_only { DenialReason::WriteShaped } else { DenialReason::NotMarkedReadOnly })
        }
    }

    /// Whether the tool's results pass unscreened and unwrapped.
    pub fn trusts(&self, tool: &str) -> bool {
        self.0.trusted.contains(tool)
    }

    /// Whether a proxy leaves the tool's structured results typed.
    pub fn keeps_typed_results(&self, tool: &str) -> bool {
        self.0.typed_results.contains(tool)
    }

    /// Whether any schema applies to the tool's arguments.
    pub fn binds_arguments(&self, tool: &str) -> bool {
        self.0.bounds.iter().any(|bound| bound.tools.contains(tool))
    }

    /// Whether `allow_read_only` is set.
    pub fn allows_read_only(&self) -> bool {
        self.0.allow_read_only
    }

    /// Whether `allow_until_untrusted` names any tool.
    pub fn allows_until_untrusted(&self) -> bool {
        !self.0.allowed_until_untrusted.is_empty()
    }

    /// Whether it names tools or arguments in order to restrict them, so that a typo could widen it.
    #[cfg(feature = "mcp")]
    pub(crate) fn has_guarding_names(&self) -> bool {
        let terms = &*self.0;
        let lists = [&terms.asked, &terms.allowed_until_untrusted, &terms.allowed_vouched];
        !(lists.iter().all(|list| list.is_empty()) && terms.bounds.is_empty() && terms.vouch_rules.is_empty())
    }

    /// The entries under `[vouch]` that apply to `tool`.
    pub(super) fn rules_for(&self, tool: &str) -> Vec<&VouchRule> {
        self.0.vouch_rules.iter().filter(|rule| rule.tools.contains(tool)).collect()
    }

    /// Whether the tool destroys things, and `allow_vouched` does not give its exact name.
    pub(super) fn destroys_unnamed(&self, call: Call) -> bool {
        !self.0.allowed_vouched.names(call.tool) && call.destroys()
    }

    #[cfg(feature = "mcp")]
    pub(super) fn takes_seen_links(&self) -> bool {
        self.0.vouch_rules.iter().any(|rule| rule.takes_seen_links)
    }
}
