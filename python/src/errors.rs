//! The engine's errors as the package's exceptions. A panic becomes one too.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
};

use foregone::{
    Session,
    engine::{Error, Result, rules::Place},
};
use pyo3::prelude::*;

pub fn exception(error: Error) -> PyErr {
    let row = match error {
        Error::Located {
            place: Place::Row(row),
            ..
        } => Some(row),
        _ => None,
    };
    let arguments = (error.code(), Session::message(&error), row);
    let made = Python::attach(|py| {
        let errors = py.import("foregone._errors")?;
        Ok(PyErr::from_value(errors.call_method1("of", arguments)?))
    });
    made.unwrap_or_else(|failure| failure)
}

/// Runs `work`, and turns a panic into an error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(from_panic(&*panic)))
}

/// Runs `work` while other Python threads run.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(|| guarded(work)).map_err(exception)
}

fn from_panic(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(panic.downcast_ref::<&str>().copied());
    Error::Failed(format!(
        "this is a bug in Foregone: {}",
        cause.unwrap_or("it panicked")
    ))
}
