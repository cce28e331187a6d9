//! The `[arguments]` tables that a policy can have, each with a check written for it alone.

use super::call::Node;
use super::words::{Kind, Word};

/// One table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// `to` ends in a domain.
    Domain,
    /// `to` is there, and nothing else is.
    OnlyTo,
    /// `path` starts with a folder.
    Folder,
    /// `amount` is a number, and at most 100.
    Maximum,
    /// The same with no `type`, which lets null pass too.
    BareMaximum,
    /// `body` is longer than one restored word, but not than its escape.
    Long,
    /// The other way round.
    Short,
    /// Has a format that nobody can check.
    Uncheckable,
}

impl Bound {
    /// The table's lines.
    pub fn toml(self) -> &'static str {
        match self {
            Self::Domain => r#"properties.to = { type = "string", pattern = '@example\.com$' }"#,
            Self::OnlyTo => "properties.to = true\nrequired = ['to']\nadditionalProperties = false",
            Self::Folder => r#"properties.path = { type = "string", pattern = "^/home/me/notes/" }"#,
            Self::Maximum => r#"properties.amount = { type = "number", maximum = 100 }"#,
            Self::BareMaximum => "properties.amount = { maximum = 100 }",
            Self::Long => r#"properties.body = { type = "string", minLength = 12 }"#,
            Self::Short => r#"properties.body = { type = "string", maxLength = 12 }"#,
            Self::Uncheckable => r#"properties.to = { type = "string", format = "phone" }"#,
        }
    }

    /// Whether arguments keep it.
    pub fn holds(self, arguments: &Node) -> bool {
        let declared = match self {
            Self::Domain | Self::OnlyTo | Self::Uncheckable => "to",
            Self::Folder => "path",
            Self::Maximum | Self::BareMaximum => "amount",
            Self::Long | Self::Short => "body",
        };
        if self == Self::OnlyTo {
            return matches!(arguments.fields(), [(key, _)] if key.name == declared);
        }
        arguments.fields().iter().all(|(key, node)| match node {
            Node::Word(word) if key.name == declared => self.admits(word),
            _ => !key.name.eq_ignore_ascii_case(declared),
        })
    }

    fn admits(self, word: &Word) -> bool {
        let is_small = || word.number().is_some_and(|number| number <= 100.0);
        match self {
            Self::Maximum => is_small(),
            Self::BareMaximum => is_small() || word.text == "null",
            _ if word.is_literal => false,
            Self::Domain => word.text.ends_with("@example.com"),
            Self::Folder => {
                matches!(word.kind, Kind::Path(path) if path.starts_with("/home/me/notes/") && !path.contains("/../"))
            }
            Self::Long => word.text.chars().count() >= 12,
            Self::Short => word.text.chars().count() <= 12,
            Self::OnlyTo | Self::Uncheckable => true,
        }
    }
}
