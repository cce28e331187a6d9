use std::hash::{BuildHasher, RandomState};
use std::process;
use std::time::SystemTime;

/// 16 hexadecimal digits that nobody can guess. A forked child inherits the keys, so the process and the time go in.
pub(crate) fn unique_id() -> String {
    format!("{:016x}", RandomState::new().hash_one((process::id(), SystemTime::now())))
}
