//! The markers with which a line of Markdown can start. Each function reads from `at`, where the first byte is not blank.

use super::ahead::{Ahead, Seen, ends_line, ends_word, is_blank};

/// The length of the run that starts at `at`, and where it ends.
fn run(ahead: &Ahead, at: usize) -> Seen<(usize, usize)> {
    let sign = ahead.byte(at)?;
    let (end, _) = ahead.skip(at, |byte| byte == sign)?;
    Ok((end - at, end))
}

pub(super) fn is_heading(ahead: &Ahead, at: usize) -> Seen<bool> {
    let (len, end) = run(ahead, at)?;
    Ok(len <= 6 && ends_word(ahead.byte(end)?))
}

pub(super) fn is_underline(ahead: &Ahead, at: usize) -> Seen<bool> {
    Ok(ends_line(ahead.skip(run(ahead, at)?.1, is_blank)?.1))
}

pub(super) fn is_rule(ahead: &Ahead, at: usize) -> Seen<bool> {
    let sign = ahead.byte(at)?;
    let (end, last) = ahead.skip(at, |byte| byte == sign || is_blank(byte))?;
    Ok(ends_line(last) && ahead.text(at..end).bytes().filter(|&byte| byte == sign).count() >= 3)
}

pub(super) fn fence_len(ahead: &Ahead, at: usize) -> Seen<Option<usize>> {
    let (len, end) = run(ahead, at)?;
    let has_backtick = || Ok(ahead.skip(end, |byte| byte != b'`' && !ends_line(byte))?.1 == b'`');
    Ok((len >= 3 && (ahead.byte(at)? == b'~' || !has_backtick()?)).then_some(len))
}

/// The length of a bullet, or of a number with its `.` or `)`.
pub(super) fn list_marker(ahead: &Ahead, at: usize) -> Seen<Option<usize>> {
    let (end, sign) = ahead.skip(at, |byte| byte.is_ascii_digit())?;
    let is_marker = match end - at {
        0 => matches!(sign, b'-' | b'+' | b'*'),
        digits => digits <= 9 && matches!(sign, b'.' | b')'),
    };
    Ok((is_marker && ends_word(ahead.byte(end + 1)?)).then_some(end + 1 - at))
}

/// The row under a table's head, with any quote markers before it.
pub(super) fn may_be_delimiter_row(ahead: &Ahead, at: usize) -> Seen<bool> {
    let is_part = |byte| matches!(byte, b'|' | b'-' | b':' | b'>' | b' ' | b'\t' | b'\x0B' | b'\x0C');
    let (end, last) = ahead.skip(at, is_part)?;
    Ok(ends_line(last) && ahead.text(at..end).contains('-'))
}

/// GitHub's footnotes are containers, and CommonMark has none.
pub(super) fn may_be_footnote(ahead: &Ahead, at: usize) -> Seen<bool> {
    Ok(ahead.has(at, "[^")? && ahead.text(at..ahead.line_end(at)?).contains("]:"))
}
