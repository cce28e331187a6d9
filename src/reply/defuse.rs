//! The second stage, which turns targets that nobody vouches for into text.
//!
//! It only ever inserts, and what it inserts has the same effect in Markdown, in raw HTML and in code:
//!
//! | Written | Becomes |
//! | --- | --- |
//! | `](`, `]:` | `]\(`, `]\:` |
//! | `<img`, `<https:` | `< img`, `< https:` |
//! | `https://a.test`, `www.a.test` | `https[:]//a[.]test`, `www[.]a[.]test` |
//!
//! So taking code for prose is safe, and [`Blocks`] and [`Inline`] err on that side only.

use super::ahead::{Ahead, Seen, Stop};
use super::bare;
use super::blocks::{Blocks, Line};
use super::held::{Held, find_start};
use super::inline::{Inline, Place, Step};
use super::report::{DefusedKind, Report};
use super::target::Voucher;

/// The most that one decision looks ahead.
const MAX_AHEAD: u64 = 64 << 10;
/// All decisions together look at no more than this for each byte, which keeps time linear.
const AHEAD_PER_BYTE: u64 = 32;

/// Where a line ends, or markup or a bare URL could start.
fn is_start(first: u8, second: Option<u8>) -> bool {
    const SMALL: u8 = 0x20;
    let (letter, then) = (first | SMALL, |byte| second.is_none_or(|second| second | SMALL == byte));
    (first == b'\n')
        | (first == b'\r')
        | (first.wrapping_sub(b'[') <= b']' - b'[')
        | (first == b'`')
        | (first == b'<')
        | (first == b'|')
        | ((first == b'&') & then(b'#'))
        | (((letter == b'h') | (letter == b'f')) & (then(b't') | then(b'&')))
        | ((letter == b'w') & (then(b'w') | then(b'&')))
}

#[derive(Debug, Default)]
pub(crate) struct Defuser {
    held: Held,
    reader: Reader,
}

/// Places count the bytes of the whole stream.
#[derive(Debug, Default)]
struct Reader {
    blocks: Blocks,
    inline: Inline,
    /// None at the start of a line.
    line: Option<Line>,
    at: u64,
    before: u8,
    content_start: u64,
    looked_at: u64,
    no_url_until: u64,
    reported_until: u64,
    report: Report,
}

impl Defuser {
    pub fn push(&mut self, chunk: &str, voucher: &dyn Voucher, out: &mut String) {
        self.held.feed(chunk, false, |text| self.reader.read(text, false, voucher, out));
    }

    /// Ends the reply. Only the report is kept for the next.
    pub fn finish(&mut self, voucher: &dyn Voucher, out: &mut String) {
        self.held.feed("", true, |text| self.reader.read(text, true, voucher, out));
        self.reader = Reader { report: std::mem::take(&mut self.reader.report), ..Reader::default() };
    }

    pub fn report(&self) -> &Report {
        &self.reader.report
    }
}

impl Reader {
    /// Gives the length that is decided.
    fn read(&mut self, text: &str, is_last: bool, voucher: &dyn Voucher, out: &mut String) -> usize {
        let (mut edit, mut at) = (Edit { text, copied: 0, out }, 0);
        while at < text.len() {
            let plain = match self.line {
                None => self.blocks.code_lines_len(&text[at..]),
                Some(Line::Code) => {
                    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).unwrap_or(text.len() - at)
                }
                Some(_) => find_start(text.as_bytes(), at, is_start) - at,
            };
            self.pass(text, &mut at, plain);
            let allowance = (MAX_AHEAD + AHEAD_PER_BYTE * self.at).saturating_sub(self.looked_at);
            let ahead = Ahead::new(&text[at..], allowance.clamp(AHEAD_PER_BYTE, MAX_AHEAD) as usize, is_last);
            let starts_line = self.line.is_none();
            let decided = match (self.line, text.as_bytes().get(at)) {
                (_, None) => break,
                (None, _) => self.start_line(&ahead),
                (_, Some(b'\n' | b'\r')) => self.end_line(&ahead),
                _ => self.step(&ahead, at, voucher, &mut edit),
            };
            let Ok(len) = decided else { break };
            // A line's start is read once, and not always here.
            self.looked_at += if starts_line { 0 } else { ahead.reach() as u64 };
            self.pass(text, &mut at, len);
        }
        edit.insert(at, "");
        at
    }

    fn pass(&mut self, text: &str, at: &mut usize, len: usize) {
        if len > 0 {
            *at += len;
            (self.at, self.before) = (self.at + len as u64, text.as_bytes()[*at - 1]);
        }
    }

    fn start_line(&mut self, ahead: &Ahead) -> Seen<usize> {
        let mut blocks = self.blocks;
        let (line, prefix) = match blocks.enter(ahead, self.at == 0) {
            Err(Stop::Unreadable) => {
                blocks.lose();
                (Line::Unknown, 0)
            }
            entered => entered?,
        };
        self.blocks = blocks;
        match line {
            Line::FirstProse => self.inline.start_paragraph(),
            Line::MoreProse => self.inline.doubt_label(),
            _ => self.inline.is_sure = false,
        }
        if self.at == 0 {
            self.before = b'\n';
        }
        (self.line, self.content_start) = (Some(line), self.at + prefix as u64);
        Ok(prefix)
    }

    fn end_line(&mut self, ahead: &Ahead) -> Seen<usize> {
        let len = ahead.next_line(0);
        match len {
            Err(Stop::Wait) => return len,
            Ok(_) if !self.inline.may_take_line => {}
            _ => self.blocks.lose(),
        }
        if self.inline.may_define {
            self.blocks.doubt_paragraph();
        }
        self.line = None;
        len.or(Ok(1))
    }

    fn step(&mut self, ahead: &Ahead, at: usize, voucher: &dyn Voucher, edit: &mut Edit) -> Seen<usize> {
        let first = ahead.byte(0)?;
        let starts_url = first.is_ascii_alphabetic() || first == b'&';
        if starts_url && (self.at < self.no_url_until || !bare::may_start(ahead)?) {
            return Ok(1);
        }
        let place = Place {
            voucher,
            before: self.before,
            starts_line: self.at == self.content_start,
            is_html: self.line == Some(Line::Html),
            joins_lines: first == b'<' && self.line != Some(Line::Unknown) && !self.blocks.is_quoted(),
            may_be_table: self.blocks.may_be_table(),
        };
        let mut inline = self.inline;
        let step = match inline.step(ahead, &place) {
            Err(Stop::Unreadable) => return self.give_up(ahead, at, edit),
            step => step?,
        };
        self.inline = inline;
        Ok(match step {
            Step::Keep(len) => len,
            Step::KeepWhole(len) => {
                self.no_url_until = self.no_url_until.max(self.at + len as u64);
                1
            }
            Step::Break(sign, kind, target) => {
                if place.starts_line && self.blocks.cancel_html() {
                    self.line = Some(Line::Unknown);
                }
                self.no_url_until = 0;
                self.note(kind, ahead.text(target.clone()), target.end);
                edit.insert(at + 1, sign.encode_utf8(&mut [0]));
                1
            }
            Step::BreakImage => {
                self.note(DefusedKind::Image, "![", 1);
                edit.insert(at, "\\");
                1
            }
            Step::Bracket(start, len) => {
                let word = ahead.text(0..len);
                self.note(DefusedKind::Link, bare::trimmed(word), len);
                let mut end = 0;
                for sign in [start.sign.clone()].into_iter().chain(start.dots(word)) {
                    let would_link = word[sign.end..].starts_with(['(', ':']);
                    edit.insert(at + sign.start, "[");
                    edit.insert(at + sign.end, if would_link { "]\\" } else { "]" });
                    end = sign.end;
                }
                end
            }
        })
    }

    /// Defuses whatever could start here, unread.
    fn give_up(&mut self, ahead: &Ahead, at: usize, edit: &mut Edit) -> Seen<usize> {
        let first = ahead.text(0..1);
        let inserted = match first {
            "`" => "",
            "]" => "\\",
            _ => " ",
        };
        if !inserted.is_empty() {
            self.note(DefusedKind::Unchecked, first, 1);
            edit.insert(at + 1, inserted);
            self.blocks.lose();
        }
        self.inline.doubt_all();
        self.no_url_until = 0;
        Ok(1)
    }

    /// A target is reported once, though it is defused as a destination and as a bare URL.
    fn note(&mut self, kind: DefusedKind, target: &str, len: usize) {
        if self.at >= self.reported_until {
            self.reported_until = self.at + len as u64;
            self.report.add(kind, target);
        }
    }
}

/// Copies `text` to `out`, with insertions.
struct Edit<'a> {
    text: &'a str,
    copied: usize,
    out: &'a mut String,
}

impl Edit<'_> {
    fn insert(&mut self, at: usize, inserted: &str) {
        self.out.extend([&self.text[self.copied..at], inserted]);
        self.copied = at;
    }
}
