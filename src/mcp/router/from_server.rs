//! The server's requests and notifications, and its lines that cannot be read.

use super::Router;
use crate::mcp::message::{INVALID_REQUEST, Id, Kind, Message, line_of, send_error};
use crate::mcp::method::Method;
use crate::mcp::output::{Notice, Output};
use crate::mcp::own_requests::Own;
use crate::mcp::rules;
use crate::mcp::skim::Skimmed;
use crate::mcp::tool_call::question_id;

impl Router {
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
            .get_str(rules::SUBSCRIPTION_KEY)
            .is_some_and(|id| self.gatekeeper.own.is_subscription(id));
        // The tools may have changed before the subscription began.
        if method == Method::ToolsChanged || (is_own && method == Method::Acknowledged) {
            self.gatekeeper.tools_changed();
        }
        if is_own && id.is_none() {
            return;
        }
        let admitted = if !rules::is_identifier(method.name()) {
            Err("its method is not a name".to_owned())
        } else if id.iter().chain(&Id::of(params.at("requestId"))).any(|id| question_id(id).is_some()) {
            Err("its id is like one of the proxy's".to_owned())
        } else {
            let (rule, origin) = (rules::params(&method), self.origin(&method, params));
            self.door.admit(&mut json, len, rule, &origin).map_err(|cause| cause.to_string())
        };
        match admitted {
            Ok(_) => {
                self.gatekeeper.offers.learn(&method, &json);
                output.to_client += &line_of(&json, original);
            }
            Err(cause) => {
                if let Some(id) = &id {
                    send_error(
                        Some(id),
                        INVALID_REQUEST,
                        "the request was not passed on",
                        &mut output.to_server,
                    );
                }
                output.notices.push(Notice::DroppedFromServer(cause));
            }
        }
    }

    /// Drops a line from the server, and gives an error to whoever would wait for it.
    pub fn refuse_from_server(&mut self, skimmed: &[Skimmed], code: i64, cause: &str, output: &mut Output) {
        output.notices.push(Notice::DroppedFromServer(cause.to_owned()));
        let text = format!("the server's message was not passed on: {cause}");
        for object in skimmed {
            match (&object.id, object.is_reply(), object.is_quoted) {
                (Some(id), true, false) if matches!(self.gatekeeper.own.get(id), Some(Own::Page)) => {
                    self.gatekeeper.abandon_listing(&mut self.requests, output);
                }
                (Some(id), true, false) => {
                    if let Some(request) = self.requests.take_for_broken_reply(id) {
                        self.fail(request, &text, output);
                    }
                }
                (id, true, _) => self.requests.suspect_loss(id.as_ref(), self.gatekeeper.now),
                (Some(id), false, false) if object.has_method => {
                    send_error(Some(id), code, &text, &mut output.to_server)
                }
                _ => {}
            }
        }
    }
}
