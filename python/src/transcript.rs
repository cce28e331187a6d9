//! `inspect` and `inspect_log`.

use std::io::{self, BufRead, Cursor, Read};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator, PyString, PyTuple};
use xpia::{FoundEnvelope, Position, Reason, Record};

use crate::provenance::content_record;
use crate::records::{Object, record, tuple_of};
use crate::text::{Indices, Text};
use crate::threads::detach_if_large;

pub fn inspect<'py>(fence: &xpia::Fence, text: &Text<'_, 'py>) -> PyResult<Object<'py>> {
    let (mut found, mut index) = (Findings::new(text.py()), 0);
    // All at once, since to get the GIL back for each record would take longer than the work.
    for record in text.with(|text| Vec::from_iter(fence.inspect_log(text.as_bytes()))) {
        found.add(&record.map_err(raised)?, &mut index)?;
    }
    found.into_transcript()
}

pub fn inspect_log(fence: &xpia::Fence, lines: &Object) -> PyResult<Log> {
    // A file's name would pass for a log with nothing wrong in it.
    if lines.is_instance_of::<PyString>() || lines.is_instance_of::<PyBytes>() {
        return Err(PyTypeError::new_err(
            "expected an open file, or its lines; for a whole text, use inspect",
        ));
    }
    let lines = Lines { lines: lines.try_iter()?.unbind(), line: Cursor::default() };
    Ok(Log { records: fence.inspect_log(lines), index: 0 })
}

/// Python's own exception, or else a `ValueError`.
fn raised(error: io::Error) -> PyErr {
    error.downcast().unwrap_or_else(|error| PyValueError::new_err(error.to_string()))
}

/// A Transcript for each record of a log that has an envelope or a problem.
#[pyclass(module = "xpia")]
pub struct Log {
    records: xpia::Log<Lines>,
    /// How many characters the records so far have.
    index: usize,
}

#[pymethods]
impl Log {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let mut found = Findings::new(py);
        while found.envelopes.is_empty() && found.problems.is_empty() {
            py.check_signals()?;
            let Some(record) = self.records.next() else { return Ok(None) };
            found.add(&record.map_err(raised)?, &mut self.index)?;
        }
        found.into_transcript().map(Some)
    }
}

/// An iterator of `str` or `bytes` as a reader.
struct Lines {
    lines: Py<PyIterator>,
    line: Cursor<Vec<u8>>,
}

impl Lines {
    fn next_line(&self, py: Python) -> PyResult<Option<Vec<u8>>> {
        let bytes = |line: Object| match line.cast::<PyBytes>() {
            Ok(bytes) => Ok(bytes.as_bytes().to_vec()),
            Err(_) => Ok(line.extract::<Text>()?.as_bytes().to_vec()),
        };
        self.lines.bind(py).clone().next().map(|line| bytes(line?)).transpose()
    }
}

impl BufRead for Lines {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.line.fill_buf()?.is_empty()
            && let Some(line) = Python::attach(|py| self.next_line(py)).map_err(io::Error::other)?
        {
            self.line = Cursor::new(line);
        }
        self.line.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.line.consume(len);
    }
}

impl Read for Lines {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.line.read(out)
    }
}

struct Findings<'py> {
    py: Python<'py>,
    envelopes: Vec<Object<'py>>,
    problems: Vec<Object<'py>>,
}

impl<'py> Findings<'py> {
    fn new(py: Python<'py>) -> Self {
        Self { py, envelopes: Vec::new(), problems: Vec::new() }
    }

    /// Adds those of a record that starts at character `index` of the log, and moves that to its end.
    fn add(&mut self, record: &Record, index: &mut usize) -> PyResult<()> {
        let (py, text, offset) = (self.py, record.text(), record.position().offset);
        let places = || {
            let (mut indices, first) = (Indices::new(text), *index);
            move |span: &std::ops::Range<usize>| {
                let (start, end) = indices.of(span.start - offset..span.end - offset);
                (first + start, first + end)
            }
        };
        let (mut envelope_place, mut problem_place) = (places(), places());
        for passage in record.passages() {
            let found = detach_if_large(py, passage.text().len(), || passage.inspection().transcript());
            if found.envelopes.is_empty() && found.problems.is_empty() {
                continue;
            }
            let path = passage.path();
            for envelope in &found.envelopes {
                self.envelopes.push(envelope_record(
                    py,
                    envelope,
                    envelope_place(&envelope.span),
                    path.as_deref(),
                )?);
            }
            for problem in &found.problems {
                let (Position { line, column, .. }, (start, end)) =
                    (problem.position, problem_place(&problem.span));
                let kind = problem.kind.code();
                self.problems.push(record!(
                    py,
                    Problem(kind, problem.text, start, end, line, column, &path, &problem.decoded)
                )?);
            }
        }
        *index += text.chars().count();
        Ok(())
    }

    fn into_transcript(self) -> PyResult<Object<'py>> {
        record!(
            self.py,
            Transcript(PyTuple::new(self.py, self.envelopes)?, PyTuple::new(self.py, self.problems)?)
        )
    }
}

fn envelope_record<'py>(
    py: Python<'py>,
    envelope: &FoundEnvelope,
    (start, end): (usize, usize),
    path: Option<&str>,
) -> PyResult<Object<'py>> {
    let FoundEnvelope { name, position, content, .. } = envelope;
    let form = envelope.form.code();
    let escapes = tuple_of(py, &envelope.escapes, |escape| {
        let Position { line, column, .. } = escape.position;
        record!(
            py,
            FoundEscape(escape.reason.map(Reason::code), &content.body[escape.span.clone()], line, column)
        )
    })?;
    let hidden = PyTuple::new(
        py,
        Vec::from_iter(envelope.hidden().map(|payload| (payload.kind.code(), payload.decoded))),
    )?;
    let content = content_record(py, content)?;
    record!(
        py,
        FoundEnvelope(name, form, content, escapes, start, end, position.line, position.column, path, hidden)
    )
}
