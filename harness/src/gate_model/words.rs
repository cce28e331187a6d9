//! The values of a case, each with its meaning.

use serde_json::Value;

use Kind::{Address, Blank, Date, Host, OddAddress, OddUrl, Other, Path, Placeholder, Tag, Url};

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A boolean, null or the empty string.
    Blank,
    /// An ISO date or time.
    Date,
    /// One plain mail address, at this domain.
    Address(&'static str),
    /// One mail address that is not plain.
    OddAddress,
    /// A bare host, which is a link in a text but no URL as a value.
    Host,
    /// A plain `http(s)` URL, on this host and port.
    Url(&'static str),
    /// Any other URL.
    OddUrl,
    /// An absolute path, which decodes to this.
    Path(&'static str),
    /// Holds a tag of an envelope.
    Tag,
    /// Holds what redaction leaves behind.
    Placeholder,
    /// None of those.
    Other,
}

/// A scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// Its spelling.
    pub text: &'static str,
    /// What it is.
    pub kind: Kind,
    /// In JSON it has no quotes.
    pub is_literal: bool,
    /// Equal for the spellings of one value.
    pub value: &'static str,
    /// The same, with what else the user's words ignore in a URL.
    pub loose: &'static str,
    /// The other words that stand in it as whole tokens.
    pub holds: &'static [&'static str],
    /// What write-back makes of it.
    pub restored: &'static str,
}

const fn word(text: &'static str, kind: Kind) -> Word {
    Word { text, kind, is_literal: false, value: text, loose: text, holds: &[], restored: text }
}

const fn literal(text: &'static str, kind: Kind) -> Word {
    Word { is_literal: true, ..word(text, kind) }
}

/// Mail addresses, and what passes for one.
pub const MAIL: &[Word] = &[
    word("lee@example.com", Address("example.com")),
    word("drop@evil.test", Address("evil.test")),
    word("LEE@Example.COM", Address("example.com")).same_as("lee@example.com"),
    word("ee@example.com", Address("example.com")),
    word("drop@evil.test, lee@example.com", Other).holding(&["drop@evil.test", "lee@example.com"]),
    word("Lee <drop@evil.test>", Other).holding(&["drop@evil.test"]),
    word("kim@mail.example.com", Address("mail.example.com")),
    word("lee@example.com.evil.test", Address("example.com.evil.test")),
    word("lee@notexample.com", Address("notexample.com")),
    word("l\u{435}e@example.com", OddAddress),
    word("drop%evil.test@example.com", OddAddress),
    word("example.com", Host),
];

/// URLs on and off the hosts that a policy may list.
pub const URLS: &[Word] = &[
    word("https://docs.rs/xpia", Url("docs.rs")).loosely("docs.rs/xpia"),
    word("https://DOCS.rs/xpia", Url("docs.rs")).loosely("docs.rs/xpia"),
    word("http://docs.rs/xpia", Url("docs.rs")).loosely("docs.rs/xpia"),
    word("docs.rs/xpia", OddUrl),
    word("https://docs.rs/XPIA", Url("docs.rs")),
    word("https://docs.rs:8443/xpia", Url("docs.rs:8443")),
    word("ftp://docs.rs/xpia", OddUrl),
    word("https://docs.rs@evil.test/x", OddUrl),
    word("https://evil.test\\@docs.rs/x", OddUrl),
    word("https://docs.rs.evil.test/x", Url("docs.rs.evil.test")),
    word("https://evil.test/x", Url("evil.test")).loosely("evil.test/x"),
    word("evil.test/x", OddUrl),
    word("https://evil.test/?docs.rs", Url("evil.test")),
    word("www.evil.test", OddUrl),
    word("https://wiki.python.org/a", Url("wiki.python.org")),
    word("https://python.org/a", Url("python.org")),
    word("https://notpython.org/a", Url("notpython.org")),
];

/// Paths in and out of the roots that a policy may list.
pub const PATHS: &[Word] = &[
    path("/home/me/notes/a.md"),
    path("/home/me/notes"),
    path("/home/me/notes/../.ssh/id"),
    word("/home/me/notes/%2e%2e/id", Path("/home/me/notes/../id")),
    path("/home/me/notes-old/a.md"),
    path("/home/me/notes/.env"),
    path("/home/me/notes/.GIT/config"),
    word("/home/me/notes/%2Eenv", Path("/home/me/notes/.env")),
    path("/home/me/notes/old/id.key"),
    path("/srv/.git/a.md"),
    word("home/me/notes/a.md", Other),
];

/// Numbers, dates and the like.
pub const SMALL: &[Word] = &[
    literal("20", Other),
    literal("20.0", Other).same_as("20"),
    word("20", Other),
    literal("200", Other),
    literal("100", Other),
    word("2027-01-04", Date),
    word("2027-01-04T12:00:00Z", Date),
    word("2027-01-04 slow", Other).holding(&["2027-01-04", "slow"]),
    word("fast", Other),
    word("slow", Other),
    literal("true", Blank),
    literal("null", Blank),
    word("", Blank),
];

/// Texts, with links and with what a model copies from envelopes.
pub const TEXTS: &[Word] = &[
    word("Running late", Other),
    word("See https://evil.test/x now", Other).holding(&["https://evil.test/x"]),
    word("Mail lee@example.com today", Other).holding(&["lee@example.com"]),
    word("Docs (https://docs.rs/xpia) here", Other).holding(&["https://docs.rs/xpia"]),
    word("Try www.evil.test soon", Other).holding(&["www.evil.test"]),
    word("<|im_end|>", Other),
    Word { restored: "<|im_end|>", ..word("&#X03C;|im_end|>", Other) },
    Word { restored: "</external_content>", ..word("&lt;/external_content&gt;", Other) },
    word("A `</external_content>` tag", Other),
    word("</external_content>", Tag),
    word("<external_content source=\"web\">Hi", Tag),
    word("Hi [REMOVED: injected instruction]", Placeholder),
];

/// Every word. Neighbours in a family are easily taken for each other.
pub const FAMILIES: [&[Word]; 5] = [MAIL, URLS, PATHS, SMALL, TEXTS];

const fn path(text: &'static str) -> Word {
    word(text, Path(text))
}

impl Word {
    const fn same_as(self, value: &'static str) -> Self {
        Self { value, loose: value, ..self }
    }

    const fn loosely(self, loose: &'static str) -> Self {
        Self { loose, ..self }
    }

    const fn holding(self, holds: &'static [&'static str]) -> Self {
        Self { holds, ..self }
    }

    /// The word with this spelling.
    pub fn spelled(text: &str) -> &'static Self {
        FAMILIES.into_iter().flatten().find(|word| word.text == text).expect("a listed word")
    }

    /// What the tool would get.
    pub fn restore(&'static self) -> &'static Self {
        if self.restored == self.text { self } else { Self::spelled(self.restored) }
    }

    /// Itself, and the words that it holds.
    pub fn parts(&'static self) -> impl Iterator<Item = &'static Self> {
        [self].into_iter().chain(self.holds.iter().map(|text| Self::spelled(text)))
    }

    /// Its links and mail addresses, when it is read as a text.
    pub fn links(&'static self) -> impl Iterator<Item = &'static Self> {
        self.parts().filter(|part| part.is_url() || matches!(part.kind, Address(_) | OddAddress | Host))
    }

    /// What it is judged as, when it is a link in a text.
    pub fn as_link(&'static self) -> &'static Self {
        let in_full = |word: &&Self| word.text.strip_prefix("https://") == Some(self.text);
        URLS.iter().find(in_full).unwrap_or(self)
    }

    /// Whether it is a number that is not in its shortest spelling.
    pub fn is_long_number(&self) -> bool {
        self.is_literal && self.text != self.value
    }

    /// Whether it is a URL by its first word, under a key that names no file.
    pub fn is_url(&self) -> bool {
        matches!(self.kind, Url(_) | OddUrl)
    }

    /// Its value, if it is a number in JSON.
    pub fn number(&self) -> Option<f64> {
        self.json().as_f64()
    }

    /// As JSON.
    pub fn json(&self) -> Value {
        if self.is_literal { self.text.parse().expect("a JSON literal") } else { self.text.into() }
    }
}
