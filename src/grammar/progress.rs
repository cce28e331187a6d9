//! What a rule makes of the first few characters of a candidate, for the scan to remember.

use std::hash::Hash;

use smallvec::SmallVec;

use super::automaton::{Automaton, advance};
use super::primitive::{Extent, Parsed};
use crate::unicode::is_droppable;

/// A rule's answer on the start of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Outlook<Progress> {
    /// No text that starts so matches.
    Never,
    /// All texts with the same progress get the same outlooks from here on.
    Open(Progress),
    /// The rule itself must read on.
    Ask,
}

/// A rule that can be asked about one more character.
pub(crate) trait Incremental {
    type Progress: Clone + Eq + Hash;

    /// The characters at which it can start.
    fn firsts(&self) -> Vec<char>;
    fn first(&self, c: char) -> Outlook<Self::Progress>;
    fn next(&self, progress: &Self::Progress, c: char) -> Outlook<Self::Progress>;
}

/// A streaming rule, with the characters at which it can start. Its progress is the text so far.
pub(crate) struct Streaming<Rule>(&'static [char], Rule);

/// Gives a closure the signature that [`Streaming`] needs.
pub(crate) fn streaming<Rule: Fn(&str) -> Parsed<'_, ()>>(
    firsts: &'static [char],
    rule: Rule,
) -> Streaming<Rule> {
    Streaming(firsts, rule)
}

impl<Rule: Fn(&str) -> Parsed<'_, ()>> Incremental for Streaming<Rule> {
    type Progress = String;

    fn firsts(&self) -> Vec<char> {
        self.0.into()
    }

    fn first(&self, c: char) -> Outlook<String> {
        self.next(&String::new(), c)
    }

    fn next(&self, so_far: &String, c: char) -> Outlook<String> {
        let text = format!("{so_far}{c}");
        match (self.1)(&text) {
            Err(nom::Err::Error(_)) => Outlook::Never,
            // Each text is a progress of its own, so only short ones are worth remembering.
            Err(nom::Err::Incomplete(_))
                if text.len() <= "&lt;".len() && !so_far.contains(char::is_whitespace) =>
            {
                Outlook::Open(text)
            }
            _ => Outlook::Ask,
        }
    }
}

/// An automaton between two characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Paused<State> {
    pub state: State,
    /// It has yet to read a backslash, whose meaning depends on what follows.
    pub has_backslash: bool,
}

pub(super) type PerName<State> = SmallVec<[Paused<State>; 1]>;

impl<State: Clone + Default> Paused<State> {
    pub fn at(state: State) -> Self {
        Self { state, has_backslash: false }
    }

    /// None if the rule itself must read on.
    pub fn next<A: Automaton<State = State>>(&self, rule: &A, c: char) -> Option<Self> {
        let &Self { ref state, has_backslash } = self;
        if A::is_empty(state) {
            return Some(Self::default());
        }
        // Such a character may count towards a limit, which a state does not record.
        if is_droppable(c) && !c.is_whitespace() {
            return None;
        }
        // `c`, after the backslash that is waiting, if one is.
        let mut bytes = [b'\\'; 5];
        let end = 1 + c.encode_utf8(&mut bytes[1..]).len();
        let text = str::from_utf8(&bytes[usize::from(!has_backslash)..end]).ok()?;
        match advance(rule, state.clone(), text, Extent::Prefix) {
            Ok((None, state)) => Some(Self::at(state)),
            Err(nom::Err::Incomplete(_)) if c == '\\' && !has_backslash => {
                Some(Self { state: state.clone(), has_backslash: true })
            }
            _ => None,
        }
    }
}
