//! The encoder.

use std::borrow::Cow;

use super::{Fence, Provenance};
use crate::grammar::hazard::Reason;
use crate::grammar::tag::close_tag;
use crate::grammar::{DEFAULT_NAME, Escape, Form, Print};
use crate::scan::{Following, Hazard, Waiting, char_at};

/// Room for the attributes' names, a timestamp and a few escapes, so that one allocation is enough.
const SLACK: usize = 112;

impl Fence {
    /// Puts `body` in an envelope. It always wraps, even text that is already an envelope.
    #[must_use]
    #[inline]
    pub fn wrap(&self, body: &str, from: &Provenance) -> String {
        self.envelope(body, from, false)
    }

    /// Appends what [`wrap`](Self::wrap) returns to `out`.
    pub fn wrap_into(&self, out: &mut String, body: &str, from: &Provenance) {
        out.reserve(self.size_hint(body, from));
        self.push_envelope(out, body, from, false);
    }

    /// `body` as it stands between the tags. [`unescape`](crate::unescape) reverses it.
    #[must_use]
    pub fn escape<'a>(&self, body: &'a str) -> Cow<'a, str> {
        let mut out = String::new();
        let clean = push_escapes(&mut out, body, self.hazards(body));
        if clean == 0 { Cow::Borrowed(body) } else { Cow::Owned(out + &body[clean..]) }
    }

    /// Appends the escaped `text` up to the end of its last escape. Gives the offset of the rest, and that of the
    /// first candidate that only more text can decide. `is_first` and `is_last` say which tags it touches.
    pub(super) fn push_decided(
        &self,
        out: &mut String,
        text: &str,
        is_first: bool,
        is_last: bool,
    ) -> (usize, usize) {
        let following =
            if is_last { Following::Text(&self.edges(Form::Angle).close_tag) } else { Following::Unknown };
        let candidates = &mut self.scanner().sieve.candidates(text);
        let hazards = self.body_hazards(is_first.then_some(Form::Angle), text, following, candidates);
        let mut decided = text.len();
        let clean = push_escapes(
            out,
            text,
            hazards.map_while(|hazard| hazard.map_err(|Waiting(at)| decided = at).ok()),
        );
        (clean, decided)
    }

    #[inline]
    pub(crate) fn size_hint(&self, body: &str, from: &Provenance) -> usize {
        let len = |value: &Option<Cow<str>>| value.as_deref().map_or(0, str::len);
        body.len() + 2 * self.name().len() + len(&from.source) + len(&from.sender) + SLACK
    }

    pub(super) fn envelope(&self, body: &str, from: &Provenance, truncated: bool) -> String {
        let mut out = String::with_capacity(self.size_hint(body, from));
        self.push_envelope(&mut out, body, from, truncated);
        out
    }

    #[inline(always)]
    fn push_envelope(&self, out: &mut String, body: &str, from: &Provenance, truncated: bool) {
        self.push_open_tag(out, from, truncated);
        self.push_body(out, body);
        out.push_str(&self.edges(Form::Angle).close_tag);
    }

    /// It goes through the hazards as [`escape`](Self::escape) does, but scans and copies a stretch at a time, so that
    /// the copy finds its bytes in the nearest cache.
    #[inline(always)]
    fn push_body(&self, out: &mut String, body: &str) {
        let close_tag = &self.edges(Form::Angle).close_tag;
        let following = Following::Text(close_tag);
        let (mut done, mut resume) = (0, 0);
        if self.starts_with_lead(Form::Angle, body)
            && let Some(Ok(hazard)) = self.leading_hazard(Form::Angle, body, following)
        {
            (done, resume) = (push_escape(out, body, hazard), 1);
        }
        let mut candidates = self.scanner().sieve.candidates(body);
        candidates.before(close_tag);
        while let Some(end) = candidates.next_stretch() {
            while let Some(at) = candidates.next_in_stretch() {
                if let Some(Ok(hazard)) = self.scanner().hazard_at(body, at, following, &mut resume) {
                    out.push_str(&body[done..at]);
                    done = push_escape(out, body, hazard);
                }
            }
            let end = body.floor_char_boundary(end).max(done);
            out.push_str(&body[done..end]);
            done = end;
        }
    }
}

/// Appends `text` up to the end of its last escape, and returns the offset of the rest.
#[inline]
fn push_escapes(out: &mut String, text: &str, hazards: impl Iterator<Item = Hazard>) -> usize {
    let mut done = 0;
    for hazard in hazards {
        out.push_str(&text[done..hazard.offset]);
        done = push_escape(out, text, hazard);
    }
    done
}

/// Appends the escape for `hazard`, and returns the offset after the text that it stands for.
#[inline]
pub(super) fn push_escape(out: &mut String, text: &str, hazard: Hazard) -> usize {
    if hazard.reason == Reason::CloseTag
        && let Ok((_, tag)) = close_tag(Form::Angle, DEFAULT_NAME, &text[hazard.offset..])
    {
        Escape::CloseTag { name: tag.name, spaces: tag.spaces }.print(out);
        return hazard.offset + hazard.len;
    }
    let c = char_at(text, hazard.offset);
    Escape::Numeric(c).print(out);
    hazard.offset + c.len_utf8()
}
