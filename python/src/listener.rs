//! Calling the methods of `xgcn_gpu._work.Listener`, from a thread that does not hold the lock.

use std::sync::Arc;

use pyo3::prelude::*;

#[derive(Clone)]
pub struct Listener(Arc<Py<PyAny>>);

impl FromPyObject<'_, '_> for Listener {
    type Error = PyErr;

    fn extract(listener: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(Arc::new(listener.to_owned().unbind())))
    }
}

impl Listener {
    pub fn warn_of_skipped(&self, edges: &xgcn_gpu::EdgeList) {
        edges.summary.skipped.warnings().for_each(|warning| self.tell("warn", warning));
    }

    pub fn tell(&self, method: &str, text: String) {
        Python::attach(|py| {
            if let Err(error) = self.0.call_method1(py, method, (text,)) {
                error.write_unraisable(py, None);
            }
        });
    }
}
