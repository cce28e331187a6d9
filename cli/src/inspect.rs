//! `xpia inspect`

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tempfile::SpooledTempFile;
use xpia::hidden::{Kind, Payload, payloads};
use xpia::{FoundEnvelope, FoundEscape, Inspection, Position, Problem, Reason, Visible};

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
const PROBLEMS_IN_MEMORY: usize = 1 << 20;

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
    let log = args.tags.fence()?.inspect_log(BufReader::with_capacity(1 << 16, args.input.open()?));
    let mut report: Box<dyn Report> =
        if args.json { Box::new(JsonReport::new()) } else { Box::new(TextReport::new()) };
    let (mut has_problems, mut is_heard) = (false, true);
    for record in log {
        for passage in record.map_err(|error| args.input.stream_failure(&error))?.passages() {
            let inspection = passage.inspection();
            let is_wrong = inspection.problems().next().is_some();
            if is_heard && (is_wrong || inspection.envelopes().next().is_some()) {
                let added = report.add(&inspection, passage.path().as_deref());
                is_heard = added.is_ok();
                output::written(added)?;
            }
            has_problems |= is_wrong;
        }
        // With nobody reading, only the exit status is left to find.
        if has_problems && !is_heard {
            break;
        }
    }
    output::written(report.finish())?;
    Ok(u8::from(has_problems))
}

trait Report {
    /// Adds the findings of one text, which stands at `path` if it is a JSON string.
    fn add(&mut self, inspection: &Inspection, path: Option<&str>) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

fn reason(escape: &FoundEscape) -> String {
    escape.reason.map_or_else(|| "reserved by the writer".into(), |reason| reason.to_string())
}

fn cause<'a>(envelope: &'a FoundEnvelope, escape: &FoundEscape) -> &'a str {
    &envelope.content.body[escape.span.clone()]
}

/// Tag characters are shown as the ASCII that they hide.
fn excerpt(text: &str) -> String {
    let is_all_tags =
        |payload: &Payload| payload.kind == Kind::TagCharacters && payload.span.len() == text.len();
    match payloads(text).next().filter(is_all_tags).and_then(|payload| payload.decoded) {
        Some(decoded) => spelling(&decoded),
        None => {
            let ellipsis = if text.chars().nth(EXCERPT).is_some() { "…" } else { "" };
            format!("{}{ellipsis}", Visible(&String::from_iter(text.chars().take(EXCERPT))))
        }
    }
}

/// Whole, since the reader cannot look the rest up in the text.
fn spelling(decoded: &str) -> String {
    format!("spelling \"{}\"", Visible(decoded))
}

/// What `text` decodes to, or else its start.
pub fn shown(text: &str, decoded: Option<&str>) -> String {
    decoded.map_or_else(|| excerpt(text), spelling)
}

struct TextReport {
    out: BufWriter<anstream::AutoStream<io::StdoutLock<'static>>>,
    styles: [Style; 3],
    envelopes: usize,
    problems: usize,
}

impl TextReport {
    fn new() -> Self {
        let stdout = anstream::stdout();
        let coloured = stdout.current_choice() != anstream::ColorChoice::Never;
        let styles = [ENVELOPE, ESCAPE, PROBLEM].map(|style| if coloured { style } else { Style::new() });
        Self { out: BufWriter::new(stdout.lock()), styles, envelopes: 0, problems: 0 }
    }
}

impl Report for TextReport {
    fn add(&mut self, inspection: &Inspection, path: Option<&str>) -> io::Result<()> {
        let (out, [envelope_style, escape_style, problem_style]) = (&mut self.out, self.styles);
        let path = path.map(|path| format!(", {}", Visible(path))).unwrap_or_default();
        for envelope in inspection.envelopes() {
            self.envelopes += 1;
            let (content, form) = (&envelope.content, envelope.form.code());
            let cut = if content.truncated { ", truncated" } else { "" };
            let what = format!("{envelope_style}{}{envelope_style:#} envelope", envelope.name);
            writeln!(
                out,
                "{}{path}: {what} ({form} form, {} bytes{cut})",
                envelope.position,
                content.body.len()
            )?;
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
            for Payload { kind, span, decoded, .. } in envelope.hidden() {
                let what = shown(&content.body[span], decoded.as_deref());
                writeln!(out, "  {escape_style}hidden by {kind}{escape_style:#}: {what}")?;
            }
        }
        for Problem { kind, position, text, decoded, .. } in inspection.problems() {
            self.problems += 1;
            writeln!(
                out,
                "{position}{path}: {problem_style}{kind}{problem_style:#}: {}",
                shown(text, decoded.as_deref())
            )?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        writeln!(self.out, "{}, {}", count(self.envelopes, "envelope"), count(self.problems, "problem"))?;
        self.out.flush()
    }
}

/// The log is read once, so the problems wait for the last envelope, in a file if they are many.
struct JsonReport {
    envelopes: Items<Output>,
    problems: Items<SpooledTempFile>,
}

/// The items of a JSON array, and the text up to the first.
struct Items<W: Write> {
    out: BufWriter<W>,
    /// Until it is written, which waits so that unreadable input gives no output.
    start: Option<&'static str>,
}

impl<W: Write> Items<W> {
    fn new(out: W, start: &'static str) -> Self {
        Self { out: BufWriter::new(out), start: Some(start) }
    }

    fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.out.write_all(self.start.take().unwrap_or(",").as_bytes())?;
        Ok(serde_json::to_writer(&mut self.out, item)?)
    }

    fn finish(mut self) -> io::Result<W> {
        write!(self.out, "{}]", self.start.unwrap_or_default())?;
        Ok(self.out.into_inner()?)
    }
}

impl JsonReport {
    fn new() -> Self {
        Self {
            envelopes: Items::new(Output::new(), r#"{"envelopes":["#),
            problems: Items::new(SpooledTempFile::new(PROBLEMS_IN_MEMORY), r#","problems":["#),
        }
    }
}

impl Report for JsonReport {
    fn add(&mut self, inspection: &Inspection, path: Option<&str>) -> io::Result<()> {
        for envelope in inspection.envelopes() {
            let escape = |escape: FoundEscape| {
                let label = Label::Reason(escape.reason.map_or("reserved_by_the_writer", Reason::code));
                FindingJson::new(label, escape.position, None, cause(&envelope, &escape))
            };
            self.envelopes.push(&EnvelopeJson {
                name: &envelope.name,
                form: envelope.form.code(),
                line: envelope.position.line,
                column: envelope.position.column,
                path,
                content: ContentJson::new(&envelope.content),
                escapes: Streamed(|| inspection.escapes(&envelope).map(escape)),
                hidden: envelope.hidden().next().map(|_| Streamed(|| envelope.hidden().map(HiddenJson::new))),
            })?;
        }
        inspection.problems().try_for_each(|Problem { kind, position, text, decoded, .. }| {
            let label = Label::Kind(kind.code());
            self.problems.push(&FindingJson { decoded, ..FindingJson::new(label, position, path, text) })
        })
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        let (mut out, mut problems) = (self.envelopes.finish()?, self.problems.finish()?);
        problems.rewind()?;
        // At a terminal, `Output` needs whole characters. In compact JSON, a comma ends one.
        let (mut problems, mut piece, mut buffered) =
            (BufReader::new(problems), Vec::new(), BufWriter::new(&mut out));
        while problems.read_until(b',', &mut piece)? > 0 {
            buffered.write_all(&piece)?;
            piece.clear();
        }
        buffered.write_all(b"}")?;
        buffered.into_inner()?;
        out.finish()
    }
}

#[derive(Serialize)]
struct EnvelopeJson<'a, Escapes, Hidden> {
    name: &'a str,
    form: &'a str,
    line: usize,
    column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    #[serde(flatten)]
    content: ContentJson<'a>,
    escapes: Escapes,
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden: Option<Hidden>,
}

#[derive(Serialize)]
struct HiddenJson {
    kind: &'static str,
    decoded: Option<String>,
}

impl HiddenJson {
    fn new(Payload { kind, decoded, .. }: Payload) -> Self {
        Self { kind: kind.code(), decoded }
    }
}

#[derive(Serialize)]
struct FindingJson<'a> {
    #[serde(flatten)]
    label: Label,
    line: usize,
    column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    decoded: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Reason(&'static str),
    Kind(&'static str),
}

impl<'a> FindingJson<'a> {
    fn new(label: Label, position: Position, path: Option<&'a str>, text: &'a str) -> Self {
        Self { label, line: position.line, column: position.column, path, text, decoded: None }
    }
}
