//! Which strings a character can be taken for.

use std::collections::BTreeSet;

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::CodePointMapData;
use icu_properties::props::{CanonicalCombiningClass, GeneralCategory, GeneralCategoryGroup};

pub fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

pub fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(category(c))
}

/// Whether normalisation may move a later mark in front of it.
pub fn is_combining(c: char) -> bool {
    let classes = CodePointMapData::<CanonicalCombiningClass>::new();
    let mut decomposed = DecomposingNormalizer::new_nfd().normalize_iter(std::iter::once(c));
    decomposed.all(|part| classes.get(part) != CanonicalCombiningClass::NotReordered)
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

/// Everything that those steps reach in any order, with accents dropped and small capitals raised.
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
    letters.map(|c| small_capital(c).unwrap_or(c)).collect()
}

fn small_capital(c: char) -> Option<char> {
    let name = name(c);
    let (script, letter) = name.split_once(" SMALL CAPITAL ")?;
    let is_latin = script.starts_with("LATIN") || script.starts_with("MODIFIER");
    letter.parse().ok().filter(|_| is_latin)
}
