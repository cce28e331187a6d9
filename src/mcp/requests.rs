//! The client's requests that the server has yet to answer.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::door::Origin;
use super::json::{self, Json};
use super::message::{INTERNAL_ERROR, INVALID_REQUEST, Id, Key, send_error};
use super::method::Method;
use super::output::Output;
use super::tool_call::Caller;
use crate::guard::unique_id::unique_id;

/// How long to wait for a proper reply after a broken line that can only have meant this request.
const PATIENCE_FOR_ONE: Duration = Duration::from_secs(2);
/// The same when it may have meant another.
const PATIENCE_FOR_SEVERAL: Duration = Duration::from_secs(10);
/// Past this, every id counts as abandoned.
const MAX_ABANDONED: usize = 100_000;

#[derive(Debug)]
pub(super) struct Request {
    pub id: Id,
    pub method: Method,
    pub origin: Origin,
    pub purpose: Purpose,
}

#[derive(Debug)]
pub(super) enum Purpose {
    /// With the call's fingerprint, if the server can ask for input and have it repeated.
    Call(Caller, Option<String>),
    /// The first page of the tools.
    FirstPage,
    Other,
}

#[derive(Debug)]
struct Open {
    request: Request,
    /// The id that the server knows it by.
    sent_as: Id,
    /// When a line that may have been its reply was dropped.
    suspected_at: Option<Duration>,
}

impl Open {
    /// A subscription stays open, and older servers may ignore the discovery probe.
    fn expects_reply(&self) -> bool {
        !matches!(self.request.method, Method::Listen | Method::Discover)
    }
}

#[derive(Debug, Default)]
pub(super) struct Requests {
    /// In the order sent.
    open: BTreeMap<u64, Open>,
    by_client_id: BTreeMap<Key, u64>,
    by_server_id: BTreeMap<Key, u64>,
    sent: u64,
    /// All before this one have been suspected, so that each broken line need not visit them again.
    suspected_up_to: u64,
    /// Ids whose reply may still come, though nobody waits for it. A request that uses one again goes out under
    /// another, or it would get that reply.
    abandoned: BTreeSet<Key>,
    pub server_has_closed: bool,
}

impl Requests {
    /// Answers with an error if a request with this id could get no reply of its own.
    pub fn can_send(&self, id: &Id, output: &mut Output) -> bool {
        let (code, text) = match (self.server_has_closed, self.by_client_id.contains_key(&id.key)) {
            (true, _) => (INTERNAL_ERROR, "the server has closed the connection"),
            (_, true) => (INVALID_REQUEST, "another open request has this id"),
            _ => return true,
        };
        send_error(Some(id), code, text, &mut output.to_client);
        false
    }

    fn is_abandoned(&self, key: &Key) -> bool {
        self.abandoned.len() >= MAX_ABANDONED
            || self.abandoned.contains(key)
            || self.abandoned.contains(&key.twin())
    }

    pub fn send(&mut self, request: Request, line: &str, output: &mut Output) {
        let mut sent_as = request.id.clone();
        match self.is_abandoned(&sent_as.key).then(|| json::read(line)) {
            Some(Ok(mut message)) => {
                sent_as = Id::named(format!("xpia-{}", unique_id()));
                message.set("id", Json::Literal(&sent_as.spelling));
                output.to_server.extend([&message.printed(), "\n"]);
            }
            _ => output.to_server.push_str(line),
        }
        self.sent += 1;
        self.by_client_id.insert(request.id.key.clone(), self.sent);
        self.by_server_id.insert(sent_as.key.clone(), self.sent);
        self.open.insert(self.sent, Open { request, sent_as, suspected_at: None });
    }

    /// The request with this id at the server, or else the one that a lenient client would match.
    fn number(&self, id: &Id) -> Option<u64> {
        let twin = || self.by_server_id.get(&id.key.twin()).filter(|_| !self.is_abandoned(&id.key));
        self.by_server_id.get(&id.key).or_else(twin).copied()
    }

    fn remove(&mut self, number: u64) -> Option<Open> {
        let open = self.open.remove(&number)?;
        self.by_client_id.remove(&open.request.id.key);
        self.by_server_id.remove(&open.sent_as.key);
        Some(open)
    }

    fn abandon(&mut self, number: u64) -> Option<Open> {
        let open = self.remove(number)?;
        if self.abandoned.len() < MAX_ABANDONED {
            self.abandoned.insert(open.sent_as.key.clone());
        }
        Some(open)
    }

    pub fn take_for_reply(&mut self, id: &Id) -> Option<Request> {
        Some(self.remove(self.number(id)?)?.request)
    }

    /// For a reply that cannot be read, and that a proper one may follow.
    pub fn take_for_broken_reply(&mut self, id: &Id) -> Option<Request> {
        Some(self.abandon(self.number(id)?)?.request)
    }

    /// The request that the client has taken back, and its id at the server.
    pub fn cancel(&mut self, id: &Id) -> Option<(Request, Id)> {
        self.abandon(*self.by_client_id.get(&id.key)?).map(|open| (open.request, open.sent_as))
    }

    pub fn take_all(&mut self) -> Vec<Request> {
        Vec::from_iter(self.open.keys().copied())
            .into_iter()
            .filter_map(|number| Some(self.remove(number)?.request))
            .collect()
    }

    pub fn expects_replies(&self) -> bool {
        self.open.values().any(Open::expects_reply)
    }

    /// Notes that the reply to `id`, or without one to any request, may have been lost.
    pub fn suspect_loss(&mut self, id: Option<&Id>, now: Duration) {
        let numbers = match id.map(|id| self.number(id)) {
            Some(Some(number)) => number..=number,
            Some(None) => return,
            None => std::mem::replace(&mut self.suspected_up_to, self.sent + 1)..=u64::MAX,
        };
        for (_, open) in self.open.range_mut(numbers).filter(|(_, open)| id.is_some() || open.expects_reply())
        {
            open.suspected_at.get_or_insert(now);
        }
    }

    pub fn take_lost(&mut self, now: Duration) -> Vec<Request> {
        let suspected =
            Vec::from_iter(self.open.iter().filter_map(|(number, open)| Some((*number, open.suspected_at?))));
        let patience = if suspected.len() == 1 { PATIENCE_FOR_ONE } else { PATIENCE_FOR_SEVERAL };
        let lost = suspected.into_iter().filter(|(_, at)| now - *at >= patience);
        lost.filter_map(|(number, _)| Some(self.abandon(number)?.request)).collect()
    }
}
