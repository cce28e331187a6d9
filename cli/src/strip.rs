//! `xpia strip`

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

pub fn run(args: Args) -> Result<u8, Failure> {
    output::emit(&args.tags.fence()?.strip(&args.input.read()?))?;
    Ok(0)
}
