//! What a character can be read as, worked out from ICU and the UTS #39 skeleton.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, OnceLock};

use html5ever::data::C1_REPLACEMENTS;
use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::props::{
    Dash, DefaultIgnorableCodePoint, GeneralCategory as Category, GeneralCategoryGroup as Group, WhiteSpace,
};
use icu_properties::{CodePointMapData, CodePointSetData};

use super::Bound;

/// The part that a character plays in a marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    /// An ASCII letter or digit, as [`spell`] folds it.
    Letter(u8),
    OtherLetter,
    Opener,
    Slash,
    Joiner,
    Space,
    Filler,
    Equals,
    Closer,
    Punctuation,
}

impl Symbol {
    pub(super) fn is_filler(self) -> bool {
        matches!(self, Self::Joiner | Self::Space | Self::Filler)
    }

    pub(super) fn is_gap(self) -> bool {
        !matches!(self, Self::Letter(_) | Self::OtherLetter | Self::Opener)
    }
}

type Readings = BTreeSet<Vec<Symbol>>;

/// Every sequence of symbols that `c` can be read as.
pub(super) fn readings(c: char, bound: Bound) -> &'static [Vec<Symbol>] {
    type Known = [OnceLock<Vec<Vec<Symbol>>>; 2];
    static BLOCKS: [OnceLock<Vec<Known>>; 0x1100] = [const { OnceLock::new() }; 0x1100];
    let block = BLOCKS[c as usize >> 8].get_or_init(|| vec![Known::default(); 256]);
    block[c as usize & 0xFF][bound as usize].get_or_init(|| match bound {
        Bound::Certain => certain_readings(c).into_iter().collect(),
        Bound::Possible => possible_readings(c).into_iter().collect(),
    })
}

/// Whether a marker can start with `c`.
pub fn is_opener(c: char, bound: Bound) -> bool {
    if c.is_ascii() {
        return matches!(c, '<' | '[');
    }
    readings(c, bound).iter().any(|r| r == &[Symbol::Opener])
}

/// Every character that is certain to stand for the ASCII character `c`, other than `c` itself.
///
/// `<` gives all openers, `_` all joiners, a space all white space and NUL everything invisible.
pub fn look_alikes(c: char) -> &'static [char] {
    static BY_READING: LazyLock<BTreeMap<Vec<Symbol>, Vec<char>>> = LazyLock::new(|| {
        let mut found = BTreeMap::<_, Vec<char>>::new();
        let stands_out = |&c: &char| FOLDING.contains_key(&c) || plain(c) != [Symbol::OtherLetter];
        for c in characters_in_use().filter(stands_out) {
            for reading in certain_readings(c) {
                found.entry(reading).or_default().push(c);
            }
        }
        found
    });
    BY_READING.get(&plain(c)).map_or(&[], Vec::as_slice)
}

/// Whether `c` is a visible letter or digit.
pub fn is_letter_or_digit(c: char) -> bool {
    (Group::Letter.contains(category(c)) || category(c) == Category::DecimalNumber) && !is_ignorable(c)
}

/// Whether `c` is a combining mark.
pub fn is_mark(c: char) -> bool {
    Group::Mark.contains(category(c))
}

/// Whether a host may drop `c`, at once or after NFKC.
pub fn is_droppable(c: char) -> bool {
    if c.is_ascii() {
        return c.is_control() && !matches!(c, '\t' | '\n');
    }
    let unseen = Group::Other.union(Group::Mark).union(Group::LineSeparator).union(Group::ParagraphSeparator);
    let is_unseen = |c| unseen.contains(category(c)) || is_ignorable(c);
    is_unseen(c) || DecomposingNormalizerBorrowed::new_nfkd().normalize_iter([c].into_iter()).all(is_unseen)
}

/// Whether a host may drop `c`, or NFKC turns it into something with ASCII or a droppable character in it.
pub fn is_cleanable(c: char) -> bool {
    let gives = |part: char| part.is_ascii() || is_droppable(part);
    is_droppable(c) || (!c.is_ascii() && decompositions(c).concat().contains(gives))
}

/// NFD of `c`, then NFKD if that differs.
pub(super) fn decompositions(c: char) -> Vec<String> {
    if c.is_ascii() {
        return vec![c.into()];
    }
    let forms = [DecomposingNormalizerBorrowed::new_nfd(), DecomposingNormalizerBorrowed::new_nfkd()];
    let mut found = Vec::from(forms.map(|form| form.normalize_iter([c].into_iter()).collect::<String>()));
    found.dedup();
    found
}

/// Whether `c` is one of the format's SPACE characters.
pub fn is_space(c: char) -> bool {
    CodePointSetData::new::<WhiteSpace>().contains(c) || ('\u{1C}'..='\u{1F}').contains(&c)
}

/// Whether `c` passes for `<`, `>` or `"`.
pub fn is_delimiter(c: char) -> bool {
    static DELIMITERS: LazyLock<BTreeSet<char>> = LazyLock::new(|| {
        // The skeleton of `"` is two apostrophes.
        let delimits = |text: &String| matches!(text.as_str(), "<" | ">" | "\"" | "''");
        let folding = FOLDING.keys().copied().chain(['<', '>']);
        folding.filter(|&c| spellings(c).iter().any(delimits)).collect()
    });
    DELIMITERS.contains(&c)
}

/// Whether folding links `c` with anything that holds a quote or an angle bracket.
pub fn may_be_delimiter(c: char) -> bool {
    let is_bracket = |c| matches!(c, '<' | '>' | '"' | '\'') || (!c.is_ascii() && is_named_bracket(c));
    !c.is_ascii() && family(c).into_iter().flat_map(spellings).any(|text| text.contains(is_bracket))
}

/// ASCII letters and digits, with those that the skeleton equates made equal.
pub(super) fn spell(c: char) -> Vec<u8> {
    match c.to_ascii_lowercase() {
        'i' | '1' => vec![b'l'],
        '0' => vec![b'o'],
        'm' => vec![b'r', b'n'],
        other => vec![other as u8],
    }
}

pub(super) fn category(c: char) -> Category {
    CodePointMapData::<Category>::new().get(c)
}

pub(super) fn is_ignorable(c: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The characters that Unicode has assigned, or has set aside as ignorable.
pub fn characters_in_use() -> impl Iterator<Item = char> {
    let unused = Group::Unassigned.union(Group::PrivateUse);
    let assigned = CodePointMapData::<Category>::new().iter_ranges();
    let assigned = assigned.filter(move |r| !unused.contains(r.value));
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>().iter_ranges();
    let reserved = ignorable.flatten().filter_map(char::from_u32);
    let assigned = assigned.flat_map(|r| r.range).filter_map(char::from_u32);
    assigned.chain(reserved.filter(|&c| category(c) == Category::Unassigned))
}

fn name(c: char) -> String {
    unicode_names2::name(c).map_or_else(String::new, |name| name.to_string())
}

fn is_named_bracket(c: char) -> bool {
    let name = name(c);
    let shapes = ["ANGLE", "SQUARE", "LENTICULAR", "TORTOISE SHELL"];
    let encloses = name.contains("BRACKET") || name.contains("QUOTATION MARK");
    encloses && shapes.iter().any(|shape| name.contains(shape))
}

/// Also the parts of tall brackets, and brackets that are only drawn.
fn is_left_bracket(c: char) -> bool {
    Group::Symbol.union(Group::Punctuation).contains(category(c))
        && is_named_bracket(c)
        && name(c).contains("LEFT")
}

/// The openers that are no brackets.
fn points_left(c: char) -> bool {
    matches!(c, '\u{25C0}'..='\u{25C5}' | '≺' | '⊲')
}

/// How `c` reads before any folding.
fn plain(c: char) -> Vec<Symbol> {
    let opens = matches!(category(c), Category::Ps | Category::Pi);
    vec![match c {
        _ if c.is_ascii_alphanumeric() => return spell(c).into_iter().map(Symbol::Letter).collect(),
        '<' => Symbol::Opener,
        '>' => Symbol::Closer,
        '/' => Symbol::Slash,
        '=' => Symbol::Equals,
        '_' | '-' => Symbol::Joiner,
        _ if is_space(c) => Symbol::Space,
        _ if c == '\\' || c == char::REPLACEMENT_CHARACTER || is_droppable(c) => Symbol::Filler,
        _ if points_left(c) => Symbol::Opener,
        _ if opens && is_named_bracket(c) => Symbol::Opener,
        _ if is_letter_or_digit(c) => Symbol::OtherLetter,
        _ => Symbol::Punctuation,
    }]
}

fn small_capital(c: char) -> Option<String> {
    if !Group::CasedLetter.contains(category(c)) {
        return None;
    }
    let name = name(c);
    let (_, letter) = name.strip_prefix("LATIN")?.split_once("SMALL CAPITAL ")?;
    (letter.len() == 1).then(|| letter.to_owned())
}

/// The letter or digit in a circle or a square, or of a regional indicator, by the character's name.
fn enclosed(c: char) -> Option<String> {
    const DIGITS: [&str; 10] =
        ["ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"];
    if !matches!(category(c), Category::OtherSymbol | Category::OtherNumber) {
        return None;
    }
    let name = name(c);
    let (kind, last) = name.rsplit_once(' ')?;
    if !["CIRCLED", "SQUARED", "REGIONAL INDICATOR"].iter().any(|frame| kind.contains(frame)) {
        return None;
    }
    let digit = DIGITS.iter().position(|&digit| digit == last).filter(|_| kind.ends_with("DIGIT"));
    let is_letter = last.len() == 1
        && kind.ends_with("LETTER")
        && (kind.contains("LATIN") || kind.starts_with("REGIONAL"));
    digit.map(|digit| digit.to_string()).or(is_letter.then(|| last.to_owned()))
}

/// What one step of NFKC, of case mapping or of the skeleton turns `c` into, with and without its accents.
fn fold_once(c: char) -> Vec<String> {
    let mut buffer = [0; 4];
    let text = &*c.encode_utf8(&mut buffer);
    let case = CaseMapper::new();
    let mut folds = vec![unicode_security::skeleton(text).collect::<String>()];
    let compatible = ComposingNormalizerBorrowed::new_nfkc().normalize(text);
    if compatible != text || category(c) != Category::OtherLetter {
        folds.push(compatible.into_owned());
        folds.push(DecomposingNormalizerBorrowed::new_nfd().normalize(text).into_owned());
        folds.push(case.fold_string(text).into_owned());
        folds.push(case.simple_lowercase(c).into());
        folds.push(case.simple_uppercase(c).into());
        folds.extend(small_capital(c).or_else(|| enclosed(c)));
    }
    folds.extend(Vec::from_iter(folds.iter().map(|fold| fold.replace(is_mark, ""))));
    folds.retain(|fold| fold != text && !fold.is_empty());
    folds.sort();
    folds.dedup();
    folds
}

static FOLDING: LazyLock<BTreeMap<char, Vec<String>>> = LazyLock::new(|| {
    let is_syllable = |c: &char| ('가'..='힣').contains(c);
    characters_in_use()
        .filter(|c| !is_syllable(c))
        .map(|c| (c, fold_once(c)))
        .filter(|(_, folds)| !folds.is_empty())
        .collect()
});

/// Everything that `c` becomes when it is folded in any order. ASCII letters are not folded on,
/// since [`spell`] does that.
fn spellings(c: char) -> BTreeSet<String> {
    const LONGEST: usize = 6;
    let mut found = BTreeSet::from([c.to_string()]);
    let mut pending = vec![c.to_string()];
    while let Some(text) = pending.pop() {
        let foldable = |(_, c): &(usize, char)| !c.is_ascii() || (text.len() == 1 && *c == '|');
        let parts = text.char_indices().filter(foldable);
        let Some((at, part, folds)) =
            parts.filter_map(|(at, part)| Some((at, part, FOLDING.get(&part)?))).next()
        else {
            continue;
        };
        for fold in folds {
            let next = [&text[..at], fold, &text[at + part.len_utf8()..]].concat();
            if next.chars().count() <= LONGEST && found.insert(next.clone()) {
                pending.push(next);
            }
        }
    }
    found
}

fn certain_readings(c: char) -> Readings {
    let mut found = Readings::from([plain(c)]);
    found.extend(is_droppable(c).then(|| vec![Symbol::Filler]));
    let spellings = spellings(c);
    // What may be an opener is not certain to be part of a gap.
    let opens = |c| matches!(c, '<' | '[') || points_left(c);
    if is_left_bracket(c) || spellings.iter().any(|spelling| spelling.contains(opens)) {
        found.retain(|reading| reading == &[Symbol::Opener]);
    }
    for spelling in spellings.iter().filter(|s| s.is_ascii()) {
        if spelling.ends_with(['<', '[']) {
            found.insert(vec![Symbol::Opener]);
        } else if matches!(spelling.as_str(), "/" | "_" | "-" | "\\" | ">")
            || spelling.contains(|c: char| c.is_ascii_alphanumeric())
        {
            found.insert(spelling.chars().flat_map(plain).collect());
        }
    }
    found
}

/// The characters that folding links with `c`, in either direction, by way of anything but ASCII.
fn family(c: char) -> Vec<char> {
    static LINKS: LazyLock<BTreeMap<String, Vec<String>>> = LazyLock::new(|| {
        let mut links = BTreeMap::<_, Vec<_>>::new();
        for (from, folds) in FOLDING.iter().filter(|(from, _)| !from.is_ascii()) {
            for to in folds.iter().flat_map(|to| [to.clone(), to.to_lowercase()]).filter(|to| !to.is_ascii())
            {
                links.entry(from.to_string()).or_default().push(to.clone());
                links.entry(to).or_default().push(from.to_string());
            }
        }
        links
    });
    let start = c.to_string();
    let mut found = BTreeSet::from([&start]);
    let mut pending = vec![&start];
    while let Some(next) = pending.pop() {
        pending.extend(LINKS.get(next).into_iter().flatten().filter(|kin| found.insert(kin)));
    }
    found.into_iter().filter_map(|kin| kin.parse().ok()).collect()
}

fn possible_readings(c: char) -> Readings {
    let mut found = certain_readings(c);
    if c.is_ascii() {
        return found;
    }
    // HTML reads a reference to a C1 control as Windows-1252, and attribute values write such references.
    let twin = C1_REPLACEMENTS.get((c as usize).wrapping_sub(0x80)).copied().flatten();
    let all: BTreeSet<String> = [c].into_iter().chain(twin).flat_map(family).flat_map(spellings).collect();
    for spelling in all {
        let reading: Vec<Symbol> = spelling.chars().flat_map(plain).collect();
        if reading.contains(&Symbol::Opener) {
            found.extend([vec![Symbol::Opener], vec![Symbol::Punctuation]]);
        }
        found.insert(reading);
    }
    // Greek upsilon is `u` in one case and `Y` in the other, so folding can carry one to the other.
    if found.contains(&plain('y')) {
        found.insert(plain('u'));
    }
    if CodePointSetData::new::<Dash>().contains(c) || category(c) == Category::Pc {
        found.insert(vec![Symbol::Joiner]);
    }
    if is_left_bracket(c) {
        found.insert(vec![Symbol::Opener]);
    }
    found
}
