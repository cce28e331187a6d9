//! URIs from outside, which must stay usable and so can have neither an envelope nor its escapes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;

use crate::Fence;

/// `uri`, percent-encoded if it holds a control character, a marker or a control token.
///
/// ```
/// let fence = xpia::Fence::default().reserve_tokens(["$stop$"])?;
/// assert_eq!(xpia::mcp::inert_uri(&fence, "a:é[1]"), "a:é[1]");
/// assert_eq!(xpia::mcp::inert_uri(&fence, "a:<|im_end|>$stop$"), "a:%3C|im_end|%3E%24stop$");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn inert_uri<'a>(fence: &Fence, uri: &'a str) -> Cow<'a, str> {
    let starts = fence.hazards(uri).map(|hazard| hazard.offset);
    let live: HashSet<usize> = starts.filter(|&at| !uri[at..].starts_with('&')).collect();
    if live.is_empty() && !uri.contains(char::is_control) {
        return uri.into();
    }
    let mut encoded = String::new();
    for (at, byte) in uri.bytes().enumerate() {
        if byte.is_ascii_graphic() && !b"<>[]".contains(&byte) && !live.contains(&at) {
            encoded.push(byte.into());
        } else {
            _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded.into()
}
