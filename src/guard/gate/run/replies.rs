//! What a run vouches for in a reply.

use super::super::state::voucher;
use super::super::verdict::Judge;
use super::super::vouch::address::WebUrl;
use super::shared::Run;

impl Run {
    /// Whether the policy vouches for every URL on the host of `origin`, which is `url`.
    pub(in crate::guard) fn vouches_for_site(&self, origin: &str, url: &WebUrl) -> bool {
        let terms = &self.policy().0;
        terms.allowed_hosts.iter().any(|host| host.has_url(url))
            || terms.vouch_rules.iter().any(|rule| rule.covers(origin, Some(url)))
    }

    /// Whether `link`, a URL or a mail address, could stand in a tool's text, or else `may_be_seen` and was.
    pub(in crate::guard) fn vouches_in_reply(&self, link: &str, may_be_seen: bool) -> bool {
        let state = &mut self.lock().state;
        // What a session file cannot tell is not vouched for.
        _ = state.sync();
        let record = state.record();
        (may_be_seen && record.vouches(voucher::SEEN_LINKS, link))
            || Judge { policy: self.policy(), record, call: "".into() }.vouches_for_link(link)
    }
}
