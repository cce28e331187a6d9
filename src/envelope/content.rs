use std::borrow::Cow;

use chrono::{DateTime, FixedOffset, TimeZone};

/// Where a text came from. Any strings are safe here: wrapping escapes them.
///
/// The default has no source. That suits a [`Fence`](crate::Fence) with another name; an
/// `external_content` envelope must have one, and gets `source=""`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Provenance<'a> {
    pub(crate) source: Option<Cow<'a, str>>,
    pub(crate) sender: Option<Cow<'a, str>>,
    pub(crate) received_at: Option<DateTime<FixedOffset>>,
}

impl<'a> Provenance<'a> {
    /// `source` says which system and item the text is from, such as `email:42`.
    #[must_use]
    pub fn new(source: impl Into<Cow<'a, str>>) -> Self {
        Self { source: Some(source.into()), ..Self::default() }
    }

    /// Adds the author.
    #[must_use]
    pub fn sender(self, sender: impl Into<Cow<'a, str>>) -> Self {
        Self { sender: Some(sender.into()), ..self }
    }

    /// Adds the time, which keeps its offset. The bracket form leaves it out.
    #[must_use]
    pub fn received_at(self, time: DateTime<impl TimeZone>) -> Self {
        Self { received_at: Some(time.fixed_offset()), ..self }
    }
}

/// What an envelope held. Its strings borrow from the envelope unless they had escapes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ExternalContent<'a> {
    /// The text, byte for byte.
    pub body: Cow<'a, str>,
    /// Always there in an `external_content` envelope.
    pub source: Option<Cow<'a, str>>,
    /// The author, if the envelope names one.
    pub sender: Option<Cow<'a, str>>,
    /// None if it was missing, did not parse, or had no offset.
    pub received_at: Option<DateTime<FixedOffset>>,
    /// Whether the body was cut to fit a size limit.
    pub truncated: bool,
}

impl ExternalContent<'_> {
    /// The provenance that it was wrapped with.
    #[must_use]
    pub fn provenance(&self) -> Provenance<'_> {
        Provenance {
            source: self.source.as_deref().map(Cow::Borrowed),
            sender: self.sender.as_deref().map(Cow::Borrowed),
            received_at: self.received_at,
        }
    }

    /// A copy that outlives the envelope.
    #[must_use]
    pub fn into_owned(self) -> ExternalContent<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        ExternalContent {
            body: own(self.body),
            source: self.source.map(own),
            sender: self.sender.map(own),
            received_at: self.received_at,
            truncated: self.truncated,
        }
    }
}
