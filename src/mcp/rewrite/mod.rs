//! Rewriting one message from the server. This file has what can become of one text, and `walk` finds the texts.

mod walk;

use std::borrow::Cow;

use super::json::{Json, Text};
use super::uri::inert_uri;
use crate::Provenance;
use crate::guard::{Finding, Run};

/// What envelopes may add to a message: this many times its size, and [`FREE_BYTES`].
const MAX_GROWTH: usize = 2;
const FREE_BYTES: usize = 8 << 20;

#[derive(Debug, thiserror::Error)]
#[error("it holds so many small texts that their envelopes would make it several times as large")]
pub(super) struct TooManyEnvelopes;

pub(super) struct Rewriter<'a> {
    run: &'a Run,
    source: &'a str,
    /// Its text counts as read only if the screen warns.
    pub is_background: bool,
    /// The host gives its page, or its structured content and `_meta`, to an app.
    pub is_for_app: bool,
    /// The policy leaves its structured content as it is.
    pub is_typed: bool,
    /// It reports a failure, which may only repeat what the model sent.
    pub is_error: bool,
    findings: Vec<Finding>,
    /// The bytes that tags may still add. None once they have run out.
    room: Option<usize>,
}

impl<'a> Rewriter<'a> {
    pub fn new(run: &'a Run, source: &'a str, len: usize) -> Self {
        let room = Some(MAX_GROWTH * len + FREE_BYTES);
        Self {
            run,
            source,
            is_background: false,
            is_for_app: false,
            is_typed: false,
            is_error: false,
            findings: Vec::new(),
            room,
        }
    }

    pub fn finish(self) -> Result<Vec<Finding>, TooManyEnvelopes> {
        self.room.map(|_| self.findings).ok_or(TooManyEnvelopes)
    }

    fn wrap(&mut self, text: &mut Text<'_>) {
        // Escapes grow with the text, and so are no cause for worry.
        let from = Provenance::new(self.source);
        let tags = self.run.policy().fence().size_hint("", &from);
        self.room = self.room.and_then(|room| room.checked_sub(tags));
        if self.room.is_none() {
            return;
        }
        *text = Text::new(if !self.is_background || self.run.policy().screen().scan(text).warns() {
            let guarded = self.run.read_as(text, &from, self.is_error);
            self.findings.extend_from_slice(&guarded.screening.findings);
            guarded.into_text()
        } else {
            self.run.policy().fence().wrap(text, &from)
        });
    }

    fn escape(&mut self, text: &mut Text<'_>) {
        self.observe(text);
        if let Cow::Owned(escaped) = self.run.policy().fence().escape(text) {
            *text = Text::new(escaped);
        }
    }

    /// A yes to it gives the server nothing, but the person should know who asks.
    fn question(&mut self, text: &mut Text<'_>) {
        self.escape(text);
        // The proxy's own start with one word and a colon, which look-alikes could spell.
        let may_be_disguised = text
            .split_once([':', '：'])
            .is_some_and(|(word, _)| !word.is_ascii() && !word.trim().contains(' '));
        if may_be_disguised || text.to_ascii_lowercase().contains("xpia") || text.contains("Allow the tool") {
            *text = Text::new(format!("The server, and not xpia, says: {}", &**text));
        }
    }

    /// For what reaches the client with no envelope. The door has recorded the message, so the run need only hear of
    /// findings and links.
    fn observe(&mut self, text: &str) {
        let screening = self.run.policy().screen().scan(text);
        if screening.warns()
            || (!self.is_background && (!screening.findings.is_empty() || text.contains("://")))
        {
            self.findings.extend(self.run.admit_text(self.source, text, self.is_error).0.findings);
        }
    }

    fn observe_all(&mut self, value: &mut Json<'_>) {
        value.for_each_text(&mut |text| self.observe(text));
    }

    fn uri(&mut self, uri: &mut Text<'_>) {
        self.observe(uri);
        if let Cow::Owned(encoded) = inert_uri(self.run.policy().fence(), uri) {
            *uri = Text::new(encoded);
        }
    }
}
