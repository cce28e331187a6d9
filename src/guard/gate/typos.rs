//! Names in a policy that match no real tool or argument, but nearly do.

use std::collections::BTreeSet;

use serde_json::Value;
use wildmatch::WildMatch;

use super::call::Call;
use super::policy::{Policy, PolicyError};
use super::tool_set::{ToolSet, is_glob};
use crate::guard::quote::quoted;
use crate::guard::schema::field_names;

/// No real name is longer, and comparing takes the square of the length.
const MAX_NAME_BYTES: usize = 256;

impl Policy {
    /// Checks the policy's names against the real tools, each with its schema if it has one.
    ///
    /// # Errors
    ///
    /// If a tool or argument that the policy names is not among them, but close to one that is. Such a typo could
    /// leave the real one unguarded. Names that belong to other servers can be listed under `elsewhere`.
    ///
    /// ```
    /// let policy = xpia::guard::Policy::from_toml("allow = ['*']\nask = ['refnud']")?;
    /// assert_eq!(policy.check_tools(["refund"]).unwrap_err().line(), Some(2));
    /// # Ok::<(), xpia::guard::PolicyError>(())
    /// ```
    pub fn check_tools<'a>(&self, tools: impl IntoIterator<Item: Into<Call<'a>>>) -> Result<(), PolicyError> {
        self.typos(&Vec::from_iter(tools.into_iter().map(Into::into))).into_iter().next().map_or(Ok(()), Err)
    }

    /// All that [`check_tools`](Self::check_tools) objects to, in the order of their lines.
    pub fn typos(&self, tools: &[Call]) -> Vec<PolicyError> {
        let terms = &*self.0;
        let guarding = [&terms.asked, &terms.allowed_until_untrusted, &terms.allowed_vouched].into_iter();
        let guarding = guarding.chain(terms.bounds.iter().map(|bound| &bound.tools));
        let guarding = guarding.chain(terms.vouch_rules.iter().map(|rule| &rule.tools));
        let sources = terms.vouch_rules.iter().flat_map(|rule| &rule.fields).map(|field| &field.tools);
        let others = [&terms.allowed, &terms.trusted, &terms.typed_results].into_iter().chain(sources);
        // A glob is near to far more names than a name is, so it counts only where missing its tool would widen.
        let patterns = guarding
            .flat_map(ToolSet::patterns)
            .chain(others.flat_map(ToolSet::patterns).filter(|(name, _)| !is_glob(name)));

        let mut typos = Vec::new();
        for (pattern, line) in patterns.filter(|(pattern, _)| !terms.elsewhere.contains(pattern)) {
            if let Some(real) = meant(pattern, tools.iter().map(|tool| tool.tool)) {
                let (pattern, real) = (quoted(pattern), quoted(real));
                let advice = "if it is another server's, list it under `elsewhere`";
                typos.push(PolicyError {
                    message: format!("no tool is named {pattern}, but one is named {real}; {advice}"),
                    line,
                });
            }
        }
        let bound = terms
            .bounds
            .iter()
            .flat_map(|bound| field_names(&bound.schema).into_iter().map(|name| (&bound.tools, name)));
        for (set, argument) in
            bound.chain(terms.vouch_rules.iter().map(|rule| (&rule.tools, &*rule.argument)))
        {
            let schemas = tools
                .iter()
                .filter(|tool| set.contains(tool.tool))
                .map(|tool| tool.schema.unwrap_or(&Value::Null));
            let real = BTreeSet::from_iter(schemas.flat_map(field_names));
            if let Some((real, (pattern, line))) =
                meant(argument, real.iter().copied()).zip(set.patterns().next())
                && !terms.elsewhere.names(argument)
            {
                let [pattern, argument, real] = [pattern, argument, real].map(quoted);
                typos.push(PolicyError {
                    message: format!("{pattern} has no argument {argument}, but one named {real}"),
                    line,
                });
            }
        }
        typos.sort_by(|one, other| (one.line, &one.message).cmp(&(other.line, &other.message)));
        typos.dedup();
        typos
    }
}

/// The real name that `pattern` is close to, if it matches none.
fn meant<'a>(pattern: &str, real: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let glob = WildMatch::new(pattern);
    if pattern.len() > MAX_NAME_BYTES || real.clone().any(|name| glob.matches(name)) {
        return None;
    }
    let (own, mut real) = (plain(pattern), real.filter(|name| name.len() <= MAX_NAME_BYTES));
    if is_glob(pattern) {
        let near = slips(&own);
        return real.find(|name| near.iter().any(|glob| glob.matches(&plain(name))));
    }
    let most_slips = match own.len() {
        ..2 => 0,
        2..8 => 1,
        8.. => 2,
    };
    let distances = real.map(|name| (strsim::osa_distance(&own, &plain(name)), name));
    // With two letters, only another letter more is a slip: `cc` is not `to`, nor `id` `if`.
    let is_close =
        |&(slips, name): &(usize, &str)| slips <= most_slips && (slips == 0 || own.len().max(name.len()) > 2);
    distances.filter(is_close).min().map(|(_, name)| name)
}

/// Without case and joiners, so that `sendEmail` is `send_email`.
fn plain(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | '.' | ' ')).flat_map(char::to_lowercase).collect()
}

/// `glob`, and all that is one slip from it if it is long enough to stay distinct.
fn slips(glob: &str) -> Vec<WildMatch> {
    let chars = Vec::from_iter(glob.chars());
    let letters = Vec::from_iter((0..chars.len()).filter(|&at| !matches!(chars[at], '*' | '?')));
    let mut near = vec![chars.clone()];
    for &at in letters.iter().filter(|_| letters.len() >= 4) {
        let (before, after) = (&chars[..at], &chars[at + 1..]);
        near.extend([&['?'][..], &['?', chars[at]], &[]].map(|slip| [before, slip, after].concat()));
        near.extend(after.split_first().map(|(next, rest)| [before, &[*next, chars[at]], rest].concat()));
    }
    near.into_iter().map(|glob| WildMatch::new(&String::from_iter(glob))).collect()
}
