//! Calls that wait while the proxy lists the server's tools.

use super::Gatekeeper;
use crate::guard::{Call, Denial, DenialReason, Permission, Run};
use crate::mcp::catalog::{Next, Tools};
use crate::mcp::json::Json;
use crate::mcp::message::Id;
use crate::mcp::method::Method;
use crate::mcp::output::{Notice, Output};
use crate::mcp::own_requests::{Asked, Own};
use crate::mcp::requests::Requests;
use crate::mcp::tool_call::{Answer, ToolCall};

/// While this much waits for the catalog, the client should not be read. Past twice as much, calls are denied.
const HELD_BYTES: usize = 8 << 20;
/// What a held call costs beside its line.
const CALL_BYTES: usize = 512;

impl Gatekeeper {
    pub fn holds_calls(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.held_bytes >= HELD_BYTES
    }

    pub fn submit(&mut self, call: ToolCall, requests: &mut Requests, output: &mut Output) {
        if call.is_for_resources() {
            return self.decide(call, requests, output);
        }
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

    fn needs_listing(&self, call: &ToolCall) -> bool {
        let (policy, catalog) = (self.run.policy(), &self.catalog);
        let is_stale = !catalog.is_fresh(self.now);
        // Without the server's word a vouched call could pass that is destructive, and a typo could leave one unguarded.
        let wants_listing = policy.has_guarding_names() || call.caller.host.shows_apps;
        match policy.permission(Call::new(&call.tool).read_only(true)) {
            Err(_) => false,
            Ok(Permission::Read | Permission::Vouched) => is_stale || !catalog.tools.contains_key(&call.tool),
            Ok(_) => wants_listing && is_stale && !catalog.has_failed,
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
        held.iter().for_each(|call| _ = self.record_denial(call, DenialReason::Undeliverable));
        held.into_iter().map(|call| call.caller.id).collect()
    }

    /// Returns whether a call with this id was waiting, for the catalog or for a person.
    pub fn cancel(&mut self, id: &Id, output: &mut Output) -> bool {
        let held = self
            .held
            .iter()
            .position(|call| call.caller.id.key == id.key)
            .and_then(|at| self.held.remove(at));
        held.iter().for_each(|call| _ = self.record_denial(call, DenialReason::Cancelled));
        held.is_some() || !self.own.withdraw(|call| call.caller.id.key == id.key, output).is_empty()
    }
}

fn has_typo(run: &Run, tools: &Tools, output: &mut Output) -> bool {
    let typos = run.policy().typos(&Vec::from_iter(tools.values().map(Call::from)));
    output.notices.extend(typos.iter().map(|typo| Notice::Typo(typo.to_string())));
    !typos.is_empty()
}
