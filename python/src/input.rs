//! Edges and the options for reading them, from the shapes that `xgcn_gpu/_input.py` gives them.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use xgcn_gpu::{Column, Error, FeatureInputs, Format, Frame, Kind, Origin, ReadOptions};

#[derive(FromPyObject)]
pub enum Edges {
    Path(PathBuf),
    Table {
        name: String,
        header: Vec<String>,
        column: Py<PyAny>,
        kind: Option<String>,
        nodes: Option<Py<PyAny>>,
        matrix_shape: Option<[u64; 2]>,
        sample: Option<Vec<Vec<String>>>,
    },
}

#[derive(FromPyObject)]
enum Values<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    Reals(PyReadonlyArray1<'py, f64>),
    Singles(PyReadonlyArray1<'py, f32>),
    Texts(PyReadonlyArray1<'py, i64>, Vec<String>, bool),
}

fn column(values: &Bound<PyAny>) -> PyResult<Column> {
    Ok(match values.extract()? {
        Values::Integers(values) => Column::Integers(values.as_array().to_vec()),
        Values::Reals(values) => Column::Reals(values.as_array().to_vec()),
        Values::Singles(values) => Column::Singles(values.as_array().to_vec()),
        Values::Texts(codes, texts, integers) => {
            Column::Texts { codes: codes.as_array().to_vec(), texts, integers }
        }
    })
}

fn kind(name: Option<String>) -> PyResult<Option<Kind>> {
    serde_json::from_value(name.into())
        .map_err(|cause| PyValueError::new_err(format!("kind: {cause}")))
}

impl Edges {
    pub fn origin(self, py: Python) -> PyResult<Origin> {
        match self {
            Self::Path(path) => Ok(path.into()),
            Self::Table {
                name,
                header,
                column: fetch,
                kind: stated,
                nodes,
                matrix_shape,
                sample,
            } => {
                let mut frame = Frame::new(header, move |at| {
                    Python::attach(|py| {
                        let fetched =
                            fetch.bind(py).call1((at,)).and_then(|values| column(&values));
                        fetched.map_err(|cause| Error::Data(cause.value(py).to_string().into()))
                    })
                });
                frame.name = name;
                frame.kind = kind(stated)?;
                frame.matrix_shape = matrix_shape;
                frame.nodes = nodes.map(|nodes| column(nodes.bind(py))).transpose()?;
                frame.sample = sample;
                Ok(frame.into())
            }
        }
    }
}

#[derive(FromPyObject)]
pub struct Reading {
    kind: Option<String>,
    format: Option<String>,
    separator: Option<String>,
    header: Option<bool>,
    source_column: Option<String>,
    target_column: Option<String>,
    weight_column: Option<String>,
    time_column: Option<String>,
    label_column: Option<String>,
    list_separator: Option<String>,
    min_weight: Option<f64>,
    every_row: Option<bool>,
    ignore_times: Option<bool>,
    day_first: Option<bool>,
}

impl Reading {
    pub fn options(self) -> PyResult<ReadOptions> {
        let mut options = ReadOptions::default();
        options.kind = kind(self.kind)?;
        options.header = self.header;
        options.format = match self.format.as_deref() {
            None => None,
            Some("edges") => Some(Format::Edges),
            Some("adjacency") => Some(Format::Adjacency),
            Some(_) => return Err(PyValueError::new_err("format is `edges` or `adjacency`")),
        };
        let separator = |name: &str, text: Option<String>| {
            let parsed = text.map(|text| text.parse()).transpose();
            parsed.map_err(|cause| PyValueError::new_err(format!("{name}: {cause}")))
        };
        options.separator = separator("separator", self.separator)?;
        options.list_separator = separator("list_separator", self.list_separator)?;
        options.label_column = self.label_column;
        options.min_weight = self.min_weight;
        options.every_row = self.every_row.unwrap_or(false);
        options.ignore_times = self.ignore_times.unwrap_or(false);
        options.day_first = self.day_first;
        options.source_column = self.source_column;
        options.target_column = self.target_column;
        options.weight_column = self.weight_column;
        options.time_column = self.time_column;
        Ok(options)
    }
}

pub fn optional_origin(py: Python, table: Option<Edges>) -> PyResult<Option<Origin>> {
    table.map(|table| table.origin(py)).transpose()
}

/// `xgcn_gpu._input.FeatureSources`
#[derive(FromPyObject)]
pub struct FeatureSources {
    nodes: Option<Edges>,
    sources: Option<Edges>,
    targets: Option<Edges>,
}

impl FeatureSources {
    pub fn into_inputs(self, py: Python) -> PyResult<FeatureInputs> {
        let mut inputs = FeatureInputs::default();
        inputs.nodes = optional_origin(py, self.nodes)?;
        inputs.sources = optional_origin(py, self.sources)?;
        inputs.targets = optional_origin(py, self.targets)?;
        Ok(inputs)
    }
}
