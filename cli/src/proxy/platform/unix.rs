//! Process groups and signals on Unix.

use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::ioctl_fionbio;
pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::notices::say;
use super::outlet::Sink;

pub const TERMINATE: Signal = Signal::TERM;
pub const KILL: Signal = Signal::KILL;

/// The time that the server's own children get to exit after it has.
const LEFTOVER_GRACE: Duration = Duration::from_secs(1);

/// Ends the server's group if the proxy is killed, which closes the script's input. Linux's
/// parent-death signal would not do: it reaches `npx`, but not the server that `npx` started.
const WATCHDOG: &str =
    r#"read group || exit; read _; kill -s TERM -- "-$group" && sleep 1; kill -s KILL -- "-$group""#;

/// Makes the standard streams block, and calls `on_signal` for each signal: with it, if it is for the server.
pub fn prepare(on_signal: impl Fn(Option<Signal>) + Send + 'static) -> io::Result<()> {
    _ = ioctl_fionbio(io::stdin(), false);
    _ = ioctl_fionbio(io::stdout(), false);
    let forwarded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
    // SIGXFSZ would end the proxy when the audit log reaches a size limit.
    let mut signals = Signals::new(forwarded.iter().chain(&[SIGCHLD, SIGXFSZ]))?;
    thread::Builder::new().spawn(move || {
        for number in &mut signals {
            on_signal(Signal::from_named_raw(number).filter(|_| forwarded.contains(&number)));
        }
    })?;
    Ok(())
}

/// The server, in a process group of its own that ends when this is dropped.
pub struct Server {
    pub child: Child,
    watchdog: Option<Child>,
}

impl Server {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .inspect_err(|error| {
                say(format_args!("/bin/sh: {error}; a killed proxy may leave its server running"))
            })
            .ok();
        let child = command.process_group(0).spawn()?;
        if let Some(input) = watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
            _ = input.write_all(format!("{}\n", child.id()).as_bytes());
        }
        Ok(Self { child, watchdog })
    }

    pub fn signal(&mut self, signal: Signal) {
        _ = kill_process_group(Pid::from_child(&self.child), signal);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let (group, since) = (Pid::from_child(&self.child), Instant::now());
        self.signal(TERMINATE);
        while test_kill_process_group(group).is_ok() {
            if since.elapsed() >= LEFTOVER_GRACE {
                self.signal(KILL);
                break;
            }
            thread::sleep(LEFTOVER_GRACE / 100);
        }
        if let Some(watchdog) = &mut self.watchdog {
            _ = watchdog.kill();
            _ = watchdog.wait();
        }
    }
}

impl Sink for ChildStdin {
    fn set_blocking(&self, blocking: bool) {
        _ = ioctl_fionbio(self, !blocking);
    }
}

/// As a shell reports it: 128 plus the number of a fatal signal.
pub fn exit_code(status: ExitStatus) -> u8 {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}
