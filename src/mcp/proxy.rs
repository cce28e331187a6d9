//! The two streams of one connection, cut into messages.

use std::mem::take;
use std::time::Duration;

use super::json::{self, Json};
use super::lines::{DEFAULT_MAX_MESSAGE_BYTES, Line, Lines};
use super::message::{INVALID_REQUEST, Message, PARSE_ERROR};
use super::output::Output;
use super::router::Router;
use super::skim::{Skimmed, skim};
use crate::guard::{AuditLog, Policy, Run};

/// Each message in one may get an error that is many times its size.
const MAX_BATCH: usize = 4096;
/// Looking for overdue waits visits each open request.
const SWEEP_EVERY: Duration = Duration::from_millis(100);

/// Guards one connection between an MCP client and a server, as one [`Run`] of a policy.
///
/// Both streams are newline-delimited JSON-RPC and may be cut anywhere. Nothing that the proxy
/// cannot read is passed on. Time and memory are linear in the size of a message.
#[derive(Debug)]
pub struct Proxy {
    router: Router,
    swept_at: Duration,
    max_message_bytes: usize,
    client_lines: Lines,
    server_lines: Lines,
}

#[derive(Clone, Copy)]
enum Side {
    Client,
    Server,
}

impl Proxy {
    /// Starts a run of `policy`. [`Policy::read_only`] is the command's default.
    ///
    /// It cannot know what the model has read elsewhere, so it takes untrusted content as already read.
    #[must_use]
    pub fn new(policy: &Policy) -> Self {
        let run = policy.start();
        run.observe("", "");
        Self::with_run(run)
    }

    /// Goes on with a run through which all else goes that the model reads, such as one of a session file.
    #[must_use]
    pub fn with_run(run: Run) -> Self {
        let (swept_at, client_lines, server_lines) = Default::default();
        Self {
            router: Router::new(run),
            swept_at,
            max_message_bytes: DEFAULT_MAX_MESSAGE_BYTES,
            client_lines,
            server_lines,
        }
    }

    /// Records each tool call and answer in `log`, and denies calls while that fails.
    #[must_use]
    pub fn audit(mut self, log: impl AuditLog + 'static) -> Self {
        self.router.door.run = self.router.door.run.audit(log);
        self
    }

    /// Sets the size above which a message is dropped, and its request gets an error.
    #[must_use]
    pub fn max_message_bytes(mut self, limit: usize) -> Self {
        self.max_message_bytes = limit;
        self
    }

    /// With `false`, text passes as it is. The gate, the screen and the audit log stay on.
    #[must_use]
    pub fn wrapping(mut self, enabled: bool) -> Self {
        self.router.door.wraps = enabled;
        self
    }

    /// Takes the next bytes that the client wrote.
    pub fn client_sent(&mut self, bytes: &[u8], output: &mut Output) {
        let mut lines = take(&mut self.client_lines);
        lines.feed(bytes, self.max_message_bytes, |line| self.line(Side::Client, line, output));
        self.client_lines = lines;
    }

    /// Takes the next bytes that the server wrote.
    pub fn server_sent(&mut self, bytes: &[u8], output: &mut Output) {
        let mut lines = take(&mut self.server_lines);
        lines.feed(bytes, self.max_message_bytes, |line| self.line(Side::Server, line, output));
        self.server_lines = lines;
    }

    /// The client's stream has ended. Close the server's input once [`Self::holds_calls`] is false.
    pub fn client_closed(&mut self, output: &mut Output) {
        self.client_sent(b"\n", output);
        self.router.gatekeeper.stop_asking(output);
    }

    /// The server's stream has ended. Every open request gets an error, and so does any later one.
    pub fn server_closed(&mut self, output: &mut Output) {
        self.server_sent(b"\n", output);
        self.router.server_closed(output);
    }

    /// Moves the clock to `elapsed` since the start, and ends waits that have lasted too long.
    /// Call it a few times a second, and before the client's bytes, so that a list's time to live is kept.
    pub fn tick(&mut self, elapsed: Duration, output: &mut Output) {
        let now = &mut self.router.gatekeeper.now;
        *now = elapsed.max(*now);
        if *now - self.swept_at >= SWEEP_EVERY {
            self.swept_at = *now;
            self.router.sweep(output);
        }
    }

    /// Whether calls are waiting for the proxy to list the server's tools.
    #[must_use]
    pub fn holds_calls(&self) -> bool {
        self.router.gatekeeper.holds_calls()
    }

    /// Whether so many are that the client should not be read for now. If it is, further calls are soon denied.
    #[must_use]
    pub fn is_full(&self) -> bool {
        self.router.gatekeeper.is_full()
    }

    /// Whether the client is still owed a reply.
    #[must_use]
    pub fn expects_replies(&self) -> bool {
        self.router.expects_replies()
    }

    fn line(&mut self, side: Side, line: Line<'_>, output: &mut Output) {
        let bytes = match line {
            Line::Whole(bytes) => bytes,
            Line::TooLarge(skimmed) => {
                let cause = format!("it is larger than the limit of {} bytes", self.max_message_bytes);
                return self.refuse(side, &skimmed, INVALID_REQUEST, &cause, output);
            }
        };
        let repaired;
        let text = match (simdutf8::basic::from_utf8(bytes), side) {
            (Ok(text), _) => text,
            (Err(_), Side::Server) => {
                repaired = String::from_utf8_lossy(bytes);
                &repaired
            }
            // Repairing a call could write what its sender never meant.
            (Err(_), Side::Client) => {
                return self.refuse(side, &skim(bytes), PARSE_ERROR, "it is not UTF-8", output);
            }
        };
        match json::read(text) {
            Ok(Json::Array(batch)) if batch.len() > MAX_BATCH => {
                self.refuse(
                    side,
                    &skim(bytes),
                    INVALID_REQUEST,
                    &format!("it is a batch of over {MAX_BATCH} messages"),
                    output,
                );
            }
            Ok(Json::Array(batch)) if !batch.is_empty() => {
                batch.into_iter().for_each(|message| self.message(side, message, "", output));
            }
            Ok(message) => self.message(side, message, text, output),
            Err(error) => self.refuse(side, &skim(bytes), PARSE_ERROR, &error.to_string(), output),
        }
    }

    fn message(&mut self, side: Side, json: Json<'_>, original: &str, output: &mut Output) {
        let len = if original.is_empty() { json.printed().len() } else { original.len() };
        match (Message::new(json, original), side) {
            (Ok(message), Side::Client) => self.router.client_sent(message, output),
            (Ok(message), Side::Server) => self.router.server_sent(message, len, output),
            (Err((json, cause)), _) => {
                self.refuse(side, &skim(json.printed().as_bytes()), INVALID_REQUEST, cause, output)
            }
        }
    }

    fn refuse(&mut self, side: Side, skimmed: &[Skimmed], code: i64, cause: &str, output: &mut Output) {
        match side {
            Side::Client => self.router.refuse_from_client(skimmed, code, cause, output),
            Side::Server => self.router.refuse_from_server(skimmed, code, cause, output),
        }
    }
}
