//! `xpia proxy`: the processes, pipes and signals around [`xpia::mcp::Proxy`].

mod notices;
mod outlet;
#[cfg_attr(not(unix), path = "platform/other.rs")]
#[cfg_attr(unix, path = "platform/unix.rs")]
mod platform;
mod relay;
mod supervisor;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use xpia::guard::{AuditFile, Policy, PolicyBuilder};
use xpia::mcp::{AuditLog, DEFAULT_MAX_MESSAGE_BYTES, Notice, Proxy};

use crate::{Failure, input};

#[derive(clap::Args)]
pub struct Args {
    /// Allow this tool, by name or glob; once any is given, no other tool runs
    ///
    /// With neither --allow nor --policy, the tools that run are those that the server marks
    /// read-only and whose names are not write-shaped.
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    allow: Vec<String>,

    /// Allow the read-only tools too, beside --allow or --policy
    #[arg(long)]
    allow_read_only: bool,

    /// Read the policy from this TOML file
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,

    /// Append one JSON line for each tool call to this file
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,

    /// Drop larger messages, and answer their requests with an error
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::new(DEFAULT_MAX_MESSAGE_BYTES).unwrap())]
    max_message_bytes: NonZeroUsize,

    /// The MCP server to start, and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let mut proxy = Proxy::new(&policy(&args)?).max_message_bytes(args.max_message_bytes.get());
    if !xpia::wrapping_enabled() {
        notices::say(format_args!("{} turns wrapping off; the gate stays on", xpia::SWITCH_VARIABLE));
        proxy = proxy.wrapping(false);
    }
    if let Some(path) = args.audit {
        let mut file = AuditFile::new(path);
        if let Err(error) = file.check() {
            notices::say(Notice::AuditFailed(error.to_string()));
        }
        proxy = proxy.audit(file);
    }
    let is_default_policy = args.allow.is_empty() && args.policy.is_none();
    supervisor::run(proxy, &args.command, notices::Notices::new(is_default_policy))
}

fn policy(args: &Args) -> Result<Policy, Failure> {
    let failure = |error| match &args.policy {
        Some(path) => input::settings_failure(path, error),
        None => Failure::usage(format!("--allow: {error}")),
    };
    let mut builder = match &args.policy {
        Some(path) => input::read_settings(path, PolicyBuilder::from_toml)?,
        None => Policy::builder("").allow_read_only(args.allow.is_empty()),
    };
    if args.allow_read_only {
        builder = builder.allow_read_only(true);
    }
    builder.allow(&args.allow).build().map_err(failure)
}
