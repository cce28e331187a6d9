//! The rules of a fence, asked one character at a time.

use super::automaton::Automaton;
use super::command_word::condensed;
use super::hazard::Rules;
use super::name::{Name, Places};
use super::primitive::Extent;
use super::progress::{Incremental, Outlook, Paused, PerName, streaming};
use super::sequence::ESC;
use super::trie::Nodes;

/// How far a candidate has come in the rules of a fence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Progress {
    /// A close tag needs no entry, since each start of one is the start of a marker.
    Automata(Paused<Nodes>, PerName<Places>),
    /// It may become an escape.
    Escape(String),
    /// It may become a greedy sequence, as this text may.
    Sequence(String),
}

impl Rules {
    /// Only what coloured logs are full of is worth remembering.
    fn sequence_outlook(&self, text: String) -> Outlook<Progress> {
        const COMMON_AFTER_A_WORD: [&str; 6] = ["\u{1B}", "\u{1B}[", "\u{1B}]", "[", "]", "\r"];
        match self.hazard(&text, Extent::Prefix, 0) {
            Err(nom::Err::Error(_)) => return Outlook::Never,
            Err(nom::Err::Incomplete(_)) if self.tokens.start(ESC).is_empty() => {}
            _ => return Outlook::Ask,
        }
        // The command's own `[` may still start a marker or a token.
        let is_only_a_sequence =
            matches!(self.text_hazard(&text[1..], Extent::Prefix), Err(nom::Err::Error(_)));
        let is_common = |end| {
            text.strip_suffix(end).is_some_and(|start| start.len() > 3 && condensed(start) == Some(start))
        };
        match condensed(&text).filter(|_| is_only_a_sequence) {
            Some(condensed) => Outlook::Open(Progress::Sequence(condensed.into())),
            None if text == "\u{1B}[" || COMMON_AFTER_A_WORD.into_iter().any(is_common) => {
                Outlook::Open(Progress::Sequence(text))
            }
            None => Outlook::Ask,
        }
    }

    fn outlook(tokens: Paused<Nodes>, markers: PerName<Places>) -> Outlook<Progress> {
        let is_empty = tokens.state.is_empty() && markers.iter().all(|marker| Name::is_empty(&marker.state));
        // Ordinary text seldom gets this far into a name, and remembering it would crowd out what it does hold.
        let rare_from = |marker: &Paused<Places>| if marker.has_backslash { 1 } else { 3 };
        let is_rare = markers.iter().any(|marker| marker.state.letters() >= rare_from(marker));
        match (is_empty, is_rare) {
            (true, _) => Outlook::Never,
            (_, true) => Outlook::Ask,
            _ => Outlook::Open(Progress::Automata(tokens, markers)),
        }
    }
}

impl Incremental for Rules {
    type Progress = Progress;

    fn firsts(&self) -> Vec<char> {
        self.first_characters().collect()
    }

    fn first(&self, c: char) -> Outlook<Progress> {
        match self.hazard(c.encode_utf8(&mut [0; 4]), Extent::Prefix, 0) {
            Err(nom::Err::Error(_)) => Outlook::Never,
            Err(nom::Err::Incomplete(_)) if c == '&' => Outlook::Open(Progress::Escape(c.into())),
            Err(nom::Err::Incomplete(_)) if c == ESC => Outlook::Open(Progress::Sequence(c.into())),
            Err(nom::Err::Incomplete(_)) if !Self::OTHER_FIRSTS.contains(&c) => {
                let markers = self.names.iter().map(|name| Paused::at(name.start(c)));
                Self::outlook(Paused::at(self.tokens.start(c)), markers.collect())
            }
            _ => Outlook::Ask,
        }
    }

    fn next(&self, progress: &Progress, c: char) -> Outlook<Progress> {
        match progress {
            Progress::Automata(tokens, markers) => {
                let markers = markers.iter().zip(&self.names).map(|(marker, name)| marker.next(name, c));
                match (tokens.next(&*self.tokens, c), markers.collect()) {
                    (Some(tokens), Some(markers)) => Self::outlook(tokens, markers),
                    _ => Outlook::Ask,
                }
            }
            Progress::Sequence(so_far) => self.sequence_outlook(format!("{so_far}{c}")),
            Progress::Escape(so_far) => {
                let rule =
                    streaming(&[], |text| self.hazard(text, Extent::Prefix, 0).map(|(rest, _)| (rest, ())));
                match rule.next(so_far, c) {
                    Outlook::Never => Outlook::Never,
                    Outlook::Open(text) => Outlook::Open(Progress::Escape(text)),
                    Outlook::Ask => Outlook::Ask,
                }
            }
        }
    }
}

/// The table says no for a condensed text, so the rule must say the same for each text that it stands for.
#[test]
fn a_colour_command_is_turned_down_only_where_the_rule_turns_it_down() {
    let fence = crate::Fence::default();
    let rules = &fence.scanner().rules;
    let ends = Vec::from_iter((0..0x80).map(char::from).chain("\u{9C}\u{200B}é\u{301}＜".chars()));
    let mut turned_down = 0;
    for start in ["0", "38;2;1;2;3", "1m", "01;34msrc/a.rs", "2K", "0mthink", "0m&lt", "1;A", "0m&#X0"] {
        for (first, second) in ends.iter().flat_map(|first| ends.iter().map(move |second| (first, second))) {
            let text = format!("\u{1B}[{start}{first}{second}");
            let outlook = text.chars().skip(1).fold(rules.first(ESC), |outlook, c| match outlook {
                Outlook::Open(progress) => rules.next(&progress, c),
                decided => decided,
            });
            if outlook == Outlook::Never {
                assert!(
                    matches!(rules.hazard(&text, Extent::Prefix, 0), Err(nom::Err::Error(_))),
                    "{text:?}"
                );
                turned_down += 1;
            }
        }
    }
    assert!(turned_down > 10_000, "{turned_down}");
}
