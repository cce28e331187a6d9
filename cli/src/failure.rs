//! Why a command stops, and with which exit status.

use std::fmt::Display;
use std::io::Write;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: String,
}

impl Failure {
    /// The input is not acceptable.
    pub fn refused(message: impl Display) -> Self {
        Self { status: 1, message: message.to_string() }
    }

    /// The command was called wrongly, or could not read or write.
    pub fn usage(message: impl Display) -> Self {
        Self { status: 2, message: message.to_string() }
    }

    /// A file that an option names is part of the usage.
    pub fn into_usage(self) -> Self {
        Self::usage(self.message)
    }

    pub fn report(self) -> u8 {
        note(self.message);
        self.status
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "xpia: {message}");
}
