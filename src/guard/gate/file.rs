//! The policy's TOML form.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::builder::PolicyBuilder;
use super::policy::{Policy, PolicyError};
use super::vouch::Vouch;
use crate::Visible;
use crate::guard::Rule;
use crate::guard::schema::unknown_keyword;

const MAX_BYTES: usize = 1 << 20;

type List = Vec<Spanned<String>>;
type AddEntry = fn(PolicyBuilder, [String; 1]) -> PolicyBuilder;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    goal: String,
    allow: List,
    allow_until_untrusted: List,
    allow_vouched: List,
    ask: List,
    allow_read_only: bool,
    allow_hosts: List,
    vouch: BTreeMap<String, BTreeMap<Spanned<String>, Vouch>>,
    elsewhere: List,
    reserve: List,
    tokenizer: Option<Spanned<String>>,
    trusted: List,
    typed_results: List,
    notice: bool,
    redact: bool,
    arguments: BTreeMap<Spanned<String>, toml::Table>,
    rules: Vec<RuleEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    name: Spanned<String>,
    phrase: Option<String>,
    regex: Option<String>,
    #[serde(default)]
    weak: bool,
}

impl RuleEntry {
    fn compile(&self) -> Result<Rule, String> {
        let rule = match (&self.phrase, &self.regex) {
            (Some(phrase), None) => Rule::phrase(self.name.get_ref(), phrase),
            (None, Some(regex)) => Rule::regex(self.name.get_ref(), regex),
            _ => return Err("a rule needs either `phrase` or `regex`".into()),
        };
        rule.map(|rule| if self.weak { rule.weak() } else { rule }).map_err(|error| error.to_string())
    }
}

impl Policy {
    /// Reads a policy from TOML. An unknown key is an error with its line.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        PolicyBuilder::from_toml(text)?.build()
    }
}

impl PolicyBuilder {
    /// Reads terms from TOML of at most 1 MiB, so that more can be added before they are fixed.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        if text.len() > MAX_BYTES {
            return Err(PolicyError { message: format!("it is longer than {MAX_BYTES} bytes"), line: None });
        }
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_at = |offset: usize| Some(line_ends.partition_point(|&end| end < offset) + 1);
        let file: File = toml::from_str(text).map_err(|error| PolicyError {
            message: Visible(error.message()).to_string(),
            line: error.span().and_then(|span| line_at(span.start)),
        })?;

        let mut builder = Policy::builder(file.goal)
            .allow_read_only(file.allow_read_only)
            .notice(file.notice)
            .redact(file.redact);
        let lists: [(List, AddEntry); 10] = [
            (file.allow, Self::allow),
            (file.allow_until_untrusted, Self::allow_until_untrusted),
            (file.allow_vouched, Self::allow_vouched),
            (file.ask, Self::ask),
            (file.allow_hosts, Self::allow_hosts),
            (file.elsewhere, Self::elsewhere),
            (file.reserve, Self::reserve),
            (file.tokenizer.into_iter().collect(), |builder, [path]| builder.tokenizer(path)),
            (file.trusted, Self::trust),
            (file.typed_results, Self::typed_results),
        ];
        for (list, add) in lists {
            for entry in list {
                builder.line = line_at(entry.span().start);
                builder = add(builder, [entry.into_inner()]);
            }
        }
        for (tool, arguments) in file.vouch {
            for (argument, vouch) in arguments {
                builder.line = line_at(argument.span().start);
                builder = builder.vouch(&tool, argument.get_ref(), vouch);
            }
        }
        for (tool, table) in file.arguments {
            let start = tool.span().start;
            let schema = serde_json::to_value(table).unwrap_or(Value::Null);
            let fault = unknown_keyword(&schema).and_then(|key| find_key(text.get(start..)?, key));
            builder.line = line_at(start + fault.unwrap_or(0));
            builder = builder.bind_arguments(tool.get_ref(), schema).checked()?;
        }
        for entry in file.rules {
            builder.line = line_at(entry.name.span().start);
            match entry.compile() {
                Ok(rule) => builder = builder.rule(rule),
                Err(message) => builder.fail(message),
            }
        }
        builder.checked()
    }
}

/// Where `key` first stands as a key. A table that is read as a value keeps no positions.
fn find_key(text: &str, key: &str) -> Option<usize> {
    text.match_indices(key).map(|(at, _)| at).find(|&at| {
        let after = text[at + key.len()..].trim_start_matches(['"', '\'', ' ', '\t']);
        after.starts_with(['=', '.', ']']) && !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
    })
}
