//! The server's replies, to the client's requests and to the proxy's own.

use super::Router;
use crate::guard::audit::{Fingerprint, Outcome, shortened};
use crate::mcp::catalog::{Tools, add_tools};
use crate::mcp::door::{Origin, Withheld};
use crate::mcp::json::Json;
use crate::mcp::message::{
    INTERNAL_ERROR, INVALID_REQUEST, Id, PARSE_ERROR, error_code, line_of, send_error,
};
use crate::mcp::method::Method;
use crate::mcp::output::{Notice, Output};
use crate::mcp::own_requests::Own;
use crate::mcp::requests::{Purpose, Request};
use crate::mcp::rules::{self, Rule};

/// Past this, the proxy starts afresh; a forgotten task's result is wrapped as any other.
const MAX_TASKS: usize = 100_000;

impl Router {
    pub(super) fn reply(
        &mut self,
        id: Option<Id>,
        mut json: Json<'_>,
        original: &str,
        len: usize,
        output: &mut Output,
    ) {
        self.gatekeeper.learn_server_name(json.at("result").at("_meta").at(rules::SERVER_KEY));
        if let Some(own) = id.as_ref().and_then(|id| self.gatekeeper.own.take_from_server(id)) {
            return self.own_reply(own, json, len, output);
        }
        let Some(request) = id.as_ref().and_then(|id| self.requests.take_for_reply(id)) else {
            if id.is_none() && matches!(error_code(json.at("error")), Some(PARSE_ERROR | INVALID_REQUEST)) {
                self.requests.suspect_loss(None, self.gatekeeper.now);
            }
            return output.notices.push(Notice::DroppedFromServer("it replies to no open request".into()));
        };
        if json.get("result").is_some_and(|result| !result.is_object()) {
            return self.fail(request, "the server's result is not an object", output);
        }
        let outcome = json.get("result").map_or(Outcome::Error, outcome_of);
        let is_logged = matches!(request.purpose, Purpose::Call(..)) && self.door.run.has_audit_log();
        let fingerprint = json
            .get("result")
            .or(json.get("error"))
            .filter(|_| is_logged)
            .map(|body| Fingerprint::of(&body.printed()));
        if let Some(result) = json.get_mut("result") {
            self.learn_from_result(&request, outcome, result, output);
        }
        let admitted = self.door.admit(&mut json, len, rules::result(&request.method), &request.origin);
        let logged =
            self.end_call(&request, outcome, fingerprint, admitted.as_deref().unwrap_or_default(), output);
        let text = match admitted.and(logged.map_err(Withheld::from)) {
            Ok(()) => {
                self.gatekeeper.offers.learn(&request.method, &json);
                let mut json: Json<'_> = json;
                json.set("id", Json::Literal(&request.id.spelling));
                return output.to_client += &line_of(&json, original);
            }
            Err(Withheld::Unrecorded(fault)) => {
                output.notices.push(fault.clone().into());
                fault.for_the_model().to_owned()
            }
            Err(Withheld::TooManyEnvelopes(cause)) => {
                output.notices.push(Notice::DroppedFromServer(cause.to_string()));
                format!("the server's message was not passed on: {cause}")
            }
        };
        match &request.purpose {
            Purpose::Call(caller, _) => caller.fail(&text, output),
            _ => send_error(Some(&request.id), INTERNAL_ERROR, &text, &mut output.to_client),
        }
    }

    /// What the proxy itself learns from a result.
    fn learn_from_result(
        &mut self,
        request: &Request,
        outcome: Outcome,
        result: &mut Json<'_>,
        output: &mut Output,
    ) {
        match (&request.method, &request.purpose, outcome) {
            (Method::Initialize, ..) => self.gatekeeper.learn_server_name(result.at("serverInfo")),
            (Method::ListTools, purpose, _) => {
                let mut tools = Tools::new();
                add_tools(result, &mut tools);
                self.gatekeeper.compare(
                    &tools,
                    matches!(purpose, Purpose::FirstPage) && result.at("nextCursor").is_null(),
                    output,
                );
                self.door.filter_tools(result, &tools, request.origin.is_for_app, output);
            }
            (_, Purpose::Call(_, Some(fingerprint)), Outcome::InputRequired) => {
                self.gatekeeper.note_interruption(fingerprint.clone(), result.get_str("requestState"));
            }
            (_, Purpose::Call(..), Outcome::Task)
                if let Some(task) = task_id(result).filter(|task| shortened(task) == *task) =>
            {
                if self.tasks.len() == MAX_TASKS {
                    self.tasks.clear();
                }
                self.tasks.insert(task.to_owned(), request.origin.clone());
            }
            _ => {}
        }
    }

    fn own_reply(&mut self, own: Own, mut json: Json<'_>, len: usize, output: &mut Output) {
        match (own, json.get("result")) {
            (Own::Page, Some(page)) => self.gatekeeper.add_page(page, &mut self.requests, output),
            (Own::Page, None) => {
                // A client that opens with a call learns from this error which version to use.
                if error_code(json.at("error")) == Some(rules::UNSUPPORTED_VERSION)
                    && self
                        .door
                        .admit(&mut json, len, Rule::Unknown, &Origin::method(&Method::CallTool, false))
                        .is_ok()
                {
                    for id in self.gatekeeper.drop_held() {
                        let mut reply = json.clone();
                        reply.set("id", Json::Literal(&id.spelling));
                        output.to_client += &line_of(&reply, "");
                    }
                }
                self.gatekeeper.abandon_listing(&mut self.requests, output);
            }
            (_, result) => self.gatekeeper.subscription_ended(result.is_none()),
        }
    }
}

/// The task that a result stands for: nested in 2025-11-25, flat in the later extension.
fn task_id<'a>(result: &'a Json<'_>) -> Option<&'a str> {
    result.get("task").unwrap_or(result).get_str("taskId")
}

fn outcome_of(result: &Json<'_>) -> Outcome {
    match (result.has("isError", "true"), result.get_str("resultType"), task_id(result)) {
        (true, ..) => Outcome::ToolError,
        (_, Some("input_required"), _) => Outcome::InputRequired,
        (.., Some(_)) => Outcome::Task,
        _ => Outcome::Result,
    }
}
