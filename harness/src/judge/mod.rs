//! Readers of wrapped text that share no code and no table with the library.
//!
//! The format lets the detector grow, so no judge can name the one right output. They bound it
//! from both sides: what is [`Bound::Certain`] to be a marker must be escaped (law 3), and what
//! is not even [`Bound::Possible`] must be left alone (law 4).

pub mod characters;
pub mod cleaning;
pub mod escapes;
pub mod html;
pub mod json;
pub mod markers;
pub mod page;
pub mod promised;
mod references;
pub mod sequences;
mod shapes;
mod spellings;
mod strippers;
pub mod tokens;

/// Which side of the library's detector a judge stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Only what the format calls a marker.
    Certain,
    /// Also what a reasonable detector may take for one.
    Possible,
}

/// A candidate that is undecided after this many bytes may be escaped.
///
/// The format says 4,096; the slack is one surrogate pair or one long entity name.
pub const UNDECIDED_AFTER: usize = 4096 - 40;

/// What a fence promises to keep out of its envelopes.
#[derive(Clone, Debug)]
pub struct Reserved {
    /// The tag names, the fence's own first.
    pub names: Vec<markers::Name>,
    /// The caller's exact tokens.
    pub tokens: Vec<String>,
    shapes: shapes::Shapes,
}

impl Reserved {
    /// `external_content` is added to `names`, since every fence reserves it.
    pub fn new(names: &[String], tokens: &[String]) -> Self {
        let mut all: Vec<&str> = names.iter().map(String::as_str).collect();
        if !all.contains(&escapes::NAME) {
            all.push(escapes::NAME);
        }
        let names = all.into_iter().map(markers::Name::new).collect();
        Self { names, tokens: tokens.to_vec(), shapes: shapes::Shapes::exact(tokens) }
    }

    /// The offsets at which a marker of any reserved name starts.
    pub fn markers(&self, text: &str, bound: Bound) -> Vec<usize> {
        let starts_marker = |&at: &usize| self.starts_marker(&text[at..], bound);
        offsets(text).filter(starts_marker).collect()
    }

    /// The offsets of everything that is live: markers, tokens and hidden tag characters.
    pub fn live(&self, text: &str) -> Vec<usize> {
        let is_live = |&at: &usize| self.is_live_at(text, at, Bound::Certain);
        offsets(text).filter(is_live).collect()
    }

    /// Whether there is any excuse for escaping the character at `at`.
    pub fn could_matter(&self, text: &str, at: usize) -> bool {
        let is_hazard = |at: usize| {
            self.is_live_at(text, at, Bound::Possible)
                || escapes::could_start(&text[at..])
                || self.could_start_reserved_token(&text[at..])
                || (!self.tokens.is_empty()
                    && tokens::BUILT_IN.could_start_among(&self.shapes, &text[at..], false))
        };
        is_hazard(at) || sequences::may_be_greedy(&text[at..], |inside| is_hazard(at + inside))
    }

    /// Whether cleaning could bring out a reserved token at the start of `text`, with the close tag after it.
    pub fn could_start_reserved_token(&self, text: &str) -> bool {
        text.starts_with(|c| self.shapes.could_start_in(c))
            && self.shapes.could_start(&format!("{text}</{}>", self.names[0].as_str()), true)
    }

    /// Whether any token can start in `c`.
    pub fn could_start_token_in(&self, c: char) -> bool {
        self.shapes.could_start_in(c) || tokens::BUILT_IN.could_start_in(c)
    }

    /// Whether `text` starts with a marker of any reserved name.
    pub fn starts_marker(&self, text: &str, bound: Bound) -> bool {
        let opens = text.starts_with(|c| characters::is_opener(c, bound));
        opens && self.names.iter().any(|name| name.starts_marker(text, bound))
    }

    fn is_live_at(&self, text: &str, at: usize, bound: Bound) -> bool {
        let rest = &text[at..];
        self.starts_marker(rest, bound)
            || tokens::starts_control_token(rest, bound)
            || tokens::is_hidden_tag_character(text, at)
            || self.tokens.iter().any(|token| rest.starts_with(token))
    }
}

/// The offset of every character.
pub fn offsets(text: &str) -> impl Iterator<Item = usize> {
    text.char_indices().map(|(at, _)| at)
}
