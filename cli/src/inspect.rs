//! `xpia inspect`

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use xpia::{Form, FoundEnvelope, FoundEscape, Inspection, Position, Problem, Visible};

use crate::Failure;
use crate::input::Input;
use crate::output::{self, Output, Streamed};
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

pub fn run(args: Args) -> Result<u8, Failure> {
    let fence = args.tags.fence()?;
    let text = args.input.read()?;
    let inspection = fence.inspection(&text);
    output::written(if args.json { write_json(&inspection) } else { write_report(&inspection) })?;
    Ok(u8::from(inspection.problems().next().is_some()))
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

fn write_report(inspection: &Inspection) -> io::Result<()> {
    let stdout = anstream::stdout();
    let coloured = stdout.current_choice() != anstream::ColorChoice::Never;
    let [envelope_style, escape_style, problem_style] =
        [ENVELOPE, ESCAPE, PROBLEM].map(|style| if coloured { style } else { Style::new() });
    let mut out = BufWriter::new(stdout.lock());
    let (mut envelopes, mut problems) = (0, 0);
    for envelope in inspection.envelopes() {
        envelopes += 1;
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
        for escape in inspection.escapes(&envelope) {
            let why = format!("{escape_style}escaped {}{escape_style:#}", reason(&escape));
            writeln!(out, "  {}: {why}: {}", escape.position, excerpt(cause(&envelope, &escape)))?;
        }
    }
    for Problem { kind, position, text, .. } in inspection.problems() {
        problems += 1;
        writeln!(out, "{position}: {problem_style}{kind}{problem_style:#}: {}", excerpt(text))?;
    }
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    writeln!(out, "{}, {}", count(envelopes, "envelope"), count(problems, "problem"))?;
    out.flush()
}

fn write_json(inspection: &Inspection) -> io::Result<()> {
    let problem = |Problem { kind, position, text, .. }| {
        FindingJson::new(Label::Kind(kind.to_string().replace(' ', "_")), position, text)
    };
    let mut out = BufWriter::new(Output::new());
    let json = TranscriptJson {
        envelopes: Streamed(|| inspection.envelopes().map(|envelope| Inspected(inspection, envelope))),
        problems: Streamed(|| inspection.problems().map(problem)),
    };
    serde_json::to_writer(&mut out, &json)?;
    out.into_inner()?.finish()
}

#[derive(Serialize)]
struct TranscriptJson<Envelopes, Problems> {
    envelopes: Envelopes,
    problems: Problems,
}

/// An envelope, and where to get its escapes.
struct Inspected<'a>(&'a Inspection<'a, 'a>, FoundEnvelope<'a>);

impl Serialize for Inspected<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(inspection, envelope) = self;
        let escape = |escape: FoundEscape| {
            let label = Label::Reason(reason(&escape).replace(' ', "_"));
            FindingJson::new(label, escape.position, cause(envelope, &escape))
        };
        let json = EnvelopeJson {
            name: &envelope.name,
            form: form_name(envelope.form),
            line: envelope.position.line,
            column: envelope.position.column,
            content: ContentJson::new(&envelope.content),
            escapes: Streamed(|| inspection.escapes(envelope).map(escape)),
        };
        json.serialize(serializer)
    }
}

#[derive(Serialize)]
struct EnvelopeJson<'a, Escapes> {
    name: &'a str,
    form: &'a str,
    line: usize,
    column: usize,
    #[serde(flatten)]
    content: ContentJson<'a>,
    escapes: Escapes,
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
