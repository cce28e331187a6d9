//! Whether reading a resource's URI can make a server reach a host of the reader's choice.

use unicode_normalization::UnicodeNormalization;

use super::super::names::{KeyKind, is_one_of};
use super::links::is_url;
use super::path::decodings;

/// Clients of the network, of object stores and of messaging take these, whatever follows.
#[rustfmt::skip]
const NETWORK_SCHEMES: &[&str] = &[
    "http", "https", "ws", "wss", "ftp", "ftps", "sftp", "tftp", "scp", "ssh", "rsync", "telnet", "gopher", "gophers",
    "gemini", "dict", "ldap", "ldaps", "smb", "smbs", "nfs", "dav", "davs", "webdav", "imap", "imaps", "pop3", "pop3s",
    "smtp", "smtps", "mqtt", "rtmp", "rtsp", "tcp", "udp", "dns", "s3", "s3a", "gs", "gcs", "az", "abfs", "abfss", "oss",
    "hf", "ipfs", "ipns", "magnet", "mailto", "sms", "tel",
];

/// Whether `uri` stays with the server that is asked for it, however often that decodes it.
///
/// `has_template` says whether the server has a template with this [`own_start`].
pub(crate) fn is_local(uri: &str, has_template: impl Fn(&str) -> bool) -> bool {
    decodings(uri).all(|uri| {
        // Parsers drop controls, take backslashes for slashes, and fold look-alikes in a host.
        let chars = uri.trim().nfkc().filter(|c| !c.is_control());
        let uri = String::from_iter(chars).replace('\\', "/").replace('。', ".");
        let (scheme, rest) = split_scheme(&uri);
        let path = rest.trim_start_matches('/');
        let (slashes, host) = (rest.len() - path.len(), first_segment(path));
        let is_file = is_one_of(scheme, &["", "file"]);
        let is_number = host.starts_with("0x") || host.bytes().all(|byte| byte.is_ascii_digit());
        let may_be_host = host.contains(['.', '@', '[']) || (is_file && slashes > 0 && is_number);
        let start = &uri[..uri.len() - path.len()];
        !is_for_network(scheme)
            && !holds_url(path)
            && (!may_be_host
                || scheme.eq_ignore_ascii_case("ui")
                || (is_file && (slashes == 1 || (slashes == 3 && !scheme.is_empty())))
                || has_template(&uri[..start.len() + host.len()])
                // As a name in a tool's argument: `notes.md`, but not `evil.test/a`.
                || (has_template(start) && !is_url(path, false)))
    })
}

/// What a URI template leaves the reader no choice in: its scheme and host, or else its scheme. None if the reader
/// is to fill in a URL or a host.
pub(crate) fn own_start(template: &str) -> Option<&str> {
    let (literal, variables) = template.split_once('{')?;
    let path = split_scheme(literal).1.trim_start_matches('/');
    let (start, host) = (literal.len() - path.len(), first_segment(path));
    // `{/path}`, `{?query}` and `{#fragment}` end a host too.
    if host.len() < path.len() || (!host.is_empty() && variables.starts_with(['/', '?', '#'])) {
        return Some(&literal[..start + host.len()]);
    }
    (KeyKind::of(variables.split('}').next()?) != KeyKind::Url).then(|| &literal[..start])
}

/// The scheme is empty if there is none.
fn split_scheme(uri: &str) -> (&str, &str) {
    let is_scheme =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-_.".contains(&byte));
    let is_host_and_port = |name: &str, rest: &str| name.contains('.') && !rest.starts_with("//");
    uri.split_once(':')
        .filter(|(name, rest)| is_scheme(name) && !is_host_and_port(name, rest))
        .unwrap_or(("", uri))
}

fn first_segment(path: &str) -> &str {
    path.split(['/', '?', '#']).next().unwrap_or_default()
}

/// Also as a part, as in `git+https`.
fn is_for_network(scheme: &str) -> bool {
    scheme.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| is_one_of(part, NETWORK_SCHEMES))
}

/// As `jar:https://…` and `page://get?url=…` do.
fn holds_url(path: &str) -> bool {
    let ends_in_scheme =
        |before: &str| before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().is_some_and(is_for_network);
    let query = path.split_once(['?', '#']).map_or("", |(_, query)| query);
    path.contains("://")
        || path.rsplit(':').skip(1).any(ends_in_scheme)
        || query.split(['&', '=', '#']).any(|value| is_url(value, false))
}
