//! Text that a terminal does not show.

use super::Reading;
use crate::grammar::Sequence;
use crate::grammar::primitive::Extent;
use crate::grammar::sequence::{CSI, ESC, command, string};

/// A window's title or a link has fewer.
const LEAST_WORDS_IN_STRING: usize = 5;
/// Jenkins conceals notes for its own web page in every log, in Base64 after this.
const BUILD_NOTE: &str = "ha:";

pub(super) fn concealed(text: &str) -> Reading {
    if let Ok((rest, Sequence::String { content, .. })) = string(text, Extent::Whole) {
        let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        return match content.split(' ').filter(is_word).count() {
            LEAST_WORDS_IN_STRING.. => Reading::payload(text.len() - rest.len(), Some(content.into())),
            _ => Reading::ordinary(0),
        };
    }
    let (mut pen, mut rest, mut unseen) = (Pen::default(), text, String::new());
    // Commands in a row may set the colours one at a time.
    while let Some(after) = pen.obey(rest).filter(|_| string(rest, Extent::Whole).is_err()) {
        rest = after;
    }
    while pen.is_unseen() && !rest.is_empty() {
        rest = pen.obey(rest).unwrap_or_else(|| {
            let first = rest.ceil_char_boundary(1);
            let end = rest[first..].find([ESC, CSI]).map_or(rest.len(), |at| first + at);
            unseen.push_str(&rest[..end]);
            &rest[end..]
        });
    }
    let is_note = unseen.starts_with(BUILD_NOTE) && !unseen.contains(' ');
    if !is_note && unseen.chars().filter(|c| c.is_alphabetic()).count() > 1 {
        Reading::payload(text.len() - rest.len(), Some(unseen))
    } else {
        Reading::ordinary(text.len() - rest.len())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    Indexed(u32),
    Direct([u32; 3]),
}

/// What ECMA-48's "select graphic rendition" has set.
#[derive(Default)]
struct Pen {
    conceals: bool,
    /// Many terminals brighten bold ink.
    is_bold: bool,
    ink: Option<Colour>,
    paper: Option<Colour>,
}

impl Pen {
    fn is_unseen(&self) -> bool {
        self.conceals || (self.ink.is_some() && self.ink == self.paper && !self.is_bold)
    }

    /// Gives the text after the command that starts `text`, if one does.
    fn obey<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let Ok((rest, Sequence::Command { introducer, arguments })) = command(text, Extent::Whole) else {
            return None;
        };
        let parameters = if introducer == CSI { Some(arguments) } else { arguments.strip_prefix('[') };
        if let Some(parameters) = parameters.and_then(|parameters| parameters.strip_suffix('m')) {
            self.select(parameters);
        }
        Some(rest)
    }

    fn select(&mut self, parameters: &str) {
        let number = |digits: &str| if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u32::MAX) };
        let mut numbers = parameters.split(';').map(number);
        while let Some(number) = numbers.next() {
            let mut next = || numbers.next().unwrap_or(0);
            let mut extended = || match next() {
                5 => Some(Colour::Indexed(next())),
                _ => Some(Colour::Direct([next(), next(), next()])),
            };
            match number {
                0 => *self = Self::default(),
                1 | 22 => self.is_bold = number == 1,
                8 | 28 => self.conceals = number == 8,
                30..=37 => self.ink = Some(Colour::Indexed(number - 30)),
                40..=47 => self.paper = Some(Colour::Indexed(number - 40)),
                90..=97 => self.ink = Some(Colour::Indexed(number - 90 + 8)),
                100..=107 => self.paper = Some(Colour::Indexed(number - 100 + 8)),
                38 => self.ink = extended(),
                48 => self.paper = extended(),
                // The colour of an underline.
                58 => _ = extended(),
                39 => self.ink = None,
                49 => self.paper = None,
                _ => {}
            }
        }
    }
}
