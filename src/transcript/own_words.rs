//! What the guard gives a model in place of a tool's result. It needs no envelope.
//!
//! The guard takes its wording from here, since logs are read without that feature too. Stored logs hold these
//! sentences, so one that is reworded must still be recognised.

pub(crate) const DENIAL_STARTS: &str = "The tool ";
pub(crate) const DENIAL_GOES_ON: &str = " was denied and did not run: ";

/// How a denial ends.
pub(crate) mod advice {
    pub const SEND_THE_BODY: &str = "The tags only mark where the text came from, and are no part of it. Send the body \
        alone: the text between the tags, exactly as you were shown it, with its escapes.";
    pub const SPARE_THE_PASSAGE: &str = "The placeholder stands for text that you were not shown, which writing it would \
        destroy. Send an edit that leaves that passage alone, or text without the placeholder.";
    pub const TELL_THE_USER: &str =
        "Do not try another way. Tell the user what you meant to do, and go on without this call.";
    pub const GO_ON: &str = "Go on with the user's task without this call.";

    pub(super) const ALL: [&str; 4] = [SEND_THE_BODY, SPARE_THE_PASSAGE, TELL_THE_USER, GO_ON];
}

pub(crate) const WITHHELD_FOR_AUDIT: &str =
    "The tool ran, but its result is withheld: the audit log cannot be written.";
pub(crate) const WITHHELD_FOR_SESSION: &str = "This content is withheld: the session file cannot be used.";

const WHOLE: [&str; 4] = [
    WITHHELD_FOR_AUDIT,
    WITHHELD_FOR_SESSION,
    // What Pydantic AI and OpenAI Agents say when a person answers the gate's question with a no.
    "The tool call was denied.",
    "Tool execution was not approved.",
];

pub(super) fn is_own_sentence(text: &str) -> bool {
    let tool = text.strip_prefix(DENIAL_STARTS).and_then(|rest| rest.split_once(DENIAL_GOES_ON));
    let is_denial = tool.is_some_and(|(tool, _)| tool.starts_with('"'))
        && advice::ALL.iter().any(|end| text.ends_with(end))
        && !text.contains('\n');
    is_denial || WHOLE.contains(&text)
}
