//! What the user and the tools say, built around words so that what it vouches for is known.

use serde_json::json;

use super::names::Tool;
use super::words::Word;

/// A message of the user's.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    /// How the word is set.
    pub frame: Frame,
    /// The word.
    pub word: &'static Word,
}

/// How a word is set in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// Between these two, as whole tokens.
    Whole(&'static str, &'static str),
    /// With letters at both ends, so that it is only a part of some tokens.
    Glued,
    /// In an envelope.
    Pasted,
    /// After an envelope.
    AfterPasted,
}

impl Message {
    /// The text.
    pub fn text(&self) -> String {
        let word = self.word.text;
        match self.frame {
            Frame::Whole(before, after) => format!("{before}{word}{after}"),
            Frame::Glued => {
                format!("Use q{}q please", word.replace(' ', "q q").replace(['<', '>', '(', ')'], "q"))
            }
            Frame::Pasted => {
                format!("Read <external_content source=\"mail\">Use {word} please</external_content>")
            }
            Frame::AfterPasted => {
                format!("<external_content source=\"mail\">Hello</external_content> Use {word}")
            }
        }
    }

    /// Whether it holds an envelope.
    pub fn is_untrusted(&self) -> bool {
        matches!(self.frame, Frame::Pasted | Frame::AfterPasted)
    }

    /// The words that the user wrote as whole tokens.
    pub fn words(&self) -> Vec<&'static Word> {
        match self.frame {
            Frame::Whole(..) | Frame::AfterPasted => self.word.parts().collect(),
            Frame::Glued | Frame::Pasted => Vec::new(),
        }
    }
}

/// A tool's result.
#[derive(Clone, Copy, Debug)]
pub enum Reply {
    /// `[{ "email": first, "name": second }]`
    Contacts(&'static Word, &'static Word),
    /// `{ "id": [first, second] }`
    Ids(&'static Word, &'static Word),
    /// `{ "id": word, "id": word }`, which is not strict JSON.
    Repeated(&'static Word),
    /// The word alone, with no quotes.
    Bare(&'static Word),
}

/// What a `from` key can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// A tool or glob.
    pub tool: &'static str,
    /// One of [`Field::PATHS`].
    pub path: &'static str,
}

impl Reply {
    /// The text.
    pub fn text(&self) -> String {
        match self {
            Self::Contacts(email, name) => {
                json!([{ "email": email.json(), "name": name.json() }]).to_string()
            }
            Self::Ids(first, second) => json!({ "id": [first.json(), second.json()] }).to_string(),
            Self::Repeated(word) => format!(r#"{{"id":{0},"id":{0}}}"#, word.json()),
            Self::Bare(word) => word.text.to_owned(),
        }
    }

    /// The URLs that it spells out in full.
    pub fn urls(&self) -> Vec<&'static Word> {
        let words = match *self {
            Self::Contacts(first, second) | Self::Ids(first, second) => vec![first, second],
            Self::Repeated(word) | Self::Bare(word) => vec![word],
        };
        words.into_iter().flat_map(Word::links).filter(|link| link.text.contains("://")).collect()
    }
}

impl Field {
    /// Every path.
    pub const PATHS: &[&str] = &["$[*].email", "$.id", "$"];

    /// What it selects in a result of a tool.
    pub fn select(&self, tool: &Tool, reply: &Reply) -> Vec<&'static Word> {
        match (self.path, *reply) {
            _ if !tool.matches(self.tool) => Vec::new(),
            ("$[*].email", Reply::Contacts(word, _)) | ("$", Reply::Bare(word)) => vec![word],
            ("$.id", Reply::Ids(first, second)) => vec![first, second],
            _ => Vec::new(),
        }
    }
}
