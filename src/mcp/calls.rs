//! The way of a tool call to the server: held for the catalog, restored, judged and recorded.

use std::borrow::Cow;

use serde_json::Value;

use super::json::{self, Json, Text};
use super::message::{
    INVALID_PARAMS, Id, VERSION_KEY, has_misspelled_member, send, send_error, send_tool_error,
};
use super::output::{Notice, Output};
use super::proxy::Proxy;
use super::requests::{self, Request};
use super::rewrite::Origin;
use crate::guard::audit::Outcome;
use crate::guard::{Call, Denial, DenialReason, Tool};

impl Proxy {
    pub(super) fn call(&mut self, id: Id, message: Json<'_>, original: &str, output: &mut Output) {
        let params = message.get("params");
        let needs_listing = |params: &&Json<'_>| {
            let name = params.get_str("name");
            name.is_some_and(|name| !self.catalog.knows(name) && self.depends_on_mark(name))
        };
        if let Some(params) = params.filter(needs_listing).filter(|_| !self.server_has_closed) {
            self.catalog.list(params, self.now, &mut output.to_server);
        } else if self.held.is_empty() {
            return self.decide(id, message, original, output);
        }
        let line = if original.is_empty() { message.printed() } else { original.to_owned() };
        self.held.push_back((id, line));
    }

    fn depends_on_mark(&self, name: &str) -> bool {
        let lists = |marked_read_only| self.run.policy().lists(Tool { name, marked_read_only });
        !lists(false) && lists(true)
    }

    pub(super) fn release_held(&mut self, output: &mut Output) {
        while let Some((id, line)) = self.held.pop_front() {
            if let Ok(message) = json::read(&line) {
                self.decide(id, message, &line, output);
            }
        }
    }

    pub(super) fn abandon_listing(&mut self, output: &mut Output) {
        self.catalog.give_up();
        self.release_held(output);
    }

    /// Returns whether a held call had this id.
    pub(super) fn cancel_held(&mut self, id: &Id) -> bool {
        let at = self.held.iter().position(|(held, _)| held.key == id.key);
        let Some((_, line)) = at.and_then(|at| self.held.remove(at)) else { return false };
        self.record_unjudged(&line, DenialReason::Cancelled);
        true
    }

    pub(super) fn record_unjudged(&mut self, line: &str, reason: DenialReason) {
        if let Ok(message) = json::read(line) {
            let name = message.get("params").and_then(|params| params.get_str("name"));
            self.run.deny(name.unwrap_or_default(), &Value::Null, reason);
        }
    }

    fn decide(&mut self, id: Id, mut message: Json<'_>, original: &str, output: &mut Output) {
        let meta = message.get("params").and_then(|params| params.get("_meta"));
        let wants_result_type = meta.is_some_and(|meta| meta.get(VERSION_KEY).is_some());
        match self.judge(&id, &mut message) {
            Ok(tool) => {
                let (origin, call) = (Origin::tool(&tool), requests::Call { tool, wants_result_type });
                let request = Request::new(id, "tools/call", origin, Some(call));
                if self.can_send(&request.id, output) {
                    self.requests.insert(request);
                    send(&message, original, &mut output.to_server);
                } else {
                    self.record_without_result(&request, Outcome::Unanswered, output);
                }
            }
            Err(denial) => {
                if denial.reason == DenialReason::Malformed {
                    send_error(Some(&id), INVALID_PARAMS, &denial.to_string(), &mut output.to_client);
                } else {
                    send_tool_error(&id, &denial.to_string(), wants_result_type, &mut output.to_client);
                }
                output.notices.push(Notice::Denied { reason: denial.reason.code(), tool: denial.tool });
            }
        }
    }

    /// Restores the arguments in `message`, and judges the call as the server would get it.
    fn judge(&mut self, id: &Id, message: &mut Json<'_>) -> Result<String, Denial> {
        let params =
            message.get_mut("params").filter(|params| !has_misspelled_member(params, &["name", "arguments"]));
        let name = params.as_ref().and_then(|params| params.get_str("name")).map(String::from);
        let tool = Call::new(name.as_deref().unwrap_or_default()).id(&*id.spelling);
        let mut no_arguments = Json::Literal("null");
        let arguments = params.and_then(|params| params.get_mut("arguments")).unwrap_or(&mut no_arguments);
        let Some(value) =
            arguments.to_value().filter(|value| name.is_some() && (value.is_object() || value.is_null()))
        else {
            return Err(self.run.deny(tool, &Value::Null, DenialReason::Malformed));
        };
        arguments.for_each_text(&mut |text| {
            if let Cow::Owned(restored) = self.run.policy().fence().restore(text)
                && self.wraps
            {
                *text = Text::new(restored);
            }
        });
        let printed = Some(arguments.printed()).filter(|_| !value.is_null());
        let call = Call { printed_arguments: printed.as_deref(), is_verbatim: !self.wraps, ..tool };
        // Where the mark cannot matter, its absence should not be given as the reason.
        match self.catalog.mark(call.tool).or_else(|| (!self.depends_on_mark(call.tool)).then_some(true)) {
            Some(mark) => self
                .run
                .before_tool(call.read_only(mark && !self.run.policy().lists(call.tool)), &value)
                .map(|()| call.tool.into()),
            None => Err(self.run.deny(call, &value, DenialReason::NotListed)),
        }
    }

    pub(super) fn record_without_result(&mut self, request: &Request, outcome: Outcome, output: &mut Output) {
        let ended = request.call.as_ref().map(|call| {
            self.run.end_call(Call::new(&call.tool).id(&*request.id.spelling), outcome, || None, &[])
        });
        if let Some(Err(fault)) = ended {
            output.notices.push(Notice::AuditFailed(fault.to_string()));
        }
    }
}
