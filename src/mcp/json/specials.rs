//! Finds the bytes that a JSON string cannot hold as they are: quotes, backslashes and controls.

fn is_special(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\')
}

/// The number of bytes before the first special one.
#[inline(always)]
pub(super) fn plain_len(bytes: &[u8]) -> usize {
    let (blocks, tail) = bytes.as_chunks::<16>();
    for (index, block) in blocks.iter().enumerate() {
        // In this shape it compiles to vector comparisons.
        let found = u128::from_le_bytes(block.map(|byte| if is_special(byte) { 0xFF } else { 0 }));
        if found != 0 {
            return index * 16 + found.trailing_zeros() as usize / 8;
        }
    }
    blocks.len() * 16 + tail.iter().take_while(|&&byte| !is_special(byte)).count()
}

/// The offsets of all special bytes. Where there are many, this is faster than [`plain_len`] again
/// and again, because no search has to wait for the one before.
pub(super) struct Specials<'a> {
    bytes: &'a [u8],
    block_start: usize,
    /// A bit for each special byte of the block that is still to come.
    found: u64,
}

impl<'a> Specials<'a> {
    pub fn new(bytes: &'a [u8], from: usize) -> Self {
        Self { bytes, block_start: from, found: in_first_block(&bytes[from..]) }
    }
}

impl Iterator for Specials<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            self.block_start += 64;
            self.found = in_first_block(self.bytes.get(self.block_start..)?);
        }
        let offset = self.block_start + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(offset)
    }
}

#[inline(always)]
fn in_first_block(bytes: &[u8]) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let Some(block) = bytes.first_chunk::<64>() else {
        return bytes.iter().rev().fold(0, |found, &byte| found << 1 | u64::from(is_special(byte)));
    };
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = is_special(byte).into());
    let words = flags.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word));
    words.enumerate().fold(0, |found, (index, word)| found | (word.wrapping_mul(GATHER) >> 56) << (8 * index))
}
