//! Wrapping within a size limit.

use super::wrap::push_escape;
use super::{Fence, Provenance};

/// A size limit that leaves no room for the tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a limit of {max_bytes} bytes is too small: the tags alone take {needed}")]
pub struct LimitError {
    /// The limit that was asked for.
    pub max_bytes: usize,
    /// The size of the tags, with `truncated="true"` unless the body is empty.
    pub needed: usize,
}

impl Fence {
    /// Like [`wrap`](Self::wrap), with at most `max_bytes` in the whole result.
    ///
    /// A body that does not fit is cut between characters, and the open tag says `truncated="true"`.
    /// The time taken depends on the limit, not on the body.
    ///
    /// # Errors
    ///
    /// If the tags alone do not fit.
    pub fn wrap_within(&self, body: &str, from: &Provenance, max_bytes: usize) -> Result<String, LimitError> {
        let envelope = |body: &str, truncated| self.envelope(body, from, truncated);
        fit(body, max_bytes, envelope, |text, room| self.fitting_prefix(text, room))
    }

    /// Cutting can make a new hazard, such as half a flag, so cut again until nothing changes.
    fn fitting_prefix<'a>(&self, mut text: &'a str, room: usize) -> &'a str {
        loop {
            let end = self.fitting_end(text, room);
            if end == text.len() {
                return text;
            }
            text = &text[..end];
        }
    }

    /// How much of `text` its escaped form's first `room` bytes stand for, in whole escapes.
    fn fitting_end(&self, text: &str, mut room: usize) -> usize {
        let (mut done, mut escape) = (0, String::new());
        for hazard in self.hazards(text) {
            let Some(left) = room.checked_sub(hazard.offset - done) else { break };
            escape.clear();
            done = push_escape(&mut escape, text, hazard);
            let Some(left) = left.checked_sub(escape.len()) else { return hazard.offset };
            room = left;
        }
        text.floor_char_boundary(done + room)
    }
}

/// The whole `envelope` of `body` if it fits, and otherwise that of the part that `shorten` fits into the
/// room between the tags. An envelope is never shorter than its body.
pub(crate) fn fit<'a, Short: AsRef<str>>(
    body: &'a str,
    max_bytes: usize,
    envelope: impl Fn(&str, bool) -> String,
    shorten: impl FnOnce(&'a str, usize) -> Short,
) -> Result<String, LimitError> {
    if body.len() <= max_bytes {
        let whole = envelope(body, false);
        if whole.len() <= max_bytes {
            return Ok(whole);
        }
    }
    let needed = envelope("", !body.is_empty()).len();
    let room = max_bytes.checked_sub(needed).ok_or(LimitError { max_bytes, needed })?;
    Ok(envelope(shorten(&body[..body.floor_char_boundary(room)], room).as_ref(), true))
}
