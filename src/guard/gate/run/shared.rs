//! What the clones of a run share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::super::call::Call;
use super::super::denial::Denial;
use super::super::history::{History, SourcedFinding};
use super::super::policy::Policy;
use super::super::state::{RunError, State};
use crate::guard::audit::{Audit, Decision, Line, Subject};

/// One task under one [`Policy`]. Clones share the run, and can be sent to other threads.
///
/// Tell it what the [user said](Self::user_said). Call [`before_tool`](Self::before_tool) before each tool, and
/// give the model what [`after_tool`](Self::after_tool) makes of its result.
#[derive(Clone, Debug)]
pub struct Run {
    policy: Policy,
    inner: Arc<Mutex<Inner>>,
}

#[derive(Debug)]
pub(super) struct Inner {
    pub state: State,
    pub audit: Option<Audit>,
    pub findings: History<SourcedFinding>,
    pub denials: History<Denial>,
}

impl Run {
    pub(super) fn new(policy: &Policy, state: State) -> Self {
        let inner = Inner { state, audit: None, findings: History::new(), denials: History::new() };
        Self { policy: policy.clone(), inner: Arc::new(Mutex::new(inner)) }
    }

    /// The policy that the run started with.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn subject(call: Call<'_>) -> Subject<'_> {
    Subject { tool: call.tool, server: call.server, call_id: call.id }
}

impl Inner {
    /// None if there is no log.
    pub fn line(&self, subject: Subject, decision: Decision, reason: &'static str) -> Option<Line> {
        self.audit.as_ref().map(|_| Line::new(self.state.id(), subject, decision, reason))
    }

    pub fn check_audit(&mut self) -> Result<(), RunError> {
        self.audit.as_mut().map_or(Ok(()), Audit::check).map_err(|error| RunError::Audit(error.to_string()))
    }

    pub fn write(&mut self, line: Option<Line>) -> Result<(), RunError> {
        let written = self.audit.as_mut().zip(line).map_or(Ok(()), |(audit, line)| audit.write(&line));
        written.map_err(|error| RunError::Audit(error.to_string()))
    }
}
