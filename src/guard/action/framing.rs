//! What may stand around the value in a reply: reasoning before it, and a code fence.

/// The tags around reasoning that are control tokens. Wrapping escapes them, so a model cannot have copied one from
/// an envelope. A chat template often puts the open tag in the prompt.
const TOKENS: [(&str, &str); 8] = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
];

/// Those that are ordinary text, and so count only as a pair.
const WORDS: [(&str, &str); 3] =
    [("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>"), ("<thought>", "</thought>")];

fn trimmed(reply: &str) -> &str {
    reply.trim_start_matches('\u{FEFF}').trim()
}

/// What follows a leading block of reasoning.
///
/// The first close tag ends the block. If the model quoted that one, its own follows, and the rest is no value.
/// The last one could instead be quoted after the answer, with a value of an attacker's choice behind it.
pub(super) fn after_reasoning(reply: &str) -> Option<&str> {
    let reply = trimmed(reply);
    let opens = |open: &str| reply.get(..open.len()).is_some_and(|start| start.eq_ignore_ascii_case(open));
    if let Some((_, close)) = TOKENS.iter().chain(&WORDS).find(|(open, _)| opens(open)) {
        let at = reply.to_ascii_lowercase().find(&close.to_ascii_lowercase())?;
        return Some(&reply[at + close.len()..]);
    }
    let (at, (open, close)) = TOKENS.iter().filter_map(|pair| Some((reply.find(pair.1)?, pair))).min()?;
    let starts_with_answer =
        reply.starts_with(['{', '[']) || reply.starts_with("```") || reply.starts_with("~~~");
    (!starts_with_answer && !reply[..at].contains(open)).then(|| &reply[at + close.len()..])
}

pub(super) fn inside_code_fence(reply: &str) -> Option<&str> {
    let reply = trimmed(reply);
    let mark = reply.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, rest) = reply.split_at(reply.len() - reply.trim_start_matches(mark).len());
    let inside = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?.trim_end_matches(mark);
    // The language, if any, is a word that starts with a letter.
    let inside = inside.trim_start_matches([' ', '\t']);
    let has_language = inside.starts_with(|c: char| c.is_ascii_alphabetic());
    Some(inside.trim_start_matches(|c: char| has_language && c.is_ascii_alphanumeric()))
}
