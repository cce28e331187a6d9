//! `xpia action`

use std::path::PathBuf;

use xpia::guard::{Actions, MAX_REPLY_BYTES};

use crate::Failure;
use crate::input::{Input, read_settings};
use crate::output::emit;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON Schema of the allowed actions; its objects are closed unless it says otherwise
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let actions = read_settings(&args.schema, Actions::from_json)?;
    let action = actions.parse(&args.input.read_past(MAX_REPLY_BYTES)?).map_err(Failure::refused)?;
    emit(&format!("{action}\n"))?;
    Ok(0)
}
