//! The proxy's own open requests, to either side.
//!
//! Each has an id that nobody can guess, so neither side can collide with one, and the server cannot answer a
//! question. An entry is taken out by its first reply, so none can be replayed.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::message::{Id, send_request, send_result};
use super::method::Method;
use super::output::Output;
use super::tool_call::{QUESTION_PREFIX, ToolCall};
use crate::guard::Question;
use crate::guard::unique_id::unique_id;

/// Nobody reads more at once.
const MAX_QUESTIONS: usize = 256;
const MAX_QUESTION_BYTES: usize = 128 << 20;
/// A stateless client may drop a question without a word.
const QUESTION_LIFE: Duration = Duration::from_secs(3600);

#[derive(Debug)]
pub(super) enum Own {
    /// To the server, for a page of its tools.
    Page,
    /// To the server, to hear when they change.
    Subscription,
    /// To the client.
    Question(Box<Asked>),
}

#[derive(Debug)]
pub(super) struct Asked {
    pub question: Question,
    /// A stateless client has had its reply, and repeats the call with the answer. Any other waits.
    pub call: ToolCall,
    since: Duration,
}

impl Asked {
    pub fn is_awaited(&self) -> bool {
        !self.call.caller.host.is_stateless
    }
}

#[derive(Debug, Default)]
pub(super) struct OwnRequests(HashMap<String, Own>);

impl OwnRequests {
    pub fn get(&self, id: &Id) -> Option<&Own> {
        self.0.get(id.as_str()?)
    }

    pub fn is_subscription(&self, id: &str) -> bool {
        matches!(self.0.get(id), Some(Own::Subscription))
    }

    pub fn send_to_server(&mut self, own: Own, method: Method, params: Value, output: &mut Output) {
        let id = format!("xpia-{}", unique_id());
        send_request(Some(&id), &method, params, &mut output.to_server);
        self.0.insert(id, own);
    }

    /// The request that the server's reply with this id is for.
    pub fn take_from_server(&mut self, id: &Id) -> Option<Own> {
        self.get(id).filter(|own| !matches!(own, Own::Question(_)))?;
        self.0.remove(id.as_str()?)
    }

    pub fn forget_pages(&mut self) {
        self.0.retain(|_, own| !matches!(own, Own::Page));
    }

    /// Whether one more question about a call of this size may wait. It makes room by dropping the oldest of those
    /// that no client waits for.
    pub fn make_room(&mut self, bytes: usize) -> bool {
        loop {
            let (count, all) = self
                .questions()
                .fold((0, bytes), |(count, all), (_, asked)| (count + 1, all + asked.call.line.len()));
            if count < MAX_QUESTIONS && (count == 0 || all <= MAX_QUESTION_BYTES) {
                return true;
            }
            let oldest = self
                .questions()
                .filter(|(_, asked)| !asked.is_awaited())
                .min_by_key(|(_, asked)| asked.since);
            let Some(id) = oldest.map(|(id, _)| id.to_owned()) else { return false };
            self.0.remove(&id);
        }
    }

    /// Puts a question to the person, in the way of the call's protocol version.
    pub fn ask(&mut self, question: Question, call: ToolCall, now: Duration, output: &mut Output) {
        let id = format!("{QUESTION_PREFIX}-{}{}", unique_id(), unique_id());
        let remember = json!({
            "type": "boolean",
            "title": "Remember",
            "description": "Do not ask again about these destinations, or these hosts, for this tool",
            "default": false,
        });
        let form = json!({
            "message": format!("xpia: {}", question.prompt()),
            "requestedSchema": {"type": "object", "properties": {"remember": remember}},
        });
        if call.caller.host.is_stateless {
            let request = json!({"method": Method::Elicit.name(), "params": form});
            let result = json!({"resultType": "input_required", "inputRequests": {QUESTION_PREFIX: request}, "requestState": id});
            send_result(&call.caller.id, &result, &mut output.to_client);
        } else {
            send_request(Some(&id), &Method::Elicit, form, &mut output.to_client);
        }
        self.0.insert(id, Own::Question(Asked { question, call, since: now }.into()));
    }

    /// Takes out the question with this id, if it `fits`.
    pub fn take_question(&mut self, id: &str, fits: impl FnOnce(&Asked) -> bool) -> Option<Box<Asked>> {
        if !matches!(self.0.get(id)?, Own::Question(asked) if fits(asked)) {
            return None;
        }
        if let Own::Question(asked) = self.0.remove(id)? { Some(asked) } else { None }
    }

    /// Takes back the questions that a client waits for and that fit, and gives their calls.
    pub fn withdraw(&mut self, fits: impl Fn(&ToolCall) -> bool, output: &mut Output) -> Vec<ToolCall> {
        let fitting = self.questions().filter(|(_, asked)| asked.is_awaited() && fits(&asked.call));
        let ids = Vec::from_iter(fitting.map(|(id, _)| id.to_owned()));
        ids.iter().for_each(|id| {
            send_request(None, &Method::Cancelled, json!({"requestId": id}), &mut output.to_client)
        });
        ids.iter().filter_map(|id| Some(self.take_question(id, |_| true)?.call)).collect()
    }

    pub fn expire(&mut self, now: Duration) {
        let has_expired = |asked: &Asked| !asked.is_awaited() && now - asked.since > QUESTION_LIFE;
        self.0.retain(|_, own| !matches!(own, Own::Question(asked) if has_expired(asked)));
    }

    pub fn awaits_a_person(&self) -> bool {
        self.questions().any(|(_, asked)| asked.is_awaited())
    }

    fn questions(&self) -> impl Iterator<Item = (&str, &Asked)> {
        self.0.iter().filter_map(
            |(id, own)| if let Own::Question(asked) = own { Some((&**id, &**asked)) } else { None },
        )
    }
}
