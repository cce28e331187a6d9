//! The way of a tool call to the server: `holding` it for the catalog, then `judging` it by the run, which may put it to
//! a person. This file has what both share.

mod holding;
mod judging;

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::Value;

use super::catalog::Catalog;
use super::json::Json;
use super::message::{INVALID_PARAMS, send_error};
use super::output::{Notice, Output};
use super::own_requests::OwnRequests;
use super::resources::Offers;
use super::tool_call::ToolCall;
use crate::guard::audit::shortened;
use crate::guard::{Denial, DenialReason, Run};

#[derive(Debug)]
pub(super) struct Gatekeeper {
    pub run: Run,
    /// What the server first called itself.
    server: Option<String>,
    pub now: Duration,
    pub own: OwnRequests,
    pub offers: Offers,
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
        let (server, now, own, offers, catalog, held, interrupted) = Default::default();
        Self {
            run,
            server,
            now,
            own,
            offers,
            catalog,
            has_subscribed: false,
            may_ask: true,
            has_typo: false,
            held,
            held_bytes: 0,
            interrupted,
        }
    }

    /// Takes the name in a server's description of itself, unless it has given one before.
    pub fn learn_server_name(&mut self, description: &Json<'_>) {
        if self.server.is_none() {
            self.server = description.get_str("name").map(|name| shortened(name).into());
        }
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

    fn record_denial(&self, call: &ToolCall, reason: DenialReason) -> Denial {
        self.run.deny(call.for_gate(self.server.as_deref()), &Value::Null, reason)
    }

    fn deny(&self, call: &ToolCall, reason: DenialReason, output: &mut Output) {
        self.report(call, &self.record_denial(call, reason), output);
    }

    fn report(&self, call: &ToolCall, denial: &Denial, output: &mut Output) {
        match denial.reason {
            DenialReason::Malformed if call.is_for_resources() => call
                .caller
                .fail("a resource's URI must be a string, under its key as the protocol spells it", output),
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
