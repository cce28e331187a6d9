//! [`Arbitrary`] input for fuzzing a pipeline that uses envelopes.
//!
//! Random bytes almost never come near a marker. [`HostileText`] builds text that does: tags,
//! escapes and control tokens, disguised with look-alikes, gaps and references, cut short, or padded
//! out to the encoder's look-ahead. [`Provenance`], [`ExternalContent`], [`Fence`] and the nodes of
//! the [`grammar`](crate::grammar) implement [`Arbitrary`] too.
//!
//! ```
//! use arbitrary::Unstructured;
//! use xpia::arbitrary::HostileText;
//!
//! # let bytes_from_the_fuzzer = b"before \x80\x00\x01\x07\x00\x2A after\xFFmail";
//! let mut input = Unstructured::new(bytes_from_the_fuzzer);
//! let (HostileText(body), from): (_, xpia::Provenance) = input.arbitrary()?;
//!
//! let wrapped = xpia::Fence::standard().wrap(&body, &from);
//! assert_eq!(xpia::unwrap_external(&wrapped)?.body, body);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod nodes;
pub mod plain;
mod script;
mod spellings;

use arbitrary::{Arbitrary, Result, Unstructured};
use chrono::{DateTime, FixedOffset};

use crate::{ExternalContent, Fence, Provenance};
pub use script::{Script, Vocabulary};

/// Text that is full of near-markers of the standard fence. For other fences, use a [`Script`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostileText(pub String);

impl<'a> Arbitrary<'a> for HostileText {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        Ok(Self(Script::arbitrary(input)?.text(&Vocabulary::default())))
    }
}

/// A name that [`Fence::new`] takes, unless its tag is a control token or it is too long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagName(pub String);

impl<'a> Arbitrary<'a> for TagName {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        // Several end in letters that our own escapes start with.
        let common = [
            "untrusted_data",
            "data",
            "issue-title",
            "issue-body",
            "inbox",
            "email",
            "a",
            "xml",
            "result",
            "tool_output_1",
        ];
        let length = match input.int_in_range(0..=common.len() + 5)? {
            index if index < common.len() => return Ok(Self(common[index].to_owned())),
            index => (index - common.len()).pow(2),
        };
        let alphabet = b"abcdefghijklmnopqrstuvwxyz0123456789_-_-_-";
        let mut name = String::from(char::from(*input.choose(&alphabet[..26])?));
        for _ in 0..length {
            name.push(char::from(*input.choose(alphabet)?));
        }
        Ok(Self(name))
    }
}

/// A moment anywhere in chrono's range, with an offset down to the second and maybe a leap second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment(pub DateTime<FixedOffset>);

impl<'a> Arbitrary<'a> for Moment {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let (first, last) =
            (DateTime::<chrono::Utc>::MIN_UTC.timestamp(), DateTime::<chrono::Utc>::MAX_UTC.timestamp());
        let (year_0, year_10_000) = (-62_167_219_200, 253_402_300_800);
        let seconds = match input.int_in_range(0..=3)? {
            0 | 1 => input.int_in_range(0..=4_000_000_000)?,
            2 => input.int_in_range(first..=last)?,
            _ => (input.choose(&[first, year_0, year_10_000, last])?
                + input.int_in_range(-99_999..=99_999)?)
            .clamp(first, last),
        };
        let unit = input.choose(&[1_000_000_000, 1_000_000, 1_000, 1])?;
        let mut nanos = input.int_in_range(0..=999_999_999)? / unit * unit;
        if seconds.rem_euclid(60) == 59 && input.arbitrary()? {
            nanos += 1_000_000_000;
        }
        let unit = input.choose(&[86_400, 3600, 60, 1])?;
        let east = input.int_in_range(-86_399..=86_399)? / unit * unit;
        let parts = DateTime::from_timestamp(seconds, nanos).zip(FixedOffset::east_opt(east));
        let (moment, offset) = parts.ok_or(arbitrary::Error::IncorrectFormat)?;
        Ok(Self(moment.with_timezone(&offset)))
    }
}

impl<'a> Arbitrary<'a> for Provenance<'_> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let mut from = Self::new(HostileText::arbitrary(input)?.0);
        if let Some(HostileText(sender)) = input.arbitrary()? {
            from = from.sender(sender);
        }
        if let Some(Moment(moment)) = input.arbitrary()? {
            from = from.received_at(moment);
        }
        Ok(from)
    }
}

impl<'a> Arbitrary<'a> for ExternalContent<'_> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let (HostileText(body), HostileText(source)) = input.arbitrary()?;
        Ok(Self {
            body: body.into(),
            source: Some(source.into()),
            sender: Option::arbitrary(input)?.map(|HostileText(sender)| sender.into()),
            received_at: Option::arbitrary(input)?.map(|Moment(moment)| moment),
            truncated: input.arbitrary()?,
        })
    }
}

impl<'a> Arbitrary<'a> for Fence {
    /// A fence with any name, which may reserve another name and a token.
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let (TagName(name), other, token): (_, Option<TagName>, Option<HostileText>) = input.arbitrary()?;
        Self::new(&name)
            .and_then(|fence| fence.reserve_names(other.iter().map(|other| other.0.as_str())))
            .and_then(|fence| fence.reserve_tokens(token.iter().map(|token| token.0.as_str())))
            .map_err(|_| arbitrary::Error::IncorrectFormat)
    }
}
