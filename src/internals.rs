//! What only the Python binding, the fuzz harness and the benchmarks need. Any release may change it.

pub use crate::envelope::CodePointEncoder;
#[cfg(feature = "guard")]
use crate::guard::{Screen, Screening};
pub use crate::switch::switch_is_on;
use crate::{Fence, Hazard, JsonError, Provenance};

/// The open and the close tag that [`Fence::wrap`] puts around the escaped body.
#[must_use]
#[inline]
pub fn tags<'a>(fence: &'a Fence, from: &Provenance) -> (String, &'a str) {
    fence.tags(from)
}

/// [`Fence::json_for_envelope`] without the check that `json` is JSON, for another serialiser's output.
///
/// # Errors
///
/// See [`JsonError::Unescapable`].
pub fn protect_json(fence: &Fence, json: String) -> Result<String, JsonError> {
    fence.protect_json(json)
}

/// Builds the scan's tables, as wrapping some megabytes would. The output is the same with and without.
pub fn warm_up(fence: &Fence) {
    fence.warm_up();
}

/// [`Fence::hazards`] without the fast path: the grammar runs at every character.
pub fn hazards_unscanned<'a>(fence: &'a Fence, body: &'a str) -> impl Iterator<Item = Hazard> + 'a {
    fence.hazards_unscanned(body)
}

/// [`Screen::scan`] without its prefilter: the rules run at every position.
#[cfg(feature = "guard")]
pub fn scan_unfiltered(screen: &Screen, text: &str) -> Screening {
    screen.scan_unfiltered(text)
}
