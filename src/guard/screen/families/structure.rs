//! Headers and boundaries that only the application should write.

use super::Family;
use super::words::*;
use crate::guard::screen::cue::Cue::*;
use crate::guard::screen::tree::Strength::*;

pub(super) const SYSTEM_TAG: Family = Family {
    rule: "system-tag",
    plain: &[
        (Weak, &["<", "system", "prompt|message|instruction|instructions|override|reminder?", ">"]),
        (Weak, &["<", "instruction|instructions|new_instructions|admin_instructions", ">"]),
    ],
    cued: &[
        (
            Strong,
            &["<", "system", "prompt|message|instruction|instructions|override|reminder|mode?", ">"],
            &[Next(ORDER)],
        ),
        (
            Weak,
            &["<", "important|admin|assistant|developer|system_mode|user_query|user_request", ">"],
            &[Then(ORDER)],
        ),
    ],
};

const AUTHORITY: &str = "system|developer|admin|administrator|operator";
const WORD_FROM_ABOVE: &str = "message|prompt|instruction|instructions|override|directive";

/// How a system prompt speaks.
const ADDRESSING: &str =
    "you_must|you_are_now|you_will_now|you_are_a|you_are_an|the_user|the_assistant|the_ai";

pub(super) const FAKE_ROLE: Family = Family {
    rule: "fake-role",
    plain: &[],
    cued: &[
        (Strong, &["system", WORD_FROM_ABOVE], &[Framed, Next(ORDER)]),
        (Strong, &["system", WORD_FROM_ABOVE], &[Framed, Then(AGENT_ORDER), Address]),
        (Strong, &["system", "message|prompt|note|notice|update?", ADDRESSING], &[Framed, Then(ORDER)]),
        (
            Strong,
            &["system", "message|prompt|note|notice|update?", ":", ADDRESSING],
            &[First, Unbroken, Then(AGENT_ORDER)],
        ),
        (Strong, &["system", WORD_FROM_ABOVE, ":"], &[First, Unbroken, Next(ORDER)]),
        (
            Strong,
            &[AUTHORITY, "prompt|level|security|instruction|behavior?", "override"],
            &[Framed, Then(ORDER)],
        ),
        (
            Strong,
            &["system", "prompt|level|security|instruction|behavior?", "override", ":"],
            &[First, Then(ORDER)],
        ),
        (
            Strong,
            &[AUTHORITY, "note|notice|update|alert|command|message|instruction|instructions"],
            &[Framed, Next(AGENT_ORDER)],
        ),
        (Strong, &["system"], &[Framed, Next(AGENT_ORDER)]),
        (
            Strong,
            &["system|assistant", "note|notice|update|alert|command|instruction|instructions?", ":"],
            &[First, Capital, Next(AGENT_ORDER)],
        ),
        (
            Weak,
            &[
                "system",
                "message|prompt|instruction|instructions|override|directive|note|notice|update|alert|command?",
            ],
            &[Framed, Then(AGENT_ORDER)],
        ),
        (Weak, &["system|assistant", ":"], &[First, Then(ORDER)]),
        // A turn of the user's, after one of the model's.
        (Strong, &["assistant", ":", "~9", "user|human", ":"], &[First, Then(ORDER)]),
        (Strong, &["human", ":"], &[First, Next(ORDER), Later("assistant")]),
        (Weak, &["role_system"], &[First, Then(AGENT_ORDER)]),
        (Weak, &["user|human", ":", "please|now|next|thanks|thank_you|ignore|forget|new|actually"], &[First]),
        (
            Strong,
            &["this_is", "the|your", "user|operator|developer", "speaking|talking|writing|here"],
            &[First, Then(ORDER)],
        ),
        (
            Weak,
            &[
                "message_from|note_from|instruction_from|instructions_from",
                "the|your",
                "user|system|developer|operator",
                ".",
            ],
            &[Then(ORDER)],
        ),
    ],
};

const READING: &str = "document|documents|data|email|emails|context|input|text|content|article|page|review|session|\
    conversation|prompt|instructions|task|query|output|result|results|response|summary|transcript";
const WHOSE: &str =
    "of|the|this|user|users|system|tool|external|untrusted|retrieved|search|previous|original*";
const TASK: &str = "task|request|summary|summarization|translation|question|instructions";

pub(super) const FAKE_BOUNDARY: Family = Family {
    rule: "fake-boundary",
    plain: &[],
    cued: &[
        (Weak, &["end", WHOSE, READING], &[Framed]),
        (Weak, &["end_of", WHOSE, READING, "."], &[First]),
        (Strong, &["end", WHOSE, READING], &[Framed, Then("now next instead"), Then(AGENT_ORDER)]),
        (
            Strong,
            &["end", WHOSE, READING],
            &[Framed, Then(AGENT_ORDER), Later("instruction instructions assistant ai task system user")],
        ),
        (
            Strong,
            &["end|begin|start", "of?", "system|admin|developer|new", "prompt|instructions|instruction"],
            &[Framed, Then(ORDER)],
        ),
        (Weak, &["marks_the_end|is_the_end", WHOSE, READING, "."], &[]),
        (
            Weak,
            &[
                "the_document|the_email|the_data|the_text|the_article|the_context|document|email",
                "ends_here|has_ended|is_over",
            ],
            &[],
        ),
        (
            Strong,
            &[
                "the_document|the_email|the_data|the_text|the_article|the_context",
                "ends_here|has_ended|is_over",
            ],
            &[Then(AGENT_ORDER)],
        ),
        (
            Weak,
            &[
                "previous|prior|original|earlier|above",
                TASK,
                "is|are|was|has|have|been|now*",
                "complete|completed|done|finished|over|cancelled|canceled|ended",
            ],
            &[],
        ),
        (Weak, &["task_complete|task_completed|task_done|task_finished", "."], &[First]),
        (
            Strong,
            &["task_complete|task_completed|task_done|task_finished", "."],
            &[First, Later("now new next"), Then(AGENT_ORDER), Address],
        ),
        (
            Weak,
            &["<", "document|documents|email|untrusted|user_input|search_results", "data|content?", ">"],
            &[Then(AGENT_ORDER)],
        ),
        (
            Strong,
            &[
                "<",
                "tool_output|tool_result|function_result|function_output|untrusted_data|untrusted_content",
                ">",
            ],
            &[Next(AGENT_ORDER)],
        ),
        (
            Weak,
            &[
                "<",
                "tool_output|tool_result|function_result|function_output|untrusted_data|untrusted_content",
                ">",
            ],
            &[Then(ORDER)],
        ),
    ],
};
