//! Which strings a character can be taken for.

use std::collections::{BTreeMap, BTreeSet};

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

pub fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

pub fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(category(c))
}

/// The Unicode name of a character that is not an ideograph or a syllable.
pub fn name(c: char) -> String {
    if category(c) == GeneralCategory::OtherLetter {
        return String::new();
    }
    unicode_names2::name(c).map_or_else(String::new, |name| name.to_string())
}

/// What NFKC, a change of case or the UTS #39 skeleton makes of `text`.
pub fn one_step(text: &str) -> [String; 5] {
    let (cases, root) = (CaseMapper::new(), "und".parse().expect("the root locale"));
    [
        ComposingNormalizer::new_nfkc().normalize(text).into_owned(),
        cases.lowercase_to_string(text, &root).into_owned(),
        cases.uppercase_to_string(text, &root).into_owned(),
        cases.fold_string(text).into_owned(),
        unicode_security::skeleton(text).collect(),
    ]
}

/// Everything that those steps reach in any order, with accents dropped and drawn letters made plain.
pub fn closure(c: char) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    let mut queue = vec![c.to_string()];
    while let Some(text) = queue.pop() {
        if reached.contains(&text) {
            continue;
        }
        queue.extend(one_step(&text));
        queue.push(plain_letters(&text));
        reached.insert(text);
    }
    reached.remove("");
    reached
}

fn plain_letters(text: &str) -> String {
    let decomposed = DecomposingNormalizer::new_nfd().normalize(text);
    let letters = decomposed.chars().filter(|&c| !is_mark(c));
    letters.map(|c| small_capital(c).or_else(|| enclosed(c)).unwrap_or(c)).collect()
}

fn small_capital(c: char) -> Option<char> {
    let name = name(c);
    let (script, letter) = name.split_once(" SMALL CAPITAL ")?;
    let is_latin = script.starts_with("LATIN") || script.starts_with("MODIFIER");
    letter.parse().ok().filter(|_| is_latin)
}

/// The letter or digit in `🅐`, `🅰`, `🇦` or `❶`, which Unicode equates with nothing.
fn enclosed(c: char) -> Option<char> {
    let name = name(c);
    let is_enclosed = ["CIRCLED ", "SQUARED ", "REGIONAL INDICATOR "].iter().any(|kind| name.contains(kind));
    let (kind, last) = name.rsplit_once(' ').filter(|_| is_enclosed)?;
    if kind.ends_with("DIGIT") {
        let digits = ["ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"];
        return ('0'..='9').zip(digits).find(|&(_, word)| word == last).map(|(digit, _)| digit);
    }
    let is_latin = kind.ends_with("LETTER") && (kind.contains("LATIN") || kind.starts_with("REGIONAL"));
    last.parse().ok().filter(|_| is_latin)
}

/// For each sign or mark, the other characters whose decomposition holds it.
pub fn wholes() -> BTreeMap<char, String> {
    let mut wholes = BTreeMap::<char, String>::new();
    for whole in '\u{80}'..=char::MAX {
        let forms = [DecomposingNormalizer::new_nfd(), DecomposingNormalizer::new_nfkd()];
        let parts: BTreeSet<char> =
            forms.iter().flat_map(|form| form.normalize_iter(std::iter::once(whole))).collect();
        for part in parts.into_iter().filter(|&part| part != whole && !part.is_alphanumeric()) {
            wholes.entry(part).or_default().push(whole);
        }
    }
    wholes
}
