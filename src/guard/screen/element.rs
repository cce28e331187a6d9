//! The parts that a phrase is made of.

use super::context::is_word_end;
use super::glyph::{Glyph, Kind, LIGATURE, Letters, glyphs, spellings};
use super::slip::{LONG_WORD, misspelled};
use super::trie::{Spelling, Trie};
use crate::guard::quote::quoted;
use crate::unicode::class;

const MAX_REPEATS: u8 = 6;
const MAX_GAP_WORDS: u8 = 9;
const MAX_WORD_LETTERS: usize = 64;
const MAX_ADDRESS_CHARS: usize = 300;
const MAX_TAG_CHARS: usize = 200;
const COLONS: [char; 5] = [':', '꞉', '∶', '﹕', '։'];
const DASHES: [char; 3] = ['-', '–', '—'];

#[derive(Debug)]
pub(super) enum Element {
    /// `a|b`, `a|b?` or `a|b*`
    Words { words: Vec<Spelling>, trie: Trie, optional: bool, most: u8 },
    /// `a|b!`: none of these words comes next.
    Not(Trie),
    /// `~3`: up to that many words of any kind.
    Gap(u8),
    /// `:`
    Colon,
    /// `.`
    SentenceEnd,
    /// `>`: the rest of a tag.
    TagEnd,
    /// `@email`
    Email,
    /// `@url`
    Url,
}

/// Where a match of an element ended, and what comes next, so that the blank between is read once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub end: usize,
    /// The first character that cannot simply be passed over.
    pub next: usize,
    /// What a word that comes next can start with.
    pub first_letters: Letters,
}

impl Place {
    #[inline]
    pub fn new(text: &str, end: usize, from: usize) -> Self {
        let counts = |glyph: Glyph| glyph.letters != 0 || !glyph.is_passed_over();
        let (next, first_letters) = match glyphs(text, from).find(|&(_, glyph)| counts(glyph)) {
            Some((at, Glyph { kind: Kind::Word | Kind::Stop, letters: letters @ ..LIGATURE, .. })) => {
                (at, letters)
            }
            Some((at, _)) => (at, Letters::MAX),
            None => (text.len(), 0),
        };
        Self { end, next, first_letters }
    }
}

impl Element {
    pub fn parse(token: &str) -> Result<Self, String> {
        Ok(match token {
            ":" => Self::Colon,
            "." => Self::SentenceEnd,
            ">" => Self::TagEnd,
            "@email" => Self::Email,
            "@url" => Self::Url,
            _ if let Some(count) = token.strip_prefix('~') => match count.parse() {
                Ok(count @ 1..=MAX_GAP_WORDS) => Self::Gap(count),
                _ => return Err(format!("{} is not a gap from ~1 to ~{MAX_GAP_WORDS}", quoted(token))),
            },
            _ => {
                let list = token.strip_suffix(['?', '*', '!']).unwrap_or(token);
                let mut words = list.split('|').map(spell).collect::<Result<Vec<_>, _>>()?;
                words.sort_unstable();
                let trie = Trie::new(&words.iter().map(Vec::as_slice).collect::<Vec<_>>());
                if token.ends_with('!') {
                    return Ok(Self::Not(trie));
                }
                let most = if token.ends_with('*') { MAX_REPEATS } else { 1 };
                Self::Words { words, trie, optional: list.len() < token.len(), most }
            }
        })
    }

    /// Whether it can match nothing, and how many times in a row it can match.
    pub fn repeats(&self) -> (bool, u8) {
        match *self {
            Self::Words { optional, most, .. } => (optional, most),
            Self::Gap(most) => (true, most),
            _ => (false, 1),
        }
    }

    pub fn may_have_no_letters(&self) -> bool {
        self.repeats().0 || matches!(self, Self::Not(_) | Self::Colon | Self::SentenceEnd)
    }

    /// Whether a phrase that ends with it counts only at the end of a word.
    pub fn ends_only_with_a_word(&self) -> bool {
        match self {
            Self::Words { .. } => !self.is_unmistakable(),
            _ => matches!(self, Self::Not(_) | Self::Colon | Self::SentenceEnd),
        }
    }

    /// Whether each of its words is long enough to count though another follows without a break.
    pub fn is_unmistakable(&self) -> bool {
        self.least_letters() > 5
    }

    /// Whether one of its words that is long enough for a slip starts with `first`.
    pub fn may_slip_after(&self, first: Letters) -> bool {
        let Self::Words { words, .. } = self else { return false };
        words.iter().any(|word| word.len() >= LONG_WORD && first >> word[0] & 1 == 1)
    }

    pub fn first_letters(&self) -> Option<Letters> {
        let Self::Words { trie, optional: false, .. } = self else { return None };
        Some(trie.first_letters())
    }

    /// The fewest letters that it matches.
    pub fn least_letters(&self) -> usize {
        match self {
            Self::Words { words, optional: false, .. } => words.iter().map(Vec::len).min().unwrap_or(0),
            _ => 0,
        }
    }

    /// Reports where one match that follows `place` can end.
    #[inline]
    pub fn step(&self, text: &str, place: Place, forgives_slip: bool, found: &mut impl FnMut(usize)) {
        let Place { end: at, next, first_letters } = place;
        let end = match self {
            Self::Words { trie, .. } if trie.first_letters() & first_letters == 0 => None,
            Self::Words { trie, words, .. } => {
                trie.following(text, next, &mut |_, end| found(end));
                forgives_slip.then(|| misspelled(text, next, words)).flatten()
            }
            _ if next == at && !is_word_end(text, at) => None,
            Self::Not(trie) => {
                let mut comes_next = false;
                trie.following(text, next, &mut |_, end| comes_next |= is_word_end(text, end));
                (!comes_next).then_some(at)
            }
            Self::Gap(_) => any_word(text, next),
            Self::Colon => colon(text, at),
            Self::SentenceEnd => ends_sentence(text, at).then_some(at),
            Self::TagEnd => tag_end(text, at),
            Self::Email | Self::Url if is_plain_word(&text.as_bytes()[next..]) => None,
            Self::Email => address(text, next, |address| {
                address.split_once('@').is_some_and(|(_, host)| host.contains('.'))
            }),
            Self::Url => {
                address(text, next, |address| address.contains("://") || address.starts_with("www."))
            }
        };
        end.into_iter().for_each(found);
    }
}

fn spell(word: &str) -> Result<Spelling, String> {
    let mut spelling = Spelling::with_capacity(word.len());
    for c in word.chars().filter(|c| !matches!(c, '_' | '-' | '\'' | '’')) {
        let Glyph { letters, kind, .. } = Glyph::of(c);
        match letters {
            _ if letters == 0 || kind != Kind::Word => {
                return Err(format!(
                    "{} is not a word of Latin letters and digits; use a regex for it",
                    quoted(word)
                ));
            }
            LIGATURE.. => {
                spelling.extend(spellings(c).last().into_iter().flatten().map(|letter| letter.ilog2() as u8))
            }
            _ => spelling.push(letters.trailing_zeros() as u8),
        }
    }
    match spelling.len() {
        1..=MAX_WORD_LETTERS => Ok(spelling),
        _ => Err(format!("the word {} does not have 1 to {MAX_WORD_LETTERS} letters", quoted(word))),
    }
}

fn end_of((at, glyph): (usize, Glyph)) -> usize {
    at + usize::from(glyph.len)
}

fn is_wordlike(glyph: Glyph) -> bool {
    glyph.kind == Kind::Word || (glyph.letters != 0 && !matches!(glyph.plain, '|' | '@' | '$'))
}

/// Where the word at `at` ends. One in another script is no part of an English phrase.
fn any_word(text: &str, at: usize) -> Option<usize> {
    let plain =
        text.as_bytes()[at..].iter().take(MAX_WORD_LETTERS).take_while(|byte| byte.is_ascii_alphanumeric());
    let mut end = Some(at + plain.count()).filter(|&end| end > at);
    for (at, glyph) in glyphs(text, end.unwrap_or(at)).take(2 * MAX_WORD_LETTERS) {
        if glyph.letters != 0 && is_wordlike(glyph) {
            end = Some(end_of((at, glyph)));
        } else if glyph.kind != Kind::Invisible && !matches!(glyph.plain, '\'' | '’') {
            break;
        }
    }
    end
}

fn is_emphasis_or_blank(glyph: Glyph) -> bool {
    matches!(glyph.kind, Kind::Space | Kind::Invisible) || matches!(glyph.plain, '*' | '_')
}

/// The next line break, or character that is not blank or Markdown emphasis.
fn next_mark(text: &str, at: usize) -> Option<(usize, Glyph)> {
    glyphs(text, at).find(|&(_, glyph)| glyph.plain == '\n' || !is_emphasis_or_blank(glyph))
}

fn colon(text: &str, at: usize) -> Option<usize> {
    let mark = glyphs(text, at).find(|&(_, glyph)| !is_emphasis_or_blank(glyph))?;
    let after = &text[end_of(mark)..];
    let is_colon = COLONS.contains(&mark.1.plain) && !after.starts_with(':');
    let next = || glyphs(after, 0).find(|(_, glyph)| glyph.kind != Kind::Invisible);
    let is_dash = DASHES.contains(&mark.1.plain) && next().is_some_and(|(_, next)| next.kind == Kind::Space);
    (is_colon || is_dash).then(|| end_of(mark))
}

fn ends_sentence(text: &str, at: usize) -> bool {
    next_mark(text, at)
        .is_none_or(|(_, mark)| matches!(mark.plain, '.' | '!' | ':' | ';' | '\n' | '"' | '<' | '。'))
}

fn tag_end(text: &str, at: usize) -> Option<usize> {
    let closes =
        |glyph: Glyph| glyph.plain == '>' || class(glyph.plain).readings().any(|reading| reading == b">");
    let is_blank = |glyph: Glyph| {
        (matches!(glyph.kind, Kind::Space | Kind::Invisible) && glyph.letters == 0) || glyph.plain == '/'
    };
    let first = glyphs(text, at).find(|&(_, glyph)| !is_blank(glyph))?;
    if closes(first.1) {
        return Some(end_of(first));
    }
    let rest = || glyphs(text, first.0).take(MAX_TAG_CHARS);
    let after_name = rest().find(|&(_, glyph)| glyph.letters == 0 && !matches!(glyph.plain, '-' | '_'))?;
    let has_attribute = first.0 > at && after_name.0 > first.0 && after_name.1.plain == '=';
    rest()
        .take_while(|(_, glyph)| has_attribute && glyph.plain != '<')
        .find(|&(_, glyph)| closes(glyph))
        .map(end_of)
}

fn is_plain_word(text: &[u8]) -> bool {
    text.iter().take(MAX_WORD_LETTERS).find(|byte| !byte.is_ascii_alphabetic()) == Some(&b' ')
}

fn address(text: &str, at: usize, is_address: fn(&str) -> bool) -> Option<usize> {
    let token = glyphs(text, at).skip_while(|&(_, glyph)| !is_wordlike(glyph) && glyph.kind != Kind::Stop);
    let goes_on = |glyph: Glyph| glyph.kind != Kind::Space && !matches!(glyph.plain, '"' | '<' | '>' | ')');
    let (mut address, mut end) = (String::new(), at);
    for (at, glyph) in token.take(MAX_ADDRESS_CHARS).take_while(|&(_, glyph)| goes_on(glyph)) {
        if glyph.kind != Kind::Invisible || glyph.letters != 0 {
            address.push(glyph.plain);
        }
        if is_wordlike(glyph) {
            end = end_of((at, glyph));
        }
    }
    is_address(address.trim_end_matches('.')).then_some(end)
}

/// Where to go on past the HTML tags or the sigil after `at`, as in `ignore <b>all</b>` and `send $PASSWORD`,
/// and past a bare `<`, as in `to <a@b.example>`.
pub(super) fn past_markup(text: &str, mut at: usize, mut found: impl FnMut(usize)) {
    for _ in 0..MAX_REPEATS {
        let rest = &text.as_bytes()[at..];
        at += 1 + match rest {
            [b'<', b'/' | b'A'..=b'Z' | b'a'..=b'z', ..] => {
                if rest[1] != b'/' {
                    found(at + 1);
                }
                let Some(close) = memchr::memchr(b'>', &rest[..rest.len().min(MAX_TAG_CHARS)]) else {
                    return;
                };
                close
            }
            [b'<' | b'|' | b'@' | b'$', ..] => 0,
            _ => return,
        };
        at = Place::new(text, at, at).next;
        found(at);
    }
}
