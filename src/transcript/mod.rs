//! Reading a prompt, log or reply that holds any number of envelopes.

mod inspection;
mod log;
mod marks;
mod messages;
mod outline;
pub(crate) mod own_words;
mod record;
mod report;
mod source;
#[cfg(feature = "guard")]
mod tags;

use std::borrow::Cow;

pub use inspection::Inspection;
pub use log::{Log, MAX_RECORD_BYTES};
use outline::Outline;
pub use record::{Passage, Record};
pub use report::{FoundEnvelope, FoundEscape, Problem, ProblemKind, Transcript};

use crate::Fence;
use crate::scan::Rewrite;

impl Fence {
    /// Lists the envelopes in `text`, of both forms and all of this fence's names, and what is wrong around them.
    ///
    /// It reads the text as a model would. For a log in JSON, use [`inspect_log`](Self::inspect_log).
    ///
    /// Hostile text can hold a finding every few bytes. [`inspection`](Self::inspection) gives them one at a time.
    #[must_use]
    pub fn inspect<'a>(&self, text: &'a str) -> Transcript<'a> {
        self.inspection(text).transcript()
    }

    /// Replaces each whole envelope in `text` by its body. A mere mention of a tag stays, and no other text is lost.
    #[must_use]
    pub fn strip<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut rewrite = Rewrite::new(text);
        for pair in Outline::new(self, text).envelopes() {
            rewrite.replace(pair.open.start..pair.close.end).push_str(&pair.body(text));
        }
        rewrite.finish().map_or(Cow::Borrowed(text), Cow::Owned)
    }
}
