//! Which tools the server marks read-only, by the proxy's own listing of them.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::json::Json;
use super::message::{Id, Key, VERSION_KEY, send};

const TIME_LIMIT: Duration = Duration::from_secs(15);
/// A server that has not said a word may still be installing itself.
const TIME_LIMIT_AT_START: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 10_000;
const MAX_TOOLS: usize = 100_000;
/// How often a listing starts again because the tools changed under it.
const MAX_RESTARTS: usize = 2;

/// The part of a request's `_meta` without which a server of 2026-07-28 refuses it.
const META_TO_REPEAT: [&str; 3] =
    [VERSION_KEY, "io.modelcontextprotocol/clientCapabilities", "io.modelcontextprotocol/clientInfo"];

#[derive(Debug)]
pub(super) struct Catalog {
    read_only: HashMap<String, bool>,
    is_current: bool,
    listing: Option<Listing>,
    /// Makes the ids of the proxy's requests unlike any of the client's.
    id_prefix: String,
    requests_sent: u64,
}

#[derive(Debug, Default)]
struct Listing {
    awaited: String,
    meta: Option<String>,
    cursors: HashSet<String>,
    started_at: Duration,
    restarts: usize,
    has_changed: bool,
}

pub(super) fn is_marked_read_only(tool: &Json<'_>) -> bool {
    tool.get("annotations").is_some_and(|hints| hints.has("readOnlyHint", "true"))
}

/// Adds a page's tools to `marks`. A name that is listed twice must be marked both times.
pub(super) fn add_marks(page: &Json<'_>, marks: &mut HashMap<String, bool>) {
    for tool in page.get("tools").map_or(&[][..], Json::items) {
        if let Some(name) = tool.get_str("name") {
            *marks.entry(name.to_owned()).or_insert(true) &= is_marked_read_only(tool);
        }
    }
}

impl Catalog {
    pub fn new(session: &str) -> Self {
        Self {
            read_only: HashMap::new(),
            is_current: false,
            listing: None,
            id_prefix: format!("xpia-{session}-"),
            requests_sent: 0,
        }
    }

    /// The mark in the latest listing; `None` for a tool that it did not hold.
    pub fn mark(&self, tool: &str) -> Option<bool> {
        self.read_only.get(tool).copied()
    }

    pub fn knows(&self, tool: &str) -> bool {
        self.is_current && self.read_only.contains_key(tool)
    }

    pub fn invalidate(&mut self) {
        self.is_current = false;
        if let Some(listing) = &mut self.listing {
            listing.has_changed = true;
        }
    }

    /// Checks the catalog against a page that the client asked for.
    pub fn compare(&mut self, marks: &HashMap<String, bool>) {
        self.is_current &= marks.iter().all(|(tool, mark)| self.mark(tool) == Some(*mark));
    }

    pub fn awaits(&self, id: &Id) -> bool {
        matches!((&self.listing, &id.key), (Some(listing), Key::String(id)) if listing.awaited == *id)
    }

    pub fn is_overdue(&self, now: Duration, server_has_spoken: bool) -> bool {
        let limit = if server_has_spoken { TIME_LIMIT } else { TIME_LIMIT_AT_START };
        self.listing.as_ref().is_some_and(|listing| now - listing.started_at >= limit)
    }

    /// Starts a listing in the protocol version of the call with `params`, unless one is running.
    pub fn list(&mut self, params: &Json<'_>, now: Duration, out: &mut String) {
        if self.listing.is_some() {
            return;
        }
        let meta = params.get("_meta").filter(|meta| meta.get(VERSION_KEY).is_some()).map(|meta| {
            let repeated = META_TO_REPEAT.map(|key| Some((key, meta.get(key)?.clone())));
            Json::object(repeated.into_iter().flatten()).printed()
        });
        self.start(Listing { meta, started_at: now, ..Listing::default() }, out);
    }

    fn start(&mut self, listing: Listing, out: &mut String) {
        self.read_only.clear();
        self.is_current = false;
        self.ask(listing, None, out);
    }

    fn ask(&mut self, mut listing: Listing, cursor: Option<&Json<'_>>, out: &mut String) {
        self.requests_sent += 1;
        listing.awaited = format!("{}{}", self.id_prefix, self.requests_sent);
        let cursor = cursor.map(|cursor| ("cursor", cursor.clone()));
        let meta = listing.meta.as_deref().map(|printed| ("_meta", Json::Literal(printed)));
        let request = Json::object([
            ("jsonrpc", Json::string("2.0")),
            ("id", Json::string(&*listing.awaited)),
            ("method", Json::string("tools/list")),
            ("params", Json::object(cursor.into_iter().chain(meta))),
        ]);
        send(&request, "", out);
        self.listing = Some(listing);
    }

    /// Takes in the awaited page. Returns whether the listing is over.
    pub fn add_page(&mut self, page: &Json<'_>, out: &mut String) -> bool {
        let Some(mut listing) = self.listing.take() else { return true };
        add_marks(page, &mut self.read_only);
        let has_room = listing.cursors.len() < MAX_PAGES && self.read_only.len() < MAX_TOOLS;
        let next = page.get("nextCursor").filter(|cursor| !cursor.is_null() && has_room);
        if listing.has_changed && listing.restarts < MAX_RESTARTS {
            listing.restarts += 1;
            listing.has_changed = false;
            listing.cursors.clear();
            self.start(listing, out);
        } else if next.is_some_and(|cursor| listing.cursors.insert(cursor.printed())) {
            self.ask(listing, next, out);
        } else {
            self.is_current = !listing.has_changed;
        }
        self.listing.is_none()
    }

    /// Ends the listing with the pages that it has. The next call lists again.
    pub fn give_up(&mut self) {
        self.listing = None;
    }
}
