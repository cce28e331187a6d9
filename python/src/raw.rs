//! What PyO3 does not wrap of the stable ABI: string functions that no subclass can override, and a safer call.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::OnceLock;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyCFunction, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, ffi};

pub type Str<'py> = Bound<'py, PyString>;

/// Up to this many code points are copied to the stack.
const ON_STACK: usize = 2048;

/// `str.isascii(text)`, which reads a flag. It says that CPython already holds the text as UTF-8.
#[inline]
pub fn is_ascii(text: &Str) -> PyResult<bool> {
    // Before 3.12 the stable ABI builds a tuple for each call, which takes as long as a short wrap.
    static DIRECT: OnceLock<Option<ffi::PyCFunction>> = OnceLock::new();
    let py = text.py();
    let direct = DIRECT.get_or_init(|| {
        let method = PyString::new(py, "").getattr("isascii").ok()?.cast_into::<PyCFunction>().ok()?;
        // SAFETY: `method` is a live built-in method.
        unsafe {
            let takes_nothing = ffi::PyCFunction_GetFlags(method.as_ptr()) == ffi::METH_NOARGS;
            ffi::PyCFunction_GetFunction(method.as_ptr()).filter(|_| takes_nothing)
        }
    });
    let answer = match direct {
        // SAFETY: a `METH_NOARGS` method of `str` takes any string and null, and returns a new reference.
        Some(method) => unsafe { Bound::from_owned_ptr_or_err(py, method(text.as_ptr(), null_mut()))? },
        None => py.get_type::<PyString>().call_method1("isascii", (text,))?,
    };
    Ok(answer.is(PyBool::new(py, true)))
}

/// Runs `read` on a copy of the code points of `text`.
#[inline]
pub fn with_code_points<T>(text: &Str, read: impl FnOnce(&[u32]) -> T) -> PyResult<T> {
    let len = text.code_point_len()?;
    let (mut stack, mut heap) = ([MaybeUninit::<u32>::uninit(); ON_STACK], Vec::new());
    let buffer = if len <= ON_STACK {
        stack.as_mut_ptr()
    } else {
        heap.try_reserve_exact(len).map_err(|error| PyMemoryError::new_err(error.to_string()))?;
        heap.spare_capacity_mut().as_mut_ptr()
    };
    // SAFETY: the buffer has room for `len` values, and a call that succeeds has written them all.
    let values = unsafe {
        if ffi::PyUnicode_AsUCS4(text.as_ptr(), buffer.cast(), len.cast_signed(), 0).is_null() {
            return Err(PyErr::fetch(text.py()));
        }
        std::slice::from_raw_parts(buffer.cast(), len)
    };
    Ok(read(values))
}

/// `function(*arguments)`, for a function that is written in Python.
///
/// At exit, CPython before 3.14 ends a daemon thread by unwinding its stack from wherever it next wants the GIL. That
/// aborts the process if it meets a Rust frame. So the thread stays here instead, as it does from 3.14 on.
pub fn call<'py>(
    function: &Bound<'py, PyAny>,
    arguments: impl IntoPyObject<'py, Target = PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    struct Stay;
    impl Drop for Stay {
        fn drop(&mut self) {
            loop {
                std::thread::park();
            }
        }
    }
    unsafe extern "C-unwind" {
        fn PyObject_CallObject(
            function: *mut ffi::PyObject,
            arguments: *mut ffi::PyObject,
        ) -> *mut ffi::PyObject;
    }
    let arguments = arguments.into_bound_py_any(function.py())?;
    let if_unwound = Stay;
    // SAFETY: the arguments are a live object and a live tuple, and the result is a new reference or null.
    unsafe {
        let result = PyObject_CallObject(function.as_ptr(), arguments.as_ptr());
        std::mem::forget(if_unwound);
        Bound::from_owned_ptr_or_err(function.py(), result)
    }
}

/// `text[range]`, by code points.
pub fn substring<'py>(text: &Str<'py>, range: Range<usize>) -> PyResult<Str<'py>> {
    let (start, end) = (range.start.cast_signed(), range.end.cast_signed());
    // SAFETY: the argument is a live string, and CPython checks the range.
    unsafe { new_string(text.py(), ffi::PyUnicode_Substring(text.as_ptr(), start, end)) }
}

/// `left + right`.
pub fn concat<'py>(left: &Str<'py>, right: &Str<'py>) -> PyResult<Str<'py>> {
    // SAFETY: both arguments are live strings.
    unsafe { new_string(left.py(), ffi::PyUnicode_Concat(left.as_ptr(), right.as_ptr())) }
}

/// `"".join(parts)`.
pub fn join<'py>(py: Python<'py>, parts: &[Str<'py>]) -> PyResult<Str<'py>> {
    let (empty, parts) = (PyString::new(py, ""), PyTuple::new(py, parts)?);
    // SAFETY: the arguments are a live string and a live tuple.
    unsafe { new_string(py, ffi::PyUnicode_Join(empty.as_ptr(), parts.as_ptr())) }
}

/// # Safety
///
/// `result` is a new reference to a string, or null with an exception set.
unsafe fn new_string(py: Python<'_>, result: *mut ffi::PyObject) -> PyResult<Str<'_>> {
    // SAFETY: as the caller promises.
    unsafe { Ok(Bound::from_owned_ptr_or_err(py, result)?.cast_into_unchecked::<PyString>()) }
}
