//! Gives every character its role and its readings, in the alphabet of `src/unicode/mod.rs`.

use std::collections::{BTreeMap, BTreeSet};

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup};

use crate::equate::{category, closure, is_mark, name, one_step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Plain,
    Delimiter,
    Square,
    Angle,
    LessThan,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub role: Role,
    /// The character as itself, then whatever else it can be read as.
    pub readings: Vec<String>,
}

impl Role {
    pub fn opens(self) -> bool {
        self >= Role::Square
    }
}

/// The class of every character, in order.
pub fn all() -> Vec<(char, Class)> {
    let twins: BTreeMap<char, BTreeSet<String>> = ('\0'..=char::MAX)
        .filter(|&c| !matches!(category(c), GeneralCategory::Unassigned | GeneralCategory::PrivateUse))
        .map(|c| (c, closure(c)))
        .collect();
    let shared = shared_letters(&twins);
    let none = BTreeSet::new();
    let classify = |c: char| {
        let own = twins.get(&c).unwrap_or(&none);
        let role = if own.is_empty() { Role::Plain } else { role(c, own) };
        if role.opens() {
            return Class { role, readings: vec!["<".into()] };
        }
        let itself = symbols(c);
        let mut others: BTreeSet<String> = own.iter().filter_map(|twin| reading(twin)).collect();
        others.extend(shared.get(&c).into_iter().flatten().cloned());
        if let Some(legacy) = windows_1252_twin(c) {
            others.extend(twins[&legacy].iter().filter_map(|twin| reading(twin)));
            others.extend(shared.get(&legacy).into_iter().flatten().cloned());
        }
        // The skeleton of `%` holds a slash, but nobody reads `<% name %>` as a close tag.
        others.retain(|other| !c.is_ascii() || other.bytes().all(|s| s.is_ascii_alphanumeric()));
        others.extend(after_cleaning(c));
        let is_gap = |text: &str| !text.contains(|s: char| s.is_ascii_alphanumeric() || s == '?');
        others.retain(|other| *other != itself && !(other == "." && is_gap(&itself)));
        Class { role, readings: [itself].into_iter().chain(others).collect() }
    };
    ('\0'..=char::MAX).map(|c| (c, classify(c))).collect()
}

/// What is left of `c` once a host has dropped it or applied NFKC, where its twins do not say so.
fn after_cleaning(c: char) -> Option<String> {
    let is_dropped = match category(c) {
        GeneralCategory::Control => !matches!(c, '\t' | '\n'),
        GeneralCategory::LineSeparator | GeneralCategory::ParagraphSeparator => true,
        GeneralCategory::PrivateUse | GeneralCategory::Unassigned => true,
        _ => c == char::REPLACEMENT_CHARACTER,
    };
    if is_dropped {
        return Some("~".into());
    }
    let [normal, ..] = one_step(&c.to_string());
    let mut spelled: Vec<char> = normal.chars().flat_map(|c| Vec::from_iter(symbols(c).chars())).collect();
    spelled.dedup_by(|a, b| a == b && !a.is_ascii_alphanumeric());
    (spelled == ['~'] || spelled.contains(&'?')).then(|| spelled.into_iter().collect())
}

/// HTML decodes a reference to a C1 control as Windows-1252, and attribute values hold such references.
fn windows_1252_twin(c: char) -> Option<char> {
    let is_c1 = ('\u{80}'..='\u{9F}').contains(&c);
    is_c1.then(|| htmlize::unescape(format!("&#{};", u32::from(c))).parse().ok())?
}

/// Non-ASCII characters that are equated with each other stand for the same letters: `є` has the
/// skeleton of `ε`, whose capital has the skeleton `E`. ASCII links nothing, or all letters would merge.
fn shared_letters(twins: &BTreeMap<char, BTreeSet<String>>) -> BTreeMap<char, BTreeSet<String>> {
    let mut by_skeleton: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let skeleton = |c: char| {
        let [.., skeleton] = one_step(&c.to_string());
        skeleton
    };
    for (&c, own) in twins {
        let is_letter = |text: &String| text.bytes().all(|s| s.is_ascii_alphanumeric());
        let mut letters = own.iter().filter_map(|twin| reading(twin)).filter(is_letter).peekable();
        if letters.peek().is_some() && !skeleton(c).is_ascii() {
            by_skeleton.entry(skeleton(c)).or_default().extend(letters);
        }
    }
    let letters_of = |own: &BTreeSet<String>| {
        own.iter().filter_map(|twin| by_skeleton.get(twin)).flatten().cloned().collect()
    };
    twins.iter().filter(|(c, _)| !c.is_ascii()).map(|(&c, own)| (c, letters_of(own))).collect()
}

fn role(c: char, twins: &BTreeSet<String>) -> Role {
    let looks_like = |edge: &str| twins.iter().any(|twin| twin.starts_with(edge) || twin.ends_with(edge));
    let name = name(c);
    let named =
        |shapes: &[&str]| !name.starts_with("TAG ") && shapes.iter().any(|shape| name.contains(shape));
    let angle = named(&["ANGLE BRACKET", "ANGLE QUOTATION MARK"]);
    let square = named(&["SQUARE BRACKET", "LENTICULAR BRA", "TORTOISE SHELL BRACKET"]);
    let opening = name.contains("LEFT") && !is_mark(c);
    let is_triangle = ('\u{25A0}'..='\u{25FF}').contains(&c) && named(&["LEFT-POINTING"]);
    if looks_like("<") {
        Role::LessThan
    } else if (angle && opening) || is_triangle || matches!(c, '≺' | '⊲') {
        Role::Angle
    } else if looks_like("[") || (square && opening) {
        Role::Square
    } else if angle || looks_like(">") || looks_like("\"") || twins.contains("''") {
        Role::Delimiter
    } else {
        Role::Plain
    }
}

/// A twin as a reading. One with a foreign letter adds nothing, since it would end every marker.
fn reading(twin: &str) -> Option<String> {
    let spelled: String = twin.chars().map(symbols).collect();
    let mut visible: Vec<char> = spelled.replace('"', ".").chars().filter(|&s| s != '~').collect();
    visible.dedup_by(|a, b| a == b && !a.is_ascii_alphanumeric());
    let usable = !visible.is_empty() && !visible.contains(&'?') && !twin.contains(['<', '[']);
    usable.then(|| visible.into_iter().collect())
}

fn symbols(c: char) -> String {
    use GeneralCategory as Category;
    let category = category(c);
    let symbol = match c.to_ascii_lowercase() {
        'm' => return "rn".into(),
        'i' | '1' => 'l',
        '0' => 'o',
        ascii @ ('a'..='z' | '2'..='9' | '/' | '=' | '>') => ascii,
        '"' | '{' => '"',
        '\\' | '\u{1C}'..='\u{1F}' => ' ',
        _ if c.is_whitespace() => ' ',
        _ if CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) => '~',
        _ if is_mark(c) || matches!(category, Category::Control | Category::Format) => '~',
        _ if matches!(category, Category::DashPunctuation | Category::ConnectorPunctuation) => '_',
        _ if GeneralCategoryGroup::Letter.contains(category) || category == Category::DecimalNumber => '?',
        _ => '.',
    };
    symbol.into()
}
