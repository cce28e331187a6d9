//! Numbers that parsing would change.

use serde_json::Number;

use crate::json::numbers;

/// The first number of `json` that would be checked, and given out, as another one.
pub(super) fn first_inexact(json: &str) -> Option<&str> {
    numbers(json).find(|number| !is_exact(number))
}

fn is_exact(written: &str) -> bool {
    if !written.contains(['.', 'e', 'E']) {
        return written.parse::<i64>().is_ok() || written.parse::<u64>().is_ok();
    }
    // With the sign aside, parsing can only change the digits: an exponent out of range gives an error or zero.
    written
        .parse::<Number>()
        .is_ok_and(|read| significant_digits(&read.to_string()).eq(significant_digits(written)))
}

fn significant_digits(number: &str) -> impl Iterator<Item = u8> {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit)
}
