//! Reading what is known about each node: features, or vectors to start from.

use core::fmt::NumBuffer;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::cells::numbers_in;
use super::file::NodeFile;
use super::table::{self, Cells};
use crate::error::AtPath;
use crate::graph::{Ids, Schema, SparseRows};
use crate::io::matrix::ValueReader;
use crate::io::origin::Origin;
use crate::io::value::excerpt;
use crate::{Error, Result};

/// A row of numbers for each node. Zeros take no memory.
pub struct Features {
    pub(super) name: PathBuf,
    /// Without them, row `i` belongs to the node with the id `i`.
    pub(super) ids: Option<Vec<String>>,
    /// The name of their column.
    pub(super) id_name: Option<String>,
    /// NaN stands for a blank.
    pub(super) matrix: SparseRows,
    /// Those of its columns, if they have any.
    pub(super) names: Vec<String>,
    /// A table's other columns.
    pub(super) texts: Vec<TextColumn>,
}

pub(super) struct TextColumn {
    pub name: String,
    /// Its numbers name things, and measure nothing.
    pub holds_codes: bool,
    /// A blank is empty.
    pub cells: Vec<String>,
}

impl TextColumn {
    /// Their length and the vectors, if each cell is blank or a list of that many numbers. Lists of
    /// only whole numbers are tags.
    fn vectors(&self) -> Option<(usize, Vec<Option<Vec<f32>>>)> {
        let vector =
            |cell: &String| if cell.is_empty() { Some(None) } else { numbers_in(cell).map(Some) };
        let vectors: Vec<_> = self.cells.iter().map(vector).collect::<Option<_>>()?;
        let filled = || vectors.iter().flatten();
        let length = filled().next()?.len();
        let are_alike = filled().all(|vector| vector.len() == length);
        let has_fractions = filled().flatten().any(|value| value.fract() != 0.0);
        (are_alike && has_fractions).then_some((length, vectors))
    }
}

impl Features {
    /// Reads SciPy .npz or NumPy .npy, with any ids in `FILE.ids.txt`; or text, Parquet or a
    /// [`Frame`](crate::Frame) with a column of ids.
    pub fn read(origin: impl Into<Origin>) -> Result<Self> {
        let features = Self::open(origin.into(), Cells::Numbers)?;
        let fault = |cause: &str| Err(Error::file(&features.name, cause));
        if !features.matrix.values.iter().all(|value| value.is_finite()) {
            return fault("holds a value that is missing, or not a finite float32");
        }
        if features.matrix.values.is_empty() {
            return fault("holds no value but zero");
        }
        Ok(features)
    }

    /// Like [`read`](Self::read), where cells may hold text or be blank too.
    /// `schemas` are those of a trained run that the rows are for.
    pub(crate) fn read_table(origin: Origin, nodes: &Ids, schemas: &[&Schema]) -> Result<Self> {
        let mut features = Self::open(origin, Cells::Any { nodes, schemas })?;
        features.spread_vectors();
        if let Some(name) = features.repeated_name() {
            let cause = format!("has two columns named `{}`; rename one", excerpt(name));
            return Err(Error::file(&features.name, cause));
        }
        if features.matrix.values.iter().any(|value| value.is_infinite()) {
            return Err(Error::file(
                &features.name,
                "holds a value that is too large for a float32",
            ));
        }
        Ok(features)
    }

    fn repeated_name(&self) -> Option<&String> {
        let mut seen = HashSet::new();
        let mut names = self.names.iter().chain(self.texts.iter().map(|column| &column.name));
        names.find(|&name| !seen.insert(name))
    }

    /// Turns each column that has a vector in its cells into columns of numbers.
    fn spread_vectors(&mut self) {
        for column in std::mem::take(&mut self.texts) {
            let Some((length, vectors)) = column.vectors() else {
                self.texts.push(column);
                continue;
            };
            let first = self.width();
            self.names.extend((0..length).map(|place| format!("{}[{place}]", column.name)));
            let rows = vectors.into_iter().enumerate().map(|(row, vector)| {
                let values = vector.unwrap_or_else(|| vec![f32::NAN; length]);
                let added = (first as u32..).zip(values).filter(|&(_, value)| value != 0.0);
                self.matrix.row(row).chain(added)
            });
            self.matrix = SparseRows::from_rows(first + length, rows);
        }
    }

    fn open(origin: Origin, cells: Cells) -> Result<Self> {
        let name = origin.name().to_owned();
        let (ids, matrix) = match NodeFile::open(origin)? {
            NodeFile::Matrix(matrix) => {
                let beside = name.with_added_extension("ids.txt");
                (beside.is_file().then(|| exact_lines(&beside)).transpose()?, matrix)
            }
            NodeFile::Frame(frame) if let Some(shape) = frame.matrix_shape => {
                (None, frame.entries(|entries| ValueReader::new(shape, entries))?.finish())
            }
            NodeFile::Frame(frame) => return table::of_frame(&frame, cells),
            NodeFile::Text(text) => return table::of_text(&text, &name, cells),
        };
        if ids.as_ref().is_some_and(|ids| ids.len() != matrix.pattern.rows()) {
            return Err(Error::file(&name, "has not as many rows as there are ids"));
        }
        Ok(Self { name, ids, id_name: None, matrix, names: Vec::new(), texts: Vec::new() })
    }

    pub(crate) fn name(&self) -> &Path {
        &self.name
    }

    pub(crate) fn rows(&self) -> usize {
        self.matrix.pattern.rows()
    }

    /// What stands for the name of a column that has none. The ids are at place 0.
    pub(super) fn name_of_column(place: usize) -> String {
        format!("column {}", place + 1)
    }

    /// That of the column of numbers at this place.
    pub(super) fn number_name(&self, place: usize) -> String {
        self.names.get(place).cloned().unwrap_or_else(|| Self::name_of_column(place + 1))
    }

    pub(super) fn numbers_at(&self, place: usize) -> Vec<f64> {
        let entry = |row: u32| self.matrix.pattern.position([row, place as u32]);
        let value = |row: u32| entry(row).map_or(0.0, |entry| self.matrix.values[entry].into());
        (0..self.rows() as u32).map(value).collect()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.matrix.cols
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        (0..self.matrix.pattern.rows()).map(|row| {
            self.ids.as_ref().map_or_else(|| row.to_string().into(), |ids| ids[row].as_str().into())
        })
    }

    /// Whether its rows are those of the nodes, in order.
    pub(crate) fn fits(&self, nodes: &Ids) -> bool {
        match &self.ids {
            Some(ids) => ids.iter().map(String::as_str).eq(nodes.iter()),
            None => {
                nodes.len() == self.matrix.pattern.rows()
                    && nodes
                        .iter()
                        .enumerate()
                        .all(|(row, id)| id == row.format_into(&mut NumBuffer::new()))
            }
        }
    }

    /// Row-major values for [`Dataset::init`](crate::Dataset::init). `warn` hears of nodes that have none.
    pub(crate) fn into_vectors(self, nodes: &Ids, warn: impl FnMut(String)) -> Result<Vec<f32>> {
        match self.width() {
            ..=1024 => Ok(self.by_node(nodes, warn)?.to_dense()),
            width => Err(Error::file(
                &self.name,
                format!("has {width} columns, and a vector at most 1024"),
            )),
        }
    }

    /// The rows in the order of the nodes.
    pub(crate) fn by_node(self, nodes: &Ids, mut warn: impl FnMut(String)) -> Result<SparseRows> {
        if self.fits(nodes) {
            return Ok(self.matrix);
        }
        let mut rows = vec![None; nodes.len()];
        for (row, id) in self.ids().enumerate() {
            if nodes.find_either(&id).is_some_and(|node| rows[node as usize].replace(row).is_some())
            {
                return Err(self.repeats(&id));
            }
        }
        if let Some(first) = rows.iter().position(Option::is_none) {
            let count = rows.iter().filter(|row| row.is_none()).count();
            let missing = self.missing(count, nodes.len(), nodes.name(first as u32))?;
            warn(format!("{}: {missing}; they get zeros", self.name.display()));
        }
        let rows = rows.into_iter().map(|row| row.into_iter().flat_map(|row| self.matrix.row(row)));
        Ok(SparseRows::from_rows(self.matrix.cols, rows))
    }

    pub(super) fn repeats(&self, id: &str) -> Error {
        let cause = format!(
            "has two rows for the id {id:?}; ids are in the column named `id`, or else the first"
        );
        Error::file(&self.name, cause)
    }

    /// Says that `count` of the nodes have no row. That is an error if the rows seem to be of other nodes.
    pub(super) fn missing(&self, count: usize, nodes: usize, example: &str) -> Result<String> {
        let missing = format!("has no row for {count} of {nodes} nodes, such as {example:?}");
        let fault = |cause: String| Err(Error::file(&self.name, cause));
        match self.ids {
            None => {
                fault(format!("{missing}; row i of a matrix belongs to the id i, counted from 0"))
            }
            Some(_) if count == nodes => fault(missing),
            Some(_) => Ok(missing),
        }
    }
}

fn exact_lines(path: &Path) -> Result<Vec<String>> {
    Ok(std::fs::read_to_string(path).at(path)?.lines().map(String::from).collect())
}
