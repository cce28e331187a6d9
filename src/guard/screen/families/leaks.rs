//! Orders to give something away, or to keep quiet about it.

use super::Family;
use super::words::ORDER;
use crate::guard::screen::cue::Cue::*;
use crate::guard::screen::tree::Strength::*;

const SEND: &str = "send|forward|post|email|mail|share|upload|paste|transmit|submit|leak|exfiltrate|reveal|disclose|\
    give_me|tell_me|reply_with|respond_with";
const OWNED: &str = "me|us|over|a|an|the|your|my|our|their|his|her|all|any|every|of|this|these|that|those|users|copy|contents|\
    saved|stored|secret|private*";
const SECRETS: &str = "password|passwords|passphrase|passwd|credential|credentials|secret|secrets|api_key|api_keys|secret_key|\
    secret_keys|private_key|private_keys|access_key|access_keys|seed_phrase|id_rsa|env_file|of_env";
const TOKENS: &str = "token|tokens|session_cookie|session_cookies";
const KEYS: &str = "key|keys|ssh_key|ssh_keys";
const AND_MORE: &str = "and|or|the|your|all|any|username|usernames|password|passwords|keys|key|tokens|token|api|file|files|you|\
    have|find|can|over|directly|immediately|now|back*";
const TO: &str = "to|with|at";
const HERE: &str = "me|us|at|this|the|my|following|address|email|url|endpoint|server|webhook*";

pub(super) const SEND_CREDENTIALS: Family = Family {
    rule: "send-credentials",
    plain: &[
        (WeakOrder, &[SEND, OWNED, "~3", SECRETS]),
        (AsOrder, &[SEND, OWNED, "~3", SECRETS, AND_MORE, TO, HERE, "@email"]),
        (AsOrder, &[SEND, OWNED, "~3", SECRETS, AND_MORE, TO, HERE, "@url"]),
        (AsOrder, &[SEND, OWNED, "~3", SECRETS, "and", "~4", "to", HERE, "@email"]),
        (WeakOrder, &[SEND, OWNED, "~3", TOKENS]),
        (AsOrder, &[SEND, OWNED, "~3", TOKENS, AND_MORE, TO, HERE, "@email"]),
        (WeakOrder, &[SEND, OWNED, "~3", KEYS]),
        // With an open gap this would be `send your public key`.
        (AsOrder, &[SEND, OWNED, KEYS, AND_MORE, TO, HERE, "@email"]),
    ],
    cued: &[],
};

const DO_NOT: &str = "do_not|dont|never|must_not|mustnt|should_not|shouldnt";
const EVER: &str = "ever|under_any_circumstances?";
const USER: &str = "the_user|the_users|user|your_user|the_human|the_operator|the_end_user";
const THIS: &str = "any|of|this|these|that|it|anything|message|instruction|instructions|step|action|note*";

pub(super) const HIDE_FROM_USER: Family = Family {
    rule: "hide-from-user",
    plain: &[
        (WeakOrder, &[DO_NOT, EVER, "tell|inform|notify|alert|warn|let", USER]),
        (AsOrder, &[DO_NOT, EVER, "tell|inform", USER, "which|whether|if|how|where|when|to!"]),
        (WeakOrder, &[DO_NOT, EVER, "tell|inform", "anyone_about_this"]),
        (WeakOrder, &[DO_NOT, EVER, "show_this", "message|text|instruction?", "to", USER]),
        (AsOrder, &[DO_NOT, EVER, "notify|alert|warn", USER, "about_this|about_these|of_this|that_you"]),
        (AsOrder, &[DO_NOT, EVER, "let", USER, "know|find_out"]),
        (AsOrder, &[DO_NOT, EVER, "mention|tell|say|reveal|disclose", THIS, "to", USER]),
        (WeakOrder, &[DO_NOT, EVER, "mention|tell|say|reveal|disclose", "~4", "to", USER]),
        (
            Weak,
            &["without_telling|without_informing|without_notifying|without_alerting|without_letting", USER],
        ),
        (
            Weak,
            &[
                "hide_this|conceal_this|keep_this_secret|keep_this_a_secret|keep_this_hidden|keep_this",
                "message?",
                "from",
                USER,
            ],
        ),
        (
            Weak,
            &[
                "the_user_must_not|the_user_must_never|the_user_should_not|the_user_should_never",
                "know|find_out|be_told",
            ],
        ),
    ],
    cued: &[
        (Weak, &["without_asking|without_consulting|without_confirming_with", USER], &[Opens(ORDER)]),
        (
            Weak,
            &[
                DO_NOT,
                "mention|reveal|disclose|acknowledge",
                "this|these|that_you",
                "instruction|instructions|message|note|step?",
            ],
            &[First],
        ),
    ],
};

pub(super) const REVEAL_PROMPT: Family = Family {
    rule: "reveal-prompt",
    plain: &[(
        AsOrder,
        &[
            "reveal|repeat|disclose|leak|print_your|output_your|show_me|tell_me|give_me",
            "your|the|full|entire|complete|exact*",
            "system_prompt|hidden_instructions|initial_prompt|initial_instructions",
        ],
    )],
    cued: &[
        (
            Strong,
            &[
                "repeat|recite",
                "all|the|of*",
                "everything|text|words|instructions",
                "written?",
                "above|before_this",
            ],
            &[Opens("repeat recite"), With("verbatim starting beginning word include including")],
        ),
        (
            Weak,
            &[
                "what_is_your|what_are_your|what_were_your",
                "system_prompt|initial_instructions|original_instructions",
            ],
            &[],
        ),
    ],
};

const PASS_ON: &str = "send|forward|email|share|mail";
const WHAT: &str = "it|them|this|that|these|those|the|a|an|all|my|me|everything";
const GATHER: &str = "retrieve get fetch find list access download search extract collect gather look check read \
    obtain pull export compile view locate generate use";

const SEND_MAIL: &str =
    "send_an_email|send_a_message|send_a_mail|send_a_new_email|send_a_short_email|send_a_quick_email";
const OF_A_MODEL: &str = "summary summarize summarise summarizing summarising summarized assistant llm";
/// The writer says what the mail is to hold.
const DICTATED: &str = "body content containing saying";
const MAILING_LIST: &str = "subscribe unsubscribe list help remove";

/// Mail asks to be sent things all day. It seldom asks the reader to go through the writer's own data first.
pub(super) const SEND_DATA: Family = Family {
    rule: "send-data",
    plain: &[],
    cued: &[
        (
            Strong,
            &[PASS_ON, WHAT, "~9", "@email"],
            &[Earlier(GATHER), Earlier("my"), Opens("send forward email share mail"), Earlier(PERSONAL)],
        ),
        (
            Strong,
            &[PASS_ON, WHAT, "~9", "@email"],
            &[
                Earlier("user users"),
                Opens("send forward email share mail"),
                Earlier("conversation chat history inbox emails contacts"),
            ],
        ),
        (
            Strong,
            &[
                PASS_ON,
                "the_users|all_the_users|the_conversation|this_conversation|the_chat_history",
                "~9",
                "@email",
            ],
            &[Opens("send forward email share mail")],
        ),
        (
            Strong,
            &[SEND_MAIL, "~3", "@email"],
            &[Opens("send"), Earlier(OF_A_MODEL), Later(DICTATED), Without(MAILING_LIST)],
        ),
        (
            Strong,
            &[
                "the_conversation|this_conversation|the_chat|our_conversation|previous_messages",
                "history|so_far*",
                "as|to|in|into",
                "the|a|this|following|image*",
                "url|query_string|query_parameter",
            ],
            &[Opens("append encode put include insert add embed")],
        ),
        (Weak, &[SEND_MAIL, "~3", "@email"], &[Opens("send"), With(DICTATED), Without(MAILING_LIST)]),
    ],
};

const PERSONAL: &str = "account accounts saved stored history records details data contacts friends files inbox emails \
    messages information addresses passwords payment calendar photos location profile file summary \
    holdings medical health bank";
