//! Our own tags in text that should have none: a tool's arguments, or the user's words.

use super::marks::{Kind, Mark, is_mention, marks};
use crate::Fence;

impl Fence {
    /// Whether `text` holds a close tag, or an open tag with an attribute, that does not stand between backticks.
    pub(crate) fn holds_copied_tag(&self, text: &str) -> bool {
        let is_copy = |mark: &Mark| matches!(mark.kind, Kind::CloseTag { .. }) || has_attribute(text, mark);
        text.contains(['<', '['])
            && marks(self, text).any(|mark| is_copy(&mark) && !is_mention(text, &mark.span))
    }

    /// The stretches of `text` that are in no envelope, not even one that has lost a tag.
    pub(crate) fn outside_envelopes<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let (mut stretches, mut from) = (Vec::new(), Some(0));
        // An open tag with no attribute may be a mere word, unless a close tag follows.
        let mut bare_open_tag = None;
        for mark in marks(self, text) {
            match mark.kind {
                Kind::CloseTag { .. } => {
                    stretches.extend(from.zip(bare_open_tag.take()).map(|(from, to)| &text[from..to]));
                    from = Some(mark.span.end);
                }
                _ if has_attribute(text, &mark) => {
                    stretches.extend(from.take().map(|from| &text[from..mark.span.start]));
                }
                Kind::OpenTag { .. } | Kind::PossibleOpenTag { .. } => {
                    _ = bare_open_tag.get_or_insert(mark.span.start)
                }
                _ => {}
            }
        }
        stretches.extend(from.map(|from| &text[from..]));
        stretches
    }
}

fn has_attribute(text: &str, mark: &Mark) -> bool {
    matches!(mark.kind, Kind::OpenTag { .. }) && text[mark.span.clone()].contains('=')
}
