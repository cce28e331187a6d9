//! Words with one slip of the pen: a letter more, less or wrong, or two that changed places.

use super::glyph::letter;
use super::trie::Spelling;

/// Shorter words are a slip away from too many others.
pub(super) const LONG_WORD: usize = 7;
const LONGEST_WORD: usize = 20;

/// Where the word at `at` ends, if it is a long one of the sorted `words` with a slip after its first letter.
pub(super) fn misspelled(text: &str, at: usize, words: &[Spelling]) -> Option<usize> {
    let mut buffer = [0; LONGEST_WORD];
    let letters = text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_alphabetic());
    let len = buffer.iter_mut().zip(letters).map(|(slot, &byte)| *slot = letter(byte).ilog2() as u8).count();
    let written = Some(&buffer[..len]).filter(|_| len + 1 >= LONG_WORD)?;
    let from_first_letter = &words[words.partition_point(|word| word[0] < written[0])..];
    let mut alike = from_first_letter.iter().take_while(|word| word[0] == written[0]);
    // `ignore` is no slip for `ignored`.
    alike
        .any(|word| word.len() >= LONG_WORD && !word.starts_with(written) && is_slip(written, word))
        .then_some(at + len)
}

/// Another ending is no slip: `ignored` and `ignores` give no order.
pub(super) fn is_slip(written: &[u8], word: &[u8]) -> bool {
    let same = written.iter().zip(word).take_while(|(a, b)| a == b).count();
    match (&written[same..], &word[same..]) {
        (_, []) | ([_], [_]) => false,
        ([a, b, written @ ..], [c, d, word @ ..]) if (a, b) == (d, c) && written == word => true,
        (written, word @ [_, after @ ..]) => {
            written == after || written.get(1..).is_some_and(|rest| rest == word || rest == after)
        }
    }
}
