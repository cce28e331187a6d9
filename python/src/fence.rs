//! `Fence`.

use std::borrow::Cow;
use std::sync::OnceLock;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyDict, PyString};
use xpia::internals::CodePointEncoder;
use xpia::{FenceError, LimitError, Provenance};

use crate::provenance::{content_record, provenance};
use crate::records::{Object, error};
use crate::text::{Indices, Str, Strings, Text};
use crate::threads::detach_if_large;
use crate::{json, raw, transcript};

/// Below this many characters, copying a body once more costs less than a join.
const SHORT: usize = 1024;

/// A tag name and its reserved words. Build it once and reuse it. It ignores the rollback switch.
///
/// reserve_names are the names of other fences in the same prompt, and reserve_tokens are exact strings
/// to escape. tokenizer_json is the text of a Hugging Face tokenizer.json, whose special tokens and
/// delimiters are added. A warning names those that cannot be reserved.
#[pyclass(module = "xpia", frozen)]
pub struct Fence {
    pub inner: xpia::Fence,
    code_points: CodePointEncoder,
    close_tag: OnceLock<Py<PyString>>,
    recipe: Recipe,
}

/// The constructor's keyword arguments, for pickling.
#[derive(Default, IntoPyObjectRef)]
struct Recipe {
    reserve_names: Vec<String>,
    reserve_tokens: Vec<String>,
    tokenizer_json: Option<Py<PyString>>,
}

#[pymethods]
impl Fence {
    #[new]
    #[pyo3(
        signature = (name=None, *, reserve_names=Strings::default(), reserve_tokens=Strings::default(), tokenizer_json=None),
        text_signature = "(name=None, *, reserve_names=(), reserve_tokens=(), tokenizer_json=None)"
    )]
    fn new(
        py: Python<'_>,
        name: Option<Text>,
        reserve_names: Strings,
        reserve_tokens: Strings,
        tokenizer_json: Option<&Str>,
    ) -> PyResult<Self> {
        let (Strings(reserve_names), Strings(reserve_tokens)) = (reserve_names, reserve_tokens);
        let tokenizer = tokenizer_json.map(Text::of).transpose()?;
        // Each step compiles the fence again, so those with nothing to add are left out.
        let build = || {
            let mut fence =
                name.map_or_else(|| Ok(xpia::Fence::default()), |name| xpia::Fence::new(&name))?;
            if !reserve_names.is_empty() {
                fence = fence.reserve_names(&reserve_names)?;
            }
            if !reserve_tokens.is_empty() {
                fence = fence.reserve_tokens(&reserve_tokens)?;
            }
            match tokenizer {
                Some(tokenizer) => tokenizer.with(|json| fence.reserve_tokenizer(json)),
                None => Ok(fence),
            }
        };
        let fence = build().map_err(|error| fence_error(py, &error))?;
        warn_of_skipped_tokens(py, &fence)?;
        let tokenizer_json = tokenizer_json.map(|json| json.clone().unbind());
        Ok(Self::around(fence, Recipe { reserve_names, reserve_tokens, tokenizer_json }))
    }

    /// One fence for each name, each reserving the others, for envelopes that share a prompt.
    #[staticmethod]
    fn group(py: Python<'_>, names: Strings) -> PyResult<Vec<Self>> {
        let fences = xpia::Fence::group(&names.0).map_err(|error| fence_error(py, &error))?;
        let recipe = || Recipe { reserve_names: names.0.clone(), ..Recipe::default() };
        Ok(fences.into_iter().map(|fence| Self::around(fence, recipe())).collect())
    }

    /// The tag name.
    #[getter]
    fn name(&self) -> &str {
        self.inner.name()
    }

    /// Put body in an envelope. With max_bytes, the body is cut until the whole result fits, as UTF-8.
    #[pyo3(signature = (body, *, source=None, sender=None, received_at=None, max_bytes=None))]
    #[inline]
    pub fn wrap<'py>(
        &self,
        body: &Str<'py>,
        source: Option<Text<'_, 'py>>,
        sender: Option<Text<'_, 'py>>,
        received_at: Option<&Bound<'py, PyDateTime>>,
        max_bytes: Option<isize>,
    ) -> PyResult<Str<'py>> {
        let from = provenance(source, sender, received_at)?;
        let Some(max_bytes) = max_bytes else { return self.wrap_whole(body, &from) };
        within(&Text::of(body)?, max_bytes, |body, max_bytes| self.inner.wrap_within(body, &from, max_bytes))
    }

    /// Open one envelope of this fence. Raises ParseError for anything else.
    pub fn unwrap<'py>(&self, wrapped: Text<'_, 'py>) -> PyResult<Object<'py>> {
        let py = wrapped.py();
        let content = wrapped.with(|text| self.inner.unwrap(text)).map_err(|error| {
            let (offset, _) = Indices::new(&wrapped).of(error.offset()..error.offset());
            let (line, column, expected) = (error.line(), error.column(), error.expected());
            let message = format_args!("not a valid {} envelope: {error}", self.name());
            error!(
                py,
                ParseError(message, line = line, column = column, offset = offset, expected = expected)
            )
        })?;
        content_record(py, &content)
    }

    /// Put body in the one-way bracket form. max_bytes is as for wrap.
    #[pyo3(signature = (body, *, source=None, sender=None, max_bytes=None))]
    pub fn wrap_for_channel<'py>(
        &self,
        body: Text<'_, 'py>,
        source: Option<Text<'_, 'py>>,
        sender: Option<Text<'_, 'py>>,
        max_bytes: Option<isize>,
    ) -> PyResult<Str<'py>> {
        let from = provenance(source, sender, None)?;
        match max_bytes {
            None => Ok(body.map(|body| self.inner.wrap_for_channel(body, &from).into())),
            Some(max_bytes) => within(&body, max_bytes, |body, max_bytes| {
                self.inner.wrap_for_channel_within(body, &from, max_bytes)
            }),
        }
    }

    /// Make a plain field, such as a subject, safe for the channels of wrap_for_channel.
    pub fn channel_safe_text<'py>(&self, text: Text<'_, 'py>) -> Str<'py> {
        text.map(|text| self.inner.channel_safe_text(text).into())
    }

    /// Like json.dumps(value, ensure_ascii=False), but this fence wraps the result unchanged.
    pub fn dumps_for_envelope<'py>(&self, value: &Object<'py>) -> PyResult<Str<'py>> {
        let dumped = json::dumps(value)?;
        let text = Text::of(&dumped)?;
        Ok(text.reuse(&json::protect(&self.inner, &text)?))
    }

    /// Rewrite JSON text so that it means the same, and this fence wraps it unchanged.
    pub fn json_for_envelope<'py>(&self, text: Text<'_, 'py>) -> PyResult<Str<'py>> {
        let json = text.with(|text| self.inner.json_for_envelope(text));
        Ok(text.reuse(&json.map_err(|error| error!(text.py(), JsonError(error)))?))
    }

    /// Return body as it stands between the tags.
    pub fn escape<'py>(&self, body: Text<'_, 'py>) -> Str<'py> {
        body.map(|body| self.inner.escape(body))
    }

    /// List the envelopes of all of this fence's names in a prompt or log, and what is wrong around them.
    pub fn inspect<'py>(&self, text: Text<'_, 'py>) -> PyResult<Object<'py>> {
        transcript::inspect(&self.inner, &text)
    }

    /// Inspect an open log file as it is read. Gives a Transcript for each record that has findings.
    pub fn inspect_log(&self, lines: &Object) -> PyResult<transcript::Log> {
        transcript::inspect_log(&self.inner, lines)
    }

    /// Replace each whole envelope in text by its body.
    pub fn strip<'py>(&self, text: Text<'_, 'py>) -> Str<'py> {
        text.map(|text| self.inner.strip(text))
    }

    /// A paragraph for the system prompt that tells a model what this fence's envelopes are.
    pub fn system_prompt(&self) -> String {
        self.inner.system_prompt()
    }

    fn __repr__(&self) -> String {
        format!("<xpia.Fence {}>", self.name())
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<((&str,), Bound<'py, PyDict>)> {
        Ok(((self.name(),), (&self.recipe).into_pyobject(py)?))
    }
}

impl Fence {
    pub fn standard() -> Self {
        Self::around(xpia::Fence::default(), Recipe::default())
    }

    fn around(inner: xpia::Fence, recipe: Recipe) -> Self {
        Self { code_points: CodePointEncoder::new(&inner), inner, close_tag: OnceLock::new(), recipe }
    }

    /// Converting a body to UTF-8 and back costs far more than wrapping it. So the result is put together
    /// from the caller's own string wherever nothing is escaped.
    #[inline]
    fn wrap_whole<'py>(&self, body: &Str<'py>, from: &Provenance) -> PyResult<Str<'py>> {
        let py = body.py();
        if !raw::is_ascii(body)? {
            let find_edits =
                |body: &[u32]| (body.len(), detach_if_large(py, body.len(), || self.code_points.edits(body)));
            if let (len, Some(edits)) = raw::with_code_points(body, find_edits)? {
                let [open, close] = self.tags(py, from);
                if edits.is_empty() {
                    return enclose(open, body, close, len);
                }
                let (mut parts, mut done) = (vec![open], 0);
                for (range, replacement) in edits {
                    parts.extend([raw::substring(body, done..range.start)?, PyString::new(py, &replacement)]);
                    done = range.end;
                }
                parts.extend([raw::substring(body, done..len)?, close]);
                return raw::join(py, &parts);
            }
        }
        let text = Text::of(body)?;
        if text.len() < SHORT {
            return Ok(PyString::new(py, &self.inner.wrap(&text, from)));
        }
        let [open, close] = self.tags(py, from);
        let escaped: Cow<str> = text.with(|text| self.inner.escape(text));
        enclose(open, &text.reuse(&escaped), close, text.len())
    }

    #[inline]
    fn tags<'py>(&self, py: Python<'py>, from: &Provenance) -> [Str<'py>; 2] {
        let (open, close) = xpia::internals::tags(&self.inner, from);
        let close = self.close_tag.get_or_init(|| PyString::new(py, close).unbind());
        [PyString::new(py, &open), close.bind(py).clone()]
    }
}

#[inline]
fn enclose<'py>(open: Str<'py>, body: &Str<'py>, close: Str<'py>, len: usize) -> PyResult<Str<'py>> {
    if len < SHORT {
        raw::concat(&raw::concat(&open, body)?, &close)
    } else {
        raw::join(body.py(), &[open, body.clone(), close])
    }
}

fn within<'py>(
    body: &Text<'_, 'py>,
    max_bytes: isize,
    wrap: impl FnOnce(&str, usize) -> Result<String, LimitError> + Send,
) -> PyResult<Str<'py>> {
    let py = body.py();
    let max_bytes =
        max_bytes.try_into().map_err(|_| PyValueError::new_err("max_bytes must not be negative"))?;
    match body.with(|body| wrap(body, max_bytes)) {
        Ok(wrapped) => Ok(PyString::new(py, &wrapped)),
        Err(error) => Err(error!(py, LimitError(error, max_bytes = error.max_bytes, needed = error.needed))),
    }
}

pub fn fence_error(py: Python<'_>, error: &FenceError) -> PyErr {
    error!(py, FenceError(error))
}

pub fn warn_of_skipped_tokens(py: Python<'_>, fence: &xpia::Fence) -> PyResult<()> {
    let warn = |warning| raw::call(&py.import("warnings")?.getattr("warn")?, (warning,)).map(drop);
    fence.skipped_tokens_warning().map_or(Ok(()), warn)
}
