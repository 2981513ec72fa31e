//! A trained run. Nodes cross as numbers.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde_json::json;
use xgcn_gpu::{Error, Ids, Report, ScoreJob, Side, Targets};

use crate::device::Device;
use crate::errors::OrRaise;
use crate::input::{Edges, FeatureSources, Reading, optional_origin};
use crate::listener::Listener;
use crate::values::to_python;

#[pyclass(frozen)]
pub struct Run(pub xgcn_gpu::Run);

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// Every id; the type of the sources' and of the targets'; and the first target.
pub fn id_texts(ids: &Ids) -> (Vec<&str>, [&'static str; 2], usize) {
    let type_of = |side: Side| {
        if ids.are_integers(side) {
            "integers"
        } else if ids.are_mixed(side) {
            "mixed"
        } else {
            "text"
        }
    };
    (ids.iter().collect(), [Side::Source, Side::Target].map(type_of), ids.first_target())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices {
    k: usize,
    rerank: bool,
    explain: bool,
    allow: Option<Vec<String>>,
    bar: Option<Vec<String>>,
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| xgcn_gpu::Run::load(path)).map(Self).or_raise()
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        py.detach(|| self.0.save(path, force)).or_raise()
    }

    fn export(&self, py: Python, path: PathBuf, force: bool) -> PyResult<Vec<(PathBuf, &str)>> {
        py.detach(|| self.0.export(path, force)).or_raise()
    }

    fn report(
        &self,
        py: Python,
        device: &Device,
        path: PathBuf,
        force: bool,
        title: &str,
    ) -> PyResult<()> {
        py.detach(|| Report::of_run(&device.gpu, &self.0, title)?.save(path, force)).or_raise()
    }

    fn describe(&self, py: Python) -> PyResult<Py<PyAny>> {
        let xgcn_gpu::Run { graph, record, .. } = &self.0;
        let nodes = graph.nodes();
        let first_target = graph.targets().start;
        to_python(
            py,
            &json!({ "kind": graph.kind(), "nodes": nodes, "edges": graph.edges(), "first_target": first_target, "record": record }),
        )
    }

    fn ids(&self) -> (Vec<&str>, [&'static str; 2], usize) {
        id_texts(&self.0.ids)
    }

    fn vectors<'py>(&self, py: Python<'py>, of_targets: bool) -> PyResult<Array<'py, f32>> {
        let vectors = &self.0.embeddings().or_raise()?.vectors;
        Ok(PyArray1::from_slice(py, if of_targets { vectors.target() } else { vectors.source() }))
    }

    fn sources(&self, ids: Vec<String>) -> Vec<Option<u32>> {
        ids.iter().map(|id| self.0.source(id)).collect()
    }

    /// For each row: its source, rank, target and shared count; its score; and the nodes it names.
    #[expect(clippy::type_complexity)]
    fn recommend<'py>(
        &self,
        py: Python<'py>,
        device: &Device,
        sources: Option<Vec<u32>>,
        choices: Choices,
        listener: Listener,
    ) -> PyResult<(Array<'py, u32>, Array<'py, f32>, Vec<Vec<u32>>)> {
        let Choices { k, rerank, explain, allow, bar } = choices;
        let mut counts = Vec::new();
        let mut scores = Vec::new();
        let mut named = Vec::new();
        py.detach(|| {
            let mut ranking = self.0.ranking().rerank(rerank).explain(explain);
            let runner = device.runner(listener);
            if let Some(ids) = &allow {
                runner.restrict(&mut ranking, Targets::Only(ids), "allow")?;
            }
            if let Some(ids) = &bar {
                runner.restrict(&mut ranking, Targets::AllBut(ids), "bar")?;
            }
            let all = || self.0.graph.sources().map(|node| node as u32).collect();
            ranking.recommend(runner.gpu()?, &sources.unwrap_or_else(all), k, |row| {
                counts.extend([row.nodes[0], row.rank as u32, row.nodes[1], row.shared as u32]);
                scores.push(row.score);
                let shared =
                    || row.because().filter_map(|id| self.0.ids.find(Side::Target, id)).collect();
                named.extend(explain.then(shared));
                Ok::<_, Error>(())
            })
        })
        .or_raise()?;
        Ok((counts.into_pyarray(py), scores.into_pyarray(py), named))
    }

    #[expect(clippy::too_many_arguments, reason = "Python passes them by keyword")]
    fn evaluate(
        &self,
        py: Python,
        device: &Device,
        listener: Listener,
        edges: Edges,
        reading: Reading,
        cuts: Vec<usize>,
        rerank: bool,
    ) -> PyResult<Py<PyAny>> {
        let origin = edges.origin(py)?;
        let options = reading.options()?;
        let evaluation = py.detach(|| {
            let runner = device.runner(listener);
            let test = runner.read_held_out(&self.0, origin, &options)?;
            runner.evaluate(&self.0.ranking().rerank(rerank), &test, &cuts)
        });
        to_python(py, &evaluation.or_raise()?)
    }

    /// The scores, and the metrics or `None`.
    #[expect(clippy::too_many_arguments, reason = "Python passes them by keyword")]
    fn score<'py>(
        &self,
        py: Python<'py>,
        device: &Device,
        listener: Listener,
        pairs: Edges,
        negatives: Option<Edges>,
        reading: Reading,
        cuts: Vec<usize>,
        rerank: bool,
    ) -> PyResult<(Array<'py, f32>, Py<PyAny>)> {
        let mut job = ScoreJob::new(pairs.origin(py)?);
        job.negatives = optional_origin(py, negatives)?;
        job.options = reading.options()?;
        job.cuts = cuts;
        job.rerank = rerank;
        let found = py.detach(|| device.runner(listener).score(&self.0, job)).or_raise()?;
        let scores = found.scores.iter().map(|score| score.unwrap_or(f32::NAN));
        Ok((PyArray1::from_iter(py, scores), to_python(py, &found.metrics)?))
    }

    fn update(
        &self,
        py: Python,
        listener: Listener,
        edges: Option<Edges>,
        features: FeatureSources,
        reading: Reading,
    ) -> PyResult<Self> {
        let edges = optional_origin(py, edges)?;
        let features = features.into_inputs(py)?;
        let options = reading.options()?;
        let update =
            || listener.host_runner().update_with_features(&self.0, edges, features, &options);
        let (run, _) = py.detach(update).or_raise()?;
        Ok(Self(run))
    }
}
