//! The user's words, and whether a value stands in them as whole tokens.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::super::vouch::address::{WebUrl, canonical, mail_domain, with_scheme};

#[derive(Debug, Default)]
pub(in crate::guard) struct Words {
    messages: Vec<Message>,
    known: HashSet<Arc<str>>,
    /// For each token, its message and its number there.
    places: HashMap<Box<str>, Vec<(usize, usize)>>,
    /// Mail addresses in lower case, and numbers without needless zeros.
    respelled: HashSet<String>,
    /// Each token that could be a URL or a host, without its scheme.
    urls: HashSet<String>,
}

#[derive(Debug)]
struct Message {
    text: Arc<str>,
    tokens: Vec<Range<usize>>,
}

impl Words {
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().map(|message| &*message.text)
    }

    pub fn has_message(&self, text: &str) -> bool {
        self.known.contains(text)
    }

    pub fn add(&mut self, text: &str) {
        let text = Arc::<str>::from(text);
        if !self.known.insert(Arc::clone(&text)) {
            return;
        }
        let tokens = tokens(&text);
        for (number, span) in tokens.iter().enumerate() {
            let token = &text[span.clone()];
            let places = self.places.entry(token.into()).or_default();
            places.push((self.messages.len(), number));
            if places.len() == 1 {
                self.respell(token);
            }
        }
        self.messages.push(Message { text, tokens });
    }

    fn respell(&mut self, token: &str) {
        let address = token.strip_prefix("mailto:").unwrap_or(token);
        if mail_domain(address).is_some() {
            self.respelled.insert(canonical(address).into());
        } else if token
            .split_once('.')
            .is_some_and(|(whole, part)| is_digits(whole.trim_start_matches('-')) && is_digits(part))
        {
            self.respelled.insert(token.trim_end_matches('0').trim_end_matches('.').into());
        } else if token.contains(['.', ':']) {
            self.urls.extend(WebUrl::parse(&with_scheme(token)).map(|url| url.without_scheme()));
        }
    }

    pub fn has_url(&self, url: &WebUrl) -> bool {
        !self.urls.is_empty() && self.urls.contains(&url.without_scheme())
    }

    /// Whether a mail address or a JSON number stands there in another spelling.
    pub fn has_respelled(&self, value: &str) -> bool {
        self.respelled.contains(&*canonical(value))
    }

    /// Whether `value` stands in one message, from the start of a token to the end of one.
    pub fn has(&self, value: &str) -> bool {
        if self.messages.is_empty() {
            return false;
        }
        let spans = tokens(value);
        // Each occurrence of the value holds its rarest token.
        let mut rarest: Option<(usize, &[(usize, usize)])> = None;
        for (index, span) in spans.iter().enumerate() {
            let Some(places) = self.places.get(&value[span.clone()]) else { return false };
            rarest = rarest.filter(|(_, fewest)| fewest.len() <= places.len()).or(Some((index, places)));
        }
        let Some((index, places)) = rarest else { return false };
        places.iter().any(|&(message, number)| {
            number
                .checked_sub(index)
                .and_then(|first| self.messages[message].has_at(first, value, &spans))
                .is_some()
        })
    }
}

impl Message {
    fn has_at(&self, first_token: usize, value: &str, spans: &[Range<usize>]) -> Option<()> {
        let own = self.tokens.get(first_token..first_token + spans.len())?;
        let start = own[0].start.checked_sub(spans[0].start)?;
        let are_same =
            own.iter().zip(spans).all(|(own, span)| *own == (start + span.start..start + span.end));
        (are_same && self.text.get(start..)?.starts_with(value)).then_some(())
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The runs of `text` between separators, less the punctuation of a sentence around each.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    let mut end_at = |end: usize, next: usize| {
        let run = &text[start..end];
        let token = run.trim_start_matches(['\'', '‘', '#', '@']);
        let from = end - token.len();
        let token = token.trim_end_matches(['.', ':', '!', '?', '\'', '’']);
        let token = ["'s", "’s"].iter().find_map(|ending| token.strip_suffix(ending)).unwrap_or(token);
        tokens.extend(Some(from..from + token.len()).filter(|span| !span.is_empty()));
        start = next;
    };
    let (mut chars, mut before) = (text.char_indices().peekable(), ' ');
    while let Some((at, c)) = chars.next() {
        if separates(before, c, chars.peek().map_or(' ', |&(_, after)| after)) {
            end_at(at, at + c.len_utf8());
        } else if (is_unspaced(c) && before.is_ascii_alphanumeric())
            || (is_unspaced(before) && c.is_ascii_alphanumeric())
        {
            end_at(at, at);
        }
        before = c;
    }
    end_at(text.len(), text.len());
    tokens
}

fn separates(before: char, c: char, after: char) -> bool {
    match c {
        'a'..='z' => false,
        ',' => !(before.is_ascii_digit() && after.is_ascii_digit()),
        '*' => before == '*' || after == '*',
        '$' | '€' | '£' | '¥' => before.is_ascii_digit() || after.is_ascii_digit(),
        _ => {
            c.is_whitespace() || ";\"`|<>()[]{}“”„«»—…\u{FEFF}、。，；：！？（）「」『』【】《》".contains(c)
        }
    }
}

/// Thai, Japanese, Chinese and Korean, which set no space around a Latin word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{E7F}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}')
}
