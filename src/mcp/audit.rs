//! One JSON line for each tool call.

use std::collections::{BTreeMap, VecDeque};
use std::{fmt, io};

use chrono::{SecondsFormat, Utc};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::json::Json;
use super::message::shortened;
use crate::guard::Finding;

const FORMAT_VERSION: u32 = 1;
const MAX_UNWRITTEN_LINES: usize = 10_000;

/// Where a [`Proxy`](super::Proxy) records tool calls.
pub trait AuditLog: Send {
    /// Called before a call goes to the server, whose line can only be written afterwards.
    ///
    /// # Errors
    ///
    /// When a line could not be written now. The call is then denied.
    fn check(&mut self) -> io::Result<()>;

    /// Appends one line, which ends in `\n`.
    ///
    /// # Errors
    ///
    /// When the line was not written. The call's result is then withheld, and further calls are
    /// denied until the line has been offered again and written.
    fn append(&mut self, line: &str) -> io::Result<()>;
}

/// A tool call, from when it is judged until its line is written.
#[derive(Debug)]
pub(super) struct Call {
    pub tool: String,
    /// Whether the client's protocol version wants a `resultType` in results.
    pub wants_result_type: bool,
    /// Absent, like the fingerprint, when there is no log.
    time: Option<String>,
    arguments: Option<Fingerprint>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Fingerprint {
    bytes: usize,
    sha256: String,
}

/// How a call ended.
pub(super) enum Ending<'a> {
    Denied(&'static str),
    Allowed { outcome: &'static str, result: Option<Fingerprint>, findings: &'a [Finding] },
}

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: Option<&'a str>,
    id: String,
    tool: &'a str,
    decision: &'static str,
    reason: &'static str,
    outcome: Option<&'static str>,
    findings: Vec<Tally<'a>>,
    arguments: Option<&'a Fingerprint>,
    result: Option<Fingerprint>,
}

#[derive(Serialize)]
struct Tally<'a> {
    rule: &'a str,
    count: usize,
    warns: bool,
}

pub(super) struct Audit {
    pub log: Option<Box<dyn AuditLog>>,
    session: String,
    calls: u64,
    unwritten: VecDeque<String>,
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audit").field("calls", &self.calls).finish_non_exhaustive()
    }
}

impl Audit {
    pub fn new(session: &str) -> Self {
        Self { log: None, session: session.to_owned(), calls: 0, unwritten: VecDeque::new() }
    }

    pub fn begin(&self, tool: &str, arguments: Option<&Json<'_>>, wants_result_type: bool) -> Call {
        let now = || Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true);
        Call {
            tool: shortened(tool).to_owned(),
            wants_result_type,
            time: self.log.is_some().then(now),
            arguments: arguments.and_then(|arguments| self.fingerprint(arguments)),
        }
    }

    pub fn fingerprint(&self, value: &Json<'_>) -> Option<Fingerprint> {
        self.log.as_ref()?;
        let text = value.printed();
        let sha256 = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
        Some(Fingerprint { bytes: text.len(), sha256 })
    }

    pub fn check(&mut self) -> io::Result<()> {
        self.catch_up()?;
        self.log.as_mut().map_or(Ok(()), |log| log.check())
    }

    pub fn record(&mut self, call: &Call, ending: Ending<'_>) -> io::Result<()> {
        if self.log.is_none() {
            return Ok(());
        }
        let (decision, reason, outcome, result, findings) = match ending {
            Ending::Denied(reason) => ("denied", reason, None, None, Vec::new()),
            Ending::Allowed { outcome, result, findings } => {
                ("allowed", "policy", Some(outcome), result, tally(findings))
            }
        };
        self.calls += 1;
        let line = serde_json::to_string(&Line {
            version: FORMAT_VERSION,
            time: call.time.as_deref(),
            id: format!("{}-{}", self.session, self.calls),
            tool: &call.tool,
            decision,
            reason,
            outcome,
            findings,
            arguments: call.arguments.as_ref(),
            result,
        })?;
        if self.unwritten.len() < MAX_UNWRITTEN_LINES {
            self.unwritten.push_back(in_ascii(&line) + "\n");
        }
        self.catch_up()
    }

    fn catch_up(&mut self) -> io::Result<()> {
        while let (Some(log), Some(line)) = (&mut self.log, self.unwritten.front()) {
            log.append(line)?;
            self.unwritten.pop_front();
        }
        Ok(())
    }
}

fn tally(findings: &[Finding]) -> Vec<Tally<'_>> {
    let mut by_rule = BTreeMap::new();
    for Finding { rule, warns, .. } in findings {
        let tally = by_rule.entry(rule).or_insert(Tally { rule, count: 0, warns: false });
        tally.count += 1;
        tally.warns |= warns;
    }
    by_rule.into_values().collect()
}

/// The model chooses the tool's name, which must not break the line or steer a terminal.
fn in_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len() + 1);
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7F) => ascii.push(byte.into()),
            _ => ascii.push_str(&format!("\\u{unit:04x}")),
        }
    }
    ascii
}
