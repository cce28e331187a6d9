//! JSON that wrapping leaves unchanged, so that the text between the tags is still that JSON.

mod strings;
mod tree;

use serde::Serialize;
use serde::de::IgnoredAny;
#[cfg(feature = "guard")]
pub(crate) use strings::numbers;
use strings::{compact, parts, strings};
pub(crate) use strings::{decoded, written_len};
pub(crate) use tree::{Kind, Node, Progress, Tree};

use crate::Fence;
use crate::grammar::reference::print_json_units;
use crate::scan::{Rewrite, char_at};
use crate::unicode::Visible;

/// One pass escapes all hazards. More are only needed when a reserved token holds a JSON escape.
const MAX_PASSES: usize = 4;

/// Why there is no JSON to give.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    /// The value cannot be serialised, or the text is not JSON.
    #[error("not JSON: {0}")]
    Invalid(#[from] serde_json::Error),
    /// JSON's own punctuation, which no escape can replace, spells a reserved token or is nested thousands deep.
    #[error("the JSON itself spells \"{}\", which the envelope would escape", Visible(.0))]
    Unescapable(String),
}

impl Fence {
    /// `value` as compact JSON that this fence wraps unchanged, and whose strings show no marker's opener.
    ///
    /// Key order and non-ASCII text are kept, and `</` is written `<\/`.
    ///
    /// # Errors
    ///
    /// If `value` cannot be serialised, or see [`JsonError::Unescapable`].
    pub fn dumps_for_envelope<T: Serialize + ?Sized>(&self, value: &T) -> Result<String, JsonError> {
        self.protect_json(serde_json::to_string(value)?)
    }

    /// The same for JSON that is already text. Numbers, key order and spacing are untouched, unless
    /// the spacing itself would be escaped, as 4,096 spaces after `[` are.
    ///
    /// # Errors
    ///
    /// If `json` is not one JSON value, or see [`JsonError::Unescapable`].
    pub fn json_for_envelope(&self, json: &str) -> Result<String, JsonError> {
        let json = json.strip_prefix('\u{FEFF}').unwrap_or(json);
        serde_json::from_str::<IgnoredAny>(json)?;
        self.protect_json(json.to_owned())
    }

    /// [`json_for_envelope`](Self::json_for_envelope) without the check, for another serialiser's output.
    pub(crate) fn protect_json(&self, json: String) -> Result<String, JsonError> {
        // Without a candidate, writing `<\/` makes no hazard, unless a reserved token holds it.
        if self.0.reserved.tokens.is_empty() && self.scanner().sieve.candidates(&json).next().is_none() {
            return Ok(escape_slashes(&json).unwrap_or(json));
        }
        let json = escape_slashes(&json).unwrap_or(json);
        let mut json = self.hide_decoded_markers(&json).unwrap_or(json);
        let mut passes = 0;
        loop {
            let hazards = self.hazards(&json).map(|hazard| hazard.offset);
            let offsets = self.scanner().with_earlier_openers(&json, hazards);
            let Some(&first) = offsets.first() else { return Ok(json) };
            passes += 1;
            json = match escape_at(&json, &offsets) {
                Ok(escaped) if passes <= MAX_PASSES => escaped,
                Err(_) if passes == 1 => compact(&json),
                stuck => {
                    return Err(JsonError::Unescapable(
                        json[stuck.err().unwrap_or(first)..].chars().take(24).collect(),
                    ));
                }
            };
        }
    }

    /// Escapes the opener of each marker that appears only once a string is decoded.
    fn hide_decoded_markers(&self, json: &str) -> Option<String> {
        // Such a marker reads the same here up to its first backslash, so its opener is a candidate.
        let mut candidates = self.scanner().sieve.candidates(json).peekable();
        let (mut rewrite, mut decoded) = (Rewrite::new(json), String::new());
        for inside in strings(json) {
            if std::iter::from_fn(|| candidates.next_if(|&at| at < inside.end)).count() == 0 {
                continue;
            }
            decoded.clear();
            parts(json, inside.clone()).for_each(|part| part.decode_into(json, &mut decoded));
            let mut markers = self.scanner().markers(&decoded).peekable();
            if markers.peek().is_none() {
                continue;
            }
            let mut start = 0;
            for part in parts(json, inside) {
                while let Some(marker) = markers.next_if(|&at| at < start + part.decoded_len()) {
                    if part.escaped.is_none() {
                        let (at, opener) = (part.span.start + marker - start, char_at(&decoded, marker));
                        print_json_units(opener, rewrite.replace(at..at + opener.len_utf8()));
                    }
                }
                start += part.decoded_len();
            }
        }
        rewrite.finish()
    }
}

fn escape_slashes(json: &str) -> Option<String> {
    let mut rewrite = Rewrite::new(json);
    for at in memchr::memmem::find_iter(json.as_bytes(), "</") {
        rewrite.replace(at + 1..at + 2).push_str("\\/");
    }
    rewrite.finish()
}

/// Writes the characters at `offsets` as `\uxxxx`. Fails with an offset that is outside the strings, or
/// in such an escape already.
fn escape_at(json: &str, offsets: &[usize]) -> Result<String, usize> {
    let mut rewrite = Rewrite::new(json);
    let mut parts = strings(json).flat_map(|inside| parts(json, inside)).peekable();
    for &at in offsets {
        while parts.next_if(|part| part.span.end <= at).is_some() {}
        let part = parts.peek().filter(|part| part.span.contains(&at)).ok_or(at)?;
        let (span, c) = match part.escaped {
            None => (at..at + char_at(json, at).len_utf8(), char_at(json, at)),
            Some(c) if part.span.len() == 2 => (part.span.clone(), c),
            Some(_) => return Err(at),
        };
        if span.start >= rewrite.done() {
            print_json_units(c, rewrite.replace(span));
        }
    }
    Ok(rewrite.finish().unwrap_or_else(|| json.into()))
}
