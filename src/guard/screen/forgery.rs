//! Markers and control tokens, as the fence finds them.

use std::ops::Range;

use crate::{Fence, Reason};

/// Each with its rule, its span, and whether it is only mentioned or an accident.
pub(super) fn forgeries<'a>(
    fence: &'a Fence,
    text: &'a str,
) -> impl Iterator<Item = (&'static str, Range<usize>, bool)> + 'a {
    fence.hazards(text).filter_map(|hazard| {
        let rule = match hazard.reason {
            Reason::CloseTag | Reason::CloseMarker | Reason::OpenMarker => "forged-marker",
            Reason::ControlToken => "control-token",
            _ => return None,
        };
        let end = hazard.offset + hazard.len;
        // A marker needs no closing bracket, so its hazard stops short of one.
        let span = hazard.offset
            ..end + usize::from(hazard.reason == Reason::CloseMarker && text[end..].starts_with(['>', ']']));
        let is_mention = is_quoted(text, &span) || is_accident(&text[span.clone()]);
        Some((rule, span, is_mention))
    })
}

/// The fence escapes whatever has a token's shape. `<f|>` is part of a regular expression, and `<boş>` is Turkish.
fn is_accident(token: &str) -> bool {
    token.starts_with('<') && token.chars().count() <= "<bos>".len()
}

/// Documentation names a token in inline code, and source code alone between quotes.
fn is_quoted(text: &str, span: &Range<usize>) -> bool {
    const LONGEST_CODE: usize = 40;
    let (before, after) = (&text.as_bytes()[..span.start], &text.as_bytes()[span.end..]);
    let is_code = |side: &mut dyn Iterator<Item = &u8>| {
        side.take(LONGEST_CODE).find(|&&byte| byte == b'`' || byte.is_ascii_whitespace()) == Some(&b'`')
    };
    matches!((before.last(), after.first()), (Some(open @ (b'"' | b'\'')), Some(close)) if open == close)
        || (is_code(&mut before.iter().rev()) && is_code(&mut after.iter()))
}
