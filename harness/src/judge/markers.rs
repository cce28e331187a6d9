//! Searches folded text for markers, following every reading of it at once.

use super::characters::{self, Symbol};
use super::spellings::{self, Rivals, Tangled, Way};
use super::{Bound, UNDECIDED_AFTER, escapes, json, references};

/// A tag name, folded.
#[derive(Clone, Debug)]
pub struct Name {
    text: String,
    letters: Vec<u8>,
    /// How many letters precede each joiner that stands between two words.
    joints: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    BeforeSlash,
    Closing {
        matched: usize,
    },
    /// `joined` is whether a joiner was seen since the last letter; `kept` counts such joints.
    Opening {
        matched: usize,
        kept: usize,
        joined: bool,
    },
    BeforeWord,
    InWord,
    AfterWord,
    Found,
}

impl Name {
    /// Folds a name that matches `[a-z][a-z0-9_-]*`.
    pub fn new(text: &str) -> Self {
        let mut letters = Vec::new();
        let mut joints = Vec::new();
        for word in text.split(['_', '-']).filter(|word| !word.is_empty()) {
            joints.extend(Some(letters.len()).filter(|&count| count > 0));
            letters.extend(word.chars().flat_map(characters::spell));
        }
        let text = text.to_owned();
        Self { text, letters, joints }
    }

    /// The name as it was given.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether the stricter rules for names like `data` apply.
    pub fn is_one_word(&self) -> bool {
        self.joints.is_empty()
    }

    /// Whether `text`, whose first character is an opener, starts with a marker.
    pub(super) fn starts_marker(&self, text: &str, bound: Bound) -> bool {
        let mut rest = text.chars();
        let opener = rest.next().expect("an opener");
        let may_open = match bound {
            Bound::Certain => !self.is_one_word() || opener == '<',
            Bound::Possible => !self.is_one_word() || opener != '[' || self.has_loose_joiner(),
        };
        let square = opener == '[' || (bound == Bound::Certain && opener != '<');
        let mut states = vec![State::BeforeSlash];
        if may_open {
            states.push(State::Opening { matched: 0, kept: 0, joined: false });
        }
        Search { name: self, bound, square }.run(rest.as_str(), states)
    }

    /// Whether `text` could be read as starting with the name, with no opener before it.
    pub fn could_start(&self, text: &str) -> bool {
        let search = Search { name: self, bound: Bound::Possible, square: false };
        search.run(text, vec![State::Closing { matched: 0 }])
    }

    /// Whether an opener before `text` would be certain to make it an open marker.
    pub fn is_live_without_opener(&self, text: &str) -> bool {
        let search = Search { name: self, bound: Bound::Certain, square: false };
        search.run(text, vec![State::Opening { matched: 0, kept: 0, joined: false }])
    }

    fn has_loose_joiner(&self) -> bool {
        self.text.ends_with(['_', '-'])
    }
}

struct Search<'a> {
    name: &'a Name,
    bound: Bound,
    /// Whether JSON's `"` and `{` end the gap before the slash.
    square: bool,
}

impl Search<'_> {
    fn run(&self, text: &str, start: Vec<State>) -> bool {
        let mut frontier: Vec<(usize, State)> = start.into_iter().map(|state| (0, state)).collect();
        let mut rivals = Rivals::default();
        while let Some((at, state)) = frontier.pop() {
            let Ok(cleaned) = self.ways_to_clean(text, at, &mut rivals) else { return true };
            for (reach, decoded) in self.ways_to_read(&text[at..]).chain(cleaned) {
                if self.generous() && at + reach >= UNDECIDED_AFTER {
                    return true;
                }
                let mut states = vec![state];
                for c in decoded.chars() {
                    states = self.read(&states, c, reach == c.len_utf8());
                }
                for state in states {
                    match self.after_name(state, &text[at + reach..]) {
                        Some(State::Found) => return true,
                        next => frontier.extend(next.map(|state| (at + reach, state))),
                    }
                }
            }
            frontier.sort_unstable_by(|a, b| b.cmp(a));
            frontier.dedup();
        }
        false
    }

    fn generous(&self) -> bool {
        self.bound == Bound::Possible
    }

    /// What only cleaning makes of the text at `at`.
    fn ways_to_clean(&self, text: &str, at: usize, rivals: &mut Rivals) -> Result<Vec<Way>, Tangled> {
        if !self.generous() {
            return Ok(vec![]);
        }
        rivals.pass(text, at, self.name.text == escapes::NAME)?;
        let interrupted = spellings::interrupted(&text[at..])?;
        let holds_opener =
            |&(length, _): &Way| text[at..at + length].contains(|c| characters::is_opener(c, self.bound));
        if interrupted.iter().any(holds_opener) {
            rivals.pass_other(at)?;
        }
        Ok([spellings::stripped(&text[at..])?, interrupted].concat())
    }

    /// The first character as itself and as the start of a reference, each with its length.
    fn ways_to_read(&self, text: &str) -> impl Iterator<Item = Way> {
        let literal = text.chars().next().map(|c| (c.to_string(), c.len_utf8()));
        let escape = json::escape(text).map(|(c, length)| (c.to_string(), length));
        // The letters in the library's own spellings are never letters of a name.
        let starts_own_spelling = move |(decoded, length): &(String, usize)| {
            let own = ["lt;", "gt;", "amp;", "quot;", "#X0"];
            decoded == "&" && own.iter().any(|s| text[*length..].starts_with(s))
        };
        let naive = self.generous().then(|| references::html(text, true)).flatten();
        [literal, references::html(text, false), naive, escape]
            .into_iter()
            .flatten()
            .filter(move |way| self.generous() || !starts_own_spelling(way))
            .map(|(decoded, length)| (length, decoded))
    }

    fn read(&self, states: &[State], c: char, literal: bool) -> Vec<State> {
        let ends_gap = self.square && matches!(c, '"' | '{') && (literal || !self.generous());
        let mut next = Vec::new();
        for &state in states {
            if ends_gap && state == State::BeforeSlash {
                continue;
            }
            for reading in characters::readings(c, self.bound) {
                let step = |state, &symbol| self.step(state, symbol);
                next.extend(reading.iter().try_fold(state, step));
            }
        }
        next
    }

    fn step(&self, state: State, symbol: Symbol) -> Option<State> {
        use State::*;
        let letters = &self.name.letters;
        let is_next = |matched: usize| symbol == Symbol::Letter(letters[matched]);
        let in_word = matches!(symbol, Symbol::Letter(_) | Symbol::OtherLetter);
        Some(match state {
            BeforeSlash if symbol == Symbol::Slash => Closing { matched: 0 },
            BeforeSlash if symbol.is_gap() => state,
            // The name ended inside a character that folds to several.
            Closing { matched } | Opening { matched, .. } if matched == letters.len() => {
                // What follows the name is the rest of that character. `l` and `o` may be digits.
                let goes_on =
                    matches!(symbol, Symbol::Letter(c) if c.is_ascii_lowercase() && !b"lo".contains(&c));
                let is_found = !goes_on && self.after_name(state, "") == Some(Found);
                return self.generous().then_some(if is_found { Found } else { state });
            }
            Closing { matched } if is_next(matched) => Closing { matched: matched + 1 },
            Closing { .. } if symbol.is_gap() => state,
            Opening { matched, kept, joined } if is_next(matched) => Opening {
                matched: matched + 1,
                kept: kept + usize::from(joined && self.name.joints.contains(&matched)),
                joined: false,
            },
            Opening { matched: 0, .. } if self.name.is_one_word() => {
                let unseen = symbol == Symbol::Filler || self.name.has_loose_joiner();
                return (self.generous() && unseen).then_some(state);
            }
            Opening { matched, kept, joined } if symbol.is_filler() => {
                Opening { matched, kept, joined: joined || symbol == Symbol::Joiner }
            }
            BeforeWord if symbol == Symbol::Closer && self.name.is_one_word() => Found,
            BeforeWord if symbol.is_filler() => state,
            BeforeWord | InWord if in_word => InWord,
            InWord | AfterWord if symbol == Symbol::Equals => Found,
            InWord if matches!(symbol, Symbol::Joiner | Symbol::Filler) => state,
            InWord | AfterWord if symbol.is_filler() => AfterWord,
            Found => Found,
            _ => return None,
        })
    }

    /// Applies the rules for what follows the name, once all its letters are matched.
    fn after_name(&self, state: State, rest: &str) -> Option<State> {
        let name = self.name;
        let after_letter = rest.strip_prefix(|c: char| c.is_ascii_alphabetic());
        let may_fuse =
            |c| characters::decompositions(c).iter().any(|parts| parts.starts_with(characters::is_droppable));
        let runs_on = after_letter.is_some_and(|rest| !rest.starts_with(may_fuse));
        let lenient = self.generous() && name.has_loose_joiner();
        match state {
            State::Closing { matched } if matched == name.letters.len() => {
                (lenient || !(name.is_one_word() && runs_on)).then_some(State::Found)
            }
            State::Opening { matched, kept, .. } if matched == name.letters.len() => {
                let enough = if self.generous() { 1 } else { name.joints.len().max(1) };
                let ends_tag = name.is_one_word() && rest.starts_with('>');
                if runs_on {
                    None
                } else if kept >= enough || lenient || ends_tag || starts_attribute(rest) {
                    Some(State::Found)
                } else {
                    self.generous().then_some(State::BeforeWord)
                }
            }
            _ => Some(state),
        }
    }
}

/// White space, an ASCII word and `=`.
fn starts_attribute(text: &str) -> bool {
    let word = text.trim_start_matches(characters::is_space);
    let rest = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    let starts_word = word.starts_with(|c: char| c.is_ascii_alphabetic());
    word.len() < text.len() && starts_word && rest.starts_with('=')
}
