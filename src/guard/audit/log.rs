use std::io;

/// Where a [`Run`](crate::guard::Run) records tool calls and answers. [`AuditFile`](super::AuditFile) is one.
pub trait AuditLog: Send {
    /// Called before a call is allowed, whose line can only be written afterwards.
    ///
    /// # Errors
    ///
    /// When a line could not be written now. The call is then denied.
    fn check(&mut self) -> io::Result<()>;

    /// Appends one line, which ends in `\n`.
    ///
    /// # Errors
    ///
    /// When the line was not written. The call's result is then withheld, and further calls are
    /// denied until the line has been offered again and written.
    fn append(&mut self, line: &str) -> io::Result<()>;
}
