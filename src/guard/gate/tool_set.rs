use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::guard::quote::quoted;

/// Exact tool names and globs.
#[derive(Clone, Debug, Default)]
pub(super) struct ToolSet {
    names: BTreeSet<String>,
    globs: Vec<WildMatch>,
}

pub(super) fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}

impl ToolSet {
    pub fn insert(&mut self, pattern: &str) -> Result<(), String> {
        // Other glob dialects would match nothing here, and a bound that matches nothing binds nothing.
        if pattern.is_empty() || pattern.trim() != pattern || pattern.contains(['[', '{', '|', ',']) {
            return Err(format!(
                "{} is not one tool name or glob; the wildcards are * and ?",
                quoted(pattern)
            ));
        }
        if is_glob(pattern) {
            self.globs.push(WildMatch::new(pattern));
        } else {
            self.names.insert(pattern.into());
        }
        Ok(())
    }

    pub fn contains(&self, tool: &str) -> bool {
        self.names.contains(tool) || self.globs.iter().any(|glob| glob.matches(tool))
    }
}
