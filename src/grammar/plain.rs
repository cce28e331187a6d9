//! The rules without their automata: every reading of a text is tried in turn, which takes exponential time.

use std::collections::BTreeSet;

use super::automaton::is_own_escape;
use super::marker::{Holds, after_opener};
use super::name::{Name, word_goes_on};
use super::primitive::Extent;
use super::spelling::Reader;
use super::token::{any_shape, without_marks};
use crate::unicode::class;

/// There are too many readings to try, or a sequence is tangled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GaveUp;

/// The length of the shortest marker at the start of `input`.
pub(crate) fn marker(name: &Name, input: &str) -> Result<Option<usize>, GaveUp> {
    let Some(opener) = input.chars().next().filter(|&c| class(c).is_opener()) else { return Ok(None) };
    shortest(Reader::Lenient, input, opener.len_utf8(), vec![String::new()], |reading, rest| {
        match after_opener(name, opener, reading) {
            Ok((_, (_, Holds::Always))) => Some(true),
            Ok(("", _)) => word_goes_on(rest, Extent::Whole).is_ok_and(|goes_on| !goes_on).then_some(true),
            Ok((ligature_end, _)) => (!Name::is_surely_letter(ligature_end.as_bytes()[0])).then_some(true),
            Err(answer) => answer.is_incomplete().then_some(false),
        }
    })
}

/// The length of the shortest built-in token at the start of `input`.
pub(crate) fn token(input: &str) -> Result<Option<usize>, GaveUp> {
    let Some(first) = input.chars().next() else { return Ok(None) };
    let starts =
        Reader::Host.readings(first).into_iter().filter(|reading| !without_marks(reading).is_empty());
    shortest(Reader::Host, input, first.len_utf8(), starts.collect(), |reading, _| {
        any_shape(&without_marks(reading))
            .map_or_else(|answer| answer.is_incomplete().then_some(false), |_| Some(true))
    })
}

/// `matches` gets a reading and the text after it, and gives none if no longer reading can match.
fn shortest(
    reader: Reader,
    input: &str,
    at: usize,
    starts: Vec<String>,
    matches: impl Fn(&str, &str) -> Option<bool>,
) -> Result<Option<usize>, GaveUp> {
    let mut pending: BTreeSet<(usize, String)> = starts.into_iter().map(|reading| (at, reading)).collect();
    for _ in 0..2000 {
        let Some((at, reading)) = pending.pop_first() else { return Ok(None) };
        match matches(&reading, &input[at..]) {
            Some(true) => return Ok(Some(at)),
            Some(false) => {}
            None => continue,
        }
        for (rest, part) in reader.ways(&input[at..], Extent::Whole).map_err(|_| GaveUp)? {
            if !is_own_escape(reader, &part.spelling, rest) {
                pending.insert((input.len() - rest.len(), reading.clone() + &part.reading));
            }
        }
    }
    Err(GaveUp)
}
