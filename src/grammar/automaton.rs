//! Picking a reading in linear time.
//!
//! The rules for markers and tokens are about what a text is *read as*, and a text has many readings: `\n`
//! is a line feed or a backslash and a letter, `|` is a sign or an `l`, and `ESC [ 0 m` is there or gone.
//! Trying each combination against the rule would take exponential time. So each rule also exists as an
//! [`Automaton`], whose state is the *set* of places in the rule that some reading has reached.
//!
//! [`advance`] takes the text one character at a time, and moves the set over every reading of that
//! character. Where a longer spelling starts, a copy of the set is moved over what that spells, waits until
//! the literal characters have caught up, and joins them:
//!
//! ```text
//! text       <    /    e    x    t    e    r    \    n    a    l
//! literal    0    0    1    2    3    4    5    5    6    7    8      letters of the name so far
//! escape                                        └─── 5                `\n` as a gap; `a` ends it
//! ```
//!
//! Only a caller who wants the tree pays for [`pick`], which finds the spellings that led to the match.
//! The fuzz target `plain_grammar` holds the automata to the rules, which it runs on every reading in turn.

use std::collections::HashSet;
use std::hash::Hash;

use smallvec::SmallVec;

use super::escape::own_spelling;
use super::primitive::{Extent, NoAnswer, Parsed, miss, optional, tangled, undecided};
use super::spelling::Reader;
use super::{Sequence, Spelling, Written};
use crate::unicode::is_droppable;

/// A rule as a set of places that moves through a text. The default state is the empty set.
pub(crate) trait Automaton {
    type State: Clone + Default + Eq + Hash;
    const READER: Reader;
    /// False for an automaton that has its own way to keep later candidates from reading its text again.
    const COUNTS_RIVALS: bool = true;
    /// True where giving up would leave the text as it is. A tangled spelling is then read only as its characters.
    const READS_PAST_TANGLES: bool = false;

    /// The state after `c`, as the rule's first character.
    fn start(&self, c: char) -> Self::State;
    /// Moves over one of the reader's readings.
    fn read(&self, state: &Self::State, reading: &[u8]) -> Self::State;
    /// Moves over all readings of `c`.
    fn step(&self, state: &Self::State, c: char) -> Self::State;
    /// The same where `c` is written as itself.
    #[inline]
    fn step_literal(&self, state: &Self::State, c: char) -> Self::State {
        self.step(state, c)
    }
    fn join(state: &mut Self::State, other: &Self::State);
    fn is_empty(state: &Self::State) -> bool;
    /// Whether the rule has matched, given the text after it.
    fn is_complete(&self, state: &Self::State, rest: &str, extent: Extent) -> Result<bool, NoAnswer>;
}

/// The shortest match at the start of `input`, and the state that it ends in.
#[inline]
pub(crate) fn shortest<'a, A: Automaton>(rule: &A, input: &'a str, extent: Extent) -> Parsed<'a, A::State> {
    let mut chars = input.chars();
    let Some(first) = chars.next() else { return extent.settle(input, undecided()) };
    let state = rule.start(first);
    if A::is_empty(&state) { miss(input, "") } else { finish(rule, state, chars.as_str(), extent) }
}

/// The same for a caller who asks about this one candidate. No reading is left to a later candidate, so the answer
/// does not depend on what follows the match.
pub(crate) fn shortest_alone<'a, A: Automaton>(rule: &A, input: &'a str) -> Parsed<'a, ()> {
    let mut chars = input.chars();
    let state = chars.next().map(|first| rule.start(first)).unwrap_or_default();
    if A::is_empty(&state) {
        return miss(input, "");
    }
    match advance_among(rule, state, chars.as_str(), Extent::Whole, false)? {
        (Some(rest), _) => Ok((rest, ())),
        (None, _) => miss(chars.as_str(), ""),
    }
}

/// The rest of the shortest match, from a `state` that earlier text has led to.
#[inline]
pub(crate) fn finish<'a, A: Automaton>(
    rule: &A,
    state: A::State,
    input: &'a str,
    extent: Extent,
) -> Parsed<'a, A::State> {
    match advance(rule, state, input, extent)? {
        (Some(rest), state) => Ok((rest, state)),
        (None, state) if A::is_empty(&state) => miss(input, ""),
        (None, _) => extent.settle(input, undecided()),
    }
}

/// Moves `state` through `text` until it is complete or empty, or the text ends. If it is complete, the
/// text after the match comes with it.
#[inline]
pub(crate) fn advance<'a, A: Automaton>(
    rule: &A,
    state: A::State,
    text: &'a str,
    extent: Extent,
) -> Result<(Option<&'a str>, A::State), NoAnswer> {
    advance_among(rule, state, text, extent, A::COUNTS_RIVALS)
}

#[inline]
fn advance_among<'a, A: Automaton>(
    rule: &A,
    mut state: A::State,
    mut text: &'a str,
    extent: Extent,
    counts_rivals: bool,
) -> Result<(Option<&'a str>, A::State), NoAnswer> {
    let mut detours = Detours { waiting: SmallVec::new(), counts_rivals, rivals: 0, last_rival: None };
    loop {
        let is_empty = A::is_empty(&state);
        if is_empty && detours.waiting.is_empty() {
            return Ok((None, state));
        }
        if rule.is_complete(&state, text, extent)? {
            return Ok((Some(text), state));
        }
        let mut chars = text.chars();
        let Some(c) = chars.next() else { return Ok((None, state)) };
        if !is_empty && (A::READER.may_spell_otherwise(c) || A::READER == Reader::Host && is_droppable(c)) {
            detours.start(rule, &state, text, extent)?;
        }
        text = chars.as_str();
        let is_own = starts_own_escape(A::READER, c, text, extent)?;
        let next = if is_own { A::State::default() } else { rule.step_literal(&state, c) };
        if c == ' ' && next == state && detours.waiting.is_empty() {
            // More spaces would change nothing either.
            text = text.trim_start_matches(' ');
        }
        state = next;
        while let Some((_, arrived)) = detours.waiting.last().filter(|(left, _)| *left == text.len()) {
            A::join(&mut state, arrived);
            detours.waiting.pop();
        }
    }
}

/// The letters of our own escapes are never letters of a name. Otherwise escaping the second opener of
/// `</inbo</inbox>` would complete the first with the `X` of `&#X0`.
#[inline]
fn starts_own_escape(reader: Reader, c: char, rest: &str, extent: Extent) -> Result<bool, NoAnswer> {
    Ok(c == '&' && reader == Reader::Lenient && optional(extent.settle(rest, own_spelling(rest)))?.is_some())
}

/// The sets that have taken a spelling of several characters.
struct Detours<State> {
    /// Each with the length of the text after its spelling. The next to arrive is last.
    waiting: SmallVec<[(usize, State); 4]>,
    counts_rivals: bool,
    /// Later candidates that this one has passed over while they were alive. Each will read the same text
    /// again, so there must be few.
    rivals: usize,
    /// The latest one in a command, with the length of the text after that.
    last_rival: Option<(usize, State)>,
}

impl<State: Clone + Default + Eq> Detours<State> {
    const MAX_RIVALS: usize = 4;

    fn start<A: Automaton<State = State>>(
        &mut self,
        rule: &A,
        state: &State,
        text: &str,
        extent: Extent,
    ) -> Result<(), NoAnswer> {
        let mut spellings = SmallVec::<[_; 8]>::new();
        match A::READER.other_spellings(text, extent, &mut |rest, spelling| spellings.push((rest, spelling)))
        {
            Err(nom::Err::Failure(_)) if A::READS_PAST_TANGLES => {}
            answer => answer?,
        }
        spellings.sort_by_key(|(rest, _)| rest.len());
        let passed =
            spellings.first().map_or(text.ceil_char_boundary(1), |(rest, _)| text.len() - rest.len());
        let is_command = matches!(spellings.first(), Some((_, Spelling::Sequence(Sequence::Command { .. }))));
        let is_left_to_rival = self.counts_rivals && self.pass_rival(rule, state, text, passed, is_command);
        if self.rivals > Self::MAX_RIVALS {
            return Err(tangled(text));
        }
        for (rest, spelling) in &spellings[usize::from(is_left_to_rival)..] {
            let mut next = state.clone();
            for c in spelling.characters() {
                let is_own = starts_own_escape(A::READER, c, rest, extent)?;
                next = if is_own { State::default() } else { rule.step(&next, c) };
            }
            if !A::is_empty(&next) {
                let place = self.waiting.partition_point(|(left, _)| *left <= rest.len());
                self.waiting.insert(place, (rest.len(), next));
            }
        }
        Ok(())
    }

    /// Counts the rival in the first `passed` bytes of `text`, if they hold one. True if they are a command whose rival
    /// has got as far as `state`: should that match, it and the command's ESC are escaped, which stops this one too.
    fn pass_rival<A: Automaton<State = State>>(
        &mut self,
        rule: &A,
        state: &State,
        text: &str,
        passed: usize,
        is_command: bool,
    ) -> bool {
        let Some(rival) = rival(rule, &text[..passed]) else { return false };
        let mut both = rival.clone();
        A::join(&mut both, state);
        let is_left_to_rival = is_command && both == rival;
        // In a run of `ESC [ A`, each `[A` starts a token as well as the one before it, so only the last reads on.
        let continues_run =
            self.last_rival.as_ref().is_some_and(|(left, last)| (*left, last) == (text.len(), &rival));
        self.rivals += usize::from(!(is_left_to_rival || (is_command && continues_run)));
        self.last_rival = is_command.then_some((text.len() - passed, rival));
        is_left_to_rival
    }
}

/// A *rival* is a later candidate that starts in text which this one passes over.
///
/// The state of the candidates that start in `passed`, if any may outlive it.
fn rival<A: Automaton>(rule: &A, passed: &str) -> Option<A::State> {
    let (mut state, mut may_detour) = (A::State::default(), false);
    for c in passed.chars() {
        if !A::is_empty(&state) {
            may_detour |= A::READER.may_spell_otherwise(c);
            state = rule.step(&state, c);
        }
        A::join(&mut state, &rule.start(c));
    }
    (may_detour || !A::is_empty(&state)).then_some(state)
}

/// The spellings and readings that take `start` through `text` to a match that leaves `left` bytes.
///
/// It searches depth first, longer spellings before shorter ones, and never enters one place in one state twice.
pub(crate) fn pick<'a, A: Automaton>(
    rule: &A,
    start: A::State,
    text: &'a str,
    left: usize,
) -> Option<Vec<Written<'a>>> {
    // A reading that holds even before a letter comes first, so that the tree does not depend on what follows.
    let after = &text[text.len() - left..];
    ["a", after].into_iter().find_map(|after| pick_before(rule, start.clone(), text, left, after))
}

fn pick_before<'a, A: Automaton>(
    rule: &A,
    start: A::State,
    text: &'a str,
    left: usize,
    after: &str,
) -> Option<Vec<Written<'a>>> {
    let mut parts = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![(0, None, start, text)];
    while let Some((depth, part, state, text)) = pending.pop() {
        parts.truncate(depth);
        parts.extend(part);
        if text.len() == left && rule.is_complete(&state, after, Extent::Whole).ok()? {
            return Some(parts);
        }
        if text.len() <= left || A::is_empty(&state) || !seen.insert((text.len(), state.clone())) {
            continue;
        }
        for (rest, part) in A::READER.ways(text, Extent::Whole).ok()?.into_iter().rev() {
            if !is_own_escape(A::READER, &part.spelling, rest) {
                let next = rule.read(&state, part.reading.as_bytes());
                pending.push((parts.len(), Some(part), next, rest));
            }
        }
    }
    None
}

/// [`starts_own_escape`] for a spelling in a whole text.
pub(super) fn is_own_escape(reader: Reader, spelling: &Spelling, rest: &str) -> bool {
    spelling.characters().any(|c| starts_own_escape(reader, c, rest, Extent::Whole).unwrap_or_default())
}
