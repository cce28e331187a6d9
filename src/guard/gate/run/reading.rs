//! The door: all that reaches the model is recorded here before it is passed on.

use serde_json::Value;

use super::super::call::Call;
use super::super::guarded::Guarded;
use super::super::history::{SourcedFinding, shortened};
use super::super::state::{Fact, RunError, voucher};
use super::super::vouch::address::canonical;
use super::super::vouch::results::{fields_of, full_urls, scalars};
use super::shared::{Run, subject};
use crate::guard::audit::{self, Fingerprint, Outcome};
use crate::guard::{Finding, Screening, parse_strict_json};
use crate::{Form, Provenance};

/// The source of a tool's results in an envelope.
pub(crate) fn tool_source(tool: &str) -> String {
    ["tool:", audit::shortened(tool)].concat()
}

/// Text that is not strict JSON counts as one string.
fn as_json(text: &str) -> Value {
    parse_strict_json(text).unwrap_or_else(|_| text.into())
}

/// The URLs that `text` spells out in full. A reply may link to them, and a rule with `seen_links` takes them.
fn seen_links(text: &str) -> Option<Fact> {
    // JSON may write any of `://` as an escape.
    let values = (text.contains(":/") || text.contains('\\')).then(|| full_urls(&as_json(text)))?;
    (!values.is_empty()).then(|| Fact::Vouched { by: voucher::SEEN_LINKS.into(), values })
}

impl Run {
    /// Records what the user wrote. A value that stands there as whole tokens is vouched for.
    ///
    /// Envelopes in it vouch for nothing, and count as read. Pass no other text that the user did not write.
    ///
    /// # Errors
    ///
    /// If the session file cannot be written.
    pub fn user_said(&self, text: &str) -> Result<(), RunError> {
        let stretches = self.policy().fence().outside_envelopes(text);
        let taint = (stretches != [text]).then_some(Fact::ReadUntrusted);
        let said = stretches
            .into_iter()
            .filter(|text| !text.trim().is_empty())
            .map(|text| Fact::UserSaid(text.into()));
        self.lock().state.add(taint.into_iter().chain(said))
    }

    /// Vouches for a value as any tool's destination, such as the address of the customer at hand.
    ///
    /// # Errors
    ///
    /// If the session file cannot be written.
    pub fn vouch(&self, value: impl ToString) -> Result<(), RunError> {
        let values = vec![canonical(&value.to_string()).into()];
        self.lock().state.add([Fact::Vouched { by: voucher::APPLICATION.into(), values }])
    }

    /// Records a tool's result, and screens and wraps it with `tool:` and the tool's name as the source.
    /// The result of a trusted tool passes as it is. The policy's `from` rules read it as JSON.
    pub fn after_tool<'a>(&self, call: impl Into<Call<'a>>, result: &str) -> Guarded {
        self.pass_result(call.into(), result, Outcome::Result)
    }

    /// The same for a tool's error message, which vouches for nothing.
    pub fn after_error<'a>(&self, call: impl Into<Call<'a>>, message: &str) -> Guarded {
        self.pass_result(call.into(), message, Outcome::ToolError)
    }

    /// Takes in a result again that the model was shown before, for a front that keeps messages and not runs.
    ///
    /// It counts as read. If it is what [`after_tool`](Self::after_tool) made of a result of this tool, its fields
    /// and links vouch again.
    ///
    /// # Errors
    ///
    /// If the session file cannot be written.
    pub fn recall(&self, tool: &str, shown: &str) -> Result<(), RunError> {
        if self.policy().trusts(tool) {
            return self.learn_from(tool, [|| shown]);
        }
        let (fence, source) = (self.policy().fence(), tool_source(tool));
        let envelope = shown.split_inclusive(&fence.edges(Form::Angle).close_tag).next().unwrap_or_default();
        let result = fence.unwrap(envelope).ok().filter(|content| content.source.as_deref() == Some(&source));
        let links = result.as_ref().and_then(|result| seen_links(&result.body));
        self.lock().state.add([Fact::ReadUntrusted].into_iter().chain(links))?;
        self.learn_from(tool, result.map(|result| || result.body))
    }

    /// Screens and wraps untrusted text that is not a tool's result, such as the mail that starts the run.
    pub fn read(&self, text: &str, from: &Provenance<'_>) -> Guarded {
        self.wrap(text, from, true)
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn read_as(&self, text: &str, from: &Provenance<'_>, is_error: bool) -> Guarded {
        self.wrap(text, from, self.proxy_keeps_links(is_error))
    }

    fn wrap(&self, text: &str, from: &Provenance<'_>, keeps_links: bool) -> Guarded {
        match self.take_in(from.source.as_deref().unwrap_or_default(), text, keeps_links) {
            (screening, Ok(())) => Guarded::wrapped(self.policy(), text, from, screening),
            (_, Err(fault)) => Guarded::withheld(fault),
        }
    }

    /// Screens untrusted content that reaches the model unwrapped, and counts it as read.
    /// For content without text, such as an image, pass `""`.
    ///
    /// In a session, pass the content on only if [`sync`](Self::sync) then succeeds.
    pub fn observe(&self, source: &str, text: &str) -> Screening {
        self.take_in(source, text, true).0
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn record_untrusted(&self) -> Result<(), RunError> {
        self.lock().state.add([Fact::ReadUntrusted])
    }

    /// Fails if a session file has yet to learn of what was read.
    #[cfg(feature = "mcp")]
    pub(crate) fn check_recorded(&self) -> Result<(), RunError> {
        self.lock().state.pay_debt()
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn has_audit_log(&self) -> bool {
        self.lock().audit.is_some()
    }

    /// A proxy sees no replies and runs for long, so it keeps links only for a rule that takes them.
    #[cfg(feature = "mcp")]
    fn proxy_keeps_links(&self, is_error: bool) -> bool {
        !is_error && self.policy().takes_seen_links()
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn admit_text(
        &self,
        source: &str,
        text: &str,
        is_error: bool,
    ) -> (Screening, Result<(), RunError>) {
        self.take_in(source, text, self.proxy_keeps_links(is_error))
    }

    fn take_in(&self, source: &str, text: &str, keeps_links: bool) -> (Screening, Result<(), RunError>) {
        let links = if keeps_links { seen_links(text) } else { None };
        let recorded = self.lock().state.add([Fact::ReadUntrusted].into_iter().chain(links));
        let screening = self.policy().screen().scan(text);
        self.note_findings(source, &screening.findings);
        (screening, recorded)
    }

    fn note_findings(&self, source: &str, findings: &[Finding]) {
        if !findings.is_empty() {
            let sourced =
                |finding: &Finding| SourcedFinding { source: shortened(source), finding: finding.clone() };
            self.lock().findings.record(findings, sourced);
        }
    }

    fn pass_result(&self, call: Call, text: &str, outcome: Outcome) -> Guarded {
        let mut guarded = match self.policy().trusts(call.tool) {
            true => Guarded::unchanged(text),
            // The links in an error do not vouch: it often repeats the one that the model made up.
            false => self.wrap(text, &Provenance::new(tool_source(call.tool)), outcome == Outcome::Result),
        };
        let vouched = if outcome == Outcome::Result { self.learn_from(call.tool, [|| text]) } else { Ok(()) };
        let logged =
            self.end_call(call, outcome, || Some(Fingerprint::of(text)), &guarded.screening.findings);
        if let Err(fault) = vouched.and(logged) {
            guarded = Guarded::withheld(fault);
        }
        guarded
    }

    /// Records what vouches in the parts of a tool's result. Untrusted text gives its links when it is read.
    pub(crate) fn learn_from<Part: AsRef<str>>(
        &self,
        tool: &str,
        parts: impl IntoIterator<Item = impl FnOnce() -> Part>,
    ) -> Result<(), RunError> {
        let (policy, mut facts) = (self.policy(), Vec::new());
        let (fields, gives_links) = (fields_of(&policy.0.vouch_rules, tool), policy.trusts(tool));
        if fields.is_empty() && !gives_links {
            return Ok(());
        }
        for part in parts.into_iter().map(|make| make()) {
            let result = if fields.is_empty() { Value::Null } else { as_json(part.as_ref()) };
            facts.extend(fields.iter().map(|field| Fact::Vouched {
                by: field.name.clone(),
                values: scalars(field.path.query(&result).all()),
            }));
            facts.extend(gives_links.then(|| seen_links(part.as_ref())).flatten());
        }
        self.lock().state.add(facts)
    }

    /// Writes the audit line of an allowed call.
    pub(crate) fn end_call(
        &self,
        call: Call,
        outcome: Outcome,
        result: impl FnOnce() -> Option<Fingerprint>,
        findings: &[Finding],
    ) -> Result<(), RunError> {
        let Some(mut line) = self.lock().audit.as_mut().and_then(|audit| audit.end(subject(call))) else {
            return Ok(());
        };
        (line.outcome, line.result) = (Some(outcome), result());
        line.count(findings);
        self.lock().write(Some(line))
    }
}
