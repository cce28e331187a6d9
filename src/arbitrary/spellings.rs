//! Spellings, and the markers and tokens made of them. Each goes through its validating constructor.

use std::sync::LazyLock;

use arbitrary::{Arbitrary, Error, Result, Unstructured};

use super::script::built_in_token;
use crate::grammar::{DEFAULT_NAME, Flag, JsonEscape, Marker, Reference, Sequence, Spelling, Token};
use crate::unicode::{OPENERS, characters, class, is_reorderable};

fn valid<T>(node: Option<T>) -> Result<T> {
    node.ok_or(Error::IncorrectFormat)
}

/// The code of an ASCII character: in decimal, and in four hexadecimal digits of either case.
fn digits(c: char) -> [&'static str; 3] {
    static DIGITS: LazyLock<Vec<[String; 3]>> = LazyLock::new(|| {
        (0..128).map(|code| [code.to_string(), format!("{code:04x}"), format!("{code:04X}")]).collect()
    });
    DIGITS[c as usize % 128].each_ref().map(String::as_str)
}

impl<'a> Arbitrary<'a> for Reference<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let (codes, semicolon) = (digits(input.arbitrary()?), input.arbitrary()?);
        valid(match input.int_in_range(0..=4)? {
            0 => Self::number(
                None,
                input.choose(&[codes[0], "0", "00060", "55296", "99999999999"])?,
                semicolon,
            ),
            1 => Self::number(Some(*input.choose(&['x', 'X'])?), input.choose(&codes)?, semicolon),
            2 => Self::name(input.choose(&["lt", "LT", "amp", "not", "copy"])?, semicolon),
            _ => {
                let (name, _) =
                    valid(htmlize::ENTITIES.entries().nth(input.choose_index(htmlize::ENTITIES.len())?))?;
                let name = valid(str::from_utf8(&name[1..]).ok())?;
                Self::name(name.trim_end_matches(';'), name.ends_with(';'))
            }
        })
    }
}

impl<'a> Arbitrary<'a> for JsonEscape<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let codes = digits(input.arbitrary()?);
        valid(match input.int_in_range(0..=2)? {
            0 => Self::short(*input.choose(&['"', '\\', '/', 'b', 'f', 'n', 'r', 't'])?),
            1 => Self::units(input.choose(&[codes[1], codes[2], "d83c", "DC00", "fFfF"])?, None),
            _ => Self::units(
                input.choose(&["d83c", "D800", "dBfF"])?,
                Some(input.choose(&["df00", "DC00", "DFFF"])?),
            ),
        })
    }
}

impl<'a> Arbitrary<'a> for Sequence<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let content = input.choose(&["", "8;;https://example.com/a?b=c", "0;a 界"])?;
        valid(match input.int_in_range(0..=4)? {
            0 => Self::command(
                '\x1B',
                input.choose(&["[0m", "[K", "[38;2;1;2;3m", "[?25l", "(B", "M", "[2 q"])?,
            ),
            1 => Self::command('\u{9B}', input.choose(&["0m", "1;31m"])?),
            2 => Self::string("\x1B]", content, input.choose(&["\x07", "\x1B\\"])?),
            3 => Self::string(input.choose(&["\x1BP", "\x1B_", "\x1B^"])?, content, "\x1B\\"),
            _ => Self::string(input.choose(&["\u{9D}", "\u{90}", "\u{9F}"])?, content, "\u{9C}"),
        })
    }
}

impl<'a> Arbitrary<'a> for Spelling<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        Ok(match input.int_in_range(0..=4)? {
            0 => Self::Literal(input.arbitrary()?),
            1 => Self::Reference(input.arbitrary()?),
            2 => Self::JsonEscape(input.arbitrary()?),
            3 => Self::Sequence(input.arbitrary()?),
            _ => {
                valid(
                    Self::parse(input.choose(&["＆lt;", "&#1\u{200B}01;", "\\ｕ0065", "&am\x1B[0mp;"])?).ok(),
                )?
                .0
            }
        })
    }
}

impl<'a> Arbitrary<'a> for Flag {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        input.choose(&[Self::England, Self::Scotland, Self::Wales]).copied()
    }
}

/// A way to write the ASCII character `c` in a marker.
fn leniently<'a>(input: &mut Unstructured<'a>, c: char) -> Result<Spelling<'a>> {
    Ok(match input.int_in_range(0..=7)? {
        1 => Spelling::Literal(c.to_ascii_uppercase()),
        2 => Spelling::Reference(valid(Reference::number(None, digits(c)[0], true))?),
        3 => Spelling::JsonEscape(valid(JsonEscape::units(digits(c)[input.int_in_range(1..=2)?], None))?),
        4 => {
            let reading = class(c).readings().next();
            let like: Vec<char> = characters(&|class| class.readings().any(|other| Some(other) == reading))
                .filter(|&like| !is_reorderable(like))
                .take(200)
                .collect();
            Spelling::Literal(*input.choose(&like).map(|like| if *like == '\\' { &c } else { like })?)
        }
        _ => Spelling::Literal(c),
    })
}

/// Something that a host drops, or nothing.
fn dropped<'a>(input: &mut Unstructured<'a>) -> Result<Option<Spelling<'a>>> {
    Ok(match input.int_in_range(0..=7)? {
        1 => Some(Spelling::Literal(*input.choose(&['\u{200B}', '\u{AD}', '\u{FE0F}', '\u{E0041}'])?)),
        2 => Some(Spelling::Sequence(valid(Sequence::command('\x1B', input.choose(&["[0m", "[1;31m"])?))?)),
        3 => Some(Spelling::Sequence(valid(Sequence::string("\x1B]", "0;a b", "\x1B\\"))?)),
        _ => None,
    })
}

impl<'a> Arbitrary<'a> for Marker<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let opener = *input.choose(OPENERS)?;
        let text = input.choose(&["/@", "@", " / @", "!--/@", "external.content", "ExternalContent id="])?;
        let text = text.replace('@', DEFAULT_NAME).replace("external.", "/external.");
        let mut spellings = Vec::new();
        for c in text.chars() {
            spellings.extend(dropped(input)?);
            spellings.push(if c.is_ascii_alphabetic() || c == '/' {
                leniently(input, c)?
            } else {
                Spelling::Literal(c)
            });
        }
        // The `m` that ends a colour can also be read as the name's `rn`.
        let uncoloured =
            spellings.iter().filter(|spelling| !matches!(spelling, Spelling::Sequence(_))).cloned();
        valid(Self::new(opener, spellings.clone()).or_else(|| Self::new(opener, uncoloured)))
    }
}

impl<'a> Arbitrary<'a> for Token<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let text = built_in_token(&mut |count| input.choose_index(count).unwrap_or_default());
        let shortest = valid(Token::parse(&text).ok())?.0.parts().len();
        let mut spellings = Vec::new();
        for c in text.chars().take(shortest) {
            // Any start of a sequence may be dropped, and `[` would be read from the sequence itself.
            if !spellings.is_empty() && !matches!(c, '[' | ']') {
                spellings.extend(dropped(input)?);
            }
            let fullwidth = char::from_u32(u32::from(c) + 0xFEE0).filter(|_| c.is_ascii_alphanumeric());
            spellings.push(Spelling::Literal(
                fullwidth.filter(|_| input.ratio(1, 8).is_ok_and(|yes| yes)).unwrap_or(c),
            ));
        }
        valid(Self::new(spellings))
    }
}
