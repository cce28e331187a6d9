//! Whether a place in a reply looks like code to its reader.
//!
//! This only decides whether a tag of ours is a mention, so a wrong guess is harmless. Unlike `blocks`, it needs no
//! look-ahead and is never lost.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Code {
    None,
    Block,
    /// After backticks that may never be closed.
    Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CodeGuess {
    fence: Option<Run>,
    /// The last backticks or tildes, while more of them may come.
    run: Option<Run>,
    in_paragraph: bool,
    in_list: bool,
    line: Line,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    sign: u8,
    len: usize,
    starts_line: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Line {
    indent: usize,
    has_marker: bool,
    has_content: bool,
    opens_fence: bool,
    span: Option<usize>,
}

impl CodeGuess {
    /// Before a line that starts with a letter, only the lines that could be fences matter.
    pub fn feed(&mut self, text: &str) {
        let mut rest = text.as_bytes();
        let starts_afresh = |&at: &usize| rest.get(at + 1).is_some_and(u8::is_ascii_alphabetic);
        if let Some(last) = memchr::memrchr_iter(b'\n', rest).find(starts_afresh) {
            let (lines, mut done) = (&rest[..=last], 0);
            let signs = memchr::memchr2_iter(b'`', b'~', lines);
            for at in [0].into_iter().chain(signs.filter(|&at| lines[at..].starts_with(&[lines[at]; 3]))) {
                if at >= done {
                    let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1);
                    done = at + memchr::memchr(b'\n', &lines[at..]).unwrap_or_default() + 1;
                    self.take_all(&lines[start..done]);
                }
            }
            rest = &rest[last + 1..];
        }
        self.take_all(rest);
    }

    fn take_all(&mut self, mut rest: &[u8]) {
        while let [byte, after @ ..] = rest {
            self.take(*byte);
            rest = after;
            if self.line.has_content && self.run.is_none() {
                rest = &rest[memchr::memchr2(b'\n', b'`', rest).unwrap_or(rest.len())..];
            }
        }
    }

    /// What the next character would stand in.
    pub fn code(mut self) -> Code {
        self.end_run();
        match self.line.span {
            _ if self.fence.is_some() || self.is_indented() => Code::Block,
            Some(_) => Code::Span,
            None => Code::None,
        }
    }

    fn is_indented(&self) -> bool {
        self.line.indent >= 4 && !self.in_paragraph && !self.in_list
    }

    fn take(&mut self, byte: u8) {
        if let Some(run) = self.run.as_mut().filter(|run| run.sign == byte) {
            run.len += 1;
            return;
        }
        self.end_run();
        let starts_line = !self.line.has_content;
        match byte {
            b'\n' => {
                self.in_paragraph = self.line.has_content && !self.is_indented();
                self.in_list =
                    self.line.has_marker || (self.in_list && (starts_line || self.line.indent > 0));
                self.line = Line::default();
            }
            b'`' | b'~' if starts_line || byte == b'`' => {
                (self.run, self.line.has_content) = (Some(Run { sign: byte, len: 1, starts_line }), true);
            }
            b' ' | b'\t' if starts_line && !self.line.has_marker => {
                self.line.indent += if byte == b' ' { 1 } else { 4 }
            }
            b'-' | b'*' | b'+' | b'0'..=b'9' | b'.' | b')' if starts_line => {
                self.line.has_marker |= !self.is_indented();
            }
            b' ' | b'\t' | b'\r' | b'>' => {}
            _ => self.line.has_content = true,
        }
    }

    fn end_run(&mut self) {
        let Some(run) = self.run.take() else { return };
        match self.fence {
            Some(fence) if run.sign == fence.sign && run.len >= fence.len => {
                self.fence.take_if(|_| run.starts_line || self.line.opens_fence);
            }
            Some(_) => {}
            None if run.starts_line && run.len >= 3 => {
                (self.fence, self.line.opens_fence) = (Some(run), true)
            }
            None if run.sign != b'`' => {}
            None if self.line.span == Some(run.len) => self.line.span = None,
            None => _ = self.line.span.get_or_insert(run.len),
        }
    }
}
