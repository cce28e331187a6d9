//! Choosing the kernel's tests by what the text has held so far.

/// Which of the kernel's further tests to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stages {
    pub pairs: bool,
    pub triples: bool,
    pub tags: bool,
}

impl Stages {
    pub const NONE: Self = Self { pairs: false, triples: false, tags: false };

    /// Adds the test that would have spared `len` bytes most of their marks, if that is worth its cost.
    /// A narrow rule's test for tags costs less.
    #[inline]
    pub fn after(self, tally: Tally, len: usize, is_narrow: bool) -> Self {
        // A test pays from one mark in so many bytes. After another test, it costs its whole time.
        // Each figure is about a test's time for one mark's, and was tuned on `benches/texts`.
        let pays = |marks: usize, bytes: usize| {
            marks.saturating_sub(1) * if self == Self::NONE { bytes } else { 45 } > len
        };
        let [openers, ascii, wide] = tally.counts();
        if !self.triples && pays(wide, 90) {
            Self { triples: true, ..self }
        } else if !self.tags && pays(openers, if is_narrow { 200 } else { 80 }) {
            Self { tags: true, ..self }
        } else {
            Self { pairs: self.pairs || pays(ascii, 110), ..self }
        }
    }
}

/// Counts marks by their byte, in three fields of 16 bits: `<`, other ASCII, and the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally(u64);

impl Tally {
    #[inline]
    pub fn add(&mut self, byte: u8) {
        static ONES: [u64; 256] = {
            let (mut ones, mut byte) = ([1 << 32; 256], 0);
            while byte < 0x80 {
                ones[byte] = if byte == b'<' as usize { 1 } else { 1 << 16 };
                byte += 1;
            }
            ones
        };
        self.0 += ONES[usize::from(byte)];
    }

    /// Adds the bits of a mask for each field.
    #[inline]
    pub fn add_bits(&mut self, masks: [u64; 3]) {
        for (field, mask) in masks.into_iter().enumerate() {
            self.0 += u64::from(mask.count_ones()) << (16 * field);
        }
    }

    #[inline]
    fn counts(self) -> [usize; 3] {
        [0, 16, 32].map(|shift| usize::from((self.0 >> shift) as u16))
    }
}
