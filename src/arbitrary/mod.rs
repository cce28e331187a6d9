//! `Arbitrary` impls, for fuzzing your own pipeline.
