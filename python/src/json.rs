//! Python values as JSON. Python's own `json` writes them, so numbers, keys and spacing are its.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyString;
use serde_json::Value;
use xpia::guard::parse_strict_json;

use crate::records::{Object, error};
use crate::text::{Str, Text};

/// Calls the function `$name` of `xpia._json`, which returns a string.
macro_rules! python_function {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub fn $name<'py>(value: &Object<'py>) -> PyResult<Str<'py>> {
            static FUNCTION: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
            Ok(FUNCTION.import(value.py(), "xpia._json", stringify!($name))?.call1((value,))?.cast_into()?)
        }
    };
}

python_function! {
    /// As `json.dumps`.
    dumps
}
python_function! {
    /// Also for models, dataclasses, dates and whatever else tools take and return.
    dumps_anything
}
python_function! {
    /// For a schema, or a class that has one.
    dumps_schema
}

/// Makes what Python dumped fit for `fence`.
pub fn protect(fence: &xpia::Fence, json: &Text) -> PyResult<String> {
    json.with(|json| fence.protect_json(json.to_owned())).map_err(|error| error!(json.py(), JsonError(error)))
}

/// A JSON Schema, given as JSON text or as a value.
pub fn schema(schema: &Object) -> PyResult<Value> {
    let text = schema.cast::<PyString>().cloned().or_else(|_| dumps_schema(schema))?;
    parse_strict_json(&Text::of(&text)?)
        .map_err(|error| error!(schema.py(), SchemaError(format_args!("invalid JSON Schema: {error}"))))
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS.import(py, "json", "loads")?.call1((value.to_string(),))
}
