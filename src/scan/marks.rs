//! The positions that the kernel has marked: first as bits, then as a list of offsets.

/// The positions that one mask has bits for.
pub(super) const BLOCK: usize = 64;
/// The marks that are sifted together.
pub(super) const BATCH: usize = 64;

/// A bit for each position of a block. A mark is a zero, since comparing vectors with zero gives that.
pub(super) type Mask = [u8; 8];
pub(super) const NO_MARKS: Mask = [u8::MAX; 8];

pub(super) struct Batch {
    offsets: [u16; BATCH],
    len: usize,
}

impl Batch {
    pub const EMPTY: Self = Self { offsets: [0; BATCH], len: 0 };

    #[inline]
    pub fn offsets(&self) -> &[u16] {
        &self.offsets[..self.len.min(BATCH)]
    }

    #[inline]
    pub fn offset(&self, index: usize) -> usize {
        usize::from(self.offsets[index % BATCH])
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds the marks of `masks`, which begin at `start`, until it is full. Gives the first that is left.
    ///
    /// The number of marks in a block cannot be predicted, but is seldom over two. So it skips the blocks that have
    /// none, writes two offsets for each of the others, and counts the second only if there was a second mark.
    #[inline(always)]
    pub fn extend(&mut self, masks: &[Mask], start: usize) -> Option<usize> {
        let has_marks =
            |(block, mask): (usize, &Mask)| u64::from(u64::from_le_bytes(*mask) != u64::MAX) << block;
        let mut blocks = masks.iter().enumerate().map(has_marks).fold(0, |all, one| all | one);
        let mut len = self.len;
        while blocks != 0 {
            let block = take_lowest(&mut blocks);
            let (start, mut marks) = (start + block * BLOCK, !u64::from_le_bytes(masks[block]));
            loop {
                if len + 1 >= BATCH {
                    self.len = len;
                    return Some(start + take_lowest(&mut marks));
                }
                self.offsets[len] = (start + take_lowest(&mut marks)) as u16;
                let has_second = marks != 0;
                self.offsets[len + 1] = (start + take_lowest(&mut marks)) as u16;
                len += 1 + usize::from(has_second);
                if marks == 0 {
                    break;
                }
            }
        }
        self.len = len;
        None
    }
}

/// Clears the lowest bit that is set, and gives its place.
#[inline]
pub(crate) fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    lowest
}
