//! One JSON line for each tool call, and for each answer to a question.

mod file;
mod line;
mod log;
mod summary;

use std::collections::VecDeque;
use std::{fmt, io};

pub use self::file::AuditFile;
pub(crate) use self::line::{Decision, Fingerprint, Line, Outcome, Subject, shortened};
pub use self::log::AuditLog;
pub use self::summary::AuditSummary;

/// Of lines that wait for a call's end, and of lines that wait for the log.
const MAX_WAITING: usize = 10_000;

pub(super) struct Audit {
    log: Box<dyn AuditLog>,
    /// The lines of allowed calls that have not ended, oldest first.
    open: VecDeque<Line>,
    unwritten: VecDeque<String>,
    /// A forked child must not write its parent's lines too.
    process: u32,
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audit").field("open", &self.open.len()).finish_non_exhaustive()
    }
}

impl Audit {
    pub fn new(log: Box<dyn AuditLog>) -> Self {
        Self { log, open: VecDeque::new(), unwritten: VecDeque::new(), process: std::process::id() }
    }

    pub fn check(&mut self) -> io::Result<()> {
        self.catch_up()?;
        self.log.check()
    }

    pub fn write(&mut self, line: &Line) -> io::Result<()> {
        self.drop_lines_after_fork();
        if self.unwritten.len() < MAX_WAITING {
            self.unwritten.push_back(line.printed());
        }
        self.catch_up()
    }

    /// Keeps an allowed call's line until the call ends.
    pub fn begin(&mut self, mut line: Line) {
        self.drop_lines_after_fork();
        line.outcome = Some(Outcome::Unanswered);
        self.open.push_back(line);
        if self.open.len() > MAX_WAITING
            && let Some(oldest) = self.open.pop_front()
        {
            _ = self.write(&oldest);
        }
    }

    /// The line of the oldest open call that fits.
    pub fn end(&mut self, subject: Subject) -> Option<Line> {
        self.open.iter().position(|line| line.is_about(subject)).and_then(|at| self.open.remove(at))
    }

    fn drop_lines_after_fork(&mut self) {
        if self.process != std::process::id() {
            (self.process, self.open, self.unwritten) =
                (std::process::id(), VecDeque::new(), VecDeque::new());
        }
    }

    fn catch_up(&mut self) -> io::Result<()> {
        self.drop_lines_after_fork();
        while let Some(line) = self.unwritten.front() {
            self.log.append(line)?;
            self.unwritten.pop_front();
        }
        Ok(())
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        _ = self.catch_up();
        for line in std::mem::take(&mut self.open) {
            _ = self.write(&line);
        }
    }
}
