//! `xpia policy`

use std::ffi::OsString;
use std::path::PathBuf;

use xpia::Visible;
use xpia::guard::{Call, Policy};

use crate::failure::{Failure, note};
use crate::output::emit;
use crate::policy_file::read;
use crate::proxy::list_tools;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a commented policy for the tools of an MCP server
    Init(Server),
    /// Say what each tool of an MCP server would get, and find misspelt names
    Check {
        /// The policy
        file: PathBuf,
        #[command(flatten)]
        server: Server,
    },
}

#[derive(clap::Args)]
pub struct Server {
    /// The MCP server to start, and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Init(server) => {
            let tools = list_tools(&server.command)?;
            emit(&Policy::draft(&Vec::from_iter(tools.iter().map(Call::from)))).map(|()| 0)
        }
        Command::Check { file, server } => {
            let (policy, tools) = (read(&file)?, list_tools(&server.command)?);
            let names = Vec::from_iter(tools.iter().map(|tool| Visible(&tool.name).to_string()));
            let width = names.iter().map(String::len).max().unwrap_or_default().min(40);
            emit(&String::from_iter(
                names
                    .iter()
                    .zip(&tools)
                    .map(|(name, tool)| format!("{name:width$}  {}\n", policy.describe(tool))),
            ))?;
            let typos = policy.typos(&Vec::from_iter(tools.iter().map(Call::from)));
            typos.iter().for_each(|typo| note(format_args!("{}: {typo}", Visible(&file.to_string_lossy()))));
            Ok(u8::from(!typos.is_empty()))
        }
    }
}
