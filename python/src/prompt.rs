//! `Prompt`.

use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyString};
use xpia::guard;

use crate::fence::fence_error;
use crate::provenance::provenance;
use crate::text::Text;
use crate::threads::detach_if_large;

/// Builds a prompt from trusted instructions and named, untrusted fields that cannot forge each other.
#[pyclass(module = "xpia")]
pub struct Prompt {
    inner: guard::Prompt<'static>,
    /// The bytes of all fields.
    len: usize,
}

#[pymethods]
impl Prompt {
    #[new]
    fn new(instructions: Text) -> Self {
        Self { inner: guard::Prompt::new(instructions.to_string()), len: 0 }
    }

    /// Add untrusted text under a tag name, and return this prompt.
    #[pyo3(signature = (name, text, *, source=None, sender=None, received_at=None))]
    fn field<'py>(
        mut slf: PyRefMut<'py, Self>,
        name: Text,
        text: Text,
        source: Option<Text>,
        sender: Option<Text>,
        received_at: Option<&Bound<PyDateTime>>,
    ) -> PyResult<PyRefMut<'py, Self>> {
        let [source, sender] = [source.as_deref(), sender.as_deref()].map(|value| value.map(String::from));
        let from = provenance(source, sender, received_at)?;
        let so_far = std::mem::replace(&mut slf.inner, guard::Prompt::new(""));
        slf.inner = so_far.field_from(name.to_string(), text.to_string(), &from);
        slf.len += text.len();
        Ok(slf)
    }

    /// Cut each field of this name to max_bytes with its tags, and return this prompt.
    fn limit<'py>(mut slf: PyRefMut<'py, Self>, name: Text, max_bytes: usize) -> PyRefMut<'py, Self> {
        let so_far = std::mem::replace(&mut slf.inner, guard::Prompt::new(""));
        slf.inner = so_far.limit(name.to_string(), max_bytes);
        slf
    }

    /// The instructions, a sentence that says the fields are data, and the fields.
    ///
    /// Raises FenceError if a field's name cannot be a tag name, or its limit leaves no room for its tags.
    fn build<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        let prompt = detach_if_large(py, self.len, || self.inner.build());
        Ok(PyString::new(py, &prompt.map_err(|error| fence_error(py, &error))?))
    }
}
