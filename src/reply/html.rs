//! An HTML tag as a browser reads it, and whether it may stay.

use smallvec::SmallVec;

use super::ahead::{Ahead, END, Seen, ends_line, is_any_space, is_blank};
use super::target::{Use, Voucher, may_stay};

/// They run or load what no attribute names, or change what other targets mean.
const BANNED_ELEMENTS: [&str; 4] = ["script", "style", "base", "meta"];
/// Browsers load nothing from these. Every other attribute is taken to hold targets.
const TEXT_ATTRIBUTES: [&str; 9] =
    ["alt", "title", "class", "id", "name", "media", "sizes", "datetime", "aria-label"];

/// What is known of the text around a tag.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    /// It is surely a paragraph's, where Markdown escapes all but well-formed tags.
    pub is_prose: bool,
    /// A tag that goes on in the next line reaches the browser whole or not at all.
    pub joins_lines: bool,
}

pub(super) enum Reading<'a> {
    Text,
    /// There is no telling how a browser would read it. Holds the length that was read.
    Unclear(usize),
    Tag(Tag<'a>),
}

pub(super) struct Tag<'a> {
    name: &'a str,
    is_end_tag: bool,
    attributes: SmallVec<[(&'a str, &'a str); 4]>,
    pub len: usize,
    /// It is on one line, and Markdown takes it for a tag too.
    pub is_well_formed: bool,
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0C')
}

fn ends_name(byte: u8) -> bool {
    is_space(byte) || ends_line(byte) || matches!(byte, b'/' | b'>')
}

pub(super) fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Reads what starts with the `<` at `start`.
pub(super) fn read<'a>(ahead: &Ahead<'a>, start: usize, setting: Setting) -> Seen<Reading<'a>> {
    let is_end_tag = ahead.byte(start + 1)? == b'/';
    let from = start + 1 + usize::from(is_end_tag);
    if !ahead.byte(from)?.is_ascii_alphabetic() {
        return Ok(Reading::Text);
    }
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b':' | b'.');
    let (mut at, _) =
        ahead.skip(from, |byte| !ends_name(byte) && (is_name_byte(byte) || !setting.is_prose))?;
    let name = ahead.text(from..at);
    let first_word = name.split(is_any_space).next().unwrap_or_default();
    if !is_end_tag && is_one_of(first_word, &BANNED_ELEMENTS) {
        return Ok(Reading::Unclear(at));
    }
    let is_well_formed = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let mut tag = Tag { name, is_end_tag, attributes: SmallVec::new(), len: 0, is_well_formed };
    loop {
        let (next, byte) = ahead.skip(at, is_space)?;
        let is_spaced = next > at && ahead.text(at..next).bytes().all(is_blank);
        tag.is_well_formed &= is_spaced || next == at;
        at = match byte {
            b'>' => {
                tag.len = next + 1 - start;
                // A space that is put after an inner `<` could start an attribute.
                let is_fragile = !tag.attributes.is_empty() && name.contains('<');
                return Ok(if is_fragile { Reading::Unclear(next) } else { Reading::Tag(tag) });
            }
            b'/' => {
                tag.is_well_formed &= !is_end_tag && ahead.byte(next + 1)? == b'>';
                next + 1
            }
            b'\n' | b'\r' | END => {
                let next_line = ahead.next_line(next)?;
                match ends_line(ahead.skip(next_line, is_blank)?.1) {
                    true if setting.is_prose => return Ok(Reading::Text),
                    false if setting.joins_lines => tag.is_well_formed = false,
                    _ => return Ok(Reading::Unclear(next)),
                }
                next_line
            }
            _ if setting.is_prose && !is_name_byte(byte) && byte != b'=' => {
                // Some renderers take any white space between attributes.
                let (end, _) = ahead.skip(next + 1, |byte| byte & 0xC0 == 0x80)?;
                let is_text = !ahead.text(next..end).starts_with(is_any_space);
                return Ok(if is_text { Reading::Text } else { Reading::Unclear(next) });
            }
            // After a line break it would give the last attribute a value.
            b'=' => return Ok(Reading::Unclear(next)),
            _ => {
                let is_part =
                    |byte| !ends_name(byte) && byte != b'=' && (is_name_byte(byte) || !setting.is_prose);
                let (end, _) = ahead.skip(next, is_part)?;
                let name = ahead.text(next..end);
                tag.is_well_formed &=
                    is_spaced && !is_end_tag && byte.is_ascii_alphabetic() && name.bytes().all(is_name_byte);
                match ahead.skip(end, is_blank)? {
                    (sign, b'=') => match value(ahead, sign + 1, &mut tag.is_well_formed)? {
                        Some((value, end)) if !name.contains('<') => {
                            tag.attributes.push((name, value));
                            end
                        }
                        _ => return Ok(Reading::Unclear(sign)),
                    },
                    _ => end,
                }
            }
        };
    }
}

/// The value and where it ends. None if it may not end on its line, since it could then take in the page.
fn value<'a>(ahead: &Ahead<'a>, from: usize, is_well_formed: &mut bool) -> Seen<Option<(&'a str, usize)>> {
    Ok(match ahead.skip(from, is_blank)? {
        (start, quote @ (b'"' | b'\'')) => {
            let (end, last) = ahead.find(start + 1, &[quote])?;
            (last == quote).then(|| (ahead.text(start + 1..end), end + 1))
        }
        (start, _) => {
            // Not every renderer ends it at a tab.
            let (end, _) = ahead.find(start, b" >")?;
            let value = ahead.text(start..end);
            *is_well_formed &= !value.contains(['"', '\'', '=', '`']);
            (!value.is_empty() && !value.contains(|c| c == '<' || is_any_space(c))).then_some((value, end))
        }
    })
}

impl Tag<'_> {
    /// Whether it opens, or else closes, an element after which marked stops escaping text.
    pub fn opens_verbatim(&self) -> Option<bool> {
        is_one_of(self.name, &["code", "kbd", "pre"]).then_some(!self.is_end_tag)
    }

    pub fn may_stay(&self, voucher: &dyn Voucher) -> bool {
        self.attributes.iter().all(|&(name, value)| {
            let (is, value) = (|known| name.eq_ignore_ascii_case(known), htmlize::unescape_attribute(value));
            let may_load = |target| may_stay(voucher, target, Use::Load);
            let is_handler = name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("on"));
            if is_one_of(name, &TEXT_ATTRIBUTES) {
                true
            } else if is_handler || is("srcdoc") || value.contains('<') {
                false
            } else if is("href") && self.name.eq_ignore_ascii_case("a") {
                may_stay(voucher, value.trim_matches(' '), Use::Link)
            } else if is("href") || is("src") {
                may_load(value.trim_matches(' '))
            } else if is("style") {
                is_plain_style(&value)
            } else {
                // It may be one target, a list of them as in `srcset`, or a style as in `fill`.
                is_plain_style(&value)
                    && !value.contains(char::is_control)
                    && value.split(' ').all(may_load)
                    && value.split([' ', ',', ';']).all(may_load)
            }
        })
    }
}

/// CSS loads only through a function.
fn is_plain_style(style: &str) -> bool {
    let is_known = |before: &str| {
        ["rgb", "rgba", "hsl", "hsla", "calc", "invert"].iter().any(|name| before.ends_with(name))
    };
    !style.contains('\\') && style.match_indices('(').all(|(at, _)| is_known(&style[..at]))
}
