//! A policy, how it allows a tool, and its file.

use serde_json::json;

use super::bounds::Bound;
use super::call::Call;
use super::names::Key;
use super::texts::Field;
use super::words::{Kind, Word};

/// Names or globs.
pub type List = Vec<&'static str>;

/// A policy. The fields are the file's keys.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Policy {
    pub ask: List,
    pub allow_until_untrusted: List,
    pub allow_vouched: List,
    pub allow: List,
    pub allow_read_only: bool,
    pub trusted: List,
    pub allow_hosts: List,
    /// At most one for each tool and argument.
    pub vouch: Vec<Entry>,
    /// At most one for each tool.
    pub arguments: Vec<(&'static str, Bound)>,
}

/// One line of a `[vouch]` table.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The table's tool or glob.
    pub tool: &'static str,
    /// The argument.
    pub key: &'static Key,
    /// What vouches.
    pub rules: Vec<Rule>,
}

/// One key of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Rule {
    Any,
    Text,
    From(Field),
    Domain(&'static str),
    Host(&'static str),
    Under { root: &'static str, except: &'static [&'static str] },
    SeenLinks,
}

/// How a tool is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// Each call needs a person.
    Asked,
    /// Until the run has read untrusted content.
    UntilUntrusted,
    /// All its values are judged.
    Vouched,
    /// Its URLs, places to save to and arguments with entries are judged.
    Reading,
    /// Only its arguments with entries are judged.
    Allowed,
}

impl Policy {
    /// How the tool of a call is allowed, or the code for why it is not.
    pub fn way(&self, call: &Call) -> Result<Way, &'static str> {
        let tool = call.tool;
        let reads = call.read_only && !tool.is_write_shaped && !tool.is_in(&self.allow);
        if tool.is_in(&self.ask) {
            Ok(Way::Asked)
        } else if tool.is_in(&self.allow_until_untrusted) {
            Ok(Way::UntilUntrusted)
        } else if tool.is_in(&self.allow_vouched) {
            Ok(if reads { Way::Reading } else { Way::Vouched })
        } else if tool.is_in(&self.allow) {
            Ok(Way::Allowed)
        } else if !self.allow_read_only {
            Err("not_allowed")
        } else if !call.read_only {
            Err("not_marked_read_only")
        } else if tool.is_write_shaped {
            Err("write_shaped")
        } else {
            Ok(Way::Reading)
        }
    }

    /// The rules of all entries.
    pub fn rules(&self) -> Vec<Rule> {
        self.vouch.iter().flat_map(|entry| entry.rules.clone()).collect()
    }

    /// The file.
    pub fn toml(&self) -> String {
        let lists = [
            ("ask", &self.ask),
            ("allow_until_untrusted", &self.allow_until_untrusted),
            ("allow_vouched", &self.allow_vouched),
            ("allow", &self.allow),
            ("trusted", &self.trusted),
            ("allow_hosts", &self.allow_hosts),
        ];
        let lists = lists.iter().filter(|(_, list)| !list.is_empty());
        let mut lines = Vec::from_iter(lists.map(|(key, list)| format!("{key} = {}", json!(list))));
        lines.push(format!("allow_read_only = {}", self.allow_read_only));
        for Entry { tool, key, rules } in &self.vouch {
            let rules = Vec::from_iter(rules.iter().map(Rule::toml));
            lines.push(format!("vouch.'{tool}'.{} = {{ {} }}", key.name, rules.join(", ")));
        }
        lines.extend(
            self.arguments.iter().map(|(tool, bound)| format!("[arguments.'{tool}']\n{}", bound.toml())),
        );
        lines.join("\n")
    }
}

impl Entry {
    /// Whether it makes its argument something other than a destination.
    pub fn asks_for_less(&self) -> bool {
        self.rules.contains(&Rule::Any) || self.rules.contains(&Rule::Text)
    }
}

impl Rule {
    /// Whether it vouches for a word whatever has happened in the run.
    pub fn covers(&self, word: &Word) -> bool {
        match (*self, word.kind) {
            (Self::Domain(listed), Kind::Address(host)) | (Self::Host(listed), Kind::Url(host)) => {
                fits(listed, host)
            }
            (Self::Under { root, except }, Kind::Path(path)) => {
                let (root, parts) = (Vec::from_iter(root.split('/')), Vec::from_iter(path.split('/')));
                let is_excepted = |part: &&str| except.iter().any(|name| fits(name, &part.to_lowercase()));
                parts.starts_with(&root)
                    && !parts.contains(&"..")
                    && !parts[root.len()..].iter().any(is_excepted)
            }
            _ => false,
        }
    }

    fn toml(&self) -> String {
        match self {
            Self::Any => "any = true".into(),
            Self::Text => "text = true".into(),
            Self::From(Field { tool, path }) => format!("from = {{ '{tool}' = '{path}' }}"),
            Self::Domain(domain) => format!("domains = ['{domain}']"),
            Self::Host(host) => format!("hosts = ['{host}']"),
            Self::Under { root, except } => format!("under = ['{root}'], except = {}", json!(except)),
            Self::SeenLinks => "seen_links = true".into(),
        }
    }
}

/// The patterns of a case have at most one star, at the start.
fn fits(pattern: &str, name: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == name, |end| name.ends_with(end))
}
