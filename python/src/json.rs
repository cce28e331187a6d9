//! Python values as JSON. Python's own `json` writes them, so numbers, keys and spacing are its.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use serde_json::{Number, Value};
use xpia::guard::{MAX_DEPTH, parse_strict_json};

use crate::records::{Object, error, imported};
use crate::text::{Str, Text};

/// Calls the function `$name` of `xpia._json`, which returns a string.
macro_rules! python_function {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub fn $name<'py>(value: &Object<'py>) -> PyResult<Str<'py>> {
            Ok(crate::raw::call(imported!(value.py(), "xpia._json", stringify!($name))?, (value,))?.cast_into()?)
        }
    };
}

python_function! {
    /// As `json.dumps`.
    dumps
}
python_function! {
    /// Also for models, dataclasses, dates and whatever else tools take.
    dumps_anything
}
python_function! {
    /// Also for the iterators that tools return.
    dumps_result
}
python_function! {
    /// For a schema, or a class that has one.
    dumps_schema
}

/// Makes what Python dumped fit for `fence`.
pub fn protect(fence: &xpia::Fence, json: &Text) -> PyResult<String> {
    json.with(|json| xpia::internals::protect_json(fence, json.to_owned()))
        .map_err(|error| error!(json.py(), JsonError(error)))
}

/// A JSON Schema, given as JSON text or as a value.
pub fn schema(schema: &Object) -> PyResult<Value> {
    if let Some(value) = plain(schema, &mut 0).filter(Value::is_object) {
        return Ok(value);
    }
    let text = schema.cast::<PyString>().cloned().or_else(|_| dumps_schema(schema))?;
    parse_strict_json(&Text::of(&text)?)
        .map_err(|error| error!(schema.py(), SchemaError(format_args!("invalid JSON Schema: {error}"))))
}

pub fn to_python<'py>(py: Python<'py>, mut value: Value) -> PyResult<Object<'py>> {
    value.sort_all_objects();
    crate::raw::call(imported!(py, "json", "loads")?, (value.to_string(),))
}

/// A value that is made only of JSON's own types, without the detour through text. Adds its strings' lengths to `len`.
pub fn plain(value: &Object, len: &mut usize) -> Option<Value> {
    plain_at(value, len, 0)
}

fn plain_at(value: &Object, len: &mut usize, depth: usize) -> Option<Value> {
    let text = |value: &Object, len: &mut usize| {
        let text = value.cast_exact::<PyString>().ok()?.to_str().ok()?;
        *len += text.len();
        Some(text.to_owned())
    };
    if value.is_exact_instance_of::<PyString>() {
        text(value, len).map(Value::String)
    } else if let Some(fields) = value.cast_exact::<PyDict>().ok().filter(|_| depth < MAX_DEPTH) {
        let field = |(key, field)| Some((text(&key, len)?, plain_at(&field, len, depth + 1)?));
        fields.iter().map(field).collect::<Option<_>>().map(Value::Object)
    } else if let Some(items) = value.cast_exact::<PyList>().ok().filter(|_| depth < MAX_DEPTH) {
        items.iter().map(|item| plain_at(&item, len, depth + 1)).collect()
    } else if value.is_exact_instance_of::<PyInt>() {
        value.extract::<i64>().ok().map(Value::from)
    } else if let Ok(float) = value.cast_exact::<PyFloat>() {
        Number::from_f64(float.value()).map(Value::Number)
    } else if let Ok(truth) = value.cast_exact::<PyBool>() {
        Some(truth.is_true().into())
    } else {
        value.is_none().then_some(Value::Null)
    }
}
