//! The tags, markers, tokens and hidden characters of a text, one at a time.

use std::ops::Range;

use crate::envelope::read_open_tag;
use crate::grammar::Form;
use crate::grammar::primitive::Extent;
use crate::grammar::tag::close_tag;
use crate::unicode::TAG_CHARACTERS;
use crate::{ExternalContent, Fence, Reason};

pub(super) struct Mark<'f> {
    pub span: Range<usize>,
    pub kind: Kind<'f>,
    /// It has too many readings to tell whether it is one.
    pub is_tangled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind<'f> {
    OpenTag {
        name: &'f str,
    },
    /// `[data]`, which is ordinary text unless it turns out to open a whole envelope.
    PossibleOpenTag {
        name: &'f str,
    },
    CloseTag {
        name: &'f str,
    },
    Marker,
    ControlToken,
    TagCharacters,
}

/// Whether a tag stands alone between backticks, as when a reply explains it.
pub(super) fn is_mention(text: &str, tag: &Range<usize>) -> bool {
    text[..tag.start].ends_with('`') && text[tag.end..].starts_with('`')
}

/// All marks, in order.
pub(super) fn marks<'f>(fence: &'f Fence, text: &'f str) -> impl Iterator<Item = Mark<'f>> {
    let mut resume = 0;
    candidates(fence, text).filter_map(move |at| {
        if at < resume {
            return None;
        }
        let (rules, input) = (&fence.scanner().rules, &text[at..]);
        let mark = |rest: &str, kind| Mark { span: at..text.len() - rest.len(), kind, is_tangled: false };
        match rules.text_hazard(input, Extent::Whole) {
            Ok((rest, None | Some(Reason::Escape))) => {
                resume = text.len() - rest.len();
                None
            }
            Ok((_, Some(Reason::TagCharacter))) => {
                let run =
                    mark(input.trim_start_matches(|c| TAG_CHARACTERS.contains(&c)), Kind::TagCharacters);
                resume = run.span.end;
                Some(run)
            }
            // A token may also start a marker: `<|"|>/name`.
            Ok((rest, Some(Reason::ControlToken))) if rules.marker(input, Extent::Whole).is_err() => {
                Some(mark(rest, Kind::ControlToken))
            }
            Ok((rest, _)) => tag(fence, text, at).or(Some(mark(rest, Kind::Marker))),
            Err(nom::Err::Failure(_)) => {
                let is_no_marker = matches!(rules.marker(input, Extent::Whole), Err(nom::Err::Error(_)));
                let kind = if is_no_marker { Kind::ControlToken } else { Kind::Marker };
                Some(Mark { is_tangled: true, ..mark(&input[input.ceil_char_boundary(1)..], kind) })
            }
            Err(_) => match tag(fence, text, at).filter(|_| input.starts_with('[')) {
                Some(tag @ Mark { kind: Kind::OpenTag { name }, .. }) => {
                    Some(Mark { kind: Kind::PossibleOpenTag { name }, ..tag })
                }
                _ => None,
            },
        }
    })
}

/// The sieve's, and each `[` if some name is one word.
fn candidates<'f>(fence: &'f Fence, text: &'f str) -> impl Iterator<Item = usize> {
    let has_one_word = fence.phrases().count() < fence.names().len();
    let mut squares = memchr::memchr_iter(b'[', if has_one_word { text.as_bytes() } else { &[] }).peekable();
    let mut sifted = fence.scanner().sieve.candidates(text).peekable();
    std::iter::from_fn(move || {
        let next = *squares.peek().into_iter().chain(sifted.peek()).min()?;
        squares.next_if_eq(&next);
        sifted.next_if_eq(&next);
        Some(next)
    })
}

fn tag<'f>(fence: &'f Fence, text: &str, at: usize) -> Option<Mark<'f>> {
    let (input, form) = (&text[at..], Form::of(&text[at..]));
    fence.names().iter().find_map(|name| {
        let name = &*name.text;
        let (rest, kind) = match close_tag(form, name, input) {
            Ok((rest, _)) => (rest, Kind::CloseTag { name }),
            Err(_) => (
                read_open_tag(form, name, input, &mut ExternalContent::default()).ok()?.0,
                Kind::OpenTag { name },
            ),
        };
        Some(Mark { span: at..text.len() - rest.len(), kind, is_tangled: false })
    })
}
