//! The way of a tool call to the server: held for the catalog, judged by the run, and put to a person.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::Value;

use super::catalog::{Catalog, Next, Tools};
use super::door::Origin;
use super::json::Json;
use super::message::{INVALID_PARAMS, Id, send_error};
use super::method::Method;
use super::output::{Notice, Output};
use super::own_requests::{Asked, Own, OwnRequests};
use super::requests::{Purpose, Request, Requests};
use super::tool_call::{Answer, ToolCall};
use crate::guard::audit::Fingerprint;
use crate::guard::{Call, Denial, DenialReason, Permission, Question, Run};

/// While this much waits for the catalog, the client should not be read. Past twice as much, calls are denied.
const HELD_BYTES: usize = 8 << 20;
/// What a held call costs beside its line.
const CALL_BYTES: usize = 512;
const MAX_INTERRUPTED: usize = 1024;

#[derive(Debug)]
pub(super) struct Gatekeeper {
    pub run: Run,
    /// What the server first called itself.
    pub server: Option<String>,
    pub now: Duration,
    pub own: OwnRequests,
    catalog: Catalog,
    has_subscribed: bool,
    may_ask: bool,
    /// The policy has a name that is close to one of the server's.
    has_typo: bool,
    /// Calls that wait for the catalog, in the order they came.
    held: VecDeque<ToolCall>,
    held_bytes: usize,
    /// Allowed calls for which the server has asked for input, each with its state. Its repetition is the same call.
    interrupted: VecDeque<(String, Option<String>)>,
}

impl Gatekeeper {
    pub fn new(run: Run) -> Self {
        let (server, now, own, catalog, held, interrupted) = Default::default();
        Self {
            run,
            server,
            now,
            own,
            catalog,
            has_subscribed: false,
            may_ask: true,
            has_typo: false,
            held,
            held_bytes: 0,
            interrupted,
        }
    }

    pub fn holds_calls(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.held_bytes >= HELD_BYTES
    }

    pub fn submit(&mut self, call: ToolCall, requests: &mut Requests, output: &mut Output) {
        if self.needs_listing(&call) && !requests.server_has_closed {
            if let Some(params) = self.catalog.start(call.meta.as_ref(), self.now) {
                self.own.send_to_server(Own::Page, Method::ListTools, params, output);
            }
        } else if self.held.is_empty() {
            return self.decide(call, requests, output);
        }
        if self.held.len() > 1 && self.held_bytes >= 2 * HELD_BYTES {
            return self.deny(&call, DenialReason::Undeliverable, output);
        }
        self.held_bytes += call.line.len() + CALL_BYTES;
        self.held.push_back(call);
    }

    /// Whether the tool may run only if it is marked read-only.
    fn depends_on_mark(&self, tool: &str) -> bool {
        !self.run.policy().lists(tool) && self.run.policy().lists(Call::new(tool).read_only(true))
    }

    fn needs_listing(&self, call: &ToolCall) -> bool {
        let (policy, catalog) = (self.run.policy(), &self.catalog);
        let is_stale = !catalog.is_fresh(self.now);
        // Without the server's word a vouched call could pass that is destructive, and a typo could leave one unguarded.
        let is_helped = policy.has_guarding_names() || call.caller.host.shows_apps;
        match policy.permission(Call::new(&call.tool).read_only(true)) {
            Err(_) => false,
            Ok(Permission::Read | Permission::Vouched) => is_stale || !catalog.tools.contains_key(&call.tool),
            Ok(_) => is_helped && is_stale && !catalog.has_failed,
        }
    }

    /// Takes the server's reply to a request for a page.
    pub fn add_page(&mut self, page: &Json<'_>, requests: &mut Requests, output: &mut Output) {
        match self.catalog.add_page(page, self.now) {
            Next::Page(params) => self.own.send_to_server(Own::Page, Method::ListTools, params, output),
            Next::Done(subscription) => {
                if !self.catalog.has_failed {
                    self.has_typo = has_typo(&self.run, &self.catalog.tools, output);
                }
                self.release_held(requests, output);
                if let Some(params) =
                    subscription.filter(|_| !std::mem::replace(&mut self.has_subscribed, true))
                {
                    self.own.send_to_server(Own::Subscription, Method::Listen, params, output);
                }
            }
        }
    }

    /// Takes a page that the client asked for.
    pub fn compare(&mut self, page: &Tools, is_whole_list: bool, output: &mut Output) {
        self.catalog.compare(page);
        if is_whole_list {
            self.has_typo = has_typo(&self.run, page, output);
        }
    }

    pub fn tools_changed(&mut self) {
        self.catalog.invalidate();
    }

    /// After an error there is no point in asking again.
    pub fn subscription_ended(&mut self, has_failed: bool) {
        if !has_failed {
            self.has_subscribed = false;
            self.catalog.invalidate();
        }
    }

    fn has_app(&self, tool: &str) -> bool {
        self.catalog.tools.get(tool).is_some_and(|tool| tool.has_app)
    }

    pub fn tick(&mut self, server_has_spoken: bool, requests: &mut Requests, output: &mut Output) {
        self.own.expire(self.now);
        if self.catalog.is_overdue(self.now, server_has_spoken) {
            self.abandon_listing(requests, output);
        }
    }

    pub fn abandon_listing(&mut self, requests: &mut Requests, output: &mut Output) {
        self.catalog.give_up();
        self.own.forget_pages();
        self.release_held(requests, output);
    }

    fn release_held(&mut self, requests: &mut Requests, output: &mut Output) {
        self.held_bytes = 0;
        std::mem::take(&mut self.held).into_iter().for_each(|call| self.decide(call, requests, output));
    }

    /// Records each held call as undeliverable, and gives their ids for the caller to answer.
    pub fn drop_held(&mut self) -> Vec<Id> {
        let held = std::mem::take(&mut self.held);
        held.iter().for_each(|call| _ = self.record(call, DenialReason::Undeliverable));
        held.into_iter().map(|call| call.caller.id).collect()
    }

    /// Returns whether a call with this id was waiting, for the catalog or for a person.
    pub fn cancel(&mut self, id: &Id, output: &mut Output) -> bool {
        let held = self
            .held
            .iter()
            .position(|call| call.caller.id.key == id.key)
            .and_then(|at| self.held.remove(at));
        held.iter().for_each(|call| _ = self.record(call, DenialReason::Cancelled));
        held.is_some() || !self.own.withdraw(|call| call.caller.id.key == id.key, output).is_empty()
    }

    /// Nobody can answer any more, or no server is left to run the calls.
    pub fn stop_asking(&mut self, output: &mut Output) {
        self.may_ask = false;
        for call in self.own.withdraw(|_| true, output) {
            self.report(
                &call,
                &Denial::new(&call.tool, DenialReason::Undeliverable, self.run.policy().fence()),
                output,
            );
        }
    }

    pub fn note_interruption(&mut self, fingerprint: String, state: Option<&str>) {
        self.interrupted.truncate(MAX_INTERRUPTED - 1);
        self.interrupted.push_front((fingerprint, state.map(state_digest)));
    }

    /// Takes the client's reply to a question. None is an error in place of an answer.
    pub fn answered(
        &mut self,
        asked: Asked,
        answer: Option<Answer>,
        requests: &mut Requests,
        output: &mut Output,
    ) {
        let Asked { question, mut call, .. } = asked;
        match answer {
            Some(Answer::No) => _ = self.settle(&question, Answer::No, &call, output),
            // The tools may have changed meanwhile, so the call starts its way again.
            Some(yes) => {
                call.settles = Some((question, yes));
                self.submit(call, requests, output);
            }
            None => self.report_unasked(
                &call,
                &Denial::asking(&call.tool, question, self.run.policy().fence()),
                output,
            ),
        }
    }

    /// Gives the run a person's answer. Returns whether the call goes on.
    fn settle(&self, question: &Question, answer: Answer, call: &ToolCall, output: &mut Output) -> bool {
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

    fn decide(&mut self, mut call: ToolCall, requests: &mut Requests, output: &mut Output) {
        let is_its_own = |asked: &Asked| {
            !asked.is_awaited() && (&asked.call.tool, &asked.call.arguments) == (&call.tool, &call.arguments)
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
            _ if self.has_typo => return self.deny(&call, DenialReason::MisspeltPolicy, output),
            Some(tool) => tool.describe(bare),
            None if self.depends_on_mark(&call.tool) => {
                return self.deny(&call, DenialReason::NotListed, output);
            }
            // Where no mark could help, its absence should not be given as the reason. Where one could harm, assume it.
            None => bare.read_only(!self.run.policy().lists(bare)).destructive(true),
        };
        if self.run.policy().lists(described) && !requests.can_send(&call.caller.id, output) {
            self.record(&call, DenialReason::Undeliverable);
            return;
        }
        let denial = match self.run.before_tool(described, arguments) {
            Err(denial) => denial,
            Ok(()) => {
                let origin =
                    Origin::tool(&call.tool, call.caller.host.shows_apps && self.has_app(&call.tool));
                let (id, purpose) = (call.caller.id.clone(), Purpose::Call(call.caller, fingerprint));
                return requests.send(
                    Request { id, method: Method::CallTool, origin, purpose },
                    &call.line,
                    output,
                );
            }
        };
        match denial.question() {
            Some(question)
                if call.caller.host.can_ask
                    && (self.may_ask || call.caller.host.is_stateless)
                    && self.own.make_room(call.line.len()) =>
            {
                self.own.ask(question.clone(), call, self.now, output);
            }
            Some(_) => self.report_unasked(&call, &denial, output),
            None => self.report(&call, &denial, output),
        }
    }

    fn record(&self, call: &ToolCall, reason: DenialReason) -> Denial {
        self.run.deny(call.for_gate(self.server.as_deref()), &Value::Null, reason)
    }

    fn deny(&self, call: &ToolCall, reason: DenialReason, output: &mut Output) {
        self.report(call, &self.record(call, reason), output);
    }

    fn report(&self, call: &ToolCall, denial: &Denial, output: &mut Output) {
        match denial.reason {
            DenialReason::Malformed => {
                send_error(Some(&call.caller.id), INVALID_PARAMS, &denial.to_string(), &mut output.to_client)
            }
            _ => call.caller.fail(&denial.to_string(), output),
        }
        if matches!(denial.reason, DenialReason::Session | DenialReason::AuditLog) {
            output.notices.extend(self.run.sync().err().map(Notice::from));
        }
        output.notices.push(Notice::Denied { tool: denial.tool.clone(), reason: denial.reason.code() });
    }

    fn report_unasked(&self, call: &ToolCall, denial: &Denial, output: &mut Output) {
        call.caller.fail(&denial.to_string(), output);
        output.notices.extend(denial.question().map(|question| Notice::unasked(&denial.tool, question)));
    }
}

/// A server's state can be large.
fn state_digest(state: &str) -> String {
    Fingerprint::of(state).sha256
}

fn has_typo(run: &Run, tools: &Tools, output: &mut Output) -> bool {
    let typos = run.policy().typos(&Vec::from_iter(tools.values().map(Call::from)));
    output.notices.extend(typos.iter().map(|typo| Notice::Typo(typo.to_string())));
    !typos.is_empty()
}
