//! The bracket form and plain channel fields.

use xpia::grammar::BracketEnvelope;

use crate::case::{Input, Origin, Setting};
use crate::judge::{self, Bound, characters, tokens};
use crate::laws::{self, Parts};

/// No number of decodings brings out a bracket or a marker, and harmless text is left alone.
pub fn bracket_form(data: &[u8]) {
    let mut input = Input::new(data);
    let (text, setting) = input.body_and_setting();
    let (value, body) = text.split_at(text.floor_char_boundary(input.below(text.len() + 1)));
    let origin = Origin { sender: Some(value.to_owned()), ..input.origin(&setting) };
    let wrapped = setting.fence.wrap_for_channel(body, &origin.provenance());
    laws::survives_decoding(&setting, &origin, &wrapped);

    let (tree, rest) =
        BracketEnvelope::parse(&wrapped).unwrap_or_else(|error| panic!("{error} in {wrapped:?}"));
    assert_eq!((tree.body, rest), (Parts::of(&setting, &wrapped).inside, ""));
    if let [name] = &setting.reserved.names[..] {
        let starts = tree.body.match_indices(characters::look_alikes('e')).take(8);
        for rest in starts.map(|(at, _)| &tree.body[at..]) {
            let is_respelled = rest.starts_with("external content") || !name.is_live_without_opener(rest);
            assert!(is_respelled, "the name is still spelled out in {rest:?}");
        }
    }
    let field = setting.fence.channel_safe_text(&text);
    for decoded in laws::decodings(&field) {
        assert!(!decoded.contains(['<', '>', '＜', '＞']), "a bracket in {decoded:?}, from {text:?}");
        assert_eq!(
            setting.reserved.markers(&decoded, Bound::Certain),
            [0; 0],
            "in {decoded:?}, from {text:?}"
        );
        let hidden = judge::offsets(&decoded).find(|&at| tokens::is_hidden_tag_character(&decoded, at));
        assert_eq!(hidden, None, "a tag character in {decoded:?}, from {text:?}");
    }
    // A square bracket ends a gap, but the round one that takes its place does not.
    let stays_harmless = |brackets| is_harmless(&setting, &with_stand_ins(&text, brackets));
    if is_harmless(&setting, &text) && stays_harmless(ALL) {
        assert_eq!(tree.body, with_stand_ins(body, ALL), "harmless text was changed");
    }
    if is_harmless(&setting, &text) && stays_harmless(ANGLES) {
        assert_eq!(field, with_stand_ins(&text, ANGLES), "harmless text was changed");
    }
}

const ALL: &str = "<>＜＞[]［］";
const ANGLES: &str = "<>＜＞";

fn with_stand_ins(text: &str, brackets: &str) -> String {
    let pairs = || brackets.chars().zip("‹›‹›()()".chars());
    text.chars().map(|c| pairs().find(|pair| pair.0 == c).map_or(c, |pair| pair.1)).collect()
}

/// No reference, token or tag character, and no spelling of a name.
fn is_harmless(setting: &Setting, text: &str) -> bool {
    let reserved = &setting.reserved;
    let spells_name = |at| reserved.names.iter().any(|name| name.could_start(&text[at..]));
    let is_suspect = |at| reserved.could_matter(text, at) || spells_name(at);
    // Looking for a name at every offset takes quadratic time.
    text.len() < 200
        && setting.tokens.is_empty()
        && !text.contains('&')
        && !text.contains(tokens::is_tag_character)
        && !judge::offsets(text).any(is_suspect)
}
