//! The `xpia` command: a thin front on the library. The binary and the Python wheel both run it.

mod action;
mod audit;
mod clean;
mod failure;
mod input;
mod inspect;
mod output;
mod policy;
mod policy_file;
mod prompt;
mod proxy;
mod screen;
mod strip;
mod system_prompt;
mod tags;
mod unwrap;
mod wrap;

use std::ffi::OsString;

use clap::Parser;
use failure::Failure;

/// Puts untrusted text in an envelope that it cannot break out of, before a language model reads it.
#[derive(Parser)]
#[command(name = "xpia", version)]
#[command(
    after_help = "Exit status: 0 for success, 1 for refused input or findings, 2 for usage or I/O errors."
)]
enum Command {
    /// Put text in an envelope
    Wrap(wrap::Args),
    /// Give back the body of one envelope
    Unwrap(unwrap::Args),
    /// List the envelopes in a prompt or log, and what is wrong around them
    Inspect(inspect::Args),
    /// Replace each whole envelope in a text by its body
    Strip(strip::Args),
    /// Make a model's reply fit to show: take out our tags, and defuse links to other hosts
    Clean(clean::Args),
    /// Find text that is shaped like an instruction to a model
    Screen(screen::Args),
    /// Build a prompt from your instructions and named, untrusted fields
    Prompt(prompt::Args),
    /// Check that a model's reply is one of the actions in a JSON Schema
    Action(action::Args),
    /// Start an MCP server, wrap what it returns and gate its tools
    Proxy(proxy::Args),
    /// Draft or check a policy for the tools of an MCP server
    #[command(subcommand)]
    Policy(policy::Command),
    /// Sum up audit logs: what was denied, asked and flagged
    Audit(audit::Args),
    /// Print a paragraph that tells a model what an envelope is
    SystemPrompt(system_prompt::Args),
}

/// Runs the command with these arguments, of which the first is its own name, and gives the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Command::parse_from(arguments) {
        Command::Wrap(args) => wrap::run(args),
        Command::Unwrap(args) => unwrap::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Screen(args) => screen::run(args),
        Command::Prompt(args) => prompt::run(args),
        Command::Action(args) => action::run(args),
        Command::Strip(args) => strip::run(args),
        Command::Clean(args) => clean::run(args),
        Command::Proxy(args) => proxy::run(args),
        Command::Policy(command) => policy::run(command),
        Command::Audit(args) => audit::run(args),
        Command::SystemPrompt(args) => system_prompt::run(args),
    };
    outcome.unwrap_or_else(Failure::report)
}
