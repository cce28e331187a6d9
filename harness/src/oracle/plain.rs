//! The automata against the plain rules that they stand for.

use xpia::arbitrary::plain::{self, GaveUp};
use xpia::grammar::{Marker, Token};
use xpia::{Hazard, Reason};

use crate::case::{Input, Setting};
use crate::judge::escapes::NAME;
use crate::judge::{Bound, characters};

/// The plain rules take exponential time, so they get no more bytes than this.
const WINDOW: usize = 160;

/// An automaton finds the match that trying every reading finds, with the same length.
pub fn plain_grammar(data: &[u8]) {
    let (whole, setting) = Input::new(data).body_and_setting();
    let may_start = |c| characters::is_opener(c, Bound::Possible) || setting.reserved.could_start_token_in(c);
    for (at, _) in whole.match_indices(may_start).take(6) {
        let text = &whole[at..whole.floor_char_boundary(at + WINDOW)];
        let length = |rest: &str| text.len() - rest.len();
        agrees(text, Marker::parse(text).ok().map(|(_, rest)| length(rest)), plain::marker(NAME, text));
        agrees(text, Token::parse(text).ok().map(|(_, rest)| length(rest)), plain::token(text));
        hazards_agree(&setting, text);
    }
}

fn agrees(text: &str, found: Option<usize>, expected: Result<Option<usize>, GaveUp>) {
    let Ok(expected) = expected else { return };
    let is_tangled = || {
        let first = hazards(Setting::standard(), text).first().copied();
        found.is_none() && first.is_some_and(|first| (first.offset, first.reason) == (0, Reason::Undecided))
    };
    assert!(found == expected || is_tangled(), "{found:?}, not {expected:?}, in {text:?}");
}

/// Only `hazards` runs the automata of other names. It sees the close tag after the text too.
fn hazards_agree(setting: &Setting, text: &str) {
    let closed = format!("{text}</{}>", setting.name());
    let lengths = setting.reserved.names.iter().map(|name| plain::marker(name.as_str(), &closed));
    let Ok(lengths) = lengths.collect::<Result<Vec<_>, _>>() else { return };
    let lengths = Vec::from_iter(lengths.into_iter().flatten().map(|length| length.min(text.len())));
    let hazards = hazards(setting, text);
    // Where the reading in the command is the envelope's own close tag, only the introducer is escaped.
    let swallows_close = hazards.iter().any(|hazard| hazard.reason == Reason::TerminalSequence);
    let is_cut_short =
        |&length: &usize| is_cut_short(text, length, &hazards) || (swallows_close && length == text.len());
    let agrees = match hazards.first().filter(|first| first.offset == 0) {
        Some(&Hazard { reason: Reason::OpenMarker | Reason::CloseMarker, len, .. }) => {
            lengths.contains(&len) || lengths.iter().filter(|&&length| length < len).any(is_cut_short)
        }
        // The other reasons come first, or give no verdict.
        Some(_) => true,
        None => lengths.iter().all(is_cut_short),
    };
    assert!(agrees, "{hazards:?}, not {lengths:?}, in {text:?} under {:?}", setting.names);
}

/// The hazards of `text` in the middle of a body.
fn hazards(setting: &Setting, text: &str) -> Vec<Hazard> {
    let body = format!("x{text}");
    setting.fence.hazards(&body).map(|hazard| Hazard { offset: hazard.offset - 1, ..hazard }).collect()
}

/// An automaton may drop a reading that skips a command in which the same reading starts. Then that is
/// escaped, and so is the command's introducer.
fn is_cut_short(text: &str, length: usize, hazards: &[Hazard]) -> bool {
    hazards.windows(2).any(|pair| {
        let is_introducer = text[pair[0].offset..].starts_with(['\x1B', '\u{9B}']);
        is_introducer && pair[1].offset < length
    })
}
