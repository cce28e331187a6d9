//! One test binary, so that the judges work out their Unicode tables once.

mod corpus;
mod edges;
mod frozen;
mod look_alikes;
mod properties;
mod snapshots;
