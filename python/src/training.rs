//! Training one model, and comparing several.

use std::num::NonZeroU32;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use xgcn_gpu::{BenchJob, DatasetInputs, Report, TrainJob};

use crate::device::Device;
use crate::errors::OrRaise;
use crate::input::{Edges, FeatureSources, Reading, optional_origin};
use crate::listener::Listener;
use crate::run::Run;
use crate::values::{GivenSettings, output, to_python};

/// `xgcn_gpu._training.Data`
#[derive(FromPyObject)]
pub struct Data {
    edges: Edges,
    valid: Option<Edges>,
    test: Option<Edges>,
    init: Option<Edges>,
    features: FeatureSources,
    reading: Reading,
}

impl Data {
    fn into_inputs(self, py: Python) -> PyResult<DatasetInputs> {
        let mut inputs = DatasetInputs::new(self.edges.origin(py)?);
        inputs.valid = optional_origin(py, self.valid)?;
        inputs.test = optional_origin(py, self.test)?;
        inputs.init = optional_origin(py, self.init)?;
        inputs.features = self.features.into_inputs(py)?;
        inputs.options = self.reading.options()?;
        Ok(inputs)
    }
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python passes them by keyword")]
pub fn train(
    py: Python,
    device: &Device,
    listener: Listener,
    data: Data,
    settings: GivenSettings,
    out: Option<PathBuf>,
    force: bool,
    resume: bool,
) -> PyResult<Run> {
    let mut job = TrainJob::new(data.into_inputs(py)?);
    job.settings = settings.merged()?;
    job.out = out;
    job.force = force;
    job.resume = resume;
    py.detach(|| device.runner(listener).train(job, &device.stop)).map(Run).or_raise()
}

/// The result, and its tables as text.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python passes them by keyword")]
pub fn bench(
    py: Python,
    device: &Device,
    listener: Listener,
    data: Data,
    settings: GivenSettings,
    models: Option<Vec<String>>,
    studies: Vec<String>,
    seeds: NonZeroU32,
    out: Option<PathBuf>,
    force: bool,
) -> PyResult<(Py<PyAny>, String)> {
    let mut job = BenchJob::new(data.into_inputs(py)?);
    job.settings = settings.merged()?;
    job.models = models.unwrap_or(job.models);
    job.studies = serde_json::from_value(studies.into())
        .map_err(|cause| PyValueError::new_err(format!("study: {cause}")))?;
    job.seeds = seeds;
    job.out = output(out, force);
    let comparison = py.detach(|| device.runner(listener).bench(job)).or_raise()?;
    Ok((to_python(py, &comparison)?, comparison.to_string()))
}

/// `results` is a comparison's JSON file.
#[pyfunction]
pub fn report_comparison(
    py: Python,
    results: PathBuf,
    path: PathBuf,
    force: bool,
    title: &str,
) -> PyResult<()> {
    py.detach(|| Report::of_comparison(results, title)?.save(path, force)).or_raise()
}
