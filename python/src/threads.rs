//! Letting other threads run during long work, except around a fork.
//!
//! A child has only the thread that forked, and would wait for ever on a lock that another one held. Locks are taken
//! only in Rust, where a thread either holds the GIL, and so cannot be there during a fork, or is counted here.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use pyo3::marker::Ungil;
use pyo3::prelude::*;

/// Below this length the work takes less time than getting the GIL back from another thread.
const LARGE: usize = 64 * 1024;

static DETACHED: AtomicUsize = AtomicUsize::new(0);
static FORKS: AtomicUsize = AtomicUsize::new(0);

struct Detached;

impl Drop for Detached {
    fn drop(&mut self) {
        DETACHED.fetch_sub(1, SeqCst);
    }
}

/// Runs `work` on an input of length `len`, without the GIL if that is large.
#[inline]
pub fn detach_if_large<T: Ungil>(py: Python<'_>, len: usize, work: impl FnOnce() -> T + Ungil + Send) -> T {
    if len < LARGE {
        return work();
    }
    // Counted first, since without a GIL a fork can start at any moment.
    DETACHED.fetch_add(1, SeqCst);
    let counted = Detached;
    if FORKS.load(SeqCst) > 0 {
        return work();
    }
    py.detach(move || {
        let _counted = counted;
        work()
    })
}

/// Waits for the work of other threads, and keeps the GIL in all further work.
#[pyfunction]
pub fn before_fork() {
    FORKS.fetch_add(1, SeqCst);
    while DETACHED.load(SeqCst) > 0 {
        thread::sleep(Duration::from_micros(100));
    }
}

#[pyfunction]
pub fn after_fork() {
    FORKS.fetch_sub(1, SeqCst);
}
