//! Law 2, in both directions.

use xpia::grammar::{
    Attribute, BracketEnvelope, CloseTag, Envelope, Escape, Flag, JsonEscape, Marker, OpenTag, Reference,
    Sequence, Spelling, Timestamp, Token, ValueEscape, Written,
};

use super::reading::points_into;
use crate::case::{Input, Setting};
use crate::judge::{self, Bound, escapes, tokens};

macro_rules! for_each_rule {
    ($check:ident) => {
        $check!(Envelope);
        $check!(BracketEnvelope);
        $check!(OpenTag);
        $check!(CloseTag);
        $check!(Attribute);
        $check!(Timestamp);
        $check!(Escape);
        $check!(ValueEscape);
        $check!(Marker);
        $check!(Token);
        $check!(Reference);
        $check!(JsonEscape);
        $check!(Sequence);
        $check!(Spelling);
        $check!(Flag);
    };
}

/// Whatever a rule reads, it prints; and the rules for markers and escapes agree with the judges.
pub fn grammar_text(data: &[u8]) {
    let whole = Input::new(data).text();
    let may_start_rule = |&at: &usize| at == 0 || !whole.as_bytes()[at].is_ascii_alphabetic();
    for at in judge::offsets(&whole).filter(may_start_rule).take(8).chain([whole.len()]) {
        let text = &whole[at..];
        macro_rules! reprint {
            ($rule:ident) => {
                match $rule::parse(text) {
                    Ok((node, rest)) => assert_eq!(format!("{node}{rest}"), text, "law 2: {node:?}"),
                    Err(error) => points_into(&error, text),
                }
            };
        }
        for_each_rule!(reprint);
        agrees_with_judges(text);
        rebuilds(text);
    }
}

fn agrees_with_judges(text: &str) {
    let is_marker = |bound| Setting::standard().reserved.starts_marker(text, bound);
    match Marker::parse(text) {
        Ok((marker, _)) => assert!(is_marker(Bound::Possible), "no judge sees {marker:?}"),
        Err(_) => {
            assert!(
                !is_marker(Bound::Certain) || is_tangled(text),
                "the grammar misses the marker in {text:?}"
            )
        }
    }
    let is_token = |bound| tokens::starts_control_token(text, bound);
    match Token::parse(text) {
        Ok((token, _)) => assert!(is_token(Bound::Possible), "no judge sees {token:?}"),
        Err(_) => assert!(!is_token(Bound::Certain), "the grammar misses the token in {text:?}"),
    }
    let decoded = Escape::parse(text).ok().map(|(escape, rest)| {
        let mut decoded = String::new();
        escape.decode_into(&mut decoded);
        (decoded, rest)
    });
    assert_eq!(decoded, escapes::escape(text));
    if let Ok((timestamp, rest)) = Timestamp::parse(text) {
        agrees_with_chrono(&timestamp, &text[..text.len() - rest.len()]);
    }
}

/// Such a candidate has no tree, and is escaped all the same.
fn is_tangled(text: &str) -> bool {
    let first = Setting::standard().fence.hazards(text).next();
    first.is_some_and(|hazard| (hazard.offset, hazard.reason) == (0, xpia::Reason::Undecided))
}

/// The constructors take the parts of what was parsed, and refuse them with one too many.
fn rebuilds(text: &str) {
    fn same_and_more<'a>(parts: &[Written<'a>]) -> [Vec<Spelling<'a>>; 2] {
        let same = Vec::from_iter(parts.iter().map(|part| part.spelling.clone()));
        [same.clone(), [same, vec![Spelling::Literal('!')]].concat()]
    }
    if let Ok((marker, _)) = Marker::parse(text) {
        let rebuilt = same_and_more(marker.parts()).map(|parts| Marker::new(marker.opener(), parts));
        assert_eq!(rebuilt, [Some(marker), None], "from {text:?}");
    }
    if let Ok((token, _)) = Token::parse(text) {
        assert_eq!(same_and_more(token.parts()).map(Token::new), [Some(token), None], "from {text:?}");
    }
}

fn agrees_with_chrono(timestamp: &Timestamp, text: &str) {
    let ours = timestamp.to_datetime();
    match chrono::DateTime::parse_from_rfc3339(text) {
        Ok(theirs) => {
            assert_eq!(ours.map(|ours| (ours, *ours.offset())), Some((theirs, *theirs.offset())), "{text}")
        }
        Err(error) if error.kind() == chrono::format::ParseErrorKind::OutOfRange => {
            assert_eq!(ours, None, "{text}")
        }
        // The format also has years, offsets and spellings that RFC 3339 lacks.
        Err(_) => {}
    }
}

/// Whatever a tree prints, it reads back.
pub fn grammar_tree(data: &[u8]) {
    macro_rules! reread {
        ($rule:ident) => {
            let node: $rule = Input::new(data).take();
            let text = node.to_string();
            assert_eq!($rule::parse(&text), Ok((node.clone(), "")), "law 2: {text:?}");
            let followed = format!("{text}\u{A7} after");
            // A lone introducer is a character, and with more after it a sequence.
            if text.chars().nth(1).is_some() || !text.starts_with(char::is_control) {
                assert_eq!($rule::parse(&followed), Ok((node, "\u{A7} after")), "law 2: {followed:?}");
            }
        };
    }
    for_each_rule!(reread);
    let timestamp: Timestamp = Input::new(data).take();
    agrees_with_chrono(&timestamp, &timestamp.to_string());
}
