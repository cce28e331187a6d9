//! Cleans a text as hosts do, in every order and again and again.

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::props::GeneralCategory::{Format, PrivateUse, Unassigned};

use super::characters::{category, is_droppable, is_ignorable};
use super::strippers;

/// The search for further results stops at this many, or at this many bytes of them.
const MOST_RESULTS: usize = 48;
const MOST_BYTES: usize = 16 * 1024;

type IsInvisible = fn(char) -> bool;

const INVISIBLE: [(&str, IsInvisible); 6] = [
    ("no Cf", |c| category(c) == Format),
    ("no ignorables", is_ignorable),
    ("no controls", |c| c.is_control() && !matches!(c, '\t' | '\n')),
    ("no NUL or CR", |c| matches!(c, '\0' | '\r')),
    ("no Cf, Co or Cn", |c| matches!(category(c), Format | PrivateUse | Unassigned)),
    ("nothing droppable", is_droppable),
];

/// What some cleaners make of a text.
#[derive(Clone, Debug)]
pub struct Cleaned {
    /// The cleaners, in the order in which they ran.
    pub by: Vec<&'static str>,
    /// What is left.
    pub text: String,
}

/// The different texts that cleaning makes of `text`. Those that take the fewest steps come first.
pub fn results(text: &str) -> Vec<Cleaned> {
    let mut found = vec![Cleaned { by: vec![], text: text.to_owned() }];
    let mut next = 0;
    while next < found.len() && (next == 0 || found.len() < MOST_RESULTS.min(MOST_BYTES / text.len())) {
        for (cleaner, text) in one_step(&found[next].text) {
            if found.iter().all(|known| known.text != text) {
                found.push(Cleaned { by: [&found[next].by[..], &[cleaner]].concat(), text });
            }
        }
        next += 1;
    }
    found.split_off(1)
}

fn one_step(text: &str) -> Vec<(&'static str, String)> {
    let mut steps = Vec::new();
    if text.contains(|c: char| c == '\x1B' || (c.is_control() && !c.is_ascii())) {
        let stripped = |(name, pattern): &(_, regex::Regex)| (*name, pattern.replace_all(text, "").into());
        steps.extend(strippers::PATTERNS.iter().map(stripped));
        steps.push(("anstream", strippers::anstream(text)));
    }
    if text.contains(is_droppable) {
        steps.extend(INVISIBLE.map(|(name, is_invisible)| (name, text.replace(is_invisible, ""))));
    }
    if !text.is_ascii() {
        steps.push(("NFKC", ComposingNormalizerBorrowed::new_nfkc().normalize(text).into()));
    }
    steps
}
