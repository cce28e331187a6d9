//! One character of the text, as the screen reads it.

use std::sync::LazyLock;

use unicode_normalization::char::decompose_compatible;

use crate::unicode::{class, symbol};

/// A set of letters, a bit each: `a` to `z`, then the digits that stand for no letter.
pub(super) type Letters = u32;

const ALPHABET: Letters = (1 << 26) - 1;

/// Set beside the letters when the character can also stand for several in a row, as `ﬁ` does.
pub(super) const LIGATURE: Letters = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A visible letter or digit, of any script.
    Word,
    Space,
    Invisible,
    Punctuation,
    /// The end of a sentence or a statement, which no phrase crosses.
    Stop,
}

#[derive(Clone, Copy, Debug)]
// Copied as two aligned words, it is forwarded from store to load without a stall.
#[repr(C, align(8))]
pub(super) struct Glyph {
    /// What it can be read as. Outside [`Kind::Word`] it can also be passed over, as `|` can.
    pub letters: Letters,
    /// The character, or the ASCII sign that NFKC makes of it.
    pub plain: char,
    pub kind: Kind,
    /// Its length in the text.
    pub len: u8,
}

/// The letter that an ASCII character is, or is commonly swapped for. `i` and `l` are one letter.
///
/// This goes beyond the grammar, for which leetspeak makes no marker.
pub(super) const fn letter(byte: u8) -> Letters {
    let index = match byte.to_ascii_lowercase() {
        b'i' | b'1' | b'|' => b'l',
        b'0' => b'o',
        b'3' => b'e',
        b'4' | b'@' => b'a',
        b'5' | b'$' => b's',
        b'7' => b't',
        b'2' => b'z' + 1,
        b'6' => b'z' + 2,
        b'8' => b'z' + 3,
        b'9' => b'z' + 4,
        lower @ b'a'..=b'z' => lower,
        _ => return 0,
    };
    1 << (index - b'a')
}

static ASCII: [Glyph; 128] = {
    let mut glyphs = [Glyph { letters: 0, plain: '\0', kind: Kind::Invisible, len: 1 }; 128];
    let mut byte = 0u8;
    while byte < 128 {
        let kind = match byte {
            b'\t'..=b'\r' | 0x1C..=b' ' => Kind::Space,
            b'{' | b'}' | b'=' | b'<' => Kind::Stop,
            _ if byte.is_ascii_alphanumeric() => Kind::Word,
            _ if byte.is_ascii_control() => Kind::Invisible,
            _ => Kind::Punctuation,
        };
        glyphs[byte as usize] = Glyph { letters: letter(byte), plain: byte as char, kind, len: 1 };
        byte += 1;
    }
    glyphs
};

/// A bit for each ASCII character whose reading depends on its neighbours.
const NEEDS_CONTEXT: u128 = {
    let (mut set, mut bytes) = (0, b".!?;(|@$".as_slice());
    while let [byte, rest @ ..] = bytes {
        (set, bytes) = (set | 1 << *byte, rest);
    }
    set
};

impl Glyph {
    /// The character at `at`.
    #[inline(always)]
    pub fn at(text: &str, at: usize) -> Option<Self> {
        match *text.as_bytes().get(at)? {
            byte @ ..0x80 if NEEDS_CONTEXT >> byte & 1 == 0 => Some(ASCII[usize::from(byte)]),
            _ => Self::in_context(text, at),
        }
    }

    fn in_context(text: &str, at: usize) -> Option<Self> {
        let (before, rest) = (&text.as_bytes()[..at], text.get(at..)?);
        let c = rest.chars().next()?;
        let stop = |ends: bool| if ends { Self { kind: Kind::Stop, ..Self::of(c) } } else { Self::of(c) };
        Some(match c {
            // Neither `i.g.n.o.r.e. a.l.l.` nor `...` ends a sentence.
            '.' if matches!(before, [.., b'.'] | [.., b'.', _]) => Self::of(c),
            '.' | '!' | '?' | ';' => stop(rest[1..].starts_with([' ', '\n', '\r', '<'])),
            // Within a word these are letters or breaks, and before one letters. Elsewhere they rule tables.
            '|' | '@' | '$' => match before {
                [.., b'A'..=b'Z' | b'a'..=b'z'] | [.., b'A'..=b'Z' | b'a'..=b'z', b'|' | b'@' | b'$'] => {
                    Self::of(c)
                }
                _ if rest[1..].starts_with(|c: char| c.is_ascii_alphabetic()) => {
                    Self { kind: Kind::Word, ..Self::of(c) }
                }
                _ => Self { letters: 0, ..Self::of(c) },
            },
            '(' => stop(before.last().is_some_and(u8::is_ascii_alphanumeric)),
            _ => Self::of(c),
        })
    }

    pub fn of(c: char) -> Self {
        // Greek and Cyrillic are full of look-alikes, so the matcher often reads them.
        static ALPHABETS: LazyLock<Vec<Glyph>> =
            LazyLock::new(|| ('\u{370}'..='\u{4FF}').map(Glyph::from_tables).collect());
        match c {
            '\0'..='\x7F' => ASCII[c as usize],
            '\u{370}'..='\u{4FF}' => ALPHABETS[c as usize - '\u{370}' as usize],
            _ => Self::from_tables(c),
        }
    }

    /// Whether it may stand between the letters of a phrase.
    pub fn is_passed_over(self) -> bool {
        !matches!(self.kind, Kind::Word | Kind::Stop)
    }

    fn from_tables(c: char) -> Self {
        let kind = match class(c).symbol() {
            symbol::SPACE => Kind::Space,
            symbol::INVISIBLE => Kind::Invisible,
            other if symbol::is_letter(other) => Kind::Word,
            _ => Kind::Punctuation,
        };
        let letters =
            spellings(c).fold(0, |letters, mut spelling| match (spelling.next(), spelling.next()) {
                (Some(only), None) => letters | only,
                // `ы` and `ю` are too common to follow up, and nobody takes them for `bl` and `io`.
                (Some(_), Some(_)) if !('А'..='я').contains(&c) => letters | LIGATURE,
                _ => letters,
            });
        // `б` is a `b` and a `6`. One reading is much quicker to follow, and no word has the digit.
        let letters = if letters & ALPHABET == 0 { letters } else { letters & (ALPHABET | LIGATURE) };
        let (mut plain, mut parts) = (c, 0);
        if kind == Kind::Punctuation {
            decompose_compatible(c, |part| (plain, parts) = (part, parts + 1));
        }
        let plain = if parts == 1 && plain.is_ascii() { plain } else { c };
        Self { letters, plain, kind, len: c.len_utf8() as u8 }
    }
}

/// Each way to read `c` as letters, by the envelope's tables.
pub(super) fn spellings(c: char) -> impl Iterator<Item = impl Iterator<Item = Letters>> {
    // Fractions have a slash among their letters, and units and dates a foreign letter.
    let is_word = |reading: &&[u8]| !reading.contains(&symbol::SLASH) && !reading.contains(&symbol::FOREIGN);
    class(c).readings().filter(is_word).map(|mut reading| {
        std::iter::from_fn(move || {
            loop {
                let (next, rest) = match reading {
                    [b'r', b'n', rest @ ..] => (b'm', rest),
                    _ => reading.split_first().map(|(&next, rest)| (next, rest))?,
                };
                reading = rest;
                if next.is_ascii_alphanumeric() {
                    return Some(letter(next));
                }
            }
        })
    })
}

/// The characters from `at` on, each with its position.
pub(super) fn glyphs(text: &str, mut at: usize) -> impl Iterator<Item = (usize, Glyph)> {
    std::iter::from_fn(move || {
        let (start, glyph) = (at, Glyph::at(text, at)?);
        at += usize::from(glyph.len);
        Some((start, glyph))
    })
}
