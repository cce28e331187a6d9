//! The gate, through its public names.
#![cfg(feature = "guard")]

mod audit;
mod bounds;
mod cases;
mod frozen;
mod lasting;
mod policy;
mod questions;
mod vouching;
mod write_back;

use serde_json::Value;
use xpia::guard::{Call, Policy, Question, Run};

fn policy(toml: &str) -> Policy {
    Policy::from_toml(toml).unwrap()
}

/// A run that has read untrusted content.
fn tainted(toml: &str) -> Run {
    let run = policy(toml).start();
    run.observe("mail", "");
    run
}

fn verdict<'a>(run: &Run, call: impl Into<Call<'a>>, arguments: Value) -> &'static str {
    run.before_tool(call, &arguments).map_or_else(|denial| denial.reason.code(), |()| "allowed")
}

#[track_caller]
fn question<'a>(run: &Run, call: impl Into<Call<'a>>, arguments: Value) -> Question {
    run.before_tool(call, &arguments).unwrap_err().question().expect("a question").clone()
}
