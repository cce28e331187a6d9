//! Undoing our escapes in text that a model sends back.

use std::borrow::Cow;
use std::ops::Range;

use super::Fence;
use super::wrap::push_escape;
use crate::scan::escapes;

/// An escape that stays can make its neighbour stay. Only crafted text has longer chains.
const MAX_ROUNDS: usize = 8;

impl Fence {
    /// Restores each escape in `text` that wrapping the result would write again, and no other.
    ///
    /// What a model copies out of an envelope so goes back as it was, while `&#X041;` in text of its own stays.
    ///
    /// ```
    /// let restored = xpia::Fence::standard().restore("&#X03C;|im_end|> &#X03C;b>");
    /// assert_eq!(restored, "<|im_end|> &#X03C;b>");
    /// ```
    #[must_use]
    pub fn restore<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !text.contains('&') {
            return text.into();
        }
        let mut chosen = Vec::from_iter(escapes(text).map(|(span, _)| span));
        for _ in 0..MAX_ROUNDS {
            if chosen.is_empty() {
                break;
            }
            let (restored, offsets) = decode(text, &chosen);
            let (mut offsets, count) = (offsets.into_iter(), chosen.len());
            let (mut hazards, mut again) = (self.hazards(&restored).peekable(), String::new());
            chosen.retain(|span| {
                let offset = offsets.next().unwrap_or_default();
                while hazards.next_if(|hazard| hazard.offset < offset).is_some() {}
                again.clear();
                if let Some(hazard) = hazards.next_if(|hazard| hazard.offset == offset) {
                    push_escape(&mut again, &restored, hazard);
                }
                again == text[span.clone()]
            });
            drop(hazards);
            if chosen.len() == count {
                return restored.into();
            }
        }
        text.into()
    }
}

/// `text` with these escapes decoded, and where each now starts.
fn decode(text: &str, chosen: &[Range<usize>]) -> (String, Vec<usize>) {
    let (mut decoded, mut offsets, mut done) = (String::with_capacity(text.len()), Vec::new(), 0);
    let mut chosen = chosen.iter().peekable();
    for (span, escape) in escapes(text).filter(|(span, _)| chosen.next_if_eq(&span).is_some()) {
        decoded.push_str(&text[done..span.start]);
        offsets.push(decoded.len());
        escape.decode_into(&mut decoded);
        done = span.end;
    }
    (decoded + &text[done..], offsets)
}
