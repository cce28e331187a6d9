//! What the client has said that it can do.

use serde_json::{Map, Value};

use super::json::Json;

/// Set in `_meta` on every request from 2026-07-28 on.
pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(super) const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub(super) const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Host {
    /// It speaks 2026-07-28 or later: each request says all this anew, and a question is a kind of result.
    pub is_stateless: bool,
    /// It can show a person a form.
    pub can_ask: bool,
    /// It renders the pages of MCP Apps.
    pub shows_apps: bool,
}

impl Host {
    pub fn with(capabilities: Option<&Json<'_>>) -> Self {
        let get = |key| capabilities?.get(key).filter(|found| found.is_object());
        Self {
            is_stateless: false,
            // Naming no mode means forms.
            can_ask: get("elicitation")
                .is_some_and(|modes| modes.get("form").is_some() || modes.get("url").is_none()),
            shows_apps: get("extensions")
                .is_some_and(|all| all.get(APPS_EXTENSION).is_some_and(Json::is_object)),
        }
    }

    /// The host of one request. `self` is what `initialize` said.
    pub fn of_request(self, params: &Json<'_>) -> Self {
        stateless_meta(params)
            .map_or(self, |meta| Self { is_stateless: true, ..Self::with(meta.get(CAPABILITIES_KEY)) })
    }
}

fn stateless_meta<'m, 'a>(params: &'m Json<'a>) -> Option<&'m Json<'a>> {
    params.get("_meta").filter(|meta| meta.get(VERSION_KEY).is_some())
}

/// The part of a request's `_meta` without which a stateless server refuses a request of the proxy's own.
pub(super) fn meta_to_repeat(params: &Json<'_>) -> Option<Value> {
    let meta = stateless_meta(params)?;
    let members = [VERSION_KEY, CAPABILITIES_KEY, CLIENT_KEY]
        .map(|key| Some((key.to_owned(), meta.get(key)?.to_value()?)));
    Some(Map::from_iter(members.into_iter().flatten()).into())
}
