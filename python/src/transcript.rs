//! What `inspect` returns.

use std::fmt::Display;

use pyo3::prelude::*;
use xpia::{Form, FoundEnvelope, Position, Transcript};

use crate::provenance::content_record;
use crate::records::{Object, record, tuple_of};
use crate::text::Indices;

pub fn record<'py>(py: Python<'py>, text: &str, transcript: &Transcript) -> PyResult<Object<'py>> {
    let mut indices = Indices::new(text);
    let envelopes =
        tuple_of(py, &transcript.envelopes, |envelope| envelope_record(py, envelope, &mut indices))?;
    let mut indices = Indices::new(text);
    let problems = tuple_of(py, &transcript.problems, |problem| {
        let Position { offset, line, column } = problem.position;
        let (start, end) = indices.of(offset..offset + problem.text.len());
        record!(py, Problem(code(problem.kind), problem.text, start, end, line, column))
    })?;
    record!(py, Transcript(envelopes, problems))
}

fn envelope_record<'py>(
    py: Python<'py>,
    envelope: &FoundEnvelope,
    indices: &mut Indices,
) -> PyResult<Object<'py>> {
    let FoundEnvelope { name, position, content, .. } = envelope;
    let form = if envelope.form == Form::Angle { "angle" } else { "bracket" };
    let (start, end) = indices.of(envelope.span.clone());
    let escapes = tuple_of(py, &envelope.escapes, |escape| {
        let Position { line, column, .. } = escape.position;
        record!(py, FoundEscape(escape.reason.map(code), &content.body[escape.span.clone()], line, column))
    })?;
    let content = content_record(py, content)?;
    record!(py, FoundEnvelope(name, form, content, escapes, start, end, position.line, position.column))
}

/// The name that `xpia inspect --json` gives too.
fn code(kind: impl Display) -> String {
    kind.to_string().replace(' ', "_")
}
