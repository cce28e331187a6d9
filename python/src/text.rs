//! Strings on their way between Python and Rust.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use pyo3::exceptions::PyUnicodeEncodeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::raw;
pub use crate::raw::Str;
use crate::threads::detach_if_large;

/// A `str` as UTF-8. Each surrogate becomes one U+FFFD, so indices stay the same.
pub struct Text<'a, 'py> {
    object: Borrowed<'a, 'py, PyString>,
    utf8: Cow<'a, str>,
}

impl<'a, 'py> Text<'a, 'py> {
    #[inline]
    pub fn of(object: &'a Str<'py>) -> PyResult<Self> {
        Self::extract(object.as_any().as_borrowed())
    }

    /// Runs `work` on the text, without the GIL if it is large.
    #[inline]
    pub fn with<'t, T: Send>(&'t self, work: impl FnOnce(&'t str) -> T + Send) -> T {
        let text = &*self.utf8;
        detach_if_large(self.py(), text.len(), || work(text))
    }

    /// What `rewrite` makes of the text. If that is all of it as it was, no new string is made.
    pub fn map(&self, rewrite: impl FnOnce(&str) -> Cow<'_, str> + Send) -> Str<'py> {
        self.reuse(&self.with(rewrite))
    }

    /// `result` as a `str`, which is the caller's own object if the two are equal.
    pub fn reuse(&self, result: &str) -> Str<'py> {
        let is_same =
            matches!(self.utf8, Cow::Borrowed(text) if std::ptr::eq(text, result) || text == result);
        if is_same && self.object.is_exact_instance_of::<PyString>() {
            self.object.to_owned()
        } else {
            PyString::new(self.py(), result)
        }
    }

    pub fn py(&self) -> Python<'py> {
        self.object.py()
    }
}

impl<'a> From<Text<'a, '_>> for Cow<'a, str> {
    fn from(text: Text<'a, '_>) -> Self {
        text.utf8
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for Text<'a, 'py> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let string = object.cast::<PyString>()?;
        let utf8 = match object.extract::<&str>() {
            Ok(text) => text.into(),
            Err(error) => without_surrogates(&string, error)?.into(),
        };
        Ok(Self { object: string, utf8 })
    }
}

#[cold]
fn without_surrogates(text: &Str, error: PyErr) -> PyResult<String> {
    if !error.is_instance_of::<PyUnicodeEncodeError>(text.py()) {
        return Err(error);
    }
    let character = |value| char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
    raw::with_code_points(text, |values| values.iter().copied().map(character).collect())
}

impl Deref for Text<'_, '_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.utf8
    }
}

/// Any iterable of `str`. A single `str` is one item: letter by letter, `"read_*"` would allow `*`.
#[derive(Default)]
pub struct Strings(pub Vec<String>);

impl FromPyObject<'_, '_> for Strings {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let owned = |item: &Bound<PyAny>| Ok(item.extract::<Text>()?.to_string());
        if object.is_instance_of::<PyString>() {
            return Ok(Self(vec![owned(&object)?]));
        }
        object.try_iter()?.map(|item| owned(&item?)).collect::<PyResult<_>>().map(Self)
    }
}

/// Turns byte ranges, in order of their starts, into Python's indices in one pass.
pub struct Indices<'a> {
    text: &'a str,
    offset: usize,
    index: usize,
}

impl<'a> Indices<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, index: 0 }
    }

    pub fn of(&mut self, bytes: Range<usize>) -> (usize, usize) {
        self.index += self.text[self.offset..bytes.start].chars().count();
        self.offset = bytes.start;
        (self.index, self.index + self.text[bytes].chars().count())
    }
}
