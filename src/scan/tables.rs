use super::sieve::{Patterns, WIDE_WINDOW, WINDOW};

/// The positions in one vector.
pub(super) const BLOCK: usize = 64;
/// The last byte that cannot lead a character of several bytes.
pub(super) const BELOW_LEADS: u8 = 0xBF;

/// The patterns, in the shapes that byte shuffles can look up.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Tables {
    /// The ASCII buckets of each byte. The last entry also stands for all bytes above it.
    pub ascii: [[[u8; BLOCK]; 2]; WINDOW],
    /// The other buckets, by the low six bits of a continuation byte, or by how far a lead byte is above 0xBF.
    pub wide: [[u8; BLOCK]; WIDE_WINDOW],
    /// For processors that shuffle only 16 bytes: by the low and the high half of a byte.
    /// The first pair gives the ASCII first bytes exactly; the others give the wide buckets.
    pub nibbles: [[[u8; 16]; 2]; 1 + WIDE_WINDOW],
    pub has_wide: bool,
}

impl Tables {
    pub fn new(Patterns(places): &Patterns) -> Self {
        let mut tables = Self {
            ascii: [[[0; BLOCK]; 2]; WINDOW],
            wide: [[0; BLOCK]; WIDE_WINDOW],
            nibbles: [[[0; 16]; 2]; 1 + WIDE_WINDOW],
            has_wide: places[0].iter().any(|buckets| buckets >> 8 != 0),
        };
        for (place, table) in places.iter().enumerate() {
            for (byte, buckets) in table.iter().enumerate() {
                let [ascii, wide] = buckets.to_le_bytes();
                let (low, high) = (byte & 15, byte >> 4);
                tables.ascii[place].as_flattened_mut()[byte.min(127)] |= ascii;
                if place == 0 && ascii != 0 {
                    tables.nibbles[0][0][low] |= 1 << high;
                    tables.nibbles[0][1][high] = 1 << high;
                }
                if place < WIDE_WINDOW {
                    let index = if place == 0 { byte.saturating_sub(usize::from(BELOW_LEADS)) } else { byte };
                    tables.wide[place][index % BLOCK] |= wide;
                    tables.nibbles[1 + place][0][low] |= wide;
                    tables.nibbles[1 + place][1][high] |= wide;
                }
            }
        }
        tables
    }
}
