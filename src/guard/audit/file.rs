//! The audit log as a file that several processes may share.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::log::AuditLog;
use crate::guard::private_file;

/// More than a line needs.
const ROOM_BYTES: u64 = 4096;

/// An [`AuditLog`] that appends to a file on a local disk. It is created private to its owner, and can be rotated.
#[derive(Debug)]
pub struct AuditFile {
    path: PathBuf,
    /// Kept open between lines, or the reader of a named pipe would see it end.
    file: Option<File>,
    ends_inside_line: bool,
}

impl AuditFile {
    /// Opens nothing yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { path: std::path::absolute(&path).unwrap_or(path), file: None, ends_inside_line: false }
    }

    /// Opens the path anew each time, so that the log can be rotated.
    fn with_file<T>(&mut self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        private_file::options()
            .append(true)
            .create(true)
            .open(&self.path)
            .and_then(|file| action(self.file.insert(file)))
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.path.display())))
    }
}

impl AuditLog for AuditFile {
    fn check(&mut self) -> io::Result<()> {
        self.with_file(|file| file.write(&[]).and_then(|_| private_file::check_room(file, ROOM_BYTES)))
    }

    fn append(&mut self, line: &str) -> io::Result<()> {
        let line = if self.ends_inside_line { &format!("\n{line}") } else { line };
        // A single write, so that lines of different processes cannot mix.
        let written = self.with_file(|file| file.write(line.as_bytes()))?;
        self.ends_inside_line = written < line.len();
        if self.ends_inside_line { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}
