//! What the rules make of the first few characters of a candidate, for the scan to remember.

use std::hash::Hash;

use smallvec::SmallVec;

use super::automaton::{Automaton, advance};
use super::bare_name::{Attempts, BareName};
use super::hazard::Rules;
use super::name::{Name, Readings};
use super::primitive::{Extent, Parsed};
use super::sequence::{ESC, condensed};
use super::trie::Nodes;
use crate::unicode::is_droppable;

/// A rule's answer on the start of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verdict<Progress> {
    /// No text that starts so matches.
    Miss,
    /// All texts with the same progress get the same verdicts from here on.
    Open(Progress),
    /// The rule itself must read on.
    Ask,
}

/// A rule that can be asked about one more character.
pub(crate) trait Incremental {
    type Progress: Clone + Eq + Hash;

    /// The characters at which it can start.
    fn firsts(&self) -> Vec<char>;
    fn first(&self, c: char) -> Verdict<Self::Progress>;
    fn next(&self, progress: &Self::Progress, c: char) -> Verdict<Self::Progress>;
}

/// A streaming rule, with the characters at which it can start. Its progress is the text so far.
pub(crate) struct Streaming<Rule>(pub &'static [char], pub Rule);

impl<Rule: Fn(&str) -> Parsed<'_, ()>> Incremental for Streaming<Rule> {
    type Progress = String;

    fn firsts(&self) -> Vec<char> {
        self.0.into()
    }

    fn first(&self, c: char) -> Verdict<String> {
        self.next(&String::new(), c)
    }

    fn next(&self, so_far: &String, c: char) -> Verdict<String> {
        let text = format!("{so_far}{c}");
        match (self.1)(&text) {
            Err(nom::Err::Error(_)) => Verdict::Miss,
            // Each text is a progress of its own, so only short ones are worth remembering.
            Err(nom::Err::Incomplete(_))
                if text.len() <= "&lt;".len() && !so_far.contains(char::is_whitespace) =>
            {
                Verdict::Open(text)
            }
            _ => Verdict::Ask,
        }
    }
}

/// The state of an automaton, and whether it has yet to read a backslash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Paused<State>(State, bool);

type PerName<State> = SmallVec<[Paused<State>; 1]>;

impl<State: Clone + Default> Paused<State> {
    /// None if the rule itself must read on.
    fn next<A: Automaton<State = State>>(&self, rule: &A, c: char) -> Option<Self> {
        let &Self(ref state, has_backslash) = self;
        if A::is_empty(state) {
            return Some(Self::default());
        }
        // Such a character may count towards a limit, which a state does not record.
        if is_droppable(c) && !c.is_whitespace() {
            return None;
        }
        let mut bytes = [b'\\'; 5];
        let end = 1 + c.encode_utf8(&mut bytes[1..]).len();
        let text = str::from_utf8(&bytes[usize::from(!has_backslash)..end]).ok()?;
        match advance(rule, state.clone(), text, Extent::Prefix) {
            Ok((None, state)) => Some(Self(state, false)),
            Err(nom::Err::Incomplete(_)) if c == '\\' && !has_backslash => Some(Self(state.clone(), true)),
            _ => None,
        }
    }
}

/// How far a candidate has come in the rules of a fence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Progress {
    /// A close tag needs no entry, since each start of one is the start of a marker.
    Automata(Paused<Nodes>, PerName<Readings>),
    /// It may become an escape.
    Escape(String),
    /// It may become a greedy sequence, as this text may.
    Sequence(String),
}

impl Rules {
    /// Only what coloured logs are full of is worth remembering.
    fn sequence_verdict(&self, text: String) -> Verdict<Progress> {
        const COMMON_AFTER_A_WORD: [&str; 6] = ["\u{1B}", "\u{1B}[", "\u{1B}]", "[", "]", "\r"];
        match self.hazard(&text, Extent::Prefix, 0) {
            Err(nom::Err::Error(_)) => return Verdict::Miss,
            Err(nom::Err::Incomplete(_)) if self.tokens.start(ESC).is_empty() => {}
            _ => return Verdict::Ask,
        }
        // The command's own `[` may still start a marker or a token.
        let is_only_a_sequence =
            matches!(self.text_hazard(&text[1..], Extent::Prefix), Err(nom::Err::Error(_)));
        let is_common = |end| {
            text.strip_suffix(end).is_some_and(|start| start.len() > 3 && condensed(start) == Some(start))
        };
        match condensed(&text).filter(|_| is_only_a_sequence) {
            Some(condensed) => Verdict::Open(Progress::Sequence(condensed.into())),
            None if text == "\u{1B}[" || COMMON_AFTER_A_WORD.into_iter().any(is_common) => {
                Verdict::Open(Progress::Sequence(text))
            }
            None => Verdict::Ask,
        }
    }

    fn verdict(tokens: Paused<Nodes>, markers: PerName<Readings>) -> Verdict<Progress> {
        let is_empty = tokens.0.is_empty() && markers.iter().all(|marker| Name::is_empty(&marker.0));
        // Ordinary text seldom gets this far into a name, and remembering it would crowd out what it does hold.
        let is_rare = markers
            .iter()
            .any(|Paused(readings, has_backslash)| readings.letters() + 2 * u32::from(*has_backslash) >= 3);
        match (is_empty, is_rare) {
            (true, _) => Verdict::Miss,
            (_, true) => Verdict::Ask,
            _ => Verdict::Open(Progress::Automata(tokens, markers)),
        }
    }
}

impl Incremental for Rules {
    type Progress = Progress;

    fn firsts(&self) -> Vec<char> {
        self.first_characters().collect()
    }

    fn first(&self, c: char) -> Verdict<Progress> {
        match self.hazard(c.encode_utf8(&mut [0; 4]), Extent::Prefix, 0) {
            Err(nom::Err::Error(_)) => Verdict::Miss,
            Err(nom::Err::Incomplete(_)) if c == '&' => Verdict::Open(Progress::Escape(c.into())),
            Err(nom::Err::Incomplete(_)) if c == ESC => Verdict::Open(Progress::Sequence(c.into())),
            Err(nom::Err::Incomplete(_)) if !Self::OTHER_FIRSTS.contains(&c) => {
                let markers = self.names.iter().map(|name| Paused(name.start(c), false));
                Self::verdict(Paused(self.tokens.start(c), false), markers.collect())
            }
            _ => Verdict::Ask,
        }
    }

    fn next(&self, progress: &Progress, c: char) -> Verdict<Progress> {
        match progress {
            Progress::Automata(tokens, markers) => {
                let markers = markers.iter().zip(&self.names).map(|(marker, name)| marker.next(name, c));
                match (tokens.next(&*self.tokens, c), markers.collect()) {
                    (Some(tokens), Some(markers)) => Self::verdict(tokens, markers),
                    _ => Verdict::Ask,
                }
            }
            Progress::Sequence(so_far) => self.sequence_verdict(format!("{so_far}{c}")),
            Progress::Escape(so_far) => {
                let rule =
                    streaming(&[], |text| self.hazard(text, Extent::Prefix, 0).map(|(rest, _)| (rest, ())));
                match rule.next(so_far, c) {
                    Verdict::Miss => Verdict::Miss,
                    Verdict::Open(text) => Verdict::Open(Progress::Escape(text)),
                    Verdict::Ask => Verdict::Ask,
                }
            }
        }
    }
}

/// Gives a closure the signature that [`Streaming`] needs.
pub(crate) fn streaming<Rule: Fn(&str) -> Parsed<'_, ()>>(
    firsts: &'static [char],
    rule: Rule,
) -> Streaming<Rule> {
    Streaming(firsts, rule)
}

/// Any of these names, bare.
pub(crate) struct BareNames(pub Vec<Name>);

impl BareNames {
    fn verdict(attempts: Option<PerName<Attempts>>) -> Verdict<PerName<Attempts>> {
        match attempts {
            Some(attempts) if attempts.iter().all(|attempt| BareName::is_empty(&attempt.0)) => Verdict::Miss,
            Some(attempts) => Verdict::Open(attempts),
            None => Verdict::Ask,
        }
    }
}

impl Incremental for BareNames {
    type Progress = PerName<Attempts>;

    fn firsts(&self) -> Vec<char> {
        self.0.iter().flat_map(|name| Vec::from_iter(BareName(name).firsts())).collect()
    }

    fn first(&self, c: char) -> Verdict<Self::Progress> {
        let start = |name| {
            let (matched, state) =
                advance(&BareName(name), BareName(name).start(c), "", Extent::Prefix).ok()?;
            matched.is_none().then_some(Paused(state, false))
        };
        Self::verdict(self.0.iter().map(start).collect())
    }

    fn next(&self, attempts: &Self::Progress, c: char) -> Verdict<Self::Progress> {
        Self::verdict(
            attempts.iter().zip(&self.0).map(|(attempt, name)| attempt.next(&BareName(name), c)).collect(),
        )
    }
}
