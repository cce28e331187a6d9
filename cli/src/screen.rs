//! `xpia screen`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;
use xpia::Position;
use xpia::guard::{Finding, Policy, Screen, Screening};

use crate::Failure;
use crate::input::{Input, read_settings};
use crate::inspect::excerpt;
use crate::output::emit;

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

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let screen = args.policy.as_deref().map(screen_of_policy).transpose()?.unwrap_or_default();
    let text = args.input.read()?;
    let screening = screen.scan(&text);
    match (args.json, args.redact) {
        (true, redact) => emit(&as_json(&text, &screening, redact))?,
        (false, true) => emit(&screening.redact(&text))?,
        (false, false) => emit(&as_lines(&text, &screening))?,
    }
    Ok(ExitCode::from(u8::from(screening.warns())))
}

fn screen_of_policy(path: &Path) -> Result<Screen, Failure> {
    Ok(read_settings(path, Policy::from_toml)?.screen().clone())
}

/// Each finding with its position, in one pass over the text.
fn placed<'s>(text: &'s str, screening: &'s Screening) -> impl Iterator<Item = (Position, &'s Finding)> {
    screening.findings.iter().scan(Position::of(text, 0), move |place, finding| {
        *place = place.advance(text, finding.start);
        Some((*place, finding))
    })
}

fn as_lines(text: &str, screening: &Screening) -> String {
    let line = |(place, finding): (Position, &Finding)| {
        let level = if finding.warns { "warning" } else { "note" };
        let span = excerpt(&text[finding.start..finding.end]);
        format!("{}:{}: {level}: {}: {span}\n", place.line, place.column, finding.rule)
    };
    placed(text, screening).map(line).collect()
}

fn as_json(text: &str, screening: &Screening, redact: bool) -> String {
    let describe = |(place, finding): (Position, &Finding)| {
        let mut described = json!(finding);
        described["line"] = place.line.into();
        described["column"] = place.column.into();
        described["text"] = text[finding.start..finding.end].into();
        described
    };
    let findings: Vec<_> = placed(text, screening).map(describe).collect();
    let mut report = json!({ "warns": screening.warns(), "findings": findings });
    if redact {
        report["redacted"] = screening.redact(text).into();
    }
    format!("{report}\n")
}
