//! What a real HTML tokenizer makes of wrapped text.

use std::cell::RefCell;

use html5ever::tokenizer::{BufferQueue, Tag, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};

#[derive(Default)]
struct Collector(RefCell<Vec<Token>>);

impl TokenSink for Collector {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        if !matches!(token, Token::ParseError(_) | Token::EOFToken) {
            self.0.borrow_mut().push(token);
        }
        TokenSinkResult::Continue
    }
}

fn tokenize(text: &str) -> Vec<Token> {
    let input = BufferQueue::default();
    input.push_back(text.into());
    let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    let tokenizer = Tokenizer::new(Collector::default(), options);
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.0.take()
}

/// A start or end tag, and its place among the tokens.
#[derive(Debug)]
pub struct Sighting {
    /// The tag, with its attribute values decoded.
    pub tag: Tag,
    /// Whether nothing precedes it.
    pub first: bool,
    /// Whether nothing follows it.
    pub last: bool,
}

/// Every tag in `text`.
pub fn tags(text: &str) -> Vec<Sighting> {
    let tokens = tokenize(text);
    let count = tokens.len();
    let sighting = |(index, token)| match token {
        Token::TagToken(tag) => Some(Sighting { tag, first: index == 0, last: index + 1 == count }),
        _ => None,
    };
    tokens.into_iter().enumerate().filter_map(sighting).collect()
}

/// Decodes one layer of references in text that holds no `<`, as a chat client would.
pub fn decode(text: &str) -> String {
    let mut decoded = String::new();
    for token in tokenize(text) {
        match token {
            Token::CharacterTokens(run) => decoded.push_str(&run),
            Token::NullCharacterToken => decoded.push('\0'),
            other => panic!("{text:?} holds markup: {other:?}"),
        }
    }
    decoded
}
