//! The findings of `inspect`, one at a time.

use std::ops::Range;

use super::marks::{Kind, Mark, marks};
use super::outline::{Outline, Pair};
use super::report::{FoundEnvelope, FoundEscape, Problem, ProblemKind, Transcript};
use super::source::Source;
use crate::grammar::{Form, Position};
use crate::hidden::{self, Payload};
use crate::scan::escapes;
use crate::{Fence, Reason};

/// A problem's kind, its bytes in the inspected text, and what it decodes to.
type Found = (ProblemKind, Range<usize>, Option<String>);

/// What [`Fence::inspect`] lists, as iterators. It holds only the places of the tags.
#[derive(Debug)]
pub struct Inspection<'f, 'a> {
    fence: &'f Fence,
    text: &'a str,
    source: Source<'a>,
    outline: Outline<'f>,
    /// What is wrong with the text as a whole.
    fault: Option<ProblemKind>,
}

impl Fence {
    /// [`inspect`](Self::inspect) without the lists.
    #[must_use]
    pub fn inspection<'f, 'a: 'f>(&'f self, text: &'a str) -> Inspection<'f, 'a> {
        Inspection::new(self, text, Source::plain(text, Position::START), None)
    }
}

impl<'f, 'a: 'f> Inspection<'f, 'a> {
    pub(super) fn new(
        fence: &'f Fence,
        text: &'a str,
        source: Source<'a>,
        fault: Option<ProblemKind>,
    ) -> Self {
        // The strings of such a record are inspected one by one.
        let outline =
            Outline::new(fence, if fault == Some(ProblemKind::UnreadableRecord) { "" } else { text });
        Self { fence, text, source, outline, fault }
    }

    /// All its findings as lists.
    #[must_use]
    pub fn transcript(&self) -> Transcript<'a> {
        let with_escapes = |envelope| {
            let escapes = self.escapes(&envelope).collect();
            FoundEnvelope { escapes, ..envelope }
        };
        Transcript {
            envelopes: self.envelopes().map(with_escapes).collect(),
            problems: self.problems().collect(),
        }
    }

    /// The outermost whole envelopes, in order. Their `escapes` are empty: see [`escapes`](Self::escapes).
    pub fn envelopes(&self) -> impl Iterator<Item = FoundEnvelope<'a>> {
        let (text, mut cursor) = (self.text, self.source.cursor());
        self.outline.envelopes().map(move |pair| {
            let (offset, position) = (pair.open.start, cursor.advance(pair.open.start));
            let (form, content) = (pair.form(text), pair.content(text));
            let span = cursor.span_to(pair.close.end);
            FoundEnvelope {
                name: pair.name.into(),
                form,
                position,
                span,
                content,
                escapes: Vec::new(),
                offset,
            }
        })
    }

    /// What was escaped in one of the [`envelopes`](Self::envelopes), in order.
    pub fn escapes<'s>(&'s self, envelope: &'s FoundEnvelope) -> impl Iterator<Item = FoundEscape> + 's {
        let pair = self.outline.opened_at(envelope.offset).filter(|_| envelope.form == Form::Angle);
        let inside = pair.map_or(0..0, |pair| pair.open.end..pair.close.start);
        let (mut shrunk, mut decoded) = (0, String::new());
        let mut cursor = self.source.resumed(envelope.offset, envelope.position);
        let mut hazards = self.fence.hazards(&envelope.content.body).peekable();
        let found = escapes(&self.text[inside.clone()]).map(move |(span, escape)| {
            let position = cursor.advance(inside.start + span.start);
            decoded.clear();
            escape.decode_into(&mut decoded);
            let start = span.start - shrunk;
            shrunk += span.len() - decoded.len();
            // The reason is the one that the encoder would have.
            while hazards.next_if(|hazard| hazard.offset < start).is_some() {}
            let hazard = hazards.next_if(|hazard| hazard.offset == start);
            let len = hazard.map_or(decoded.len(), |hazard| hazard.len);
            FoundEscape { position, reason: hazard.map(|hazard| hazard.reason), span: start..start + len }
        });
        let mut found = found.peekable();
        std::iter::from_fn(move || {
            let mut run = found.next()?;
            while let Some(next) = found.next_if(|next| {
                [next.reason, run.reason] == [Some(Reason::TagCharacter); 2]
                    && run.span.end == next.span.start
            }) {
                run.span.end = next.span.end;
            }
            Some(run)
        })
    }

    /// In order. None means that every marker is a tag of one of the envelopes.
    pub fn problems(&self) -> impl Iterator<Item = Problem<'a>> {
        let (text, mut cursor) = (self.text, self.source.cursor());
        let problem = move |(kind, span, decoded): Found| Problem {
            kind,
            position: cursor.advance(span.start),
            span: cursor.span_to(span.end),
            text: &text[span],
            decoded,
        };
        let fault = self.fault.map(|kind| (kind, 0..text.len(), None));
        let (mut envelopes, mut after_unclosed) = (self.outline.envelopes().peekable(), false);
        let mut last_judged = None;
        let marked =
            marks(self.fence, if self.outline.is_clean() { "" } else { text }).filter_map(move |mark| {
                let at = mark.span.start;
                if envelopes.next_if(|pair| pair.close.start == at).is_some() {
                    return None;
                }
                let kind = match envelopes.peek().filter(|pair| pair.open.start <= at) {
                    // It may be a forged open tag that took the close tag of the envelope before it.
                    Some(pair) if pair.open.start == at => {
                        std::mem::take(&mut after_unclosed).then_some(ProblemKind::NestedMarker)
                    }
                    // Escapes lengthen a text, so a candidate that the encoder could decide may now be too long to.
                    Some(pair) if mark.is_tangled => {
                        last_judged.take_if(|(start, _)| *start != pair.open.start);
                        let judged =
                            last_judged.get_or_insert_with(|| (pair.open.start, self.is_escaped(pair)));
                        self.problem(&mark, true).filter(|_| !judged.1)
                    }
                    around => self.problem(&mark, around.is_some()),
                }?;
                after_unclosed |= kind == ProblemKind::UnclosedEnvelope;
                let payload = (kind == ProblemKind::HiddenTagCharacters)
                    .then(|| hidden::payloads(&text[mark.span.clone()]).next());
                Some((kind, mark.span, payload.flatten().and_then(|payload| payload.decoded)))
            });
        let (mut marked, mut hidden) = (marked.peekable(), self.hidden_outside_envelopes().peekable());
        let in_order = std::iter::from_fn(move || {
            let limit = marked.peek().map_or(usize::MAX, |(_, span, _)| span.start);
            hidden.next_if(|(_, span, _)| span.start < limit).or_else(|| marked.next())
        });
        fault.into_iter().chain(in_order).map(problem)
    }

    /// Whether wrapping its content gives the same values and the same body.
    fn is_escaped(&self, pair: &Pair) -> bool {
        let (text, content) = (self.text, pair.content(self.text));
        // In the bracket form they end in `]`, which no tag of ours does.
        let attributes = &text[pair.open.clone()][1 + pair.name.len()..];
        let writes_them = |is_cut| {
            let mut tag = String::new();
            self.fence.push_open_tag(&mut tag, &content.provenance(), is_cut);
            attributes == ">" || tag[1 + self.fence.name().len()..] == *attributes
        };
        [false, true].into_iter().any(writes_them)
            && self.fence.escape(&content.body) == text[pair.open.end..pair.close.start]
    }

    fn hidden_outside_envelopes(&self) -> impl Iterator<Item = Found> {
        let text = if self.fault == Some(ProblemKind::UnreadableRecord) { "" } else { self.text };
        let envelopes = self.outline.envelopes().map(|pair| pair.open.start..pair.close.end);
        let stretches = envelopes
            .chain(std::iter::once(text.len()..text.len()))
            .scan(0, |from, envelope| Some(std::mem::replace(from, envelope.end)..envelope.start));
        stretches.flat_map(move |Range { start, end }| {
            let payloads = hidden::payloads(&text[start..end]);
            payloads.filter(|payload| payload.kind != hidden::Kind::TagCharacters).map(
                move |Payload { span, decoded, .. }| {
                    (ProblemKind::HiddenText, start + span.start..start + span.end, decoded)
                },
            )
        })
    }

    fn problem(&self, mark: &Mark, is_nested: bool) -> Option<ProblemKind> {
        let is_paired = || self.outline.opened_at(mark.span.start).is_some();
        match mark.kind {
            Kind::TagCharacters => Some(ProblemKind::HiddenTagCharacters),
            Kind::ControlToken => is_nested.then_some(ProblemKind::ControlToken),
            Kind::PossibleOpenTag { .. } if !is_paired() => None,
            _ if is_nested => Some(ProblemKind::NestedMarker),
            Kind::OpenTag { .. } if !is_paired() => Some(ProblemKind::UnclosedEnvelope),
            _ => Some(ProblemKind::StrayMarker),
        }
    }
}
