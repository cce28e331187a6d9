//! Moves bytes between the two pairs of pipes and the proxy, one thread for each direction.

use std::io::{self, ErrorKind, Read};
use std::process::{ChildStdin, ChildStdout};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use xpia::mcp::{Output, Proxy};

use super::notices::Notices;
use super::outlet::Outlet;

const READ_BYTES: usize = 64 << 10;

pub struct Relay {
    pub to_client: Outlet,
    pub to_server: Outlet,
    /// Set while the server's output is being waited for.
    pub server_is_silent: AtomicBool,
    pub started: Instant,
    client_has_closed: AtomicBool,
    proxy: Mutex<Proxy>,
    notices: Mutex<Notices>,
}

impl Relay {
    pub fn new(proxy: Proxy, server_input: ChildStdin, notices: Notices) -> Self {
        Self {
            to_client: Outlet::new(io::stdout()),
            to_server: Outlet::new(server_input),
            server_is_silent: AtomicBool::new(false),
            started: Instant::now(),
            client_has_closed: AtomicBool::new(false),
            proxy: Mutex::new(proxy),
            notices: Mutex::new(notices),
        }
    }

    pub fn read_client(&self) {
        let (mut input, mut buffer) = (io::stdin().lock(), vec![0; READ_BYTES]);
        let mut output = Output::default();
        while let Some(bytes) = read(&mut input, &mut buffer) {
            let mut is_full = self.queue(&mut output, |proxy, output| {
                proxy.tick(self.started.elapsed(), output);
                proxy.client_sent(bytes, output);
                proxy.is_full()
            });
            self.to_client.flush_elsewhere();
            self.to_server.flush_here();
            self.to_client.wait_for_room(1);
            self.to_server.wait_for_room(1);
            // A listing ends in time, with its last page or its time limit.
            while is_full {
                thread::sleep(Duration::from_millis(5));
                is_full = self.step(|proxy, _| proxy.is_full());
            }
        }
        self.step(|proxy, output| {
            proxy.client_closed(output);
            self.client_has_closed.store(true, Ordering::Relaxed);
        });
    }

    pub fn read_server(&self, mut input: ChildStdout) {
        let (mut buffer, mut output) = (vec![0; READ_BYTES], Output::default());
        loop {
            self.server_is_silent.store(true, Ordering::Relaxed);
            let Some(bytes) = read(&mut input, &mut buffer) else { break };
            self.server_is_silent.store(false, Ordering::Relaxed);
            self.queue(&mut output, |proxy, output| proxy.server_sent(bytes, output));
            self.to_server.flush_elsewhere();
            self.to_client.flush_here();
            self.to_client.wait_for_room(1);
            // Far above what the client may fill, so only a server that floods itself waits here.
            self.to_server.wait_for_room(16);
        }
        self.step(Proxy::server_closed);
    }

    /// Gives the proxy an event, without waiting for either side to read.
    pub fn step<T>(&self, event: impl FnOnce(&mut Proxy, &mut Output) -> T) -> T {
        let answer = self.queue(&mut Output::default(), event);
        self.to_client.flush_elsewhere();
        self.to_server.flush_elsewhere();
        answer
    }

    /// Queues under the proxy's lock, so that lines leave in the order in which it made them.
    fn queue<T>(&self, output: &mut Output, event: impl FnOnce(&mut Proxy, &mut Output) -> T) -> T {
        let mut proxy = self.proxy.lock().expect("the proxy panicked");
        let answer = event(&mut proxy, output);
        self.to_client.push(&mut output.to_client);
        self.to_server.push(&mut output.to_server);
        if self.client_has_closed.load(Ordering::Relaxed) && !proxy.holds_calls() {
            self.to_server.close();
        }
        drop(proxy);
        for notice in output.notices.drain(..) {
            self.notices.lock().expect("reporting panicked").report(notice);
        }
        answer
    }
}

/// `None` at the end of the stream, or when it fails.
fn read<'a>(input: &mut impl Read, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    loop {
        match input.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return None,
            Ok(count) => return Some(&buffer[..count]),
        }
    }
}
