//! The way of a tool call to the server: held for the catalog, restored, judged and recorded.

use serde_json::{Map, Value};

use super::audit::{Call, Ending};
use super::json::{self, Json, Text};
use super::message::{
    INVALID_PARAMS, Id, VERSION_KEY, has_misspelled_member, send, send_error, send_tool_error,
};
use super::output::{Notice, Output};
use super::proxy::Proxy;
use super::requests::Request;
use super::rewrite::Origin;
use crate::guard::{DenialReason, Tool};

const MALFORMED: &str = "malformed";

/// Why a call is denied: the code for the log, and the sentence for the model.
struct Refusal(&'static str, String);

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
    pub(super) fn cancel_held(&mut self, id: &Id, output: &mut Output) -> bool {
        let at = self.held.iter().position(|(held, _)| held.key == id.key);
        let Some((_, line)) = at.and_then(|at| self.held.remove(at)) else { return false };
        self.record_unjudged(&line, "cancelled", output);
        true
    }

    pub(super) fn record_unjudged(&mut self, line: &str, reason: &'static str, output: &mut Output) {
        if let Ok(message) = json::read(line) {
            self.record(&self.begin(&message), Ending::Denied(reason), output);
        }
    }

    fn begin(&self, message: &Json<'_>) -> Call {
        let params = message.get("params").unwrap_or(&Json::Literal("null"));
        let has_version = params.get("_meta").is_some_and(|meta| meta.get(VERSION_KEY).is_some());
        let name = params.get_str("name").unwrap_or_default();
        self.audit.begin(name, params.get("arguments"), has_version)
    }

    fn decide(&mut self, id: Id, mut message: Json<'_>, original: &str, output: &mut Output) {
        let verdict = self.judge(&mut message, output);
        let call = self.begin(&message);
        match verdict {
            Ok(origin) if self.can_send(&id, output) => {
                self.requests.insert(Request::new(id, "tools/call", origin, Some(call)));
                send(&message, original, &mut output.to_server);
            }
            Ok(_) => _ = self.record(&call, Ending::Denied("undeliverable"), output),
            Err(Refusal(reason, text)) => {
                self.record(&call, Ending::Denied(reason), output);
                if reason == MALFORMED {
                    send_error(Some(&id), INVALID_PARAMS, &text, &mut output.to_client);
                } else {
                    send_tool_error(&id, &text, call.wants_result_type, &mut output.to_client);
                }
                output.notices.push(Notice::Denied { tool: call.tool, reason });
            }
        }
    }

    /// Restores the arguments in `message`, and judges the call as the server would get it.
    fn judge(&mut self, message: &mut Json<'_>, output: &mut Output) -> Result<Origin, Refusal> {
        let malformed = |text: &str| Refusal(MALFORMED, text.to_owned());
        let params = message
            .get_mut("params")
            .filter(|params| !has_misspelled_member(params, &["name", "arguments"]))
            .ok_or_else(|| malformed("a tool call has the parameters name and arguments"))?;
        let holds_envelope = match params.get_mut("arguments") {
            None | Some(Json::Literal("null")) => false,
            Some(arguments @ Json::Object(_)) => self.restore(arguments)?,
            Some(_) => return Err(malformed("a tool call's arguments must be an object")),
        };
        let name = params.get_str("name").ok_or_else(|| malformed("a tool call needs a name"))?;
        let arguments = match params.get("arguments") {
            Some(arguments @ Json::Object(_)) if self.run.policy().binds_arguments(name) => {
                arguments.to_value().ok_or_else(|| malformed("a number is out of range"))?
            }
            _ => Value::Object(Map::new()),
        };

        // Where the mark cannot matter, its absence should not be given as the reason.
        let mark = self.catalog.mark(name).or_else(|| (!self.depends_on_mark(name)).then_some(true));
        let tool = Tool { name, marked_read_only: mark == Some(true) };
        self.run.before_tool(tool, &arguments).map_err(|denial| match denial.reason {
            DenialReason::NotMarkedReadOnly if mark.is_none() => {
                Refusal("not_listed", "The call was not made: the server did not list this tool.".to_owned())
            }
            _ => Refusal(denial.reason.code(), denial.to_string()),
        })?;
        if holds_envelope {
            let tag = self.run.policy().fence().name();
            let text = format!(
                "The call was not made: an argument holds a whole {tag} envelope. Its tags only \
                 mark where the text came from, and are no part of it. Send the body alone: the \
                 text between the tags, exactly as you were shown it."
            );
            return Err(Refusal("envelope_in_arguments", text));
        }
        self.audit.check().map_err(|error| {
            output.notices.push(Notice::AuditFailed(error.to_string()));
            let text = "The call was not made, because the audit log cannot be written.";
            Refusal("audit_log", text.to_owned())
        })?;
        Ok(Origin::tool(name))
    }

    /// Undoes the escapes that were handed out. Returns whether an envelope stood there before:
    /// one that appears only through restoring was in the data, and may go back.
    fn restore(&self, arguments: &mut Json<'_>) -> Result<bool, Refusal> {
        let (mut holds_envelope, mut has_changed) = (false, false);
        if self.wraps {
            arguments.for_each_text(&mut |text| {
                holds_envelope |= self.run.policy().fence().strip(text).len() != text.len();
                if let Some(restored) = self.handed_out.restore(text) {
                    *text = Text::new(restored);
                    has_changed = true;
                }
            });
        }
        if has_changed && arguments.repeats_a_key() {
            let text = "two keys in the arguments are the same once their escapes are restored";
            return Err(Refusal(MALFORMED, text.to_owned()));
        }
        Ok(holds_envelope)
    }

    /// Returns whether the line was written.
    pub(super) fn record(&mut self, call: &Call, ending: Ending<'_>, output: &mut Output) -> bool {
        let written = self.audit.record(call, ending);
        if let Err(error) = &written {
            output.notices.push(Notice::AuditFailed(error.to_string()));
        }
        written.is_ok()
    }

    pub(super) fn record_without_result(
        &mut self,
        request: &Request,
        outcome: &'static str,
        output: &mut Output,
    ) {
        if let Some(call) = &request.call {
            self.record(call, Ending::Allowed { outcome, result: None, findings: &[] }, output);
        }
    }
}
