//! An entry under `[vouch]`, as it is written and as it is compiled.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json_path::JsonPath;

use super::super::tool_set::ToolSet;
use super::address::{HostPattern, WebUrl, mail_domain};
use super::path::Subtrees;
use crate::guard::quote::quoted;

/// What vouches for one argument of a tool, beside the user and the application. It is a table under `[vouch]`.
///
/// ```
/// use xpia::guard::{Policy, Vouch};
///
/// let colleagues = Vouch::new().from("search_contacts", "$[*].email").domains(["example.com"]);
/// Policy::builder("").allow_vouched(["send_email"]).vouch("send_email", "to", colleagues).build()?;
/// # Ok::<(), xpia::guard::PolicyError>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { domains = [\"example.com\"] }")]
#[must_use]
pub struct Vouch {
    any: bool,
    text: bool,
    from: BTreeMap<String, Paths>,
    domains: Vec<String>,
    hosts: Vec<String>,
    under: Vec<String>,
    except: Vec<String>,
    seen_links: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a JSONPath, or a list of them")]
enum Paths {
    One(String),
    Several(Vec<String>),
}

impl Paths {
    fn as_slice(&self) -> &[String] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Several(paths) => paths,
        }
    }
}

fn extended(mut list: Vec<String>, more: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    list.extend(more.into_iter().map(|item| item.as_ref().to_owned()));
    list
}

impl Vouch {
    /// The argument is a destination, for which only the user, the application and a person vouch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Any value will do.
    pub fn any(self) -> Self {
        Self { any: true, ..self }
    }

    /// It is text: only the links and mail addresses in it need vouching for.
    pub fn text(self) -> Self {
        Self { text: true, ..self }
    }

    /// The values that a JSONPath selects in the results of a tool or glob.
    pub fn from(mut self, tool: impl Into<String>, path: &str) -> Self {
        let paths = self.from.entry(tool.into()).or_insert(Paths::Several(Vec::new()));
        *paths = Paths::Several(extended(paths.as_slice().into(), [path]));
        self
    }

    /// One plain mail address at one of these domains.
    pub fn domains(self, domains: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { domains: extended(self.domains, domains), ..self }
    }

    /// An `http(s)` URL on one of these hosts, such as `docs.rs`, `*.python.org` or `localhost:8080`.
    pub fn hosts(self, hosts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { hosts: extended(self.hosts, hosts), ..self }
    }

    /// An absolute path at or below one of these.
    pub fn under(self, roots: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { under: extended(self.under, roots), ..self }
    }

    /// Names or globs that no part of a path below [`under`](Self::under) may match, in any case.
    pub fn except(self, parts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { except: extended(self.except, parts), ..self }
    }

    /// A URL that a result spelled out in full. The choice among links can carry data out.
    pub fn seen_links(self) -> Self {
        Self { seen_links: true, ..self }
    }
}

/// A [`Vouch`], compiled.
#[derive(Clone, Debug)]
pub(in crate::guard) struct VouchRule {
    pub tools: ToolSet,
    pub argument: String,
    pub is_any: bool,
    pub is_text: bool,
    pub takes_seen_links: bool,
    pub fields: Vec<Field>,
    domains: Vec<HostPattern>,
    hosts: Vec<HostPattern>,
    subtrees: Subtrees,
}

/// One entry of a `from`.
#[derive(Clone, Debug)]
pub(in crate::guard) struct Field {
    pub tools: ToolSet,
    pub path: JsonPath,
    /// The tool and the path as written. Under any policy, a record's values vouch only for the same two.
    pub name: String,
}

pub(in crate::guard) fn host_pattern(host: &str) -> Result<HostPattern, String> {
    HostPattern::new(host).ok_or_else(|| {
        format!("{} is not an ASCII host such as docs.rs, *.python.org or localhost:8080", quoted(host))
    })
}

impl VouchRule {
    pub fn new(tool: &str, argument: &str, vouch: &Vouch, line: Option<usize>) -> Result<Self, String> {
        if argument.contains(['*', '?']) {
            return Err("an argument is named exactly, not by a glob".into());
        }
        let mut fields = Vec::new();
        for (source, path) in
            vouch.from.iter().flat_map(|(tool, paths)| paths.as_slice().iter().map(move |path| (tool, path)))
        {
            fields.push(Field {
                tools: ToolSet::of(source, line)?,
                path: parse_path(path)?,
                name: serde_json::json!([source, path]).to_string(),
            });
        }
        let domain = |domain: &String| {
            let pattern = HostPattern::new(domain).filter(|pattern| !pattern.has_port());
            pattern.ok_or_else(|| format!("{} is not an ASCII domain such as example.com", quoted(domain)))
        };
        let rule = Self {
            tools: ToolSet::of(tool, line)?,
            argument: argument.into(),
            is_any: vouch.any,
            is_text: vouch.text,
            takes_seen_links: vouch.seen_links,
            fields,
            domains: vouch.domains.iter().map(domain).collect::<Result<_, _>>()?,
            hosts: vouch.hosts.iter().map(|host| host_pattern(host)).collect::<Result<_, _>>()?,
            subtrees: Subtrees::new(&vouch.under, &vouch.except)
                .map_err(|(entry, fault)| format!("{} {fault}", quoted(entry)))?,
        };
        let limits = rule.fields.len() + rule.domains.len() + rule.hosts.len() + vouch.under.len();
        if (vouch.any && (limits > 0 || vouch.text || vouch.seen_links))
            || (vouch.text && !vouch.under.is_empty())
        {
            return Err("with `any = true` or `text = true`, the other keys would limit nothing".into());
        }
        Ok(rule)
    }

    /// Whether `domains`, `hosts` or `under` vouch for `value`, which is `url` if it is one.
    pub fn covers(&self, value: &str, url: Option<&WebUrl>) -> bool {
        let is_at_domain = |domain| self.domains.iter().any(|pattern| pattern.has_host(domain));
        url.is_some_and(|url| self.hosts.iter().any(|pattern| pattern.has_url(url)))
            || (!self.domains.is_empty() && mail_domain(value).is_some_and(is_at_domain))
            || self.subtrees.contains(value)
    }
}

fn parse_path(path: &str) -> Result<JsonPath, String> {
    // The parser recurses and backtracks at each bracket.
    const MAX_BRACKETS: usize = 16;
    if path.matches(['(', '[']).count() > MAX_BRACKETS {
        return Err(format!("{} has more than {MAX_BRACKETS} brackets", quoted(path)));
    }
    JsonPath::parse(path).map_err(|error| {
        format!("{} is not a JSONPath: {}", quoted(path), crate::Visible(&error.to_string()))
    })
}
