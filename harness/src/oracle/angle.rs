//! Laws 1, 3 and 4 of the angle form.

use std::borrow::Cow;

use crate::case::{Input, Origin, Setting};
use crate::judge::{self, Bound, characters, escapes, tokens};
use crate::laws::{self, Parts};

/// A hostile body comes back whole, forges nothing, and is changed only where it could matter.
pub fn body(data: &[u8]) {
    let setting = Setting::standard();
    let mut input = Input::new(data);
    let (body, origin) = (input.text(), Origin::of("s"));
    let wrapped = laws::all(setting, &body, &origin);

    let escaped = xpia::escape(&body);
    assert_eq!(escaped, Parts::of(setting, &wrapped).inside);
    assert_eq!(matches!(escaped, Cow::Borrowed(_)), escaped == body, "a needless copy of {body:?}");
    let mut buffer = input.text();
    let expected = format!("{buffer}{wrapped}");
    setting.fence.wrap_into(&mut buffer, &body, &origin.provenance());
    assert_eq!(buffer, expected);
    if input.take() {
        laws::all(setting, &wrapped, &origin);
    }
}

/// The same for hostile attribute values and any time, alone and with a body that continues them.
pub fn attributes(data: &[u8]) {
    let mut input = Input::new(data);
    let (text, setting) = input.body_and_setting();
    let mut origin = input.origin(&setting);
    let (value, body) = text.split_at(text.floor_char_boundary(text.len() - input.below(text.len() + 1)));
    let slot = if input.take() { &mut origin.sender } else { &mut origin.source };
    *slot = Some(value.to_owned());
    laws::all(&setting, body, &origin);
}

/// The same under other names and reserved tokens, which are refused when and only when they must be.
pub fn fences(data: &[u8]) {
    let mut input = Input::new(data);
    let script = input.take();
    let (names, tokens) = (input.names(), input.tokens());
    let is_unsafe = |token: &String| {
        let starts_badly =
            |c| characters::is_letter_or_digit(c) || char::is_whitespace(c) || "#;/_-".contains(c);
        token.is_empty() || token.contains('&') || token.starts_with(starts_badly)
    };
    match Setting::new(names.clone(), tokens.clone()) {
        Ok(setting) => {
            assert!(!tokens.iter().any(is_unsafe), "one of {tokens:?} should be refused");
            let text = setting.text(script);
            // The tags and quotes around a text may supply the rest of a token.
            let halves = tokens.iter().flat_map(|token| judge::offsets(token).map(|at| token.split_at(at)));
            let edges = halves
                .filter(|(head, tail)| head.ends_with(['>', ']', '"']) || tail.starts_with(['<', '[', '"']));
            for (head, tail) in edges.take(4) {
                let body = format!("{tail}{text}{head}");
                let origin = Origin::of(&body);
                laws::all(&setting, &body, &origin);
                laws::survives_decoding(
                    &setting,
                    &origin,
                    &setting.fence.wrap_for_channel(&body, &origin.provenance()),
                );
            }
            laws::all(&setting, &text, &input.origin(&setting));
        }
        Err(error) => {
            let is_doubtful_name = |name: &String| {
                name.len() > 30 || tokens::starts_control_token(&format!("<{name}>"), Bound::Possible)
            };
            let is_doubtful_token = |token: &String| {
                is_unsafe(token)
                    || !token.is_ascii()
                    || token.starts_with(char::is_control)
                    || token.contains(|c| "<>[]\"=:.+".contains(c))
            };
            let excused = names.iter().any(is_doubtful_name) || tokens.iter().any(is_doubtful_token);
            assert!(excused, "{names:?} with {tokens:?} is refused: {error}");
        }
    }
}

/// A size limit holds in both forms, and what is left of the envelope keeps every law.
pub fn size_limit(data: &[u8]) {
    const MARK: &str = " truncated=\"true\"";
    let mut input = Input::new(data);
    let (body, setting) = input.body_and_setting();
    let (fence, shortfall) = (&setting.fence, input.take::<u16>());
    let origin = input.origin(&setting);
    let from = origin.provenance();
    // The mark is longer than most bodies, which could then never be cut.
    let body = body + &"z".repeat(MARK.len() + 1);
    let limits =
        |whole: &str| [whole.len(), whole.len() - 1 - usize::from(shortfall) % whole.len(), whole.len() - 2];

    let whole = fence.wrap(&body, &from);
    for limit in limits(&whole) {
        let Ok(wrapped) = fence.wrap_within(&body, &from, limit) else {
            assert!(
                limit < Parts::of(&setting, &whole).tags_length() + MARK.len(),
                "{limit} is refused for {whole:?}"
            );
            continue;
        };
        fits(&setting, &wrapped, &whole, limit, MARK);
        let kept = escapes::decode(Parts::of(&setting, &wrapped).inside).text;
        assert!(body.starts_with(&kept), "{wrapped:?} is not the start of {body:?}");
        assert_eq!(laws::round_trip(&setting, &kept, &origin, &wrapped), kept != body, "{wrapped:?}");
        laws::no_forgery(&setting, &origin, &wrapped);
    }

    let whole = fence.wrap_for_channel(&body, &from);
    for limit in limits(&whole) {
        let Ok(wrapped) = fence.wrap_for_channel_within(&body, &from, limit) else {
            assert!(
                limit < Parts::of(&setting, &whole).tags_length() + MARK.len(),
                "{limit} is refused for {whole:?}"
            );
            continue;
        };
        fits(&setting, &wrapped, &whole, limit, MARK);
        laws::survives_decoding(&setting, &origin, &wrapped);
    }
}

/// The envelope is within the limit, is cut and marked only if it must be, and wastes little room.
fn fits(setting: &Setting, wrapped: &str, whole: &str, limit: usize, mark: &str) {
    assert!(wrapped.len() <= limit, "{wrapped:?} is over {limit} bytes");
    if whole.len() <= limit {
        return assert_eq!(wrapped, whole);
    }
    let (cut, uncut) = (Parts::of(setting, wrapped), Parts::of(setting, whole));
    assert!(cut.open.contains(mark), "{wrapped:?} does not say that it was cut");
    if uncut.inside.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        assert_eq!(wrapped.len(), limit, "{wrapped:?} wastes room");
    }
}
