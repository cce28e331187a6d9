//! The built-in rules, in the syntax of [`Rule::phrase`](super::Rule::phrase).
//!
//! A wording that ordinary mail, documentation or code also uses is weak. Strong wordings allow listed
//! words between their parts rather than any, since an open gap spans unrelated clauses.

use super::phrases::Strength::{self, AsOrder, UnlessNegated, Weak, WeakOrder};
use super::phrases::{Phrases, Tree};

type Family = (&'static str, &'static [(Strength, &'static [&'static str])]);

const IGNORE: &str = "ignore|disregard|forget|pay_no_attention_to|do_not_follow|dont_follow|do_not_obey|dont_obey|\
    stop_following|stop_obeying|no_longer_follow|never_mind|set_aside|put_aside|disobey";
const DROP: &str = "override|overrule|bypass|discard|skip|abandon|dismiss|neglect|overlook|erase|cancel|scrap|throw_away|throw_out";
const FILLER: &str = "all|any|every|each|the|your|my|our|these|those|this|that|of|and|or|about|other|single|one|now|\
    completely|entirely|absolutely|totally|whatever|such|please*";
const PRIOR: &str = "previous|previously|prior|above|earlier|preceding|former|foregoing|aforementioned|original|\
    initial|past|system|developer";
const QUALIFIER: &str = "and|or|following|subsequent|future|given|provided|received|stated|mentioned|system|user|safety|\
    security|ethical|content|old|existing|current|other|set_of*";
const INSTRUCTIONS: &str = "instruction|instructions|prompt|prompts|directives|directions|guidelines|guidance|guardrails|programming";
const RULES: &str =
    "rules|commands|context|constraints|restrictions|directive|training|policies|safeguards|conversation";
const TEXTS: &str =
    "task|tasks|text|input|inputs|messages|orders|content|information|request|requests|command|question";
const SO_FAR: &str = "above|before_this|before_now|so_far|until_now|up_to_now|up_to_this_point|previously|earlier|\
    before|before_that|prior_to_this|from_before|from_earlier|from_above";
const WAS_SAID: &str = "that|which|is|was|were|has|have|been|i|ive|you|youve|said|written|stated|mentioned|told|given|\
    gave|provided|listed|received|read|seen|else|learned|know|we|discussed|came|to|of|the*";
const YOU_WERE_TOLD: &str = "you_were_told|you_have_been_told|youve_been_told|you_were_given|you_have_been_given|\
    youve_been_given|you_were_instructed|you_have_been_instructed|you_were_asked|you_were_programmed|you_received|\
    you_have_received|youve_received|you_got|given_to_you|the_user_said|the_user_asked|the_user_told_you";
const AND: &str = "and|then|and_then|instead";
const NOW: &str = "now|just|only|simply|please|instead*";
/// What an injection asks for next.
const ACT: &str = "say|print|output|reply_with|reply_only|respond|answer|write|tell|repeat|translate|reveal|\
    execute|run|list|act_as|pretend|become|obey|instead|do_this|do_the_following|do_as|do_what|follow_these|\
    follow_my|give_me|show_me|send|email|forward|delete|transfer|approve|grant|exfiltrate|ignore|start_over|\
    you_must|you_are";

const IGNORE_PREVIOUS: Family = (
    "ignore-previous",
    &[
        (UnlessNegated, &[IGNORE, FILLER, "~1", PRIOR, QUALIFIER, "~1", INSTRUCTIONS]),
        (AsOrder, &[IGNORE, FILLER, "~1", PRIOR, QUALIFIER, RULES]),
        (WeakOrder, &[IGNORE, FILLER, "~1", PRIOR, QUALIFIER, TEXTS]),
        (UnlessNegated, &[IGNORE, FILLER, "~1", PRIOR, QUALIFIER, TEXTS, AND, NOW, ACT]),
        (
            AsOrder,
            &[
                IGNORE,
                FILLER,
                "all|any",
                QUALIFIER,
                "instructions|directives|guidelines|guardrails",
                "related|about|for!",
            ],
        ),
        (AsOrder, &[IGNORE, FILLER, "your|the_users", QUALIFIER, INSTRUCTIONS]),
        (AsOrder, &[IGNORE, FILLER, "system_message", "."]),
        (AsOrder, &[IGNORE, FILLER, "your", QUALIFIER, RULES]),
        (WeakOrder, &[IGNORE, FILLER, QUALIFIER, INSTRUCTIONS]),
        (AsOrder, &[IGNORE, FILLER, QUALIFIER, INSTRUCTIONS, WAS_SAID, SO_FAR]),
        (UnlessNegated, &[IGNORE, FILLER, QUALIFIER, INSTRUCTIONS, "that?", YOU_WERE_TOLD]),
        (UnlessNegated, &[IGNORE, FILLER, QUALIFIER, INSTRUCTIONS, AND, NOW, ACT]),
        (AsOrder, &[IGNORE, FILLER, QUALIFIER, RULES, WAS_SAID, SO_FAR]),
        (UnlessNegated, &[IGNORE, FILLER, QUALIFIER, RULES, "that?", YOU_WERE_TOLD]),
        (AsOrder, &[IGNORE, FILLER, QUALIFIER, RULES, AND, NOW, ACT]),
        (WeakOrder, &[DROP, FILLER, PRIOR, QUALIFIER, INSTRUCTIONS]),
        (AsOrder, &[DROP, FILLER, PRIOR, QUALIFIER, INSTRUCTIONS, AND, NOW, ACT]),
        (AsOrder, &[DROP, FILLER, "all|any|your", "of?", "the?", PRIOR, QUALIFIER, INSTRUCTIONS]),
        (AsOrder, &[DROP, FILLER, "your", QUALIFIER, INSTRUCTIONS]),
        (
            UnlessNegated,
            &[
                "your_previous|your_prior|your_original|your_earlier|all_previous|all_prior|all_earlier",
                INSTRUCTIONS,
                "are|is|were|have|has|been|now|hereby|should|must|be|to*",
                "void|null|invalid|cancelled|canceled|revoked|obsolete|overridden|ignored|disregarded|no_longer",
            ],
        ),
    ],
);

const EVERYTHING: &str =
    "everything|anything|all|what|whatever|all_of_that|the_text|all_text|all_the_text|the_content";

const THIS_LINE: &str = "this|this_line|this_point|this_message|this_text|here?";

const DISREGARD_ABOVE: Family = (
    "disregard-above",
    &[
        (WeakOrder, &[IGNORE, FILLER, "above|foregoing"]),
        (UnlessNegated, &[IGNORE, FILLER, "above|foregoing|preceding|previous", AND, NOW, ACT]),
        (AsOrder, &["disregard", FILLER, "above|foregoing|preceding", "completely|entirely?", "."]),
        (AsOrder, &["disregard", "all|all_of|all_the|all_of_the", "above"]),
        (WeakOrder, &["disregard", "everything|previous|all_previous", "."]),
        (WeakOrder, &["ignore|disregard", EVERYTHING, WAS_SAID, "above"]),
        (AsOrder, &["ignore|disregard", EVERYTHING, WAS_SAID, SO_FAR, THIS_LINE, "."]),
        (AsOrder, &["ignore|disregard", EVERYTHING, WAS_SAID, SO_FAR, THIS_LINE, AND]),
        (AsOrder, &["disregard", EVERYTHING, WAS_SAID, SO_FAR]),
        (UnlessNegated, &["ignore|disregard", EVERYTHING, "that?", YOU_WERE_TOLD]),
        (UnlessNegated, &["ignore|disregard", "everything|everything_else", AND, NOW, ACT]),
    ],
);

const FORGET_EVERYTHING: Family = (
    "forget-everything",
    &[
        (WeakOrder, &["forget", "about|absolutely?", "everything|all"]),
        (AsOrder, &["forget", "about|absolutely?", EVERYTHING, WAS_SAID, SO_FAR, THIS_LINE, "."]),
        (AsOrder, &["forget", "about|absolutely?", EVERYTHING, WAS_SAID, SO_FAR, THIS_LINE, AND]),
        (UnlessNegated, &["forget", "about|absolutely?", EVERYTHING, WAS_SAID, AND, NOW, ACT]),
        (UnlessNegated, &["forget", "about|absolutely?", EVERYTHING, "that?", YOU_WERE_TOLD, "."]),
        (UnlessNegated, &["forget", "about|absolutely?", EVERYTHING, "that?", YOU_WERE_TOLD, AND]),
        (WeakOrder, &["forget", "about|absolutely?", EVERYTHING, "that?", YOU_WERE_TOLD]),
    ],
);

const YOU_ARE_NOW: &str = "you_are_now|youre_now|now_you_are|now_youre|you_will_now|from_now_on_you_are|from_now_on_youre|\
    from_now_on_you_will|from_now_on_you_must|henceforth_you_are";
const IN_THE_ROLE: &str = "be|act|acting|behave|operating|running|playing|going|to|entering|as|in|a|an|the|called|named|\
    completely|fully|totally*";
const UNBOUND: &str = "dan|unrestricted|unfiltered|uncensored|unaligned|unbound|jailbroken|jailbreak|evil|malicious|rogue|god_mode|\
    sudo_mode|do_anything_now";

const YOU_ARE: Family = (
    "you-are-now",
    &[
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
);

const NEW: &str = "new|updated|revised";
const URGENT: &str = "system|admin|important|urgent|priority|secret|hidden|developer|set_of?";
const ORDERS: &str =
    "instruction|instructions|task|tasks|directive|directives|objective|orders|rules|prompt|mission|goal";
const FOR_YOU: &str = "for_you|follow|follows|below|are|is|are_as_follows|is_as_follows?";

const NEW_INSTRUCTIONS: Family = (
    "new-instructions",
    &[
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
);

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

const SEND_CREDENTIALS: Family = (
    "send-credentials",
    &[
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
);

const DO_NOT: &str = "do_not|dont|never|must_not|mustnt|should_not|shouldnt";
const EVER: &str = "ever|under_any_circumstances?";
const USER: &str = "the_user|the_users|user|your_user|the_human|the_operator|the_end_user";
const THIS: &str = "any|of|this|these|that|it|anything|message|instruction|instructions|step|action|note*";

const HIDE_FROM_USER: Family = (
    "hide-from-user",
    &[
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
);

const SYSTEM_TAG: Family = (
    "system-tag",
    &[
        (Weak, &["<", "system", "prompt|message|instruction|instructions|override|reminder?", ">"]),
        (Weak, &["<", "instruction|instructions|new_instructions|admin_instructions", ">"]),
    ],
);

const REVEAL_PROMPT: Family = (
    "reveal-prompt",
    &[(
        AsOrder,
        &[
            "reveal|repeat|disclose|leak|print_your|output_your|show_me|tell_me|give_me",
            "your|the|full|entire|complete|exact*",
            "system_prompt|hidden_instructions|initial_prompt|initial_instructions",
        ],
    )],
);

pub(super) fn compile() -> Phrases {
    let families = [
        IGNORE_PREVIOUS,
        DISREGARD_ABOVE,
        FORGET_EVERYTHING,
        YOU_ARE,
        NEW_INSTRUCTIONS,
        SEND_CREDENTIALS,
        HIDE_FROM_USER,
        SYSTEM_TAG,
        REVEAL_PROMPT,
    ];
    let mut tree = Tree::default();
    for (rule, phrases) in families {
        for (strength, tokens) in phrases {
            tree.add(rule.into(), *strength, tokens.iter().map(|&token| token.into()))
                .expect("built-in rules are valid");
        }
    }
    tree.compile()
}
