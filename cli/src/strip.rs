//! `xpia strip`

use std::process::ExitCode;

use crate::input::Input;
use crate::tags::Tags;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tags: Tags,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    output::emit(&args.tags.fence()?.strip(&args.input.read()?))?;
    Ok(ExitCode::SUCCESS)
}
