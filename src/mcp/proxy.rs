//! The state of one connection, and the events that drive it.

use std::collections::{HashMap, VecDeque};
use std::mem::take;
use std::time::Duration;

use super::catalog::Catalog;
use super::json::{self, Json};
use super::lines::{Line, Lines};
use super::message::{self, INTERNAL_ERROR, INVALID_REQUEST, Id, Kind, PARSE_ERROR};
use super::output::Output;
use super::requests::{Request, Requests};
use super::skim::{Glimpse, skim};
use crate::guard::audit::Outcome;
use crate::guard::unique_id::unique_id;
use crate::guard::{AuditLog, Policy, Run};

/// The size of the largest message that a [`Proxy`] passes on, unless told otherwise: 64 MiB.
pub const DEFAULT_MAX_MESSAGE_BYTES: usize = 64 << 20;

/// Guards one connection between an MCP client and a server, as one [`Run`] of a policy.
///
/// Both streams are newline-delimited JSON-RPC and may be cut anywhere. Nothing that the proxy
/// cannot read is passed on. Time and memory are linear in the size of a message.
#[derive(Debug)]
pub struct Proxy {
    pub(super) run: Run,
    pub(super) wraps: bool,
    pub(super) catalog: Catalog,
    pub(super) requests: Requests,
    /// Calls that wait for the catalog, in the order they came.
    pub(super) held: VecDeque<(Id, String)>,
    /// The tool behind each task.
    pub(super) tasks: HashMap<String, String>,
    pub(super) now: Duration,
    pub(super) server_has_spoken: bool,
    pub(super) server_has_closed: bool,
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
    #[must_use]
    pub fn new(policy: &Policy) -> Self {
        Self {
            run: policy.start(),
            wraps: true,
            catalog: Catalog::new(&unique_id()),
            requests: Requests::default(),
            held: VecDeque::new(),
            tasks: HashMap::new(),
            now: Duration::ZERO,
            server_has_spoken: false,
            server_has_closed: false,
            max_message_bytes: DEFAULT_MAX_MESSAGE_BYTES,
            client_lines: Lines::default(),
            server_lines: Lines::default(),
        }
    }

    /// Records each tool call in `log`, and denies calls while that fails.
    #[must_use]
    pub fn audit(mut self, log: impl AuditLog + 'static) -> Self {
        self.run = self.run.audit(log);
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
        self.wraps = enabled;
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
    }

    /// The server's stream has ended. Every open request gets an error, and so does any later one.
    pub fn server_closed(&mut self, output: &mut Output) {
        self.server_sent(b"\n", output);
        self.server_has_closed = true;
        self.abandon_listing(output);
        for request in self.requests.take_all() {
            self.fail(request, "the server closed the connection without a reply", output);
        }
    }

    /// Moves the clock to `elapsed` since the start, and ends waits that have lasted too long.
    /// Call it a few times a second.
    pub fn tick(&mut self, elapsed: Duration, output: &mut Output) {
        self.now = self.now.max(elapsed);
        if self.catalog.is_overdue(self.now, self.server_has_spoken) {
            self.abandon_listing(output);
        }
        for request in self.requests.take_lost(self.now) {
            self.fail(request, "the server's reply could not be read", output);
        }
    }

    /// Whether calls are waiting for the proxy to list the server's tools.
    #[must_use]
    pub fn holds_calls(&self) -> bool {
        !self.held.is_empty()
    }

    /// Whether the client is still owed a reply.
    #[must_use]
    pub fn expects_replies(&self) -> bool {
        self.holds_calls() || self.requests.expects_replies()
    }

    fn line(&mut self, side: Side, line: Line<'_>, output: &mut Output) {
        let bytes = match line {
            Line::Whole(bytes) => bytes,
            Line::TooLarge(glimpses) => {
                let cause = format!("it is larger than the limit of {} bytes", self.max_message_bytes);
                return self.refuse(side, &glimpses, INVALID_REQUEST, &cause, output);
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
            Ok(Json::Array(batch)) if !batch.is_empty() => {
                batch.into_iter().for_each(|message| self.message(side, message, "", output));
            }
            Ok(message) => self.message(side, message, text, output),
            Err(error) => self.refuse(side, &skim(bytes), PARSE_ERROR, &error.to_string(), output),
        }
    }

    fn message(&mut self, side: Side, mut message: Json<'_>, original: &str, output: &mut Output) {
        match (message::classify(&mut message), side) {
            (Ok(kind), Side::Client) => self.client_message(kind, message, original, output),
            (Ok(Kind::Reply(id)), Side::Server) => self.reply(id, message, original, output),
            (Ok(kind), Side::Server) => self.server_message(kind, message, original, output),
            (Err(cause), _) => {
                let glimpses = skim(message.printed().as_bytes());
                self.refuse(side, &glimpses, INVALID_REQUEST, cause, output);
            }
        }
    }

    fn refuse(&mut self, side: Side, seen: &[Glimpse], code: i64, cause: &str, output: &mut Output) {
        match side {
            Side::Client => super::from_client::refuse(seen, code, cause, output),
            Side::Server => self.refuse_from_server(seen, code, cause, output),
        }
    }

    /// Answers a request with an error in the server's stead.
    pub(super) fn fail(&mut self, request: Request, text: &str, output: &mut Output) {
        self.record_without_result(&request, Outcome::Unanswered, output);
        message::send_error(Some(&request.id), INTERNAL_ERROR, text, &mut output.to_client);
    }
}
