//! `xpia system-prompt`

use crate::tags::Tag;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tag: Tag,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    output::emit(&args.tag.fence()?.system_prompt())?;
    Ok(0)
}
