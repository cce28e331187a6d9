//! The URIs in a client's requests, and which of them need nobody's word.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::json::Json;
use super::message::has_misspelled_member;
use super::method::Method;
use crate::guard::audit::Fingerprint;
use crate::guard::gate::{is_local, own_start};

/// At least the latest so many are kept, and at most twice as many.
const MAX_OFFERS: usize = 100_000;

/// The keys that lead from a request's parameters to its URI, or its list of them.
fn place_of_uris(method: &Method) -> Option<&'static [&'static str]> {
    Some(match method {
        Method::ReadResource | Method::Subscribe | Method::Unsubscribe => &["uri"],
        Method::Listen => &["notifications", "resourceSubscriptions"],
        Method::Complete => &["ref", "uri"],
        _ => return None,
    })
}

/// The URIs of a request. None if some server could find others in it.
pub(super) fn uris_in<'j>(method: &Method, params: &'j Json<'_>) -> Option<Vec<&'j str>> {
    let Some(place) = place_of_uris(method) else { return Some(Vec::new()) };
    let found = place.iter().try_fold(params, |object, &key| {
        let is_plain = object.is_null() || (object.is_object() && !has_misspelled_member(object, &[key]));
        is_plain.then(|| object.at(key))
    })?;
    match found {
        _ if found.is_null() => Some(Vec::new()),
        Json::Array(uris) if *method == Method::Listen => uris.iter().map(Json::as_str).collect(),
        _ => found.as_str().map(|uri| vec![uri]),
    }
}

/// `uris` as the arguments of a call.
pub(super) fn as_arguments(uris: &[&str]) -> Value {
    match uris {
        [] => json!({}),
        [uri] => json!({"uri": uri}),
        _ => json!({"uri": uris}),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Offer {
    Uri,
    StartOfTemplate,
    /// The server has been asked to watch it, so ending that tells it nothing new.
    Subscription,
}

/// What this server has spelled out to the client, by digest, since a URI can be large.
#[derive(Debug, Default)]
pub(super) struct Offers {
    latest: HashSet<(Offer, String)>,
    earlier: HashSet<(Offer, String)>,
}

impl Offers {
    /// Takes a message as the client gets it. `method` is its own, or that of the request which it answers.
    ///
    /// Only the protocol's own fields count: text and structured content may be a stranger's, and an error or
    /// the contents of a read may only repeat what the model sent.
    pub fn learn(&mut self, method: &Method, message: &Json<'_>) {
        let body = message.get("result").unwrap_or_else(|| message.at("params"));
        match method {
            Method::ListResources => body.at("resources").items().iter().for_each(|one| self.add_uri_of(one)),
            Method::ResourceUpdated => self.add_uri_of(body),
            Method::ListTemplates => {
                let templates = body.at("resourceTemplates").items().iter();
                for template in templates.filter_map(|one| one.get_str("uriTemplate")) {
                    self.add(Offer::Uri, template);
                    own_start(template).into_iter().for_each(|start| self.add(Offer::StartOfTemplate, start));
                }
            }
            Method::GetPrompt => {
                body.at("messages").items().iter().for_each(|one| self.add_link(one.at("content")));
            }
            _ if *method == Method::CallTool || method.is_about_a_task() => {
                let results = [body, body.at("result")].into_iter().filter(|one| !one.has("isError", "true"));
                results
                    .flat_map(|result| result.at("content").items())
                    .for_each(|block| self.add_link(block));
            }
            _ => {}
        }
    }

    /// Takes the arguments of a request that goes to the server.
    pub fn note_sent(&mut self, method: &Method, arguments: &Value) {
        if let (Method::Subscribe, Some(uri)) = (method, arguments["uri"].as_str()) {
            self.add(Offer::Subscription, uri);
        }
    }

    /// The arguments of a request, less the URIs that are local or that the server has offered.
    pub fn left_to_judge(&self, method: &Method, arguments: &Value) -> Value {
        let is_free = |uri: &str| {
            self.has(Offer::Uri, uri)
                || (*method == Method::Unsubscribe && self.has(Offer::Subscription, uri))
                || is_local(uri, |start| self.has(Offer::StartOfTemplate, start))
        };
        let uris = arguments["uri"].as_array().map_or(std::slice::from_ref(&arguments["uri"]), Vec::as_slice);
        as_arguments(&Vec::from_iter(uris.iter().filter_map(Value::as_str).filter(|uri| !is_free(uri))))
    }

    fn add_link(&mut self, block: &Json<'_>) {
        match block.get_str("type") {
            Some("resource_link") => self.add_uri_of(block),
            Some("resource") => self.add_uri_of(block.at("resource")),
            _ => {}
        }
    }

    fn add_uri_of(&mut self, resource: &Json<'_>) {
        resource.get_str("uri").into_iter().for_each(|uri| self.add(Offer::Uri, uri));
    }

    fn add(&mut self, offer: Offer, text: &str) {
        if self.latest.len() == MAX_OFFERS {
            self.earlier = std::mem::take(&mut self.latest);
        }
        self.latest.insert((offer, Fingerprint::of(text).sha256));
    }

    fn has(&self, offer: Offer, text: &str) -> bool {
        let entry = (offer, Fingerprint::of(text).sha256);
        self.latest.contains(&entry) || self.earlier.contains(&entry)
    }
}
