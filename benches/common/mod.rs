//! What all benchmarks share: their inputs, and the plain ways that they are measured against.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod baselines;
pub mod texts;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Builds the tables that a process builds once it has seen enough text.
pub fn warm_up() {
    let (text, from) = ("<b>&amp; [e] é ".repeat(70_000), provenance());
    black_box((
        xpia::unwrap_external(&xpia::wrap_external(&text, &from)).is_ok(),
        xpia::wrap_for_channel(&text, &from),
    ));
}

pub fn provenance() -> xpia::Provenance<'static> {
    xpia::Provenance::new("email:42")
}

/// Runs `operation` on each input, `passes` times. Allocating and freeing its result is included.
pub fn time<'a, T>(inputs: &'a [String], passes: u64, operation: impl Fn(&'a str) -> T) -> Duration {
    let start = Instant::now();
    for _ in 0..passes {
        for input in inputs {
            black_box(operation(black_box(input)));
        }
    }
    start.elapsed()
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
