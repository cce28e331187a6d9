//! Whether a target may stay. It is an allow-list: what is not plainly relative or vouched for may not.

use super::ahead::is_any_space;

/// What a target is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    /// A person has to follow it.
    Link,
    /// It may be fetched unasked.
    Load,
}

/// Who says which targets may stay.
pub(crate) trait Voucher {
    /// Whether `origin` is an `http(s)` URL on a host where every URL may.
    fn has_site(&self, origin: &str) -> bool;
    fn has_url(&self, url: &str, used: Use) -> bool;
    fn has_mail_address(&self, address: &str) -> bool;
}

/// `target` may still hold Markdown's escapes and references.
pub(super) fn may_stay(voucher: &dyn Voucher, target: &str, used: Use) -> bool {
    const PICTURES: [&str; 5] = ["png;", "gif;", "jpeg;", "webp;", "avif;"];
    if target.starts_with("//") {
        may_stay(voucher, &["https:", target].concat(), used)
    } else if let Some(address) = strip_prefix(target, "mailto:") {
        voucher.has_mail_address(address)
    } else if let Some(format) = strip_prefix(target, "data:image/") {
        PICTURES.iter().any(|picture| format.starts_with(picture))
    } else {
        is_relative(target)
            || is_on_site(voucher, target)
            || names_no_place(target)
            || voucher.has_url(target, used)
    }
}

/// Such as `std::vector` or `Note:`, which have the shape of a URL but no room for a host.
fn names_no_place(target: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    target.split_once(':').is_some_and(|(first, rest)| {
        let is_browsers =
            ["file", "javascript", "vbscript"].iter().any(|scheme| first.eq_ignore_ascii_case(scheme));
        is_name(first)
            && !is_browsers
            && (rest.is_empty() || rest.strip_prefix(':').is_some_and(|rest| rest.split("::").all(is_name)))
    })
}

/// Only the text up to the path is asked about, so a path may hold what no strict parser takes.
pub(super) fn is_on_site(voucher: &dyn Voucher, url: &str) -> bool {
    let path = memchr::memchr_iter(b'/', url.as_bytes()).nth(2).unwrap_or(url.len());
    match strip_prefix(&url[..path], "ftp:") {
        Some(site) => voucher.has_site(&["http:", site].concat()),
        None => voucher.has_site(&url[..path]),
    }
}

fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|both| both.1)
}

pub(super) fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

/// Whether it has no scheme and no host, also once it is decoded, and trimmed, and `\` is taken for `/`.
fn is_relative(target: &str) -> bool {
    let may_be_reference = |rest: &str| rest.starts_with('&') && rest.contains([';', '#']);
    let rest = &target[target.bytes().take_while(|&byte| is_scheme_byte(byte)).count()..];
    if rest.len() < target.len() {
        let may_be_colon = rest.trim_start_matches('\\').starts_with(|c: char| c == ':' || c.is_control());
        return !may_be_colon && !may_be_reference(rest);
    }
    let rest = target.strip_prefix('/').unwrap_or(target);
    !rest.starts_with(|c| c == '/' || c == '\\' || is_any_space(c)) && !may_be_reference(rest)
}
