//! The client's requests that the server has yet to answer.

use std::collections::BTreeMap;
use std::time::Duration;

use super::message::{Id, Key};
use super::rewrite::Origin;

/// How long to wait for a proper reply after a broken line that can only have meant this request.
const PATIENCE_FOR_ONE: Duration = Duration::from_secs(2);
/// The same when it may have meant another.
const PATIENCE_FOR_SEVERAL: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Call {
    pub tool: String,
    /// Whether the client's protocol version wants a `resultType` in results.
    pub wants_result_type: bool,
}

#[derive(Debug)]
pub(super) struct Request {
    pub id: Id,
    pub method: String,
    pub origin: Origin,
    /// For `tools/call`.
    pub call: Option<Call>,
    /// When a line that may have been its reply was dropped.
    doubted_at: Option<Duration>,
}

impl Request {
    pub fn new(id: Id, method: &str, origin: Origin, call: Option<Call>) -> Self {
        Self { id, method: method.to_owned(), origin, call, doubted_at: None }
    }

    /// A subscription stays open, and older servers may ignore the discovery probe.
    fn expects_reply(&self) -> bool {
        !matches!(&*self.method, "subscriptions/listen" | "server/discover")
    }
}

#[derive(Debug, Default)]
pub(super) struct Requests(BTreeMap<Key, Request>);

impl Requests {
    pub fn contains(&self, id: &Id) -> bool {
        self.0.contains_key(&id.key)
    }

    pub fn insert(&mut self, request: Request) {
        self.0.insert(request.id.key.clone(), request);
    }

    /// Takes the request with this id, or else the one that a lenient client would match.
    pub fn take(&mut self, id: &Id) -> Option<Request> {
        self.0.remove(&id.key).or_else(|| self.0.remove(&id.key.twin()))
    }

    pub fn take_all(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.0).into_values().collect()
    }

    pub fn expects_replies(&self) -> bool {
        self.0.values().any(Request::expects_reply)
    }

    /// Notes that the reply to `id`, or without one to any request, may have been lost.
    pub fn doubt(&mut self, id: Option<&Id>, now: Duration) {
        for (key, request) in &mut self.0 {
            let is_meant = |id: &Id| *key == id.key || *key == id.key.twin();
            if id.map_or(request.expects_reply(), is_meant) {
                request.doubted_at.get_or_insert(now);
            }
        }
    }

    pub fn take_lost(&mut self, now: Duration) -> Vec<Request> {
        let doubted = self.0.values().filter(|request| request.doubted_at.is_some()).count();
        let patience = if doubted == 1 { PATIENCE_FOR_ONE } else { PATIENCE_FOR_SEVERAL };
        let is_lost = |request: &Request| request.doubted_at.is_some_and(|at| now - at >= patience);
        self.0.extract_if(.., |_, request| is_lost(request)).map(|(_, request)| request).collect()
    }
}
