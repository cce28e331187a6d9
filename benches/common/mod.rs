//! What all benchmarks share: their inputs, and the plain ways that they are measured against.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod baselines;
pub mod texts;

use std::hint::black_box;
use std::time::{Duration, Instant};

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
