//! Chat-template control tokens and Unicode tag characters.

use std::sync::LazyLock;

use super::shapes::Shapes;
use super::{Bound, promised};

pub(super) static BUILT_IN: LazyLock<Shapes> = LazyLock::new(|| Shapes::with_runs(&promised::templates()));

/// Whether `text` starts with a built-in control token.
pub fn starts_control_token(text: &str, bound: Bound) -> bool {
    match bound {
        Bound::Certain => text.starts_with(['<', '[', ']', '｜', '\u{3008}', '◁']) && BUILT_IN.starts(text),
        Bound::Possible => BUILT_IN.could_start(text, false),
    }
}

/// Whether cleaning and NFC could fuse the start of `body` with the `>` before it.
pub fn may_fuse_with_tag(body: &str) -> bool {
    static FUSED: LazyLock<Shapes> = LazyLock::new(|| Shapes::exact(&[">\u{338}".to_owned()]));
    FUSED.could_start(&format!(">{body}"), false)
}

/// Whether `c` is in the Tags block.
pub fn is_tag_character(c: char) -> bool {
    ('\u{E0000}'..='\u{E007F}').contains(&c)
}

/// Whether there is a tag character at `at` that is not part of one of the three flags.
pub fn is_hidden_tag_character(text: &str, at: usize) -> bool {
    let starts_flag = |start: usize| {
        let Some(rest) = text.get(start..).and_then(|t| t.strip_prefix('🏴')) else {
            return false;
        };
        let tags = rest.chars().take(6).take_while(|&c| is_tag_character(c));
        let region: String = tags.map(|tag| char::from(tag as u8)).collect();
        ["gbeng\x7F", "gbsct\x7F", "gbwls\x7F"].contains(&region.as_str())
    };
    let mut flag_starts = (1..=6).filter_map(|back| at.checked_sub(4 * back));
    text[at..].starts_with(is_tag_character) && !flag_starts.any(starts_flag)
}
