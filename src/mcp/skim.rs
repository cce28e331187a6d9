//! Finds out whom a line concerns when it is too large or too broken to read, in bounded memory.

use super::json;
use super::message::Id;

const MAX_MEMBER_BYTES: usize = 1024;
const MAX_OBJECTS: usize = 4096;

/// Which members of JSON-RPC one outermost object of such a line has.
#[derive(Debug, Default)]
pub(super) struct Skimmed {
    pub id: Option<Id>,
    pub has_version: bool,
    pub has_method: bool,
    /// It has a `result` or an `error`.
    pub has_outcome: bool,
    /// Other text came first, so this may be a log line that quotes a message.
    pub is_quoted: bool,
}

impl Skimmed {
    pub fn is_reply(&self) -> bool {
        (self.has_outcome && self.id.is_some()) || (self.has_version && !self.has_method)
    }
}

#[derive(Debug, Default)]
pub(super) struct Skimmer {
    found: Vec<Skimmed>,
    current: Skimmed,
    /// The start of the outermost object's current member, without what nests in it.
    member: Vec<u8>,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
}

pub(super) fn skim(line: &[u8]) -> Vec<Skimmed> {
    let mut skimmer = Skimmer::default();
    skimmer.feed(line);
    skimmer.finish()
}

impl Skimmer {
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                b'{' if self.depth == 0 => self.depth = 1,
                b'[' | b']' | b',' | b' ' | b'\t' | b'\r' if self.depth == 0 => {}
                _ if self.depth == 0 => self.current.is_quoted = true,
                _ if self.in_string => {
                    self.in_string = self.after_backslash || byte != b'"';
                    self.after_backslash = !self.after_backslash && byte == b'\\';
                    self.keep(byte);
                }
                b'}' if self.depth == 1 => self.end_object(),
                b',' | b']' if self.depth == 1 => self.end_member(),
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                b' ' | b'\t' | b'\r' => {}
                _ => {
                    self.in_string = byte == b'"';
                    self.keep(byte);
                }
            }
        }
    }

    pub fn finish(mut self) -> Vec<Skimmed> {
        if self.depth > 0 {
            self.end_object();
        }
        self.found
    }

    fn keep(&mut self, byte: u8) {
        if self.depth == 1 && self.member.len() < MAX_MEMBER_BYTES {
            self.member.push(byte);
        }
    }

    fn end_member(&mut self) {
        let is = |key: &str| self.member.starts_with(key.as_bytes());
        self.current.has_version |= is(r#""jsonrpc":"#);
        self.current.has_method |= is(r#""method":"#);
        self.current.has_outcome |= is(r#""result":"#) || is(r#""error":"#);
        if let Some(value) = self.member.strip_prefix(br#""id":"#) {
            let value = String::from_utf8_lossy(value);
            self.current.id = json::read(&value).ok().as_ref().and_then(Id::of);
        }
        self.member.clear();
    }

    fn end_object(&mut self) {
        self.end_member();
        self.depth = 0;
        let object = std::mem::take(&mut self.current);
        if self.found.len() < MAX_OBJECTS {
            self.found.push(object);
        }
    }
}
