//! Putting a call to the run, and then sending it, asking about it or denying it.

use std::borrow::Cow;

use super::Gatekeeper;
use crate::guard::audit::Fingerprint;
use crate::guard::{Call, Denial, DenialReason, Question};
use crate::mcp::door::Origin;
use crate::mcp::output::Output;
use crate::mcp::own_requests::Asked;
use crate::mcp::requests::{Purpose, Request, Requests};
use crate::mcp::tool_call::{Answer, ToolCall};

const MAX_INTERRUPTED: usize = 1024;

impl Gatekeeper {
    pub(super) fn decide(&mut self, mut call: ToolCall, requests: &mut Requests, output: &mut Output) {
        let is_its_own = |asked: &Asked| {
            !asked.is_awaited()
                && asked.call.method == call.method
                && (&asked.call.tool, &asked.call.arguments) == (&call.tool, &call.arguments)
        };
        let repeated = call.answers.as_ref().and_then(|(state, answer)| {
            self.own.take_question(state, is_its_own).map(|asked| asked.question).zip(*answer)
        });
        if let Some((question, answer)) = repeated.or(call.settles.take())
            && !self.settle(&question, answer, &call, output)
        {
            return;
        }
        self.judge(call, requests, output);
    }

    /// Gives the run a person's answer. Returns whether the call goes on.
    pub(super) fn settle(
        &self,
        question: &Question,
        answer: Answer,
        call: &ToolCall,
        output: &mut Output,
    ) -> bool {
        // If a yes cannot be recorded, judging the call again says why.
        let Answer::Yes { remember } = answer else {
            _ = self.run.refuse(question);
            call.caller.fail(
                &Denial::new(&call.tool, DenialReason::Refused, self.run.policy().fence()).to_string(),
                output,
            );
            return false;
        };
        _ = self.run.approve(question, remember);
        true
    }

    fn judge(&mut self, call: ToolCall, requests: &mut Requests, output: &mut Output) {
        let Some(arguments) = &call.arguments else {
            return self.deny(&call, DenialReason::Malformed, output);
        };
        let fingerprint = call.caller.host.is_stateless.then(|| call.fingerprint());
        let repeated =
            fingerprint.clone().zip(call.resumes.as_ref().map(|state| state.as_deref().map(state_digest)));
        let interruption =
            repeated.and_then(|repeated| self.interrupted.iter().position(|one| *one == repeated));
        let is_continuation = interruption.and_then(|at| self.interrupted.remove(at)).is_some();
        let bare = Call { is_continuation, ..call.for_gate(self.server.as_deref()) };
        let described = match self.catalog.tools.get(&call.tool) {
            _ if call.is_for_resources() => bare,
            _ if self.has_typo => return self.deny(&call, DenialReason::MisspeltPolicy, output),
            Some(tool) => tool.describe(bare),
            None if self.depends_on_mark(&call.tool) => {
                return self.deny(&call, DenialReason::NotListed, output);
            }
            // Where no mark could help, its absence should not be given as the reason. Where one could harm, assume it.
            None => bare.read_only(!self.run.policy().lists(bare)).destructive(true),
        };
        let is_listed = call.is_for_resources() || self.run.policy().lists(described);
        if is_listed && !requests.can_send(&call.caller.id, output) {
            self.record_denial(&call, DenialReason::Undeliverable);
            return;
        }
        let judged = match call.is_for_resources() {
            true => Cow::Owned(self.offers.left_to_judge(&call.method, arguments)),
            false => Cow::Borrowed(arguments),
        };
        let denial = match self.run.before_tool(described, &judged) {
            Err(denial) => denial,
            Ok(()) => {
                self.offers.note_sent(&call.method, arguments);
                let origin = call.origin.unwrap_or_else(|| {
                    Origin::tool(&call.tool, call.caller.host.shows_apps && self.has_app(&call.tool))
                });
                let (id, purpose) = (call.caller.id.clone(), Purpose::Call(call.caller, fingerprint));
                return requests.send(
                    Request { id, method: call.method, origin, purpose },
                    &call.line,
                    output,
                );
            }
        };
        let host = call.caller.host;
        let has_a_way = if host.is_stateless { call.method.may_require_input() } else { self.may_ask };
        match denial.question() {
            Some(question) if host.can_ask && has_a_way && self.own.make_room(call.line.len()) => {
                self.own.ask(question.clone(), call, self.now, output);
            }
            Some(_) => self.report_unasked(&call, &denial, output),
            None => self.report(&call, &denial, output),
        }
    }

    pub fn note_interruption(&mut self, fingerprint: String, state: Option<&str>) {
        self.interrupted.truncate(MAX_INTERRUPTED - 1);
        self.interrupted.push_front((fingerprint, state.map(state_digest)));
    }

    /// Whether the tool may run only if it is marked read-only.
    fn depends_on_mark(&self, tool: &str) -> bool {
        !self.run.policy().lists(tool) && self.run.policy().lists(Call::new(tool).read_only(true))
    }

    fn has_app(&self, tool: &str) -> bool {
        self.catalog.tools.get(tool).is_some_and(|tool| tool.has_app)
    }
}

/// A server's state can be large.
fn state_digest(state: &str) -> String {
    Fingerprint::of(state).sha256
}
