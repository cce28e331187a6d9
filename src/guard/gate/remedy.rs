//! Entries under `[vouch]` to suggest to a person.

use super::names::{KeyKind, is_one_of, words};
#[cfg(feature = "mcp")]
use super::{
    names::is_plain_name,
    vouch::address::{WebUrl, mail_domain, with_scheme},
    vouch::path::climbs,
};

const FOR_URL: &str = r#"{ hosts = ["docs.example.org"] }"#;
const FOR_PATH: &str = r#"{ under = ["/absolute/folder"], except = [".env*", ".git"] }"#;
const FOR_MAIL: &str = r#"{ domains = ["example.com"] }"#;
pub(super) const FOR_ANYTHING: &str = "{ any = true }";

/// The narrowest addition to a policy that would vouch for a value.
#[cfg(feature = "mcp")]
pub(crate) enum Remedy {
    /// For `allow_hosts`.
    Host(String),
    /// For the argument's entry, in TOML.
    Rule(String),
}

#[cfg(feature = "mcp")]
impl Remedy {
    pub fn of(key: &str, value: &str) -> Self {
        let url = if KeyKind::of(key) == KeyKind::Text { with_scheme(value) } else { value.into() };
        let folder =
            value.rsplit_once('/').map(|(folder, _)| folder).filter(|folder| folder.starts_with('/'));
        match (WebUrl::parse(&url).map(|url| url.site()), mail_domain(value), folder) {
            (Some(site), ..) if is_plain_name(&site) => Self::Host(site),
            (_, Some(domain), _) => Self::Rule(format!("{{ domains = [\"{domain}\"] }}")),
            (.., Some(folder)) if is_plain_name(folder) && !climbs(value) => {
                Self::Rule(format!("{{ under = [\"{folder}\"] }}"))
            }
            // `hosts` takes no other scheme.
            _ if KeyKind::of(key) == KeyKind::Url
                && value
                    .split_once(':')
                    .is_some_and(|(scheme, _)| !is_one_of(scheme, &["http", "https"])) =>
            {
                Self::Rule(FOR_ANYTHING.into())
            }
            _ => Self::Rule(example_rule(key).into()),
        }
    }
}

/// A rule of the kind that suits an argument with this key.
pub(super) fn example_rule(key: &str) -> &'static str {
    match KeyKind::of(key) {
        KeyKind::Url => FOR_URL,
        KeyKind::Path => FOR_PATH,
        _ if is_one_of(key, &["source", "destination"]) => FOR_PATH,
        _ if words(key)
            .any(|word| is_one_of(word, &["to", "cc", "bcc", "email", "recipient", "recipients"])) =>
        {
            FOR_MAIL
        }
        _ => FOR_ANYTHING,
    }
}
