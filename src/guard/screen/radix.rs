//! Runs of Base64 or hexadecimal digits that decode to text.

use std::ops::Range;
use std::sync::LazyLock;

use data_encoding::{Encoding, HEXLOWER_PERMISSIVE, Specification};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::vectors::is_among;
use crate::scan::take_lowest;

/// A run is found by this many letters and digits in a row.
const SEED: usize = 20;
/// The bytes that are searched for seeds at a time.
const ROUND: usize = 256;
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
    let (mut padded, mut done) = ([0; ROUND], 0);
    // The rounds overlap, so each seed is whole in one.
    for start in (0..(text.len() + 1).saturating_sub(SEED)).step_by(ROUND - SEED) {
        let start = start.min(text.len().saturating_sub(ROUND));
        let part = match text[start..].first_chunk() {
            Some(part) => part,
            None => {
                padded[..text.len()].copy_from_slice(text);
                &padded
            }
        };
        // A seed holds four whole groups of four bytes in a row. Each bit stands for a group.
        let mut groups = 0;
        for at in (0..ROUND).step_by(S::u8s::LEN) {
            let bytes = S::u8s::from_slice(simd, &part[at..][..S::u8s::LEN]);
            let is_digit = is_among::<S>(bytes | 0x20, b'a'..=b'z') | is_among::<S>(bytes, b'0'..=b'9');
            groups |= is_digit.to_vector().bitcast::<S::i32s>().simd_eq(-1).to_bitmask() << (at / 4);
        }
        let pairs = groups & groups >> 1;
        let mut fours = pairs & pairs >> 2;
        while fours != 0 {
            let group = start + 4 * take_lowest(&mut fours);
            if group >= done {
                let first = group
                    - text[..group].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                done = group + text[group..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                if done - first >= SEED {
                    found(first);
                }
            }
        }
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
