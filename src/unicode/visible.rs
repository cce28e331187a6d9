use std::fmt::{self, Write};

use super::{class, symbol};

/// Displays outside text on one line, with controls and invisible characters spelled out.
///
/// ```
/// let shown = xpia::Visible("a\u{200B}b\x1b[2J\n").to_string();
/// assert_eq!(shown, r"a\u{200b}b\u{1b}[2J\n");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Visible<'a>(pub &'a str);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut after_foreign_letter = false;
        for c in self.0.chars() {
            let symbol = class(c).symbol();
            let hidden = match symbol {
                symbol::SPACE => !matches!(c, ' ' | '\\'),
                // Many scripts write their vowels as marks; those are part of the word.
                symbol::INVISIBLE => !(after_foreign_letter && c.is_alphabetic() && !is_hangul_filler(c)),
                _ => false,
            };
            if hidden {
                write!(f, "{}", c.escape_default())?;
            } else {
                f.write_char(c)?;
            }
            after_foreign_letter = symbol == symbol::FOREIGN;
        }
        Ok(())
    }
}

/// The only letters that draw nothing.
fn is_hangul_filler(c: char) -> bool {
    matches!(c, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}')
}
