//! What becomes of each message, by its kind and method.

use std::collections::HashMap;

use super::catalog::{Tools, add_tools};
use super::door::{Door, Origin, Shut};
use super::gatekeeper::Gatekeeper;
use super::host::Host;
use super::json::Json;
use super::message::{
    INTERNAL_ERROR, INVALID_REQUEST, Id, Key, Kind, METHOD_NOT_FOUND, Message, PARSE_ERROR, error_code,
    line_of, send_error,
};
use super::method::Method;
use super::output::{Notice, Output};
use super::own_requests::{Asked, Own};
use super::requests::{Purpose, Request, Requests};
use super::rules::{self, Rule};
use super::skim::Glimpse;
use super::tool_call::{Answer, QUESTION_MARK, ToolCall};
use crate::Fence;
use crate::guard::audit::{Fingerprint, Outcome, shortened};
use crate::guard::gate::is_misspelling;
use crate::guard::{Call, Finding, Run, RunError};

/// Past this, the proxy starts afresh; a forgotten task's result is wrapped as any other.
const MAX_TASKS: usize = 100_000;
const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";

#[derive(Debug)]
pub(super) struct Router {
    pub door: Door,
    pub gatekeeper: Gatekeeper,
    requests: Requests,
    /// As `initialize` describes it.
    host: Host,
    /// The tool behind each task.
    tasks: HashMap<String, Origin>,
    server_has_spoken: bool,
}

impl Router {
    pub fn new(run: Run) -> Self {
        let (requests, host, tasks) = Default::default();
        Self {
            door: Door { run: run.clone(), wraps: true },
            gatekeeper: Gatekeeper::new(run),
            requests,
            host,
            tasks,
            server_has_spoken: false,
        }
    }

    pub fn expects_replies(&self) -> bool {
        self.gatekeeper.holds_calls()
            || self.gatekeeper.own.awaits_a_person()
            || self.requests.expects_replies()
    }

    pub fn sweep(&mut self, output: &mut Output) {
        self.gatekeeper.tick(self.server_has_spoken, &mut self.requests, output);
        for request in self.requests.take_lost(self.gatekeeper.now) {
            self.fail(request, "the server's reply could not be read", output);
        }
    }

    pub fn server_closed(&mut self, output: &mut Output) {
        self.requests.server_has_closed = true;
        self.gatekeeper.abandon_listing(&mut self.requests, output);
        self.gatekeeper.stop_asking(output);
        for request in self.requests.take_all() {
            self.fail(request, "the server closed the connection without a reply", output);
        }
    }

    /// The fence whose escapes the client has been shown.
    fn fence(&self) -> Option<&Fence> {
        self.door.wraps.then(|| self.door.run.policy().fence())
    }

    /// Where the text that belongs to a request or a notification comes from.
    fn origin(&self, method: &Method, params: &Json<'_>) -> Origin {
        let shows_apps = self.host.of_request(params).shows_apps;
        match (params.get_str("uri"), params.get_str("taskId").and_then(|task| self.tasks.get(task))) {
            (Some(uri), _) if *method == Method::ReadResource => Origin::resource(uri, shows_apps),
            (_, Some(tool)) if method.is_about_a_task() => tool.clone(),
            _ => Origin::method(method, shows_apps),
        }
    }

    pub fn client_sent(&mut self, Message { kind, mut json, original }: Message<'_>, output: &mut Output) {
        let resembles_call = |method: &Method| is_misspelling(method.name(), Method::CallTool.name());
        match kind {
            Kind::Request(id, Method::CallTool) => {
                let call = ToolCall::read(id, json, original, self.host, self.fence());
                self.gatekeeper.submit(call, &mut self.requests, output);
            }
            Kind::Request(id, method) if resembles_call(&method) => {
                send_error(
                    Some(&id),
                    METHOD_NOT_FOUND,
                    "the method is spelled tools/call",
                    &mut output.to_client,
                );
            }
            Kind::Request(id, method) => self.pass_request(id, method, json, original, output),
            Kind::Notification(method) if method == Method::CallTool || resembles_call(&method) => {
                output.notices.push(Notice::DroppedFromClient("a tool call needs an id".into()));
            }
            Kind::Notification(Method::Cancelled) => self.cancel(json, original, output),
            Kind::Notification(_) => output.to_server += &line_of(&json, original),
            Kind::Reply(Some(Id { key: Key::String(id), .. })) if id.starts_with(QUESTION_MARK) => {
                self.answered(&id, json.get("result").map(Answer::of), output);
            }
            Kind::Reply(_) => {
                json.get_mut("result")
                    .zip(self.fence())
                    .into_iter()
                    .for_each(|(result, fence)| result.restore(fence));
                output.to_server += &line_of(&json, original);
            }
        }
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
            for key in ["inputResponses", "arguments", "argument", "context"] {
                params.get_mut(key).into_iter().for_each(|value| value.restore(fence));
            }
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

    /// Drops a line from the client, and gives an error to whoever would wait for it.
    pub fn refuse_from_client(&mut self, seen: &[Glimpse], code: i64, cause: &str, output: &mut Output) {
        output.notices.push(Notice::DroppedFromClient(cause.to_owned()));
        let text = format!("the client's message was not passed on: {cause}");
        if seen.iter().all(|glimpse| glimpse.id.is_none()) {
            send_error(None, code, &text, &mut output.to_client);
        }
        for (id, glimpse) in seen.iter().filter_map(|glimpse| Some((glimpse.id.as_ref()?, glimpse))) {
            match (&id.key, glimpse.has_outcome && !glimpse.has_method) {
                (Key::String(key), true) if key.starts_with(QUESTION_MARK) => {
                    self.answered(key, None, output)
                }
                (_, true) => send_error(Some(id), INTERNAL_ERROR, &text, &mut output.to_server),
                (_, false) => send_error(Some(id), code, &text, &mut output.to_client),
            }
        }
    }

    /// `len` is the length of the message's line.
    pub fn server_sent(
        &mut self,
        Message { kind, mut json, original }: Message<'_>,
        len: usize,
        output: &mut Output,
    ) {
        self.server_has_spoken = true;
        let (id, method) = match kind {
            Kind::Reply(id) => return self.reply(id, json, original, len, output),
            Kind::Request(id, method) => (Some(id), method),
            Kind::Notification(method) => (None, method),
        };
        let params = json.at("params");
        let is_own = params
            .at("_meta")
            .get_str(SUBSCRIPTION_KEY)
            .is_some_and(|id| self.gatekeeper.own.is_subscription(id));
        // The tools may have changed before the subscription began.
        if method == Method::ToolsChanged || (is_own && method == Method::Acknowledged) {
            self.gatekeeper.tools_changed();
        }
        let is_reserved = |id: &Id| matches!(&id.key, Key::String(key) if key.starts_with(QUESTION_MARK));
        let admitted = match () {
            () if is_own && id.is_none() => return,
            () if !rules::is_identifier(method.name()) => Err("its method is not a name".to_owned()),
            () if id.iter().chain(&Id::of(params.at("requestId"))).any(is_reserved) => {
                Err("its id is like one of the proxy's".to_owned())
            }
            () => {
                let origin = self.origin(&method, params);
                self.door
                    .admit(&mut json, len, rules::params(&method), &origin)
                    .map_err(|shut| shut.to_string())
            }
        };
        match admitted {
            Ok(_) => output.to_client += &line_of(&json, original),
            Err(cause) => {
                id.iter().for_each(|id| {
                    send_error(
                        Some(id),
                        INVALID_REQUEST,
                        "the request was not passed on",
                        &mut output.to_server,
                    )
                });
                output.notices.push(Notice::DroppedFromServer(cause));
            }
        }
    }

    fn reply(&mut self, id: Option<Id>, mut json: Json<'_>, original: &str, len: usize, output: &mut Output) {
        let result = json.at("result");
        if self.gatekeeper.server.is_none() {
            self.gatekeeper.server =
                result.at("_meta").at(SERVER_KEY).get_str("name").map(|name| shortened(name).into());
        }
        if let Some(own) = id.as_ref().and_then(|id| self.gatekeeper.own.take_from_server(id)) {
            return self.own_reply(own, json, len, output);
        }
        let Some(request) = id.as_ref().and_then(|id| self.requests.take_for_reply(id)) else {
            if id.is_none() && matches!(error_code(json.at("error")), Some(PARSE_ERROR | INVALID_REQUEST)) {
                self.requests.doubt(None, self.gatekeeper.now);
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
            self.take_note(&request, outcome, result, output);
        }
        let admitted = self.door.admit(&mut json, len, rules::result(&request.method), &request.origin);
        let logged =
            self.end_call(&request, outcome, fingerprint, admitted.as_deref().unwrap_or_default(), output);
        let text = match admitted.and(logged.map_err(Shut::from)) {
            Ok(()) => {
                let mut json: Json<'_> = json;
                json.set("id", Json::Literal(&request.id.spelling));
                return output.to_client += &line_of(&json, original);
            }
            Err(Shut::Unrecorded(fault)) => {
                output.notices.push(fault.clone().into());
                fault.for_the_model().to_owned()
            }
            Err(Shut::Overgrown(cause)) => {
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
    fn take_note(&mut self, request: &Request, outcome: Outcome, result: &mut Json<'_>, output: &mut Output) {
        match (&request.method, &request.purpose, outcome) {
            (Method::Initialize, ..) if self.gatekeeper.server.is_none() => {
                self.gatekeeper.server =
                    result.at("serverInfo").get_str("name").map(|name| shortened(name).into());
            }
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

    /// Drops a line from the server, and gives an error to whoever would wait for it.
    pub fn refuse_from_server(&mut self, seen: &[Glimpse], code: i64, cause: &str, output: &mut Output) {
        output.notices.push(Notice::DroppedFromServer(cause.to_owned()));
        let text = format!("the server's message was not passed on: {cause}");
        for glimpse in seen {
            match (&glimpse.id, glimpse.is_reply(), glimpse.is_quoted) {
                (Some(id), true, false) if matches!(self.gatekeeper.own.get(id), Some(Own::Page)) => {
                    self.gatekeeper.abandon_listing(&mut self.requests, output);
                }
                (Some(id), true, false) => self
                    .requests
                    .take_for_broken_reply(id)
                    .into_iter()
                    .for_each(|request| self.fail(request, &text, output)),
                (id, true, _) => self.requests.doubt(id.as_ref(), self.gatekeeper.now),
                (Some(id), false, false) if glimpse.has_method => {
                    send_error(Some(id), code, &text, &mut output.to_server)
                }
                _ => {}
            }
        }
    }

    /// Answers a request with an error in the server's stead.
    fn fail(&self, request: Request, text: &str, output: &mut Output) {
        _ = self.end_call(&request, Outcome::Unanswered, None, &[], output);
        send_error(Some(&request.id), INTERNAL_ERROR, text, &mut output.to_client);
    }

    fn end_call(
        &self,
        request: &Request,
        outcome: Outcome,
        result: Option<Fingerprint>,
        findings: &[Finding],
        output: &mut Output,
    ) -> Result<(), RunError> {
        let (Purpose::Call(..), Some(tool)) = (&request.purpose, &request.origin.tool) else { return Ok(()) };
        let ended =
            self.door.run.end_call(Call::new(tool).id(&*request.id.spelling), outcome, || result, findings);
        ended.inspect_err(|fault| output.notices.push(fault.clone().into()))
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
