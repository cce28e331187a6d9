//! The evidence that xpia keeps its laws.
//!
//! A [`judge`] reads wrapped text without the library's help. An [`oracle`] turns bytes into a
//! case, runs the library, and panics if a judge objects. The fuzz targets, the seeded property
//! tests and the replay of the [`corpus`] all call the same oracles.

pub mod case;
pub mod corpus;
#[cfg(feature = "agent")]
pub mod gate_model;
pub mod judge;
pub mod laws;
pub mod oracle;
