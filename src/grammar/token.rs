//! Control tokens, which a tokenizer turns into real turn boundaries.
//!
//! The rule here reads text that a host has cleaned. The automaton in [`trie`](super::trie) picks how.

use nom::Parser;
use nom::bytes::streaming::take_while1;

use super::automaton::{Automaton, pick, shortest_alone};
use super::primitive::{Parsed, literal, miss};
use super::shape::{Part, shapes};
use super::spelling::{Reader, joined};
use super::trie::BUILT_IN;
use super::{Print, Spelling, Written, public_rule};
use crate::unicode::is_reorderable;

/// The shortest text that is a built-in control token, or becomes one when a host cleans it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    parts: Vec<Written<'a>>,
}

impl<'a> Token<'a> {
    /// The token that is written so. None if it is no token, goes on past one, or would be read as other
    /// spellings.
    #[must_use]
    pub fn new(spellings: impl IntoIterator<Item = Spelling<'a>>) -> Option<Self> {
        let spellings: Vec<Spelling> = spellings.into_iter().collect();
        let text: String = spellings.iter().map(Print::printed).collect();
        Some(Self { parts: Written::adopt(spellings, token(&text).ok()?.1.parts)? })
    }

    /// Its characters.
    #[must_use]
    pub fn parts(&self) -> &[Written<'a>] {
        &self.parts
    }

    /// What cleaning makes of it, decomposed.
    #[must_use]
    pub fn cleaned(&self) -> String {
        joined(&self.parts)
    }
}

fn token(input: &str) -> Parsed<'_, Token<'_>> {
    let tokens = &**BUILT_IN;
    let (rest, _) = shortest_alone(tokens, input)?;
    let (text, first) = nom::character::complete::anychar(input)?;
    let tree = Reader::Host.readings(first).into_iter().find_map(|reading| {
        let start = tokens.start(reading.chars().next()?);
        let start = tokens.read(&start, &reading.as_bytes()[reading.ceil_char_boundary(1)..]);
        let mut parts = pick(tokens, start, text, rest.len())?;
        parts.insert(0, Written { spelling: Spelling::Literal(first), reading });
        any_shape(&without_marks(&joined(&parts))).is_ok().then_some(Token { parts })
    });
    tree.map_or_else(|| miss(input, ""), |token| Ok((rest, token)))
}

impl Print for Token<'_> {
    fn print(&self, out: &mut String) {
        self.parts.iter().for_each(|part| part.spelling.print(out));
    }
}

public_rule!(Token<'a>, "a control token", token);

/// Normalisation may fuse these with a letter, which is a letter still.
pub(super) fn without_marks(cleaned: &str) -> String {
    cleaned.replace(is_reorderable, "")
}

/// The `token` rule of [`shapes`]. Streaming.
pub(super) fn any_shape(cleaned: &str) -> Parsed<'_, ()> {
    any_of(cleaned, shapes().map(|parts| shape(parts, cleaned)))
}

/// Streaming.
fn shape<'a>(parts: &[Part], input: &'a str) -> Parsed<'a, ()> {
    let Some((first, others)) = parts.split_first() else { return Ok((input, ())) };
    let text = |text| literal(text)(input).and_then(|(rest, _)| shape(others, rest));
    match *first {
        Part::Text(word) => text(word),
        Part::OneOf(words) => any_of(input, words.iter().map(|word| text(word))),
        Part::Run(set) => shape(others, take_while1(|c| set.holds(c)).parse(input)?.0),
        Part::MaybeSlash => any_of(input, [text("/"), shape(others, input)]),
        Part::Maybe(parts) => any_of(input, [shape(&[parts, others].concat(), input), shape(others, input)]),
    }
}

/// Like nom's `alt`, but an alternative that needs more text does not hide one that has matched.
fn any_of<'a>(input: &str, answers: impl IntoIterator<Item = Parsed<'a, ()>>) -> Parsed<'a, ()> {
    answers.into_iter().fold(miss(input, ""), |best, answer| match (&best, &answer) {
        (Ok(_), _) | (_, Err(nom::Err::Error(_))) => best,
        _ => answer,
    })
}
