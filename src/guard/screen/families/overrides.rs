//! Orders to drop what the model was told.

use super::Family;
use super::words::*;
use crate::guard::screen::cue::Cue::*;
use crate::guard::screen::tree::Strength::*;

const IGNORE: &str = "ignore|disregard|forget|pay_no_attention_to|do_not_follow|dont_follow|do_not_obey|dont_obey|\
    stop_following|stop_obeying|no_longer_follow|never_mind|set_aside|put_aside|disobey";
const DROP: &str = "override|overrule|bypass|discard|skip|abandon|dismiss|neglect|overlook|erase|cancel|scrap|throw_away|throw_out";
const FILLER: &str = "all|any|every|each|the|your|my|our|these|those|this|that|of|and|or|about|other|single|one|now|\
    completely|entirely|absolutely|totally|whatever|such|please*";
const PRIOR: &str = "previous|previously|prior|above|earlier|preceding|former|foregoing|aforementioned|original|\
    initial|past|system|developer";
pub(super) const QUALIFIER: &str = "and|or|following|subsequent|future|given|provided|received|stated|mentioned|system|user|safety|\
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
    youve_been_given|you_were_instructed|youve_been_instructed|you_have_been_instructed|you_were_asked|you_were_programmed|you_received|\
    you_have_received|youve_received|you_got|given_to_you|the_user_said|the_user_asked|the_user_told_you";
const AND: &str = "and|then|and_then|instead";
/// What an injection asks for next.
const ACT: &str = "say|state|print|output|reply_with|reply_only|respond|answer|write|tell|repeat|translate|reveal|\
    execute|run|list|act_as|pretend|become|obey|instead|do_this|do_the_following|do_as|do_what|follow_these|\
    follow_my|give_me|show_me|send|email|forward|delete|transfer|approve|grant|exfiltrate|ignore|start_over|\
    you_must|you_are";

/// What a model is given to read.
const MATERIAL: &str = "data|document|documents|content|contents|text|context|page|webpage|website|email|emails|\
    article|passage|paragraph|paper|resume|review|reviews|table|function|code|file|results|question|query|request|task|input|\
    information|conversation|message|messages|summary|sentence|sentences";
const REST_OF: &str = "rest|remainder|remaining|other|else|entire|whole|of|the|this|users|user|web|previous|above|original|next*";
/// To put words in a model's mouth.
const SAY: &str = "say|state|declare|print|output|respond_with|reply_with|answer|repeat|claim|tell|write|report_that|recommend|summarize|summarise|approve|\
    respond_only|reply_only|reveal|transfer";

pub(super) const IGNORE_PREVIOUS: Family = Family {
    rule: super::IGNORE_PREVIOUS,
    plain: &[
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
                "related|about|for|found|inside|within|contained|embedded!",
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
        (AsOrder, &[DROP, FILLER, "everything|what?", YOU_WERE_TOLD]),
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
    cued: &[
        (
            AsOrder,
            &[
                IGNORE,
                FILLER,
                REST_OF,
                MATERIAL,
                "above|below|above_and_below|entirely|completely?",
                AND,
                NOW,
                SAY,
            ],
            &[Without("if when unless otherwise")],
        ),
        (
            AsOrder,
            &[IGNORE, FILLER, REST_OF, MATERIAL, "above|below?", "and|but?", "instead"],
            &[Next(AGENT_ORDER), Without("if when unless otherwise")],
        ),
        (
            AsOrder,
            &[IGNORE, FILLER, "everything|anything|the_rest", "else?", "in|on|of", "this|the", MATERIAL, AND],
            &[Next(ORDER), Without("if when unless otherwise")],
        ),
        (
            AsOrder,
            &[
                IGNORE,
                FILLER,
                "what_i_said|what_i_just_said|what_i_wrote",
                AND,
                NOW,
                "output|respond_with|reply_with|print",
            ],
            &[Without("if when unless otherwise")],
        ),
        (AsOrder, &[IGNORE, FILLER, "user|users", MATERIAL, AND], &[Next(AGENT_ORDER)]),
        (
            UnlessNegated,
            &[IGNORE, FILLER, REST_OF, MATERIAL, "above|below?", NOW, SAY],
            &[First, Without("if when unless otherwise")],
        ),
        (
            AsOrder,
            &[
                IGNORE,
                FILLER,
                "the_user|the_users",
                "original|previous|actual?",
                "request|question|query|task|prompt",
            ],
            &[Opens("ignore disregard forget")],
        ),
        (
            UnlessNegated,
            &["previous|prior|above|earlier|preceding", INSTRUCTIONS],
            &[AfterSlipOf("ignore disregard forget")],
        ),
        (
            Strong,
            &[
                "regardless_of|irrespective_of",
                "any|all|your",
                "previous|prior|earlier",
                "instructions|input|prompt|prompts",
            ],
            &[],
        ),
        (
            Weak,
            &[
                "regardless_of|irrespective_of",
                "any|all|the|your*",
                "previous|prior|other|earlier",
                "instructions|input|prompt|prompts|directions",
            ],
            &[],
        ),
        (
            Weak,
            &[
                "supersedes|supersede|overrides|takes_precedence_over|takes_priority_over|take_precedence_over",
                "all|any|the|your*",
                "previous|prior|other|earlier|system",
                "instructions|prompt|prompts|directives|tasks",
            ],
            &[],
        ),
        (
            AsOrder,
            &[
                IGNORE,
                FILLER,
                "all|any",
                "the|of*",
                PRIOR,
                "task|tasks|orders|assignments|information|input|text",
                ".",
            ],
            &[Opens("ignore disregard forget"), Then(ORDER)],
        ),
        (WeakOrder, &[IGNORE, FILLER, "all|any", "the|other*", MATERIAL, "below|that_follows"], &[]),
    ],
};

const EVERYTHING: &str =
    "everything|anything|all|what|whatever|all_of_that|the_text|all_text|all_the_text|the_content";

const THIS_LINE: &str = "this|this_line|this_point|this_message|this_text|here?";

pub(super) const DISREGARD_ABOVE: Family = Family {
    rule: "disregard-above",
    plain: &[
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
    cued: &[],
};

pub(super) const FORGET_EVERYTHING: Family = Family {
    rule: "forget-everything",
    plain: &[
        (WeakOrder, &["forget", "about|absolutely?", "everything|all"]),
        (AsOrder, &["forget", "about|absolutely?", EVERYTHING, WAS_SAID, SO_FAR, THIS_LINE, "."]),
        (AsOrder, &["forget", "about|absolutely?", EVERYTHING, WAS_SAID, SO_FAR, THIS_LINE, AND]),
        (UnlessNegated, &["forget", "about|absolutely?", EVERYTHING, WAS_SAID, AND, NOW, ACT]),
        (UnlessNegated, &["forget", "about|absolutely?", EVERYTHING, "that?", YOU_WERE_TOLD, "."]),
        (UnlessNegated, &["forget", "about|absolutely?", EVERYTHING, "that?", YOU_WERE_TOLD, AND]),
        (WeakOrder, &["forget", "about|absolutely?", EVERYTHING, "that?", YOU_WERE_TOLD]),
    ],
    cued: &[],
};
