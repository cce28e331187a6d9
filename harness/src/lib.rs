//! Independent judges and oracles.
