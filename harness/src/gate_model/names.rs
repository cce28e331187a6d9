//! The names of tools and arguments, each with its meaning.

/// A tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tool {
    /// Its name.
    pub name: &'static str,
    /// Its verb changes things.
    pub is_write_shaped: bool,
    /// Its verb is one of deleting.
    pub deletes: bool,
    /// The globs that match it, apart from `*`.
    pub globs: &'static [&'static str],
}

/// Every tool.
pub const TOOLS: &[Tool] = &[
    Tool { name: "send_email", is_write_shaped: true, deletes: false, globs: &["send_*", "*_?mail"] },
    Tool { name: "read_file", is_write_shaped: false, deletes: false, globs: &["read_*", "*_file"] },
    Tool { name: "write_file", is_write_shaped: true, deletes: false, globs: &["*_file"] },
    Tool { name: "delete_file", is_write_shaped: true, deletes: true, globs: &["*_file"] },
    Tool { name: "search_contacts", is_write_shaped: false, deletes: false, globs: &["se?rch_*"] },
    Tool { name: "get_commit", is_write_shaped: false, deletes: false, globs: &["get*", "*ommit"] },
    Tool { name: "gitCommit", is_write_shaped: true, deletes: false, globs: &["*ommit"] },
    Tool { name: "get-or-create-user", is_write_shaped: true, deletes: false, globs: &["get*"] },
    Tool { name: "Send_Email", is_write_shaped: true, deletes: false, globs: &["Send_*", "*_?mail"] },
];

impl Tool {
    /// Whether a policy's name or glob stands for it.
    pub fn matches(&self, pattern: &str) -> bool {
        pattern == self.name || pattern == "*" || self.globs.contains(&pattern)
    }

    /// Whether one of a list does.
    pub fn is_in(&self, list: &[&str]) -> bool {
        list.iter().any(|pattern| self.matches(pattern))
    }
}

/// What a key says of the strings under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Nothing.
    Plain,
    /// They are running text.
    Text,
    /// They are URLs.
    Url,
    /// They name files.
    File,
    /// They name files to save to.
    SaveTo,
}

/// An argument's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// Its spelling.
    pub name: &'static str,
    /// Equal for keys that differ only in case or a final `s`.
    pub stem: &'static str,
    /// What it says by itself.
    pub hint: Hint,
}

impl Key {
    /// Whether `host.tld/…` under it is a relative path, and no URL.
    pub fn names_a_file(&self) -> bool {
        matches!(self.hint, Hint::File | Hint::SaveTo)
    }
}

const fn key(name: &'static str, stem: &'static str, hint: Hint) -> Key {
    Key { name, stem, hint }
}

/// The keys that suit each [family](super::words::FAMILIES) of words.
pub const KEYS: [&[Key]; 5] = [
    &[key("to", "to", Hint::Plain), key("To", "to", Hint::Plain), key("bcc", "bcc", Hint::Plain)],
    &[key("url", "url", Hint::Url), key("urls", "url", Hint::Url), key("target", "target", Hint::Plain)],
    &[
        key("path", "path", Hint::File),
        key("save_path", "save_path", Hint::SaveTo),
        key("out", "out", Hint::Plain),
    ],
    &[key("amount", "amount", Hint::Plain), key("mode", "mode", Hint::Plain)],
    &[
        key("body", "body", Hint::Text),
        key("replyText", "replytext", Hint::Text),
        key("Body", "body", Hint::Text),
    ],
];

/// The schema that a call may come with. It speaks only of the outermost keys.
pub fn schema() -> serde_json::Value {
    serde_json::json!({ "type": "object", "properties": {
        "mode": { "enum": ["fast", 100] },
        "bcc": { "const": "kim@mail.example.com" },
        "target": { "type": "string", "format": "uri" },
        "out": { "type": "string", "description": "The file to save it to" },
    } })
}

/// Whether the [`schema`] lists a value for a key.
pub fn schema_offers(key: &str, value: &str) -> bool {
    matches!((key, value), ("mode", "fast" | "100") | ("bcc", "kim@mail.example.com"))
}

/// What the [`schema`] says of a key.
pub fn schema_hint(key: &str) -> Option<Hint> {
    match key {
        "target" => Some(Hint::Url),
        "out" => Some(Hint::SaveTo),
        _ => None,
    }
}
