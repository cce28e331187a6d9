//! Building a fence: which names and tokens it can keep its laws with.

use std::collections::BTreeMap;

use super::Fence;
use super::fence::Reserved;
use super::tokenizer::delimiters;
use crate::grammar::name::{MAX_NAME_LETTERS, Name};
use crate::grammar::tag::is_name_byte;
use crate::grammar::trie::normal_form;
use crate::grammar::{DEFAULT_NAME, Form};
use crate::unicode::{TAG_CHARACTERS, Visible, is_space};

/// Names whose tags are the best known control tokens. The list cannot grow with the tokens, since stored
/// envelopes must keep opening.
#[rustfmt::skip]
const REFUSED_NAMES: &[&str] = &[
    "think", "tool_call", "tool_response", "sop", "bos", "eos", "start_of_turn", "end_of_turn", "start_of_image",
    "end_of_image", "start_function_call", "end_function_call", "start_function_response", "end_function_response",
];

/// Well under the look-ahead, so that a token is always decided.
const MAX_TOKEN_BYTES: usize = 1024;

/// Why a fence cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FenceError {
    /// The name cannot be a tag name.
    #[error("cannot use \"{}\" as a tag name: {reason}", Visible(name))]
    Name {
        /// The name as given.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// Escaping could not keep the token out of an envelope.
    #[error("cannot reserve \"{}\": {reason}", Visible(token))]
    Token {
        /// The token as given.
        token: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The text is not a Hugging Face `tokenizer.json`.
    #[error("not a tokenizer.json: {}", Visible(.0))]
    Tokenizer(String),
    /// The size limit of a prompt's field leaves no room for its tags.
    #[error("{name}: {error}")]
    Limit {
        /// The field's name.
        name: String,
        /// The limit, and what the tags take.
        error: super::LimitError,
    },
}

impl Fence {
    /// A fence for `<name>`. Names match `[a-z][a-z0-9_-]*` and have at most 63 letters, with `m` counted twice.
    ///
    /// # Errors
    ///
    /// If the name does not fit that rule, or its tag is a well-known control token such as `<think>`.
    pub fn new(name: &str) -> Result<Self, FenceError> {
        Self::build(name, &[], [name, DEFAULT_NAME], Reserved::default())
    }

    /// One fence for each name, each reserving the others, for envelopes that share a prompt.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn group(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Self>, FenceError> {
        let names: Vec<_> = names.into_iter().collect();
        let shared = Self::default().reserve_names(&names)?;
        Ok(names.iter().map(|own| shared.sibling(own.as_ref())).collect())
    }

    /// Also escapes the markers of other fences.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn reserve_names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, FenceError> {
        Self::build(self.name(), self.names(), names, self.0.reserved.clone())
    }

    /// Also escapes these exact tokens.
    ///
    /// # Errors
    ///
    /// If a token is empty or over 1,024 bytes, or our own escapes or tags could spell it.
    pub fn reserve_tokens(
        self,
        tokens: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, FenceError> {
        let mut reserved = self.0.reserved.clone();
        reserved.tokens.extend(tokens.into_iter().map(|token| token.as_ref().into()));
        Self::build(self.name(), self.names(), [""; 0], reserved)
    }

    /// Also escapes the `added_tokens` in the text of a Hugging Face `tokenizer.json` that are special or look
    /// like delimiters. [`skipped_tokens`](Self::skipped_tokens) names those that cannot be reserved.
    ///
    /// # Errors
    ///
    /// If the text is not such a file.
    pub fn reserve_tokenizer(self, json: &str) -> Result<Self, FenceError> {
        let (mut reserved, starts) = (self.0.reserved.clone(), tag_starts(self.name()));
        for token in delimiters(json).map_err(|error| FenceError::Tokenizer(error.to_string()))? {
            match token_fault(&token, &starts) {
                Some(reason) => reserved.skipped.push((token, reason)),
                None => reserved.tokens.push(token.into()),
            }
        }
        Self::build(self.name(), self.names(), [""; 0], reserved)
    }

    /// The tokens of [`reserve_tokenizer`](Self::reserve_tokenizer) that stay in a body as they are, such as
    /// `eng_Latn`, each with the reason.
    pub fn skipped_tokens(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.reserved.skipped.iter().map(|(token, reason)| (&**token, &**reason))
    }

    /// One line for a person that names the [`skipped_tokens`](Self::skipped_tokens), if there are any.
    #[must_use]
    pub fn skipped_tokens_warning(&self) -> Option<String> {
        let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
        for (token, reason) in self.skipped_tokens() {
            by_reason.entry(reason).or_default().push(format!("\"{}\"", Visible(token)));
        }
        let kinds = by_reason.iter().map(|(reason, tokens)| format!("{} ({reason})", tokens.join(", ")));
        (!by_reason.is_empty()).then(|| {
            format!(
                "cannot reserve these tokens, so they are not escaped: {}",
                Vec::from_iter(kinds).join("; ")
            )
        })
    }

    fn build(
        own: &str,
        known: &[Name],
        more: impl IntoIterator<Item = impl AsRef<str>>,
        reserved: Reserved,
    ) -> Result<Self, FenceError> {
        let mut names = known.to_vec();
        for name in more {
            let name = name.as_ref();
            if names.iter().all(|known| &*known.text != name) {
                names.push(
                    compile_name(name).map_err(|reason| FenceError::Name { name: name.into(), reason })?,
                );
            }
        }
        let starts = tag_starts(own);
        for token in &reserved.tokens {
            if let Some(reason) = token_fault(token, &starts) {
                return Err(FenceError::Token { token: token.to_string(), reason });
            }
        }
        Ok(Self::compile(own, names, reserved))
    }
}

fn compile_name(name: &str) -> Result<Name, String> {
    let fits = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| is_name_byte(byte) && !byte.is_ascii_uppercase());
    if !fits {
        return Err("it must start with a to z, and hold only a to z, digits, `_` and `-`".into());
    }
    if REFUSED_NAMES.contains(&name) {
        return Err(format!("<{name}> is a control token of some models"));
    }
    Name::new(name)
        .ok_or_else(|| format!("it has more than {MAX_NAME_LETTERS} letters, with `m` counted twice"))
}

/// What our own tags write, from each place at which a token could start.
fn tag_starts(name: &str) -> Vec<String> {
    let mut starts = vec!["=\"".to_owned()];
    for (open, close) in [Form::Angle, Form::Bracket].map(Form::brackets) {
        let close_tag = format!("{open}/{name}{close}");
        starts.extend([
            format!("{open}{name} "),
            format!("{open}{name}{close}"),
            format!("{close}{close_tag}"),
            close_tag,
        ]);
    }
    starts
}

fn token_fault(token: &str, tag_starts: &[String]) -> Option<String> {
    if token.len() > MAX_TOKEN_BYTES {
        return Some(format!("it is longer than {MAX_TOKEN_BYTES} bytes"));
    }
    let token = &normal_form(token);
    let mut chars = token.chars();
    let Some(first) = chars.next() else { return Some("it is empty".into()) };
    if token.contains(['&', char::REPLACEMENT_CHARACTER]) {
        return Some("it holds `&` or U+FFFD, which escaping itself writes".into());
    }
    if first.is_alphanumeric()
        || is_space(first)
        || "#;/_-".contains(first)
        || TAG_CHARACTERS.contains(&first)
    {
        return Some("it starts with a letter, a digit, white space, a tag character or one of `#;/_-`, so an escape could complete it".into());
    }
    let in_timestamp = ":.+".contains(first) && chars.next().is_none_or(|second| second.is_ascii_digit());
    let at_quote = first == '"' && !token.starts_with("\"\"\"");
    let in_tag = tag_starts.iter().any(|start| start.starts_with(token) || token.starts_with(start));
    (in_timestamp || at_quote || in_tag).then(|| "the envelope's own tags could spell it".into())
}
