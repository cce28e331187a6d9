//! What audit logs add up to.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::line::FORMAT_VERSION;
use crate::Visible;

/// What was denied, asked and flagged in any number of audit logs. It displays as a report for a person, and
/// serialises with the same figures.
#[derive(Debug, Default)]
pub struct AuditSummary {
    calls: BTreeMap<String, u64>,
    period: Option<(String, String)>,
    denied: BTreeMap<Cause, u64>,
    asked: BTreeMap<Cause, Questions>,
    flagged: BTreeMap<Cause, u64>,
    /// By their ids. A question and its answer may stand in different files, in any order.
    questions: HashMap<String, (Option<Cause>, Option<bool>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Cause {
    server: Option<String>,
    tool: String,
    /// A reason's code, or a rule of the screen.
    reason: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Questions {
    count: u64,
    approved: u64,
    refused: u64,
}

#[derive(Deserialize)]
struct Line {
    version: u32,
    time: Option<String>,
    server: Option<String>,
    tool: String,
    decision: String,
    reason: String,
    question: Option<String>,
    #[serde(default)]
    findings: Vec<Tally>,
}

#[derive(Deserialize)]
struct Tally {
    rule: String,
    warns: bool,
}

impl AuditSummary {
    /// Counts one line of a log. A blank one counts for nothing.
    ///
    /// # Errors
    ///
    /// With the cause, if it is no record of version 1.
    pub fn add(&mut self, line: &str) -> Result<(), String> {
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if line.is_empty() {
            return Ok(());
        }
        let fault = |error: serde_json::Error| {
            format!("not an audit record: {}", Visible(&error.to_string()).to_string().replace("line 1 ", ""))
        };
        let line: Line = serde_json::from_str(line).map_err(fault)?;
        if line.version != FORMAT_VERSION {
            return Err(format!("a record of version {}, which this release cannot read", line.version));
        }
        let cause = |reason: &str| Cause {
            server: line.server.clone(),
            tool: line.tool.clone(),
            reason: reason.into(),
        };
        match (&*line.decision, &line.question) {
            ("approved" | "refused", Some(id)) => self.pair(id, None, Some(line.decision == "approved")),
            (decision, question) => {
                *self.calls.entry(decision.into()).or_default() += 1;
                if decision == "denied" {
                    *self.denied.entry(cause(&line.reason)).or_default() += 1;
                } else if let ("asked", Some(id)) = (decision, question) {
                    self.asked.entry(cause(&line.reason)).or_default().count += 1;
                    self.pair(id, Some(cause(&line.reason)), None);
                }
            }
        }
        line.findings
            .iter()
            .filter(|tally| tally.warns)
            .for_each(|tally| *self.flagged.entry(cause(&tally.rule)).or_default() += 1);
        if let Some(time) = line.time {
            let (first, last) = self.period.take().unwrap_or_else(|| (time.clone(), time.clone()));
            self.period = Some((first.min(time.clone()), last.max(time)));
        }
        Ok(())
    }

    /// Takes one half of a question and its answer, and counts them once both are there.
    fn pair(&mut self, id: &str, cause: Option<Cause>, is_approved: Option<bool>) {
        let (known_cause, known_answer) = self.questions.remove(id).unwrap_or_default();
        match (cause.or(known_cause), is_approved.or(known_answer)) {
            (Some(cause), Some(true)) => self.asked.entry(cause).or_default().approved += 1,
            (Some(cause), Some(false)) => self.asked.entry(cause).or_default().refused += 1,
            half => _ = self.questions.insert(id.into(), half),
        }
    }

    fn count(&self, decision: &str) -> u64 {
        self.calls.get(decision).copied().unwrap_or_default()
    }
}

/// The most frequent first.
fn ranked<T: Copy + Ord>(counts: &BTreeMap<Cause, T>) -> Vec<(&Cause, T)> {
    let mut rows = Vec::from_iter(counts.iter().map(|(cause, count)| (cause, *count)));
    rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    rows
}

impl Serialize for AuditSummary {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde_json::{Value, json};
        let row = |Cause { server, tool, reason }: &Cause, key: &str, count: u64| json!({"server": server, "tool": tool, key: reason, "count": count});
        let rows = |counts, key| {
            Value::from_iter(ranked(counts).into_iter().map(|(cause, count)| row(cause, key, count)))
        };
        let asked = ranked(&self.asked).into_iter().map(|(cause, Questions { count, approved, refused })| {
            let mut row = row(cause, "reason", count);
            (row["approved"], row["refused"]) = (approved.into(), refused.into());
            row
        });
        json!({
            "from": self.period.as_ref().map(|(first, _)| first),
            "to": self.period.as_ref().map(|(_, last)| last),
            "calls": {"allowed": self.count("allowed"), "denied": self.count("denied"), "asked": self.count("asked")},
            "denied": rows(&self.denied, "reason"),
            "asked": Value::from_iter(asked),
            "flagged": rows(&self.flagged, "rule"),
        })
        .serialize(serializer)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server =
            self.server.as_ref().map(|server| format!(" of {}", Visible(server))).unwrap_or_default();
        write!(f, "{}{server} ({})", Visible(&self.tool), Visible(&self.reason))
    }
}

impl fmt::Display for AuditSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [allowed, denied, asked] = ["allowed", "denied", "asked"].map(|decision| self.count(decision));
        writeln!(f, "Calls: {allowed} allowed, {denied} denied, {asked} asked")?;
        if let Some((first, last)) = &self.period {
            writeln!(f, "From {} to {}", Visible(first), Visible(last))?;
        }
        let plain = |counts| {
            Vec::from_iter(ranked(counts).into_iter().map(|(cause, count)| format!("{count:>6}  {cause}")))
        };
        let questions =
            ranked(&self.asked).into_iter().map(|(cause, Questions { count, approved, refused })| {
                let unanswered = count.saturating_sub(approved + refused);
                format!(
                    "{count:>6}  {cause}: {approved} approved, {refused} refused, {unanswered} unanswered"
                )
            });
        let sections = [
            ("Denied", plain(&self.denied)),
            ("Asked", questions.collect()),
            ("Results that the screen warned about", plain(&self.flagged)),
        ];
        sections
            .iter()
            .filter(|(_, rows)| !rows.is_empty())
            .try_for_each(|(title, rows)| writeln!(f, "\n{title}:\n{}", rows.join("\n")))
    }
}
