//! A tool call.

use serde_json::{Value, json};

use super::names::{Key, Tool};
use super::words::Word;

/// A call, with all that is known of its tool.
#[derive(Clone, Debug)]
pub struct Call {
    /// The tool.
    pub tool: &'static Tool,
    /// Whose tool it is.
    pub server: Option<&'static str>,
    /// It is marked read-only.
    pub read_only: bool,
    /// It is marked destructive.
    pub destructive: bool,
    /// It comes with the [schema](super::names::schema).
    pub has_schema: bool,
    /// Always an object.
    pub arguments: Node,
}

/// A JSON value of labelled parts.
#[derive(Clone, Debug)]
pub enum Node {
    /// A scalar.
    Word(&'static Word),
    /// An array.
    List(Vec<Node>),
    /// An object whose keys are identifiers, each once.
    Object(Vec<(&'static Key, Node)>),
    /// `{ word: true }`, for a word that is no identifier.
    Keyed(&'static Word),
}

/// A word in the arguments, and where it stands.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// The keys above it, outermost first.
    pub keys: Vec<&'static Key>,
    /// The word.
    pub word: &'static Word,
    /// It is an object's key.
    pub is_key: bool,
    /// It is the value of an outermost key, or a key of that value, which is all that the schema describes.
    pub is_field: bool,
}

impl Call {
    /// Whether a yes for one is a yes for the other.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.server, self.tool) == (other.server, other.tool)
            && self.arguments.as_approved() == other.arguments.as_approved()
    }
}

impl Node {
    /// As JSON.
    pub fn json(&self) -> Value {
        match self {
            Self::Word(word) => word.json(),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Object(fields) => fields.iter().map(|(key, node)| (key.name, node.json())).collect(),
            Self::Keyed(word) => json!({ word.text: true }),
        }
    }

    /// What the tool would get.
    pub fn restore(&self) -> Self {
        self.map(Word::restore)
    }

    /// JSON has one number 20, however it is written.
    fn as_approved(&self) -> Value {
        self.restore().map(|word| if word.is_literal { Word::spelled(word.value) } else { word }).json()
    }

    fn map(&self, change: fn(&'static Word) -> &'static Word) -> Self {
        match self {
            Self::Word(word) => Self::Word(change(word)),
            Self::List(items) => Self::List(items.iter().map(|item| item.map(change)).collect()),
            Self::Object(fields) => {
                Self::Object(fields.iter().map(|(key, node)| (*key, node.map(change))).collect())
            }
            Self::Keyed(word) => Self::Keyed(change(word)),
        }
    }

    /// The fields of an object.
    pub fn fields(&self) -> &[(&'static Key, Self)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    /// Every word in it.
    pub fn leaves(&self) -> Vec<Leaf> {
        self.leaves_under(&[], 0)
    }

    fn leaves_under(&self, keys: &[&'static Key], depth: usize) -> Vec<Leaf> {
        match self {
            Self::Word(word) => vec![Leaf { keys: keys.to_vec(), word, is_key: false, is_field: depth == 1 }],
            Self::Keyed(word) => vec![Leaf { keys: keys.to_vec(), word, is_key: true, is_field: depth == 1 }],
            Self::List(items) => items.iter().flat_map(|item| item.leaves_under(keys, depth + 1)).collect(),
            Self::Object(fields) => fields
                .iter()
                .flat_map(|(key, node)| node.leaves_under(&[keys, &[*key]].concat(), depth + 1))
                .collect(),
        }
    }
}

impl Leaf {
    /// The nearest key above it.
    pub fn key(&self) -> &'static Key {
        self.keys.last().expect("arguments are an object")
    }
}
