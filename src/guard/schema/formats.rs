//! The formats that no draft has, but that generators of schemas write.

use std::net::IpAddr;

use jsonschema::ValidationOptions;
use jsonschema::formats::{is_valid_email, is_valid_uuid};
use serde::de::IgnoredAny;
use serde_json::Number;

/// Whether a format says what a value is for, and takes every value of its type.
pub(super) fn is_descriptive(format: &str) -> bool {
    matches!(format, "password" | "binary" | "path" | "file-path" | "directory-path" | "float" | "double")
}

type Check = fn(&str) -> bool;

const OF_STRINGS: &[(&str, Check)] = &[
    ("url", is_url),
    ("multi-host-uri", is_multi_host_uri),
    ("name-email", is_name_and_email),
    ("byte", |text| is_base64(text, "+/")),
    ("base64", |text| is_base64(text, "+/")),
    ("base64url", |text| is_base64(text, "-_")),
    ("jwt", |text| text.split('.').count() == 3 && text.split('.').all(|part| is_base64(part, "-_"))),
    ("json-string", |text| serde_json::from_str::<IgnoredAny>(text).is_ok()),
    ("fraction", is_fraction),
    ("zoneinfo", |text| text.split('/').all(|part| !part.is_empty() && is_made_of(part, "_+-"))),
    ("ipvanyaddress", |text| text.parse::<IpAddr>().is_ok()),
    ("ipvanynetwork", |text| network(text).is_some()),
    ("ipvanyinterface", |text| network(text).is_some()),
    ("ipv4network", |text| network(text).is_some_and(|address| address.is_ipv4())),
    ("ipv4interface", |text| network(text).is_some_and(|address| address.is_ipv4())),
    ("ipv6network", |text| network(text).is_some_and(|address| address.is_ipv6())),
    ("ipv6interface", |text| network(text).is_some_and(|address| address.is_ipv6())),
];

pub(super) fn with_formats(mut options: ValidationOptions<'_>) -> ValidationOptions<'_> {
    for &(name, check) in OF_STRINGS {
        options = options.with_format(name, check);
    }
    for version in '1'..='8' {
        let is_of_version = move |text: &str| is_valid_uuid(text) && text.chars().nth(14) == Some(version);
        options = options.with_format(format!("uuid{version}"), is_of_version);
    }
    for (size, bits) in [("8", 8), ("16", 16), ("32", 32), ("64", 64), ("", 64)] {
        let half = 1_i128 << (bits - 1);
        for (sign, range) in [("", -half..half), ("u", 0..2 * half)] {
            let fits = move |number: &Number| integer(number).is_some_and(|value| range.contains(&value));
            options = options.with_number_format(format!("{sign}int{size}"), fits);
        }
    }
    options.should_validate_formats(true)
}

fn integer(number: &Number) -> Option<i128> {
    number
        .as_i128()
        .or_else(|| number.as_f64().filter(|value| value.fract() == 0.0).map(|value| value as i128))
}

fn is_made_of(text: &str, signs: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn is_url(text: &str) -> bool {
    fluent_uri::Iri::parse(text)
        .is_ok_and(|url| url.authority().is_some_and(|found| !found.host().is_empty()))
}

/// `postgres://one:5432,other:5432/name`
fn is_multi_host_uri(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, rest)| rest.split(',').all(|one| is_url(&format!("{scheme}://{one}"))))
}

fn is_name_and_email(text: &str) -> bool {
    let bracketed = text.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    !text.contains(char::is_control) && is_valid_email(bracketed.map_or(text, |(_, address)| address))
}

fn is_base64(text: &str, signs: &str) -> bool {
    let digits = text.trim_end_matches('=');
    let is_padded_well = digits == text || (text.len().is_multiple_of(4) && text.len() - digits.len() <= 2);
    is_made_of(digits, signs) && digits.len() % 4 != 1 && is_padded_well
}

fn is_fraction(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_prefix(['-', '+']).unwrap_or(text).splitn(2, ['/', '.']).all(is_digits)
}

/// The address of `10.0.0.0/8`, where the length is optional.
fn network(text: &str) -> Option<IpAddr> {
    let (address, length) = text.split_once('/').unwrap_or((text, "0"));
    let (address, length) = (address.parse::<IpAddr>().ok()?, length.parse::<u8>().ok()?);
    (length <= if address.is_ipv4() { 32 } else { 128 }).then_some(address)
}
