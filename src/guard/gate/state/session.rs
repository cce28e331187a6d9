//! A file of facts that several processes append to.
//!
//! It is a JSON text sequence (RFC 7464): each entry is U+001E, JSON and a line feed, and goes out in one write to
//! a file that is open for appending. That needs no lock, so a process that is stopped, killed or forked holds up no
//! other. An entry that a killed process left unfinished ends where the next one starts.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::record::Fact;
use crate::guard::private_file;

const SEPARATOR: u8 = 0x1E;
/// Enough to hold the first entry, whose id tells this file from a later one of the same name.
const HEAD_BYTES: usize = 128;

/// The first entry. Processes that start at once may each write one, and then the earliest counts.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    #[serde(rename = "xpia_run")]
    pub version: u32,
    pub id: String,
}

pub(super) enum Entry {
    /// The file is another than before, and the entries after this are its first.
    Replaced,
    Header(Header),
    Fact(Fact),
    /// Its writer was killed.
    Torn,
    /// It is last, and its writer may still be at it. It comes again with the next reading.
    Unfinished,
}

#[derive(Debug)]
pub(super) struct Session {
    path: PathBuf,
    head: Vec<u8>,
    read_up_to: u64,
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

impl Session {
    pub fn new(path: &Path) -> Self {
        // The process may change its directory later.
        Self {
            path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
            head: Vec::new(),
            read_up_to: 0,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the path anew each time: a forked child must not share an offset, and the file may have been deleted.
    pub fn open(&self) -> io::Result<File> {
        private_file::options().read(true).append(true).create(true).open(&self.path)
    }

    /// The entries that have been added since the last call. After an error, the next call starts at the same place.
    pub fn read(&mut self, mut file: &File) -> io::Result<Vec<Entry>> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(invalid("it is not a regular file".into()));
        }
        let mut head = Vec::with_capacity(self.head.len());
        file.rewind()?;
        file.take(self.head.len() as u64).read_to_end(&mut head)?;
        let is_replaced = head != self.head;
        let start = if is_replaced { 0 } else { self.read_up_to };
        if metadata.len() < start || (is_replaced && !head.is_empty() && self.head.starts_with(&head)) {
            return Err(invalid("it has been cut short".into()));
        }
        let mut bytes = Vec::new();
        if metadata.len() > start {
            file.seek(SeekFrom::Start(start))?;
            // Some other file may be huge, and its first byte tells.
            file.take(1).read_to_end(&mut bytes)?;
            if bytes == [SEPARATOR] {
                file.read_to_end(&mut bytes)?;
            }
        }
        let mut entries = Vec::from_iter(is_replaced.then_some(Entry::Replaced));
        let len = parse(&bytes, start, &mut entries)?;
        private_file::keep_private(file, &metadata)?;
        self.head.truncate(if is_replaced { 0 } else { HEAD_BYTES });
        self.head.extend(bytes[..len].iter().take(HEAD_BYTES - self.head.len()));
        self.read_up_to = start + len as u64;
        Ok(entries)
    }
}

pub(super) fn append(mut file: &File, entries: &[impl Serialize]) -> io::Result<()> {
    let mut bytes = Vec::new();
    for entry in entries {
        bytes.push(SEPARATOR);
        serde_json::to_writer(&mut bytes, entry)?;
        bytes.push(b'\n');
    }
    // A second write could land after another process's entry.
    if file.write(&bytes)? < bytes.len() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
}

/// Gives the length of the entries that have ended. `bytes` start at `offset` in the file.
fn parse(bytes: &[u8], offset: u64, entries: &mut Vec<Entry>) -> io::Result<usize> {
    let mut done = 0;
    while let Some((&first, rest)) = bytes[done..].split_first() {
        let at = offset + done as u64;
        let damaged = || match at {
            0 => invalid("it is not a session file".into()),
            _ => invalid(format!("the entry at byte {at} is damaged, or from a later release")),
        };
        if first != SEPARATOR {
            return Err(damaged());
        }
        let Some(len) = memchr::memchr2(b'\n', SEPARATOR, rest) else {
            entries.push(Entry::Unfinished);
            break;
        };
        let (json, is_whole) = (&rest[..len], rest[len] == b'\n');
        entries.push(if is_whole {
            let header = || serde_json::from_slice(json).map(Entry::Header);
            serde_json::from_slice(json).map(Entry::Fact).or_else(|_| header()).map_err(|_| damaged())?
        } else {
            Entry::Torn
        });
        done += 1 + len + usize::from(is_whole);
    }
    Ok(done)
}
