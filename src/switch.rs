//! The rollback switch.

use std::sync::LazyLock;

/// The environment variable that turns wrapping off.
pub const SWITCH_VARIABLE: &str = "ENTRABOT_XPIA_WRAP_ENABLE";

/// Whether wrapping is on when [`SWITCH_VARIABLE`] has this value.
///
/// Only `false`, `0`, `no` and `off` turn it off, in any case and with any white space around them.
#[must_use]
pub fn switch_is_on(value: Option<&str>) -> bool {
    let is_off =
        |value: &str| ["false", "0", "no", "off"].iter().any(|off| value.trim().eq_ignore_ascii_case(off));
    !value.is_some_and(is_off)
}

/// Whether [`wrap_external`](crate::wrap_external) and [`wrap_for_channel`](crate::wrap_for_channel) wrap.
/// The environment is read once per process.
#[must_use]
#[inline]
pub fn wrapping_enabled() -> bool {
    static ENABLED: LazyLock<bool> =
        LazyLock::new(|| switch_is_on(std::env::var(SWITCH_VARIABLE).ok().as_deref()));
    *ENABLED
}
