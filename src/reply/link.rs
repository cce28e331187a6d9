//! What follows the `]` of a Markdown link, image or definition.

use std::ops::Range;

use super::ahead::{Ahead, END, Seen, ends_line, has_any, is_blank};

pub(super) struct Tail {
    pub destination: Range<usize>,
    /// Every renderer reads it alike up to its `)`, and it holds nothing that other markup could start with.
    pub is_simple: bool,
}

/// `ahead` starts with `](`.
pub(super) fn inline(ahead: &Ahead) -> Seen<Tail> {
    let (destination, end) = destination(ahead, true)?;
    let written = ahead.text(2..end);
    let count = |wanted| written.bytes().filter(|&byte| byte == wanted).count();
    let is_simple = !has_any(written, b"`<[]|\\")
        && written.bytes().fold(true, |is_plain, byte| is_plain & (byte >= b' ') & (byte != 0x7F))
        && (!has_any(written, b"(") || (count(b'('), count(b')')) == (1, 1))
        && match ahead.skip(end, is_blank)? {
            (_, b')') => true,
            (at, quote @ (b'"' | b'\'')) => {
                let (at, byte) = ahead.find(at + 1, &[quote, b'`', b'<', b'[', b']', b'|', b'\\'])?;
                byte == quote && ahead.byte(at + 1)? == b')' && !destination.is_empty()
            }
            _ => false,
        };
    Ok(Tail { destination, is_simple })
}

/// `ahead` starts with `]:`. Words after the destination do not count, since the reply is also shown without them.
pub(super) fn definition(ahead: &Ahead) -> Seen<Range<usize>> {
    Ok(destination(ahead, false)?.0)
}

/// The destination without its angle brackets, and where it ends with them.
fn destination(ahead: &Ahead, ends_at_parenthesis: bool) -> Seen<(Range<usize>, usize)> {
    let (mut start, mut first) = ahead.skip(2, is_blank)?;
    if ends_line(first) {
        (start, first) = ahead.skip(ahead.next_line(start)?, |byte| is_blank(byte) || byte == b'>')?;
    }
    if first == b'<' {
        let (end, last) = ahead.find(start + 1, b">")?;
        return Ok((start + 1..end, end + usize::from(last != END)));
    }
    let (mut from, mut depth) = (start, 0);
    loop {
        let (at, byte) = ahead.find(from, b" \t()\\")?;
        from = at + 1;
        match byte {
            b'\\' => from += usize::from(ahead.byte(from)?.is_ascii_punctuation()),
            b'(' => depth += 1,
            b')' if depth > 0 || !ends_at_parenthesis => depth -= 1,
            _ => return Ok((start..at, at)),
        }
    }
}
