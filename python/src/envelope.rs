//! The module's functions, which use the `external_content` fence.

use std::sync::LazyLock;

use pyo3::prelude::*;
use pyo3::types::PyDateTime;

use crate::fence::Fence;
use crate::records::Object;
use crate::text::{Str, Text};

static STANDARD: LazyLock<Fence> = LazyLock::new(Fence::standard);

/// Whether wrap_external and wrap_for_channel wrap, by the environment as it is now.
#[pyfunction]
#[inline]
pub fn wrapping_enabled() -> bool {
    let value = std::env::var_os(xpia::SWITCH_VARIABLE);
    xpia::internals::switch_is_on(value.as_ref().and_then(|value| value.to_str()))
}

/// Put body in an envelope that it cannot end, and that says where it came from.
///
/// received_at must be an aware datetime. With the rollback switch off, body is returned as it is.
#[pyfunction]
#[pyo3(signature = (body, *, source, sender=None, received_at=None))]
pub fn wrap_external<'py>(
    body: &Str<'py>,
    source: Text<'_, 'py>,
    sender: Option<Text<'_, 'py>>,
    received_at: Option<&Bound<'py, PyDateTime>>,
) -> PyResult<Str<'py>> {
    if !wrapping_enabled() {
        return Ok(body.clone());
    }
    STANDARD.wrap(body, Some(source), sender, received_at, None)
}

/// Open one envelope. Raises ParseError, a ValueError with a line and a column, for anything else.
#[pyfunction]
pub fn unwrap_external<'py>(wrapped: Text<'_, 'py>) -> PyResult<Object<'py>> {
    STANDARD.unwrap(wrapped)
}

/// Put body in the one-way bracket form, for channels that cannot carry angle brackets.
///
/// With the rollback switch off, body is returned as it is.
#[pyfunction]
#[pyo3(signature = (body, *, source, sender=None))]
pub fn wrap_for_channel<'py>(
    body: &Str<'py>,
    source: Text<'_, 'py>,
    sender: Option<Text<'_, 'py>>,
) -> PyResult<Str<'py>> {
    if !wrapping_enabled() {
        return Ok(body.clone());
    }
    STANDARD.wrap_for_channel(Text::of(body)?, Some(source), sender, None)
}

/// Make a plain field, such as a subject, safe for the channels of wrap_for_channel.
#[pyfunction]
pub fn channel_safe_text<'py>(text: Text<'_, 'py>) -> Str<'py> {
    STANDARD.channel_safe_text(text)
}

/// Like json.dumps(value, ensure_ascii=False), but wrapping leaves the result unchanged.
#[pyfunction]
pub fn dumps_for_envelope<'py>(value: &Object<'py>) -> PyResult<Str<'py>> {
    STANDARD.dumps_for_envelope(value)
}

/// Rewrite JSON text so that it means the same, and wrapping leaves it unchanged.
#[pyfunction]
pub fn json_for_envelope<'py>(text: Text<'_, 'py>) -> PyResult<Str<'py>> {
    STANDARD.json_for_envelope(text)
}

/// Return body as it stands between the tags.
#[pyfunction]
pub fn escape<'py>(body: Text<'_, 'py>) -> Str<'py> {
    STANDARD.escape(body)
}

/// Reverse escape, for any fence.
#[pyfunction]
pub fn unescape<'py>(text: Text<'_, 'py>) -> Str<'py> {
    text.map(xpia::unescape)
}

/// List the envelopes in a prompt or log, and what is wrong around them.
#[pyfunction]
pub fn inspect<'py>(text: Text<'_, 'py>) -> PyResult<Object<'py>> {
    STANDARD.inspect(text)
}

/// Inspect an open log file as it is read. Gives a Transcript for each record that has findings.
#[pyfunction]
pub fn inspect_log(lines: &Object) -> PyResult<crate::transcript::Log> {
    STANDARD.inspect_log(lines)
}

/// Replace each whole envelope in text by its body.
#[pyfunction]
pub fn strip<'py>(text: Text<'_, 'py>) -> Str<'py> {
    STANDARD.strip(text)
}

/// A paragraph for the system prompt that tells a model what envelopes are.
#[pyfunction]
pub fn system_prompt() -> String {
    STANDARD.system_prompt()
}
