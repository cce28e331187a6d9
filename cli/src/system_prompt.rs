//! `xpia system-prompt`

use std::process::ExitCode;

use crate::tags::Tag;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tag: Tag,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    output::emit(&args.tag.fence()?.system_prompt())?;
    Ok(ExitCode::SUCCESS)
}
