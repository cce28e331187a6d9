//! Everything that must not stand in a body as it is.

use std::fmt;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::streaming::take_while;

use super::escape::escape;
use super::marker::marker;
use super::primitive::{Extent, Parsed, literal, miss};
use super::reading::Name;
use super::tag::close_tag;
use super::token::{Tokens, token_shape};
use super::{DEFAULT_NAME, Form, MarkerKind};
use crate::unicode::{Role, TAG_CHARACTERS, class};

pub(crate) const BLACK_FLAG: char = '\u{1F3F4}';
const LONG_SOLIDUS_OVERLAY: char = '\u{338}';

/// Why a piece of text is escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// `</external_content>`, in any ASCII case and spacing.
    CloseTag,
    /// Something else that reads as a close tag.
    CloseMarker,
    /// Something that reads as an open tag.
    OpenMarker,
    /// A chat template's control token, or one that the caller reserved.
    ControlToken,
    /// A Unicode tag character outside the three flags.
    TagCharacter,
    /// Text that the decoder would take for one of our escapes.
    Escape,
    /// U+0338 at the start, which NFC would fuse with the open tag's `>`.
    LeadingMark,
    /// A candidate that the look-ahead was too short to decide.
    Undecided,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CloseTag => "close tag",
            Self::CloseMarker => "close marker",
            Self::OpenMarker => "open marker",
            Self::ControlToken => "control token",
            Self::TagCharacter => "tag character",
            Self::Escape => "literal escape",
            Self::LeadingMark => "leading combining mark",
            Self::Undecided => "undecided candidate",
        })
    }
}

/// The names and tokens that a fence keeps out of its bodies.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub names: Vec<Name>,
    pub tokens: Tokens,
}

/// Evaluates to nothing if `$rule` misses, and returns its answer otherwise.
macro_rules! try_rule {
    ($extent:expr, $input:expr, $rule:expr, $reason:expr) => {
        match $extent.settle($input, $rule) {
            Ok((rest, _)) => return Ok((rest, $reason)),
            Err(nom::Err::Error(_)) => {}
            Err(other) => return Err(other),
        }
    };
}

impl Rules {
    /// `hazard = close-tag / token / escape / tag-character / marker`, or a flag, which has no reason.
    #[inline]
    pub fn hazard<'a>(&self, input: &'a str, extent: Extent) -> Parsed<'a, Option<Reason>> {
        let Some(first) = input.chars().next() else { return miss(input, "") };
        if first == '<' {
            try_rule!(extent, input, close_tag(Form::Angle, DEFAULT_NAME, input), Some(Reason::CloseTag));
            try_rule!(extent, input, token_shape(input), Some(Reason::ControlToken));
        }
        try_rule!(extent, input, self.tokens.parse(input), Some(Reason::ControlToken));
        match first {
            '&' => extent.settle(input, escape(input)).map(|(rest, _)| (rest, Some(Reason::Escape))),
            BLACK_FLAG => extent.settle(input, flag(input)).map(|(rest, _)| (rest, None)),
            _ if TAG_CHARACTERS.contains(&first) => {
                Ok((&input[first.len_utf8()..], Some(Reason::TagCharacter)))
            }
            _ => self.marker(input, extent).map(|(rest, kind)| match kind {
                MarkerKind::Open => (rest, Some(Reason::OpenMarker)),
                MarkerKind::Close => (rest, Some(Reason::CloseMarker)),
            }),
        }
    }

    /// A marker of any of the names.
    #[inline]
    pub fn marker<'a>(&self, input: &'a str, extent: Extent) -> Parsed<'a, MarkerKind> {
        for name in &self.names {
            match marker(name, input, extent) {
                Err(nom::Err::Error(_)) => {}
                answer => return answer.map(|(rest, marker)| (rest, marker.kind)),
            }
        }
        miss(input, "")
    }
}

/// `leading-mark = *combining %x338`. NFC moves U+0338 in front of other marks. Streaming.
#[inline]
pub(crate) fn leading_mark(input: &str) -> Parsed<'_, &str> {
    let others = take_while(|c| c != LONG_SOLIDUS_OVERLAY && class(c).role == Role::Combining);
    nom::sequence::preceded(others, literal("\u{338}")).parse(input)
}

/// `flag = %x1F3F4 tags("gb") tags("eng" / "sct" / "wls") %xE007F`. Streaming.
pub(crate) fn flag(input: &str) -> Parsed<'_, ()> {
    let england = literal("\u{E0065}\u{E006E}\u{E0067}");
    let scotland = literal("\u{E0073}\u{E0063}\u{E0074}");
    let wales = literal("\u{E0077}\u{E006C}\u{E0073}");
    let flag =
        (literal("\u{1F3F4}\u{E0067}\u{E0062}"), alt((england, scotland, wales)), literal("\u{E007F}"));
    flag.map(drop).parse(input)
}
