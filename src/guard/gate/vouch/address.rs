//! Mail addresses, URLs and numbers, in the plain spellings that every program reads alike.

use std::borrow::Cow;

use fluent_uri::Iri;
use serde_json::Number;

fn is_host_name(host: &str) -> bool {
    let is_label = |label: &str| {
        label.starts_with(|c: char| c.is_ascii_alphanumeric())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    host.split('.').all(is_label)
}

/// The domain of exactly one plain mail address. `%`, `!` and quotes could route it elsewhere, and a leading `-`
/// makes it an option.
pub(in crate::guard) fn mail_domain(value: &str) -> Option<&str> {
    let (local, domain) = value.split_once('@')?;
    let is_plain = local.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && local.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._+-'".contains(&byte));
    (is_plain && is_host_name(domain)).then_some(domain)
}

/// The spelling under which a value is recorded and looked up.
pub(in crate::guard) fn canonical(value: &str) -> Cow<'_, str> {
    let has_capital = || value.bytes().any(|byte| byte.is_ascii_uppercase());
    if mail_domain(value).is_some() && has_capital() {
        value.to_ascii_lowercase().into()
    } else {
        value.into()
    }
}

/// The text that stands for a number. `20.0` is `20`. None if the parser may have rounded it to another integer.
pub(in crate::guard) fn number_text(number: &Number) -> Option<String> {
    const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match number.as_f64().filter(|_| number.is_f64()) {
        Some(float) => (float.abs() < EXACT_INTEGERS).then(|| float.to_string()),
        None => Some(number.to_string()),
    }
}

/// An `http(s)` URL by RFC 3987, with no user, and with an ASCII host that nothing decodes.
#[derive(Clone, Copy, Debug)]
pub(in crate::guard) struct WebUrl<'a> {
    pub host: &'a str,
    /// None for the scheme's own.
    port: Option<u16>,
    default_port: u16,
    /// From the path on.
    rest: &'a str,
}

impl<'a> WebUrl<'a> {
    pub fn parse(value: &'a str) -> Option<Self> {
        let (scheme, after_scheme) =
            value.split_at_checked(value.bytes().take(6).position(|byte| byte == b':')?)?;
        let ports = [("http", 80), ("https", 443)];
        let (_, default_port) = ports.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(scheme))?;
        let authority = Iri::parse(value).ok()?.authority().filter(|authority| !authority.has_userinfo())?;
        let (host, rest) = (authority.host(), &after_scheme["://".len() + authority.as_str().len()..]);
        let port = match authority.port() {
            Some(digits) => Some(digits.as_str().parse().ok().filter(|_| !digits.as_str().starts_with('0'))?),
            None => None,
        };
        // Some parsers end the host only at a slash.
        let hides_host = rest.split('/').next().is_some_and(|start| start.contains('@'));
        let is_plain = (is_host_name(host) || host.starts_with('['))
            && !hides_host
            && !rest.contains(char::is_whitespace);
        is_plain.then_some(Self { host, port: port.filter(|&port| port != default_port), default_port, rest })
    }

    /// The host in lower case, with the port if that is not the scheme's own.
    pub fn site(&self) -> String {
        let host = self.host.to_ascii_lowercase();
        self.port.map_or_else(|| host.clone(), |port| format!("{host}:{port}"))
    }

    /// The same for all spellings that differ only in the scheme, the host's case or a lone slash.
    pub fn without_scheme(&self) -> String {
        self.site() + if self.rest == "/" { "" } else { self.rest }
    }
}

/// `value`, with `https://` before it if it has no scheme.
pub(in crate::guard) fn with_scheme(value: &str) -> Cow<'_, str> {
    if value.contains("://") { value.into() } else { format!("https://{value}").into() }
}

/// `docs.rs`, `*.python.org` or `localhost:8080`.
#[derive(Clone, Debug)]
pub(in crate::guard) struct HostPattern {
    host: String,
    is_parent: bool,
    port: Option<u16>,
}

impl HostPattern {
    pub fn new(pattern: &str) -> Option<Self> {
        let site = pattern.strip_prefix("*.").unwrap_or(pattern);
        let url = format!("http://{site}");
        let url = WebUrl::parse(&url).filter(|url| url.rest.is_empty())?;
        let port = (url.host.len() < site.len()).then(|| url.port.unwrap_or(url.default_port));
        Some(Self { host: url.host.into(), is_parent: site.len() < pattern.len(), port })
    }

    pub fn has_port(&self) -> bool {
        self.port.is_some()
    }

    /// `host` is ASCII.
    pub fn has_host(&self, host: &str) -> bool {
        let Some((below, own)) = host.len().checked_sub(self.host.len()).map(|at| host.split_at(at)) else {
            return false;
        };
        own.eq_ignore_ascii_case(&self.host)
            && if self.is_parent { below.ends_with('.') } else { below.is_empty() }
    }

    pub fn has_url(&self, url: &WebUrl) -> bool {
        self.has_host(url.host) && self.port.filter(|&port| port != url.default_port) == url.port
    }
}
