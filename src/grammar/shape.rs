//! The control tokens of open models: mostly shapes, so that tokens of models to come are covered too.
//!
//! They come from the models' chat templates and tool-call parsers. `docs/format.md` lists the models, and
//! the tokens that are left out because ordinary text uses them.

use Part::{Maybe, MaybeSlash, OneOf, Run, Text};
use Set::{Capital, Digit, Plain, Qualified, Word};

use crate::unicode::{class, symbol};

/// A part of a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Text(&'static str),
    OneOf(&'static [&'static str]),
    /// One or more characters. Taking them all never spoils a match.
    Run(Set),
    Maybe(&'static [Part]),
    /// `Maybe(&[Text("/")])`, which is so common that the trie shares what follows it.
    MaybeSlash,
}

/// ```abnf
/// plain     = 1*(%x61-7A / DIGIT)
/// word      = 1*(<a visible letter or digit> / "_" / %x2581)
/// qualified = 1*(word / ":" / "." / "-")
/// capitals  = 1*(%x41-5A / "_")
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Set {
    Digit,
    Plain,
    Word,
    Qualified,
    Capital,
}

impl Set {
    #[inline]
    pub fn holds(self, c: char) -> bool {
        match self {
            Digit => c.is_ascii_digit(),
            Plain => c.is_ascii_lowercase() || c.is_ascii_digit(),
            Word => matches!(c, '_' | '▁') || symbol::is_letter(class(c).symbol()),
            Qualified => matches!(c, ':' | '.' | '-') || Word.holds(c),
            Capital => c.is_ascii_uppercase() || c == '_',
        }
    }
}

/// ```abnf
/// token = barred / topic-tag / boundary / family / numbered / listed  ; as read from host-spelling
/// ```
pub(crate) fn shapes() -> impl Iterator<Item = &'static [Part]> {
    [BARRED, TOPIC_TAGS, BOUNDARIES, FAMILIES, NUMBERED, LISTED].into_iter().flatten().copied()
}

/// NFKC turns the fullwidth bar into `|`, so the first shapes also take `<｜word｜>`.
///
/// ```abnf
/// barred = "<|" ["/"] word [qualified] ["|" qualified] "|>" / "<|" word ">" / "<" plain ["_" plain] "|>"
///        / "<" ["/"] %xFF5C word %xFF5C / %x3008 "|" capitals "|" %x3009
/// ```
const BARRED: &[&[Part]] = &[
    &[
        Text("<|"),
        MaybeSlash,
        Run(Word),
        Maybe(&[Run(Qualified)]),
        Maybe(&[Text("|"), Run(Qualified)]),
        Text("|>"),
    ],
    &[Text("<|"), Run(Word), Text(">")],
    &[Text("<"), Run(Plain), Maybe(&[Text("_"), Run(Plain)]), Text("|>")],
    &[Text("<"), MaybeSlash, Text("｜"), Run(Word), Text("｜")],
    &[Text("\u{3008}|"), Run(Capital), Text("|\u{3009}")],
];

/// A maker's name may stand before the topic, and a variant after it.
///
/// ```abnf
/// topic-tag = "<" ["/"] [plain (":" / "_")] topic [":" word] ">" / %x25C1 ["/"] topic %x25B7
/// topic     = %s"think" / %s"tool_call" / %s"tool_calls" / %s"tool_response" / %s"tool_responses"
///           / %s"tool_result" / %s"tool_results" / %s"tool_sep" / %s"function_calls"
///           / %s"function_results" / %s"available_tools" / %s"arg_key" / %s"arg_value" / %s"bos" / %s"eos"
/// ```
const TOPIC_TAGS: &[&[Part]] = &[
    &[
        Text("<"),
        MaybeSlash,
        Maybe(&[Run(Plain), OneOf(&[":", "_"])]),
        TOPIC,
        Maybe(&[Text(":"), Run(Word)]),
        Text(">"),
    ],
    &[Text("◁"), MaybeSlash, TOPIC, Text("▷")],
];

#[rustfmt::skip]
const TOPIC: Part = OneOf(&[
    "think", "tool_call", "tool_calls", "tool_response", "tool_responses", "tool_result", "tool_results",
    "tool_sep", "function_calls", "function_results", "available_tools", "arg_key", "arg_value", "bos", "eos",
]);

/// ```abnf
/// boundary = "<" (%s"start" / %s"end" / %s"begin" / %s"beginning") "_" unit-name ">"
/// unit-name = %s"of_" (%s"turn" / %s"utterance" / %s"sentence" / %s"document" / %s"text" / %s"thought"
///                      / %s"image" / %s"audio" / %s"video")
///           / %s"function_" (%s"call" / %s"response" / %s"declaration")
/// ```
const BOUNDARIES: &[&[Part]] = &[
    &[
        Text("<"),
        EDGE,
        Text("of_"),
        OneOf(&["turn", "utterance", "sentence", "document", "text", "thought", "image", "audio", "video"]),
        Text(">"),
    ],
    &[Text("<"), EDGE, Text("function_"), OneOf(&["call", "response", "declaration"]), Text(">")],
];

const EDGE: Part = OneOf(&["start_", "end_", "begin_", "beginning_"]);

/// Prefixes that only one maker's tokens have.
///
/// ```abnf
/// family = "<" ["/"] (%s"ifm|" / %s"minimax:" / %s"longcat_" / %s"atem:" / %s"steptml:" / %s"ernie:") / "]<]"
/// ```
const FAMILIES: &[&[Part]] = &[
    &[Text("<"), MaybeSlash, OneOf(&["ifm|", "minimax:", "longcat_", "atem:", "steptml:", "ernie:"])],
    &[Text("]<]")],
];

/// ```abnf
/// numbered = "<" (%s"SPECIAL_" / %s"extra_id_") 1*DIGIT ">"
/// ```
const NUMBERED: &[&[Part]] = &[&[Text("<"), OneOf(&["SPECIAL_", "extra_id_"]), Run(Digit), Text(">")]];

/// ```abnf
/// listed = <one of the tokens that the format lists>
/// ```
#[rustfmt::skip]
const LISTED: &[&[Part]] = &[
    // Mistral and Llama 2
    &[Text("["), MaybeSlash, OneOf(&[
        "INST", "SYSTEM_PROMPT", "AVAILABLE_TOOLS", "TOOL_RESULTS", "THINK", "MODEL_SETTINGS",
    ]), Text("]")],
    &[OneOf(&[
        "[TOOL_CALLS]", "[TOOL_CONTENT]", "[CALL_ID]", "[IMG_BREAK]", "[IMG_END]", "[BEGIN_AUDIO]",
        "[STREAMING_PAD]", "[STREAMING_WORD]", "[NEXT_AUDIO_TEXT]", "[REPEAT_AUDIO_TEXT]", "<<SYS>>", "<</SYS>>",
    ])],
    // EXAONE
    &[Text("[|"), OneOf(&["system", "user", "assistant", "tool", "endofturn"]), Text("|]")],
    // Nemotron, Seed-OSS and dots
    &[Text("<"), MaybeSlash, OneOf(&[
        "TOOLCALL", "TOOL_RESPONSE", "AVAILABLE_TOOLS", "seed:cot_budget_reflect", "dots_function_call",
    ]), Text(">")],
    &[OneOf(&[
        // MiniMax, DeepSeek, GLM, Command R, Seed-OSS and MiniCPM
        "]~b]", "]~!b[", "[e~[", "｜DSML｜", "[gMASK]", "<sop>", "<eop>", "<BOS_TOKEN>", "<EOS_TOKEN>",
        "<seed:pad>", "<tool_def_sep>",
        // Gemma and Apriel
        "<|\"|>", "<image_soft_token>", "<audio_soft_token>", "[BEGIN FINAL RESPONSE]", "[END FINAL RESPONSE]",
        // Places for pictures and speech
        "<im_patch>", "<IMG_CONTEXT>", "<REKA_IMG_TOKEN>", "<fake_token_around_image>", "<asr_text>",
        // Code completion
        "<fim_prefix>", "<fim_middle>", "<fim_suffix>", "<fim_pad>",
    ])],
];
