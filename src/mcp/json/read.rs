//! Reads RFC 8259 JSON in one pass.
//!
//! Where parsers disagree, the tree holds one reading, so that printing it leaves the next parser
//! no choice: a lone surrogate is U+FFFD, and of repeated keys the last counts.

use std::collections::HashSet;

use super::specials::{Specials, plain_len};
use super::{Json, Text};

const MAX_DEPTH: usize = 256;
/// Bounds the tree's memory, which for `[0,0,…]` is many times the size of the text.
const MAX_VALUES: usize = 4_000_000;

#[derive(Debug, thiserror::Error)]
pub(in crate::mcp) enum ReadError {
    #[error("it is not JSON from byte {0} on")]
    Syntax(usize),
    #[error("it nests deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("it holds more than {MAX_VALUES} values")]
    TooManyValues,
}

pub(in crate::mcp) fn read(text: &str) -> Result<Json<'_>, ReadError> {
    let mut reader = Reader { text, at: 0, values: 0 };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest().is_empty() { Ok(value) } else { Err(reader.syntax_error()) }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    values: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn syntax_error(&self) -> ReadError {
        ReadError::Syntax(self.at)
    }

    fn skip_while(&mut self, wanted: impl Fn(&u8) -> bool) -> usize {
        let count = self.rest().iter().take_while(|byte| wanted(byte)).count();
        self.at += count;
        count
    }

    fn skip_space(&mut self) {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
    }

    fn eat(&mut self, expected: u8) -> bool {
        let found = self.text.as_bytes().get(self.at) == Some(&expected);
        if found {
            self.at += 1;
        }
        found
    }

    fn keyword(&mut self) -> bool {
        let found = ["null", "true", "false"].iter().find(|word| self.rest().starts_with(word.as_bytes()));
        found.inspect(|word| self.at += word.len()).is_some()
    }

    fn eat_token(&mut self, expected: u8) -> bool {
        self.skip_space();
        self.eat(expected)
    }

    fn expect_token(&mut self, expected: u8) -> Result<(), ReadError> {
        if self.eat_token(expected) { Ok(()) } else { Err(self.syntax_error()) }
    }

    // value = false / null / true / object / array / number / string
    fn value(&mut self, depth: usize) -> Result<Json<'a>, ReadError> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(ReadError::TooManyValues);
        }
        if depth > MAX_DEPTH {
            return Err(ReadError::TooDeep);
        }
        self.skip_space();
        let start = self.at;
        if self.eat(b'"') {
            self.string().map(Json::String)
        } else if self.eat(b'{') {
            let members = self.list(b'}', |reader| reader.member(depth + 1))?;
            Ok(Json::Object(without_repeats(members)))
        } else if self.eat(b'[') {
            self.list(b']', |reader| reader.value(depth + 1)).map(Json::Array)
        } else if self.keyword() || self.number() {
            Ok(Json::Literal(&self.text[start..self.at]))
        } else {
            Err(self.syntax_error())
        }
    }

    // member = string name-separator value
    fn member(&mut self, depth: usize) -> Result<(Text<'a>, Json<'a>), ReadError> {
        self.expect_token(b'"')?;
        let key = self.string()?;
        self.expect_token(b':')?;
        Ok((key, self.value(depth)?))
    }

    // [ item *( value-separator item ) ] end
    fn list<T>(
        &mut self,
        end: u8,
        item: impl Fn(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let mut items = Vec::new();
        while !self.eat_token(end) {
            if !items.is_empty() {
                self.expect_token(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    // number = [ minus ] int [ frac ] [ exp ]
    fn number(&mut self) -> bool {
        self.eat(b'-');
        (self.eat(b'0') || self.digits())
            && (!self.eat(b'.') || self.digits())
            && (!(self.eat(b'e') || self.eat(b'E')) || self.exponent())
    }

    fn exponent(&mut self) -> bool {
        _ = self.eat(b'+') || self.eat(b'-');
        self.digits()
    }

    fn digits(&mut self) -> bool {
        self.skip_while(u8::is_ascii_digit) > 0
    }

    // *char quotation-mark
    fn string(&mut self) -> Result<Text<'a>, ReadError> {
        let start = self.at;
        self.at += plain_len(self.rest());
        let plain = &self.text[start..self.at];
        if self.eat(b'"') {
            return Ok(Text::spelled(plain, plain));
        }
        // Growing step by step would cost as much as the decoding.
        let mut value = String::with_capacity(self.text.len().min(8 << 10));
        value.push_str(plain);
        let mut well_formed = true;
        let mut specials = Specials::new(self.text.as_bytes(), self.at);
        while self.eat(b'\\') {
            let code = self.escape().ok_or_else(|| self.syntax_error())?;
            let character = char::from_u32(code);
            well_formed &= character.is_some();
            value.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
            let end = specials.find(|&at| at >= self.at).unwrap_or(self.text.len());
            push_start(&mut value, &self.text[self.at..], end - self.at);
            self.at = end;
        }
        value.shrink_to(2 * value.len());
        let spelling = &self.text[start..self.at];
        if !self.eat(b'"') {
            return Err(self.syntax_error());
        }
        Ok(if well_formed { Text::spelled(value, spelling) } else { Text::new(value) })
    }

    /// The code point that follows a backslash, which may be a lone surrogate.
    #[inline(always)]
    fn escape(&mut self) -> Option<u32> {
        let byte = match *self.rest().first()? {
            b'u' => return self.unicode_escape(),
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            same @ (b'"' | b'\\' | b'/') => same,
            _ => return None,
        };
        self.at += 1;
        Some(byte.into())
    }

    fn unicode_escape(&mut self) -> Option<u32> {
        let first = code_unit(self.rest())?;
        self.at += "uXXXX".len();
        match (first, self.rest().strip_prefix(b"\\").and_then(code_unit)) {
            (0xD800..0xDC00, Some(second @ 0xDC00..0xE000)) => {
                self.at += "\\uXXXX".len();
                Some(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00))
            }
            _ => Some(first),
        }
    }
}

/// Appends the first `len` bytes of `text`. Copying a fixed size and cutting it needs no call.
#[inline(always)]
fn push_start(value: &mut String, text: &str, len: usize) {
    match text.get(..128) {
        Some(block) if len <= block.len() => {
            value.push_str(block);
            value.truncate(value.len() - block.len() + len);
        }
        _ => value.push_str(&text[..len]),
    }
}

// %x75 4HEXDIG
fn code_unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(b"u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}

fn without_repeats<'a>(mut members: Vec<(Text<'a>, Json<'a>)>) -> Vec<(Text<'a>, Json<'a>)> {
    let is_new = |at: usize| members[..at].iter().all(|(key, _)| **key != *members[at].0);
    if members.len() <= 16 && (1..members.len()).all(is_new) {
        return members;
    }
    let mut seen = HashSet::new();
    members.reverse();
    members.retain(|(key, _)| seen.insert(key.value.clone()));
    members.reverse();
    members
}
