//! The decoder's sieves.

use std::ops::Range;
use std::sync::LazyLock;

use super::sieve::Sieve;
use crate::grammar::escape::escape;
use crate::grammar::progress::streaming;
use crate::grammar::tag::close_tag;
use crate::grammar::{Escape, Form};

static ESCAPES: LazyLock<Sieve> =
    LazyLock::new(|| Sieve::new(streaming(&['&'], |text| escape(text).map(|(rest, _)| (rest, ())))));

/// Each escape of `text`, with its place. They cannot overlap: a second `&` in one is its `&gt;`.
pub(crate) fn escapes(text: &str) -> impl Iterator<Item = (Range<usize>, Escape<'_>)> {
    ESCAPES.candidates(text).filter_map(|at| {
        let (rest, escape) = escape(&text[at..]).ok()?;
        Some((at..text.len() - rest.len(), escape))
    })
}

/// For escapes, and the close tag named `name`.
pub(crate) fn body_items(name: Box<str>) -> Sieve {
    Sieve::new(streaming(&['&', '<'], move |text| match close_tag(Form::Angle, &name, text) {
        Err(nom::Err::Error(_)) => escape(text).map(|(rest, _)| (rest, ())),
        answer => answer.map(|(rest, _)| (rest, ())),
    }))
}
