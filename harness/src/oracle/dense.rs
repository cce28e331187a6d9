//! Text that makes a warmed-up scan switch to its further vector tests.

use std::borrow::Cow;

use crate::case::{Input, Setting};

/// Each is harmless under the standard fence, and dense in `<`, in other first bytes, or in both.
const UNITS: [&str; 5] =
    ["<p><b>x</b></p>", "<li id=x>y</li>", "界，「界」、（界）。", "[x] &z ", "<i>界【界】</i>&z"];

/// The ends of the scan's stretches, and of those that `wrap` may copy at once.
const FAR_EDGES: [usize; 7] = [4096 + 256, 4096, 8192, 8192 + 256, 16384, 16384 + 256, 16384 + 320];

/// Builds the fence's tables, and says whether it did. That takes milliseconds, so new fences are mostly left cold.
#[expect(clippy::ptr_arg, reason = "only the standard setting is borrowed")]
pub(super) fn warms_up(input: &mut Input, setting: &Cow<Setting>) -> bool {
    let warms = matches!(setting, Cow::Borrowed(_)) || input.below(8) == 7;
    if warms {
        xpia::internals::warm_up(&setting.fence);
    }
    warms
}

/// Dense texts that end `before_edge` bytes before the end of an early block, and sometimes of a later stretch.
pub(super) fn paddings(input: &mut Input, before_edge: usize) -> impl Iterator<Item = String> + use<> {
    let unit = input.pick(&UNITS);
    let near = 256 + 64 * input.pick(&[1, 0, 2, 4]);
    let far = FAR_EDGES.get(input.below(4 * FAR_EDGES.len()).wrapping_sub(1)).copied();
    [near].into_iter().chain(far).map(move |edge| {
        let length = edge.saturating_sub(before_edge);
        "x".repeat(length % unit.len()) + &unit.repeat(length / unit.len())
    })
}
