//! The two tables of "What needs vouching for", row by row.

use super::call::{Call, Leaf};
use super::names::{self, Hint};
use super::policy::{Policy, Rule, Way};
use super::words::Kind;

/// What a value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing.
    Free,
    /// Its links are vouched for.
    Text,
    /// It is vouched for, whole.
    Destination,
}

/// The rules of the entries for a leaf's own key. Only these can free it or vouch for it.
pub fn own_rules(policy: &Policy, call: &Call, leaf: &Leaf) -> Vec<Rule> {
    let own = policy.vouch.iter().filter(|entry| call.tool.matches(entry.tool) && entry.key == leaf.key());
    own.flat_map(|entry| entry.rules.clone()).collect()
}

/// Whether an entry makes a destination of a key above the leaf, in any spelling.
fn is_under_an_entry(policy: &Policy, call: &Call, leaf: &Leaf) -> bool {
    let mut entries =
        policy.vouch.iter().filter(|entry| call.tool.matches(entry.tool) && !entry.asks_for_less());
    entries.any(|entry| leaf.keys.iter().any(|key| key.stem == entry.key.stem))
}

/// The role of a leaf, for a tool that is allowed this way.
pub fn role(policy: &Policy, way: Way, call: &Call, leaf: &Leaf) -> Role {
    let rules = own_rules(policy, call, leaf);
    let says = |rule| rules.contains(&rule);
    let has_entry = !rules.is_empty() || is_under_an_entry(policy, call, leaf);
    let (key, word) = (leaf.key(), leaf.word);
    let is_described = call.has_schema && leaf.is_field;

    let role = if word.kind == Kind::Blank || says(Rule::Any) {
        Role::Free
    } else if leaf.is_key {
        Role::Destination
    } else if says(Rule::Text) {
        Role::Text
    } else if has_entry {
        Role::Destination
    } else if word.kind == Kind::Date || is_described && names::schema_offers(key.name, word.text) {
        Role::Free
    } else if key.hint == Hint::Text {
        Role::Text
    } else {
        Role::Destination
    };

    let hint = names::schema_hint(key.name).filter(|_| is_described).unwrap_or(key.hint);
    let is_url = word.is_url() && (word.text.contains("://") || !key.names_a_file());
    let reaches_out = is_url || !word.is_literal && matches!(hint, Hint::Url | Hint::SaveTo);
    match way {
        Way::Vouched | Way::Asked | Way::UntilUntrusted => role,
        Way::Reading | Way::Allowed if has_entry => role,
        Way::Reading if reaches_out && role != Role::Free => Role::Destination,
        Way::Reading | Way::Allowed => Role::Free,
    }
}
