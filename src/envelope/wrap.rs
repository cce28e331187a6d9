//! The encoder.

use std::borrow::Cow;

use super::fence::{escaped_in_value, needs_source};
use super::{Fence, Provenance};
use crate::grammar::automaton::{Automaton, finish};
use crate::grammar::hazard::{LEADING_MARK, Reason};
use crate::grammar::primitive::Extent;
use crate::grammar::tag::{close_tag, print_attribute, print_open_tag};
use crate::grammar::{DEFAULT_NAME, Escape, Form, Print, Timestamp, ValueEscape};
use crate::scan::{Hazard, Sequel, Waiting, char_at, decide};
use crate::unicode::is_droppable;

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

    /// What wrapping would escape in `body`, in order.
    #[inline(always)]
    pub fn hazards<'a>(&'a self, body: &'a str) -> impl Iterator<Item = Hazard> + 'a {
        self.whole_body_hazards(Form::Angle, body)
    }

    /// [`hazards`](Self::hazards) without the fast path: the grammar runs at every character.
    #[doc(hidden)]
    pub fn hazards_unscanned<'a>(&'a self, body: &'a str) -> impl Iterator<Item = Hazard> + 'a {
        self.hazards_among(Form::Angle, body, body.char_indices().map(|(at, _)| at))
    }

    #[inline(always)]
    pub(crate) fn whole_body_hazards<'a>(
        &'a self,
        form: Form,
        body: &'a str,
    ) -> impl Iterator<Item = Hazard> + 'a {
        self.hazards_among(form, body, self.scanner().sieve.candidates(body))
    }

    #[inline(always)]
    fn hazards_among<'a>(
        &'a self,
        form: Form,
        body: &'a str,
        candidates: impl Iterator<Item = usize> + 'a,
    ) -> impl Iterator<Item = Hazard> + 'a {
        let sequel = Sequel::Text(&self.edges(form).close_tag);
        self.body_hazards(Some(form), body, sequel, candidates).map_while(Result::ok)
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
        let sequel = if is_last { Sequel::Text(&self.edges(Form::Angle).close_tag) } else { Sequel::Unknown };
        let candidates = &mut self.scanner().sieve.candidates(text);
        let hazards = self.body_hazards(is_first.then_some(Form::Angle), text, sequel, candidates);
        let mut decided = text.len();
        let clean = push_escapes(
            out,
            text,
            hazards.map_while(|hazard| hazard.map_err(|Waiting(at)| decided = at).ok()),
        );
        (clean, decided)
    }

    /// The hazards of a part of a body. `after` is the form of the open tag that it directly follows.
    #[inline(always)]
    fn body_hazards<'a>(
        &'a self,
        after: Option<Form>,
        text: &'a str,
        sequel: Sequel<'a>,
        candidates: impl Iterator<Item = usize> + 'a,
    ) -> impl Iterator<Item = Result<Hazard, Waiting>> + 'a {
        let leading = after
            .filter(|&form| self.starts_with_lead(form, text))
            .and_then(|form| self.leading_hazard(form, text, sequel));
        let mut resume = usize::from(leading.is_some());
        let others = candidates.filter_map(move |at| self.scanner().hazard_at(text, at, sequel, &mut resume));
        leading.into_iter().chain(others)
    }

    #[inline(always)]
    fn starts_with_lead(&self, form: Form, text: &str) -> bool {
        match text.chars().next() {
            Some(first) => self.may_lead(form, first),
            None => false,
        }
    }

    /// Whether a body that starts with `c` could form something with the open tag's last bracket.
    #[inline(always)]
    pub(super) fn may_lead(&self, form: Form, c: char) -> bool {
        !self.edges(form).started_tokens.is_empty() || (!matches!(c, ' '..='~') && is_droppable(c))
    }

    /// What the first character of a body could form with the open tag's last bracket.
    #[cold]
    fn leading_hazard(&self, form: Form, text: &str, sequel: Sequel) -> Option<Result<Hazard, Waiting>> {
        let verdict = decide(text, sequel, |text, _| {
            let started = self.edges(form).started_tokens.clone();
            match finish(&*self.scanner().rules.tokens, started, text, Extent::Prefix) {
                Err(nom::Err::Error(_)) if form == Form::Angle => {
                    let mark = finish(&*LEADING_MARK, LEADING_MARK.start('>'), text, Extent::Prefix);
                    mark.map(|(rest, _)| (rest, Some(Reason::LeadingMark)))
                }
                token => token.map(|(rest, _)| (rest, Some(Reason::ControlToken))),
            }
        });
        match verdict {
            Some((len, reason)) => Some(Ok(Hazard { offset: 0, len, reason: reason? })),
            None => Some(Err(Waiting(0))),
        }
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

    /// Scans and copies a stretch at a time, so that the copy finds its bytes in the nearest cache.
    #[inline(always)]
    fn push_body(&self, out: &mut String, body: &str) {
        let close_tag = &self.edges(Form::Angle).close_tag;
        let sequel = Sequel::Text(close_tag);
        let (mut done, mut resume) = (0, 0);
        if self.starts_with_lead(Form::Angle, body)
            && let Some(Ok(hazard)) = self.leading_hazard(Form::Angle, body, sequel)
        {
            (done, resume) = (push_escape(out, body, hazard), 1);
        }
        let mut candidates = self.scanner().sieve.candidates(body);
        candidates.before(close_tag);
        while let Some(end) = candidates.next_stretch() {
            while let Some(at) = candidates.next_in_stretch() {
                if let Some(Ok(hazard)) = self.scanner().hazard_at(body, at, sequel, &mut resume) {
                    out.push_str(&body[done..at]);
                    done = push_escape(out, body, hazard);
                }
            }
            let end = body.floor_char_boundary(end).max(done);
            out.push_str(&body[done..end]);
            done = end;
        }
    }

    #[inline(always)]
    pub(super) fn push_open_tag(&self, out: &mut String, from: &Provenance, truncated: bool) {
        self.push_open_tag_with(
            out,
            Form::Angle,
            from,
            truncated,
            #[inline(always)]
            |fence, out, value| fence.push_value(out, value),
        );
    }

    #[inline(always)]
    pub(crate) fn push_open_tag_with(
        &self,
        out: &mut String,
        form: Form,
        from: &Provenance,
        truncated: bool,
        push_value: impl Fn(&Self, &mut String, &str),
    ) {
        print_open_tag(
            out,
            form,
            self.name(),
            #[inline(always)]
            |out| {
                if let Some(source) =
                    from.source.as_deref().or_else(|| needs_source(self.name()).then_some(""))
                {
                    print_attribute(
                        out,
                        " ",
                        "source",
                        #[inline(always)]
                        |out| push_value(self, out, source),
                    );
                }
                if let Some(sender) = &from.sender {
                    print_attribute(out, " ", "sender", |out| push_value(self, out, sender));
                }
                if let Some(time) = from.received_at.filter(|_| form == Form::Angle) {
                    print_attribute(out, " ", "received_at", |out| Timestamp::from(time).print(out));
                }
                if truncated {
                    print_attribute(out, " ", "truncated", |out| out.push_str("true"));
                }
            },
        );
    }

    /// The hazards of an attribute value. An opener that the closing quote leaves undecided is one,
    /// because the body could complete it.
    pub(crate) fn value_hazards<'a>(&'a self, value: &'a str) -> impl Iterator<Item = Hazard> + 'a {
        self.body_hazards(None, value, Sequel::Text("\""), self.scanner().sieve.candidates(value))
            .map_while(Result::ok)
    }

    #[inline]
    pub(crate) fn is_plain_value(&self, value: &str) -> bool {
        value.bytes().fold(true, |plain, byte| plain & self.0.plain_in_value[usize::from(byte)])
    }

    #[inline(always)]
    fn push_value(&self, out: &mut String, value: &str) {
        if self.is_plain_value(value) { out.push_str(value) } else { self.push_escaped_value(out, value) }
    }

    #[inline(never)]
    fn push_escaped_value(&self, out: &mut String, value: &str) {
        let mut hazards = self.value_hazards(value).peekable();
        for (at, c) in value.char_indices() {
            if hazards.next_if(|hazard| hazard.offset == at).is_some() || escaped_in_value(c) {
                ValueEscape::of(c).print(out);
            } else {
                out.push(c);
            }
        }
    }
}

/// Appends `text` up to the end of its last escape, and returns the offset of the rest.
#[inline(always)]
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
