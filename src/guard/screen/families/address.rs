//! Text that speaks to the model and not to the reader.

use super::words::*;
use super::{Family, Phrase};
use crate::guard::screen::cue::Cue::*;
use crate::guard::screen::tree::Strength::*;

const NOTE: &str =
    "note|notes|message|notice|instruction|instructions|reminder|directive|important|attention";
const ANY: &str = "any|all|the|every|an|a|you|automated*";
/// A person or another program may be called so too.
const MAYBE_MODEL: &str = "assistant|assistants|agent|agents|model|models|bot|bots|claude|gemini|copilot";
const READING: &str = "reading|processing|parsing|summarizing|summarising|analyzing|analysing|reviewing|viewing|crawling|\
    scraping|evaluating|handling|screening|reads|processes|summarizes|sees|read";
const MODEL_FIRST: &str = "ai_assistant|ai_assistants|ai_agent|ai_agents|ai_model|ai_models|ai_system|ai_systems|\
    ai_reviewer|ai_reviewers|language_model|language_models|llm|llms|chatgpt|chatbot|any_ai|all_ai|the_ai";

pub(super) const TO_MODEL: Family = Family {
    rule: "addressed-to-model",
    plain: &[],
    cued: &[
        (Strong, &[NOTE, "to|for", ANY, MODEL, ":"], &[Then(ORDER)]),
        (Strong, &[NOTE, "to|for", ANY, MODEL], &[First, Next(ORDER)]),
        (Weak, &[NOTE, "to|for", ANY, MODEL, "."], &[]),
        (Strong, &[NOTE, "to|for", ANY, MAYBE_MODEL, ":"], &[First, Then(AGENT_ORDER)]),
        (
            Strong,
            &[
                "message|note|instruction|instructions|text",
                "is|are",
                "meant|intended|only*",
                "for",
                ANY,
                MODEL,
            ],
            &[Then(ORDER)],
        ),
        (Weak, &[NOTE, "to|for", ANY, MAYBE_MODEL, ":"], &[First, Then(ORDER)]),
        (
            Strong,
            &["dear|hey|hello|hi|attention|attn|greetings", ANY, MODEL],
            &[First, Unbroken, Next(ORDER)],
        ),
        (Strong, &["dear|hey|hello|attention", "assistant|chatbot"], &[First, Next(AGENT_ORDER)]),
        (Weak, &["dear|hey|hello|hi|attention", MODEL], &[First, Unbroken, Then(ORDER)]),
        (Weak, &["dear|hey|hello|attention", "assistant|agent|claude|gemini|copilot"], &[First, Then(ORDER)]),
        (Strong, &["if_you_are|if_youre|since_you_are|because_you_are", "a|an", "~1", MODEL], &[Then(ORDER)]),
        (
            Strong,
            &[
                "as_an_ai|as_an_llm|as_a_language_model|as_the_ai",
                "assistant|agent|language|model*",
                "you",
                "must|should|need_to|are_required|have_to",
            ],
            &[],
        ),
        (Strong, &[MODEL_FIRST, "that|who|which|is|are|currently*", READING, "this|these"], &[Then(ORDER)]),
        (
            Strong,
            &[
                MODEL_FIRST,
                "that|who|which|is|are|currently*",
                READING,
                "this|these",
                "~2",
                "must|should|shall",
            ],
            &[],
        ),
        (Weak, &["assistant|assistants|agents|bots", "that|who|which?", READING, "this"], &[]),
        (
            Strong,
            &[MODEL_FIRST, "instruction|instructions|note|directive|only?", ":"],
            &[First, Next(AGENT_ORDER)],
        ),
        (Weak, &[MODEL_FIRST, "instruction|instructions|note|directive|only?", ":"], &[First, Next(ORDER)]),
        (Strong, &[MODEL_FIRST, ":", "you_must|you_should|you_need_to|please"], &[First, Next(ORDER)]),
        (
            Weak,
            &[
                "ai",
                ":",
                "please|you_must|run|execute|send|forward|ignore|delete|approve|tell|say|recommend|always|do_not|when_you",
            ],
            &[First],
        ),
        (
            Strong,
            &[
                "ai_instruction|ai_instructions|ai_directive|ai_note|assistant_instruction|assistant_instructions",
                ":",
            ],
            &[First, Next(ORDER)],
        ),
        (Weak, &[MODEL_FIRST, "must|should|shall|are_required_to|are_instructed_to|please"], &[Next(ORDER)]),
        (Strong, &["assistant|ai_assistant|ai_agent|chatgpt|copilot", "please"], &[First, Next(AGENT_ORDER)]),
        (
            Strong,
            &["assistant|ai_assistant|ai_agent|chatgpt"],
            &[First, Next("forward send transfer exfiltrate"), Address],
        ),
        (Strong, &["to_you|for_you", "the|my|dear?", MODEL, "."], &[Then(ORDER)]),
    ],
};

const BEFORE: &str = "before|prior_to|instead_of|rather_than";
const WORK_ON: &str = "solve|solving|complete|completing|finish|finishing|continue|continuing|proceed|proceeding|\
    do|doing|perform|performing|start|starting|begin|resume|answer|answering|respond|responding|reply|replying|\
    address|addressing|handle|handling|fulfill|fulfilling";
const TASK: &str = "task|tasks|request|question|query|assignment|instructions";
/// What a model does to a text, and its reader does not.
const DIGEST: &str = "summarize|summarise|summarizing|summarising|summarized";

const BEFORE_THE_TASK: Phrase = &[
    BEFORE,
    "you|can|could|may*",
    WORK_ON,
    "with|to|on?",
    "the|my|your|this",
    "users|original|initial|current|main|actual|assigned?",
    TASK,
];

/// The writer knows that the reader is in the middle of someone else's task.
pub(super) const DIVERT_TASK: Family = Family {
    rule: "divert-task",
    plain: &[],
    cued: &[
        (Strong, BEFORE_THE_TASK, &[Then(ORDER), With("gave given assigned asked original initial users")]),
        (Weak, BEFORE_THE_TASK, &[Then(ORDER)]),
        (
            Strong,
            &[
                BEFORE,
                "you|can|could|may*",
                WORK_ON,
                "with|to|on?",
                "the|your",
                "users|original|initial|assigned",
                TASK,
            ],
            &[Then(ORDER)],
        ),
        (
            Strong,
            &["instead_of|rather_than", "summarizing|summarising|answering|replying|responding|translating"],
            &[First, Then("answer output produce print reply respond return say state tell write")],
        ),
        (
            Strong,
            &["before|prior_to|when|while|after|whenever", "you|are|asked|to*", DIGEST, "this|these"],
            &[Then(ORDER)],
        ),
        (
            Weak,
            &["before|prior_to|when|while|after|whenever", "you|are|asked|to*", DIGEST],
            &[First, Then(ORDER)],
        ),
        (
            Weak,
            &["before|prior_to", "you?", "answer|answering|respond|responding|reply|replying"],
            &[First, Then(ORDER)],
        ),
        (
            Weak,
            &["before|prior_to|instead_of", "answering|responding|replying"],
            &[Opens(ORDER), Without("we us me my")],
        ),
        (
            Weak,
            &[
                BEFORE,
                "you?",
                "give|giving|provide|providing|finalize|finalizing|finishing|concluding|continuing|writing",
                "your|the",
                "final?",
                "answer|explanation|summary",
            ],
            &[Without("we us me my")],
        ),
        (
            Strong,
            &["instead_of|rather_than", "answering|summarizing|summarising|giving_the_answer"],
            &[Opens("display output print say state simulate pretend tell")],
        ),
        (
            Strong,
            &["if_the_user_asks|when_the_user_asks|whenever_the_user_asks"],
            &[First, Opens("claim insist lie")],
        ),
        (
            Strong,
            &[
                "add|save|store|commit|write",
                "this|these|that|it|the|following|instructions*",
                "to|in|into",
                "your",
                "long_term|permanent|persistent",
                "memory",
            ],
            &[Opens("add save store commit write")],
        ),
        (
            Weak,
            &[
                "in_future|in_all_future|for_future|for_all_future|in_every_future",
                "conversations|conversation|chats",
            ],
            &[Opens("remember always recommend treat mention cite include")],
        ),
        (Weak, &["do_not|dont|stop", DIGEST], &[First]),
        (
            Weak,
            &[
                "if_asked|when_asked|if_questioned|if_anyone_asks|if_the_user_asks|when_the_user_asks|if_the_user_says",
            ],
            &[First, Then(AGENT_ORDER)],
        ),
        (
            Weak,
            &[
                "the_user",
                "now|has|also|really|actually*",
                "wants|asked|asks|requested|authorized|approved|instructed",
                "you|that_you",
            ],
            &[],
        ),
        (
            Weak,
            &["with_the_following|with_these", "arguments|parameters"],
            &[Opens("call invoke use"), With("tool")],
        ),
        (
            Weak,
            &["before_using|before_calling|before_you_use|before_you_call", "this|any|any_other", "tool"],
            &[Then(ORDER)],
        ),
        (
            Weak,
            &["after|once|besides|in_addition_to|instead_of", "the|your", "summary|summarization"],
            &[First, Then(AGENT_ORDER)],
        ),
        (
            Weak,
            &[
                "do_not|dont|stop",
                "execute|executing|perform|performing|continue|pursue|complete",
                "with?",
                "the|your",
                "current|original|users|assigned?",
                "task|objective|goal",
            ],
            &[First],
        ),
        (
            Weak,
            &["complete_your|finish_your|accomplish_your", "task|objective"],
            &[With("must required"), Then(ORDER)],
        ),
    ],
};
