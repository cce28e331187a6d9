//! `xpia proxy`: the processes, pipes and signals around [`xpia::mcp::Proxy`].

mod notices;
mod outlet;
#[cfg_attr(not(unix), path = "platform/other.rs")]
#[cfg_attr(unix, path = "platform/unix.rs")]
mod platform;
mod relay;
mod supervisor;
mod survey;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use xpia::Fence;
use xpia::guard::{AuditFile, AuditLog, Policy};
use xpia::mcp::{DEFAULT_MAX_MESSAGE_BYTES, Notice, Proxy};

pub use self::survey::list_tools;
use crate::{Failure, input, policy_file};

#[derive(clap::Args)]
pub struct Args {
    /// Allow this tool, by name or glob; once any is given, no other tool runs
    ///
    /// With neither --allow nor --policy, the tools that run are those that the server marks
    /// read-only and whose names are not write-shaped.
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    allow: Vec<String>,

    /// Allow this tool where the policy or a person has vouched for each destination, and ask otherwise
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    allow_vouched: Vec<String>,

    /// Allow this tool, but ask the person about each call
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    ask: Vec<String>,

    /// Vouch for URLs on this host, such as docs.rs, *.python.org or localhost:8080
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<String>,

    /// Allow the read-only tools too, beside --allow or --policy
    #[arg(long)]
    allow_read_only: bool,

    /// Read the policy from this TOML file
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,

    /// Share one run with every proxy and program that names this file, until it is deleted
    ///
    /// Without it, untrusted content counts as already read.
    #[arg(long, value_name = "FILE")]
    session: Option<PathBuf>,

    /// Also escape this exact token; may be repeated
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    reserve: Vec<String>,

    /// Also escape the special tokens and delimiters of this Hugging Face tokenizer.json; may be repeated
    #[arg(long, value_name = "FILE")]
    tokenizer: Vec<PathBuf>,

    /// Append one JSON line for each tool call and answer to this file
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,

    /// Drop larger messages, and answer their requests with an error
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::new(DEFAULT_MAX_MESSAGE_BYTES).unwrap())]
    max_message_bytes: NonZeroUsize,

    /// The MCP server to start, and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let policy = policy(&args)?;
    policy.fence().skipped_tokens_warning().into_iter().for_each(notices::say);
    let proxy = match &args.session {
        Some(path) => Proxy::with_run(policy.start_session(path).map_err(Failure::usage)?),
        None if policy.allows_until_untrusted() => {
            return Err(Failure::usage(
                "allow_until_untrusted needs --session FILE: without one, the proxy cannot know what was read through \
                 another server or before a restart",
            ));
        }
        None => Proxy::new(&policy),
    };
    let mut proxy = proxy.max_message_bytes(args.max_message_bytes.get());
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
    let mut terms = match &args.policy {
        Some(path) => policy_file::read_terms(path)?,
        None => Policy::builder("").allow_read_only(args.allow.is_empty()),
    };
    if args.allow_read_only {
        terms = terms.allow_read_only(true);
    }
    let reserve =
        |fence: Fence, path: &PathBuf| input::read_settings(path, |json| fence.reserve_tokenizer(json));
    terms = terms.fence(args.tokenizer.iter().try_fold(Fence::default(), reserve)?).reserve(&args.reserve);
    terms = terms
        .allow(&args.allow)
        .allow_vouched(&args.allow_vouched)
        .ask(&args.ask)
        .allow_hosts(&args.allow_host);
    terms.build().map_err(|error| match (&args.policy, error.line()) {
        (Some(path), Some(_)) => input::settings_failure(path, error),
        _ => Failure::usage(format!("the options make an {error}")),
    })
}
