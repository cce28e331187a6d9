//! The value of `received_at`.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, Timelike};
use nom::Parser;
use nom::branch::alt;
use nom::combinator::{opt, verify};
use nom::sequence::preceded;

use super::primitive::{Parsed, expect, miss, run};
use super::{Print, public_rule};

const NANOS_PER_SECOND: u32 = 1_000_000_000;

/// A date and time with an offset, as RFC 3339 or Python's `isoformat()` writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// Up to six digits. It is written with a sign outside 0 to 9999.
    pub year: i32,
    /// Month and day, two digits each.
    pub date: [u8; 2],
    /// `T`, `t` or a space.
    pub separator: char,
    /// Hour, minute and second, two digits each.
    pub time: [u8; 3],
    /// The fraction of the second as a number, and its count of digits, from 1 to 18.
    pub fraction: Option<(u64, u8)>,
    /// The offset from UTC.
    pub offset: Offset,
}

/// The end of a [`Timestamp`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    /// `Z` or `z`.
    Utc(char),
    /// `+05:30`, `+0530` or `-00:25:21`.
    Fixed {
        /// `+` or `-`.
        sign: char,
        /// Two digits.
        hours: u8,
        /// Whether colons separate the parts.
        colon: bool,
        /// Two digits.
        minutes: u8,
        /// Two digits, only with colons.
        seconds: Option<u8>,
    },
}

/// ```abnf
/// timestamp = year "-" 2DIGIT "-" 2DIGIT ("T" / " ") 2DIGIT ":" 2DIGIT ":" 2DIGIT ["." 1*18DIGIT] offset
/// ```
pub(crate) fn timestamp(input: &str) -> Parsed<'_, Timestamp> {
    let (rest, year) = expect("a year", year)(input)?;
    let (rest, month) = expect("`-` and a month", after(b'-'))(rest)?;
    let (rest, day) = expect("`-` and a day", after(b'-'))(rest)?;
    let (rest, separator) = expect("`T` and a time", one_of(b"Tt "))(rest)?;
    let (rest, hour) = expect("an hour", two_digits)(rest)?;
    let (rest, minute) = expect("`:` and minutes", after(b':'))(rest)?;
    let (rest, second) = expect("`:` and seconds", after(b':'))(rest)?;
    let (rest, fraction) = opt(preceded(one_of(b"."), number(1, 18))).parse(rest)?;
    let (rest, offset) = expect("an offset such as `Z` or `+02:00`", offset)(rest)?;
    Ok((
        rest,
        Timestamp { year, date: [month, day], separator, time: [hour, minute, second], fraction, offset },
    ))
}

/// ```abnf
/// year = 4DIGIT / "-" 4*6DIGIT / "+" 5*6DIGIT  ; with no zero that the width does not need
/// ```
fn year(input: &str) -> Parsed<'_, i32> {
    let signed = (one_of(b"+-"), number(4, 6));
    let is_shortest = |&(sign, (value, digits)): &(char, (u64, u8))| {
        let least = if sign == '+' { 10_000 } else { 1 };
        value >= least && digits == year_digits(value)
    };
    let signed = verify(signed, is_shortest)
        .map(|(sign, (value, _))| if sign == '-' { -(value as i32) } else { value as i32 });
    alt((number(4, 4).map(|(value, _)| value as i32), signed)).parse(input)
}

fn year_digits(year: u64) -> u8 {
    year.max(1000).ilog10() as u8 + 1
}

/// ```abnf
/// offset = "Z" / ("+" / "-") 2DIGIT (":" 2DIGIT [":" 2DIGIT] / 2DIGIT)
/// ```
fn offset(input: &str) -> Parsed<'_, Offset> {
    let with_colons = (after(b':'), opt(after(b':'))).map(|(minutes, seconds)| (true, minutes, seconds));
    let without = two_digits.map(|minutes| (false, minutes, None));
    let fixed = (one_of(b"+-"), two_digits, alt((with_colons, without))).map(
        |(sign, hours, (colon, minutes, seconds))| Offset::Fixed { sign, hours, colon, minutes, seconds },
    );
    alt((fixed, one_of(b"Zz").map(Offset::Utc))).parse(input)
}

#[inline]
fn number<'a>(fewest: usize, most: usize) -> impl Fn(&'a str) -> Parsed<'a, (u64, u8)> {
    move |input| match run(|byte| byte.is_ascii_digit())(input)? {
        (rest, digits) if (fewest..=most).contains(&digits.len()) => {
            let value = digits.bytes().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
            Ok((rest, (value, digits.len() as u8)))
        }
        _ => miss(input, ""),
    }
}

#[inline]
fn two_digits(input: &str) -> Parsed<'_, u8> {
    match input.as_bytes() {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => Ok((&input[2..], (tens - b'0') * 10 + (ones - b'0'))),
        _ => miss(input, ""),
    }
}

/// nom's `one_of` searches a string for each character; these sets are known when compiling.
#[inline]
fn one_of<'a, const N: usize>(set: &[u8; N]) -> impl Fn(&'a str) -> Parsed<'a, char> {
    move |input| match input.bytes().next() {
        Some(byte) if set.contains(&byte) => Ok((&input[1..], char::from(byte))),
        _ => miss(input, ""),
    }
}

#[inline]
fn after<'a>(separator: u8) -> impl Fn(&'a str) -> Parsed<'a, u8> {
    move |input| two_digits(one_of(&[separator])(input)?.0)
}

impl Print for Timestamp {
    fn print(&self, out: &mut String) {
        match self.year {
            ..0 => out.push('-'),
            10_000.. => out.push('+'),
            _ => {}
        }
        let year = u64::from(self.year.unsigned_abs());
        print_number(out, year, year_digits(year));
        let ([month, day], [hour, minute, second]) = (self.date, self.time);
        for (separator, part) in
            [('-', month), ('-', day), (self.separator, hour), (':', minute), (':', second)]
        {
            out.push(separator);
            print_two_digits(out, part);
        }
        if let Some((value, digits)) = self.fraction {
            out.push('.');
            print_number(out, value, digits);
        }
        match self.offset {
            Offset::Utc(letter) => out.push(letter),
            Offset::Fixed { sign, hours, colon, minutes, seconds } => {
                out.push(sign);
                print_two_digits(out, hours);
                for part in [minutes].into_iter().chain(seconds) {
                    out.push_str(if colon { ":" } else { "" });
                    print_two_digits(out, part);
                }
            }
        }
    }
}

#[inline]
fn print_number(out: &mut String, value: u64, digits: u8) {
    if digits > 2 {
        print_number(out, value / 100, digits - 2);
    }
    match digits {
        1 => out.push(char::from(b'0' + (value % 10) as u8)),
        _ => print_two_digits(out, (value % 100) as u8),
    }
}

#[inline]
fn print_two_digits(out: &mut String, value: u8) {
    out.push(char::from(b'0' + value / 10));
    out.push(char::from(b'0' + value % 10));
}

public_rule!(Timestamp, "a timestamp", timestamp);

impl Timestamp {
    /// The moment, to the nanosecond, unless the calendar has no such date, time or offset.
    #[must_use]
    pub fn to_datetime(&self) -> Option<DateTime<FixedOffset>> {
        let ([month, day], [hour, minute, second]) = (self.date.map(u32::from), self.time.map(u32::from));
        let nanos = match self.fraction {
            None => 0,
            Some((value, digits)) => {
                u128::from(value) * u128::from(NANOS_PER_SECOND) / 10u128.checked_pow(digits.into())?
            }
        };
        // chrono keeps a leap second as a second 59 that lasts twice as long.
        let leap = u32::from(second == 60);
        let nanos = u32::try_from(nanos).ok()?.checked_add(leap * NANOS_PER_SECOND)?;
        let local = NaiveDate::from_ymd_opt(self.year, month, day)?.and_hms_nano_opt(
            hour,
            minute,
            second - leap,
            nanos,
        )?;
        let east = match self.offset {
            Offset::Utc(_) => 0,
            Offset::Fixed {
                sign,
                hours,
                minutes: minutes @ ..60,
                seconds: seconds @ (None | Some(..60)),
                ..
            } => {
                let seconds =
                    i32::from(hours) * 3600 + i32::from(minutes) * 60 + i32::from(seconds.unwrap_or(0));
                if sign == '-' { -seconds } else { seconds }
            }
            Offset::Fixed { .. } => return None,
        };
        local.and_local_timezone(FixedOffset::east_opt(east)?).single()
    }
}

impl From<DateTime<FixedOffset>> for Timestamp {
    /// The spelling of Python's `isoformat()`, with nine fraction digits when six are too few.
    fn from(moment: DateTime<FixedOffset>) -> Self {
        // At the very ends of chrono's range the local time does not exist, but UTC does.
        let (local, east) = match moment.naive_utc().checked_add_offset(*moment.offset()) {
            Some(local) if local.nanosecond() < NANOS_PER_SECOND || local.second() == 59 => {
                (local, moment.offset().local_minus_utc())
            }
            _ => (moment.naive_utc(), 0),
        };
        let second = local.second() + local.nanosecond() / NANOS_PER_SECOND;
        let fraction = match u64::from(local.nanosecond() % NANOS_PER_SECOND) {
            0 => None,
            nanos if nanos % 1000 == 0 => Some((nanos / 1000, 6)),
            nanos => Some((nanos, 9)),
        };
        let seconds = east.unsigned_abs();
        Self {
            year: local.year(),
            date: [local.month() as u8, local.day() as u8],
            separator: 'T',
            time: [local.hour() as u8, local.minute() as u8, second as u8],
            fraction,
            offset: Offset::Fixed {
                sign: if east < 0 { '-' } else { '+' },
                hours: (seconds / 3600) as u8,
                colon: true,
                minutes: (seconds / 60 % 60) as u8,
                seconds: Some((seconds % 60) as u8).filter(|&seconds| seconds != 0),
            },
        }
    }
}
