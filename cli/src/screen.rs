//! `xpia screen`

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use xpia::Position;
use xpia::guard::{Finding, Screen, Screening};

use crate::Failure;
use crate::input::Input;
use crate::inspect::shown;
use crate::output::{Output, Streamed, written};

#[derive(clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Print the text with the spans that warn replaced; with --json, as the field "redacted"
    #[arg(long)]
    redact: bool,
    /// Also use the rules of this policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<u8, Failure> {
    let screen = args.policy.as_deref().map(screen_of_policy).transpose()?.unwrap_or_default();
    let text = args.input.read()?;
    let screening = screen.scan(&text);
    let mut out = BufWriter::new(Output::new());
    let report = match (args.json, args.redact) {
        (true, redact) => write_json(&mut out, &text, &screening, redact),
        (false, true) => out.write_all(screening.redact(&text).as_bytes()),
        (false, false) => write_lines(&mut out, &text, &screening),
    };
    written(report.and_then(|()| out.into_inner()?.finish()))?;
    Ok(u8::from(screening.warns()))
}

fn screen_of_policy(path: &Path) -> Result<Screen, Failure> {
    Ok(crate::policy_file::read(path)?.screen().clone())
}

/// Each finding with its position, in one pass over the text.
fn placed<'s>(text: &'s str, screening: &'s Screening) -> impl Iterator<Item = (Position, &'s Finding)> {
    screening.findings.iter().scan(Position::of(text, 0), move |place, finding| {
        *place = place.advance(text, finding.start);
        Some((*place, finding))
    })
}

fn write_lines(out: &mut impl Write, text: &str, screening: &Screening) -> io::Result<()> {
    placed(text, screening).try_for_each(|(place, finding)| {
        let level = if finding.warns { "warning" } else { "note" };
        let span = shown(&text[finding.start..finding.end], finding.decoded.as_deref());
        writeln!(out, "{}:{}: {level}: {}: {span}", place.line, place.column, finding.rule)
    })
}

fn write_json(out: &mut impl Write, text: &str, screening: &Screening, redact: bool) -> io::Result<()> {
    let describe = |(Position { line, column, .. }, finding)| {
        let &Finding { start, end, .. } = finding;
        FindingJson { finding, line, column, text: &text[start..end] }
    };
    let report = ReportJson {
        warns: screening.warns(),
        findings: Streamed(|| placed(text, screening).map(describe)),
        redacted: redact.then(|| screening.redact(text)),
    };
    serde_json::to_writer(&mut *out, &report)?;
    writeln!(out)
}

#[derive(Serialize)]
struct ReportJson<'a, Findings> {
    warns: bool,
    findings: Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    redacted: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    line: usize,
    column: usize,
    text: &'a str,
}
