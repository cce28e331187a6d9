//! The result and exception classes, which are written in Python so that they behave as Python's own.

use std::fmt::Display;
use std::sync::OnceLock;

use pyo3::prelude::*;

pub type Object<'py> = Bound<'py, PyAny>;

/// What `make` gives, made once. Unlike PyO3's cell, it holds no lock while Python runs, which a fork could copy.
#[inline]
pub fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> PyResult<T>) -> PyResult<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

/// An attribute of a module.
macro_rules! imported {
    ($py:expr, $module:expr, $name:expr) => {{
        static CELL: std::sync::OnceLock<Py<PyAny>> = std::sync::OnceLock::new();
        let import = || Ok($py.import($module)?.getattr($name)?.unbind());
        $crate::records::cached(&CELL, import).map(|found| found.bind($py))
    }};
}
pub(crate) use imported;

/// An instance of the dataclass `$class` of `xpia._records`, from its fields in order.
macro_rules! record {
    ($py:expr, $class:ident($($field:expr),+ $(,)?)) => {
        $crate::raw::call($crate::records::imported!($py, "xpia._records", stringify!($class))?, ($($field,)+))
    };
}
pub(crate) use record;

/// The exception `$class` of `xpia._errors`, with the message of `$error` and these attributes.
macro_rules! error {
    ($py:expr, $class:ident($error:expr $(, $name:ident = $value:expr)* $(,)?)) => {
        $crate::records::exception($py, stringify!($class), &$error, |_exception| {
            $(_exception.setattr(stringify!($name), $value)?;)*
            Ok(())
        })
    };
}
pub(crate) use error;

pub fn exception(
    py: Python<'_>,
    class: &str,
    message: &dyn Display,
    describe: impl FnOnce(&Object) -> PyResult<()>,
) -> PyErr {
    let build = || {
        let exception =
            crate::raw::call(&py.import("xpia._errors")?.getattr(class)?, (message.to_string(),))?;
        describe(&exception).map(|()| PyErr::from_value(exception))
    };
    build().unwrap_or_else(|error| error)
}

/// A tuple of one record for each of `items`.
pub fn tuple_of<'py, T>(
    py: Python<'py>,
    items: impl IntoIterator<Item = T>,
    record: impl FnMut(T) -> PyResult<Object<'py>>,
) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
    pyo3::types::PyTuple::new(py, items.into_iter().map(record).collect::<PyResult<Vec<_>>>()?)
}
