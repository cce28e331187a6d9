//! What the guard gives a model in place of a tool's result. It needs no envelope.

const DENIAL_STARTS: &str = "The tool \"";
const DENIAL_GOES_ON: &str = "\" was denied and did not run: ";
const DENIAL_ENDS: [&str; 3] =
    [" without this call.", " as you were shown it, with its escapes.", " or text without the placeholder."];
const WHOLE: [&str; 4] = [
    "The tool ran, but its result is withheld: the audit log cannot be written.",
    "This content is withheld: the session file cannot be used.",
    // What Pydantic AI and OpenAI Agents say when a person answers the gate's question with a no.
    "The tool call was denied.",
    "Tool execution was not approved.",
];

pub(super) fn is_own_sentence(text: &str) -> bool {
    let is_denial = text.starts_with(DENIAL_STARTS)
        && DENIAL_ENDS.iter().any(|end| text.ends_with(end))
        && text.contains(DENIAL_GOES_ON)
        && !text.contains('\n');
    is_denial || WHOLE.contains(&text)
}
