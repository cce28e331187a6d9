//! Turning a file or standard input into UTF-8.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use xpia::Visible;

use crate::Failure;

/// The most that a command which cannot stream reads.
pub const MAX_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
pub struct Input {
    /// The file to read [default: standard input]
    file: Option<PathBuf>,
    /// The input's encoding, such as windows-1252 or shift_jis [default: UTF-8, or UTF-16 with a BOM]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("not a label of the WHATWG Encoding Standard")
}

/// Reads and parses a file that an option names: a policy, a schema or a tokenizer.
pub fn read_settings<T, E: Display>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Failure> {
    let text = Input::of(path.into()).read_unlabelled(None).map_err(Failure::into_usage)?;
    parse(text.strip_prefix('\u{FEFF}').unwrap_or(&text)).map_err(|error| settings_failure(path, error))
}

/// What is wrong with such a file.
pub fn settings_failure(path: &Path, error: impl Display) -> Failure {
    Failure::usage(format!("{}: {error}", Visible(&path.to_string_lossy())))
}

const NAME_THE_ENCODING: &str = "name its encoding with --encoding LABEL";

impl Input {
    pub fn of(file: PathBuf) -> Self {
        Self { file: Some(file), encoding: None }
    }

    fn path(&self) -> Option<&Path> {
        self.file.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.path()
            .map_or_else(|| "standard input".into(), |path| Visible(&path.to_string_lossy()).to_string())
    }

    /// The whole text, with its UTF-8 BOM if it has one.
    pub fn read(&self) -> Result<String, Failure> {
        self.read_up_to(None, NAME_THE_ENCODING)
    }

    /// The whole text, or a start of it that is longer than `len` bytes.
    pub fn read_past(&self, len: usize) -> Result<String, Failure> {
        self.read_up_to(Some(len), NAME_THE_ENCODING)
    }

    /// Either of those, for a file that `--encoding` does not apply to.
    pub fn read_unlabelled(&self, enough: Option<usize>) -> Result<String, Failure> {
        self.read_up_to(enough, "save it as UTF-8")
    }

    /// Reads what is left of standard input, so that its writer does not die of a closed pipe.
    pub fn drain(&self) {
        // An endless writer must still come to an end.
        const MOST_DRAINED: u64 = 4 << 30;
        if self.path().is_none() && !io::stdin().is_terminal() {
            // All that was wanted has been read.
            let _ = io::copy(&mut io::stdin().lock().take(MOST_DRAINED), &mut io::sink());
        }
    }

    fn read_up_to(&self, enough: Option<usize>, advice: &str) -> Result<String, Failure> {
        let enough = enough.filter(|&len| len < MAX_BYTES);
        let too_large =
            || Failure::refused(format!("{}: larger than the limit of {} MiB", self.name(), MAX_BYTES >> 20));
        let size = self.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        if enough.is_none() && size > MAX_BYTES as u64 {
            return Err(too_large());
        }
        // Four more bytes hold one more whole character.
        let most = enough.unwrap_or(MAX_BYTES) + 4;
        let mut bytes = Vec::with_capacity(most.min(size as usize));
        let read = self.open()?.take(most as u64).read_to_end(&mut bytes);
        read.map_err(|error| self.failure(&error, advice))?;
        if enough.is_none() && bytes.len() > MAX_BYTES {
            return Err(too_large());
        }
        match String::from_utf8(bytes) {
            Ok(text) => Ok(text),
            Err(error) => {
                let (bytes, error) = (error.as_bytes(), error.utf8_error());
                let valid = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
                if bytes.len() == most && error.error_len().is_none() {
                    return Ok(valid.into_owned());
                }
                let place = xpia::Position::of(&valid, valid.len());
                Err(self
                    .failure(&undecodable(format!("not UTF-8 at byte {} ({place})", place.offset)), advice))
            }
        }
    }

    /// A stream of UTF-8, which the caller validates. A UTF-16 BOM is consumed, and a UTF-8 one is kept.
    pub fn open(&self) -> Result<Box<dyn Read>, Failure> {
        // A second reader would find it empty, and take that for the text.
        static IS_STDIN_TAKEN: AtomicBool = AtomicBool::new(false);
        if self.path().is_none() && IS_STDIN_TAKEN.swap(true, Ordering::Relaxed) {
            return Err(Failure::usage(
                "standard input can be read only once; name a file for one of its uses",
            ));
        }
        let open = || -> io::Result<Box<dyn Read>> {
            let mut source: Box<dyn Read> = match self.path() {
                Some(path) => Box::new(File::open(path)?),
                None => Box::new(io::stdin().lock()),
            };
            let mut head = Vec::new();
            source.by_ref().take(3).read_to_end(&mut head)?;
            let encoding =
                Encoding::for_bom(&head).map(|(found, _)| found).or(self.encoding).unwrap_or(UTF_8);
            let source = Cursor::new(head).chain(source);
            if encoding == UTF_8 {
                return Ok(Box::new(source));
            }
            let (source, decoder) = (BufReader::with_capacity(1 << 16, source), encoding.new_decoder());
            Ok(Box::new(Transcoder {
                source,
                decoder: Some(decoder),
                consumed: 0,
                decoded: Cursor::default(),
            }))
        };
        open().map_err(|error| self.stream_failure(&error))
    }

    /// Explains an error from the stream, or from whatever validates it.
    pub fn stream_failure(&self, error: &io::Error) -> Failure {
        self.failure(error, NAME_THE_ENCODING)
    }

    fn failure(&self, error: &io::Error, advice: &str) -> Failure {
        match error.kind() {
            io::ErrorKind::InvalidData => Failure::refused(format!("{}: {error}; {advice}", self.name())),
            io::ErrorKind::FileTooLarge => Failure::refused(format!("{}: {error}", self.name())),
            _ => Failure::usage(format!("cannot read {}: {error}", self.name())),
        }
    }
}

fn undecodable(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// Decodes strictly. The ready-made readers replace bad bytes instead of failing.
struct Transcoder<R> {
    source: R,
    /// None after the end of the input.
    decoder: Option<Decoder>,
    consumed: usize,
    decoded: Cursor<String>,
}

impl<R: BufRead> Read for Transcoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.source.fill_buf()?;
            let (at_end, mut text) = (bytes.is_empty(), String::with_capacity(3 * bytes.len() + 16));
            let (result, used) = decoder.decode_to_string_without_replacement(bytes, &mut text, at_end);
            self.source.consume(used);
            self.consumed += used;
            if let DecoderResult::Malformed(len, after) = result {
                let offset = self.consumed - usize::from(len + after);
                return Err(undecodable(format!("not {} at byte {offset}", decoder.encoding().name())));
            }
            self.decoded = Cursor::new(text);
            self.decoder.take_if(|_| at_end);
        }
        self.decoded.read(out)
    }
}
