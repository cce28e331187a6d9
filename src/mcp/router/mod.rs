//! What becomes of each message, by its kind and method. This file has what both directions share.

mod from_client;
mod from_server;
mod replies;

use std::collections::HashMap;

use super::door::{Door, Origin};
use super::gatekeeper::Gatekeeper;
use super::host::Host;
use super::json::Json;
use super::message::{INTERNAL_ERROR, send_error};
use super::method::Method;
use super::output::Output;
use super::requests::{Purpose, Request, Requests};
use crate::guard::audit::{Fingerprint, Outcome};
use crate::guard::{Call, Finding, Run, RunError};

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

    /// Where the text that belongs to a request or a notification comes from.
    fn origin(&self, method: &Method, params: &Json<'_>) -> Origin {
        let shows_apps = self.host.of_request(params).shows_apps;
        match params.get_str("taskId").and_then(|task| self.tasks.get(task)) {
            Some(tool) if method.is_about_a_task() => tool.clone(),
            _ => Origin::request(method, params, shows_apps),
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
        let Purpose::Call(..) = request.purpose else { return Ok(()) };
        let tool = request.origin.tool.as_deref().unwrap_or(request.method.name());
        let ended =
            self.door.run.end_call(Call::new(tool).id(&*request.id.spelling), outcome, || result, findings);
        ended.inspect_err(|fault| output.notices.push(fault.clone().into()))
    }
}
