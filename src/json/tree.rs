//! Where the parts of a JSON value stand in its text.
//!
//! It reads what loggers write and serde_json refuses: lone surrogates, `NaN`, and the start of a value that was cut.
//! It keeps both values of a repeated key.

use std::borrow::Cow;
use std::ops::Range;

use super::strings::{decoded, string_len};

/// How deep a value may be nested.
const MAX_DEPTH: usize = 256;
/// Characters shown of a key in a path.
const MAX_KEY_CHARS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Object,
    Array,
    String,
    Other,
}

/// Offsets take four bytes, since a text can hold a node every three. The caller keeps it under 4 GiB.
#[derive(Clone, Debug)]
struct Entry {
    kind: Kind,
    /// Of a string, with its quotes. Of others, only the start is known.
    span: Range<u32>,
    label: Label,
    parent: u32,
    /// The first entry that is not inside this one.
    after: u32,
}

#[derive(Clone, Debug)]
enum Label {
    /// With its quotes.
    Key(Range<u32>),
    Index(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Expected {
    #[default]
    Value,
    FirstItem,
    FirstKey,
    Key,
    Colon,
    Comma,
}

pub(crate) enum Progress {
    /// The value ends at this offset.
    Whole(usize),
    Unfinished,
    /// No token that may come next starts at this offset.
    Invalid(usize),
}

/// The parts of one value in the order of the text, less the numbers and literals in arrays.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    entries: Vec<Entry>,
    /// The unclosed arrays and objects, each with how many values it has so far.
    open: Vec<(u32, u32)>,
    key: Range<u32>,
    expected: Expected,
    read: usize,
}

impl Tree {
    /// Reads on in `json`, which must end at the end of a line. No token spans two lines.
    pub fn read(&mut self, json: &str) -> Progress {
        loop {
            let rest = json[self.read..].trim_ascii_start();
            let start = json.len() - rest.len();
            self.read = start;
            if rest.is_empty() {
                return Progress::Unfinished;
            }
            let Some(len) = self.token(rest, start as u32) else { return Progress::Invalid(start) };
            self.read += len;
            if self.open.is_empty() {
                return Progress::Whole(self.read);
            }
        }
    }

    /// Takes in the token that `rest` starts with, and gives its length.
    fn token(&mut self, rest: &str, start: u32) -> Option<usize> {
        use Expected::{Colon, Comma, FirstItem, FirstKey, Key, Value};
        let in_object =
            self.open.last().is_some_and(|&(id, _)| self.entries[id as usize].kind == Kind::Object);
        let (len, expected) = match (rest.as_bytes()[0], self.expected) {
            (b'"', FirstKey | Key) => {
                self.key = start..start + string_len(rest)? as u32;
                (self.key.len(), Colon)
            }
            (b':', Colon) => (1, Value),
            (b',', Comma) => (1, if in_object { Key } else { Value }),
            (end @ (b'}' | b']'), FirstKey | FirstItem | Comma) if in_object == (end == b'}') => {
                let (id, _) = self.open.pop()?;
                self.entries[id as usize].after = self.entries.len() as u32;
                (1, Comma)
            }
            (first, Value | FirstItem) => {
                let (kind, len, expected) = match first {
                    b'{' | b'[' if self.open.len() == MAX_DEPTH => return None,
                    b'{' => (Kind::Object, 1, FirstKey),
                    b'[' => (Kind::Array, 1, FirstItem),
                    b'"' => (Kind::String, string_len(rest)?, Comma),
                    _ => (Kind::Other, literal_len(rest)?, Comma),
                };
                self.add(kind, start..start + len as u32, in_object);
                (len, expected)
            }
            _ => return None,
        };
        self.expected = expected;
        Some(len)
    }

    fn add(&mut self, kind: Kind, span: Range<u32>, in_object: bool) {
        let id = self.entries.len() as u32;
        let (parent, index) = self.open.last().copied().unwrap_or_default();
        self.open.last_mut().into_iter().for_each(|(_, count)| *count += 1);
        let label = if in_object { Label::Key(self.key.clone()) } else { Label::Index(index) };
        let holds_others = matches!(kind, Kind::Object | Kind::Array);
        if holds_others {
            self.open.push((id, 0));
        }
        if kind != Kind::Other || in_object {
            self.entries.push(Entry {
                kind,
                span,
                label,
                parent,
                after: if holds_others { u32::MAX } else { id + 1 },
            });
        }
    }

    /// Forgets what starts at `offset` or later.
    pub fn truncate(&mut self, offset: usize) {
        self.entries.truncate(self.entries.partition_point(|entry| (entry.span.start as usize) < offset));
    }

    /// All parts in the order of the text, where `json` is what was read.
    pub fn nodes<'t>(&'t self, json: &'t str) -> impl Iterator<Item = Node<'t>> {
        (0..self.entries.len()).map(move |id| Node { tree: self, json, id })
    }
}

fn literal_len(rest: &str) -> Option<usize> {
    let len = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    (matches!(&rest[..len], "true" | "false" | "null") || rest[..len].parse::<f64>().is_ok()).then_some(len)
}

/// A value in a [`Tree`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    json: &'t str,
    /// Counts up in the order of the text.
    pub id: usize,
}

fn widened(span: &Range<u32>) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.id]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// The ids of this node and all in it.
    pub fn ids(self) -> Range<usize> {
        self.id..self.tree.entries.len().min(self.entry().after as usize)
    }

    /// This node and all in it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.ids().map(move |id| Self { id, ..self })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |id| self.ids().contains(&id).then_some(Self { id, ..self });
        std::iter::successors(at(self.id + 1), move |child| at(child.ids().end))
    }

    /// The values of an object under `key`.
    pub fn fields(self, key: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.key().is_some_and(|own| own.eq_ignore_ascii_case(key)))
    }

    /// With its quotes.
    pub fn key_span(self) -> Option<Range<usize>> {
        match &self.entry().label {
            Label::Key(span) => Some(widened(span)),
            Label::Index(_) => None,
        }
    }

    /// With its quotes.
    pub fn string_span(self) -> Option<Range<usize>> {
        (self.kind() == Kind::String).then(|| widened(&self.entry().span))
    }

    pub fn key(self) -> Option<Cow<'t, str>> {
        self.key_span().map(|span| decoded(&self.json[span]))
    }

    pub fn string(self) -> Option<Cow<'t, str>> {
        self.string_span().map(|span| decoded(&self.json[span]))
    }

    /// As a JSONPath, such as `$.messages[2].content`. A long key is cut.
    pub fn path(self) -> String {
        if self.id == 0 {
            return "$".into();
        }
        let above = Self { id: self.entry().parent as usize, ..self }.path();
        match &self.entry().label {
            Label::Index(index) => format!("{above}[{index}]"),
            Label::Key(span) => above + &selector(&self.json[widened(span)]),
        }
    }
}

fn selector(written: &str) -> String {
    // No character takes more than two escapes of six bytes.
    let start = &written[..written.floor_char_boundary(12 * (MAX_KEY_CHARS + 2))];
    let mut key = decoded(start).into_owned();
    if let Some((end, _)) = key.char_indices().nth(MAX_KEY_CHARS) {
        key.replace_range(end.., "…");
    }
    let is_name = key.starts_with(|c: char| !c.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { format!(".{key}") } else { format!("[{}]", serde_json::Value::from(key)) }
}
