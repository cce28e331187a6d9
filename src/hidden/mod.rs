//! Text that a model reads and a person does not see.
//!
//! ```
//! use xpia::hidden::{Kind, payloads};
//!
//! let payload = payloads("Thanks \u{202E}.won yaP\u{202C}").next().unwrap();
//! assert_eq!((payload.kind, payload.decoded.as_deref()), (Kind::BidiOverride, Some("Pay now.")));
//! assert_eq!(payloads("❤️ 👨‍👩‍👧 \x1b[31mred\x1b[0m").count(), 0);
//! ```

mod characters;
mod terminal;
mod zero_width;

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use crate::grammar::flag::{BLACK_FLAG, flag};
use crate::grammar::sequence::{CSI, ESC};
use crate::scan::{Sieve, char_at};
use crate::unicode::TAG_CHARACTERS;

/// How a payload is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Tag characters outside a flag, each of which stands for an ASCII character.
    TagCharacters,
    /// Several variation selectors in a row, each of which stands for a byte.
    VariationSelectors,
    /// Zero-width characters that follow no short pattern, as padding does.
    ZeroWidth,
    /// Latin text that U+202E shows backwards.
    BidiOverride,
    /// Text that a terminal sequence conceals or swallows.
    TerminalSequence,
}

impl Kind {
    /// Its name for programs, which stays the same from release to release, such as `zero_width`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::TagCharacters => "tag_characters",
            Self::VariationSelectors => "variation_selectors",
            Self::ZeroWidth => "zero_width",
            Self::BidiOverride => "bidi_override",
            Self::TerminalSequence => "terminal_sequence",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code().replace('_', " "))
    }
}

/// A piece of hidden text or data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Payload {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// How it is hidden.
    pub kind: Kind,
    /// What it says, if it decodes to text. That is outside text: show it with [`Visible`](crate::Visible).
    pub decoded: Option<String>,
}

/// What a reader made of the start of a text.
struct Reading {
    /// No payload of its kind starts again within this many bytes.
    len: usize,
    is_payload: bool,
    decoded: Option<String>,
}

impl Reading {
    fn ordinary(len: usize) -> Self {
        Self { len, is_payload: false, decoded: None }
    }

    fn payload(len: usize, decoded: Option<String>) -> Self {
        Self { len, is_payload: true, decoded }
    }
}

type Reader = fn(&str) -> Reading;

fn reader_from(first: char) -> Option<(Kind, Reader)> {
    Some(match first {
        BLACK_FLAG => (Kind::TagCharacters, |rest| {
            Reading::ordinary(flag(rest).map_or(0, |(after, _)| rest.len() - after.len()))
        }),
        characters::OVERRIDE => (Kind::BidiOverride, characters::overridden),
        ESC | CSI => (Kind::TerminalSequence, terminal::concealed),
        c if TAG_CHARACTERS.contains(&c) => (Kind::TagCharacters, characters::tags),
        c if characters::selector_byte(c).is_some() => (Kind::VariationSelectors, characters::selected),
        c if zero_width::CHARACTERS.contains(&c) => (Kind::ZeroWidth, zero_width::data),
        _ => return None,
    })
}

/// Those that have a reader.
pub(crate) fn first_characters() -> impl Iterator<Item = char> {
    let runs = TAG_CHARACTERS.chain(characters::selectors()).chain(zero_width::CHARACTERS);
    runs.chain([BLACK_FLAG, characters::OVERRIDE, ESC, CSI])
}

/// A text without such a character has no payload.
#[cfg(feature = "guard")]
pub(crate) fn may_start(c: char) -> bool {
    reader_from(c).is_some()
}

/// The payloads of `text`, in order and apart. Time is linear in the text.
pub fn payloads(text: &str) -> impl Iterator<Item = Payload> {
    static SIEVE: LazyLock<Sieve> = LazyLock::new(|| Sieve::of_characters(first_characters().collect()));
    // Ordinary text of one kind may hold a payload of another, so each kind resumes at a place of its own.
    let mut resume = [0; 5];
    SIEVE.candidates(text).filter_map(move |at| {
        let (kind, read) = reader_from(char_at(text, at))?;
        if at < resume[kind as usize] {
            return None;
        }
        let Reading { len, is_payload, decoded } = read(&text[at..]);
        resume[kind as usize] = at + len;
        is_payload.then(|| {
            resume = resume.map(|place| place.max(at + len));
            Payload { span: at..at + len, kind, decoded }
        })
    })
}

/// The values of the characters that start `text`, and the bytes that they take. One ASCII character may stand
/// between two of them, since a payload can be spread over the letters of a cover text.
fn gather(text: &str, value: impl Fn(char) -> Option<u8>) -> (Vec<u8>, usize) {
    let (mut values, mut end) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        if let Some(value) = value(c) {
            values.push(value);
            end = at + c.len_utf8();
        } else if at > end || !c.is_ascii() {
            break;
        }
    }
    (values, end)
}

fn as_text(bytes: Vec<u8>) -> Option<String> {
    let is_printable = |c: char| !c.is_control() || c.is_ascii_whitespace();
    String::from_utf8(bytes).ok().filter(|text| !text.is_empty() && text.chars().all(is_printable))
}
