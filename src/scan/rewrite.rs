use std::ops::Range;

/// Replaces parts of a text from left to right, and copies nothing until the first.
pub(crate) struct Rewrite<'a> {
    text: &'a str,
    out: String,
    done: usize,
}

impl<'a> Rewrite<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, out: String::new(), done: 0 }
    }

    /// The end of the last part replaced.
    pub fn done(&self) -> usize {
        self.done
    }

    /// Drops `span`, which is not empty, and returns the output for whatever takes its place.
    #[inline]
    pub fn replace(&mut self, span: Range<usize>) -> &mut String {
        if self.done == 0 {
            self.out.reserve(self.text.len() + self.text.len() / 4);
        }
        self.out.push_str(&self.text[self.done..span.start]);
        self.done = span.end;
        &mut self.out
    }

    /// The new text, if anything was replaced.
    pub fn finish(self) -> Option<String> {
        (self.done > 0).then(|| self.out + &self.text[self.done..])
    }
}

/// The character that starts at `offset`, which is inside `text`.
#[inline]
pub(crate) fn char_at(text: &str, offset: usize) -> char {
    text[offset..].chars().next().unwrap_or_default()
}
