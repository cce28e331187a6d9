//! Starts the server, and sees to it that the server and the proxy end together.

use std::ffi::OsString;
use std::io;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use xpia::mcp::Proxy;

use super::notices::Notices;
use super::platform::{self, Server, Signal};
use super::relay::Relay;
use crate::Failure;

const TICK: Duration = Duration::from_millis(250);
/// The time that a server gets to exit before it is terminated, and then before it is killed.
const GRACE: Duration = Duration::from_secs(3);
/// The time for last replies: to come from the server, or to be read by the client.
const LAST_REPLIES: Duration = Duration::from_secs(30);
/// Validating arguments against a schema recurses deeply.
const STACK_BYTES: usize = 16 << 20;

enum Event {
    Signal(Signal),
    ClientInputEnded,
    ClientOutputEnded,
    ServerOutputEnded,
    ServerStoppedReading,
    /// Nothing but a reason to look at the server again.
    Wake,
}

pub fn run(proxy: Proxy, command: &[OsString], notices: Notices) -> Result<u8, Failure> {
    supervise(proxy, command, notices).map(platform::exit_code).map_err(|error| {
        let program = command[0].to_string_lossy();
        Failure::usage(format!("cannot run {}: {error}", xpia::Visible(&program)))
    })
}

pub fn start_server(command: &[OsString]) -> io::Result<(Server, ChildStdin, ChildStdout)> {
    let mut server = Server::start(
        Command::new(&command[0]).args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()),
    )?;
    let pipes = server.child.stdin.take().zip(server.child.stdout.take());
    pipes.map(|(input, output)| (server, input, output)).ok_or(io::ErrorKind::BrokenPipe.into())
}

fn supervise(proxy: Proxy, command: &[OsString], notices: Notices) -> io::Result<ExitStatus> {
    let (sender, events) = mpsc::channel();
    let signals = sender.clone();
    platform::prepare(move |signal| _ = signals.send(signal.map_or(Event::Wake, Event::Signal)))?;
    let (mut server, server_input, server_output) = start_server(command)?;

    let relay = Arc::new(Relay::new(proxy, server_input, notices));
    spawn(&relay, &sender, |relay| {
        relay.read_client();
        Event::ClientInputEnded
    })?;
    spawn(&relay, &sender, |relay| {
        relay.read_server(server_output);
        Event::ServerOutputEnded
    })?;
    spawn(&relay, &sender, |relay| {
        relay.to_client.serve();
        Event::ClientOutputEnded
    })?;
    spawn(&relay, &sender, |relay| match relay.to_server.serve() {
        true => Event::ServerStoppedReading,
        false => Event::Wake,
    })?;

    let mut supervisor = Supervisor { relay, events, seen: Seen::default() };
    let status = supervisor.wait_for_exit(&mut server)?;
    drop(server);
    supervisor.deliver_the_rest();
    Ok(status)
}

fn spawn(
    relay: &Arc<Relay>,
    events: &Sender<Event>,
    work: impl FnOnce(&Relay) -> Event + Send + 'static,
) -> io::Result<()> {
    let (relay, events) = (Arc::clone(relay), events.clone());
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || events.send(work(&relay)))?;
    Ok(())
}

struct Supervisor {
    relay: Arc<Relay>,
    events: Receiver<Event>,
    seen: Seen,
}

/// When each thing first happened.
#[derive(Default)]
struct Seen {
    client_input_ended: Option<Instant>,
    client_output_ended: Option<Instant>,
    server_output_ended: Option<Instant>,
    /// From here on, nothing more can come of the connection.
    finished: Option<Instant>,
    terminated: Option<Instant>,
}

fn note(moment: &mut Option<Instant>) {
    moment.get_or_insert_with(Instant::now);
}

fn is_older(moment: Option<Instant>, age: Duration) -> bool {
    moment.is_some_and(|moment| moment.elapsed() >= age)
}

impl Supervisor {
    /// Waits a tick at most, and returns a signal if one came.
    fn wait(&mut self) -> Option<Signal> {
        let seen = &mut self.seen;
        match self.events.recv_timeout(TICK).ok()? {
            Event::Signal(signal) => {
                if signal == platform::TERMINATE {
                    note(&mut seen.terminated);
                }
                return Some(signal);
            }
            Event::ClientInputEnded => note(&mut seen.client_input_ended),
            Event::ClientOutputEnded => note(&mut seen.client_output_ended),
            Event::ServerOutputEnded => note(&mut seen.server_output_ended),
            Event::ServerStoppedReading => note(&mut seen.finished),
            Event::Wake => {}
        }
        None
    }

    fn wait_for_exit(&mut self, server: &mut Server) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = server.child.try_wait()? {
                return Ok(status);
            }
            if let Some(signal) = self.wait() {
                server.signal(signal);
            }
            let expects_replies = self.relay.step(|proxy, output| {
                proxy.tick(self.relay.started.elapsed(), output);
                proxy.expects_replies()
            });
            let seen = &mut self.seen;
            let patience = if expects_replies { LAST_REPLIES } else { Duration::ZERO };
            if is_older(seen.client_input_ended, patience)
                || seen.client_output_ended.or(seen.server_output_ended).is_some()
            {
                note(&mut seen.finished);
                self.relay.to_server.close();
            }
            if is_older(seen.terminated, GRACE) {
                server.signal(platform::KILL);
            } else if is_older(seen.finished, GRACE) && seen.terminated.is_none() {
                note(&mut seen.terminated);
                server.signal(platform::TERMINATE);
            }
        }
    }

    /// Passes on what the server wrote before it exited, and errors for what it left unanswered.
    fn deliver_the_rest(&mut self) {
        let exited = Some(Instant::now());
        let is_late = |seen: &Seen| is_older(exited, LAST_REPLIES) || is_older(seen.terminated, GRACE);
        // A process that left the server's group may keep the pipe open for ever.
        let mut silent_since = None;
        while self.seen.server_output_ended.is_none()
            && !is_older(silent_since, 2 * TICK)
            && !is_late(&self.seen)
        {
            self.wait();
            match self.relay.server_is_silent.load(Ordering::Relaxed) {
                true => note(&mut silent_since),
                false => silent_since = None,
            }
        }
        self.relay.step(Proxy::server_closed);
        self.relay.to_client.close();
        while self.seen.client_output_ended.is_none() && !is_late(&self.seen) {
            self.wait();
        }
    }
}
