//! The only text in which tag characters are in order.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::value;
use nom::sequence::delimited;

use super::primitive::{Parsed, literal};
use super::{Print, public_rule};

pub(crate) const BLACK_FLAG: char = '\u{1F3F4}';
/// The black flag, then `gb` in tag characters.
const START: &str = "\u{1F3F4}\u{E0067}\u{E0062}";
const CANCEL_TAG: &str = "\u{E007F}";

/// An emoji flag that is spelled with tag characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// `gbeng`
    England,
    /// `gbsct`
    Scotland,
    /// `gbwls`
    Wales,
}

impl Flag {
    fn region(self) -> &'static str {
        match self {
            Self::England => "\u{E0065}\u{E006E}\u{E0067}",
            Self::Scotland => "\u{E0073}\u{E0063}\u{E0074}",
            Self::Wales => "\u{E0077}\u{E006C}\u{E0073}",
        }
    }
}

/// Streaming.
///
/// ```abnf
/// flag   = %x1F3F4.E0067.E0062 region %xE007F
/// region = %xE0065.E006E.E0067 / %xE0073.E0063.E0074 / %xE0077.E006C.E0073
/// ```
pub(crate) fn flag(input: &str) -> Parsed<'_, Flag> {
    let region = |flag: Flag| value(flag, literal(flag.region()));
    let regions = alt((region(Flag::England), region(Flag::Scotland), region(Flag::Wales)));
    delimited(literal(START), regions, literal(CANCEL_TAG)).parse(input)
}

impl Print for Flag {
    fn print(&self, out: &mut String) {
        out.extend([START, self.region(), CANCEL_TAG]);
    }
}

public_rule!(Flag, "a flag", flag);
