//! `xpia inspect`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use xpia::{Form, FoundEnvelope, FoundEscape, Position, Problem, Transcript, Visible};

use crate::Failure;
use crate::input::Input;
use crate::output::{self, Output};
use crate::tags::Tags;
use crate::unwrap::{ContentJson, received_at};

const ENVELOPE: Style = AnsiColor::Green.on_default().bold();
const ESCAPE: Style = AnsiColor::Yellow.on_default();
const PROBLEM: Style = AnsiColor::Red.on_default().bold();
/// Characters shown of an escape's cause or a problem.
const EXCERPT: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object with `envelopes` and `problems`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tags: Tags,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let fence = args.tags.fence()?;
    let text = args.input.read()?;
    let transcript = fence.inspect(&text);
    output::written(if args.json { write_json(&transcript) } else { write_report(&transcript) })?;
    Ok(ExitCode::from(u8::from(!transcript.problems.is_empty())))
}

fn form_name(form: Form) -> &'static str {
    match form {
        Form::Angle => "angle",
        Form::Bracket => "bracket",
    }
}

fn reason(escape: &FoundEscape) -> String {
    escape.reason.map_or_else(|| "reserved by the writer".into(), |reason| reason.to_string())
}

fn cause<'a>(envelope: &'a FoundEnvelope, escape: &FoundEscape) -> &'a str {
    &envelope.content.body[escape.span.clone()]
}

/// Tag characters are shown as the ASCII that they hide.
pub fn excerpt(text: &str) -> String {
    let hidden =
        |c: char| u8::try_from(u32::from(c).checked_sub(0xE0000)?).ok().filter(u8::is_ascii).map(char::from);
    let start = text.chars().take(EXCERPT);
    let ellipsis = if text.chars().nth(EXCERPT).is_some() { "…" } else { "" };
    match start.clone().map(hidden).collect::<Option<String>>() {
        Some(ascii) => format!("spelling \"{}{ellipsis}\"", Visible(&ascii)),
        None => format!("{}{ellipsis}", Visible(&start.collect::<String>())),
    }
}

fn write_report(transcript: &Transcript) -> io::Result<()> {
    let stdout = anstream::stdout();
    let coloured = stdout.current_choice() != anstream::ColorChoice::Never;
    let [envelope_style, escape_style, problem_style] =
        [ENVELOPE, ESCAPE, PROBLEM].map(|style| if coloured { style } else { Style::new() });
    let mut out = BufWriter::new(stdout.lock());
    for envelope in &transcript.envelopes {
        let (content, form) = (&envelope.content, form_name(envelope.form));
        let cut = if content.truncated { ", truncated" } else { "" };
        let what = format!("{envelope_style}{}{envelope_style:#} envelope", envelope.name);
        writeln!(out, "{}: {what} ({form} form, {} bytes{cut})", envelope.position, content.body.len())?;
        let time = received_at(content);
        for (name, value) in [
            ("source", content.source.as_deref()),
            ("sender", content.sender.as_deref()),
            ("received_at", time.as_deref()),
        ] {
            if let Some(value) = value {
                writeln!(out, "  {name}: {}", Visible(value))?;
            }
        }
        for escape in &envelope.escapes {
            let why = format!("{escape_style}escaped {}{escape_style:#}", reason(escape));
            writeln!(out, "  {}: {why}: {}", escape.position, excerpt(cause(envelope, escape)))?;
        }
    }
    for Problem { kind, position, text, .. } in &transcript.problems {
        writeln!(out, "{position}: {problem_style}{kind}{problem_style:#}: {}", excerpt(text))?;
    }
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    writeln!(
        out,
        "{}, {}",
        count(transcript.envelopes.len(), "envelope"),
        count(transcript.problems.len(), "problem")
    )?;
    out.flush()
}

fn write_json(transcript: &Transcript) -> io::Result<()> {
    let envelopes = transcript.envelopes.iter().map(EnvelopeJson::new).collect();
    let problem = |problem| {
        let &Problem { kind, position, text, .. } = problem;
        FindingJson::new(Label::Kind(kind.to_string().replace(' ', "_")), position, text)
    };
    let problems = transcript.problems.iter().map(problem).collect();
    let mut out = BufWriter::new(Output::new());
    serde_json::to_writer(&mut out, &TranscriptJson { envelopes, problems })?;
    out.into_inner()?.finish()
}

#[derive(Serialize)]
struct TranscriptJson<'a> {
    envelopes: Vec<EnvelopeJson<'a>>,
    problems: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct EnvelopeJson<'a> {
    name: &'a str,
    form: &'a str,
    line: usize,
    column: usize,
    #[serde(flatten)]
    content: ContentJson<'a>,
    escapes: Vec<FindingJson<'a>>,
}

impl<'a> EnvelopeJson<'a> {
    fn new(envelope: &'a FoundEnvelope) -> Self {
        let escape = |escape| {
            FindingJson::new(
                Label::Reason(reason(escape).replace(' ', "_")),
                escape.position,
                cause(envelope, escape),
            )
        };
        Self {
            name: &envelope.name,
            form: form_name(envelope.form),
            line: envelope.position.line,
            column: envelope.position.column,
            content: ContentJson::new(&envelope.content),
            escapes: envelope.escapes.iter().map(escape).collect(),
        }
    }
}

#[derive(Serialize)]
struct FindingJson<'a> {
    #[serde(flatten)]
    label: Label,
    line: usize,
    column: usize,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Reason(String),
    Kind(String),
}

impl<'a> FindingJson<'a> {
    fn new(label: Label, position: Position, text: &'a str) -> Self {
        Self { label, line: position.line, column: position.column, text }
    }
}
