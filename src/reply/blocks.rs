//! CommonMark's block structure, a line at a time, as far as it tells code from the rest.
//!
//! It follows only what renderers agree on. At anything else it is *lost*, and takes nothing for code. A blank line
//! and then one with no indent end every block but an outermost fence or raw HTML. So there it finds its way again,
//! unless one of those may have started.

use super::ahead::{Ahead, Seen, ends_line, is_blank};
use super::cursor::Cursor;
use super::html_block::{Opening, is_last_line, opening};
use super::markers::{
    fence_len, is_heading, is_rule, is_underline, list_marker, may_be_delimiter_row, may_be_footnote,
};

const MAX_DEPTH: usize = 9;
const CODE_INDENT: usize = 4;
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Container {
    #[default]
    Quote,
    /// A list item, with the indent of its content.
    Item(u8),
}

/// The block that the last line has left open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Leaf {
    #[default]
    None,
    Paragraph,
    /// A table or definitions, which are a paragraph to some renderers.
    MaybeParagraph,
    IndentedCode,
    Fence(u8, usize),
    Html,
    HtmlUntil(&'static str),
    /// Lost, but in no outermost fence or raw HTML.
    Astray,
    Lost,
}

/// What the content of a line is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Line {
    Code,
    /// Prose that nothing before it reaches into. A blank line is that too.
    FirstProse,
    MoreProse,
    /// Raw HTML, in a block that only a blank line or the end of its container ends.
    Html,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blocks {
    containers: [Container; MAX_DEPTH],
    depth: usize,
    leaf: Leaf,
    /// The leaf, should the `<` that this line starts with be defused.
    leaf_if_text: Option<Leaf>,
    after_blank_line: bool,
    /// There was a list's marker, and no blank line and unindented line since. marked's items can reach that far.
    may_be_in_item: bool,
}

const LOST: Seen<(Leaf, Line)> = Ok((Leaf::Lost, Line::Unknown));

impl Blocks {
    pub fn lose(&mut self) {
        (self.leaf, self.leaf_if_text) = (Leaf::Lost, None);
    }

    pub fn may_be_table(&self) -> bool {
        self.leaf == Leaf::MaybeParagraph
    }

    pub fn is_quoted(&self) -> bool {
        self.containers[..self.depth].contains(&Container::Quote)
    }

    /// The paragraph may hold a definition.
    pub fn doubt_paragraph(&mut self) {
        if self.leaf == Leaf::Paragraph {
            self.leaf = Leaf::MaybeParagraph;
        }
    }

    /// The `<` that this line starts with has become text. Gives whether it was to open a block.
    pub fn cancel_html(&mut self) -> bool {
        self.leaf_if_text.take().inspect(|&leaf| self.leaf = leaf).is_some()
    }

    /// The length of the whole lines at the start of `text` that cannot end an outermost fence.
    pub fn code_lines_len(&self, text: &str) -> usize {
        let (Leaf::Fence(sign, _), 0) = (self.leaf, self.depth) else { return 0 };
        let end = memchr::memchr2(sign, b'\r', text.as_bytes()).unwrap_or(text.len());
        memchr::memrchr(b'\n', &text.as_bytes()[..end]).map_or(0, |at| at + 1)
    }

    /// Takes in the line that `ahead` starts with. Gives what it is, and where its content starts.
    /// After an error, `self` is half changed.
    pub fn enter(&mut self, ahead: &Ahead, is_first: bool) -> Seen<(Line, usize)> {
        let has_mark = is_first && ahead.has(0, BYTE_ORDER_MARK)?;
        let mut cursor = Cursor { at: if has_mark { BYTE_ORDER_MARK.len() } else { 0 }, ..Cursor::default() };
        self.leaf_if_text = None;
        if self.after_blank_line && ahead.byte(0)? > b' ' {
            self.may_be_in_item = false;
            if self.leaf == Leaf::Astray {
                // It may have been indented code, after which not every list can start.
                (self.leaf, self.depth) = (Leaf::IndentedCode, 0);
            }
        }
        let may_return = !matches!(self.leaf, Leaf::Fence(..) | Leaf::HtmlUntil(_) | Leaf::Lost);
        let (leaf, line) = self.read(ahead, &mut cursor)?;
        self.leaf = if leaf == Leaf::Lost && may_return { after_unknown_line(ahead)? } else { leaf };
        self.after_blank_line = line != Line::Code && ends_line(ahead.skip(0, is_blank)?.1);
        // Only some renderers skip the mark, and the others see a paragraph.
        match (line, leaf) {
            _ if !has_mark => {}
            (Line::FirstProse, Leaf::Paragraph) if self.depth == 0 => {}
            (Line::FirstProse, Leaf::None) if self.depth == 0 => self.leaf = Leaf::MaybeParagraph,
            _ => {
                self.lose();
                return Ok((Line::Unknown, cursor.at));
            }
        }
        Ok((line, cursor.at))
    }

    fn read(&mut self, ahead: &Ahead, cursor: &mut Cursor) -> Seen<(Leaf, Line)> {
        if matches!(self.leaf, Leaf::Lost | Leaf::Astray) {
            return LOST;
        }
        if let (Leaf::Fence(sign, _), 0) = (self.leaf, self.depth) {
            let indent =
                (0..CODE_INDENT - 1).try_fold(0, |at, _| Ok(at + usize::from(ahead.byte(at)? == b' ')))?;
            if ahead.byte(indent)? != sign {
                return Ok((self.leaf, Line::Code));
            }
        }
        cursor.pass(ahead, 0)?;
        let mut matched = 0;
        for container in &self.containers[..self.depth] {
            match *container {
                Container::Quote if cursor.byte == b'>' => {
                    if cursor.indent() >= CODE_INDENT || !cursor.pass_quote(ahead)? {
                        return LOST;
                    }
                }
                Container::Item(width) if cursor.indent() >= width.into() || ends_line(cursor.byte) => {
                    cursor.margin += usize::from(width);
                }
                _ => break,
            }
            matched += 1;
        }
        let is_inside = matched == self.depth;
        match self.leaf {
            Leaf::Fence(..) | Leaf::HtmlUntil(_) if !is_inside => LOST,
            Leaf::Fence(sign, len) => in_fence(ahead, cursor, sign, len),
            Leaf::HtmlUntil(end) => in_html_until(ahead, cursor, end),
            Leaf::Html if matches!(cursor.byte, b'\x0B' | b'\x0C') => LOST,
            Leaf::Html if is_inside && !ends_line(cursor.byte) => Ok((Leaf::Html, Line::Html)),
            Leaf::Html if !ends_line(cursor.byte) && list_marker(ahead, cursor.at)?.is_none() => LOST,
            _ => self.open(ahead, cursor, matched),
        }
    }

    /// Reads the blocks that start on this line, inside the first `depth` containers.
    fn open(&mut self, ahead: &Ahead, cursor: &mut Cursor, mut depth: usize) -> Seen<(Leaf, Line)> {
        let mut paragraph =
            Some(self.leaf).filter(|leaf| matches!(leaf, Leaf::Paragraph | Leaf::MaybeParagraph));
        let interrupts = depth == self.depth && (paragraph.is_some() || self.leaf == Leaf::IndentedCode);
        let opened = loop {
            let (at, byte, is_lazy) = (cursor.at, cursor.byte, depth < self.depth);
            // The paragraph's leaf if this line goes on with it, as far as renderers agree on that.
            let continued = match paragraph {
                Some(Leaf::MaybeParagraph) if is_lazy => Leaf::Lost,
                Some(_) if depth + 1 < self.depth => Leaf::Lost,
                leaf => leaf.unwrap_or(Leaf::Paragraph),
            };
            let is_disputed = paragraph.is_some() && (is_lazy || continued != Leaf::Paragraph);
            let prose = |leaf| match leaf {
                Leaf::Lost => (leaf, Line::Unknown),
                _ => (leaf, if paragraph.is_some() { Line::MoreProse } else { Line::FirstProse }),
            };
            if ends_line(byte) {
                break (
                    if self.leaf == Leaf::IndentedCode { self.leaf } else { Leaf::None },
                    Line::FirstProse,
                );
            }
            let is_delimiter_row =
                paragraph.is_some() && !byte.is_ascii_alphanumeric() && may_be_delimiter_row(ahead, at)?;
            let container = match byte {
                b'\x0B' | b'\x0C' => return LOST,
                _ if cursor.indent() >= CODE_INDENT => match paragraph {
                    None if is_lazy || (self.may_be_in_item && depth == 0) => return LOST,
                    None => break (Leaf::IndentedCode, Line::Code),
                    Some(_) if is_delimiter_row => return LOST,
                    Some(_) if is_disputed && !byte.is_ascii_alphabetic() && byte != b'[' => return LOST,
                    Some(_) => return Ok(prose(continued)),
                },
                b'>' => cursor.pass_quote(ahead)?.then_some(Container::Quote),
                b'=' | b'-' if paragraph.is_some() && is_underline(ahead, at)? => match is_disputed {
                    false => break (Leaf::None, Line::FirstProse),
                    true if is_lazy && byte == b'-' && is_rule(ahead, at)? => {
                        break (Leaf::None, Line::FirstProse);
                    }
                    true => return LOST,
                },
                b'-' | b'*' | b'_' if is_rule(ahead, at)? => break (Leaf::None, Line::FirstProse),
                b'#' if is_heading(ahead, at)? => break (Leaf::None, Line::FirstProse),
                b'`' | b'~' if let Some(len) = fence_len(ahead, at)? => {
                    let (end, last) = ahead.find(at, b"|")?;
                    // With a bar, some renderers take it for a table's head.
                    if last == b'|' {
                        return LOST;
                    }
                    ahead.next_line(end)?;
                    break (Leaf::Fence(byte, len), Line::Code);
                }
                b'[' if may_be_footnote(ahead, at)? => return LOST,
                b'<' if let Some(opening) = opening(ahead, at)? => {
                    self.leaf_if_text =
                        Some(if paragraph.is_some() && is_lazy { Leaf::Lost } else { continued });
                    match opening {
                        Opening::LoneTag if is_disputed => return LOST,
                        Opening::LoneTag if paragraph.is_some() => return Ok(prose(continued)),
                        Opening::LoneTag | Opening::Element => break (Leaf::Html, Line::Html),
                        Opening::Until(end) => break in_html_until(ahead, cursor, end)?,
                        Opening::Disputed => break (Leaf::Lost, Line::Unknown),
                    }
                }
                _ if let Some(len) = list_marker(ahead, at)? => {
                    self.may_be_in_item = true;
                    if interrupts && len > 1 && (len, byte) != (2, b'1') {
                        let is_prose = paragraph.is_some() && !is_disputed && byte != b'0';
                        return if is_prose { Ok(prose(continued)) } else { LOST };
                    }
                    let (margin, end) = (cursor.margin, cursor.column + len);
                    cursor.pass(ahead, len)?;
                    cursor.margin = cursor.column;
                    let is_plain = !ends_line(cursor.byte)
                        && cursor.column - end <= CODE_INDENT
                        && !is_delimiter_row
                        && (depth == 0 || !ahead.text(at..cursor.at).contains('\t'));
                    is_plain.then_some(Container::Item((cursor.column - margin) as u8))
                }
                _ if is_delimiter_row => return if is_lazy { LOST } else { Ok(prose(Leaf::MaybeParagraph)) },
                _ if paragraph.is_some() => return Ok(prose(continued)),
                _ => break prose(continued),
            };
            let Some(container) = container.filter(|_| depth < MAX_DEPTH) else { return LOST };
            (self.containers[depth], self.depth) = (container, depth + 1);
            (depth, paragraph) = (depth + 1, None);
        };
        self.depth = depth;
        Ok(opened)
    }
}

/// The leaf after a line that renderers may read differently, and that starts in no fence or raw HTML.
fn after_unknown_line(ahead: &Ahead) -> Seen<Leaf> {
    let (at, first) = ahead.skip(0, is_blank)?;
    let may_open =
        matches!(first, b'<' | b'\x0B' | b'\x0C') || ahead.has(at, "```")? || ahead.has(at, "~~~")?;
    Ok(if may_open { Leaf::Lost } else { Leaf::Astray })
}

fn in_fence(ahead: &Ahead, cursor: &Cursor, sign: u8, len: usize) -> Seen<(Leaf, Line)> {
    let (end, _) = ahead.skip(cursor.at, |byte| byte == sign)?;
    if end - cursor.at >= len {
        let (line_end, last) = ahead.skip(end, |byte| {
            !ends_line(byte) && (!byte.is_ascii_graphic() || matches!(byte, b'`' | b'~'))
        })?;
        let is_exact = ahead.text(end..line_end).bytes().all(|byte| byte == b' ');
        let has_tab = ahead.text(0..end).contains('\t');
        match ends_line(last) {
            true if cursor.indent() >= CODE_INDENT && !has_tab => {}
            true if is_exact && cursor.indent() < CODE_INDENT => return Ok((Leaf::None, Line::Code)),
            true => return LOST,
            false => {}
        }
    }
    Ok((Leaf::Fence(sign, len), Line::Code))
}

fn in_html_until(ahead: &Ahead, cursor: &Cursor, end: &'static str) -> Seen<(Leaf, Line)> {
    let leaf = match is_last_line(ahead.text(cursor.at..ahead.line_end(cursor.at)?), end) {
        Some(true) => Leaf::None,
        Some(false) => Leaf::HtmlUntil(end),
        None => Leaf::Lost,
    };
    Ok((leaf, Line::Unknown))
}
