use std::collections::BTreeMap;

use wildmatch::WildMatch;

use crate::guard::quote::quoted;

/// Exact tool names and globs, each with the line of the policy file where it stands.
#[derive(Clone, Debug, Default)]
pub(super) struct ToolSet {
    names: BTreeMap<String, Option<usize>>,
    globs: Vec<(WildMatch, String, Option<usize>)>,
}

pub(super) fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}

impl ToolSet {
    pub fn of(pattern: &str, line: Option<usize>) -> Result<Self, String> {
        let mut set = Self::default();
        set.insert(pattern, line).map(|()| set)
    }

    pub fn insert(&mut self, pattern: &str, line: Option<usize>) -> Result<(), String> {
        // Other glob dialects would match nothing here, and a bound that matches nothing binds nothing.
        if pattern.is_empty() || pattern.trim() != pattern || pattern.contains(['[', '{', '|', ',']) {
            return Err(format!(
                "{} is not one tool name or glob; the wildcards are * and ?",
                quoted(pattern)
            ));
        }
        if is_glob(pattern) {
            self.globs.push((WildMatch::new(pattern), pattern.into(), line));
        } else {
            self.names.insert(pattern.into(), line);
        }
        Ok(())
    }

    pub fn contains(&self, tool: &str) -> bool {
        self.names(tool) || self.globs.iter().any(|(glob, ..)| glob.matches(tool))
    }

    /// Whether it holds `tool` by its exact name.
    pub fn names(&self, tool: &str) -> bool {
        self.names.contains_key(tool)
    }

    pub fn is_empty(&self) -> bool {
        self.patterns().next().is_none()
    }

    pub fn patterns(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        let globs = self.globs.iter().map(|(_, pattern, line)| (&**pattern, *line));
        self.names.iter().map(|(name, line)| (&**name, *line)).chain(globs)
    }
}
