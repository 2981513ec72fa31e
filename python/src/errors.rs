//! The library's errors as Python's usual exceptions.

use pyo3::exceptions::{PyFloatingPointError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use xgcn_gpu::Error;

pyo3::create_exception!(xgcn_gpu, DeviceError, PyRuntimeError, "No adapter, or one that failed.");

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = error.to_string();
            match error {
                Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
                Error::Device(_) => DeviceError::new_err(message),
                Error::Diverged { .. } => PyFloatingPointError::new_err(message),
                _ => PyValueError::new_err(message),
            }
        })
    }
}
