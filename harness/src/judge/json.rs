//! A reader of JSON strings that remembers how each character was written.

/// One character of a JSON text.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// What it decodes to; half a surrogate pair gives U+FFFD.
    pub value: char,
    /// Where its spelling starts.
    pub at: usize,
    /// Whether it was written with a backslash.
    pub escaped: bool,
}

/// Splits valid JSON at the quotes of its strings: odd pieces are strings, even ones lie between.
pub fn pieces(json: &str) -> Vec<Vec<Written>> {
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let mut at = 0;
    while let Some(c) = json[at..].chars().next() {
        let (value, length) = escape(&json[at..]).unwrap_or((c, c.len_utf8()));
        if c == '"' {
            pieces.push(std::mem::take(&mut piece));
        } else {
            let escaped = c == '\\';
            piece.push(Written { value, at, escaped });
        }
        at += length;
    }
    pieces.push(piece);
    pieces
}

/// The text that a piece decodes to.
pub fn decoded(piece: &[Written]) -> String {
    piece.iter().map(|written| written.value).collect()
}

/// The character that a JSON escape at the start of `text` stands for, and its length.
pub(super) fn escape(text: &str) -> Option<(char, usize)> {
    let short = match text.strip_prefix('\\')?.chars().next()? {
        c @ ('"' | '\\' | '/') => c,
        'b' => '\u{8}',
        'f' => '\u{C}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        _ => {
            let units = [Some(code_unit(text)?), code_unit(&text[6..])];
            let decoded = char::decode_utf16(units.into_iter().flatten()).next()?;
            let decoded = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((decoded, 6 * decoded.len_utf16()));
        }
    };
    Some((short, 2))
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4)?;
    let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    u16::from_str_radix(digits, 16).ok().filter(|_| is_hex)
}
