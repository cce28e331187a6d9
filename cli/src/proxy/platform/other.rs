//! Systems without signals or process groups. The server is ended, but not its children.

use std::io;
use std::process::{Child, ChildStdin, Command, ExitStatus};

use super::outlet::Sink;

#[derive(PartialEq, Eq)]
pub struct Signal;

pub const TERMINATE: Signal = Signal;
pub const KILL: Signal = Signal;

pub fn prepare(_on_signal: impl Fn(Option<Signal>) + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub struct Server {
    pub child: Child,
}

impl Server {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        command.spawn().map(|child| Self { child })
    }

    pub fn signal(&mut self, _signal: Signal) {
        _ = self.child.kill();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.signal(KILL);
    }
}

impl Sink for ChildStdin {}

pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}
