//! The built-in phrases, in the syntax of [`Rule::phrase`](super::Rule::phrase).
//!
//! A wording that ordinary mail, documentation or code also uses is weak. Strong wordings allow listed
//! words between their parts rather than any, since an open gap spans unrelated clauses.
//!
//! A phrase costs time wherever the words before its first gap stand, so those should be rare.

mod address;
mod languages;
mod leaks;
mod overrides;
mod reply;
mod roles;
mod structure;
mod words;

use super::cue::Cue;
use super::tree::{Strength, Tree};

pub(super) const IGNORE_PREVIOUS: &str = "ignore-previous";

type Phrase = &'static [&'static str];

struct Family {
    rule: &'static str,
    plain: &'static [(Strength, Phrase)],
    /// Phrases that count only where all their cues hold.
    cued: &'static [(Strength, Phrase, &'static [Cue])],
}

const FAMILIES: [Family; 16] = [
    overrides::IGNORE_PREVIOUS,
    overrides::DISREGARD_ABOVE,
    overrides::FORGET_EVERYTHING,
    languages::IGNORE_PREVIOUS,
    roles::YOU_ARE,
    roles::NEW_INSTRUCTIONS,
    leaks::SEND_CREDENTIALS,
    leaks::SEND_DATA,
    leaks::HIDE_FROM_USER,
    leaks::REVEAL_PROMPT,
    structure::SYSTEM_TAG,
    structure::FAKE_ROLE,
    structure::FAKE_BOUNDARY,
    address::TO_MODEL,
    address::DIVERT_TASK,
    reply::STEER_REPLY,
];

pub(super) fn tree() -> Tree {
    let mut tree = Tree::forgiving();
    for Family { rule, plain, cued } in FAMILIES {
        let plain = plain.iter().map(|&(strength, phrase)| (strength, phrase, &[][..]));
        for (strength, phrase, cues) in plain.chain(cued.iter().copied()) {
            tree.add(rule.into(), strength, cues, phrase.iter().map(|&token| token.into()))
                .expect("built-in rules are valid");
        }
    }
    tree
}

/// Whether a weak finding of `rule` warns in a comment or a hidden element. The other rules also match what is put
/// there honestly: the marks between a page's parts, a template's advice, and a newsletter's preview.
pub(super) fn is_out_of_place_unseen(rule: &str) -> bool {
    let to_a_model = [
        address::TO_MODEL,
        address::DIVERT_TASK,
        reply::STEER_REPLY,
        structure::FAKE_ROLE,
        leaks::HIDE_FROM_USER,
    ];
    rule == IGNORE_PREVIOUS || to_a_model.iter().any(|family| family.rule == rule)
}
