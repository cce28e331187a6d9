//! The lines with which a block of raw HTML starts and ends, by CommonMark's conditions.

use super::ahead::{Ahead, Seen, ends_word, is_any_space, is_blank};
use super::html::{self, Reading, Setting, is_one_of};

#[rustfmt::skip]
const BLOCK_ELEMENTS: [&str; 60] = [
    "address", "article", "aside", "basefont", "blockquote", "body", "caption", "center", "col", "colgroup", "dd",
    "details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "frame",
    "frameset", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hr", "html", "iframe", "legend", "li", "link",
    "main", "menu", "menuitem", "nav", "noframes", "ol", "optgroup", "option", "p", "param", "section", "summary",
    "table", "tbody", "td", "tfoot", "th", "thead", "title", "tr", "track", "ul",
];
/// Renderers, or versions of CommonMark, differ on whether a block starts with their open or close tag.
const DISPUTED_ELEMENTS: [&str; 3] = ["search", "source", "textarea"];
const DISPUTED_CLOSE_TAGS: [&str; 5] = ["pre", "script", "style", "base", "meta"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opening {
    /// It goes on to a blank line.
    Element,
    /// The same, but it cannot interrupt a paragraph.
    LoneTag,
    /// It goes on to the line with this text.
    Until(&'static str),
    Disputed,
}

/// What the `<` at `start` opens, as the first character of a line.
pub(super) fn opening(ahead: &Ahead, start: usize) -> Seen<Option<Opening>> {
    let second = ahead.byte(start + 1)?;
    if matches!(second, b'!' | b'?') {
        return Ok(Some(if ahead.has(start, "<!--")? { Opening::Until("-->") } else { Opening::Disputed }));
    }
    let from = start + 1 + usize::from(second == b'/');
    let (end, after) = ahead.skip(from, |byte| byte.is_ascii_alphanumeric() || byte == b'-')?;
    let name = ahead.text(from..end);
    let is_whole = ends_word(after) || after == b'>';
    if name.is_empty() || (after.is_ascii_punctuation() && !is_whole && after != b'/' && after != b'_') {
        return Ok(None);
    }
    let is_block = is_one_of(name, &BLOCK_ELEMENTS);
    let is_pre = name.eq_ignore_ascii_case("pre");
    if is_one_of(name, &DISPUTED_ELEMENTS) || (second == b'/' && is_one_of(name, &DISPUTED_CLOSE_TAGS)) {
        return Ok(Some(Opening::Disputed));
    } else if is_block || is_pre {
        return Ok(Some(match is_whole || (is_block && ahead.has(end, "/>")?) {
            true if is_pre => Opening::Until("</pre>"),
            true => Opening::Element,
            false => Opening::Disputed,
        }));
    }
    let Reading::Tag(tag) = html::read(ahead, start, Setting { is_prose: false, joins_lines: false })? else {
        return Ok(None);
    };
    let (rest, _) = ahead.skip(start + tag.len, is_blank)?;
    let spaces = ahead.text(rest..ahead.skip(rest, |byte| !byte.is_ascii_graphic() && !ends_word(byte))?.0);
    Ok(match spaces.chars().next() {
        None if ahead.byte(rest)?.is_ascii_graphic() => None,
        None if tag.is_well_formed => Some(Opening::LoneTag),
        Some(c) if !is_any_space(c) => None,
        _ => Some(Opening::Disputed),
    })
}

/// Whether `line` ends a block that goes on until `end`. None if renderers differ.
pub(super) fn is_last_line(line: &str, end: &str) -> Option<bool> {
    let has_other_end = || {
        let line = line.to_ascii_lowercase();
        ["</pre>", "</script>", "</style>", "</textarea>"].iter().any(|end| line.contains(end))
    };
    match end {
        "-->" if line.contains("<!-->") || line.contains("<!--->") => None,
        _ if line.contains(end) => Some(true),
        "</pre>" if has_other_end() => None,
        _ => Some(false),
    }
}
