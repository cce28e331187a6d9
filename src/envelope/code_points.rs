//! Wrapping for hosts that keep text as code points, such as Python.
//!
//! Turning such a text into UTF-8 and back costs many times more than wrapping it. So only a few
//! characters at each place where a rule can start are converted, and go through the streaming encoder.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u16x32, u32x16};

use super::Fence;
use crate::grammar::Form;
use crate::scan::Buckets;

const BLOCK: usize = 64;
/// Characters converted at first. They decide nearly all candidates.
const FIRST_WINDOW: usize = 3;
/// Once windows hold more than one character in this many, converting the whole text is quicker.
const SPARSENESS: usize = 16;

/// Does [`Fence::escape`] on code points, as a list of edits. It is meant for language bindings.
///
/// ```
/// let body: Vec<u32> = "你好<think>".chars().map(u32::from).collect();
/// let encoder = xpia::internals::CodePointEncoder::new(xpia::Fence::standard());
/// assert_eq!(encoder.edits(&body), Some(vec![(2..3, "&#X03C;".to_owned())]));
/// ```
#[derive(Clone, Debug)]
pub struct CodePointEncoder {
    fence: Fence,
    starts: Starts,
}

impl CodePointEncoder {
    /// An encoder with the rules of `fence`.
    #[must_use]
    pub fn new(fence: &Fence) -> Self {
        Self { fence: fence.clone(), starts: Starts::new(fence.scanner().rules.first_characters()) }
    }

    /// The ranges of `body` that escaping replaces, in order, each with its replacement.
    ///
    /// None if the caller should convert the text and use [`Fence::escape`]: it holds a value that is
    /// no character, or is so dense with brackets or emoji that this is quicker.
    #[must_use]
    pub fn edits(&self, body: &[u32]) -> Option<Vec<(Range<usize>, String)>> {
        self.edits_while_sparse(body, 16 + body.len() / 256)
    }

    /// `allowance` is how many characters the windows may hold beyond their share.
    fn edits_while_sparse(&self, body: &[u32], allowance: usize) -> Option<Vec<(Range<usize>, String)>> {
        let (mut edits, mut window, mut done, mut converted) = (Vec::new(), String::new(), 0, 0);
        let first = body.first().copied().and_then(char::from_u32);
        if first.is_some_and(|first| self.fence.may_lead(Form::Angle, first)) {
            done = self.encode_at(body, 0, &mut window, &mut edits)?;
        }
        while let Some(at) = self.starts.find(body, done) {
            if converted > allowance + at / SPARSENESS {
                return None;
            }
            done = self.encode_at(body, at, &mut window, &mut edits)?;
            converted += done - at;
        }
        Some(edits)
    }

    /// Encodes from `at` until at least that character is decided, and returns where it stopped.
    fn encode_at(
        &self,
        body: &[u32],
        at: usize,
        window: &mut String,
        edits: &mut Vec<(Range<usize>, String)>,
    ) -> Option<usize> {
        let (mut taken, mut wanted) = (at, FIRST_WINDOW);
        window.clear();
        window.reserve(128);
        loop {
            for &code_point in body[taken..].iter().take(wanted) {
                window.push(char::from_u32(code_point)?);
                taken += 1;
            }
            let mut escaped = String::new();
            let (replaced, decided) =
                self.fence.push_decided(&mut escaped, window, at == 0, taken == body.len());
            if replaced > 0 {
                edits.push((at..at + window[..replaced].chars().count(), escaped));
            }
            if decided > 0 {
                return Some(taken - window[decided..].chars().count());
            }
            wanted *= 8;
        }
    }
}

/// A filter for the characters at which a rule can start. It may pass too much, and never too little.
///
/// Surrogates and all values above U+FFFF pass.
#[derive(Clone, Debug, Default)]
struct Starts {
    ascii: Buckets,
    low_byte: Buckets,
    high_byte: Buckets,
}

impl Starts {
    fn new(characters: impl Iterator<Item = char>) -> Self {
        let mut starts = Self::default();
        for c in characters.chain([char::MAX]) {
            let [low, high] = u16::try_from(c).unwrap_or(u16::MAX).to_le_bytes();
            // Rows that also hold common punctuation get a bucket to themselves.
            let bucket = match (high, low) {
                (0, ..0x80) => {
                    starts.ascii.insert(low >> 4, low);
                    continue;
                }
                (..0x10, _) => 0,
                (..0x20, _) => 1,
                (0x20, _) => 2,
                (..0x30, _) => 3,
                (0x30, _) => 4,
                (..0xFF, _) => 5,
                (0xFF, ..0xFF) => 6,
                (0xFF, 0xFF) => 7,
            };
            starts.low_byte.insert(bucket, low);
            starts.high_byte.insert(bucket, high);
        }
        starts
    }

    /// The first index from `from` on that passes.
    #[inline]
    fn find(&self, text: &[u32], from: usize) -> Option<usize> {
        dispatch!(Level::new(), simd => self.find_with(simd, text, from))
    }

    #[inline(always)]
    fn find_with<S: Simd>(&self, simd: S, text: &[u32], from: usize) -> Option<usize> {
        let (blocks, rest) = text[from..].as_chunks();
        for (index, block) in blocks.iter().enumerate() {
            let passed = self.test(simd, block);
            if passed != 0 {
                return Some(from + index * BLOCK + passed.trailing_zeros() as usize);
            }
        }
        let passed = match text.last_chunk() {
            _ if rest.is_empty() => 0,
            Some(block) => self.test(simd, block) >> (BLOCK - rest.len()),
            None => {
                let mut block = [0; BLOCK];
                block[..rest.len()].copy_from_slice(rest);
                self.test(simd, &block)
            }
        };
        let index = passed.trailing_zeros() as usize;
        (index < rest.len()).then(|| text.len() - rest.len() + index)
    }

    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, block: &[u32; BLOCK]) -> u64 {
        let (first, second) = (narrowed(simd, &block[..32]), narrowed(simd, &block[32..]));
        let low = simd.narrow_u16x32(first, second);
        let high = simd.narrow_u16x32(first >> 8, second >> 8);
        let ascii = self.ascii.of_block(simd.saturating_narrow_u16x32(first, second));
        let others = self.low_byte.of_block(low) & self.high_byte.of_block(high);
        // Their high bytes, D8 to DF, differ only in the last three bits.
        let is_surrogate = (high & 0xF8).simd_eq(u8x64::splat(simd, 0xD8));
        ((ascii | others).simd_ne(u8x64::splat(simd, 0)) | is_surrogate).to_bitmask()
    }
}

/// 32 code points, with U+FFFF for those above it.
#[inline(always)]
fn narrowed<S: Simd>(simd: S, values: &[u32]) -> u16x32<S> {
    simd.saturating_narrow_u32x16(
        u32x16::from_slice(simd, &values[..16]),
        u32x16::from_slice(simd, &values[16..]),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::automaton::Automaton;
    use crate::grammar::hazard::LEADING_MARK;
    use crate::grammar::primitive::Extent;

    fn fences() -> [Fence; 2] {
        let custom = Fence::new("data").unwrap().reserve_tokens(["@@END@@", ">>>x", "§§", "🙂🙂"]).unwrap();
        [Fence::default(), custom]
    }

    #[test]
    fn no_rule_starts_at_a_character_that_is_skipped() {
        for fence in fences() {
            let encoder = CodePointEncoder::new(&fence);
            for c in '\0'..='\u{FFFF}' {
                let text = c.to_string();
                if !matches!(fence.scanner().rules.hazard(&text, Extent::Prefix, 0), Err(nom::Err::Error(_)))
                {
                    assert_eq!(encoder.starts.find(&[c.into()], 0), Some(0), "{c:?}");
                }
                assert!(
                    fence.may_lead(Form::Angle, c)
                        || LEADING_MARK.step(&LEADING_MARK.start('>'), c).is_empty(),
                    "{c:?}"
                );
            }
        }
    }

    #[test]
    fn edits_give_what_escape_gives() {
        let (prose, spaces) = ("今天的会议，".repeat(40), " ".repeat(2100));
        #[rustfmt::skip]
        let pieces = [
            "<", "＜", "[", "《", "/", ">", ">>x", "external_content", "data", "</external_content>", "&", "&lt;",
            "&#X03C;", "<|im_end|>", "@@END@@", "§", "🙂", "\u{338}", "\u{301}", "\u{E0041}", "\u{200B}", "é", " ",
            "🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}", "\u{E007F}", &prose, &prose, &spaces,
        ];
        let (mut random, mut edited) = (fastrand::Rng::with_seed(6), 0);
        for fence in fences() {
            let encoder = CodePointEncoder::new(&fence);
            for _ in 0..2000 {
                let body: String =
                    (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
                let mut chars: Vec<char> = body.chars().collect();
                let code_points: Vec<u32> = chars.iter().map(|&c| c.into()).collect();
                let edits = encoder.edits_while_sparse(&code_points, code_points.len()).unwrap();
                edited += usize::from(!edits.is_empty());
                for (range, replacement) in edits.into_iter().rev() {
                    chars.splice(range, replacement.chars());
                }
                assert_eq!(String::from_iter(chars), fence.escape(&body), "{body:?}");
            }
        }
        assert!(edited > 1000);
    }

    #[test]
    fn dense_text_is_left_to_the_caller() {
        let body: Vec<u32> = "好[a] ".repeat(100).chars().map(u32::from).collect();
        assert_eq!(CodePointEncoder::new(Fence::standard()).edits(&body), None);
    }

    #[test]
    fn a_value_that_is_no_character_gives_none_at_any_place() {
        let encoder = CodePointEncoder::new(Fence::standard());
        for value in [0xD800, 0xDFFF, 0x11_0000, u32::MAX] {
            for at in 0..150 {
                let mut body = [u32::from('好'); 150];
                body[at] = value;
                assert_eq!(encoder.edits(&body), None);
            }
        }
    }
}
