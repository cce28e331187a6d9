//! The client's messages.

use super::Router;
use crate::Fence;
use crate::guard::audit::Outcome;
use crate::guard::gate::is_misspelling;
use crate::mcp::host::Host;
use crate::mcp::json::Json;
use crate::mcp::message::{INTERNAL_ERROR, Id, Kind, METHOD_NOT_FOUND, Message, line_of, send_error};
use crate::mcp::method::Method;
use crate::mcp::output::{Notice, Output};
use crate::mcp::own_requests::Asked;
use crate::mcp::requests::{Purpose, Request};
use crate::mcp::resources::uris_in;
use crate::mcp::skim::Skimmed;
use crate::mcp::tool_call::{Answer, ToolCall, question_id, restore_params};

impl Router {
    pub fn client_sent(&mut self, Message { kind, mut json, original }: Message<'_>, output: &mut Output) {
        let resembled = |method: &Method| {
            Method::GATED.into_iter().find(|gated| is_misspelling(method.name(), gated.name()))
        };
        let is_gated = |method: &Method| {
            *method == Method::CallTool
                || uris_in(method, json.at("params")).is_none_or(|uris| !uris.is_empty())
        };
        match kind {
            Kind::Request(id, method) if is_gated(&method) => {
                let call = ToolCall::read(id, method, json, original, self.host, self.fence());
                self.gatekeeper.submit(call, &mut self.requests, output);
            }
            Kind::Request(id, ref method) if let Some(gated) = resembled(method) => {
                let text = format!("the method is spelled {}", gated.name());
                send_error(Some(&id), METHOD_NOT_FOUND, &text, &mut output.to_client);
            }
            Kind::Request(id, method) => self.pass_request(id, method, json, original, output),
            Kind::Notification(method) if is_gated(&method) || resembled(&method).is_some() => {
                let cause = "a tool call, or a request about a resource, needs an id";
                output.notices.push(Notice::DroppedFromClient(cause.into()));
            }
            Kind::Notification(Method::Cancelled) => self.cancel(json, original, output),
            Kind::Notification(_) => output.to_server += &line_of(&json, original),
            Kind::Reply(Some(ref id)) if let Some(id) = question_id(id) => {
                self.answered(id, json.get("result").map(Answer::of), output);
            }
            Kind::Reply(_) => {
                if let Some((result, fence)) = json.get_mut("result").zip(self.fence()) {
                    result.restore(fence);
                }
                output.to_server += &line_of(&json, original);
            }
        }
    }

    /// Drops a line from the client, and gives an error to whoever would wait for it.
    pub fn refuse_from_client(&mut self, skimmed: &[Skimmed], code: i64, cause: &str, output: &mut Output) {
        output.notices.push(Notice::DroppedFromClient(cause.to_owned()));
        let text = format!("the client's message was not passed on: {cause}");
        if skimmed.iter().all(|object| object.id.is_none()) {
            send_error(None, code, &text, &mut output.to_client);
        }
        for (id, object) in skimmed.iter().filter_map(|object| Some((object.id.as_ref()?, object))) {
            match (question_id(id), object.has_outcome && !object.has_method) {
                (Some(question), true) => self.answered(question, None, output),
                (_, true) => send_error(Some(id), INTERNAL_ERROR, &text, &mut output.to_server),
                (_, false) => send_error(Some(id), code, &text, &mut output.to_client),
            }
        }
    }

    /// The fence whose escapes the client has been shown.
    fn fence(&self) -> Option<&Fence> {
        self.door.wraps.then(|| self.door.run.policy().fence())
    }

    fn answered(&mut self, id: &str, answer: Option<Answer>, output: &mut Output) {
        if let Some(asked) = self.gatekeeper.own.take_question(id, Asked::is_awaited) {
            self.gatekeeper.answered(*asked, answer, &mut self.requests, output);
        }
    }

    fn pass_request(
        &mut self,
        id: Id,
        method: Method,
        mut json: Json<'_>,
        original: &str,
        output: &mut Output,
    ) {
        if !self.requests.can_send(&id, output) {
            return;
        }
        let params = json.at("params");
        if method == Method::Initialize {
            self.host = Host::with(params.get("capabilities"));
        }
        let origin = self.origin(&method, params);
        let purpose = if method == Method::ListTools && params.at("cursor").is_null() {
            Purpose::FirstPage
        } else {
            Purpose::Other
        };
        if let Some((params, fence)) = json.get_mut("params").zip(self.fence()) {
            restore_params(params, fence);
        }
        self.requests.send(Request { id, method, origin, purpose }, &line_of(&json, original), output);
    }

    fn cancel(&mut self, json: Json<'_>, original: &str, output: &mut Output) {
        let id = Id::of(json.at("params").at("requestId"));
        if id.as_ref().is_some_and(|id| self.gatekeeper.cancel(id, output)) {
            return;
        }
        let (cancelled, mut json) = (id.and_then(|id| self.requests.cancel(&id)), json);
        if let Some((request, sent_as)) = &cancelled {
            _ = self.end_call(request, Outcome::Cancelled, None, &[], output);
            if let Some(params) = json.get_mut("params").filter(|_| sent_as.key != request.id.key) {
                params.set("requestId", Json::Literal(&sent_as.spelling));
            }
        }
        output.to_server += &line_of(&json, original);
    }
}
