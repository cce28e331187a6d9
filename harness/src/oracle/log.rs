//! The reader of logs.

use serde_json::{Value, json};
use xpia::{Fence, Position, ProblemKind};

use crate::case::{Input, Setting};
use crate::judge::json::{decoded, pieces};

/// A problem's kind or an envelope's body, with its line and its path.
type Finding = (Result<String, ProblemKind>, usize, Option<String>);

/// A log of messages gives what its strings give, each in its place, and a raw tool result is always reported.
pub fn log(data: &[u8]) {
    let mut input = Input::new(data);
    let (text, setting) = input.body_and_setting();
    let fence = &setting.fence;
    let as_plain = findings(fence, &text);
    if !text.contains('{') && !text.contains('"') {
        assert_eq!(as_plain, of_string(fence, &text, |position| position.line, None), "in {text:?}");
    }

    let (mut log, mut expected) = (String::new(), Vec::new());
    let (is_indented, line_end) = (input.below(4) == 3, input.pick(&["\n", "\r\n", "\n\n"]));
    for _ in 0..=input.below(3) {
        let string = content(&mut input, &setting, &text);
        let (message, path, is_result) = input.pick(MESSAGES);
        let message: Value = message.parse().expect("valid JSON");
        let message = if is_indented { format!("{message:#}") } else { message.to_string() };
        let (before, after) = message.split_once("\"@\"").expect("a place for the string");
        log += before;
        let line = log.split('\n').count();
        log.extend([&spelled(&string, input.take()), after, line_end]);

        let mut found = of_string(fence, &string, |_| line, Some(path));
        if is_result && !string.trim().is_empty() && found.iter().all(|(found, ..)| found.is_err()) {
            found.insert(0, (Err(ProblemKind::UnwrappedToolResult), line, Some(path.into())));
        }
        expected.extend(found);
    }
    assert_eq!(findings(fence, &log), expected, "in {log:?}");

    let cut = log.floor_char_boundary(input.below(log.len() + 1));
    findings(fence, &[&log[..cut], &text, &log[cut..]].concat());
}

/// Each with the path of `@`, and whether that is a tool's result.
#[rustfmt::skip]
const MESSAGES: &[(&str, &str, bool)] = &[
    (r#"{"role": "tool", "content": "@"}"#, "$.content", true),
    (r#"{"role": "user", "content": "@"}"#, "$.content", false),
    (r#"{"input": [1, {"type": "function_call_output", "output": "@"}]}"#, "$.input[1].output", true),
    (r#"[{"role": "user", "content": [{"type": "text", "text": "@"}]}]"#, "$[0].content[0].text", false),
    (r#"{"a b": {"type": "tool_result", "content": [{"type": "text", "text": "@"}]}}"#, r#"$["a b"].content[0].text"#, true),
];

fn content(input: &mut Input, setting: &Setting, text: &str) -> String {
    let wrapped = setting.fence.wrap(text, &xpia::Provenance::new("s"));
    match input.below(4) {
        0 => wrapped,
        1 => text.into(),
        2 => format!("{text}{wrapped}\n{wrapped}"),
        _ => wrapped[..wrapped.floor_char_boundary(input.below(wrapped.len()))].into(),
    }
}

fn spelled(string: &str, in_units: bool) -> String {
    if !in_units {
        return json!(string).to_string();
    }
    format!("\"{}\"", String::from_iter(string.encode_utf16().map(|unit| format!("\\u{unit:04x}"))))
}

fn of_string(
    fence: &Fence,
    text: &str,
    line: impl Fn(Position) -> usize,
    path: Option<&str>,
) -> Vec<Finding> {
    let found = fence.inspect(text);
    let envelopes = found.envelopes.iter().map(|found| (Ok(found.content.body.to_string()), found.position));
    let problems = found.problems.iter().map(|problem| (Err(problem.kind), problem.position));
    envelopes
        .chain(problems)
        .map(|(found, position)| (found, line(position), path.map(str::to_owned)))
        .collect()
}

/// Also checks that no text is lost, and that each finding is where it is said to be.
fn findings(fence: &Fence, log: &str) -> Vec<Finding> {
    let (mut findings, mut read) = (Vec::new(), String::new());
    for record in fence.inspect_log(log.as_bytes()).map(|record| record.expect("valid UTF-8")) {
        read += record.text();
        for passage in record.passages() {
            let (found, path) = (passage.inspection().transcript(), passage.path());
            let as_read =
                |written: &str| if path.is_some() { decoded(&pieces(written)[0]) } else { written.into() };
            for envelope in found.envelopes {
                assert_eq!(envelope.span.start, envelope.position.offset);
                let written = as_read(&log[envelope.span]);
                assert!(written.starts_with(['<', '[']) && written.ends_with(['>', ']']), "in {log:?}");
                for escape in envelope.escapes.iter().take(4) {
                    let end = log.ceil_char_boundary(escape.position.offset + 6);
                    assert!(as_read(&log[escape.position.offset..end]).starts_with('&'), "in {log:?}");
                }
                findings.push((
                    Ok(envelope.content.body.into()),
                    line_of(envelope.position, log),
                    path.clone(),
                ));
            }
            for problem in found.problems {
                assert_eq!(as_read(&log[problem.span]), problem.text, "in {log:?}");
                findings.push((Err(problem.kind), line_of(problem.position, log), path.clone()));
            }
        }
    }
    assert_eq!(read, log);
    findings
}

fn line_of(position: Position, log: &str) -> usize {
    let before = &log[..position.offset];
    assert_eq!(position.line, before.split('\n').count(), "in {log:?}");
    // Files that were joined may have a byte-order mark before any record.
    if !before.contains('\u{FEFF}') {
        assert_eq!(
            position.column,
            before.chars().rev().take_while(|&c| c != '\n').count() + 1,
            "in {log:?}"
        );
    }
    position.line
}
