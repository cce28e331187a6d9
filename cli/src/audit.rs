//! `xpia audit`

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use xpia::guard::AuditSummary;

use crate::failure::{Failure, note};
use crate::input::Input;
use crate::output::emit;

/// Many times the longest record.
const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_NOTES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// The audit logs
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let (mut summary, mut unread) = (AuditSummary::default(), 0);
    for input in args.files.into_iter().map(Input::of) {
        let (mut reader, mut line) = (BufReader::new(input.open()?), Vec::new());
        for number in 1.. {
            if !read_line(&mut reader, &mut line).map_err(|error| input.stream_failure(&error))? {
                break;
            }
            if let Err(cause) = summary.add(&String::from_utf8_lossy(&line)) {
                unread += 1;
                if unread <= MAX_NOTES {
                    note(format_args!("{}, line {number}: {cause}", input.name()));
                }
            }
        }
    }
    if unread > MAX_NOTES {
        note(format_args!("{unread} lines in all were left out"));
    }
    emit(&if args.json { format!("{}\n", serde_json::json!(summary)) } else { summary.to_string() })?;
    Ok(u8::from(unread > 0))
}

/// Puts the next line in `line`, or the start of one that is too long. Gives false at the end of the input.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', line)?;
    if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}
