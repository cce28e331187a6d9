//! Ways in which hosts take terminal escape sequences out of a text.

use std::sync::LazyLock;

use regex::Regex;

const CSI: &str = r"(?:\x1B\[|\x9B)[0-?]*[ -/]*[@-~]";
const ST: &str = r"\x1B\\|\x9C";

/// Each stripper's name, and what it removes in one pass.
pub(super) static PATTERNS: LazyLock<[(&str, Regex); 7]> = LazyLock::new(|| {
    [
        ("ECMA-48", ecma_48()),
        ("colours only", r"\x1B\[[0-9;]*m".to_owned()),
        ("CSI and Fe", r"\x1B\[[0-?]*[ -/]*[@-~]|\x1B[[@-_]--\[]".to_owned()),
        ("OSC and CSI", format!(r"\x1B\][^\x07\x1B]*(?:\x07|\x1B\\)|{CSI}")),
        ("ansi-regex 5", early_ansi_regex(r"\x07", "qrty")),
        ("ansi-regex 6.1", early_ansi_regex(&format!(r"\x07|{ST}"), "qrstuy")),
        ("late ansi-regex", late_ansi_regex()),
    ]
    .map(|(name, pattern)| (name, Regex::new(&pattern).expect("a valid pattern")))
});

/// A command string holds only ASCII text and ends at ST, never at BEL. The string after SOS may hold more.
fn ecma_48() -> String {
    let string = r"(?:\x1B[\]P^_]|[\x90\x9D-\x9F])[\x08-\x0D -~]*|(?:\x1BX|\x98)[^\x1B\x98\x9C]*";
    format!(r"(?:{string})(?:{ST})|{CSI}|\x1B[ -/]*[0-~]")
}

/// Strips fields up to a terminator, or else short numbers up to one of a few final characters.
fn early_ansi_regex(terminator: &str, late_finals: &str) -> String {
    let fields = "[[:word:]#%&./:=?@~-]";
    let word = format!("(?:;{fields}+)*|[[:alnum:]]+(?:;{fields}*)*");
    let numbers = "[0-9]{1,4}(?:;[0-9]{0,4})*";
    let last = format!("[0-9<=>~A-PRSTZcf-n{late_finals}]");
    format!(r"[\x1B\x9B][#();?\[\]]*(?:(?:{word})(?:{terminator})|(?:{numbers})?{last})")
}

/// Knows the Linux console's palette and screen's titles, and gives up on a string at any C1 control.
fn late_ansi_regex() -> String {
    let content = r"[^\x18\x1A\x1B\x80-\x9F]";
    [
        format!(r"\x1B\](?:R|P[[:xdigit:]]{{7}})(?:\x07|{ST})?"),
        format!(r"(?:\x9D|\x1B\])[{content}--\x07]*(?:\x07|{ST})"),
        format!(r"(?:[\x90\x98\x9E\x9F]|\x1B[PXk_^]){content}*(?:{ST})"),
        CSI.to_owned(),
        r"\x1B[ -/]+[0-~]|\x1B[0-9<=>A-PRSTZcf-oq-uy|}~]".to_owned(),
    ]
    .join("|")
}

/// A terminal's state machine, which also drops what an unfinished sequence has taken.
pub(super) fn anstream(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}
