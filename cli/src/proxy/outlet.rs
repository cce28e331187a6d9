//! An output stream that several threads feed, in order, without waiting for its reader.
//!
//! Waking another thread costs more than rewriting a message, so the thread that brings a message
//! may write it. What that thread must not wait for is left to [`Outlet::serve`].

use std::io::{self, ErrorKind, Write};
use std::mem::take;
use std::sync::{Condvar, Mutex, MutexGuard};

/// A side is not read while this much waits to be written on its behalf.
const BACKLOG_BYTES: usize = 32 << 20;
/// Buffers are used again, but do not stay as large as the largest message.
const KEPT_BYTES: usize = 1 << 20;
const POISONED: &str = "another thread of the proxy panicked";

pub trait Sink: Write + Send {
    /// A sink that cannot switch always blocks.
    fn set_blocking(&self, _blocking: bool) {}
}

impl Sink for io::Stdout {}

pub struct Outlet {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: Vec<u8>,
    /// Taken by the thread that is writing, and dropped when the stream ends.
    sink: Option<Box<dyn Sink>>,
    is_closing: bool,
    has_ended: bool,
}

impl Outlet {
    pub fn new(sink: impl Sink + 'static) -> Self {
        sink.set_blocking(false);
        let state = State { sink: Some(Box::new(sink)), ..State::default() };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(POISONED)
    }

    /// Queues `text` and empties it. Follow it with one of the two `flush` methods.
    pub fn push(&self, text: &mut String) {
        let mut state = self.lock();
        if !state.has_ended {
            state.queue.extend_from_slice(text.as_bytes());
        }
        text.clear();
        text.shrink_to(KEPT_BYTES);
    }

    /// Writes on this thread as much as the sink takes.
    pub fn flush_here(&self) {
        let mut state = self.lock();
        if !state.queue.is_empty() {
            let was_full = state.queue.len() >= BACKLOG_BYTES;
            state = self.write(state, false);
            if was_full || !state.queue.is_empty() || state.is_closing || state.has_ended {
                self.changed.notify_all();
            }
        }
    }

    /// Leaves the writing to [`serve`](Self::serve).
    pub fn flush_elsewhere(&self) {
        if !self.lock().queue.is_empty() {
            self.changed.notify_all();
        }
    }

    /// Ends the stream after what is queued.
    pub fn close(&self) {
        self.lock().is_closing = true;
        self.changed.notify_all();
    }

    /// Waits while the queue holds `backlogs` times [`BACKLOG_BYTES`].
    pub fn wait_for_room(&self, backlogs: usize) {
        let is_full = |state: &mut State| state.queue.len() >= backlogs * BACKLOG_BYTES;
        drop(self.changed.wait_while(self.lock(), is_full).expect(POISONED));
    }

    /// Writes what others leave, until the stream ends. Returns whether its reader went away.
    pub fn serve(&self) -> bool {
        let is_idle = |state: &mut State| {
            let has_work = state.is_closing || !state.queue.is_empty();
            !(state.has_ended || (has_work && state.sink.is_some()))
        };
        loop {
            let mut state = self.changed.wait_while(self.lock(), is_idle).expect(POISONED);
            if state.has_ended {
                return true;
            }
            if state.queue.is_empty() {
                *state = State { has_ended: true, ..State::default() };
                return false;
            }
            drop(self.write(state, true));
            self.changed.notify_all();
        }
    }

    fn write<'a>(&'a self, mut state: MutexGuard<'a, State>, blocking: bool) -> MutexGuard<'a, State> {
        let Some(mut sink) = state.sink.take() else { return state };
        let mut bytes = take(&mut state.queue);
        drop(state);
        let written = if blocking {
            sink.set_blocking(true);
            let written = write_some(&mut *sink, &bytes);
            sink.set_blocking(false);
            written
        } else {
            write_some(&mut *sink, &bytes)
        };
        let mut state = self.lock();
        match written {
            Ok(count) => {
                bytes.drain(..count);
                bytes.append(&mut state.queue);
                bytes.shrink_to(KEPT_BYTES.max(2 * bytes.len()));
                state.queue = bytes;
                state.sink = Some(sink);
            }
            Err(_) => *state = State { has_ended: true, ..State::default() },
        }
        state
    }
}

fn write_some(sink: &mut dyn Sink, bytes: &[u8]) -> io::Result<usize> {
    let mut written = 0;
    while written < bytes.len() {
        match sink.write(&bytes[written..]) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => written += count,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    sink.flush()?;
    Ok(written)
}
