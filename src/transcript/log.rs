//! Cutting a log into records as it is read.
//!
//! JSON is looked for where a line starts, and right after a record. So JSON Lines, an indented document and several
//! of either in a row are all read alike. A value is a record unless it is part of some plain text: it stands in an
//! envelope, or comes after other text and is not a message on lines of its own.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::marks::{Kind, marks};
use super::messages::is_message;
use super::record::Record;
use super::source::Source;
use crate::Fence;
use crate::grammar::Position;
use crate::json::{Progress, Tree};

/// The most that a [`Log`] holds at a time, be it one JSON value or a stretch of plain text: 256 MiB.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

/// The records of a log, from [`Fence::inspect_log`].
///
/// An error ends it: the reader's own, `InvalidData` for bytes that are not UTF-8, or `FileTooLarge` for a record
/// of over [`MAX_RECORD_BYTES`].
#[derive(Debug)]
pub struct Log<R> {
    fence: Fence,
    /// None once it has ended or failed.
    reader: Option<R>,
    /// Whole lines. Those before `taken` are in earlier records.
    buffer: String,
    taken: usize,
    /// The place of `taken` in the log.
    position: Position,
    has_messages: bool,
}

/// The plain text that a record starts with.
#[derive(Default)]
struct Lead {
    len: usize,
    has_words: bool,
    /// How many envelopes are open after `counted` bytes.
    open_tags: usize,
    counted: usize,
}

impl Lead {
    fn ends_in_envelope(&mut self, fence: &Fence, text: &str) -> bool {
        for mark in marks(fence, &text[std::mem::replace(&mut self.counted, self.len)..self.len]) {
            match mark.kind {
                Kind::OpenTag { .. } | Kind::PossibleOpenTag { .. } => self.open_tags += 1,
                Kind::CloseTag { .. } => self.open_tags = self.open_tags.saturating_sub(1),
                _ => {}
            }
        }
        self.open_tags > 0
    }
}

/// A JSON value, or as much of one as could be read.
struct Attempt {
    tree: Tree,
    len: usize,
    is_whole: bool,
}

impl Fence {
    /// Reads a log of JSON, JSON Lines or plain text, one record at a time.
    ///
    /// Each JSON string is decoded and inspected by itself. In the message formats of OpenAI, Anthropic and Gemini,
    /// a tool result with no envelope is a problem too. Plain text gives what [`inspect`](Self::inspect) does.
    pub fn inspect_log<R: BufRead>(&self, reader: R) -> Log<R> {
        let (fence, reader) = (self.clone(), Some(reader));
        Log { fence, reader, buffer: String::new(), taken: 0, position: Position::START, has_messages: false }
    }
}

impl<R: BufRead> Iterator for Log<R> {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_record().inspect_err(|_| (self.reader, self.taken) = (None, self.buffer.len())).transpose()
    }
}

impl<R: BufRead> Log<R> {
    /// What is read and in no record yet.
    fn pending(&self) -> &str {
        &self.buffer[self.taken..]
    }

    fn next_record(&mut self) -> io::Result<Option<Record>> {
        let mut lead = Lead::default();
        while lead.len < self.pending().len() || self.read_line()? {
            let is_blank = |c: char| c.is_ascii_whitespace() || c == '\u{FEFF}';
            let rest = self.pending()[lead.len..].trim_start_matches(is_blank);
            lead.len = self.pending().len() - rest.len();
            if rest.is_empty() {
                continue;
            }
            let mut last_byte = lead.len;
            if rest.starts_with(['{', '[']) {
                let attempt = self.read_json(lead.len)?;
                // With no string it has nothing to decode, and its `[` may open a marker in the text after it.
                if attempt.is_whole && !self.pending()[lead.len..][..attempt.len].contains('"') {
                    lead.len += attempt.len;
                    continue;
                }
                if self.is_record(&attempt, &mut lead) {
                    return Ok(Some(self.take(lead.len, attempt)));
                }
                last_byte += attempt.len - 1;
            }
            (lead.len, lead.has_words) = (line_around(self.pending(), last_byte).end, true);
        }
        let no_json = Attempt { tree: Tree::default(), len: 0, is_whole: true };
        Ok((lead.len > 0).then(|| self.take(lead.len, no_json)))
    }

    fn read_json(&mut self, from: usize) -> io::Result<Attempt> {
        let mut tree = Tree::default();
        let fault = loop {
            match tree.read(&self.pending()[from..]) {
                Progress::Whole(len) => return Ok(Attempt { tree, len, is_whole: true }),
                Progress::Unfinished if self.read_line()? => {}
                Progress::Unfinished => break self.pending().len() - from,
                Progress::Invalid(at) => break at,
            }
        };
        let len = broken_len(&self.pending()[from..], fault);
        tree.truncate(len);
        Ok(Attempt { tree, len, is_whole: false })
    }

    fn is_record(&mut self, attempt: &Attempt, lead: &mut Lead) -> bool {
        let (json, rest) = self.pending()[lead.len..].split_at(attempt.len);
        let is_log = self.has_messages || attempt.tree.nodes(json).any(is_message);
        let ends_its_line =
            || rest.bytes().find(|byte| !b", \t\r".contains(byte)).is_none_or(|byte| byte == b'\n');
        let fits = match (attempt.is_whole, lead.has_words) {
            (true, false) => true,
            (true, true) => is_log && ends_its_line(),
            // `[INFO] started` is no broken record.
            (false, _)
                if !json.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with('{') =>
            {
                false
            }
            (false, has_words) => self.has_messages || (is_log && !has_words),
        };
        let is_record = fits && !lead.ends_in_envelope(&self.fence, self.pending());
        self.has_messages |= is_record && is_log;
        is_record
    }

    fn take(&mut self, json_from: usize, attempt: Attempt) -> Record {
        let len = json_from + attempt.len;
        let text = if self.taken == 0 && len > self.buffer.len() / 2 {
            let rest = self.buffer.split_off(len);
            std::mem::replace(&mut self.buffer, rest)
        } else {
            self.taken += len;
            self.buffer[self.taken - len..self.taken].to_owned()
        };
        let start = self.position;
        self.position = Source::plain(&text, start).cursor().advance(len);
        Record {
            fence: self.fence.clone(),
            text,
            start,
            json_from,
            tree: attempt.tree,
            is_broken: !attempt.is_whole,
        }
    }

    /// Adds a line to the buffer, unless the log has ended.
    fn read_line(&mut self) -> io::Result<bool> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        self.buffer.drain(..std::mem::take(&mut self.taken));
        let (room, mut line) = (MAX_RECORD_BYTES - self.buffer.len(), Vec::new());
        if reader.take(room as u64 + 1).read_until(b'\n', &mut line)? > room {
            let limit = MAX_RECORD_BYTES >> 20;
            let message = format!("the record at {} is larger than the limit of {limit} MiB", self.position);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        match simdutf8::compat::from_utf8(&line) {
            Ok("") => self.reader = None,
            Ok(line) => self.buffer.push_str(line),
            Err(error) => {
                self.buffer.push_str(&String::from_utf8_lossy(&line[..error.valid_up_to()]));
                let place = Source::plain(&self.buffer, self.position).cursor().advance(self.buffer.len());
                let message = format!("not UTF-8 at byte {} ({place})", place.offset);
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
        }
        Ok(self.reader.is_some())
    }
}

/// The line that holds byte `at`, with its end.
fn line_around(text: &str, at: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(at);
    let end = memchr::memchr(b'\n', after).map_or(text.len(), |newline| at + newline + 1);
    memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1)..end
}

/// How much of `json` belongs to a value that is invalid at `fault`.
///
/// After a cut line, the fault is in the next record. Or that one has passed for a part of the value, and the fault
/// is in the one after it.
fn broken_len(json: &str, fault: usize) -> usize {
    let faulty = line_around(json, fault);
    if faulty.start == 0 {
        return faulty.end;
    }
    let good = json[..if fault == json.len() { fault } else { faulty.start }].trim_ascii_end();
    let last = line_around(good, good.len()).start;
    if last > 0 && good[last..].starts_with(['{', '[']) && good.ends_with(['}', ']']) {
        last
    } else {
        good.len()
    }
}
