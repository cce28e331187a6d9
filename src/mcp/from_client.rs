//! Messages from the client. All but tool calls pass as they are.

use super::json::Json;
use super::message::{INTERNAL_ERROR, INVALID_REQUEST, Id, Kind, METHOD_NOT_FOUND, send, send_error};
use super::output::{Notice, Output};
use super::proxy::Proxy;
use super::requests::Request;
use super::rewrite::Origin;
use super::skim::Glimpse;
use crate::guard::audit::Outcome;
use crate::guard::gate::is_misspelling;

impl Proxy {
    pub(super) fn client_message(
        &mut self,
        kind: Kind,
        message: Json<'_>,
        original: &str,
        output: &mut Output,
    ) {
        let method = message.get_str("method").unwrap_or_default();
        let is_call = method == "tools/call";
        let resembles_call = is_misspelling(method, "tools/call");
        match kind {
            Kind::Request(id) if resembles_call => {
                let text = "the method is spelled tools/call";
                send_error(Some(&id), METHOD_NOT_FOUND, text, &mut output.to_client);
            }
            Kind::Request(id) if is_call => self.call(id, message, original, output),
            Kind::Request(id) => {
                if self.can_send(&id, output) {
                    let origin = self.origin(method, message.get("params"));
                    self.requests.insert(Request::new(id, method, origin, None));
                    send(&message, original, &mut output.to_server);
                }
            }
            Kind::Notification if is_call || resembles_call => {
                output.notices.push(Notice::DroppedFromClient("a tool call needs an id".into()));
            }
            Kind::Notification if method == "notifications/cancelled" => {
                self.cancel(&message, original, output);
            }
            Kind::Notification | Kind::Reply(_) => send(&message, original, &mut output.to_server),
        }
    }

    /// Answers with an error if a request with this id could get no reply of its own.
    pub(super) fn can_send(&self, id: &Id, output: &mut Output) -> bool {
        let (code, text) = if self.server_has_closed {
            (INTERNAL_ERROR, "the server has closed the connection")
        } else if self.requests.contains(id) || self.catalog.awaits(id) {
            (INVALID_REQUEST, "another open request has this id")
        } else {
            return true;
        };
        send_error(Some(id), code, text, &mut output.to_client);
        false
    }

    /// Where the text that belongs to a request or a notification comes from.
    pub(super) fn origin(&self, method: &str, params: Option<&Json<'_>>) -> Origin {
        let param = |key| params.and_then(|params| params.get_str(key));
        let is_about_task = method.starts_with("tasks/") || method.starts_with("notifications/tasks");
        match (param("uri"), param("taskId").and_then(|task| self.tasks.get(task))) {
            (Some(uri), _) if method == "resources/read" => Origin::resource(uri),
            (_, Some(tool)) if is_about_task => Origin::tool(tool),
            _ => Origin::method(method),
        }
    }

    fn cancel(&mut self, message: &Json<'_>, original: &str, output: &mut Output) {
        if let Some(id) = message.get("params").and_then(|params| Id::of(params.get("requestId")?)) {
            if self.cancel_held(&id) {
                return;
            }
            if self.requests.contains(&id)
                && let Some(request) = self.requests.take(&id)
            {
                self.record_without_result(&request, Outcome::Cancelled, output);
            }
        }
        send(message, original, &mut output.to_server);
    }
}

/// Drops a line from the client, and gives an error to whoever would wait for it.
pub(super) fn refuse(seen: &[Glimpse], code: i64, cause: &str, output: &mut Output) {
    output.notices.push(Notice::DroppedFromClient(cause.to_owned()));
    let text = format!("the client's message was not passed on: {cause}");
    if seen.iter().all(|glimpse| glimpse.id.is_none()) {
        send_error(None, code, &text, &mut output.to_client);
    }
    for glimpse in seen.iter().filter(|glimpse| glimpse.id.is_some()) {
        if glimpse.has_outcome && !glimpse.has_method {
            send_error(glimpse.id.as_ref(), INTERNAL_ERROR, &text, &mut output.to_server);
        } else {
            send_error(glimpse.id.as_ref(), code, &text, &mut output.to_client);
        }
    }
}
