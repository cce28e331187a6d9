//! What each character can be taken for.
//!
//! A *reading* is a short string over a small alphabet: lower-case ASCII letters and digits, and the
//! [`symbol`]s. Letters that Unicode equates have one spelling: `i` and `1` are `l`, `0` is `o`, and
//! `m` is `rn`. A character may have several readings: `|` is punctuation, and also `l`.

mod cleaning;
#[rustfmt::skip]
mod table;
mod visible;

pub(crate) use cleaning::{
    decompositions, host_readings, is_cleanable, is_droppable, is_reorderable, wholes,
};
pub(crate) use table::OPENERS;
pub use visible::Visible;

/// The part of the readings' alphabet that is not a letter or a digit. Other punctuation is `.`.
pub(crate) mod symbol {
    pub const SLASH: u8 = b'/';
    /// Dashes and underscores.
    pub const JOINER: u8 = b'_';
    /// White space and backslashes.
    pub const SPACE: u8 = b' ';
    /// Controls, default-ignorable characters, combining marks, and whatever else a host may drop.
    pub const INVISIBLE: u8 = b'~';
    /// `"` and `{`, which follow JSON's own `[`.
    pub const JSON_START: u8 = b'"';
    pub const EQUALS: u8 = b'=';
    pub const GREATER: u8 = b'>';
    /// A letter or digit outside ASCII.
    pub const FOREIGN: u8 = b'?';
    pub const OPENER: u8 = b'<';

    pub const fn is_filler(symbol: u8) -> bool {
        matches!(symbol, JOINER | SPACE | INVISIBLE)
    }

    pub const fn is_letter(symbol: u8) -> bool {
        symbol.is_ascii_alphanumeric() || symbol == FOREIGN
    }

    pub const fn is_gap(symbol: u8) -> bool {
        !is_letter(symbol) && symbol != OPENER
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// Looks like `>` or `"`.
    Delimiter,
    /// An opener like `[`.
    Square,
    /// An opener that only its name ties to `<`, such as `«`.
    Angle,
    /// `<`, or the same by NFKC or skeleton.
    LessThan,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub role: Role,
    /// Separated by commas. The first is the character as itself.
    readings: &'static [u8],
    /// Whether some reading is [`symbol::INVISIBLE`] alone.
    may_vanish: bool,
}

impl Class {
    const fn new(role: Role, readings: &'static str) -> Self {
        let readings = readings.as_bytes();
        let (mut may_vanish, mut at) = (false, 0);
        while at < readings.len() {
            let is_alone = (at == 0 || readings[at - 1] == b',')
                && (at + 1 == readings.len() || readings[at + 1] == b',');
            may_vanish |= is_alone && readings[at] == symbol::INVISIBLE;
            at += 1;
        }
        Self { role, readings, may_vanish }
    }

    #[inline]
    pub fn readings(&self) -> impl Iterator<Item = &'static [u8]> + use<> {
        self.readings.split(|&symbol| symbol == b',')
    }

    /// The first symbol of the character as itself.
    #[inline]
    pub fn symbol(&self) -> u8 {
        self.readings[0]
    }

    /// The one symbol that the character can be read as, if there is no other reading.
    #[inline]
    pub fn only_symbol(&self) -> Option<u8> {
        match self.readings {
            [symbol] => Some(*symbol),
            _ => None,
        }
    }

    #[inline]
    pub fn is_opener(&self) -> bool {
        matches!(self.role, Role::Square | Role::Angle | Role::LessThan)
    }

    /// Whether it is, or looks like, `<`, `>` or `"`.
    pub fn is_delimiter(&self) -> bool {
        matches!(self.role, Role::Delimiter | Role::Angle | Role::LessThan)
    }
}

/// The runs of the basic plane laid out flat, so that nearly every look-up is one load.
static BASIC_PLANE: [u16; 0x10000] = {
    let mut classes = [0; 0x10000];
    let (mut code, mut run) = (0, 0);
    while code < classes.len() {
        if table::RUNS[run + 1].0 as usize == code {
            run += 1;
        }
        classes[code] = table::RUNS[run].1;
        code += 1;
    }
    classes
};

#[inline]
pub(crate) fn class(c: char) -> &'static Class {
    let index = match BASIC_PLANE.get(c as usize) {
        Some(&index) => index,
        None => table::RUNS[table::RUNS.partition_point(|run| run.0 <= u32::from(c)) - 1].1,
    };
    &table::CLASSES[usize::from(index)]
}

/// The format's SPACE. It is frozen with the decoder, so it is spelled out and not looked up.
#[inline]
pub(crate) const fn is_space(c: char) -> bool {
    matches!(
        c,
        '\t'..='\r' | '\u{1C}'..=' ' | '\u{85}' | '\u{A0}' | '\u{1680}' | '\u{2000}'..='\u{200A}'
            | '\u{2028}' | '\u{2029}' | '\u{202F}' | '\u{205F}' | '\u{3000}'
    )
}

/// Controls and the two line separators.
pub(crate) fn breaks_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

pub(crate) const TAG_CHARACTERS: std::ops::RangeInclusive<char> = '\u{E0000}'..='\u{E007F}';

/// The ASCII character that a tag character hides.
pub(crate) fn hidden_ascii(c: char) -> Option<char> {
    TAG_CHARACTERS.contains(&c).then(|| char::from(c as u8))
}

/// Every character whose class `wanted` accepts.
pub(crate) fn characters(wanted: &dyn Fn(&Class) -> bool) -> impl Iterator<Item = char> + use<> {
    let wanted: Vec<bool> = table::CLASSES.iter().map(wanted).collect();
    let runs = table::RUNS.windows(2).filter(move |runs| wanted[usize::from(runs[0].1)]);
    runs.flat_map(|runs| runs[0].0..runs[1].0).filter_map(char::from_u32)
}
