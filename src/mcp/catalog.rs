//! The server's tools, by the proxy's own listing of them.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde_json::{Value, json};

use super::json::Json;
use super::listed_tool::ListedTool;

const TIME_LIMIT: Duration = Duration::from_secs(15);
/// A server that has not said a word may still be installing itself.
const TIME_LIMIT_AT_START: Duration = Duration::from_secs(60);
pub(super) const MAX_PAGES: usize = 10_000;
pub(super) const MAX_TOOLS: usize = 100_000;
/// How often a listing starts again because the tools changed under it.
const MAX_RESTARTS: usize = 2;

pub(super) type Tools = HashMap<String, ListedTool>;

#[derive(Debug, Default)]
pub(super) struct Catalog {
    pub tools: Tools,
    /// When the listing goes stale, if it is not yet.
    fresh_until: Option<Duration>,
    /// The last listing came to no end, so the real tools are not known.
    pub has_failed: bool,
    listing: Option<Listing>,
}

#[derive(Debug, Default)]
struct Listing {
    meta: Option<Value>,
    cursors: HashSet<String>,
    started_at: Duration,
    /// The earliest that a page goes stale.
    fresh_until: Duration,
    restarts: usize,
    has_changed: bool,
}

/// What a page leads to.
pub(super) enum Next {
    /// The parameters of the next request.
    Page(Value),
    /// The parameters of a subscription, if the tools stay fresh for some time in a version that needs one.
    Done(Option<Value>),
}

/// A name that is listed twice must be marked read-only both times, and has no schema to go by.
pub(super) fn add_tools(page: &Json<'_>, tools: &mut Tools) {
    for mut tool in ListedTool::on_page(page) {
        if let Some(twin) = tools.get(&tool.name).filter(|twin| **twin != tool) {
            tool.is_read_only &= twin.is_read_only;
            tool.is_destructive |= twin.is_destructive;
            tool.schema = Value::Null;
        }
        tools.insert(tool.name.clone(), tool);
    }
}

impl Listing {
    fn params(&self, mut params: Value) -> Value {
        self.meta.iter().for_each(|meta| params["_meta"] = meta.clone());
        params
    }
}

impl Catalog {
    pub fn is_fresh(&self, now: Duration) -> bool {
        self.fresh_until.is_some_and(|until| now < until)
    }

    pub fn invalidate(&mut self) {
        (self.fresh_until, self.has_failed) = (None, false);
        self.listing.iter_mut().for_each(|listing| listing.has_changed = true);
    }

    /// Checks the catalog against a page that the client asked for.
    pub fn compare(&mut self, page: &Tools) {
        if page.iter().any(|(name, tool)| self.tools.get(name) != Some(tool)) {
            (self.fresh_until, self.has_failed) = (None, false);
        }
    }

    pub fn is_overdue(&self, now: Duration, server_has_spoken: bool) -> bool {
        let limit = if server_has_spoken { TIME_LIMIT } else { TIME_LIMIT_AT_START };
        self.listing.as_ref().is_some_and(|listing| now - listing.started_at >= limit)
    }

    /// Starts a listing unless one is running, and gives the parameters of its first request.
    pub fn start(&mut self, meta: Option<&Value>, now: Duration) -> Option<Value> {
        self.listing
            .is_none()
            .then(|| self.restart(Listing { meta: meta.cloned(), started_at: now, ..Listing::default() }))
    }

    fn restart(&mut self, listing: Listing) -> Value {
        (self.tools, self.fresh_until) = Default::default();
        let listing =
            Listing { cursors: HashSet::new(), fresh_until: Duration::MAX, has_changed: false, ..listing };
        self.listing.insert(listing).params(json!({}))
    }

    pub fn add_page(&mut self, page: &Json<'_>, now: Duration) -> Next {
        let Some(mut listing) = self.listing.take() else { return Next::Done(None) };
        if listing.has_changed && listing.restarts < MAX_RESTARTS {
            return Next::Page(self.restart(Listing { restarts: listing.restarts + 1, ..listing }));
        }
        add_tools(page, &mut self.tools);
        // Older versions announce each change unasked. In later ones, no time to live is one of zero.
        let life = page.at("ttlMs").as_integer().or(listing.meta.as_ref().map(|_| 0));
        let life = life.map_or(Duration::MAX, |life| Duration::from_millis(life.max(0).unsigned_abs()));
        listing.fresh_until = listing.fresh_until.min(now.saturating_add(life));

        let cursor = page.get_str("nextCursor");
        let has_room = listing.cursors.len() < MAX_PAGES && self.tools.len() < MAX_TOOLS;
        if let Some(cursor) = cursor.filter(|cursor| has_room && listing.cursors.insert((*cursor).into())) {
            return Next::Page(self.listing.insert(listing).params(json!({"cursor": cursor})));
        }
        self.has_failed = cursor.is_some();
        self.fresh_until = Some(listing.fresh_until).filter(|_| !listing.has_changed);
        let needs_subscription = listing.meta.is_some() && self.is_fresh(now);
        Next::Done(
            needs_subscription.then(|| listing.params(json!({"notifications": {"toolsListChanged": true}}))),
        )
    }

    /// Ends the listing with the pages that it has.
    pub fn give_up(&mut self) {
        self.has_failed |= self.listing.take().is_some();
    }
}
