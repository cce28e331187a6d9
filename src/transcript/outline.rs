//! Which tags of a text pair up into envelopes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::marks::{Kind, is_mention, marks};
use crate::envelope::read_open_tag;
use crate::grammar::Form;
use crate::{ExternalContent, Fence, unescape};

/// An open tag and the close tag that ends it.
#[derive(Debug)]
pub(super) struct Pair<'f> {
    pub name: &'f str,
    pub open: Range<usize>,
    pub close: Range<usize>,
    /// Both tags are mentions.
    pub is_mention: bool,
}

impl Pair<'_> {
    pub fn form(&self, text: &str) -> Form {
        Form::of(&text[self.open.start..])
    }

    /// Decoded, where the form can be.
    pub fn body<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let body = &text[self.open.end..self.close.start];
        if self.form(text) == Form::Angle { unescape(body) } else { body.into() }
    }

    pub fn content<'a>(&self, text: &'a str) -> ExternalContent<'a> {
        let mut content = ExternalContent { body: self.body(text), ..ExternalContent::default() };
        // The outline has read this tag once already, so it parses.
        let _ = read_open_tag(self.form(text), self.name, &text[self.open.clone()], &mut content);
        content
    }
}

#[derive(Debug)]
pub(super) struct Outline<'f> {
    /// In the order of their open tags.
    pairs: Vec<Pair<'f>>,
    marks: usize,
}

impl<'f> Outline<'f> {
    pub fn new(fence: &'f Fence, text: &'f str) -> Self {
        let mut outline = Self { pairs: Vec::new(), marks: 0 };
        // A close tag ends the latest open tag, so that one that was cut or only mentioned swallows nothing.
        let mut unclosed: HashMap<(Form, &str), Vec<Range<usize>>> = HashMap::new();
        for mark in marks(fence, text) {
            outline.marks += 1;
            let form = Form::of(&text[mark.span.start..]);
            match mark.kind {
                Kind::OpenTag { name } | Kind::PossibleOpenTag { name } => {
                    unclosed.entry((form, name)).or_default().push(mark.span);
                }
                Kind::CloseTag { name }
                    if let Some(open) = unclosed.get_mut(&(form, name)).and_then(Vec::pop) =>
                {
                    let is_mention = is_mention(text, &open) && is_mention(text, &mark.span);
                    outline.pairs.push(Pair { name, open, close: mark.span, is_mention });
                }
                _ => {}
            }
        }
        outline.pairs.sort_unstable_by_key(|pair| pair.open.start);
        outline
    }

    /// The outermost envelopes, in order.
    pub fn envelopes(&self) -> impl Iterator<Item = &Pair<'f>> {
        let mut free_from = 0;
        self.pairs.iter().filter(move |pair| {
            let is_outermost = !pair.is_mention && pair.open.start >= free_from;
            if is_outermost {
                free_from = pair.close.start;
            }
            is_outermost
        })
    }

    /// The pair whose open tag starts at `offset`.
    pub fn opened_at(&self, offset: usize) -> Option<&Pair<'f>> {
        self.pairs.binary_search_by_key(&offset, |pair| pair.open.start).ok().map(|index| &self.pairs[index])
    }

    /// Whether every mark is a tag of an outermost envelope.
    pub fn is_clean(&self) -> bool {
        self.marks == 2 * self.envelopes().count()
    }
}
