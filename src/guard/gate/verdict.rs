//! Whether a call may run, as a pure function of the policy, the record and the call.

use serde_json::Value;

use super::bounds::Breach;
use super::call::Call;
use super::denial::DenialReason;
use super::names::KeyKind;
use super::policy::{Permission, Policy};
use super::question::{Doubt, Doubts, Unvouched};
use super::roles::{Part, Scrutiny, parts};
use super::state::{Record, voucher};
use super::vouch::VouchRule;
use super::vouch::address::{WebUrl, canonical, with_scheme};
use super::vouch::links::links;

pub(super) fn check_bounds(policy: &Policy, tool: &str, arguments: &Value) -> Result<(), DenialReason> {
    let mut bounds = policy.0.bounds.iter().filter(|bound| bound.tools.contains(tool));
    bounds.try_for_each(|bound| bound.check(arguments)).map_err(|breach| match breach {
        Breach::Arguments(cause) => DenialReason::Arguments(cause),
        Breach::Unchecked(bound) => DenialReason::UncheckedBound(bound),
    })
}

/// What a person would have to settle before the call runs, if anything.
pub(super) fn doubts(
    judge: &Judge,
    permission: Permission,
    has_read_untrusted: bool,
    arguments: &Value,
) -> Result<Option<Doubts>, DenialReason> {
    let scrutiny = match (permission, has_read_untrusted) {
        (Permission::UntilUntrusted, true) => return Err(DenialReason::AfterUntrustedContent),
        (Permission::Ask, _) | (_, true) => Scrutiny::of(permission),
        (_, false) => return Ok(None),
    };
    let Judge { policy, call, .. } = judge;
    let rules = policy.rules_for(call.tool);
    if scrutiny == Scrutiny::NoOthers && rules.is_empty() {
        return Ok(None);
    }
    if !arguments.is_object() && !arguments.is_null() {
        return Err(DenialReason::Arguments("they are not a JSON object".into()));
    }
    let parts = parts(arguments, call.schema, &rules, scrutiny);
    let mut unvouched = Vec::new();
    for part in parts.iter().filter(|_| has_read_untrusted) {
        let mut doubt =
            |value: &str| unvouched.push(Unvouched { argument: part.key.into(), value: value.into() });
        if part.is_text {
            links(&part.value).into_iter().filter(|link| !judge.vouches_for_link(link)).for_each(doubt);
        } else if !judge.vouches_for(part, &rules) {
            doubt(&part.value);
        }
    }
    // A call with nothing to check must not pass for that.
    let is_checked = |part: &Part| !part.is_text || judge.record.words.has(&part.value);
    let doubt = match permission {
        Permission::Ask => Doubt::AlwaysAsked,
        Permission::Vouched if policy.destroys_unnamed(*call) => Doubt::Destructive,
        _ if !unvouched.is_empty() => Doubt::Unvouched,
        Permission::Vouched if !parts.iter().any(is_checked) => Doubt::NothingVouched,
        _ => return Ok(None),
    };
    let destinations =
        parts.into_iter().filter(|part| !part.is_text).map(|part| (part.key.into(), part.value.into()));
    Ok(Some(Doubts { doubt, unvouched, destinations: destinations.collect() }))
}

pub(super) struct Judge<'a> {
    pub policy: &'a Policy,
    pub record: &'a Record,
    pub call: Call<'a>,
}

impl Judge<'_> {
    /// `rules` are those for the tool.
    fn vouches_for(&self, part: &Part, rules: &[&VouchRule]) -> bool {
        let (value, words) = (&*part.value, &self.record.words);
        let url = WebUrl::parse(value);
        let is_said_as_url = || match url {
            // A file's name is shaped like a host, and its case counts.
            _ if part.kind == KeyKind::Path || part.is_number => false,
            Some(url) => words.has_url(&url),
            None => {
                value.contains(['.', ':'])
                    && WebUrl::parse(&with_scheme(value)).is_some_and(|url| words.has_url(&url))
            }
        };
        self.policy_vouches(
            rules.iter().copied().filter(|rule| rule.argument == part.key),
            value,
            url.as_ref(),
        ) || words.has(value)
            || ((part.is_number || value.contains('@')) && words.has_respelled(value))
            || is_said_as_url()
            || self.is_remembered(part, url.as_ref())
    }

    pub fn vouches_for_link(&self, link: &str) -> bool {
        let (words, full) = (&self.record.words, with_scheme(link));
        let url = WebUrl::parse(&full);
        self.policy_vouches(self.policy.0.vouch_rules.iter(), link, url.as_ref())
            || words.has(link)
            || words.has_respelled(link)
            || url.is_some_and(|url| words.has_url(&url))
    }

    /// Whether the application, `allow_hosts` or one of `rules` vouches for `value`, which is `url` if it is one.
    fn policy_vouches<'r>(
        &self,
        mut rules: impl Iterator<Item = &'r VouchRule>,
        value: &str,
        url: Option<&WebUrl>,
    ) -> bool {
        let (record, canonical) = (self.record, canonical(value));
        let by_rule = |rule: &VouchRule| {
            rule.covers(value, url)
                || rule.fields.iter().any(|field| record.vouches(&field.name, &canonical))
                || (rule.takes_seen_links && record.vouches(voucher::SEEN_LINKS, value))
        };
        rules.any(by_rule)
            || record.vouches(voucher::APPLICATION, &canonical)
            || url.is_some_and(|url| self.policy.0.allowed_hosts.iter().any(|host| host.has_url(url)))
    }

    fn is_remembered(&self, part: &Part, url: Option<&WebUrl>) -> bool {
        self.record.has_values() && {
            let person = voucher::person(self.call.server, self.call.tool, part.key, url.is_some());
            self.record.vouches(&person, &url.map_or_else(|| canonical(&part.value), |url| url.site().into()))
        }
    }
}
