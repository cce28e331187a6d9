//! Which markers of a text pair up into envelopes.

use std::collections::HashMap;
use std::ops::Range;

use crate::envelope::read_open_tag;
use crate::grammar::Form;
use crate::grammar::primitive::Extent;
use crate::grammar::tag::close_tag;
use crate::{ExternalContent, Fence, Reason};

/// A hazard of the text itself.
pub(super) struct Mark<'f> {
    pub span: Range<usize>,
    pub kind: Kind<'f>,
}

pub(super) enum Kind<'f> {
    /// `close` is the index of the mark that ends the envelope.
    OpenTag {
        name: &'f str,
        close: Option<usize>,
    },
    CloseTag {
        name: &'f str,
    },
    Marker,
    ControlToken,
    TagCharacters,
    Ordinary,
}

/// All marks, in order, with each open tag paired to its close tag.
pub(super) fn outline<'f>(fence: &'f Fence, text: &str) -> Vec<Mark<'f>> {
    let mut marks: Vec<Mark> = Vec::new();
    // A close tag ends the latest open tag, so that one that was cut or only mentioned swallows nothing.
    let mut unclosed: HashMap<(Form, &str), Vec<usize>> = HashMap::new();
    let mut resume = 0;
    for at in fence.scanner().sieve.candidates(text) {
        if at < resume {
            continue;
        }
        let Ok((rest, reason)) = fence.scanner().rules.hazard(&text[at..], Extent::Whole) else {
            // `[data]` is ordinary text, unless it turns out to open a whole envelope.
            if fence.phrases().count() < fence.names().len()
                && let Some(Mark { span, kind: Kind::OpenTag { name, .. } }) = tag(fence, text, at)
            {
                unclosed.entry((Form::Bracket, name)).or_default().push(marks.len());
                marks.push(Mark { span, kind: Kind::Ordinary });
            }
            continue;
        };
        let end = text.len() - rest.len();
        let mark = |kind| Mark { span: at..end, kind };
        let mark = match (reason, marks.last_mut()) {
            (None | Some(Reason::Escape), _) => {
                resume = end;
                continue;
            }
            (Some(Reason::TagCharacter), Some(Mark { span, kind: Kind::TagCharacters }))
                if span.end == at =>
            {
                span.end = end;
                continue;
            }
            (Some(Reason::TagCharacter), _) => mark(Kind::TagCharacters),
            // A token may also start a marker: `<|"|>/name`.
            (Some(Reason::ControlToken), _)
                if fence.scanner().rules.marker(&text[at..], Extent::Whole).is_err() =>
            {
                mark(Kind::ControlToken)
            }
            _ => tag(fence, text, at).unwrap_or_else(|| mark(Kind::Marker)),
        };
        let (form, index) = (Form::of(&text[at..]), marks.len());
        match mark.kind {
            Kind::OpenTag { name, .. } => unclosed.entry((form, name)).or_default().push(index),
            Kind::CloseTag { name } => {
                if let Some(open) = unclosed.get_mut(&(form, name)).and_then(Vec::pop) {
                    let is_mention = is_quoted(text, &marks[open].span) && is_quoted(text, &mark.span);
                    marks[open].kind =
                        if is_mention { Kind::Marker } else { Kind::OpenTag { name, close: Some(index) } };
                }
            }
            _ => {}
        }
        marks.push(mark);
    }
    marks
}

fn tag<'f>(fence: &'f Fence, text: &str, at: usize) -> Option<Mark<'f>> {
    let (input, form) = (&text[at..], Form::of(&text[at..]));
    fence.names().iter().find_map(|name| {
        let name = &*name.text;
        let (rest, kind) = match close_tag(form, name, input) {
            Ok((rest, _)) => (rest, Kind::CloseTag { name }),
            Err(_) => (
                read_open_tag(form, name, input, &mut ExternalContent::default()).ok()?.0,
                Kind::OpenTag { name, close: None },
            ),
        };
        Some(Mark { span: at..text.len() - rest.len(), kind })
    })
}

/// Whether the tag stands alone between backticks, as when a reply explains it.
fn is_quoted(text: &str, tag: &Range<usize>) -> bool {
    text[..tag.start].ends_with('`') && text[tag.end..].starts_with('`')
}

/// An outermost envelope, or a mark outside all envelopes.
pub(super) enum Item<'m, 'f> {
    Envelope { name: &'f str, open: Range<usize>, inner: &'m [Mark<'f>], close: Range<usize> },
    Loose(&'m Mark<'f>),
}

pub(super) fn items<'m, 'f>(marks: &'m [Mark<'f>]) -> impl Iterator<Item = Item<'m, 'f>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let mark = marks.get(next)?;
        next += 1;
        let Kind::OpenTag { name, close: Some(close) } = mark.kind else { return Some(Item::Loose(mark)) };
        let inner = &marks[next..close];
        next = close + 1;
        Some(Item::Envelope { name, open: mark.span.clone(), inner, close: marks[close].span.clone() })
    })
}
