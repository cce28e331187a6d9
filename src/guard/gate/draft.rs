//! Helping a person write a policy: what each tool would get, and a first draft.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use super::call::Call;
use super::denial::DenialReason;
use super::names::{KeyKind, is_plain_name};
use super::policy::{Permission, Policy};
use super::remedy::{FOR_ANYTHING, example_rule};
use super::roles::{Scrutiny, parts};
use super::verdict::check_bounds;
use crate::guard::quote::quoted;
use crate::guard::schema::{Reach, View};

/// A schema may be recursive.
const MAX_SAMPLE_VALUES: usize = 256;
const MAX_SAMPLE_DEPTH: usize = 6;

/// Arguments with every field that `view` describes, and no value that is free by its shape.
fn sample(view: &View, depth: usize, left: &mut usize) -> Value {
    let has_type = |wanted| {
        view.all("type").any(|found| {
            found == wanted || found.as_array().is_some_and(|all| all.iter().any(|one| one == wanted))
        })
    };
    *left = left.saturating_sub(1);
    if *left == 0 || depth > MAX_SAMPLE_DEPTH {
        Value::Null
    } else if view.properties().next().is_some() || depth == 0 {
        view.properties().map(|key| (key, sample(&view.field(key), depth + 1, left))).collect()
    } else if has_type("array") {
        Value::Array(vec![sample(&view.item(0), depth + 1, left)])
    } else if view.all("enum").chain(view.all("const")).next().is_some() || has_type("boolean") {
        Value::Null
    } else if has_type("integer") || has_type("number") {
        1.into()
    } else {
        "x".into()
    }
}

impl Policy {
    /// The arguments of a tool that need vouching for, each with whether it is text.
    fn scrutinised(&self, tool: Call, scrutiny: Scrutiny) -> BTreeMap<String, bool> {
        let view = View::of(tool.schema.unwrap_or(&Value::Null), Reach::Descriptions);
        let mut values_left = MAX_SAMPLE_VALUES;
        let arguments = sample(&view, 0, &mut values_left);
        parts(&arguments, tool.schema, &self.rules_for(tool.tool), scrutiny)
            .into_iter()
            .map(|part| (part.key.into(), part.is_text))
            .collect()
    }

    /// What the tool would get once untrusted content has been read, as one line for a person.
    pub fn describe<'a>(&self, tool: impl Into<Call<'a>>) -> String {
        let tool = tool.into();
        let permission = match (self.permission(tool), check_bounds(self, tool.tool, &Value::Null)) {
            (Err(reason), _) | (_, Err(reason @ DenialReason::UncheckedBound(_))) => {
                return format!("denied: {reason}");
            }
            (Ok(permission), _) => permission,
        };
        let scrutinised = self.scrutinised(tool, Scrutiny::of(permission));
        let rules = self.rules_for(tool.tool);
        let has_rule = |key: &str| rules.iter().any(|rule| rule.argument == key);
        let needs = scrutinised.iter().map(|(key, is_text)| {
            match (
                is_text,
                has_rule(key) || KeyKind::of(key) == KeyKind::Url && !self.0.allowed_hosts.is_empty(),
            ) {
                (true, _) => format!("links in {}", quoted(key)),
                (false, true) => quoted(key),
                (false, false) => format!("{} (no rule)", quoted(key)),
            }
        });
        let needs = Vec::from_iter(needs).join(", ");
        let terms = match permission {
            Permission::Ask => "asks".into(),
            Permission::UntilUntrusted => "runs until untrusted content is read".into(),
            Permission::Vouched if self.destroys_unnamed(tool) => {
                "asks: it is destructive, and only a glob allows it".into()
            }
            Permission::Vouched if scrutinised.values().all(|is_text| *is_text) => {
                "asks: it has no destination to vouch for".into()
            }
            _ if needs.is_empty() => "runs".into(),
            _ => format!("runs if vouched for: {needs}"),
        };
        terms + if self.binds_arguments(tool.tool) { "; its arguments are bounded" } else { "" }
    }

    /// A commented policy for these tools, under which nothing is written or sent unasked until its rules are filled in.
    pub fn draft(tools: &[Call]) -> String {
        let policy = Self::read_only();
        let mut out = String::from(
            "# Reads run, and writes ask. To let a write run unasked, take the # off each of its rules, fill them in,\n\
             # and move the tool from `ask` to `allow_vouched`.\n\n\
             # Runs the tools that the server marks read-only:\n",
        );
        let (reads, writes): (Vec<Call>, _) = tools.iter().partition(|tool| policy.lists(**tool));
        reads.iter().for_each(|tool| _ = writeln!(out, "#   {}", quoted(tool.tool)));
        out += "allow_read_only = true\n\n# Each call needs a person.\nask = [\n";
        for tool in &writes {
            _ = match (is_plain_name(tool.tool), tool.destroys()) {
                (true, is_destructive) => writeln!(
                    out,
                    "  \"{}\",{}",
                    tool.tool,
                    if is_destructive { " # destructive" } else { "" }
                ),
                (false, _) => writeln!(out, "  # {} is denied: its name is not plain", quoted(tool.tool)),
            };
        }
        out += "]\n\n# A call runs if its destinations are vouched for below, and asks if not.\nallow_vouched = []\n";
        let writes = writes.iter().map(|tool| (tool, policy.scrutinised(*tool, Scrutiny::All)));
        let reads = reads.iter().map(|tool| {
            let (mut keys, sent) =
                (policy.scrutinised(*tool, Scrutiny::All), policy.scrutinised(*tool, Scrutiny::WhereReadsGo));
            keys.retain(|key, _| sent.contains_key(key) || KeyKind::of(key) == KeyKind::Path);
            (tool, keys)
        });
        for (tool, keys) in
            writes.chain(reads).filter(|(tool, keys)| is_plain_name(tool.tool) && !keys.is_empty())
        {
            _ = writeln!(out, "\n[vouch.\"{}\"]", tool.tool);
            for (key, is_text) in keys.iter().filter(|(key, _)| is_plain_name(key)) {
                let (rule, remark) = if *is_text {
                    (FOR_ANYTHING, " # text: without this, the links in it ask")
                } else {
                    (example_rule(key), "")
                };
                _ = writeln!(out, "# \"{key}\" = {rule}{remark}");
            }
        }
        out
    }
}
