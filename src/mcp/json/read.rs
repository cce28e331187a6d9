//! Builds the tree from serde_json's raw values, one level at a time.
//!
//! Where parsers disagree, the tree holds one reading, so that printing it leaves the next parser
//! no choice: a lone surrogate is U+FFFD, and of repeated keys the last counts.

use std::collections::HashSet;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::tree::{Json, Text};

const MAX_DEPTH: usize = 256;
/// Each level reads all that is in it again, so a large message may not be as deep.
const MAX_PASSES: usize = 32;
const SMALL_BYTES: usize = 1 << 20;
/// Bounds the tree's memory, which for `[0,0,…]` is many times the size of the text.
const MAX_VALUES: usize = 4_000_000;

#[derive(Debug, thiserror::Error)]
pub(in crate::mcp) enum ReadError {
    #[error("it is not JSON from byte {0} on")]
    Syntax(usize),
    #[error("it nests too deeply")]
    TooDeep,
    #[error("it holds more than {MAX_VALUES} values")]
    TooManyValues,
}

pub(in crate::mcp) fn read(text: &str) -> Result<Json<'_>, ReadError> {
    let raw: &RawValue = serde_json::from_str(text).map_err(|error| ReadError::Syntax(error.column()))?;
    Reader { bytes_left: MAX_PASSES * text.len().max(SMALL_BYTES), values_left: MAX_VALUES }
        .value(raw.get(), 0)
}

struct Reader {
    bytes_left: usize,
    values_left: usize,
}

impl Reader {
    /// `raw` is one valid value.
    fn value<'a>(&mut self, raw: &'a str, depth: usize) -> Result<Json<'a>, ReadError> {
        if !raw.starts_with(['[', '{']) {
            return Ok(if raw.starts_with('"') { Json::String(string(raw)) } else { Json::Literal(raw) });
        }
        self.bytes_left = self
            .bytes_left
            .checked_sub(raw.len())
            .filter(|_| depth <= MAX_DEPTH)
            .ok_or(ReadError::TooDeep)?;
        let children =
            serde_json::Deserializer::from_str(raw).deserialize_any(Children(&mut self.values_left));
        let children = children.map_err(|_| ReadError::TooManyValues)?;
        if raw.starts_with('[') {
            let mut items = Vec::with_capacity(children.len());
            for child in children {
                items.push(self.value(child, depth + 1)?);
            }
            return Ok(Json::Array(items));
        }
        let mut members = Vec::with_capacity(children.len() / 2);
        for &[key, value] in children.as_chunks().0 {
            members.push((string(key), self.value(value, depth + 1)?));
        }
        Ok(Json::Object(without_repeats(members)))
    }
}

/// The items of an array, or the keys and values of an object in turn, while there are values left.
struct Children<'r>(&'r mut usize);

impl Children<'_> {
    fn count<E: Error>(&mut self) -> Result<(), E> {
        *self.0 = self.0.checked_sub(1).ok_or_else(|| E::custom("too many values"))?;
        Ok(())
    }
}

impl<'a> Visitor<'a> for Children<'_> {
    type Value = Vec<&'a str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut children = Vec::new();
        while let Some(item) = items.next_element::<&RawValue>()? {
            self.count().map(|()| children.push(item.get()))?;
        }
        Ok(children)
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut children = Vec::new();
        while let Some((key, value)) = members.next_entry::<&RawValue, &RawValue>()? {
            self.count().map(|()| children.extend([key.get(), value.get()]))?;
        }
        Ok(children)
    }
}

/// `raw` is one valid string, with its quotes.
fn string(raw: &str) -> Text<'_> {
    if !raw.contains('\\') {
        return Text::spelled(&raw[1..raw.len() - 1], raw);
    }
    match serde_json::from_str::<String>(raw) {
        Ok(value) => Text::spelled(value, raw),
        Err(_) => Text::new(
            serde_json::Deserializer::from_str(raw).deserialize_bytes(WithoutSurrogates).unwrap_or_default(),
        ),
    }
}

/// As bytes, serde_json gives a lone surrogate in the three that UTF-8 would have for it.
struct WithoutSurrogates;

impl Visitor<'_> for WithoutSurrogates {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // Each of the three is a chunk's invalid part, and only the first is 0xED.
        let replacement = |invalid: &[u8]| if invalid == [0xED] { "\u{FFFD}" } else { "" };
        Ok(bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), replacement(chunk.invalid())]).collect())
    }
}

fn without_repeats<'a>(mut members: Vec<(Text<'a>, Json<'a>)>) -> Vec<(Text<'a>, Json<'a>)> {
    let is_new = |at: usize| members[..at].iter().all(|(key, _)| **key != *members[at].0);
    // For a few keys, comparing each pair is quicker than a set.
    if members.len() <= 16 && (1..members.len()).all(is_new) {
        return members;
    }
    let mut seen = HashSet::new();
    members.reverse();
    members.retain(|(key, _)| seen.insert(key.to_string()));
    members.reverse();
    members
}
