//! `xpia wrap`

use std::io::{self, Read, Write};
use std::path::PathBuf;

use chrono::{DateTime, FixedOffset};
use xpia::grammar::Timestamp;
use xpia::{Fence, Provenance};

use crate::input::{Input, read_settings};
use crate::output::{self, Output};
use crate::tags::Tag;
use crate::{Failure, failure};

/// Input of up to this size is checked whole before any output is written.
const CHUNK: usize = 128 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Where the text is from, such as email:42. Required unless --tag gives another name
    #[arg(long, value_name = "S", allow_hyphen_values = true, required_unless_present = "tag")]
    source: Option<String>,
    /// Who wrote it
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    sender: Option<String>,
    /// When it arrived, with an offset: 2026-07-09T18:05:36Z, or as in a mail's Date header
    #[arg(long, value_name = "TIME", value_parser = time)]
    received_at: Option<DateTime<FixedOffset>>,
    #[command(flatten)]
    tag: Tag,
    /// The envelope's brackets
    #[arg(long, default_value = "angle")]
    form: Form,
    /// Cut the body so that the whole output has at most N bytes
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// Also escape this exact token; may be repeated
    #[arg(long, value_name = "TOKEN")]
    reserve: Vec<String>,
    /// Also escape the markers of this tag name; may be repeated
    #[arg(long, value_name = "NAME")]
    reserve_tag: Vec<String>,
    /// Also escape the special tokens and delimiters of this Hugging Face tokenizer.json; may be repeated
    #[arg(long, value_name = "FILE")]
    tokenizer: Vec<PathBuf>,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// <external_content>, which can be unwrapped
    Angle,
    /// [external_content], one-way, for channels that cannot carry angle brackets
    Bracket,
}

fn time(text: &str) -> Result<DateTime<FixedOffset>, &'static str> {
    let text = text.trim();
    let own = Timestamp::parse(text).ok().filter(|(_, rest)| rest.is_empty());
    own.and_then(|(time, _)| time.to_datetime())
        .or_else(|| text.parse().ok())
        .or_else(|| DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M%#z").ok())
        .or_else(|| DateTime::parse_from_rfc2822(text).ok())
        .ok_or("expected a real date and time with an offset, such as 2026-07-09T18:05:36+02:00 or 2026-07-09T16:05:36Z")
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let fence = args.fence()?;
    let from = args.provenance(&fence)?;
    if !xpia::wrapping_enabled() {
        failure::note(format!(
            "{} turns wrapping off: the text is passed on unchanged",
            xpia::SWITCH_VARIABLE
        ));
        stream(&args.input, Output::new(), Output::finish)?;
        return Ok(0);
    }
    let wrapped = match (args.form, args.max_bytes) {
        (Form::Angle, None) => {
            stream(&args.input, fence.writer(Output::new(), &from), |writer| writer.finish()?.finish())?;
            return Ok(0);
        }
        (Form::Angle, Some(max)) => fence.wrap_within(&args.input.read_past(max)?, &from, max),
        (Form::Bracket, None) => Ok(fence.wrap_for_channel(&args.input.read()?, &from)),
        (Form::Bracket, Some(max)) => fence.wrap_for_channel_within(&args.input.read()?, &from, max),
    };
    output::emit(&wrapped.map_err(|error| Failure::usage(format!("--max-bytes: {error}")))?)?;
    args.input.drain();
    Ok(0)
}

impl Args {
    fn fence(&self) -> Result<Fence, Failure> {
        let mut fence = self.tag.fence()?;
        if !self.reserve.is_empty() || !self.reserve_tag.is_empty() {
            let named = fence.reserve_names(&self.reserve_tag);
            fence = named.and_then(|fence| fence.reserve_tokens(&self.reserve)).map_err(Failure::usage)?;
        }
        for path in &self.tokenizer {
            fence = read_settings(path, |json| fence.reserve_tokenizer(json))?;
        }
        if let Some(warning) = fence.skipped_tokens_warning() {
            failure::note(format!("--tokenizer: {warning}"));
        }
        Ok(fence)
    }

    fn provenance(&self, fence: &Fence) -> Result<Provenance<'_>, Failure> {
        if self.source.is_none() && fence.name() == Fence::standard().name() {
            return Err(Failure::usage(format!("--source is required with the tag {}", fence.name())));
        }
        let mut from = self.source.as_ref().map(Provenance::new).unwrap_or_default();
        if let Some(sender) = &self.sender {
            from = from.sender(sender);
        }
        match self.received_at {
            Some(_) if self.form == Form::Bracket => {
                Err(Failure::usage("the bracket form has no place for --received-at"))
            }
            Some(time) => Ok(from.received_at(time)),
            None => Ok(from),
        }
    }
}

fn stream<W: Write>(
    input: &Input,
    mut sink: W,
    finish: impl FnOnce(W) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut source = input.open()?;
    let written = |result: io::Result<()>| match result {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(input.stream_failure(&error)),
        other => output::written(other),
    };
    let mut chunk = Vec::with_capacity(CHUNK);
    loop {
        chunk.clear();
        source
            .by_ref()
            .take(CHUNK as u64)
            .read_to_end(&mut chunk)
            .map_err(|error| input.stream_failure(&error))?;
        let result = sink.write_all(&chunk);
        if result.is_err() || chunk.len() < CHUNK {
            return written(result.and_then(|()| finish(sink)));
        }
    }
}
