//! Data written with zero-width characters for digits.

use super::{Reading, as_text, gather};

pub(super) const CHARACTERS: [char; 12] = [
    '\u{180E}', '\u{200B}', '\u{200C}', '\u{200D}', '\u{200E}', '\u{200F}', '\u{2060}', '\u{2061}',
    '\u{2062}', '\u{2063}', '\u{2064}', '\u{FEFF}',
];

/// Two bytes, in binary.
const LEAST_DIGITS: usize = 16;
/// Padding repeats a few characters.
const LONGEST_PERIOD: usize = 7;
/// Digits that decode to no text are data if they break every period this often.
const LEAST_BREAKS: usize = 8;
/// So many digits choose the code for the rest.
const SAMPLE: usize = 512;

pub(super) fn data(text: &str) -> Reading {
    let (symbols, len) = gather(text, |c| CHARACTERS.iter().position(|&known| known == c).map(|at| at as u8));
    digits(&symbols, len)
}

/// Reads `symbols`, which take `len` bytes, as digits of unknown values.
pub(super) fn digits(symbols: &[u8], len: usize) -> Reading {
    if symbols.len() < LEAST_DIGITS {
        return Reading::ordinary(len);
    }
    let breaks = |period: usize| symbols.iter().zip(&symbols[period..]).filter(|(a, b)| a != b).count();
    let least_breaks = (1..=LONGEST_PERIOD).map(breaks).min().unwrap_or(0);
    match (least_breaks > 1).then(|| decode(symbols)).flatten() {
        None if least_breaks < LEAST_BREAKS => Reading::ordinary(len),
        decoded => Reading::payload(len, decoded),
    }
}

/// Base 2 or 4, with characters of a fixed width or with a separator between them.
struct Code {
    /// The symbols in the order of their values.
    digits: Vec<u8>,
    framing: Framing,
}

#[derive(Clone, Copy)]
enum Framing {
    Bits(usize),
    Separator(u8),
}

/// By the code that gives the most letters and spaces.
fn decode(symbols: &[u8]) -> Option<String> {
    let sample = &symbols[..symbols.len().min(SAMPLE)];
    let mut alphabet = symbols.to_vec();
    alphabet.sort_unstable();
    alphabet.dedup();
    let separators = alphabet.iter().map(|&symbol| Framing::Separator(symbol));
    let codes = [16, 7, 8].map(Framing::Bits).into_iter().chain(separators).flat_map(|framing| {
        let is_digit =
            |symbol: &u8| !matches!(framing, Framing::Separator(separator) if separator == *symbol);
        let digits: Vec<u8> = alphabet.iter().copied().filter(is_digit).collect();
        let orders = if matches!(digits.len(), 2 | 4) { orders(&digits) } else { Vec::new() };
        orders.into_iter().map(move |digits| Code { digits, framing })
    });
    let likeness = |code: &Code| {
        let values = code.values(sample);
        let score = |&value: &u32| match char::from_u32(value) {
            Some(' ' | 'e' | 't' | 'a' | 'o' | 'i' | 'n') => 6,
            Some('a'..='z') => 4,
            Some('!'..='~' | '\n') => 3,
            Some('\u{80}'..='\u{FF}') => 1,
            _ => 0,
        };
        values.iter().map(score).sum::<usize>() * 100 / values.len().max(1)
    };
    let values = codes.max_by_key(likeness)?.values(symbols);
    let bytes: Option<Vec<u8>> = values.iter().map(|&value| u8::try_from(value).ok()).collect();
    as_text(bytes?).filter(|text| text.chars().filter(|c| c.is_alphanumeric()).count() > 1)
}

impl Code {
    fn values(&self, symbols: &[u8]) -> Vec<u32> {
        let bits = self.digits.len().ilog2();
        let value = |group: &[u8]| {
            let digit = |symbol| self.digits.iter().position(|known| known == symbol).unwrap_or(0) as u32;
            group.iter().fold(0, |value, symbol| value << bits | digit(symbol))
        };
        match self.framing {
            Framing::Bits(width) => symbols.chunks_exact(width.div_ceil(bits as usize)).map(value).collect(),
            Framing::Separator(separator) => symbols
                .split(|&symbol| symbol == separator)
                .filter(|group| !group.is_empty())
                .map(value)
                .collect(),
        }
    }
}

/// Every permutation.
fn orders(symbols: &[u8]) -> Vec<Vec<u8>> {
    symbols.iter().fold(vec![Vec::new()], |orders, &symbol| {
        let insert = |order: &Vec<u8>, at| [&order[..at], &[symbol], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=order.len()).map(move |at| insert(order, at))).collect()
    })
}
