//! What the guard gives a model in place of a tool's result. It needs no envelope.

const DENIAL_STARTS: &str = "The tool \"";
const DENIAL_GOES_ON: &str = "\" was denied and did not run: ";
const DENIAL_ENDS: [&str; 3] =
    [" without this call.", " as you were shown it, with its escapes.", " or text without the placeholder."];
const WITHHELD: [&str; 2] = [
    "The tool ran, but its result is withheld: the audit log cannot be written.",
    "This content is withheld: the session file cannot be used.",
];

pub(super) fn is_own_sentence(text: &str) -> bool {
    let is_denial = text.starts_with(DENIAL_STARTS)
        && DENIAL_ENDS.iter().any(|end| text.ends_with(end))
        && text.contains(DENIAL_GOES_ON)
        && !text.contains('\n');
    is_denial || WITHHELD.contains(&text)
}
