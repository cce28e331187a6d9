//! Runs of Base64 or hexadecimal digits that decode to text.

use std::ops::Range;
use std::sync::LazyLock;

use data_encoding::{Encoding, HEXLOWER_PERMISSIVE, Specification};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// A run is found by this many letters and digits in a row.
const SEED: usize = 20;
/// So many of them are decoded to tell text from a long name or a picture.
const PROBE: usize = 16;
/// Mail and PEM files break their lines after 60 characters or more.
const LEAST_LINE: usize = 60;

/// Both alphabets of RFC 4648.
static BASE64: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = Specification::new();
    specification.symbols.extend(('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']));
    specification.translate.from.push_str("-_");
    specification.translate.to.push_str("+/");
    specification.check_trailing_bits = false;
    specification.encoding().expect("a valid alphabet")
});

/// Reports each run with its text, in order and apart.
pub(super) fn decoded_runs(text: &str, found: &mut dyn FnMut(Range<usize>, String)) {
    let (bytes, mut done) = (text.as_bytes(), 0);
    let mut at_seed = |seed: usize| {
        if seed < done {
            return;
        }
        let start = seed - bytes[done..seed].iter().rev().take_while(|&&byte| is_digit(byte)).count();
        done = run_end(bytes, start);
        if let Some((start, decoded)) = decode(&bytes[..done], start, seed) {
            let padding = bytes[done..].iter().take(2).take_while(|&&byte| byte == b'=').count();
            found(start..done + padding, decoded);
        }
    };
    dispatch!(Level::new(), simd => seeds(simd, bytes, &mut at_seed));
}

/// Reports where each stretch of [`SEED`] or more letters and digits starts.
#[inline(always)]
fn seeds<S: Simd>(simd: S, text: &[u8], found: &mut dyn FnMut(usize)) {
    let (whole, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut previous = 0;
    for index in 0..=whole.len() {
        let bytes = u8x64::load_array_ref(simd, whole.get(index).unwrap_or(&last));
        let current = (((bytes | 0x20) - b'a').simd_lt(26) | (bytes - b'0').simd_lt(10)).to_bitmask();
        // A bit stays if the 19 before it are set too.
        let both = u128::from(current) << 64 | u128::from(previous);
        let ends = [1, 2, 4, 8, SEED - 16].into_iter().fold(both, |ends, shift| ends & ends << shift);
        let mut first_ends = ((ends & !(ends << 1)) >> 64) as u64;
        while first_ends != 0 {
            found(index * 64 + first_ends.trailing_zeros() as usize + 1 - SEED);
            first_ends &= first_ends - 1;
        }
        previous = current;
    }
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

fn run_end(text: &[u8], mut at: usize) -> usize {
    loop {
        let line = text[at..].iter().take_while(|&&byte| is_digit(byte)).count();
        at += line;
        at += match text[at..] {
            _ if line < LEAST_LINE || line % 4 != 0 => return at,
            [b'\n', next, ..] if is_digit(next) => 1,
            [b'\r', b'\n', next, ..] if is_digit(next) => 2,
            _ => return at,
        };
    }
}

/// Decodes the run from `start` to the end of `text`, and says where its first whole group starts.
fn decode(text: &[u8], start: usize, seed: usize) -> Option<(usize, String)> {
    let is_text_at = |encoding: &Encoding, at: usize| {
        let mut buffer = [0; PROBE];
        let probe = &mut buffer[..encoding.decode_len(PROBE).unwrap_or(0)];
        encoding.decode_mut(&text[at..at + PROBE], probe).is_ok() && is_piece_of_text(probe)
    };
    let hex = seed + if text[seed..].starts_with(b"0x") { 2 } else { 0 };
    let (encoding, start, digits) = if is_text_at(&HEXLOWER_PERMISSIVE, hex) {
        let count = text[hex..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        (&HEXLOWER_PERMISSIVE, hex, text[hex..hex + count / 2 * 2].to_vec())
    } else {
        // The run may follow other characters of its alphabet, as in a URL's path.
        let group = (seed..seed + 4).find(|&at| is_text_at(&BASE64, at))?;
        let start = start + (group - start) % 4;
        let mut digits: Vec<u8> = text[start..].iter().copied().filter(|&byte| is_digit(byte)).collect();
        digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
        (&*BASE64, start, digits)
    };
    let decoded = encoding.decode(&digits).ok()?;
    Some((start, decoded.utf8_chunks().map(|chunk| chunk.valid()).collect()))
}

/// It may start and end inside a character.
fn is_piece_of_text(bytes: &[u8]) -> bool {
    let cut = bytes.iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count();
    bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
        && str::from_utf8(&bytes[cut..]).err().is_none_or(|error| error.error_len().is_none())
}
