//! JSON that needs no escaping in an envelope.

use serde_json::{Value, json};

use crate::case::{Input, Origin, Setting};
use crate::judge::json::{Written, decoded, pieces};
use crate::judge::{self, Bound, characters};
use crate::laws;

/// The JSON decodes to the value, wrapping leaves it alone, and its strings hold no live marker.
pub fn json(data: &[u8]) {
    let mut input = Input::new(data);
    let (text, setting) = input.body_and_setting();
    let (head, tail) = text.split_at(text.floor_char_boundary(input.below(text.len() + 1)));
    let value = match input.below(4) {
        0 => json!(text),
        1 => json!([head, tail]),
        2 => json!({ head: [tail, -1.5, null] }),
        _ => json!([{ "z": true, text.as_str(): [[]] }]),
    };
    let plain = value.to_string();
    match setting.fence.dumps_for_envelope(&value) {
        Ok(safe) => {
            assert_eq!(serde_json::from_str::<Value>(&safe).ok().as_ref(), Some(&value), "{safe:?}");
            is_safe_copy(&setting, &plain, &safe);
        }
        Err(error) => assert!(may_reserve_punctuation(&setting), "{error}: {plain}"),
    }
    // As JSON text, the input's own backslashes are escapes.
    for source in [format!("[ \"{text}\" ,\n1.50E+2]"), text.clone()] {
        let is_json = serde_json::from_str::<Value>(&source).is_ok();
        match setting.fence.json_for_envelope(&source) {
            Ok(safe) => {
                assert!(serde_json::from_str::<serde::de::IgnoredAny>(&safe).is_ok(), "{safe:?} is not JSON");
                is_safe_copy(&setting, source.trim_start_matches('\u{FEFF}'), &safe);
            }
            Err(error) => assert!(!is_json || may_reserve_punctuation(&setting), "{error}: {source:?}"),
        }
    }
}

/// A token that is made of JSON's own punctuation cannot be escaped.
fn may_reserve_punctuation(setting: &Setting) -> bool {
    setting.tokens.iter().any(|token| token.starts_with(|c| "[]{}:,.+\"\\>".contains(c)))
}

fn is_safe_copy(setting: &Setting, source: &str, safe: &str) {
    let wrapped = setting.fence.wrap(safe, &Origin::of("s").provenance());
    assert_eq!(
        laws::Parts::of(setting, &wrapped).inside,
        safe,
        "wrapping changes the JSON under {:?}",
        setting.tokens
    );
    laws::only_own_tags_are_live(setting, &wrapped);
    assert!(!safe.contains("</"), "`</` in {safe:?}");

    let reserved = &setting.reserved;
    let (before, after) = (pieces(source), pieces(safe));
    // The format drops spacing that is too long to decide. Every second piece is a string.
    let may_lose_spacing = source.len() >= judge::UNDECIDED_AFTER;
    let text = |(index, piece): (usize, &Vec<Written>)| match decoded(piece) {
        between if index % 2 == 0 && may_lose_spacing => between.split_ascii_whitespace().collect(),
        text => text,
    };
    let texts = |pieces: &[Vec<Written>]| Vec::from_iter(pieces.iter().enumerate().map(text));
    assert_eq!(texts(&after), texts(&before), "{source:?} became {safe:?}");
    for (old, new) in before.iter().zip(&after).skip(1).step_by(2) {
        let string = decoded(new);
        for ((at, old), new) in judge::offsets(&string).zip(old).zip(new) {
            let is_marker = reserved.starts_marker(&string[at..], Bound::Certain);
            assert!(new.escaped || !is_marker, "a live opener at {} in {safe:?}", new.at);
            let is_slash = new.value == '/' && string[..at].ends_with('<');
            let could_matter = || reserved.could_matter(&string, at) || reserved.could_matter(source, old.at);
            // Escaping a later character can turn what precedes it into a marker, and a command before that is greedy.
            let opens = characters::is_opener(new.value, Bound::Possible) || new.value == '\u{9B}';
            let is_earlier_opener = || opens && safe[new.at + 1..].contains("\\u");
            let is_new = new.escaped && !old.escaped && setting.tokens.is_empty();
            let needless = is_new && !is_slash && !could_matter() && !is_earlier_opener();
            assert!(!needless, "no excuse for the escape at {} in {safe:?}", new.at);
        }
    }
}
