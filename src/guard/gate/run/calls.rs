//! Calls on their way to a tool, and a person's answers about them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::super::call::Call;
use super::super::denial::{Denial, DenialReason};
use super::super::names::is_identifier;
use super::super::policy::Permission;
use super::super::question::{Question, digest};
use super::super::state::{Fact, RunError};
use super::super::verdict::{Judge, check_bounds, doubts};
use super::super::write_back;
use super::shared::{Inner, Run, subject};
use crate::guard::audit::{Decision, Fingerprint, Line};

/// How many argument names a line of the audit log gives.
const MAX_LOGGED_NAMES: usize = 16;

enum Verdict {
    Allowed,
    /// By a yes to the question with this id.
    Approved(String),
    Asked(Box<Question>),
}

impl Run {
    /// Decides whether a call may run. If so, give the tool the arguments after [`restore`](Self::restore).
    ///
    /// # Errors
    ///
    /// If it may not. Where a person's yes would let it, the denial has a [`question`](Denial::question).
    pub fn before_tool<'a>(&self, call: impl Into<Call<'a>>, arguments: &Value) -> Result<(), Denial> {
        let (call, mut restored) = (call.into(), Cow::Borrowed(arguments));
        let admitted = self.admit(call, &mut restored);
        let mut inner = self.lock();
        let question = match admitted
            .and_then(|permission| self.judge(&mut inner, call, permission, &restored))
        {
            Ok(Verdict::Asked(question)) => question,
            Ok(verdict) => {
                let question = if let Verdict::Approved(question) = verdict { Some(question) } else { None };
                let reason = if question.is_some() {
                    "approved"
                } else if call.is_continuation {
                    "continued"
                } else {
                    "policy"
                };
                if let Some((mut line, audit)) =
                    line(&inner, call, &restored, Decision::Allowed, reason).zip(inner.audit.as_mut())
                {
                    line.question = question;
                    audit.begin(line);
                }
                return Ok(());
            }
            Err(reason) => return Err(self.record_denial(&mut inner, call, &restored, reason, None)),
        };
        let reason = DenialReason::NeedsApproval(question.doubt);
        Err(self.record_denial(&mut inner, call, &restored, reason, Some(*question)))
    }

    /// Restores the escapes that a model has copied from envelopes into arguments that were allowed.
    ///
    /// It keeps no state: see [`Fence::restore`](crate::Fence::restore).
    pub fn restore(&self, arguments: &mut Value) {
        write_back::restore(self.policy().fence(), arguments);
    }

    /// Gives a person's yes. The same call then passes, once, unless something denies it.
    ///
    /// With `remember`, the call's destinations are also vouched for from now on, for that tool and argument.
    /// For a URL, that is its host.
    ///
    /// # Errors
    ///
    /// If the question is another run's or already settled, or the yes cannot be recorded.
    pub fn approve(&self, question: &Question, remember: bool) -> Result<(), RunError> {
        let yes = Fact::Approved { question: question.id.clone(), call: question.digest.clone() };
        let facts = [yes].into_iter().chain(question.remembered().filter(|_| remember));
        self.answer(question, Decision::Approved, if remember { "remember" } else { "once" }, facts)
    }

    /// Records a person's no. The question can no longer be approved.
    ///
    /// # Errors
    ///
    /// As [`approve`](Self::approve).
    pub fn refuse(&self, question: &Question) -> Result<(), RunError> {
        self.answer(
            question,
            Decision::Refused,
            "once",
            [Fact::Closed { question: question.id.clone(), by: String::new() }],
        )
    }

    /// Denies a call for a reason that only the caller knows, and records that as any other denial.
    pub fn deny<'a>(&self, call: impl Into<Call<'a>>, arguments: &Value, reason: DenialReason) -> Denial {
        self.record_denial(&mut self.lock(), call.into(), arguments, reason, None)
    }

    /// All that does not depend on what has happened. It leaves `arguments` as the tool should get them.
    fn admit(&self, call: Call, arguments: &mut Cow<Value>) -> Result<Permission, DenialReason> {
        if call.is_for_resources {
            return Ok(Permission::Read);
        }
        let (policy, fence) = (self.policy(), self.policy().fence());
        let permission = policy.permission(call)?;
        let has_escapes = write_back::inspect(fence, arguments, call.is_verbatim)?;
        // Also as they were sent, for a caller who does not restore them.
        check_bounds(policy, call.tool, arguments)?;
        if has_escapes {
            if !write_back::restore(fence, arguments.to_mut()) {
                return Err(DenialReason::Arguments(
                    "two keys are the same once their escapes are restored".into(),
                ));
            }
            check_bounds(policy, call.tool, arguments)?;
        }
        Ok(permission)
    }

    fn judge(
        &self,
        inner: &mut Inner,
        call: Call,
        permission: Permission,
        arguments: &Value,
    ) -> Result<Verdict, DenialReason> {
        inner.state.sync().map_err(|_| DenialReason::Session)?;
        let judge = Judge { policy: self.policy(), record: inner.state.record(), call };
        let has_read_untrusted = inner.state.has_read_untrusted();
        let doubts = if call.is_continuation {
            None
        } else {
            doubts(&judge, permission, has_read_untrusted, arguments)?
        };
        inner.check_audit().map_err(|_| DenialReason::AuditLog)?;
        if doubts.is_none() && !inner.state.record().has_approvals() {
            return Ok(Verdict::Allowed);
        }
        let digest = digest(call, arguments);
        // The call uses up its yes even where `remember` has made that needless.
        let approval = digest.as_ref().map_or(Ok(None), |digest| inner.state.use_approval(digest));
        match (approval.map_err(|_| DenialReason::Session)?, doubts, digest) {
            (Some(question), ..) => Ok(Verdict::Approved(question)),
            (None, None, _) => Ok(Verdict::Allowed),
            (None, Some(doubts), Some(digest)) => {
                let question =
                    Question::new(inner.state.id(), call, arguments, digest, doubts, self.policy().fence());
                Ok(Verdict::Asked(question.into()))
            }
            (None, Some(_), None) => Err(DenialReason::Arguments(
                "a number is too large to be shown exactly; send it as a string".into(),
            )),
        }
    }

    fn record_denial(
        &self,
        inner: &mut Inner,
        call: Call,
        arguments: &Value,
        reason: DenialReason,
        question: Option<Question>,
    ) -> Denial {
        let decision = if question.is_some() { Decision::Asked } else { Decision::Denied };
        let mut line = line(inner, call, arguments, decision, reason.code());
        if let Some((line, question)) = line.as_mut().zip(question.as_ref()) {
            let names = question
                .unvouched()
                .iter()
                .map(|unvouched| &unvouched.argument)
                .filter(|name| is_identifier(name));
            line.question = Some(question.id.clone());
            let mut seen = HashSet::new();
            line.unvouched =
                names.filter(|name| seen.insert(*name)).take(MAX_LOGGED_NAMES).cloned().collect();
        }
        // A line that cannot be written waits, and calls are denied until it is.
        _ = inner.write(line);
        let mut denial = Denial::new(call.tool, reason, self.policy().fence());
        inner.denials.record(std::slice::from_ref(&denial), Denial::clone);
        denial.question = question.map(Arc::new);
        denial
    }

    fn answer(
        &self,
        question: &Question,
        decision: Decision,
        reason: &'static str,
        facts: impl IntoIterator<Item = Fact>,
    ) -> Result<(), RunError> {
        let mut inner = self.lock();
        inner.state.sync()?;
        if question.run != inner.state.id() {
            return Err(RunError::ForeignQuestion);
        }
        if inner.state.record().is_closed(&question.id) {
            return Err(RunError::ClosedQuestion);
        }
        inner.check_audit()?;
        inner.state.own_approvals();
        inner.state.add(facts)?;
        let mut line = inner.line(question.subject(), decision, reason);
        line.iter_mut().for_each(|line| line.question = Some(question.id.clone()));
        inner.write(line)
    }
}

fn line(
    inner: &Inner,
    call: Call,
    arguments: &Value,
    decision: Decision,
    reason: &'static str,
) -> Option<Line> {
    let mut line = inner.line(subject(call), decision, reason)?;
    line.arguments = match call.printed_arguments {
        Some(printed) => Some(Fingerprint::of(printed)),
        None => (!arguments.is_null()).then(|| Fingerprint::of(&arguments.to_string())),
    };
    Some(line)
}
