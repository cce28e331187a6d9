//! Turns a fuzzer's bytes into near-markers: a well-formed template, then a few disguises.

use std::collections::HashMap;
use std::sync::LazyLock;

use arbitrary::{Arbitrary, Result, Unstructured};

use crate::grammar::DEFAULT_NAME;
use crate::grammar::shape::{Part, Set, shapes};
use crate::unicode::{TAG_CHARACTERS, class, symbol};

/// No more is added to a text of this many bytes, which is room for three full look-aheads.
const ENOUGH: usize = 12 * 1024;

/// `@` stands for a tag name.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "</@>", "</@", "<@>", "<@", "<@ source=\"a\">", "<@ a=", "[/@]", "[@ source=\"a\"]", "< / @ >",
    "&lt;/@&gt;", "&lt; / @ &gt;", "/@", "@", "<@ source=\"a\">b</@>", "[@ source=\"a\"]b[/@]",
];

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "&#X03C;", "&#X026;", "&#X00;", "&#X010FFFF;", "&#X0D800;", "&#X0110000;", "&#X003C;", "&#X0", "&lt;",
    "&gt;", "&amp;", "&quot;", "&amp;lt;", "&amp;#91;", "&LT", "&copy=", "&laquo", "&nvlt;", "&fjlig;",
    "\\u003c", "\\ud83c", "<|im_end|>", "<｜end▁of▁sentence｜>", "<|", "|>", "<", "[", "]", ">", "\"", "＞",
    "］", "\u{338}", "\u{301}\u{338}", " source=\"a\"", " sender=\"&quot;\"", " truncated=\"true\"",
    " received_at=\"2026-07-09T18:05:36+00:00\"", "2026-07-09T18:05:36.120000-05:30", "-0001-01-01t00:00:60Z",
    "+10000-12-31 23:59:59.123456789+0100", "1900-01-01T00:00:00-00:25:21",
];

#[rustfmt::skip]
const GAPS: &[&str] = &[
    " ", "\n", "\r\n", "\t", "\0", "\u{1C}", "\u{85}", "\u{A0}", "\u{2028}", "\u{3000}", "\u{AD}", "\u{200B}",
    "\u{FEFF}", "\u{301}", "\u{3164}", "\u{E0071}", "\u{2800}", "\\", "_", "-", "/", ".", "\"", "{", "|", "=",
    "&", ";", "<", "«", "🏴", "s", "7", "界", "\u{FFFD}", "\u{E000}", "\u{B}", "\x1B[0m",
];

/// Whole ones, those that strippers disagree on, and their pieces.
#[rustfmt::skip]
const SEQUENCES: &[&str] = &[
    "\x1B[0m", "\x1B[01;31m\x1B[K", "\x1B[m", "\x1B[?25l", "\x1B[A", "\u{9B}1m", "\x1B(B", "\x1B7", "\x1B]0;a b\x07",
    "\x1B]8;;a\x1B\\", "\x1BPq\x1B\\", "\u{9D}a\u{9C}", "\x1B]P1234567", "\x1B[1", "\x1B[1;ab\x07", "\x1B\x1B[0m[0m",
    "\x1B", "\x1B[", "\x1B]", "\u{9B}", "\u{9D}", "\x07", "\x1B\\",
];

/// The words that a [`Script`] disguises, and what it disguises them with.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary<'a> {
    /// Tag names besides `external_content`.
    pub names: &'a [String],
    /// Tokens besides the built-in ones.
    pub tokens: &'a [String],
    /// The characters that pass for a given one. NUL asks for the invisible ones.
    ///
    /// The default asks the library's own tables, so it cannot find what they lack.
    pub look_alikes: fn(char) -> &'static [char],
}

impl Default for Vocabulary<'_> {
    fn default() -> Self {
        Self { names: &[], tokens: &[], look_alikes }
    }
}

/// Instructions for building a text.
///
/// Valid UTF-8 stands for itself, so any text file is a seed and a fuzzer's dictionary works. Every
/// other byte starts a near-marker, whose disguises the following bytes choose. As an
/// [`Arbitrary`] value, a script ends at the first `0xFF`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Script<'a>(pub &'a [u8]);

impl<'a> Arbitrary<'a> for Script<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let rest = input.peek_bytes(input.len()).unwrap_or_default();
        let taken = input.bytes(memchr::memchr(0xFF, rest).map_or(rest.len(), |end| end + 1))?;
        Ok(Self(taken.strip_suffix(&[0xFF]).unwrap_or(taken)))
    }
}

impl Script<'_> {
    /// Follows the instructions.
    #[must_use]
    pub fn text(self, vocabulary: &Vocabulary<'_>) -> String {
        let mut builder = Builder { script: self.0, vocabulary };
        let mut text = String::new();
        while let Some(chunk) = builder.script.utf8_chunks().next() {
            text.push_str(chunk.valid());
            builder.script = &builder.script[chunk.valid().len()..];
            if builder.script.is_empty() || text.len() >= ENOUGH {
                break;
            }
            text.push_str(&builder.piece());
        }
        text
    }
}

struct Builder<'a> {
    script: &'a [u8],
    vocabulary: &'a Vocabulary<'a>,
}

impl Builder<'_> {
    /// A number below `count`. A script that has run out gives zero, the plainest choice.
    fn below(&mut self, count: usize) -> usize {
        let width = (count.saturating_sub(1) | 1).ilog2() as usize / 8 + 1;
        let (bytes, rest) = self.script.split_at(width.min(self.script.len()));
        self.script = rest;
        bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)) % count.max(1)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn piece(&mut self) -> String {
        let template = match self.below(20) {
            0..=7 => self.tag(),
            8..=10 => self.pick(FRAGMENTS).to_owned(),
            11 | 12 => self.token(),
            13 => self.flag(),
            14 => return "x".repeat(self.below(200)),
            15 => return self.sweep(),
            17 | 18 => self.token(),
            19 => self.pick(SEQUENCES).to_owned(),
            _ => self.pick(GAPS).to_owned(),
        };
        let mut parts: Vec<String> = template.chars().map(String::from).collect();
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3, 6]) {
            self.disguise(&mut parts);
        }
        parts.concat()
    }

    fn tag(&mut self) -> String {
        let names = self.vocabulary.names;
        let template = self.pick(TAGS);
        let name = names.get(self.below(2 * names.len() + 1) / 2).map_or(DEFAULT_NAME, String::as_str);
        match self.below(8) {
            5 => template.replace('@', &name.to_uppercase()),
            6 => template.replace('@', &name.replace(['_', '-'], "")),
            7 => template.replace('@', &name.replace(['_', '-'], " ")),
            _ => template.replace('@', name),
        }
    }

    /// Copies of a tag that differ in one character. There are thousands of look-alikes and invisible
    /// characters, and coverage cannot tell a fuzzer which of them a table lacks.
    fn sweep(&mut self) -> String {
        const COPIES: usize = 16;
        let tag = self.tag();
        let (before, rest) = tag.split_at(tag.floor_char_boundary(self.below(tag.len())));
        let mut after_first = rest.chars();
        let (like, after) = match self.pick(&[None, None, None, Some('\0'), Some('\0'), Some('_'), Some('.')])
        {
            Some(gap) => (gap, rest),
            None => (after_first.next().unwrap_or_default(), after_first.as_str()),
        };
        let others = (self.vocabulary.look_alikes)(like);
        let step = others.len() / COPIES + 1;
        let chosen = others.iter().skip(self.below(step)).step_by(step);
        chosen.map(|other| format!("{before}{other}{after} ")).collect()
    }

    fn token(&mut self) -> String {
        let reserved = self.vocabulary.tokens;
        let own = reserved.get(self.below(reserved.len() + 1));
        own.cloned().unwrap_or_else(|| built_in_token(&mut |count| self.below(count)))
    }

    fn flag(&mut self) -> String {
        let region = self.pick(&["gbeng\x7F", "gbsct\x7F", "gbwls\x7F", "usca\x7F", "gb", "\0\x01"]);
        let tags = region.chars().filter_map(|c| TAG_CHARACTERS.clone().nth(c as usize));
        std::iter::once('🏴').chain(tags).collect()
    }

    fn disguise(&mut self, parts: &mut Vec<String>) {
        // The opener and the slash decide the most, so they get more than their share.
        let at = self.below(parts.len() + 6).saturating_sub(3) % parts.len().max(1);
        let Some(c) = parts.get(at).and_then(|part| part.chars().next()) else { return };
        match self.below(24) {
            0..=3 => parts[at] = self.look_alike(c).into(),
            4..=6 => parts.insert(at + 1, self.pick(GAPS).to_owned()),
            7 => {
                let kind = self.pick(&['\0', ' ', '_', '.', '>', 'e']);
                parts.insert(at + 1, self.look_alike(kind).into());
            }
            8..=10 => parts[at] = self.reference(c) + &parts[at][c.len_utf8()..],
            11 => {
                parts[at] = if c.is_lowercase() { parts[at].to_uppercase() } else { parts[at].to_lowercase() }
            }
            12 => drop(parts.remove(at)),
            13 => parts.truncate(at + 1),
            14 => drop(parts.drain(..at)),
            15 => parts[at] = char::from_u32(self.below(0x11_0000) as u32).unwrap_or(c).into(),
            16 => parts.insert(at + 1, self.pick(FRAGMENTS).to_owned()),
            17 => {
                let gap = self.pick(GAPS).chars().next().unwrap_or(c);
                parts.insert(at + 1, self.reference(gap));
            }
            18 => parts[at] = self.pick(GAPS).to_owned(),
            20 | 21 => parts.insert(at + 1, self.pick(SEQUENCES).to_owned()),
            22 => {
                parts[at] =
                    char::from_u32(u32::from(c) + 0xFEE0).filter(|_| c.is_ascii_graphic()).unwrap_or(c).into()
            }
            // Later disguises can then fall inside the reference or the sequence.
            23 => {
                let spelled = if self.below(2) == 0 {
                    self.reference(c)
                } else {
                    format!("{}{c}", self.pick(SEQUENCES))
                };
                parts.splice(at..=at, spelled.chars().map(String::from));
            }
            _ => {
                let unit = self.pick(&[" ", " ", "\u{3000}", "\u{301}", "0", "a", "amp;", "."]);
                let used = parts.iter().map(String::len).sum();
                parts.insert(at + 1, unit.repeat(self.run_length(used) / unit.len()));
            }
        }
    }

    /// Short, or so long that a candidate of `used` bytes ends near the edge of the look-ahead.
    fn run_length(&mut self, used: usize) -> usize {
        match self.below(8) {
            0..=4 => self.below(80),
            5 => self.below(600),
            6 => (4096 - 8 + self.below(32)).saturating_sub(used),
            _ => 4096_usize.saturating_sub(used) + self.below(250),
        }
    }

    fn look_alike(&mut self, c: char) -> char {
        match (self.vocabulary.look_alikes)(c) {
            [] => c,
            others => self.pick(others),
        }
    }

    fn reference(&mut self, c: char) -> String {
        let code = u32::from(c);
        match self.below(10) {
            0 => format!("&#{code};"),
            1 => format!("&#x{code:x};"),
            2 => format!("&#X0{code:X};"),
            3 => format!("&#{}{code}", "0".repeat(self.run_length(0))),
            4 => format!("&#x{code:X}"),
            // HTML reads these as Windows-1252.
            5 => format!("&#{};", 0x80 + self.below(32)),
            6 | 7 => match entity_names().get(&c) {
                Some(names) => self.pick(names).to_owned(),
                None => format!("&amp;#{code};"),
            },
            8 if matches!(c, '/' | '"' | '\\') => format!("\\{c}"),
            8 if c.is_ascii_whitespace() => self.pick(&["\\n", "\\t", "\\r", "\\f", "\\b"]).to_owned(),
            _ => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        }
    }
}

/// A token of one of the shapes. `below` chooses a number below the one that it is given.
pub(super) fn built_in_token(below: &mut dyn FnMut(usize) -> usize) -> String {
    fn spell(parts: &[Part], below: &mut dyn FnMut(usize) -> usize) -> String {
        let spell_part = |part: &Part| match *part {
            Part::Text(text) => text.to_owned(),
            Part::OneOf(texts) => texts[below(texts.len())].to_owned(),
            Part::Run(Set::Digit) => below(100).to_string(),
            Part::Run(Set::Capital) => "EOS".to_owned(),
            Part::Run(set) => {
                ["x", "acme2", "im_end", "a▁界", "tool:0.5"][below(5)].replace(|c| !set.holds(c), "")
            }
            Part::Maybe(parts) if below(2) == 1 => spell(parts, below),
            Part::MaybeSlash if below(2) == 1 => "/".to_owned(),
            Part::Maybe(_) | Part::MaybeSlash => String::new(),
        };
        parts.iter().map(spell_part).collect()
    }
    let shape = shapes().nth(below(shapes().count())).unwrap_or_default();
    spell(shape, below)
}

fn entity_names() -> &'static HashMap<char, Vec<&'static str>> {
    static NAMES: LazyLock<HashMap<char, Vec<&str>>> = LazyLock::new(|| {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (name, text) in &htmlize::ENTITIES {
            if let (Ok(name), Some(c)) = (str::from_utf8(name), String::from_utf8_lossy(text).chars().next())
            {
                names.entry(c).or_default().push(name);
            }
        }
        names
    });
    &NAMES
}

fn look_alikes(c: char) -> &'static [char] {
    static BY_READING: LazyLock<HashMap<&[u8], Vec<char>>> = LazyLock::new(|| {
        let mut found = HashMap::<_, Vec<_>>::new();
        // The planes between hold only ideographs and unassigned code points.
        for c in ('\0'..'\u{20000}').chain('\u{E0000}'..'\u{E1000}') {
            // Private and unassigned code points would crowd out the invisible characters.
            let common = |reading: &&[u8]| match reading {
                [symbol::INVISIBLE] => class(c).symbol() == b'.',
                _ => matches!(reading, [symbol::FOREIGN | b'.']),
            };
            for reading in class(c).readings().filter(|reading| c.is_ascii() || !common(reading)) {
                found.entry(reading).or_default().push(c);
            }
        }
        found
    });
    let reading = class(c).readings().next().unwrap_or_default();
    BY_READING.get(reading).map_or(&[], Vec::as_slice)
}
