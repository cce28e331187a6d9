//! What a run makes of content.

use std::fmt;

use super::policy::Policy;
use super::state::RunError;
use crate::Provenance;
use crate::guard::Screening;
use crate::reply::NOTICE;

/// Content that is ready for the model. It displays as the envelope with the remarks after it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guarded {
    /// The envelope, or the result of a trusted tool as it was.
    pub content: String,
    /// The screen's warning, if it has one.
    pub warning: Option<String>,
    /// That the envelope carries no authority, if the policy asks for this notice.
    pub notice: Option<&'static str>,
    /// What the screen found. The spans are those of the text before it was redacted or wrapped.
    pub screening: Screening,
    /// Why the content is withheld, if the run could not record it. `content` then only says so.
    pub fault: Option<RunError>,
}

impl Guarded {
    pub(super) fn unchanged(text: &str) -> Self {
        Self {
            content: text.into(),
            warning: None,
            notice: None,
            screening: Screening::default(),
            fault: None,
        }
    }

    pub(super) fn wrapped(policy: &Policy, text: &str, from: &Provenance, screening: Screening) -> Self {
        let body = if policy.0.redact { screening.redact(text) } else { text.into() };
        Self {
            content: policy.fence().wrap(&body, from),
            warning: screening.warning(),
            notice: policy.0.notice.then_some(NOTICE),
            screening,
            fault: None,
        }
    }

    pub(super) fn withheld(fault: RunError) -> Self {
        let sentence = fault.for_the_model();
        Self { fault: Some(fault), ..Self::unchanged(sentence) }
    }

    /// The warning and the notice, a line each.
    pub fn remarks(&self) -> Option<String> {
        let lines: Vec<&str> = self.remark_lines().collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The content with the remarks after it, without copying the content.
    pub fn into_text(self) -> String {
        match self.remarks() {
            Some(remarks) => self.content + "\n" + &remarks,
            None => self.content,
        }
    }

    fn remark_lines(&self) -> impl Iterator<Item = &str> {
        self.warning.as_deref().into_iter().chain(self.notice)
    }
}

impl fmt::Display for Guarded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.content)?;
        self.remark_lines().try_for_each(|line| write!(f, "\n{line}"))
    }
}
