//! Reading a prompt, log or reply that holds any number of envelopes.

mod outline;
mod report;

use std::borrow::Cow;
use std::ops::Range;

use outline::{Item, Kind, Mark, items, outline};
pub use report::{FoundEnvelope, FoundEscape, Problem, ProblemKind, Transcript};

use crate::envelope::{Decoded, read_open_tag};
use crate::grammar::envelope::body;
use crate::grammar::{Form, Piece, Position, Print};
use crate::scan::Rewrite;
use crate::scan::patterns::ESCAPES;
use crate::{ExternalContent, Fence, Reason, unescape};

impl Fence {
    /// Lists the envelopes in `text`, of both forms and all of this fence's names, and what is wrong around them.
    #[must_use]
    pub fn inspect<'a>(&self, text: &'a str) -> Transcript<'a> {
        let mut transcript = Transcript::default();
        // Envelopes and problems are each found in order, so each has a cursor that only moves forward.
        let (mut envelope_cursor, mut problem_cursor) = (Position::START, Position::START);
        let mut report = |mark: &Mark, kind| {
            problem_cursor = problem_cursor.advance(text, mark.span.start);
            transcript.problems.push(Problem {
                kind,
                position: problem_cursor,
                text: &text[mark.span.clone()],
            });
        };
        let mut after_unclosed = false;
        for item in items(&outline(self, text)) {
            match item {
                Item::Loose(mark) => match mark.kind {
                    Kind::ControlToken | Kind::Ordinary => {}
                    Kind::TagCharacters => report(mark, ProblemKind::HiddenTagCharacters),
                    Kind::CloseTag { .. } | Kind::Marker => report(mark, ProblemKind::StrayMarker),
                    Kind::OpenTag { .. } => {
                        after_unclosed = true;
                        report(mark, ProblemKind::UnclosedEnvelope);
                    }
                },
                Item::Envelope { name, open, inner, close } => {
                    // It may be a forged open tag that took the close tag of the envelope before it.
                    if std::mem::take(&mut after_unclosed) {
                        report(&Mark { span: open.clone(), kind: Kind::Marker }, ProblemKind::NestedMarker);
                    }
                    for mark in inner {
                        nested_problem(mark).into_iter().for_each(|kind| report(mark, kind));
                    }
                    envelope_cursor = envelope_cursor.advance(text, open.start);
                    transcript.envelopes.push(self.describe(
                        text,
                        name,
                        envelope_cursor,
                        open.end..close.start,
                        close.end,
                    ));
                }
            }
        }
        transcript
    }

    /// Replaces each whole envelope in `text` by its body. A mere mention of a tag stays, and no other text is lost.
    #[must_use]
    pub fn strip<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut rewrite = Rewrite::new(text);
        for item in items(&outline(self, text)) {
            if let Item::Envelope { open, close, .. } = item {
                let body = &text[open.end..close.start];
                let body =
                    if Form::of(&text[open.clone()]) == Form::Angle { unescape(body) } else { body.into() };
                rewrite.replace(open.start..close.end).push_str(&body);
            }
        }
        rewrite.finish().map_or(Cow::Borrowed(text), Cow::Owned)
    }

    fn describe<'a>(
        &self,
        text: &'a str,
        name: &str,
        position: Position,
        inside: Range<usize>,
        end: usize,
    ) -> FoundEnvelope<'a> {
        let open_tag = &text[position.offset..inside.start];
        let form = Form::of(open_tag);
        let mut content = ExternalContent { body: text[inside.clone()].into(), ..ExternalContent::default() };
        // The outline has read this tag once already, so it parses.
        let _ = read_open_tag(form, name, open_tag, &mut content);
        let mut escapes = Vec::new();
        if form == Form::Angle {
            (content.body, escapes) = decode(text, inside, position);
            self.explain(&content.body, &mut escapes);
        }
        FoundEnvelope { name: name.into(), form, position, span: position.offset..end, content, escapes }
    }

    /// Gives each escape the reason that the encoder would have for it.
    fn explain(&self, body: &str, escapes: &mut Vec<FoundEscape>) {
        let mut hazards = self.hazards(body).peekable();
        for escape in escapes.iter_mut() {
            while hazards.next_if(|hazard| hazard.offset < escape.span.start).is_some() {}
            if let Some(hazard) = hazards.next_if(|hazard| hazard.offset == escape.span.start) {
                escape.reason = Some(hazard.reason);
                escape.span.end = hazard.offset + hazard.len;
            }
        }
        escapes.dedup_by(|next, run| {
            let joins = [next.reason, run.reason] == [Some(Reason::TagCharacter); 2]
                && run.span.end == next.span.start;
            if joins {
                run.span.end = next.span.end;
            }
            joins
        });
    }
}

fn nested_problem(mark: &Mark) -> Option<ProblemKind> {
    match mark.kind {
        Kind::Ordinary => None,
        Kind::TagCharacters => Some(ProblemKind::HiddenTagCharacters),
        Kind::ControlToken => Some(ProblemKind::ControlToken),
        Kind::OpenTag { .. } | Kind::CloseTag { .. } | Kind::Marker => Some(ProblemKind::NestedMarker),
    }
}

/// The body at `inside`, and where its escapes were. `cursor` is some place before it.
fn decode(text: &str, inside: Range<usize>, mut cursor: Position) -> (Cow<'_, str>, Vec<FoundEscape>) {
    let (mut at, wrapped) = (inside.start, &text[inside]);
    let (mut decoded, mut escapes, mut printed) = (Decoded::new(wrapped.len()), Vec::new(), String::new());
    body(None, wrapped, ESCAPES.candidates(wrapped), |piece| {
        let start = decoded.text.len();
        decoded.push(piece);
        match piece {
            Piece::Text(run) => at += run.len(),
            Piece::Escape(escape) => {
                cursor = cursor.advance(text, at);
                escapes.push(FoundEscape { position: cursor, reason: None, span: start..decoded.text.len() });
                printed.clear();
                escape.print(&mut printed);
                at += printed.len();
            }
        }
    });
    (decoded.text, escapes)
}
