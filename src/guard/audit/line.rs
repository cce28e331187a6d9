//! One line of the audit log. It is stored data: fields and values may be added, and none may change its meaning.

use std::collections::BTreeMap;
use std::fmt::Write;

use chrono::{SecondsFormat, Utc};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::guard::Finding;
use crate::guard::unique_id::unique_id;

pub(super) const FORMAT_VERSION: u32 = 1;
const MAX_NAME_BYTES: usize = 256;

#[derive(Debug, Serialize)]
pub(crate) struct Line {
    version: u32,
    time: String,
    id: String,
    tool: String,
    pub decision: Decision,
    pub reason: &'static str,
    pub outcome: Option<Outcome>,
    findings: Vec<Tally>,
    pub arguments: Option<Fingerprint>,
    pub result: Option<Fingerprint>,
    server: Option<String>,
    session: String,
    call_id: Option<String>,
    pub question: Option<String>,
    /// The names of the arguments that a question is about.
    pub unvouched: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decision {
    Allowed,
    Denied,
    Asked,
    Approved,
    Refused,
}

/// How an allowed call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(not(feature = "mcp"), expect(dead_code))]
pub(crate) enum Outcome {
    Result,
    ToolError,
    Error,
    InputRequired,
    Task,
    Cancelled,
    Unanswered,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Fingerprint {
    bytes: usize,
    pub sha256: String,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let mut sha256 = String::with_capacity(64);
        Sha256::digest(text).iter().for_each(|byte| _ = write!(sha256, "{byte:02x}"));
        Self { bytes: text.len(), sha256 }
    }
}

#[derive(Debug, Serialize)]
struct Tally {
    rule: String,
    count: usize,
    warns: bool,
}

/// As much of a name from outside as is worth repeating in a tag or a log.
pub(crate) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}

/// Which call a line is about.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub tool: &'a str,
    pub server: Option<&'a str>,
    pub call_id: Option<&'a str>,
}

impl Line {
    pub fn new(session: &str, subject: Subject, decision: Decision, reason: &'static str) -> Self {
        let short = |name: &str| shortened(name).to_owned();
        Self {
            version: FORMAT_VERSION,
            time: Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true),
            id: unique_id(),
            tool: short(subject.tool),
            decision,
            reason,
            outcome: None,
            findings: Vec::new(),
            arguments: None,
            result: None,
            server: subject.server.map(short),
            session: session.into(),
            call_id: subject.call_id.map(short),
            question: None,
            unvouched: Vec::new(),
        }
    }

    /// A subject that names no id or server is about any.
    pub fn is_about(&self, subject: Subject) -> bool {
        let agrees = |own: &Option<String>, other: Option<&str>| {
            other.is_none_or(|other| own.as_deref() == Some(shortened(other)))
        };
        self.tool == shortened(subject.tool)
            && agrees(&self.call_id, subject.call_id)
            && agrees(&self.server, subject.server)
    }

    pub fn count(&mut self, findings: &[Finding]) {
        let mut by_rule = BTreeMap::new();
        for Finding { rule, warns, .. } in findings {
            let tally = by_rule.entry(rule).or_insert_with(|| Tally {
                rule: rule.to_string(),
                count: 0,
                warns: false,
            });
            tally.count += 1;
            tally.warns |= warns;
        }
        self.findings = by_rule.into_values().collect();
    }

    /// In ASCII: the model chooses the tool's name, which must not break the line or steer a terminal.
    pub fn printed(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        let mut ascii = String::with_capacity(json.len() + 1);
        for unit in json.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ ..0x7F) => ascii.push(byte.into()),
                _ => _ = write!(ascii, "\\u{unit:04x}"),
            }
        }
        ascii + "\n"
    }
}
