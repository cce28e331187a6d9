//! `xpia unwrap`

use serde::Serialize;
use xpia::ExternalContent;
use xpia::grammar::Timestamp;

use crate::input::Input;
use crate::tags::Tag;
use crate::{Failure, failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print body, source, sender, received_at and truncated as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tag: Tag,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let fence = args.tag.fence()?;
    let text = args.input.read()?;
    let content = fence
        .unwrap(&text)
        .map_err(|error| Failure::refused(format!("{}: {}", args.input.name(), error.render(&text))))?;
    if args.json {
        output::emit(&serde_json::to_string(&ContentJson::new(&content)).map_err(Failure::usage)?)?;
    } else {
        output::emit(&content.body)?;
        if content.truncated {
            failure::note("the body was truncated when it was wrapped");
        }
    }
    Ok(0)
}

#[derive(Serialize)]
pub struct ContentJson<'a> {
    body: &'a str,
    source: Option<&'a str>,
    sender: Option<&'a str>,
    received_at: Option<String>,
    truncated: bool,
}

impl<'a> ContentJson<'a> {
    pub fn new(content: &'a ExternalContent) -> Self {
        Self {
            body: &content.body,
            source: content.source.as_deref(),
            sender: content.sender.as_deref(),
            received_at: received_at(content),
            truncated: content.truncated,
        }
    }
}

pub fn received_at(content: &ExternalContent) -> Option<String> {
    content.received_at.map(|time| Timestamp::from(time).to_string())
}
