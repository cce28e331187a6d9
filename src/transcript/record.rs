//! One record of a log, and the texts in it.

use std::borrow::Cow;

use super::inspection::Inspection;
use super::messages::{result_parts, texts};
use super::outline::Outline;
use super::own_words::is_own_sentence;
use super::report::ProblemKind;
use super::source::Source;
use crate::Fence;
use crate::grammar::Position;
use crate::json::{Node, Tree, decoded};

/// A stretch of a [`Log`](super::Log): plain text, then a JSON value. Either may be missing.
#[derive(Debug)]
pub struct Record {
    pub(super) fence: Fence,
    pub(super) text: String,
    pub(super) start: Position,
    /// Where the plain text ends.
    pub(super) json_from: usize,
    pub(super) tree: Tree,
    /// The JSON value is cut or invalid, so `tree` has only its start.
    pub(super) is_broken: bool,
}

/// A text of a log that is inspected by itself: a decoded JSON string, or what is not JSON.
#[derive(Debug)]
pub struct Passage<'r> {
    fence: &'r Fence,
    text: Cow<'r, str>,
    source: Source<'r>,
    node: Option<Node<'r>>,
    /// What is wrong with it as a whole.
    fault: Option<ProblemKind>,
}

impl Record {
    /// As it stands in the log. The records' texts add up to the log.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it starts in the log.
    #[must_use]
    pub fn position(&self) -> Position {
        self.start
    }

    /// Its texts in order. The keys of JSON objects are among them.
    pub fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        let (plain, json) = self.text.split_at(self.json_from);
        let mut cursor = Source::plain(&self.text, self.start).cursor();
        let as_written = |text, start, fault| Passage {
            fence: &self.fence,
            text: Cow::Borrowed(text),
            source: Source::plain(text, start),
            node: None,
            fault,
        };
        let broken =
            as_written(json.trim_end(), cursor.advance(plain.len()), Some(ProblemKind::UnreadableRecord));
        let lead = [
            (!plain.is_empty()).then(|| as_written(plain, self.start, None)),
            self.is_broken.then_some(broken),
        ];

        let mut unwrapped =
            result_parts(self.tree.nodes(json)).into_iter().filter_map(|part| self.raw_text(part)).peekable();
        let strings = self.tree.nodes(json).flat_map(move |node| {
            let fault = unwrapped.next_if(|raw| raw.id == node.id).map(|_| ProblemKind::UnwrappedToolResult);
            let spans =
                [node.key_span().map(|span| (span, None)), node.string_span().map(|span| (span, fault))];
            spans.into_iter().flatten().map(move |(span, fault)| (node, span, fault))
        });
        lead.into_iter().flatten().chain(strings.map(move |(node, span, fault)| {
            let (start, written) = (cursor.advance(plain.len() + span.start), &json[span]);
            let source = Source::json_string(written, start);
            Passage { fence: &self.fence, text: decoded(written), source, node: Some(node), fault }
        }))
    }

    /// The longest text in a part of a tool's result, if the part has no envelope.
    fn raw_text<'t>(&self, part: Node<'t>) -> Option<Node<'t>> {
        let (mut longest, mut longest_len) = (None, 0);
        for node in texts(part) {
            let text = node.string()?;
            if Outline::new(&self.fence, &text).envelopes().next().is_some() {
                return None;
            }
            if text.trim().len() > longest_len && !is_own_sentence(&text) {
                (longest, longest_len) = (Some(node), text.trim().len());
            }
        }
        longest
    }
}

impl Passage<'_> {
    /// With JSON's escapes decoded.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it stands in its JSON value, as a JSONPath such as `$.messages[2].content`.
    ///
    /// Its keys are outside text: show it through [`Visible`](crate::Visible).
    #[must_use]
    pub fn path(&self) -> Option<String> {
        self.node.map(Node::path)
    }

    /// Its envelopes and problems. Their positions and spans are those of the log.
    #[must_use]
    pub fn inspection(&self) -> Inspection<'_, '_> {
        Inspection::new(self.fence, &self.text, self.source, self.fault)
    }
}
