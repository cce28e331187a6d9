//! A run: starting, saving and sharing it. `calls` has what goes out to tools, and `reading` what comes in.

mod calls;
mod reading;
mod replies;
mod shared;

use std::path::Path;

#[cfg(feature = "mcp")]
pub(crate) use self::reading::tool_source;
pub use self::shared::Run;
use super::denial::Denial;
use super::history::SourcedFinding;
use super::policy::Policy;
use super::state::{RunError, State};
use crate::guard::audit::{Audit, AuditLog};

impl Policy {
    /// Starts a run, which has read nothing yet.
    pub fn start(&self) -> Run {
        Run::new(self, State::new())
    }

    /// Joins the run that all processes share which name this file, or starts it.
    ///
    /// # Errors
    ///
    /// If the file cannot be opened, is not a session file, is damaged, or can be written by other users.
    pub fn start_session(&self, path: impl AsRef<Path>) -> Result<Run, RunError> {
        State::in_session(path.as_ref()).map(|state| Run::new(self, state))
    }

    /// Goes on with the run that [`Run::save`] gave this text for.
    ///
    /// # Errors
    ///
    /// If the text is anything else, or only a part of it.
    pub fn resume(&self, saved: &str) -> Result<Run, RunError> {
        State::resume(saved).map(|state| Run::new(self, state))
    }
}

impl Run {
    /// Records each call and answer in `log` from now on, and denies calls while that fails.
    #[must_use]
    pub fn audit(self, log: impl AuditLog + 'static) -> Self {
        self.lock().audit = Some(Audit::new(Box::new(log)));
        self
    }

    /// What the run knows, as text for [`Policy::resume`].
    ///
    /// It holds the user's words and the values that vouch. It holds no unused yes, and no findings or denials.
    pub fn save(&self) -> String {
        let state = &mut self.lock().state;
        // After a failure the state counts untrusted content as read.
        _ = state.sync();
        state.save()
    }

    /// Adds all that a saved run knows, for branches of one conversation that meet again.
    ///
    /// # Errors
    ///
    /// As [`Policy::resume`], or if the session file cannot be written.
    pub fn merge(&self, saved: &str) -> Result<(), RunError> {
        let facts = State::resume(saved)?.record().facts();
        self.lock().state.add(facts)
    }

    /// Checks that the session file and the audit log, where there are any, can be used and hold all that they should.
    ///
    /// # Errors
    ///
    /// If not. Calls are denied until they can.
    pub fn sync(&self) -> Result<(), RunError> {
        let mut inner = self.lock();
        inner.state.sync().and_then(|()| inner.check_audit())
    }

    /// The run's name in the audit log. It stays the same when the run is resumed or shared.
    pub fn id(&self) -> String {
        self.lock().state.id().into()
    }

    /// Whether any untrusted content has been read, with or without findings.
    pub fn has_read_untrusted(&self) -> bool {
        let state = &mut self.lock().state;
        _ = state.sync();
        state.has_read_untrusted()
    }

    /// The latest [`HISTORY_LIMIT`](super::HISTORY_LIMIT) findings, oldest first.
    pub fn findings(&self) -> Vec<SourcedFinding> {
        self.lock().findings.latest.iter().cloned().collect()
    }

    /// The latest [`HISTORY_LIMIT`](super::HISTORY_LIMIT) denials and questions, oldest first.
    pub fn denials(&self) -> Vec<Denial> {
        self.lock().denials.latest.iter().cloned().collect()
    }

    /// How many findings there have been in all.
    pub fn finding_count(&self) -> u64 {
        self.lock().findings.total
    }

    /// How many denials there have been in all.
    pub fn denial_count(&self) -> u64 {
        self.lock().denials.total
    }
}
