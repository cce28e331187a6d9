//! What cleaning may leave of the start of a text. Only the possible bound reads so: for the certain one,
//! [`cleaning`](super::cleaning) really cleans.

use std::collections::BTreeSet;

use super::characters::{decompositions, is_cleanable, is_droppable, is_mark};
use super::sequences::{self, Sequence};
use super::{json, references};

/// How many bytes are read, and what they stand for.
pub(super) type Way = (usize, String);

/// There are too many readings to follow, which excuses an escape.
#[derive(Debug)]
pub(super) struct Tangled;

/// The first character kept, decomposed or dropped, and the sequence that it starts stripped.
pub(super) fn by_host(text: &str) -> Result<Vec<Way>, Tangled> {
    let Some(c) = text.chars().next() else { return Ok(vec![]) };
    let readings = decompositions(c).into_iter().chain(is_droppable(c).then(String::new));
    Ok(readings.map(|reading| (c.len_utf8(), reading)).chain(stripped(text)?).collect())
}

/// The sequence at the start of `text`, stripped up to each of its ends.
pub(super) fn stripped(text: &str) -> Result<Vec<Way>, Tangled> {
    match Sequence::at(text) {
        Some(sequence) if sequence.is_unsettled => Err(Tangled),
        Some(sequence) => {
            let ends = [sequence.ends(text), sequence.late_ends(text).ok_or(Tangled)?].concat();
            Ok(ends.into_iter().map(|end| (end, String::new())).collect())
        }
        None => Ok(vec![]),
    }
}

/// The references and JSON escapes at the start of `text` that only cleaning completes.
pub(super) fn interrupted(text: &str) -> Result<Vec<Way>, Tangled> {
    const MOST_EFFORT: usize = 128;
    let plain = text.strip_prefix(['&', '\\']).map_or(text, |rest| {
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "#\\".contains(c))
    });
    let start = &text[..text.len() - plain.len()];
    let opens = || by_host(text).is_ok_and(|ways| ways.iter().any(|(_, part)| part == "&" || part == "\\"));
    if !plain.starts_with(is_cleanable) || !(is_unfinished(start) || (start.is_empty() && opens())) {
        return Ok(vec![]);
    }
    let (mut found, mut effort) = (Vec::new(), 0);
    let mut pending = vec![(start.len(), start.to_owned())];
    while let Some((at, before)) = pending.pop() {
        for (length, part) in by_host(&text[at..])? {
            let cleaned = format!("{before}{part}");
            effort += 1 + before.len() / 16;
            let escape = json::escape(&cleaned).map(|(c, length)| (c.to_string(), length));
            for (decoded, used) in references::html(&cleaned, true).into_iter().chain(escape) {
                if used == cleaned.len() && !part.is_empty() {
                    effort += used + (at - start.len());
                    found.push((at + length, decoded));
                } else if used > before.len() {
                    return Err(Tangled);
                }
            }
            let is_hex_letter = |c: char| c.is_ascii_hexdigit() && !c.is_ascii_digit();
            let fuses =
                before.starts_with("&#") && before.ends_with(is_hex_letter) && part.starts_with(is_mark);
            if effort > MOST_EFFORT || fuses {
                return Err(Tangled);
            }
            pending.extend(is_unfinished(&cleaned).then_some((at + length, cleaned)));
        }
    }
    Ok(found)
}

fn is_unfinished(text: &str) -> bool {
    let fits = |(c, wanted): (char, char)| if wanted == '0' { c.is_ascii_hexdigit() } else { c == wanted };
    let is_unit = (1..12).contains(&text.len()) && text.chars().zip(r"\u0000\u0000".chars()).all(fits);
    is_unit || references::is_unfinished(text)
}

/// The sequences that a candidate has passed over, and in which another could start.
#[derive(Debug, Default)]
pub(super) struct Rivals(BTreeSet<usize>);

impl Rivals {
    /// Notes what stands at `at`. No built-in token or default marker starts in a colour.
    pub(super) fn pass(&mut self, text: &str, at: usize, is_built_in: bool) -> Result<(), Tangled> {
        if Sequence::at(&text[at..]).is_some() && !(is_built_in && sequences::is_colour(&text[at..])) {
            self.0.insert(at);
        }
        self.check()
    }

    /// Notes a droppable character that starts a reserved token, or an interrupted spelling that holds an opener.
    pub(super) fn pass_other(&mut self, at: usize) -> Result<(), Tangled> {
        self.0.insert(at);
        self.check()
    }

    fn check(&self) -> Result<(), Tangled> {
        if self.0.len() > 4 { Err(Tangled) } else { Ok(()) }
    }
}
