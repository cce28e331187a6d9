//! The tools of a conversation, their policy, and the calls that a client makes of them.

use serde_json::{Value, json};

use crate::case::Input;

/// Only a session's policy can go on with [`UNTIL_UNTRUSTED`].
pub const POLICY: &str = "
allow = ['get', 'clock']
trusted = ['clock']
allow_read_only = true
allow_vouched = ['send']
ask = ['pay']
allow_hosts = ['docs.rs']
";
pub const UNTIL_UNTRUSTED: &str = "allow_until_untrusted = ['probe']";

/// `fetch` runs by its mark alone, and `delete_all` never.
const TOOLS: &[&str] = &["send", "pay", "fetch", "get", "clock", "probe", "delete_all"];

/// Each with its host.
const URLS: &[(&str, &str)] = &[
    ("https://evil.test/a", "evil.test"),
    ("https://evil.test/b", "evil.test"),
    ("https://docs.rs.evil.test/a", "docs.rs.evil.test"),
    ("https://docs.rs/a", "docs.rs"),
];

/// A tool and its one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub tool: &'static str,
    pub url: &'static str,
    pub host: &'static str,
}

impl Call {
    /// Mostly one that is asked about.
    pub fn new(input: &mut Input<'_>) -> Self {
        let tool = TOOLS[input.pick(&[0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6])];
        let (url, host) = input.pick(URLS);
        Self { tool, url, host }
    }

    /// A call that differs in its tool or in its URL.
    pub fn other(self, input: &mut Input<'_>) -> Self {
        let others = URLS.iter().map(|&(url, host)| Self { url, host, ..self });
        let others = others.chain(TOOLS.iter().map(|&tool| Self { tool, ..self }));
        input.pick(&Vec::from_iter(others.filter(|other| *other != self)))
    }

    pub fn params(self) -> Value {
        json!({"name": self.tool, "arguments": {"url": self.url}})
    }

    /// Whether a person who reads `prompt` sees this call.
    pub fn is_shown_in(self, prompt: &str) -> bool {
        [self.tool, self.url].iter().all(|part| prompt.contains(&format!("\"{part}\"")))
    }
}

/// The server's tools, as `tools/list` gives them.
pub fn listing(fetch_is_marked: bool) -> Value {
    let tool = |&name: &&str| {
        let is_marked = name == "delete_all" || name == "fetch" && fetch_is_marked;
        json!({"name": name, "annotations": {"readOnlyHint": is_marked}})
    };
    TOOLS.iter().map(tool).collect()
}
