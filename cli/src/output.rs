//! Standard output: exact in a pipe or a file, and safe at a terminal.

use std::io::{self, IsTerminal, StdoutLock, Write};

use serde::{Serialize, Serializer};
use xpia::Visible;

use crate::Failure;

/// At a terminal it spells out the controls that would act on the screen, and ends the last line.
pub struct Output {
    stdout: StdoutLock<'static>,
    is_terminal: bool,
    in_line: bool,
}

impl Output {
    pub fn new() -> Self {
        Self { stdout: io::stdout().lock(), is_terminal: io::stdout().is_terminal(), in_line: false }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.in_line {
            self.stdout.write_all(b"\n")?;
        }
        self.stdout.flush()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.stdout.write(bytes);
        }
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        for c in text.chars() {
            if c.is_control() && !matches!(c, '\n' | '\t') {
                write!(self.stdout, "{}", Visible(&c.to_string()))?;
            } else {
                write!(self.stdout, "{c}")?;
            }
            self.in_line = c != '\n';
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// A JSON array whose items are made as they are written. Hostile text can hold millions of findings.
pub struct Streamed<Items>(pub Items);

impl<Items: Fn() -> Iter, Iter: Iterator<Item: Serialize>> Serialize for Streamed<Items> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// Writes a command's whole result.
pub fn emit(text: &str) -> Result<(), Failure> {
    let mut output = Output::new();
    written(output.write_all(text.as_bytes()).and_then(|()| output.finish()))
}

/// A reader that has gone away has had all that it wanted.
pub fn written(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::usage(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
