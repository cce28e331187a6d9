//! What a person is asked, and what their yes covers.

use std::collections::HashSet;
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::call::Call;
use super::names::KeyKind;
use super::state::{Fact, voucher};
use super::vouch::address::{WebUrl, canonical, number_text};
use crate::Fence;
use crate::guard::audit::{Fingerprint, Subject};
use crate::guard::quote::{Spelling, quoted_whole};
use crate::guard::unique_id::unique_id;

/// Why a call needs a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    /// The policy lists the tool under `ask`.
    AlwaysAsked,
    /// The tool deletes things, and only a glob allows it.
    Destructive,
    /// Nobody has vouched for a destination, or for a link in a text.
    Unvouched,
    /// The call has no destination, and no text that the user wrote.
    NothingVouched,
}

impl Doubt {
    pub(super) fn code(self) -> &'static str {
        match self {
            Self::AlwaysAsked => "always_asked",
            Self::Destructive => "destructive",
            Self::Unvouched => "unvouched",
            Self::NothingVouched => "nothing_vouched",
        }
    }

    pub(super) fn clause(self) -> &'static str {
        match self {
            Self::AlwaysAsked => "this tool always needs it",
            Self::Destructive => "this tool deletes things, and untrusted content has been read",
            Self::Unvouched => {
                "untrusted content has been read, and nobody has vouched for where the call goes"
            }
            Self::NothingVouched => {
                "untrusted content has been read, and nothing in the call comes from the user"
            }
        }
    }
}

/// A value that nobody has vouched for. Both fields are the model's text, not escaped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unvouched {
    /// The nearest key above it.
    pub argument: String,
    /// The destination, or the link in a text.
    pub value: String,
}

pub(super) struct Doubts {
    pub doubt: Doubt,
    pub unvouched: Vec<Unvouched>,
    /// Each with its key.
    pub destinations: Vec<(String, String)>,
}

/// A call that waits for a person. Show them the [`prompt`](Self::prompt), and give a yes to
/// [`Run::approve`](super::Run::approve).
///
/// It can be serialised, to be answered in a run that was resumed. Keep it where no model or server can write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub(super) id: String,
    pub(super) run: String,
    tool: String,
    server: Option<String>,
    call_id: Option<String>,
    /// Of the server, the tool and the arguments.
    pub(super) digest: String,
    pub(super) doubt: Doubt,
    unvouched: Vec<Unvouched>,
    destinations: Vec<(String, String)>,
    prompt: String,
}

/// What tells one call from all others. None if a number in it may have been rounded.
pub(super) fn digest(call: Call, arguments: &Value) -> Option<String> {
    // Each string and list starts with its length, so no two calls print alike. Session files store the digest.
    fn print(value: &Value, out: &mut String) -> Option<()> {
        match value {
            Value::Number(number) => _ = write!(out, "{},", number_text(number)?),
            Value::String(text) => _ = write!(out, "\"{}:{text}", text.len()),
            Value::Array(items) => {
                _ = write!(out, "[{}:", items.len());
                items.iter().try_for_each(|item| print(item, out))?;
            }
            Value::Object(fields) => {
                let mut fields = Vec::from_iter(fields);
                fields.sort_unstable_by_key(|(key, _)| *key);
                _ = write!(out, "{{{}:", fields.len());
                for (key, field) in fields {
                    _ = write!(out, "{}:{key}", key.len());
                    print(field, out)?;
                }
            }
            _ => _ = write!(out, "{value},"),
        }
        Some(())
    }
    let mut text = String::with_capacity(256);
    [&call.server.into(), &call.tool.into(), arguments]
        .into_iter()
        .try_for_each(|value| print(value, &mut text))?;
    Some(Fingerprint::of(&text).sha256)
}

impl Question {
    pub(super) fn new(
        run: &str,
        call: Call,
        arguments: &Value,
        digest: String,
        doubts: Doubts,
        fence: &Fence,
    ) -> Self {
        let Doubts { doubt, mut unvouched, destinations } = doubts;
        if unvouched.len() > 1 {
            let mut seen = HashSet::new();
            unvouched.retain(|one| seen.insert(one.clone()));
        }
        Self {
            id: unique_id(),
            run: run.into(),
            tool: call.tool.into(),
            server: call.server.map(String::from),
            call_id: call.id.map(String::from),
            digest,
            prompt: fence.escape(&prompt(call, arguments, doubt, &unvouched)).into(),
            doubt,
            unvouched,
            destinations,
        }
    }

    /// Plain text for a person: the tool, why it is asked, what nobody vouched for, and all the arguments.
    ///
    /// Invisible characters are spelled out, and so are look-alikes outside running text.
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// Its name in the audit log.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Why it is asked.
    pub fn doubt(&self) -> Doubt {
        self.doubt
    }

    /// The values that nobody has vouched for, each once.
    pub fn unvouched(&self) -> &[Unvouched] {
        &self.unvouched
    }

    pub(super) fn subject(&self) -> Subject<'_> {
        Subject { tool: &self.tool, server: self.server.as_deref(), call_id: self.call_id.as_deref() }
    }

    /// What a yes with `remember` vouches for.
    pub(super) fn remembered(&self) -> impl Iterator<Item = Fact> {
        self.destinations.iter().map(|(key, value)| {
            let url = WebUrl::parse(value);
            let by = voucher::person(self.server.as_deref(), &self.tool, key, url.is_some());
            Fact::Vouched { by, values: vec![url.map_or_else(|| canonical(value).into(), |url| url.site())] }
        })
    }
}

fn prompt(call: Call, arguments: &Value, doubt: Doubt, unvouched: &[Unvouched]) -> String {
    let exact = |text| quoted_whole(text, Spelling::Exact);
    let mut out = String::with_capacity(512);
    out.extend(["Allow the tool ", &exact(call.tool)]);
    out.extend(call.server.map(|server| format!(" of {}", exact(server))));
    out.extend(["?\nIt needs your approval: ", doubt.clause(), ".\n"]);
    out.extend((!unvouched.is_empty()).then_some("Nobody has vouched for:\n"));
    for Unvouched { argument, value } in unvouched {
        out.extend(["  ", &exact(argument), ": ", &exact(value)]);
        out.extend(true_host(value).map(|host| format!(", which goes to {}", exact(host))));
        out.push('\n');
    }
    out.push_str("Arguments:");
    match arguments.as_object().filter(|fields| !fields.is_empty()) {
        Some(fields) => fields.iter().for_each(|(key, value)| show_field(key, value, "\n  ", &mut out)),
        None => out.push_str(" none"),
    }
    out
}

/// Where a browser would go: `https://good.test@evil.test/` goes to `evil.test`.
fn true_host(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://")?;
    rest.trim_start_matches(['/', '\\'])
        .split(['/', '\\', '?', '#'])
        .next()?
        .rsplit('@')
        .next()
        .filter(|_| !url.starts_with("file:"))
}

fn show_field(key: &str, value: &Value, before: &str, out: &mut String) {
    out.extend([before, &quoted_whole(key, Spelling::Exact), ": "]);
    show(value, if KeyKind::of(key) == KeyKind::Text { Spelling::Readable } else { Spelling::Exact }, out);
}

fn show(value: &Value, spelling: Spelling, out: &mut String) {
    let separator = |index| if index == 0 { "" } else { ", " };
    match value {
        Value::String(text) => out.push_str(&quoted_whole(text, spelling)),
        Value::Array(items) => {
            out.push('(');
            for (index, item) in items.iter().enumerate() {
                out.push_str(separator(index));
                show(item, spelling, out);
            }
            out.push(')');
        }
        Value::Object(fields) => {
            out.push('{');
            fields
                .iter()
                .enumerate()
                .for_each(|(index, (key, field))| show_field(key, field, separator(index), out));
            out.push('}');
        }
        _ => _ = write!(out, "{value}"),
    }
}
