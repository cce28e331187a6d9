//! What to do at each character outside code with which a link, an image, a tag or a code span could start.
//!
//! A target is checked wherever it could be one, without asking what it stands in, even inside other markup. Only
//! code spans and escapes are passed over, and only while the paragraph is *sure*: all of it so far is read alike
//! by every renderer.

use std::ops::Range;

use super::ahead::{Ahead, Seen, ends_line, has_any};
use super::bare::{self, Start};
use super::html::{self, Reading, Setting};
use super::link;
use super::markers::may_be_delimiter_row;
use super::report::DefusedKind;
use super::target::{Use, Voucher, is_scheme_byte, may_stay};

/// Renderers stop matching longer runs at different lengths.
const MAX_BACKTICKS: usize = 16;
/// What a tag would take in, and what counts where it is no tag.
const MARKUP: &[u8; 5] = b"`<[]\\";

/// What becomes of the text ahead.
pub(super) enum Step {
    Keep(usize),
    /// Keep the first byte. No bare URL starts in this many.
    KeepWhole(usize),
    /// Keep the first byte, and put this after it. The range is the target.
    Break(char, DefusedKind, Range<usize>),
    /// Put a backslash before the `[` of an image.
    BreakImage,
    /// Put brackets around the signs of the bare URL that is this long.
    Bracket(Start, usize),
}

/// What is known of the line.
pub(super) struct Place<'a> {
    pub voucher: &'a dyn Voucher,
    pub before: u8,
    pub starts_line: bool,
    pub is_html: bool,
    pub joins_lines: bool,
    pub may_be_table: bool,
}

/// The last bracket, while it is an open one.
#[derive(Clone, Copy, Debug)]
struct Label {
    starts_line: bool,
    /// The next `]` surely closes it as the text of a link.
    is_plain: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Image {
    #[default]
    None,
    /// The next `]` closes it, if no other markup comes first.
    JustOpened,
    MaybeOpen,
}

/// What is known of the paragraph, and of references in the whole reply.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Inline {
    pub is_sure: bool,
    pub may_define: bool,
    /// Some renderers take the marker on the next line for a definition's target.
    pub may_take_line: bool,
    label: Option<Label>,
    open_brackets: usize,
    image: Image,
    has_image: bool,
    /// Some renderer may pass on a tag that is not well-formed.
    may_be_verbatim: bool,
    /// A reference has a target that may be linked to, but not loaded.
    has_link_reference: bool,
}

impl Inline {
    pub fn start_paragraph(&mut self) {
        (self.is_sure, self.may_define) = (true, false);
        (self.label, self.open_brackets, self.image) = (None, 0, Image::None);
    }

    /// Nothing is known of what was just passed.
    pub fn doubt_all(&mut self) {
        (self.is_sure, self.image, self.has_image) = (false, Image::MaybeOpen, true);
    }

    /// The label may end here, as at the end of a table's cell or row.
    pub fn doubt_label(&mut self) {
        self.label.iter_mut().for_each(|label| label.is_plain = false);
    }

    /// After an error, `self` is half changed.
    pub fn step(&mut self, ahead: &Ahead, place: &Place) -> Seen<Step> {
        let (first, image) = (ahead.byte(0)?, self.image);
        let step = match first {
            b'`' => self.backticks(ahead, place)?,
            b'\\' => Step::Keep(1 + usize::from(self.is_sure && ahead.byte(1)?.is_ascii_punctuation())),
            b'[' => self.open_bracket(ahead, place)?,
            b']' => return self.close_bracket(ahead, place),
            b'<' => self.angle_bracket(ahead, place)?,
            b'|' => {
                self.doubt_label();
                Step::Keep(1)
            }
            _ => match bare::start(ahead)? {
                Some(start) => self.bare_url(ahead, place, start)?,
                None => return Ok(Step::Keep(1)),
            },
        };
        if image != Image::None {
            self.image = Image::MaybeOpen;
        }
        Ok(step)
    }

    fn backticks(&mut self, ahead: &Ahead, place: &Place) -> Seen<Step> {
        if !self.is_sure {
            return Ok(Step::Keep(1));
        }
        let is_backtick = |byte| byte == b'`';
        let (len, _) = ahead.skip(0, is_backtick)?;
        let mut end = len;
        self.is_sure = len <= MAX_BACKTICKS
            && loop {
                let (start, byte) = ahead.find(end, b"`")?;
                (end, _) = ahead.skip(start, is_backtick)?;
                if ends_line(byte) || end - start == len {
                    break !ends_line(byte) && !self.may_be_cut(ahead, end, place)?;
                }
            };
        if len > 1 {
            // Not all renderers match such runs when they look for the end of a label.
            self.doubt_label();
        }
        Ok(Step::Keep(if self.is_sure { end } else { len }))
    }

    /// Whether the end of a label or of a table's cell, which are read first, could lie in the span.
    fn may_be_cut(&self, ahead: &Ahead, len: usize, place: &Place) -> Seen<bool> {
        let span = ahead.text(0..len);
        if !has_any(span, b"]|") {
            return Ok(false);
        }
        let is_escaped = |at: usize| span[..at].ends_with('\\') && !span[..at].ends_with("\\\\");
        if self.label.is_some()
            && span.find(']').is_some_and(|at| !span[..at].contains('[') || span.contains('\\'))
        {
            return Ok(true);
        }
        if self.open_brackets > 0 && (span.contains("](") || span.contains("][")) {
            return Ok(true);
        }
        let has_bar = span.match_indices('|').any(|(at, _)| !is_escaped(at));
        Ok(has_bar
            && (place.may_be_table || may_be_delimiter_row(ahead, ahead.next_line(ahead.line_end(len)?)?)?))
    }

    fn open_bracket(&mut self, ahead: &Ahead, place: &Place) -> Seen<Step> {
        if place.before == b'!' {
            if self.has_link_reference {
                self.is_sure = false;
                return Ok(Step::BreakImage);
            }
            (self.image, self.has_image) = (Image::JustOpened, true);
        }
        self.open_brackets += 1;
        let is_plain = place.before != b']' && ahead.byte(1)? != b'^';
        self.label = Some(Label { starts_line: place.starts_line, is_plain });
        Ok(Step::Keep(1))
    }

    fn close_bracket(&mut self, ahead: &Ahead, place: &Place) -> Seen<Step> {
        let (label, is_image) = (self.label.take(), self.image != Image::None);
        self.open_brackets = self.open_brackets.saturating_sub(1);
        if self.image == Image::JustOpened {
            self.image = Image::None;
        }
        let allows = |target: &Range<usize>, used| may_stay(place.voucher, ahead.text(target.clone()), used);
        match ahead.byte(1)? {
            b'(' => {
                let link::Tail { destination, is_simple } = link::inline(ahead)?;
                if !allows(&destination, if is_image { Use::Load } else { Use::Link }) {
                    let kind = if is_image { DefusedKind::Image } else { DefusedKind::Link };
                    return Ok(Step::Break('\\', kind, destination));
                }
                self.is_sure &= is_simple;
                let is_link = self.is_sure && label.is_some_and(|label| label.is_plain);
                let is_web = ahead.text(destination.clone()).starts_with("http");
                Ok(Step::Keep(if is_link && is_web { destination.end } else { 1 }))
            }
            b':' if !self.is_sure || label.is_some_and(|label| label.starts_line) => {
                let destination = link::definition(ahead)?;
                if !allows(&destination, Use::Load) {
                    if self.has_image || !allows(&destination, Use::Link) {
                        return Ok(Step::Break('\\', DefusedKind::Link, destination));
                    }
                    self.has_link_reference = true;
                }
                (self.is_sure, self.may_define) = (false, true);
                self.may_take_line |= has_any(ahead.text(0..destination.start), b"\n")
                    && ahead
                        .text(destination)
                        .starts_with(|c: char| c.is_ascii_digit() || "`~*_-+#=!".contains(c));
                Ok(Step::Keep(1))
            }
            _ => Ok(Step::Keep(1)),
        }
    }

    fn angle_bracket(&mut self, ahead: &Ahead, place: &Place) -> Seen<Step> {
        let (end, last) = ahead.skip(1, |byte| !matches!(byte, b'<' | b'>' | b' ') && !ends_line(byte))?;
        let word = ahead.text(1..end);
        let scheme_len = word.bytes().take_while(|&byte| is_scheme_byte(byte)).count();
        let has_scheme = scheme_len >= 2 && word[scheme_len..].starts_with(':');
        let len = if last == b'>' && (has_scheme || word.contains('@')) {
            let stays = match has_scheme {
                // In raw HTML it is a tag, and each part of its path an attribute.
                true => (self.is_sure || !word.contains('=')) && may_stay(place.voucher, word, Use::Link),
                false => word.bytes().all(|byte| is_scheme_byte(byte) || matches!(byte, b'@' | b'_')),
            };
            if !stays || word.contains(char::is_control) {
                return Ok(Step::Break(' ', DefusedKind::Link, 1..end));
            }
            (has_scheme && word.starts_with("http")).then_some(end)
        } else {
            match html::read(
                ahead,
                0,
                Setting { is_prose: self.is_sure && !self.may_be_verbatim, joins_lines: place.joins_lines },
            )? {
                Reading::Text => {
                    self.is_sure &= !word.starts_with(['!', '?']);
                    return Ok(Step::Keep(1));
                }
                Reading::Unclear(len) => return Ok(Step::Break(' ', DefusedKind::Html, 0..len)),
                Reading::Tag(tag) if !tag.may_stay(place.voucher) => {
                    return Ok(Step::Break(' ', DefusedKind::Html, 0..tag.len));
                }
                Reading::Tag(tag) => {
                    self.is_sure &= !has_any(ahead.text(1..tag.len), MARKUP);
                    match tag.opens_verbatim() {
                        Some(true) => self.may_be_verbatim |= !place.is_html,
                        Some(false) => self.may_be_verbatim &= !(self.is_sure && tag.is_well_formed),
                        None => {}
                    }
                    tag.is_well_formed.then_some(tag.len)
                }
            }
        };
        self.is_sure &= last != b'>' || !has_any(word, MARKUP);
        let is_whole = |len: &usize| place.is_html || (self.is_sure && !ahead.text(0..*len).contains('|'));
        Ok(len.filter(is_whole).map_or(Step::Keep(1), Step::KeepWhole))
    }

    fn bare_url(&mut self, ahead: &Ahead, place: &Place, start: Start) -> Seen<Step> {
        let mut word = start.word(ahead)?;
        // As in `[URL](URL)`: the text of a link holds no other link.
        if let Some(at) =
            word.find(']').filter(|_| self.is_sure && self.label.is_some_and(|label| label.is_plain))
            && word[at + 1..]
                .strip_prefix('(')
                .and_then(|rest| rest.strip_prefix(&word[..at]))
                .is_some_and(|rest| rest.starts_with(')'))
            && !word[..at].contains(['(', ')', '[', '|', '`', '\\'])
            && self.image == Image::None
        {
            word = &word[..at];
        }
        if !start.may_stay(place.voucher, word) {
            self.doubt_label();
            return Ok(Step::Bracket(start, word.len()));
        }
        // The link takes these in, and plain CommonMark does not.
        self.is_sure &= !has_any(word, b"`[") && !word.ends_with('\\');
        Ok(Step::KeepWhole(start.sure_len(word, place.before)))
    }
}
