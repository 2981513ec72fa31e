//! The jobs on edge lists that need no device.

use std::path::PathBuf;

use pyo3::prelude::*;
use xgcn_gpu::{Negatives, Output, SplitJob, SyntheticGraph};

use crate::errors::OrRaise;
use crate::input::{Edges, Reading};
use crate::listener::Listener;
use crate::values::{GivenSettings, to_python};

#[pyfunction]
pub fn inspect(
    py: Python,
    listener: Listener,
    edges: Edges,
    reading: Reading,
    settings: GivenSettings,
) -> PyResult<Py<PyAny>> {
    let origin = edges.origin(py)?;
    let options = reading.options()?;
    let settings = settings.merged()?;
    let found = py.detach(|| listener.host_runner().inspect(origin, &options, &settings));
    to_python(py, &found.or_raise()?)
}

#[pyfunction]
pub fn pack(
    py: Python,
    listener: Listener,
    edges: Edges,
    reading: Reading,
    out: PathBuf,
    force: bool,
) -> PyResult<Py<PyAny>> {
    let origin = edges.origin(py)?;
    let options = reading.options()?;
    let summary =
        py.detach(|| listener.host_runner().pack(origin, &options, &Output { path: out, force }));
    to_python(py, &summary.or_raise()?)
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python passes them by keyword")]
pub fn split(
    py: Python,
    listener: Listener,
    edges: Edges,
    reading: Reading,
    valid: Option<usize>,
    test: Option<usize>,
    at: Option<String>,
    last: Option<usize>,
    any_edge: bool,
    negatives: bool,
    negative_count: Option<usize>,
    seed: u32,
    out: PathBuf,
    force: bool,
) -> PyResult<Py<PyAny>> {
    let mut job = SplitJob::new(edges.origin(py)?, Output { path: out, force });
    job.options = reading.options()?;
    job.valid = valid;
    job.test = test;
    job.at = at;
    job.last = last;
    job.any_edge = any_edge;
    job.negatives =
        negatives.then(|| negative_count.map_or(Negatives::AsManyAsTest, Negatives::Count));
    job.seed = seed;
    to_python(py, &py.detach(|| listener.host_runner().split(job)).or_raise()?)
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python passes them by keyword")]
pub fn generate(
    py: Python,
    listener: Listener,
    nodes: usize,
    edges: usize,
    directed: bool,
    names: bool,
    seed: u32,
    out: PathBuf,
    force: bool,
) -> PyResult<()> {
    let graph = SyntheticGraph { nodes, edges, directed, seed };
    py.detach(|| listener.host_runner().generate(&graph, names, &Output { path: out, force }))
        .or_raise()
}
