//! What becomes of a character when a host drops invisible characters or applies NFKC.

use smallvec::SmallVec;
use unicode_normalization::char::{canonical_combining_class, decompose_canonical, decompose_compatible};

use super::{class, table};

/// Controls other than tab and line feed, line separators, format and default-ignorable characters,
/// marks, and private or unassigned code points.
///
/// U+FFFD is left out. It is visible, and the bracket form breaks tokens with it.
#[inline]
pub(crate) fn is_droppable(c: char) -> bool {
    class(c).may_vanish && c != char::REPLACEMENT_CHARACTER
}

/// Whether a host may drop `c`, or turn it into something with ASCII in it.
#[inline]
pub(crate) fn is_cleanable(c: char) -> bool {
    let mut gives_ascii = false;
    if !c.is_ascii() {
        decompose_compatible(c, |part| gives_ascii |= part.is_ascii() || is_droppable(part));
    }
    gives_ascii || is_droppable(c)
}

/// Whether normalisation may move `c` past other marks.
#[inline]
pub(crate) fn is_reorderable(c: char) -> bool {
    !c.is_ascii() && canonical_combining_class(c) != 0
}

/// The few characters that one decomposes to.
pub(crate) type Decomposed = SmallVec<[char; 4]>;

/// NFD of `c`, and NFKD if that differs. Texts that NFC or NFKC makes equal have the same decomposition.
#[inline]
pub(crate) fn decompositions(c: char) -> impl Iterator<Item = Decomposed> {
    let (mut canonical, mut compatible) = (Decomposed::new(), Decomposed::new());
    decompose_canonical(c, |part| canonical.push(part));
    decompose_compatible(c, |part| compatible.push(part));
    let other = (compatible != canonical).then_some(compatible);
    std::iter::once(canonical).chain(other)
}

/// All that a host can make of `c`, decomposed: nothing, `c`, or its NFKC.
#[inline]
pub(crate) fn host_readings(c: char) -> impl Iterator<Item = Decomposed> {
    is_droppable(c).then(Decomposed::new).into_iter().chain(decompositions(c))
}

/// The other characters whose decomposition holds `part`, which is neither a letter nor a digit.
pub(crate) fn wholes(part: char) -> impl Iterator<Item = char> {
    let found = table::WHOLES.binary_search_by_key(&part, |&(part, _)| part);
    found.map_or("", |index| table::WHOLES[index].1).chars()
}
