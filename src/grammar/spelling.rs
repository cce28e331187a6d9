//! The ways to write a character, and the two readers who make something of them.

use super::command_word::late_strings;
use super::primitive::{Extent, NoAnswer, Parsed, miss, optional, tangled};
use super::reference::{NUMBER_START, json_escape, reference};
use super::sequence::{command, is_introducer, string};
use super::{JsonEscape, Print, Reference, Sequence, public_rule};
use crate::unicode::{class, host_readings, is_cleanable, is_reorderable};

/// How a character is written. One text can have several: `\n` is a backslash, and also a line feed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling<'a> {
    /// As itself.
    Literal(char),
    /// `&lt;`
    Reference(Reference<'a>),
    /// `\u003c`
    JsonEscape(JsonEscape<'a>),
    /// `ESC [ 0 m`, which is no character at all.
    Sequence(Sequence<'a>),
    /// A reference or JSON escape that appears once a host has cleaned it, as `＆lt;` does.
    #[non_exhaustive]
    Interrupted {
        /// Their readings, joined, are the reference or escape.
        parts: Vec<Written<'a>>,
    },
}

/// A character of a [`Marker`](super::Marker) or a [`Token`](super::Token).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written<'a> {
    /// How it is written.
    pub spelling: Spelling<'a>,
    /// What it stands for. In a token, that is what is left of it after cleaning.
    ///
    /// In a marker, it is in a folded alphabet: `a` to `z` and `2` to `9`, with `l` for `i` and `1`, `o` for
    /// `0` and `rn` for `m`; `/`, `=` and `>`; `_` for a joiner, a space for white space, `~` for something
    /// invisible, `"` for JSON's `"` and `{`, `.` for other signs, and `?` for other letters.
    pub reading: String,
}

impl<'a> Written<'a> {
    /// Gives `spellings` the readings of `parts`, if that is how `parts` are spelled.
    pub(super) fn adopt(spellings: Vec<Spelling<'a>>, parts: Vec<Written>) -> Option<Vec<Self>> {
        let are_same = parts.iter().map(|part| &part.spelling).eq(&spellings);
        let adopt = |(spelling, part): (_, Written)| Self { spelling, reading: part.reading };
        are_same.then(|| spellings.into_iter().zip(parts).map(adopt).collect())
    }
}

impl Spelling<'_> {
    /// The characters that it spells: none for a sequence, and two for a few references.
    pub fn characters(&self) -> impl Iterator<Item = char> + use<> {
        fn two(mut characters: impl Iterator<Item = char>) -> [Option<char>; 2] {
            [characters.next(), characters.next()]
        }
        let characters = match self {
            Self::Literal(c) => [Some(*c), None],
            Self::Reference(reference) => two(reference.characters()),
            Self::JsonEscape(escape) => [Some(escape.character()), None],
            Self::Sequence(_) => [None; 2],
            Self::Interrupted { parts } => match encoded(&joined(parts), Extent::Whole) {
                Ok((_, cleaned)) => two(cleaned.characters()),
                Err(_) => [None; 2],
            },
        };
        characters.into_iter().flatten()
    }
}

impl Print for Spelling<'_> {
    fn print(&self, out: &mut String) {
        match self {
            Self::Literal(c) => out.push(*c),
            Self::Reference(reference) => reference.print(out),
            Self::JsonEscape(escape) => escape.print(out),
            Self::Sequence(sequence) => sequence.print(out),
            Self::Interrupted { parts } => parts.iter().for_each(|part| part.spelling.print(out)),
        }
    }
}

/// The longest spelling at the start of `input`.
fn longest(input: &str) -> Parsed<'_, Spelling<'_>> {
    let Some(c) = input.chars().next() else { return miss(input, "") };
    let mut longest = (&input[c.len_utf8()..], Spelling::Literal(c));
    Reader::Lenient.other_spellings(input, Extent::Whole, &mut |rest, spelling| {
        if rest.len() < longest.0.len() {
            longest = (rest, spelling);
        }
    })?;
    Ok(longest)
}

public_rule!(Spelling<'a>, "a character", longest);

/// The readings of `parts`, one after another.
pub(crate) fn joined(parts: &[Written]) -> String {
    parts.iter().map(|part| &*part.reading).collect()
}

/// ```abnf
/// encoded = reference / json-escape
/// ```
#[inline]
pub(crate) fn encoded(input: &str, extent: Extent) -> Parsed<'_, Spelling<'_>> {
    match input.as_bytes() {
        [b'&', ..] => reference(input, extent).map(|(rest, found)| (rest, Spelling::Reference(found))),
        [b'\\', ..] => json_escape(input, extent).map(|(rest, found)| (rest, Spelling::JsonEscape(found))),
        _ => miss(input, ""),
    }
}

/// Gets the text after a spelling, and the spelling.
type Each<'a, 'f> = &'f mut dyn FnMut(&'a str, Spelling<'a>);

/// Who reads a text.
///
/// ```abnf
/// lenient-spelling = CHAR / sequence / encoded / interrupted
/// host-spelling    = CHAR / sequence
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reader {
    /// A model, which sees through references and look-alikes. Markers are read so.
    Lenient,
    /// A host, which strips sequences, drops invisible characters and normalises. Tokens are read so.
    Host,
}

impl Reader {
    /// Whether a spelling other than the literal one can start with `c`.
    #[inline]
    pub fn may_spell_otherwise(self, c: char) -> bool {
        is_introducer(c) || (self == Self::Lenient && matches!(c, '&' | '\\' | '＆' | '﹠' | '＼' | '﹨'))
    }

    /// Each spelling at the start of `input` but the literal one. Of those of a kind, the longest comes first.
    pub fn other_spellings<'a>(
        self,
        input: &'a str,
        extent: Extent,
        each: Each<'a, '_>,
    ) -> Result<(), NoAnswer> {
        if input.starts_with(is_introducer) {
            return sequences(input, extent, each);
        }
        if input.starts_with(|c| self.may_spell_otherwise(c)) {
            if let Some((rest, spelling)) = optional(encoded(input, extent))? {
                each(rest, spelling);
            }
            interrupted(input, extent, each)?;
        }
        Ok(())
    }

    /// Every spelling at the start of `input` in each of its readings, with the text after it. The literal
    /// spelling comes last.
    pub fn ways(self, input: &str, extent: Extent) -> Result<Vec<(&str, Written<'_>)>, NoAnswer> {
        let mut spellings = Vec::new();
        self.other_spellings(input, extent, &mut |rest, spelling| spellings.push((rest, spelling)))?;
        spellings.extend(input.chars().next().map(|c| (&input[c.len_utf8()..], Spelling::Literal(c))));
        let mut ways = Vec::new();
        for (rest, spelling) in spellings {
            let readings = spelling.characters().fold(vec![String::new()], |starts, c| {
                let ends = self.readings(c);
                starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect()
            });
            ways.extend(
                readings.into_iter().map(|reading| (rest, Written { spelling: spelling.clone(), reading })),
            );
        }
        Ok(ways)
    }

    /// What `c` can stand for.
    ///
    /// ```abnf
    /// droppable = <a control but tab and line feed, a line separator, a mark, or a format,
    ///              default-ignorable, private or unassigned character, as it is or in NFKD>
    /// cleanable = droppable / <a character outside ASCII whose NFKD holds ASCII or a droppable one>
    /// ```
    pub fn readings(self, c: char) -> Vec<String> {
        match self {
            Self::Lenient => {
                class(c).readings().map(|symbols| String::from_utf8_lossy(symbols).into()).collect()
            }
            Self::Host => host_readings(c).map(String::from_iter).collect(),
        }
    }
}

fn sequences<'a>(input: &'a str, extent: Extent, each: Each<'a, '_>) -> Result<(), NoAnswer> {
    if let Some((rest, string)) = optional(string(input, extent))? {
        each(rest, Spelling::Sequence(string));
    }
    if let Some((after, Sequence::Command { introducer, arguments })) = optional(command(input, extent))? {
        late_strings(input, after, extent, |rest, late| each(rest, Spelling::Sequence(late)))?;
        let text = &input[introducer.len_utf8()..];
        for (at, last) in arguments.char_indices().rev() {
            let (arguments, rest) = text.split_at(at + last.len_utf8());
            each(rest, Spelling::Sequence(Sequence::Command { introducer, arguments }));
        }
    }
    Ok(())
}

/// ```abnf
/// interrupted = 1*host-spelling  ; which a host, and only a host, reads as encoded
/// ```
fn interrupted<'a>(input: &'a str, extent: Extent, each: Each<'a, '_>) -> Result<(), NoAnswer> {
    // The longest name has 31 letters, and only a number's zeros can be more.
    let most = if input.starts_with(NUMBER_START) { usize::MAX } else { 32 };
    let in_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'#' | b'\\');
    let plain = if input.starts_with(['&', '\\']) {
        1 + input.bytes().skip(1).take(most).take_while(in_encoded).count()
    } else {
        0
    };
    let (start, rest) = input.split_at(plain);
    if !rest.starts_with(is_cleanable) || !may_go_on(start) {
        return Ok(());
    }
    let literal = |c: char| Written { spelling: Spelling::Literal(c), reading: c.into() };
    let mut search = Interruptions { extent, each, parts: start.chars().map(literal).collect(), steps: 0 };
    search.read_on(rest, start)
}

fn may_go_on(cleaned: &str) -> bool {
    cleaned.is_empty() || matches!(encoded(cleaned, Extent::Prefix), Err(nom::Err::Incomplete(_)))
}

/// Tries each way to clean a text for as long as it reads like the start of a reference or escape.
struct Interruptions<'a, 'f> {
    extent: Extent,
    each: Each<'a, 'f>,
    parts: Vec<Written<'a>>,
    steps: usize,
}

impl<'a> Interruptions<'a, '_> {
    /// Enough for `&` between two 24-bit colours.
    const MAX_STEPS: usize = 256;

    fn read_on(&mut self, input: &'a str, so_far: &str) -> Result<(), NoAnswer> {
        self.extent.needs_more(input)?;
        for (rest, part) in Reader::Host.ways(input, self.extent)? {
            // Reading a character of `so_far` again is far cheaper than a step.
            self.steps += 1 + so_far.len() / 16;
            // NFKC would fuse the mark with the number's last digit, and leave another number.
            let ends_in_letter =
                so_far.starts_with("&#") && so_far.ends_with(|c| matches!(c, 'a'..='f' | 'A'..='F'));
            if self.steps > Self::MAX_STEPS || (ends_in_letter && part.reading.starts_with(is_reorderable)) {
                return Err(tangled(input));
            }
            let cleaned = format!("{so_far}{}", part.reading);
            self.parts.push(part);
            match encoded(&cleaned, Extent::Whole) {
                Ok((after, _)) if cleaned.len() - after.len() <= so_far.len() => {}
                Ok(("", _)) => {
                    self.steps += self.parts.len();
                    (self.each)(rest, Spelling::Interrupted { parts: self.parts.clone() });
                }
                // It ends inside a character, as with `&#10⒈`.
                Ok(_) => return Err(tangled(input)),
                Err(_) => {}
            }
            if may_go_on(&cleaned) {
                self.read_on(rest, &cleaned)?;
            }
            self.parts.pop();
        }
        Ok(())
    }
}

#[test]
fn whatever_cleans_to_the_start_of_an_encoded_character_is_looked_at() {
    for whole in ['&', '\\'].into_iter().flat_map(crate::unicode::wholes) {
        assert!(Reader::Lenient.may_spell_otherwise(whole), "{whole}");
    }
}
