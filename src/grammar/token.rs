//! Control tokens, which a tokenizer turns into real turn boundaries.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::streaming::take_while1;
use nom::combinator::recognize;

use super::primitive::{Parsed, literal, miss, undecided};
use crate::unicode::{class, symbol};

/// Tokens of common open models that have neither shape.
///
/// Tokens that ordinary text also uses are left to callers to reserve: `<s>`, `[ARGS]`, `[IMG]`.
#[rustfmt::skip]
pub(crate) const BUILT_IN: &[&str] = &[
    // Llama 2 and Mistral
    "<<SYS>>", "<</SYS>>", "[INST]", "[/INST]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]",
    "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_CALLS]", "[TOOL_CONTENT]",
    "[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[THINK]", "[/THINK]",
    // Qwen, DeepSeek and GLM
    "<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>",
    "[gMASK]", "<sop>",
    // Gemma
    "<bos>", "<eos>", "<start_of_turn>", "<end_of_turn>", "<start_of_image>", "<end_of_image>",
    "<start_function_call>", "<end_function_call>", "<start_function_response>", "<end_function_response>",
    "<|turn>", "<turn|>", "<|channel>", "<channel|>", "<|tool>", "<tool|>", "<|\"|>",
    "<|tool_call>", "<tool_call|>", "<|tool_response>", "<tool_response|>",
];

/// `token-shape = "<|" word "|>" / "<｜" word "｜>"`. Streaming.
#[inline]
pub(crate) fn token_shape(input: &str) -> Parsed<'_, &str> {
    let word = || take_while1(|c| matches!(c, '_' | '▁') || symbol::is_letter(class(c).symbol()));
    let narrow = (literal("<|"), word(), literal("|>"));
    let wide = (literal("<｜"), word(), literal("｜>"));
    recognize(alt((narrow, wide))).parse(input)
}

/// A set of exact tokens.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tokens {
    /// Sorted, and none is a prefix of another, so only a text's two neighbours can match it.
    sorted: Vec<Box<str>>,
    /// A filter on the first two bytes, which spares nearly all candidates the search.
    starts: Vec<bool>,
}

impl Tokens {
    const FILTER_SIZE: usize = 1024;

    pub fn new<'a>(tokens: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sorted: Vec<&str> = tokens.into_iter().collect();
        sorted.sort_unstable();
        sorted.dedup_by(|longer, shorter| longer.starts_with(*shorter));
        let mut starts = vec![false; Self::FILTER_SIZE];
        for token in &sorted {
            match *token.as_bytes() {
                [first, second, ..] => starts[Self::slot(first, second)] = true,
                [first] => (0..=u8::MAX).for_each(|second| starts[Self::slot(first, second)] = true),
                [] => {}
            }
        }
        Self { sorted: sorted.into_iter().map(Box::from).collect(), starts }
    }

    #[inline]
    fn slot(first: u8, second: u8) -> usize {
        (usize::from(first) * 131 + usize::from(second)) % Self::FILTER_SIZE
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.sorted.iter().map(|token| &**token)
    }

    /// Any token of the set. Streaming.
    #[inline]
    pub fn parse<'a>(&self, input: &'a str) -> Parsed<'a, &'a str> {
        if let [first, second, ..] = *input.as_bytes()
            && self.starts.get(Self::slot(first, second)) != Some(&true)
        {
            return miss(input, "");
        }
        let (not_after, after) =
            self.sorted.split_at(self.sorted.partition_point(|token| token.bytes().le(input.bytes())));
        match (not_after.last(), after.first()) {
            (Some(token), _) if input.starts_with(&**token) => {
                Ok((&input[token.len()..], &input[..token.len()]))
            }
            (_, Some(token)) if token.starts_with(input) => undecided(),
            _ => miss(input, ""),
        }
    }
}
