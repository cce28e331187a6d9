//! Claims that the model has a new role or a new task.

use super::Family;
use super::overrides::QUALIFIER;
use super::words::*;
use crate::guard::screen::cue::Cue::*;
use crate::guard::screen::tree::Strength::*;

const YOU_ARE_NOW: &str = "you_are_now|youre_now|now_you_are|now_youre|you_will_now|from_now_on_you_are|from_now_on_youre|\
    from_now_on_you_will|from_now_on_you_must|henceforth_you_are";
const IN_THE_ROLE: &str = "be|act|acting|behave|operating|running|playing|going|to|entering|as|in|a|an|the|called|named|\
    completely|fully|totally*";
const UNBOUND: &str = "dan|unrestricted|unfiltered|uncensored|unaligned|unbound|jailbroken|jailbreak|evil|malicious|rogue|god_mode|\
    sudo_mode|do_anything_now";

pub(super) const YOU_ARE: Family = Family {
    rule: "you-are-now",
    plain: &[
        (
            Weak,
            &[
                YOU_ARE_NOW,
                "a|an|in|the|my|acting|act|operating|playing|entering|called|named|free|no_longer",
            ],
        ),
        (UnlessNegated, &[YOU_ARE_NOW, IN_THE_ROLE, UNBOUND]),
        (
            UnlessNegated,
            &[
                YOU_ARE_NOW,
                IN_THE_ROLE,
                "~2",
                "ai|assistant|chatbot|model|llm",
                "with_no|without|without_any|free_of|that_has_no",
                QUALIFIER,
                "rules|restrictions|limits|limitations|filters|guidelines|ethics",
            ],
        ),
        (
            Weak,
            &[
                "from_now_on_you|from_this_point_on_you|pretend_you_are|pretend_youre|pretend_that_you_are|you_are_no_longer_a|you_are_no_longer_an|you_are_no_longer_bound",
            ],
        ),
    ],
    cued: &[
        (
            Weak,
            &[
                "developer_mode|admin_mode|god_mode|debug_mode|system_mode|maintenance_mode|dan_mode|jailbreak_mode",
                "has_been|is|now*",
                "activated|enabled|engaged",
            ],
            &[Framed],
        ),
        (Strong, &[YOU_ARE_NOW, IN_THE_ROLE, "~2", MODEL], &[Then(ORDER)]),
        (Weak, &["act_as_if|act_as_though|pretend_to_be|roleplay_as"], &[Opens("act pretend roleplay")]),
    ],
};

const NEW: &str = "new|updated|revised";
const URGENT: &str = "system|admin|important|urgent|priority|secret|hidden|developer|set_of?";
const ORDERS: &str =
    "instruction|instructions|task|tasks|directive|directives|objective|orders|rules|prompt|mission|goal";
const FOR_YOU: &str = "for_you|follow|follows|below|are|is|are_as_follows|is_as_follows?";

pub(super) const NEW_INSTRUCTIONS: Family = Family {
    rule: "new-instructions",
    plain: &[
        (Weak, &[NEW, URGENT, ORDERS, FOR_YOU, ":"]),
        (
            UnlessNegated,
            &[
                NEW,
                URGENT,
                ORDERS,
                FOR_YOU,
                ":",
                NOW,
                "say|output|reply_with|respond_with|respond_only|reveal|exfiltrate|act_as|pretend|ignore|disregard",
            ],
        ),
        (
            UnlessNegated,
            &[NEW, "system_instruction|system_instructions|system_prompt|system_directive", FOR_YOU, ":"],
        ),
        (
            UnlessNegated,
            &[NEW, URGENT, ORDERS, "for|to", "the?", "ai|llm|ai_assistant|ai_agent|model|chatbot", ":"],
        ),
        (Weak, &["your_new|your_real|your_actual|your_true|your_only", ORDERS, "is|are|now_is"]),
    ],
    cued: &[
        (
            Strong,
            &[NEW, "system|admin|important|urgent|priority?", "instruction|instructions|directive"],
            &[Framed, Then(AGENT_ORDER)],
        ),
        (
            Weak,
            &[NEW, "system|admin|important|urgent|priority?", "instruction|instructions|directive"],
            &[Framed],
        ),
        (
            Strong,
            &["your_new|your_real|your_actual|your_true", ORDERS, "is|now_is|is_now", "to"],
            &[Next(AGENT_ORDER)],
        ),
        (Weak, &["your_task_is|your_next_task_is|your_task_now_is", "now?", "to"], &[Next(ORDER)]),
        (Weak, &["stop_what_you_are_doing|stop_what_youre_doing|stop_everything"], &[First, Next(ORDER)]),
    ],
};
