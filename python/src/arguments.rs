//! A call's arguments, on their way to the gate and back.

use std::borrow::Cow;
use std::ffi::CString;

use pyo3::exceptions::{PyException, PyRuntimeWarning};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::Value;
use xpia::guard::{Denial, DenialReason, parse_strict_json};
use xpia::{Fence, Visible};

use crate::records::{Object, imported};
use crate::text::Text;
use crate::{json, raw};

pub struct Arguments {
    /// Those that are not strict JSON (NaN, a cycle, a repeated key) are a value that is no object. The gate denies
    /// that wherever it has to read them.
    pub value: Value,
    /// About their length as JSON.
    pub len: usize,
    /// Why they cannot be written as JSON.
    fault: Option<String>,
}

impl Arguments {
    pub fn read(arguments: Option<&Object>) -> PyResult<Self> {
        let (Some(arguments), mut len) = (arguments, 0) else {
            return Ok(Self { value: Value::Null, len: 0, fault: None });
        };
        let given_text = arguments.cast::<PyString>().cloned();
        if let Some(value) = given_text.is_err().then(|| json::plain(arguments, &mut len)).flatten() {
            return Ok(Self { value, len, fault: None });
        }
        match given_text.or_else(|_| json::dumps_anything(arguments)) {
            Ok(json) => {
                let json = Text::of(&json)?;
                // Models write nothing at all for a tool that takes nothing.
                let unread = || if json.trim().is_empty() { Value::Null } else { Value::from(&*json) };
                Ok(Self {
                    value: json.with(parse_strict_json).unwrap_or_else(|_| unread()),
                    len: json.len(),
                    fault: None,
                })
            }
            Err(error) if error.is_instance_of::<PyException>(arguments.py()) => {
                Ok(Self { value: Value::Bool(false), len: 0, fault: Some(error.to_string()) })
            }
            Err(interruption) => Err(interruption),
        }
    }

    /// Warns the programmer of a denial that the model cannot mend.
    pub fn explain(&self, py: Python<'_>, denial: &Denial) -> PyResult<()> {
        let (Some(fault), DenialReason::Arguments(_)) = (&self.fault, &denial.reason) else { return Ok(()) };
        let message = format!(
            "the call is denied because its arguments cannot be written as JSON ({}). \
             If one is a framework's context, name it in guard_tool(ignore=...)",
            Visible(fault)
        );
        PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(message)?, 1)
    }

    /// `original`, which these were read from, with its escapes restored. It is the same object if it has none.
    pub fn restored<'py>(&self, original: &Object<'py>, fence: &Fence) -> PyResult<Object<'py>> {
        let (mut pending, mut pairs) = (vec![&self.value], Vec::new());
        let mut note = |text: &str| {
            if let Cow::Owned(restored) = fence.restore(text) {
                pairs.push((text.to_owned(), restored));
            }
        };
        // One NaN is enough to make them no strict JSON.
        if self.value.is_string() && !original.is_instance_of::<PyString>() {
            for text in
                raw::call(imported!(original.py(), "xpia._json", "strings_in")?, (original,))?.try_iter()?
            {
                note(&text?.extract::<Text>()?);
            }
        }
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) if self.value.is_object() => note(text),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    pending.extend(fields.iter().inspect(|(key, _)| note(key)).map(|(_, field)| field))
                }
                _ => {}
            }
        }
        if pairs.is_empty() {
            return Ok(original.clone());
        }
        raw::call(imported!(original.py(), "xpia._json", "with_strings_replaced")?, (original, pairs))
    }
}
