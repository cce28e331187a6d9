//! One test binary, so that the judges work out their Unicode tables once.

mod cleaning;
mod corpus;
mod edges;
mod frozen;
mod look_alikes;
mod nodes;
mod properties;
mod snapshots;
mod tokens;
