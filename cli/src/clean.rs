//! `xpia clean`

use std::io::{self, ErrorKind, Read, Write};

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use xpia::guard::ReplyFilter;

use crate::Failure;
use crate::failure::note;
use crate::input::Input;
use crate::output::{Output, written};
use crate::tags::Tags;

const CHUNK: usize = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = "What was defused is listed on standard error. The exit status is 0 all the same.")]
pub struct Args {
    /// A host whose links and images stay, such as docs.rs, *.python.org or localhost:8080; may be repeated
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    #[command(flatten)]
    tags: Tags,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let filter = ReplyFilter::for_fence(&args.tags.fence()?).allow_hosts(&args.allow_host);
    let mut filter = filter.map_err(|error| Failure::usage(format!("--allow-host: {error}")))?;
    let decoder = Some(UTF_8.new_decoder_without_bom_handling());
    let mut source = Utf8Chunks { source: args.input.open()?, decoder, offset: 0 };
    let mut output = Output::new();
    let shown = loop {
        let shown = match source.next().map_err(|error| args.input.stream_failure(&error))? {
            Some(chunk) => filter.push(&chunk),
            None => break output.write_all(filter.finish().as_bytes()).and_then(|()| output.finish()),
        };
        if let Err(error) = output.write_all(shown.as_bytes()).and_then(|()| output.flush()) {
            break Err(error);
        }
    };
    written(shown)?;
    filter.defused().iter().for_each(|defused| note(format!("defused {defused}")));
    match filter.defused_count() - filter.defused().len() as u64 {
        0 => {}
        more => note(format!("defused {more} more")),
    }
    Ok(0)
}

/// Gives text as soon as it arrives, in whole characters.
struct Utf8Chunks {
    source: Box<dyn Read>,
    /// None after the end of the input.
    decoder: Option<Decoder>,
    offset: usize,
}

impl Utf8Chunks {
    fn next(&mut self) -> io::Result<Option<String>> {
        let (Some(decoder), mut chunk) = (&mut self.decoder, [0; CHUNK]) else { return Ok(None) };
        let len = match self.source.read(&mut chunk) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Some(String::new())),
            read => read?,
        };
        let mut text = String::with_capacity(len + 2 * char::MAX_LEN_UTF8);
        let (result, _) = decoder.decode_to_string_without_replacement(&chunk[..len], &mut text, len == 0);
        self.offset += text.len();
        self.decoder.take_if(|_| len == 0);
        match result {
            DecoderResult::InputEmpty => Ok(Some(text)),
            _ => Err(io::Error::new(ErrorKind::InvalidData, format!("not UTF-8 at byte {}", self.offset))),
        }
    }
}
