//! Syntax trees that keep the conditions stated on their fields.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::Script;
use crate::grammar::tag::is_name_byte;
use crate::grammar::{
    Attribute, BracketEnvelope, CloseTag, DEFAULT_NAME, Envelope, Escape, Form, Offset, OpenTag, Piece,
    Timestamp, ValueEscape,
};
use crate::unicode::is_space;

/// One of `common`, or text from the input, up to the first character that is not `allowed`.
fn text<'a>(
    input: &mut Unstructured<'a>,
    common: &[&'a str],
    allowed: impl Fn(char) -> bool,
) -> Result<&'a str> {
    if let Some(text) = common.get(input.choose_index(common.len() + 2)?) {
        return Ok(text);
    }
    let text = Script::arbitrary(input)?.0.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    Ok(text.split(|c| !allowed(c)).next().unwrap_or_default())
}

fn or<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if text.is_empty() { otherwise } else { text }
}

fn space<'a>(input: &mut Unstructured<'a>) -> Result<&'a str> {
    text(input, &["", "", "", " ", "\r\n\t", "\u{1C}", "\u{A0}\u{3000}", "\u{85}\u{2028}"], is_space)
}

fn spaces<'a>(input: &mut Unstructured<'a>) -> Result<[&'a str; 3]> {
    Ok([space(input)?, space(input)?, space(input)?])
}

const SPELLINGS: &[&str] = &[DEFAULT_NAME, "EXTERNAL_CONTENT", "External_Content", "externaL_contenT"];

fn name<'a>(input: &mut Unstructured<'a>) -> Result<&'a str> {
    let name = text(input, SPELLINGS, |c| u8::try_from(c).is_ok_and(is_name_byte))?;
    Ok(or(name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()), "issue-1"))
}

fn attribute<'a>(input: &mut Unstructured<'a>, form: Form) -> Result<Attribute<'a>> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_-:.".contains(c);
    let ends_value = |c| "\"<>".contains(c) || (form == Form::Bracket && "[]".contains(c));
    Ok(Attribute {
        space: or(space(input)?, " "),
        name: or(
            text(input, &["source", "sender", "received_at", "truncated", "xml:Lang"], in_name)?,
            "x.y-1",
        ),
        value: text(input, &["", "true", "a &amp; b &#X0A;", "2026-07-09T18:05:36Z"], |c| !ends_value(c))?,
    })
}

fn tags<'a>(input: &mut Unstructured<'a>, form: Form) -> Result<(OpenTag<'a>, CloseTag<'a>)> {
    let name = name(input)?;
    let attributes =
        (0..input.int_in_range(0..=4)?).map(|_| attribute(input, form)).collect::<Result<_>>()?;
    let open = OpenTag { form, name, attributes, space: space(input)? };
    let name = if SPELLINGS.contains(&name) { input.choose(SPELLINGS)? } else { name };
    Ok((open, CloseTag { form, name, spaces: spaces(input)? }))
}

impl<'a> Arbitrary<'a> for Form {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        input.choose(&[Self::Angle, Self::Bracket]).copied()
    }
}

impl<'a> Arbitrary<'a> for Attribute<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        attribute(input, Form::Angle)
    }
}

impl<'a> Arbitrary<'a> for OpenTag<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let form = input.arbitrary()?;
        Ok(tags(input, form)?.0)
    }
}

impl<'a> Arbitrary<'a> for CloseTag<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        Ok(Self { form: input.arbitrary()?, name: name(input)?, spaces: spaces(input)? })
    }
}

impl<'a> Arbitrary<'a> for Escape<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        Ok(match input.arbitrary()? {
            Some(c) => Self::Numeric(c),
            None => Self::CloseTag { name: input.choose(SPELLINGS)?, spaces: spaces(input)? },
        })
    }
}

impl<'a> Arbitrary<'a> for ValueEscape {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        Ok(match input.arbitrary()? {
            Some(c) => Self::Numeric(c),
            None => *input.choose(&[Self::Amp, Self::Lt, Self::Gt, Self::Quot])?,
        })
    }
}

impl<'a> Arbitrary<'a> for Envelope<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let (open, close) = tags(input, Form::Angle)?;
        let mut body = Vec::new();
        for _ in 0..input.int_in_range(0..=4)? {
            let run = text(input, &["", "a < b && c", "&lt;/external_content", "&#X0", "</", "&"], |_| true)?;
            let is_node =
                |&at: &usize| Escape::parse(&run[at..]).is_ok() || CloseTag::parse(&run[at..]).is_ok();
            let end = run.match_indices(['&', '<']).map(|(at, _)| at).find(is_node).unwrap_or(run.len());
            let follows_text = matches!(body.last(), Some(Piece::Text(_)));
            body.push(if end == 0 || follows_text {
                Piece::Escape(input.arbitrary()?)
            } else {
                Piece::Text(&run[..end])
            });
        }
        Ok(Self { open, body, close })
    }
}

impl<'a> Arbitrary<'a> for BracketEnvelope<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let (open, close) = tags(input, Form::Bracket)?;
        let body = text(input, &["", "‹b› (&#X03C;) \"a\""], |c| !"[]<>".contains(c))?;
        Ok(Self { open, body, close })
    }
}

impl<'a> Arbitrary<'a> for Offset {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let sign = *input.choose(&['+', '-', 'Z', 'z'])?;
        if sign.is_alphabetic() {
            return Ok(Self::Utc(sign));
        }
        let (hours, minutes) = (two_digits(input, 24)?, two_digits(input, 60)?);
        let (colon, precise): (bool, bool) = input.arbitrary()?;
        let seconds = (colon && precise).then_some(two_digits(input, 60)?);
        Ok(Self::Fixed { sign, hours, colon, minutes, seconds })
    }
}

/// Mostly no more than `usual`, so that the calendar has a fair share of the timestamps.
fn two_digits(input: &mut Unstructured<'_>, usual: u8) -> Result<u8> {
    let most = if input.ratio(7, 8)? { usual } else { 99 };
    input.int_in_range(0..=most)
}

impl<'a> Arbitrary<'a> for Timestamp {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let years = [1900..=2100, -1..=1, 998..=1_001, 9_998..=10_001, -10_001..=-9_998, -999_999..=999_999];
        let years = input.choose(&years)?.clone();
        let digits = input.int_in_range(0..=18)?;
        Ok(Self {
            year: input.int_in_range(years)?,
            date: [two_digits(input, 12)?, two_digits(input, 31)?],
            separator: *input.choose(&['T', 't', ' '])?,
            time: [two_digits(input, 24)?, two_digits(input, 60)?, two_digits(input, 61)?],
            fraction: (digits > 0)
                .then_some((input.int_in_range(0..=10_u64.pow(digits.into()) - 1)?, digits)),
            offset: input.arbitrary()?,
        })
    }
}
