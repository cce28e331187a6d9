//! Messages from the server. None reaches the client without passing the rules.

use std::collections::HashMap;

use super::catalog::add_marks;
use super::json::Json;
use super::message::{
    INVALID_REQUEST, Id, Kind, MEMBERS, METHOD_NOT_FOUND, PARSE_ERROR, error_code, send, send_error,
    send_tool_error,
};
use super::output::{Notice, Output};
use super::proxy::Proxy;
use super::rewrite::{Origin, Rewriter};
use super::rules::{self, Rule};
use super::skim::Glimpse;
use crate::guard::audit::{Fingerprint, Outcome, shortened};
use crate::guard::{Finding, Tool};

/// Past this, the proxy starts afresh; a forgotten task's result is wrapped as any other.
const MAX_TASKS: usize = 100_000;

impl Proxy {
    /// A request or a notification.
    pub(super) fn server_message(
        &mut self,
        kind: Kind,
        mut message: Json<'_>,
        original: &str,
        output: &mut Output,
    ) {
        self.server_has_spoken = true;
        let method = message.get_str("method").unwrap_or_default();
        if !rules::is_identifier(method) {
            let cause = "its method is not a name";
            output.notices.push(Notice::DroppedFromServer(cause.into()));
            if let Kind::Request(id) = kind {
                send_error(Some(&id), METHOD_NOT_FOUND, cause, &mut output.to_server);
            }
            return;
        }
        if method == "notifications/tools/list_changed" {
            self.catalog.invalidate();
        }
        let (origin, rule) = (self.origin(method, message.get("params")), rules::params(method));
        self.rewrite(&mut message, ("params", rule), &origin);
        send(&message, original, &mut output.to_client);
    }

    pub(super) fn reply(
        &mut self,
        id: Option<Id>,
        mut message: Json<'_>,
        original: &str,
        output: &mut Output,
    ) {
        self.server_has_spoken = true;
        if id.as_ref().is_some_and(|id| self.catalog.awaits(id)) {
            return self.listed(message, output);
        }
        let Some(request) = id.as_ref().and_then(|id| self.requests.take(id)) else {
            let code = message.get("error").and_then(error_code);
            if id.is_none() && matches!(code, Some(PARSE_ERROR | INVALID_REQUEST)) {
                self.requests.doubt(None, self.now);
            }
            let cause = "it replies to no open request";
            return output.notices.push(Notice::DroppedFromServer(cause.into()));
        };
        if message.get("result").is_some_and(|result| !result.is_object()) {
            return self.fail(request, "the server's result is not an object", output);
        }

        let body = message.get("result").or(message.get("error")).filter(|_| request.call.is_some()).cloned();
        let outcome = message.get("result").map_or(Outcome::Error, outcome_of);
        if let Some(result) = message.get_mut("result") {
            match (&*request.method, request.origin.tool_name()) {
                ("tools/list", _) => self.filter_tools(result, output),
                ("tools/call", Some(tool)) => self.note_task(result, tool),
                _ => {}
            }
        }
        let rule = rules::result(&request.method);
        let findings = self.rewrite(&mut message, ("result", rule), &request.origin);
        if let Some(call) = &request.call
            && let Err(fault) = self.run.end_call(
                crate::guard::Call::new(&call.tool).id(&*request.id.spelling),
                outcome,
                || body.map(|body| Fingerprint::of(&body.printed())),
                &findings,
            )
        {
            let text = fault.for_the_model();
            output.notices.push(Notice::AuditFailed(fault.to_string()));
            return send_tool_error(&request.id, text, call.wants_result_type, &mut output.to_client);
        }
        let mut message: Json<'_> = message;
        message.set("id", Json::Literal(&request.id.spelling));
        send(&message, original, &mut output.to_client);
    }

    /// Applies `rule` to the member `body`, and the rules for errors and unknown fields to the rest.
    fn rewrite(
        &mut self,
        message: &mut Json<'_>,
        (body, rule): (&str, Rule),
        origin: &Origin,
    ) -> Vec<Finding> {
        if origin.tool_name().is_some_and(|tool| self.run.policy().trusts(tool)) {
            return Vec::new();
        }
        // With wrapping off a copy is rewritten, since the gate must still learn what was read.
        let mut copy = (!self.wraps).then(|| message.clone());
        let run = &self.run;
        let mut rewriter = Rewriter { run, origin, findings: Vec::new() };
        if let Json::Object(members) = copy.as_mut().unwrap_or(message) {
            for (key, value) in members {
                match &**key {
                    name if name == body => rewriter.apply(rule, value),
                    "error" => rewriter.apply(Rule::Error, value),
                    name if name != "params" && MEMBERS.contains(&name) => {}
                    _ => rewriter.unknown_member(key, value),
                }
            }
        }
        rewriter.findings
    }

    /// Takes the reply to the proxy's own `tools/list`.
    fn listed(&mut self, mut reply: Json<'_>, output: &mut Output) {
        if let Some(page) = reply.get("result") {
            if self.catalog.add_page(page, &mut output.to_server) {
                self.release_held(output);
            }
            return;
        }
        // A client that opens with a call learns from this error which version to use.
        if reply.get("error").and_then(error_code) == Some(rules::UNSUPPORTED_VERSION) {
            self.rewrite(&mut reply, ("error", Rule::Error), &Origin::method("tools/list"));
            for (id, line) in std::mem::take(&mut self.held) {
                self.record_unjudged(&line, crate::guard::DenialReason::Undeliverable);
                let mut reply = reply.clone();
                reply.set("id", Json::Literal(&id.spelling));
                send(&reply, "", &mut output.to_client);
            }
        }
        self.abandon_listing(output);
    }

    fn filter_tools(&mut self, page: &mut Json<'_>, output: &mut Output) {
        let mut marks = HashMap::new();
        add_marks(page, &mut marks);
        self.catalog.compare(&marks);
        let Some(Json::Array(tools)) = page.get_mut("tools") else { return };
        let policy = self.run.policy();
        let mut hidden = Vec::new();
        tools.retain_mut(|tool| {
            let Some(name) = tool.get_str("name") else { return false };
            // Escaping would change the name, and so the tool that a call means.
            let is_callable = policy.fence().hazards(name).next().is_none();
            if !is_callable || !policy.lists(Tool { name, marked_read_only: marks[name] }) {
                hidden.push(shortened(name).to_owned());
                return false;
            }
            if self.wraps && !policy.keeps_typed_results(name) && !policy.trusts(name) {
                tool.remove("outputSchema");
            }
            true
        });
        if !hidden.is_empty() {
            output.notices.push(Notice::Hidden(hidden));
        }
    }

    fn note_task(&mut self, result: &Json<'_>, tool: &str) {
        if let Some(task) = task_id(result).filter(|task| shortened(task) == *task) {
            if self.tasks.len() == MAX_TASKS {
                self.tasks.clear();
            }
            self.tasks.insert(task.to_owned(), tool.to_owned());
        }
    }

    /// Drops a line from the server, and gives an error to whoever would wait for it.
    pub(super) fn refuse_from_server(
        &mut self,
        seen: &[Glimpse],
        code: i64,
        cause: &str,
        output: &mut Output,
    ) {
        output.notices.push(Notice::DroppedFromServer(cause.to_owned()));
        let text = format!("the server's message was not passed on: {cause}");
        for glimpse in seen {
            match (&glimpse.id, glimpse.is_reply(), glimpse.is_quoted) {
                (Some(id), true, false) if self.catalog.awaits(id) => self.abandon_listing(output),
                (Some(id), true, false) => {
                    if let Some(request) = self.requests.take(id) {
                        self.fail(request, &text, output);
                    }
                }
                (id, true, _) => self.requests.doubt(id.as_ref(), self.now),
                (Some(id), false, false) if glimpse.has_method => {
                    send_error(Some(id), code, &text, &mut output.to_server);
                }
                _ => {}
            }
        }
    }
}

/// The task that a result stands for: nested in 2025-11-25, flat in the later extension.
fn task_id<'a>(result: &'a Json<'_>) -> Option<&'a str> {
    result.get("task").unwrap_or(result).get_str("taskId")
}

fn outcome_of(result: &Json<'_>) -> Outcome {
    if result.has("isError", "true") {
        Outcome::ToolError
    } else if result.get_str("resultType") == Some("input_required") {
        Outcome::InputRequired
    } else if task_id(result).is_some() {
        Outcome::Task
    } else {
        Outcome::Result
    }
}
